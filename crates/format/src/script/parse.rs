//! Reading a script's commands. One that is unknown or wrong is skipped, so that a pattern always opens.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use glam::DVec2;
use teralife_core::colour::Rgb;
use teralife_core::count::parse_count;
use teralife_core::error::shortened;

use super::words::{Word, words};
use super::{Ending, Label, Script, Waypoint};
use crate::plain;

/// The steps a second unless the script says otherwise.
const USUAL_RATE: f64 = 60.0;
const USUAL_LABEL_SIZE: f64 = 18.0;
const FARTHEST: f64 = (1u64 << 60) as f64;
const ANYWHERE: RangeInclusive<f64> = -FARTHEST..=FARTHEST;
const ANGLES: RangeInclusive<f64> = -36_000.0..=36_000.0;
/// No more is ever told.
const MOST_SKIPPED: usize = 16;

/// LifeViewer's themes in the order of their numbers, each with the colours of live cells and of the ground.
const THEMES: [(&str, u32, u32); 20] = [
    ("Mono", 0xffffff, 0x000000),
    ("Blues", 0x00ffff, 0x000000),
    ("Fire", 0xff9000, 0x000000),
    ("Poison", 0x00ffff, 0x000000),
    ("Yellow", 0xffff00, 0x002080),
    ("Gray", 0xb0b0b0, 0x000000),
    ("Inverse", 0x000000, 0xffffff),
    ("Day", 0x0000ff, 0xffffff),
    ("Occupied", 0xf0f0f0, 0x000000),
    ("Red", 0xf0f0f0, 0x000000),
    ("LifeHistory", 0x00f000, 0x000000),
    ("Generations", 0xffff00, 0x000000),
    ("Golly", 0xffffff, 0x303030),
    ("MCell", 0xffff00, 0x000000),
    ("Catagolue", 0x000000, 0xc0ffee),
    ("Caterer", 0xffffff, 0x36393e),
    ("Life32", 0x000080, 0xffffff),
    ("Margolus", 0xffff00, 0x000000),
    ("PCA", 0xb0b0b0, 0x000000),
    ("Book", 0x000000, 0xffffff),
];

/// What a command needs, and has not got.
type Need = &'static str;

/// A waypoint as it is written. Its time follows from those before it.
#[derive(Default)]
struct Written {
    waypoint: Waypoint,
    pause: Option<f64>,
    steps_a_second: Option<f64>,
    step: Option<f64>,
}

struct Parser<'a> {
    words: VecDeque<Word<'a>>,
    script: Script,
    written: Written,
    /// The view after `POI` is that of a point of interest, and is skipped with it.
    is_in_point_of_interest: bool,
    /// What the labels to come will be like.
    label: Label,
}

impl Script {
    /// Gives nothing if the text has no command.
    pub fn within(text: &str) -> Option<Self> {
        let words = words(text).into_iter().filter(|word| !matches!(word, Word::Prose(_))).collect();
        let mut parser = Parser {
            words,
            script: Self::default(),
            written: Written { waypoint: Waypoint { rate: USUAL_RATE, ..Waypoint::default() }, ..Written::default() },
            is_in_point_of_interest: false,
            label: Label { size: USUAL_LABEL_SIZE, opacity: 1.0, alignment: 0.5, ..Label::default() },
        };
        parser.words.front()?;
        while let Some(word) = parser.words.pop_front() {
            parser.take(word);
        }
        parser.end_waypoint();
        Some(parser.script)
    }
}

fn text_of(quoted: &str) -> String {
    quoted.replace("\\\"", "\"").split("\\n").map(plain).collect::<Vec<_>>().join("\n")
}

/// It can be a fraction, such as `-1/3`.
fn number_of(word: &str) -> Option<f64> {
    let (above, below) = word.split_once('/').unwrap_or((word, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|number| number.is_finite())
}

impl Parser<'_> {
    fn take(&mut self, word: Word<'_>) {
        match word {
            Word::Quoted(text) if !self.is_in_point_of_interest => self.written.waypoint.message = text_of(text),
            Word::Bare(word) => {
                let name = shortened(&plain(word)).to_uppercase();
                match self.command(&name) {
                    Ok(true) => {}
                    // It may be a value of the unknown command before it.
                    Ok(false) if word.contains(|symbol: char| !symbol.is_ascii_uppercase()) && self.has_skipped() => {}
                    Ok(false) if matches!(word, "FIXED" | "OFF" | "ALL" | "INITIAL") && self.has_skipped() => {}
                    Ok(false) => self.skip(name),
                    Err(need) if self.script.faults.len() < MOST_SKIPPED => {
                        self.script.faults.push(format!("{name} needs {need}"));
                    }
                    Err(_) => {}
                }
            }
            Word::Quoted(_) | Word::Prose(_) => {}
        }
    }

    fn has_skipped(&self) -> bool {
        !self.script.skipped.is_empty() || !self.script.faults.is_empty()
    }

    fn skip(&mut self, name: String) {
        // The values of these could pass for commands.
        if matches!(&*name, "TITLE" | "RANDSEED" | "PASTEMODE" | "RLE" | "PASTE" | "RECIPE") {
            self.words.pop_front();
        }
        self.is_in_point_of_interest |= name == "POI";
        if !self.script.skipped.contains(&name) && self.script.skipped.len() < MOST_SKIPPED {
            self.script.skipped.push(name);
        }
    }

    /// Takes the next word if `read` can make something of it.
    fn next<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let Some(&Word::Bare(word)) = self.words.front() else { return None };
        read(word).inspect(|_| _ = self.words.pop_front())
    }

    fn has(&mut self, keyword: &str) -> bool {
        self.next(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    fn number(&mut self, range: RangeInclusive<f64>, need: Need) -> Result<f64, Need> {
        self.next(number_of).filter(|number| range.contains(number)).ok_or(need)
    }

    fn generation(&mut self) -> Result<u64, Need> {
        self.next(|word| parse_count(word).ok()).ok_or("a generation")
    }

    fn pair(&mut self, range: RangeInclusive<f64>, need: Need) -> Result<DVec2, Need> {
        Ok(DVec2::new(self.number(range.clone(), need)?, self.number(range, need)?))
    }

    fn velocity(&mut self) -> Result<DVec2, Need> {
        self.pair(-1000.0..=1000.0, "the cells a generation to the right and down, such as 0 -1/3")
    }

    /// A negative one counts cells a pixel.
    fn zoom(&mut self) -> Result<f64, Need> {
        let zoom = self.next(number_of).map(|zoom| if zoom < 0.0 { -1.0 / zoom } else { zoom });
        zoom.filter(|zoom| (1.0 / FARTHEST..=2048.0).contains(zoom))
            .ok_or("pixels a cell up to 2048, such as 8, or -4 for a quarter")
    }

    fn colour(&mut self) -> Result<Rgb, Need> {
        let need = "a colour, such as Orange, #ff8800 or 255 136 0";
        if let Some(colour) = self.next(|word| color::parse_color(&word.to_ascii_lowercase()).ok()) {
            let color::Rgba8 { r, g, b, .. } = colour.to_alpha_color::<color::Srgb>().to_rgba8();
            return Ok(Rgb::new([r, g, b]));
        }
        let mut channel = || self.next(|word| word.parse().ok()).ok_or(need);
        Ok(Rgb::new([channel()?, channel()?, channel()?]))
    }

    /// Says whether it is a command that Teralife has.
    fn command(&mut self, name: &str) -> Result<bool, Need> {
        match name {
            "T" => match self.generation()? {
                0 => {}
                generation if generation <= self.written.waypoint.generation => {
                    return Err("a later generation than the last");
                }
                generation => {
                    self.end_waypoint();
                    self.written.waypoint.generation = generation;
                }
            },
            "PAUSE" => {
                let seconds = self.number(0.0..=1e6, "a number of seconds")?;
                self.end_waypoint();
                self.written.pause = Some(seconds);
            }
            "AUTOSTART" => self.script.starts_itself = !self.has("OFF"),
            "STARTFROM" => self.script.start = self.generation()?,
            "LOOP" | "STOP" if self.has("OFF") => self.script.ending = None,
            "LOOP" => self.script.ending = Some(Ending::Loop(self.generation()?)),
            "STOP" => self.script.ending = Some(Ending::Stop(self.generation()?)),
            "TRACK" | "TRACKLOOP" | "TRACKBOX" => self.track(name)?,
            "HISTORYFIT" => self.script.fits_history = !self.has("OFF"),
            "WIDTH" | "HEIGHT" => {
                let side = self.number(16.0..=16_384.0, "from 16 to 16384 pixels")?;
                self.script.size[usize::from(name == "HEIGHT")] = Some(side as u32);
            }
            "THEME" => {
                let numbered = |word: &str| word.parse().ok().and_then(|number: usize| THEMES.get(number));
                let named = |word: &str| THEMES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word));
                let &(_, alive, dead) =
                    self.next(|word| numbered(word).or(named(word))).ok_or("a theme, such as Fire or 2")?;
                (self.script.alive, self.script.dead) = (Some(Rgb::of_hex(alive)), Some(Rgb::of_hex(dead)));
            }
            "COLOR" | "COLOUR" => self.set_colour()?,
            _ if self.is_in_point_of_interest => {
                let kept = (std::mem::take(&mut self.written), self.script.has_camera, self.script.has_speed);
                let outcome = self.waypoint_command(name);
                (self.written, self.script.has_camera, self.script.has_speed) = kept;
                return Ok(outcome? || self.label_command(name)?);
            }
            _ => return Ok(self.waypoint_command(name)? || self.label_command(name)?),
        }
        Ok(true)
    }

    fn waypoint_command(&mut self, name: &str) -> Result<bool, Need> {
        match name {
            "X" | "Y" | "Z" | "ZOOM" => {
                let (index, value) = match name {
                    "X" | "Y" => (usize::from(name == "Y"), self.number(ANYWHERE, "a number of cells")?),
                    _ => (2, self.zoom()?),
                };
                (self.written.waypoint.view[index], self.written.waypoint.fits) = (Some(value), false);
            }
            "AUTOFIT" if self.has("OFF") => self.written.waypoint.fits = false,
            "AUTOFIT" => (self.written.waypoint.view, self.written.waypoint.fits) = ([None; 3], true),
            "ANGLE" => {
                let angle = self.number(ANGLES, "a number of degrees")?;
                let before = self.script.waypoints.last().map_or(0.0, |waypoint| waypoint.angle);
                // LifeViewer's angles end at 359, and it turns the shorter way. Others are taken as they are.
                let turn = if (0.0..360.0).contains(&angle) {
                    (angle - before + 180.0).rem_euclid(360.0) - 180.0
                } else {
                    angle - before
                };
                self.written.waypoint.angle = before + if turn == -180.0 && angle > before { 180.0 } else { turn };
            }
            "LINEAR" | "BEZIER" => {
                let all = ["X", "Y", "ZOOM", "Z", "ALL"];
                let which = self.next(|word| all.iter().position(|name| name.eq_ignore_ascii_case(word)));
                match which.ok_or("X, Y, ZOOM or ALL")? {
                    4 => self.written.waypoint.is_linear = [name == "LINEAR"; 3],
                    index => self.written.waypoint.is_linear[index.min(2)] = name == "LINEAR",
                }
                return Ok(true);
            }
            "GPS" | "STEP" => {
                let rate = Some(self.number(0.001..=1e15, "a number above 0")?);
                *if name == "GPS" { &mut self.written.steps_a_second } else { &mut self.written.step } = rate;
                self.script.has_speed = true;
                return Ok(true);
            }
            _ => return Ok(false),
        }
        self.script.has_camera = true;
        Ok(true)
    }

    /// The next waypoint begins as a copy of this one.
    fn end_waypoint(&mut self) {
        let Written { mut waypoint, pause, steps_a_second, step } = std::mem::take(&mut self.written);
        if steps_a_second.or(step).is_some() {
            waypoint.rate = steps_a_second.unwrap_or(USUAL_RATE) * step.unwrap_or(1.0);
        }
        if let Some(before) = self.script.waypoints.last() {
            waypoint.time += pause.unwrap_or((waypoint.generation - before.generation) as f64 / waypoint.rate);
        }
        self.written.waypoint = Waypoint { message: String::new(), ..waypoint };
        self.script.waypoints.push(waypoint);
        self.is_in_point_of_interest = false;
    }

    fn track(&mut self, name: &str) -> Result<(), Need> {
        let period = if name == "TRACKLOOP" { Some(self.generation()?) } else { None };
        let bottom_right = self.velocity()?;
        self.script.track = [if name == "TRACKBOX" { self.velocity()? } else { bottom_right }, bottom_right];
        self.script.ending = period.map(Ending::Loop).or(self.script.ending);
        self.script.has_camera = true;
        Ok(())
    }

    fn set_colour(&mut self) -> Result<(), Need> {
        let part =
            self.next(|word| Some(shortened(&plain(word)).to_uppercase())).ok_or("what to colour, such as ALIVE")?;
        let colour = Some(self.colour()?);
        match &*part {
            "ALIVE" | "1" => self.script.alive = colour,
            "BACKGROUND" | "0" => self.script.dead = colour,
            "LABEL" => self.label.colour = colour,
            "TEXT" => self.script.message_colour = colour,
            _ => self.skip(format!("COLOR {part}")),
        }
        Ok(())
    }

    fn label_command(&mut self, name: &str) -> Result<bool, Need> {
        match name {
            "LABEL" => {
                let need = "x, y, a zoom and a text in quotes";
                let (place, zoom) = (self.pair(ANYWHERE, need)?, self.zoom().or(Err(need))?);
                let keeps_place = self.has("FIXED");
                let Some(Word::Quoted(text)) = self.words.pop_front_if(|word| matches!(word, Word::Quoted(_))) else {
                    return Err(need);
                };
                self.script.labels.push(Label { text: text_of(text), place, zoom, keeps_place, ..self.label.clone() });
            }
            "LABELSIZE" => {
                self.label.size = self.number(4.0..=512.0, "from 4 to 512 pixels")?;
                self.label.keeps_size = self.has("FIXED");
            }
            "LABELANGLE" => {
                self.label.angle = self.number(ANGLES, "a number of degrees")?;
                self.label.keeps_angle = self.has("FIXED");
            }
            "LABELALPHA" => self.label.opacity = self.number(0.0..=1.0, "a number from 0 to 1")?,
            "LABELALIGN" => {
                let side = self
                    .next(|word| ["LEFT", "CENTER", "RIGHT"].iter().position(|side| side.eq_ignore_ascii_case(word)));
                self.label.alignment = side.ok_or("LEFT, CENTER or RIGHT")? as f64 / 2.0;
            }
            "LABELT" if self.has("ALL") => self.label.generations = None,
            "LABELT" => self.label.generations = Some([self.generation()?, self.generation()?, self.generation()?]),
            "LABELTRACK" if self.has("FIXED") => self.label.velocity = DVec2::ZERO,
            "LABELTRACK" => self.label.velocity = self.velocity()?,
            "LABELVIEWDIST" if self.has("OFF") => self.label.reach = None,
            "LABELVIEWDIST" => self.label.reach = Some(self.number(0.0..=FARTHEST, "a number of cells")?),
            "LABELZOOMRANGE" if self.has("OFF") => self.label.zooms = None,
            "LABELZOOMRANGE" => self.label.zooms = Some([self.zoom()?, self.zoom()?]),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
