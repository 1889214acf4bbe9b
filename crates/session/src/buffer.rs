//! The buffer: the cells that were cut, copied or loaded, and are ready to paste.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{CellFormat, Cutout, Pattern};
use teralife_core::platform::files::{self, AtomicFile};
use teralife_core::task::Task;
use teralife_format::library::{IfSaved, Location, Opened, Saved};
use teralife_format::{Cells, Content, Document, Header, TextFormat, tlife};
use teralife_world::{Converted, convert};

use super::{Event, Local, Reshape, Session};

/// More text than this would hang the programs that it is pasted into.
const MOST_CLIPBOARD_CELLS: u64 = 20_000_000;
/// A tree can scatter that many cells over more blocks than are quick to go through.
const MOST_CLIPBOARD_BLOCKS: u64 = 1 << 20;
const MOST_KEPT_BYTES: u64 = 16 << 20;

/// It never changes. A changed one takes its place, so a front end can tell by `Arc::ptr_eq`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Buffer {
    /// The user holds it by the origin, which is about its middle.
    pub cutout: Cutout,
    pub header: Header,
    /// Dead cells that have marks do not count.
    pub population: u128,
    /// Where the corner of its cells was in their file or world, unless it has been reshaped since.
    home: Option<Point>,
    #[serde(skip)]
    _claim: Option<Arc<Claim>>,
}

static CHANGES: AtomicU64 = AtomicU64::new(1);

/// What the sessions of one window have in common.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Buffers {
    /// Rises with each change in any session, because two changes can cross on their way.
    number: u64,
    contents: Local<Contents>,
}

#[derive(Default)]
struct Contents {
    present: Option<Arc<Buffer>>,
    /// The buffer as it last went to the clipboard, with its text.
    copied: Option<(Arc<str>, Arc<Buffer>)>,
}

impl Buffers {
    pub fn take_if_newer(&mut self, other: Self) {
        if other.number > self.number {
            *self = other;
        }
    }

    pub(super) fn present(&self) -> Option<Arc<Buffer>> {
        self.contents.get()?.present.clone()
    }

    /// Leaves the buffer's cells in a file for the next start, unless they would hold that up.
    pub fn keep_in(&self, path: &Path) -> Result<()> {
        let Some(buffer) = self.present() else { return Ok(()) };
        if buffer.cutout.cells.bytes() > MOST_KEPT_BYTES {
            _ = files::remove(path);
            return Ok(());
        }
        let cells = &buffer.cutout.cells;
        let cell_format = if cells.has_colours() { CellFormat::Coloured } else { buffer.header.cell_format };
        let header = Header { grid: None, cell_format, ..buffer.header.clone() };
        AtomicFile::new(path)?.fill(|output| tlife::write(output, &header, cells))?.finish()
    }

    fn copied(&self) -> Option<(Arc<str>, Arc<Buffer>)> {
        self.contents.get()?.copied.clone()
    }
}

impl Buffer {
    /// Without an area, it is the box around the cells.
    fn new(cells: Pattern, area: Option<Rect>, header: Header, claim: Claim) -> Result<Self> {
        let Some(bounds) = cells.bounds() else { refuse!("There is no live cell in that.") };
        let population = header.live_cells(cells.clone()).population();
        let cutout = Cutout { cells, area: area.unwrap_or(bounds) }.centred();
        Ok(Self { cutout, header, population, home: Some(bounds.min), _claim: Some(claim.into()) })
    }

    /// The box around its live cells.
    pub fn bounds(&self) -> Rect {
        self.cutout.cells.bounds().unwrap_or(self.cutout.area)
    }

    /// Its cells for a world of their own. On a bounded grid the outcome depends on their place.
    pub(super) fn cells_alone(&self) -> Cells {
        let (cells, bounds) = (self.cutout.cells.clone(), self.bounds());
        let grid = self.header.grid.unwrap_or(Grid::Open).frame(Rect::EVERYWHERE);
        // A selection may have lain across an edge.
        match self.home.map(|home| home - bounds.min).filter(|&by| grid.encloses(bounds.moved(by))) {
            Some(by) => Cells::Placed(cells.moved(by)),
            None => Cells::Loose(cells, None),
        }
    }

    /// Whether its cells take the scheme's colour when they are pasted.
    pub fn is_plain(&self) -> bool {
        !self.header.cell_format.has_colours() && !self.cutout.cells.has_colours()
    }
}

impl Session {
    pub(super) fn buffer(&self) -> Result<Arc<Buffer>> {
        let empty = || Error::Invalid("The buffer is empty. Copy a selection, or load a pattern.".into());
        self.buffers.present().ok_or_else(empty)
    }

    fn set_buffer(&mut self, buffer: impl Into<Arc<Buffer>>) {
        self.set_buffers(Contents { present: Some(buffer.into()), copied: self.buffers.copied() });
    }

    fn set_buffers(&mut self, contents: Contents) {
        self.buffers = Buffers { number: CHANGES.fetch_add(1, Ordering::Relaxed), contents: Local::new(contents) };
        self.events.push(Event::Buffers(self.buffers.clone()));
    }

    /// Puts a buffer's text on the clipboard.
    fn set_copied(&mut self, text: String, buffer: Arc<Buffer>) {
        let copied = Some((text.as_str().into(), buffer.clone()));
        self.events.push(Event::Clipboard(text));
        self.set_buffers(Contents { present: Some(buffer), copied });
    }

    fn fill_buffer(&mut self, Document { header, cells, notices }: Document) -> Result<()> {
        let stated =
            if let Cells::Loose(_, size) = cells { size.map(|size| Rect::at(Point::ZERO, size)) } else { None };
        let cells = cells.place(header.grid.unwrap_or(Grid::Open), self.world.task())?;
        // A pattern on a grid states the grid's size, which is no margin.
        let is_margin = |area: &Rect| {
            header.grid.is_none_or(|grid| grid == Grid::Open)
                && cells.bounds().is_some_and(|bounds| area.encloses(bounds))
        };
        let area = stated.filter(is_margin);
        let claim = self.world.task().ledger.claim(cells.bytes(), 1, "the buffer")?;
        self.set_buffer(Buffer::new(cells, area, header, claim)?);
        self.events.extend(notices.into_iter().map(Event::Notice));
        Ok(())
    }

    pub(super) async fn load(&mut self, location: &Location) -> Result<()> {
        match location.open(&self.hints(), self.world.task())? {
            Opened::Index(index) => self.events.push(Event::Index(index)),
            Opened::RuleFile(text) => {
                self.install_rule(&text).await.map_err(|error| error.in_file(location.path().display()))?;
            }
            Opened::Pattern(mut document) => {
                document.header.notes.name.get_or_insert_with(|| location.stem());
                self.fill_buffer(*document)?;
            }
        }
        Ok(())
    }

    /// Says whether it was a pattern, and not a rule.
    pub(super) async fn load_text(&mut self, text: &str) -> Result<bool> {
        // If a copy comes back from the clipboard, the buffer that it was made of is better: it has colours.
        if let Some((_, buffer)) = self.buffers.copied().filter(|(copied, _)| copied.lines().eq(text.lines())) {
            self.set_buffer(buffer);
            return Ok(true);
        }
        let loaded = match teralife_format::read_text(text, &self.hints(), self.world.task()) {
            Ok(Content::RuleFile(text)) => self.install_rule(&text).await.map(|()| false),
            content => {
                content.and_then(Content::into_document).and_then(|document| self.fill_buffer(document)).map(|()| true)
            }
        };
        loaded.map_err(|error| error.in_file("The clipboard"))
    }

    pub(super) async fn copy(&mut self, area: Rect) -> Result<()> {
        let cell_format = self.world.cell_format();
        let (cells, claim) = self.world.selected_cells(area).await?;
        let is_odd = self.world.rule().is_odd(self.world.generation());
        let header = Header {
            rule: Some(self.world.rule().clone()),
            // The whole of a world needs its grid to run, and a part of one is for use elsewhere.
            grid: Some(self.world.grid()).filter(|_| cells.cell_count() == self.world.status().cell_count()),
            generation: is_odd.into(),
            cell_format,
            ..Header::default()
        };
        let buffer = Arc::new(Buffer::new(cells.clone(), Some(area), header.clone(), claim)?);
        if cells.cell_count() <= MOST_CLIPBOARD_CELLS && cells.block_count() <= MOST_CLIPBOARD_BLOCKS {
            // The first line tells where and when the cells were. Those who read a post need that only under B0.
            let text = TextFormat::Rle.framed_text(&header, &cells, Some(area), &Task::unlimited())?;
            let text: String = text.split_inclusive('\n').skip(usize::from(!is_odd)).collect();
            self.set_copied(text, buffer);
        } else {
            self.set_buffer(buffer);
            self.tell("Copied to the buffer. It is too large for the clipboard.");
        }
        Ok(())
    }

    pub(super) fn copy_buffer_as_picture(&mut self) -> Result<()> {
        let buffer = self.buffer()?;
        if buffer.bounds().area() > MOST_CLIPBOARD_CELLS {
            refuse!("A picture of {} is too large for the clipboard.", buffer.bounds());
        }
        let text = TextFormat::Picture.text(&buffer.header, &buffer.cutout.cells)?;
        self.set_copied(text, buffer);
        self.remark("The buffer is on the clipboard, as a picture.");
        Ok(())
    }

    pub(super) async fn reshape_buffer(&mut self, how: Reshape) -> Result<()> {
        let mut buffer = Arc::unwrap_or_clone(self.buffer()?);
        if how == Reshape::Advance {
            self.take_under_own_rule(&mut buffer)?;
        }
        let cell_format = if buffer.is_plain() { CellFormat::Plain } else { CellFormat::Coloured };
        buffer.cutout = self.reshaped(&buffer.cutout, how, cell_format).await?;
        if buffer.cutout.cells.is_empty() {
            refuse!("All of the buffer would die.");
        }
        buffer.home = None;
        buffer.population = buffer.header.live_cells(buffer.cutout.cells.clone()).population();
        self.set_buffer(buffer);
        Ok(())
    }

    /// The buffer's cells as the world can take them.
    pub(super) fn converted(&self, buffer: &Buffer) -> Converted {
        convert(buffer.cutout.cells.clone(), buffer.header.cell_format, buffer.header.rule.as_ref(), self.world.rule())
    }

    /// Readies a buffer to be advanced under the world's rule.
    fn take_under_own_rule(&self, buffer: &mut Buffer) -> Result<()> {
        let rule = self.world.rule();
        let Converted { cells, cell_format, loss } = self.converted(buffer);
        if let Some(loss) = loss.filter(|loss| loss.changes_outcome()) {
            refuse!("The buffer has {loss}, and {rule} has no place for them.");
        }
        buffer.cutout.cells = cells;
        buffer.header.cell_format = cell_format;
        if rule.states() > 2 {
            buffer.header.cell_format = CellFormat::States(rule.last_state());
            buffer.header.rule = Some(rule.clone());
        }
        Ok(())
    }

    pub(super) fn keep_buffer(&mut self, saved: &Saved, name: &str, description: &str) -> Result<()> {
        let mut buffer = Arc::unwrap_or_clone(self.buffer()?);
        let header =
            Header { rule: buffer.header.rule.clone().or(Some(self.world.rule().clone())), ..buffer.header.clone() };
        saved.save(name, description, &header, &buffer.cutout.cells, IfSaved::Replace)?;
        buffer.header.notes.name = Some(name.trim().into());
        buffer.header.notes.comments = description.lines().map(String::from).collect();
        self.set_buffer(buffer);
        self.remark(format!("{:?} is in Saved Patterns.", name.trim()));
        self.events.push(Event::SavedPatternsChanged);
        Ok(())
    }
}
