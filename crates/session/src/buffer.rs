//! The buffer: the cells that were cut, copied or loaded, and are ready to paste.

use std::sync::Arc;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::{Grid, Point, Rect};
use teralife_core::memory::Claim;
use teralife_core::pattern::{CellFormat, Cutout, Pattern};
use teralife_core::rule::Rule;
use teralife_format::Content;
use teralife_format::library::{IfSaved, Location, Opened, Saved};
use teralife_format::{Document, Header, TextFormat};
use teralife_world::{Converted, PasteMode, World, convert};

use super::edit::Scope;
use super::{Event, Reshape, Session};

/// More text than this would hang the programs that it is pasted into.
const MOST_CLIPBOARD_CELLS: u64 = 20_000_000;
/// A tree can scatter that many cells over more blocks than are quick to go through.
const MOST_CLIPBOARD_BLOCKS: u64 = 1 << 20;

/// It never changes. A changed one takes its place, so a front end can tell by `Arc::ptr_eq`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Buffer {
    /// The user holds it by the origin, which is about its middle.
    pub cutout: Cutout,
    pub header: Header,
    /// Dead cells that have marks do not count.
    pub population: u128,
    /// A copy in another process has none.
    #[serde(skip)]
    _claim: Option<Arc<Claim>>,
}

/// Cells whose marks were left out as they were pasted. The world gets those if it takes their rule before it runs.
pub struct PastedMarks {
    rule: Rule,
    cutout: Cutout,
    /// The world that they went into, and its generation.
    when: (u64, u64),
}

impl Buffer {
    /// Without an area, it is the box around the cells.
    fn new(cells: Pattern, area: Option<Rect>, header: Header, claim: Claim) -> Result<Self> {
        let Some(bounds) = cells.bounds() else { refuse!("There is no live cell in that.") };
        let population = header.live_cells(cells.clone()).population();
        let cutout = Cutout { cells, area: area.unwrap_or(bounds) }.centred();
        Ok(Self { cutout, header, population, _claim: Some(Arc::new(claim)) })
    }

    /// The box around its live cells.
    pub fn bounds(&self) -> Rect {
        self.cutout.cells.bounds().unwrap_or(self.cutout.area)
    }

    /// Whether its cells take the scheme's colour when they are pasted.
    pub fn is_plain(&self) -> bool {
        !self.header.cell_format.has_colours() && !self.cutout.cells.has_colours()
    }
}

impl Session {
    pub(super) fn buffer(&self) -> Result<Arc<Buffer>> {
        let empty = || Error::Invalid("The buffer is empty. Copy a selection, or load a pattern.".into());
        self.buffer.clone().ok_or_else(empty)
    }

    fn claim_buffer(&self, bytes: u64) -> Result<Claim> {
        self.world.task().ledger.claim(bytes, 1, "the buffer")
    }

    fn fill_buffer(&mut self, Document { header, cells, notices }: Document) -> Result<()> {
        let cells = cells.place(Grid::Open, self.world.task())?;
        let claim = self.claim_buffer(cells.bytes())?;
        self.buffer = Some(Arc::new(Buffer::new(cells, None, header, claim)?));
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

    pub(super) async fn load_text(&mut self, text: &str) -> Result<()> {
        // If a copy comes back from the clipboard, the buffer that it was made of is better: it has colours.
        if let Some((_, buffer)) = self.copied.as_ref().filter(|(copied, _)| copied.lines().eq(text.lines())) {
            self.buffer = Some(buffer.clone());
            return Ok(());
        }
        let loaded = match teralife_format::read_text(text, &self.hints(), self.world.task()) {
            Ok(Content::RuleFile(text)) => self.install_rule(&text).await,
            content => content.and_then(Content::into_document).and_then(|document| self.fill_buffer(document)),
        };
        loaded.map_err(|error| error.in_file("The clipboard"))
    }

    pub(super) async fn copy(&mut self, area: Rect) -> Result<()> {
        let cell_format = self.world.cell_format();
        let claim = self.claim_buffer(self.world.bytes_of_copy(Some(area)))?;
        let cells = self.world.cells(Some(area)).await?;
        let is_odd = self.world.rule().is_odd(self.world.generation());
        let header = Header {
            rule: Some(self.world.rule().clone()),
            generation: is_odd.into(),
            cell_format,
            ..Header::default()
        };
        let buffer = Arc::new(Buffer::new(cells.clone(), Some(area), header.clone(), claim)?);
        if cells.cell_count() <= MOST_CLIPBOARD_CELLS && cells.block_count() <= MOST_CLIPBOARD_BLOCKS {
            // The first line tells where and when the cells were. Those who read a post need that only under B0.
            let text: String =
                TextFormat::Rle.text(&header, &cells)?.split_inclusive('\n').skip(usize::from(!is_odd)).collect();
            self.copied = Some((text.clone(), buffer.clone()));
            self.events.push(Event::Clipboard(text));
        } else {
            self.tell("Copied to the buffer. It is too large for the clipboard.");
        }
        self.buffer = Some(buffer);
        Ok(())
    }

    pub(super) fn copy_buffer_as_picture(&mut self) -> Result<()> {
        let buffer = self.buffer()?;
        if buffer.bounds().area() > MOST_CLIPBOARD_CELLS {
            refuse!("A picture of {} is too large for the clipboard.", buffer.bounds());
        }
        let text = TextFormat::Picture.text(&buffer.header, &buffer.cutout.cells)?;
        self.copied = Some((text.clone(), buffer));
        self.events.push(Event::Clipboard(text));
        self.tell("The buffer is on the clipboard, as a picture.");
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
        buffer.population = buffer.header.live_cells(buffer.cutout.cells.clone()).population();
        self.buffer = Some(Arc::new(buffer));
        Ok(())
    }

    /// The buffer's cells as the world can take them.
    fn converted(&self, buffer: &Buffer) -> Converted {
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

    /// The buffer's rule, unless the world runs that, with or without marks.
    fn other_rule(&self, buffer: &Buffer) -> Option<Rule> {
        // One rule file can have been read twice, from two places.
        let own = [self.world.rule().to_string(), self.world.rule().without_marks().to_string()];
        buffer.header.rule.clone().filter(|rule| !own.contains(&rule.to_string()))
    }

    pub(super) async fn paste(&mut self, origin: Point, mode: PasteMode) -> Result<()> {
        self.end_stroke();
        let outcome = self.paste_pieces(origin, mode).await;
        self.end_stroke();
        outcome
    }

    async fn paste_pieces(&mut self, origin: Point, mode: PasteMode) -> Result<()> {
        let buffer = self.buffer()?;
        let placed = buffer.cutout.clone().moved(origin);
        if let Some(rule) = self.other_rule(&buffer).filter(|_| self.world.status().cell_count() == 0) {
            placed.cells.check_on(self.world.grid())?;
            let notice = self.edit_piece(Scope::World, async |world| world.set_rule(rule).await).await?;
            self.tell(
                notice
                    .unwrap_or_else(|| format!("The empty world has taken the pattern's rule, {}.", self.world.rule())),
            );
        }
        self.world.check_parity_of(&buffer.header)?;
        let Converted { cells, cell_format, loss } = self.converted(&buffer);
        if let Some(loss) = loss.filter(|loss| loss.changes_outcome()) {
            let Some(ref rule) = buffer.header.rule else {
                refuse!("The buffer has {loss}, and the rule has no place for them.")
            };
            self.events.push(Event::NeedsRule(rule.clone()));
            return Ok(());
        }
        self.take_up_pen().await?;
        let cutout = Cutout { cells, area: buffer.cutout.area }.moved(origin);
        self.edit_piece(Scope::Cells(cutout.area), async |world| world.paste_in_mode(cutout, cell_format, mode).await)
            .await?;

        let when = (self.world.stamp().world, self.world.generation());
        let rule = buffer.header.rule.clone().filter(|rule| rule.marks().is_some() && loss.is_some());
        self.pasted_marks = rule.map(|rule| PastedMarks { rule, cutout: placed, when });
        self.events.extend(self.other_rule(&buffer).map(Event::OtherRule));
        self.events.extend(loss.map(|loss| Event::Notice(loss.notice(self.world.rule()))));
        Ok(())
    }

    pub(super) async fn set_rule(&mut self, rule: Rule) -> Result<()> {
        let now = (self.world.stamp().world, self.world.generation());
        let pasted = self.pasted_marks.as_ref().filter(|pasted| (&pasted.rule, pasted.when) == (&rule, now));
        let mut marks = None;
        if let Some(Cutout { cells, area }) = pasted.map(|pasted| pasted.cutout.clone()) {
            // Edits may have come since, so only the marks that agree with the live cells are put back.
            let (present, _claim) = self.world.claimed_cells(area).await?;
            let (present, live) = (self.world.header().live_cells(present), cells.without_marks());
            marks = Some(cells.without(&live.without(&present)).without(&present.without(&live)));
        }
        let change = async |world: &mut World| {
            let notice = world.set_rule(rule).await?;
            match marks.filter(|marks| world.rule().marks().is_some() && marks.check_on(world.grid()).is_ok()) {
                Some(marks) => Ok(world.add_cells(marks).await.err().map(|error| error.to_string()).or(notice)),
                None => Ok(notice),
            }
        };
        let notice = self.edit(Scope::World, change).await?;
        self.events.extend(notice.map(Event::Notice));
        Ok(())
    }

    pub(super) fn keep_buffer(&mut self, saved: &Saved, name: &str, description: &str) -> Result<()> {
        let mut buffer = Arc::unwrap_or_clone(self.buffer()?);
        let header =
            Header { rule: buffer.header.rule.clone().or(Some(self.world.rule().clone())), ..buffer.header.clone() };
        saved.save(name, description, &header, &buffer.cutout.cells, IfSaved::Replace)?;
        buffer.header.notes.name = Some(name.trim().into());
        buffer.header.notes.comments = description.lines().map(String::from).collect();
        self.buffer = Some(Arc::new(buffer));
        self.tell(format!("{:?} is in Saved Patterns.", name.trim()));
        self.events.push(Event::SavedPatternsChanged);
        Ok(())
    }
}
