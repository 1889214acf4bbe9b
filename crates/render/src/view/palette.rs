//! The colours in which black cells and dead cells are drawn.

use std::fmt;
use std::str::FromStr;

use teralife_core::colour::Rgb;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_core::rule::marks::TRAIL;
use teralife_engine::StateColours;

/// A ramp's last state has faded this far into the ground.
const LAST_FADING: f64 = 0.6;

/// The sixteen colours of a terminal, in its order, with their values elsewhere.
const NAMED: [(&str, u32); 16] = [
    ("black", 0x000000),
    ("red", 0xff0000),
    ("green", 0x00c000),
    ("yellow", 0xffff00),
    ("blue", 0x0000ff),
    ("magenta", 0xff00ff),
    ("cyan", 0x00ffff),
    ("white", 0xffffff),
    ("gray", 0x808080),
    ("bright-red", 0xff5555),
    ("bright-green", 0x55ff55),
    ("bright-yellow", 0xffff55),
    ("bright-blue", 0x5555ff),
    ("bright-magenta", 0xff55ff),
    ("bright-cyan", 0x55ffff),
    ("bright-white", 0xffffff),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Paint {
    /// A colour by its number among a terminal's sixteen, so that the terminal's own theme applies.
    Named(u8),
    /// A colour, as 0xRRGGBB.
    Exact(u32),
    Transparent,
}

impl Paint {
    pub fn rgba(self) -> [u8; 4] {
        match self {
            Self::Named(number) => Self::Exact(NAMED[usize::from(number)].1).rgba(),
            Self::Exact(rgb) => (rgb << 8 | 0xff).to_be_bytes(),
            Self::Transparent => [0; 4],
        }
    }

    pub(super) fn is_dark(self) -> bool {
        let [red, green, blue, alpha] = self.rgba().map(u32::from);
        alpha > 0 && 3 * red + 6 * green + blue < 1000
    }
}

impl From<Rgb> for Paint {
    fn from(colour: Rgb) -> Self {
        let [red, green, blue] = colour.channels();
        Self::Exact(u32::from_be_bytes([0, red, green, blue]))
    }
}

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Named(number) => f.write_str(NAMED[usize::from(number)].0),
            Self::Exact(rgb) => write!(f, "#{rgb:06x}"),
            Self::Transparent => f.write_str("transparent"),
        }
    }
}

impl FromStr for Paint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name =
            text.trim().to_lowercase().replace(['_', ' '], "-").replace("grey", "gray").replace("bright-black", "gray");
        let hex = name.strip_prefix('#').filter(|hex| hex.len() == 6 && !hex.starts_with('+'));
        match (
            NAMED.iter().position(|&(known, _)| known == name),
            hex.and_then(|hex| u32::from_str_radix(hex, 16).ok()),
        ) {
            (Some(number), _) => Ok(Self::Named(number as u8)),
            (_, Some(rgb)) => Ok(Self::Exact(rgb)),
            _ if name == "transparent" => Ok(Self::Transparent),
            _ => refuse!("a colour is #rrggbb, transparent, or one of {}", NAMED.map(|(name, _)| name).join(", ")),
        }
    }
}

/// The colours that the user has given to some of a rule's states. It is square because serde takes no longer arrays.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ChosenColours([[Option<[u8; 3]>; 16]; 16]);

impl ChosenColours {
    const NONE: Self = Self([[None; 16]; 16]);

    fn of(&self, state: u8) -> Option<Rgb> {
        self.0.as_flattened()[usize::from(state)].map(Rgb::new)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Palette {
    pub alive: Paint,
    pub dead: Paint,
    /// The colours through which a dying cell goes, from the last to the first, in place of the rule's own.
    pub ramp: Option<Gradient>,
    /// These come before both, from state 2 on.
    pub states: ChosenColours,
}

impl Palette {
    pub const LIGHT: Self = Self::of(Paint::Exact(0x000000), Paint::Exact(0xffffff));
    pub const DARK: Self = Self::of(Paint::Exact(0xf0f0f0), Paint::Exact(0x101014));
    /// The colours of two worlds that are compared, as 0xRRGGBB. Zoomed out they mix to violet, which no cell that is alike has.
    pub const TINTS: [u32; 2] = [0x2f9cff, 0xff3d7f];
    pub const TERMINAL: Self = Self::of(Paint::Named(2), Paint::Named(8));

    const fn of(alive: Paint, dead: Paint) -> Self {
        Self { alive, dead, ramp: None, states: ChosenColours::NONE }
    }

    /// See `World::suits_dark_ground`.
    pub fn on_ground(is_dark: bool) -> Self {
        if is_dark { Self::DARK } else { Self::LIGHT }
    }

    pub fn is_dark(self) -> bool {
        self.dead.is_dark()
    }

    /// The colours of the rule's states, from 1 on.
    pub fn states(self, rule: &Rule) -> StateColours {
        let mut colours = StateColours::of(rule, self.alive_colour());
        for state in 2..=rule.last_state() {
            let age = f64::from(state - 1) / f64::from(rule.last_state() - 1);
            if let Some(colour) = self.states.of(state).or_else(|| self.dying(age)) {
                colours.0[usize::from(state)] = colour;
            }
        }
        colours
    }

    /// The ramp's colour for a cell that has come so far, from 0 to 1, on its way to death.
    fn dying(&self, age: f64) -> Option<Rgb> {
        let [own, ground] = [Paint::from(self.ramp?.colour(1.0 - age)), self.dead].map(Paint::rgba);
        let channel = |index: usize| {
            f64::from(own[index]) + LAST_FADING * age * (f64::from(ground[index]) - f64::from(own[index]))
        };
        Some(Rgb::new([0, 1, 2].map(|index| channel(index).round() as u8)))
    }

    /// The same with other colours for some states.
    pub fn with(mut self, colours: impl IntoIterator<Item = (u8, [u8; 3])>) -> Self {
        for (state, colour) in colours {
            match state {
                0 => self.dead = Rgb::new(colour).into(),
                1 => self.alive = Rgb::new(colour).into(),
                _ => self.states.0.as_flattened_mut()[usize::from(state)] = Some(colour),
            }
        }
        self
    }

    /// How each of the rule's states shows, from 0 on.
    pub fn paints(self, rule: &Rule) -> impl Iterator<Item = Paint> {
        let others = self.states(rule).0.into_iter().take(rule.states().into()).skip(2).map(Paint::from);
        [self.dead, self.alive].into_iter().chain(others)
    }

    /// Like `states`, for samples of 2^`shift` cells a side. From far, a pattern with marks is nearly all dark trail, so that
    /// takes on some of the live cells' colour.
    pub fn states_at(self, rule: &Rule, shift: u32) -> StateColours {
        let mut colours = self.states(rule);
        if shift >= 2 && rule.marks().is_some() && self.states.of(TRAIL).is_none() {
            let [trail, alive] = [colours.0[usize::from(TRAIL)], colours.alive()].map(Rgb::channels);
            colours.0[usize::from(TRAIL)] = Rgb::new([0, 1, 2].map(|index| trail[index].max(alive[index] / 3 * 2)));
        }
        colours
    }

    /// See `Comparison::sample`. The cells that are alike are dim.
    pub fn of_comparison(self, is_second: bool) -> [Rgb; 3] {
        let [alive, dead] = [Self::on_ground(self.is_dark()).alive, self.dead].map(|paint| paint.rgba().map(u16::from));
        let ground = if dead[3] == 0 { [255; 4] } else { dead };
        let alike = Rgb::new([0, 1, 2].map(|index| ((alive[index] + 2 * ground[index]) / 3) as u8));
        let own = usize::from(is_second);
        [alike, Rgb::of_hex(Self::TINTS[own]), Rgb::of_hex(Self::TINTS[1 - own])]
    }

    /// What a black sample is drawn in. A sample has no alpha, so black also stands for a transparent alive colour.
    pub fn black_sample(self) -> [u8; 4] {
        if self.alive_colour() == Rgb::BLACK { self.alive.rgba() } else { [0, 0, 0, 255] }
    }

    /// What black cells count as in a mean.
    pub fn alive_colour(self) -> Rgb {
        let [red, green, blue, _] = self.alive.rgba();
        Rgb::new([red, green, blue])
    }
}

/// The colours that the user chose, if any.
#[derive(Clone, Copy, Debug, Default)]
pub struct PaletteChoice {
    pub alive: Option<Paint>,
    pub dead: Option<Paint>,
    pub ramp: Option<Gradient>,
}

impl PaletteChoice {
    /// Gives the palette for a rule whose states have colours. State 1 shows in the alive colour, and state 0 in the
    /// dead one.
    pub fn for_states_of(self, rule: &Rule) -> Option<Palette> {
        let colours = rule.state_colours()?;
        let ramp = self.ramp.filter(|_| rule.has_dying_states());
        let alive = ramp.map_or(colours[1], |ramp| ramp.colour(1.0));
        Some(Palette {
            ramp,
            ..Palette::of(self.alive.unwrap_or(alive.into()), self.dead.unwrap_or(colours[0].into()))
        })
    }

    /// The rule's colours, if it has any, come before the default.
    pub fn under(self, rule: &Rule, default: Palette) -> Palette {
        self.for_states_of(rule).unwrap_or(self.or(default))
    }

    /// With only the dead colour chosen, the other is one that shows on it.
    pub fn or(self, default: Palette) -> Palette {
        let dead = self.dead.unwrap_or(default.dead);
        let alive = match self.dead {
            Some(dead) if default == Palette::TERMINAL && dead != default.alive => default.alive,
            Some(dead) if dead.is_dark() => Palette::DARK.alive,
            Some(_) => Palette::LIGHT.alive,
            None => default.alive,
        };
        Palette::of(self.alive.unwrap_or(alive), dead)
    }
}
