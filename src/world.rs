//! The public world. Its methods block until the inner world has done their work.

use std::fmt;
use std::path::Path;

use glam::UVec2;
use image::RgbaImage;
use pollster::FutureExt;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Rect, Topology};
use teralife_core::pattern::{
    Cell, {self},
};
use teralife_core::task::ClaimedBytes;
use teralife_engine::Edit;
use teralife_format::TextFormat;
use teralife_render::export::{self, Framing, Output};
use teralife_render::view::{Palette, PaletteChoice, Renderer};
use teralife_world::analysis::{self, Census, Effort, Identity, Target};
use teralife_world::{Converted, convert};

use super::pattern::cell_at;
use super::{Pattern, Rule, WorldBuilder};

fn finish<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    work.block_on()
}

/// A world of Life. [`World::builder`] makes one.
pub struct World(pub(super) teralife_world::World);

/// Some of a world's cells, which make an object when they are run alone. [`World::trace`] finds one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reaction {
    /// An open world of those cells alone, in their places.
    pub world: World,
    /// The generation at which the traced world has them.
    pub generation: u64,
    /// The generation from which it has the object.
    pub formed: u64,
}

impl World {
    /// Advances by exactly `generations`, and returns when they are computed.
    ///
    /// A world that is interrupted, outgrows its memory, or on HashLife would spread past ±2^60, stops whole at an
    /// earlier generation, with an error.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        finish(self.0.run_for(generations))
    }

    /// The rule that it runs.
    pub fn rule(&self) -> Rule {
        Rule(self.0.rule().clone())
    }

    /// The seed of the soup that it began as.
    pub fn seed(&self) -> Option<u64> {
        self.0.seed()
    }

    /// How many generations have passed.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// How many cells are alive.
    ///
    /// Under `History` and `Super` those are the cells in odd states, and under other rules all that are not in state 0.
    pub fn population(&self) -> u128 {
        self.0.population()
    }

    /// The box around the live cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        finish(self.0.live_bounds())
    }

    /// A hash of the live cells' positions and their colours or states, in 16 hexadecimal digits. Equal worlds have
    /// equal digests on every engine.
    ///
    /// On HashLife it fails for a world with cells in more than 2^24 blocks of 128×128, which would take too long.
    pub fn digest(&mut self) -> Result<String> {
        Ok(finish(self.0.live_digest())?.to_string())
    }

    /// The world in the RLE format, which has no colours. It fails where `digest` does, and if the text is past the memory limit.
    pub fn to_rle(&mut self) -> Result<String> {
        let cells = finish(self.0.uncoloured_cells(None))?;
        TextFormat::Rle.text_within(&self.0.header(), &cells, self.0.task())
    }
}

/// Cells. Each call goes to the engine, so for many cells a pattern or an array is far faster.
///
/// ```
/// use teralife::World;
///
/// let mut world = World::builder().empty()?;
/// for x in -1..=1 {
///     world.set(x, 0, 1)?;
/// }
/// world.step(1)?;
/// assert_eq!(world.snapshot()?.to_cells()?, [(0, -1), (0, 0), (0, 1)]);
/// # Ok::<(), teralife::Error>(())
/// ```
impl World {
    /// Starts to describe a world.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// What lies beyond its edges.
    pub fn topology(&self) -> Topology {
        self.0.grid().topology()
    }

    /// The cells of its grid, if that is finite.
    pub fn grid_bounds(&self) -> Option<Rect> {
        self.0.grid().finite_rect()
    }

    /// The same, or in an endless world the box around the cells that are not in state 0.
    pub fn extent(&mut self) -> Result<Option<Rect>> {
        finish(self.0.find_extent())
    }

    /// A world that is the same in every way, on the same backend. The two share one memory limit.
    pub fn try_clone(&mut self) -> Result<Self> {
        finish(self.0.duplicate()).map(Self)
    }

    /// The state of a cell. Off the grid it is 0.
    pub fn get(&mut self, x: i64, y: i64) -> Result<u8> {
        Ok(self.snapshot_of(cell_at(x, y)?)?.get(x, y))
    }

    /// Puts a cell of the grid in one of the rule's states. A cell that comes alive gets the scheme's colour.
    pub fn set(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let (cell, rule) = (cell_at(x, y)?, self.0.rule());
        self.0.grid().admit(cell)?;
        match state {
            0 => self.clear(cell),
            _ if state > rule.last_state() => {
                refuse!("there is no state {state}; the last of {rule} is {}", rule.last_state())
            }
            _ => finish(self.0.add_cells(pattern::Pattern::from_iter([(cell.min, Cell::in_state(state))]))),
        }
    }

    /// Adds a pattern's cells where they are, and erases none. They must lie on the grid, and have states of the rule.
    /// Cells with no colours of their own get the scheme's. Under B0, they must be from a generation of the world's parity.
    pub fn paste(&mut self, pattern: &Pattern) -> Result<()> {
        let rule = &self.0.rule().clone();
        let Converted { cells, cell_format, loss } =
            convert(pattern.cells.clone(), pattern.cell_format, pattern.rule.as_ref(), rule);
        if let Some(loss) = loss.filter(|loss| loss.changes_outcome()) {
            refuse!("the pattern has {loss}, and {rule} has no place for them");
        }
        self.0.check_parity_of(&pattern.header())?;
        finish(self.0.paste_as(cells, cell_format))
    }

    /// Kills the cells in `area`.
    pub fn clear(&mut self, area: Rect) -> Result<()> {
        if area.area() == 0 { Ok(()) } else { finish(self.0.edit(Edit::Clear(area))) }
    }

    /// A copy of its cells, with their colours or states, and its rule.
    pub fn snapshot(&mut self) -> Result<Pattern> {
        self.copy_cells(None)
    }

    /// The same for the cells in `area`.
    pub fn snapshot_of(&mut self, area: Rect) -> Result<Pattern> {
        if area.area() == 0 { Ok(Pattern::default()) } else { self.copy_cells(Some(area)) }
    }

    /// How many cells have another state in a pattern, such as another world's snapshot. Colours and marks do not count.
    ///
    /// ```
    /// let mut world = teralife::World::builder().open("blinker")?;
    /// let before = world.snapshot()?;
    /// world.step(1)?;
    /// assert_eq!(world.difference(&before)?, 4);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn difference(&mut self, other: &Pattern) -> Result<u128> {
        Ok(finish(self.0.compare(&other.header().live_cells(other.cells.clone()), None))?.difference())
    }

    fn copy_cells(&mut self, area: Option<Rect>) -> Result<Pattern> {
        let _claim = self.0.task().ledger.claim(self.0.bytes_of_copy(area), 1, "a copy of the cells")?;
        Ok(Pattern {
            cells: finish(self.0.cells(area))?,
            cell_format: self.0.cell_format(),
            rule: Some(self.0.rule().clone()),
            is_odd: self.0.rule().is_odd(self.generation()),
        })
    }
}

/// Files and pictures.
impl World {
    /// Writes it in the format that the name ends in, as `teralife run -o` does: `.tlife`, `.png`, `.npy`, or `.rle`,
    /// `.mc`, `.cells`, `.lif` or `.txt` with or without `.gz`. Only `.tlife` holds all of any world.
    ///
    /// It replaces any file of that name, and leaves that whole if it fails. What the format leaves out is logged as a
    /// warning, and [`losses`](Self::losses) tells it beforehand. Under B0, a format with no generation refuses an odd one.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let output = Output::one_file(path.as_ref()).map_err(|error| error.in_file(path.as_ref().display()))?;
        output.check_parity(self.0.rule(), self.generation())?;
        let mut renderer = self.renderer();
        finish(output.write(0, &mut self.0, &mut renderer, None, |extent, lattice| {
            Framing::default().viewport(extent, lattice)
        }))?;
        if let Some(notice) = output.notice(&self.0, self.0.generation(), renderer.palette) {
            log::warn!("{notice}");
        }
        Ok(())
    }

    /// The content of its `.tlife` file, which [`WorldBuilder::parse`] reads.
    ///
    /// ```
    /// use teralife::World;
    ///
    /// let mut soup = World::builder().grid_size(99, 99).soup(0.5, 1)?;
    /// assert_eq!(World::builder().parse(soup.to_tlife()?)?.digest()?, soup.digest()?);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn to_tlife(&mut self) -> Result<Vec<u8>> {
        finish(self.0.vouch())?;
        let task = self.0.task().clone();
        let mut content = ClaimedBytes::new(&task);
        finish(export::write_tlife(&mut self.0, &mut content)).map_err(ClaimedBytes::cause)?;
        Ok(content.into_bytes())
    }

    /// What [`save`](Self::save) would leave out of a file of this name, each as a few words.
    ///
    /// ```
    /// let mut world = teralife::World::builder().open("glider")?;
    /// world.step(4)?;
    /// assert_eq!(world.losses("glider.cells")?, ["the generation"]);
    /// assert!(world.losses("glider.rle")?.is_empty());
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn losses(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        Ok(Output::one_file(path.as_ref())
            .map_err(|error| error.in_file(path.as_ref().display()))?
            .losses(&self.0.header()))
    }

    /// A picture of `area`, or else of the grid, or in an endless world of all cells. That is as large as fits in
    /// the pixels, and in their middle.
    ///
    /// ```
    /// let picture = teralife::World::builder().open("pulsar")?.picture(None, 130, 130)?;
    /// assert_eq!(picture.pixels().filter(|pixel| pixel.0 == [0, 0, 0, 255]).count(), 48 * 10 * 10);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn picture(&mut self, area: Option<Rect>, width: u32, height: u32) -> Result<RgbaImage> {
        let size = UVec2::new(width, height);
        if size.min_element() == 0 || area.is_some_and(|area| area.area() == 0) {
            refuse!("a picture needs at least one pixel and one cell");
        }
        export::check_size(size.as_i64vec2())?;
        let claim = self.0.task().ledger.claim(size.as_u64vec2().element_product(), 4, "the picture")?;
        let framing = Framing { region: area, size: Some(size), ..Framing::default() };
        let viewport = framing.viewport(self.extent()?, self.0.rule().lattice())?;
        let mut renderer = self.renderer();
        let mut bytes = Vec::with_capacity(claim.bytes() as usize);
        let keep = |strip: Vec<u8>| {
            bytes.extend(strip);
            Ok(())
        };
        finish(export::each_strip(&mut self.0, &mut renderer, viewport, keep))?;
        Ok(RgbaImage::from_raw(width, height, bytes).expect("the strips make up the picture"))
    }

    fn renderer(&self) -> Renderer {
        Renderer::new(
            PaletteChoice::default().under(self.0.rule(), Palette::on_ground(self.0.suits_dark_ground())),
            None,
        )
    }
}

/// Analysis, under any two-state rule of range 1. The world stays as it is.
///
/// ```
/// use teralife::{Kind, World};
///
/// let mut world = World::builder().open("r-pentomino")?;
/// let identity = world.identify(10_000)?;
/// assert_eq!((identity.kind, identity.generation), (Kind::Settles, Some(1103)));
/// world.step(1103)?;
/// let commonest = &world.census()?.rows()[0];
/// assert_eq!((commonest.apgcode.as_str(), commonest.count), ("xs4_33", 8));
/// # Ok::<(), teralife::Error>(())
/// ```
impl World {
    /// Says what its cells are, by running a copy for this many generations if need be.
    pub fn identify(&mut self, generations: u64) -> Result<Identity> {
        finish(analysis::identify(&mut finish(self.0.specimen(None))?, Effort::of_generations(generations)))
    }

    /// Finds where the first such object of its ash comes from, by running a copy for up to 100,000 generations.
    ///
    /// The reaction is from `back` generations before the object formed, up to 1024. By default it is the earliest
    /// small one within 32.
    ///
    /// ```
    /// let mut reaction = teralife::World::builder().open("acorn")?.trace("xs6_356", None)?;
    /// reaction.world.step(10_000)?;
    /// assert!(reaction.world.census()?.rows().iter().any(|row| row.apgcode == "xs6_356"));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn trace(&mut self, apgcode: &str, back: Option<u64>) -> Result<Reaction> {
        let target = finish(Target::in_ash(&mut finish(self.0.specimen(None))?, apgcode, Effort::USUAL.generations))?;
        let found = finish(target.trace(finish(self.0.specimen(None))?, back))?;
        Ok(Reaction { world: Self(finish(found.world(&self.0))?), generation: found.generation, formed: found.formed })
    }

    /// Counts its still lifes, oscillators and spaceships.
    pub fn census(&mut self) -> Result<Census> {
        finish(Census::of(&mut self.0, None))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("rule", &self.0.rule().spelled_with(self.0.grid()))
            .field("generation", &self.generation())
            .field("population", &self.population())
            .finish_non_exhaustive()
    }
}
