//! Opening, saving and duplicating worlds.

use std::path::Path;

use teralife_core::error::{Result, refuse};
use teralife_core::geometry::Rect;
use teralife_core::memory::Claim;
use teralife_core::pattern::Pattern;
use teralife_format::library::{self, Location, Opened};
use teralife_format::{Cells, Document, FileKind, Header};
use teralife_render::export::{Framing, Output, OutputKind};
use teralife_render::view::Renderer;
use teralife_world::{MarksUse, Past, WorldOptions};

use super::{Event, Export, Local, Session, Subject, WorldFile};

/// A world as a value, on its way to another session.
pub struct WorldCopy {
    header: Header,
    cells: Pattern,
    has_unsaved_edits: bool,
    /// The one to draw in.
    state: u8,
    past: Past,
    _claim: Claim,
}

impl Session {
    pub(super) async fn duplicate(&mut self) -> Result<()> {
        let claim = self.world.task().ledger.claim(self.world.bytes_of_copy(None), 1, "a copy of the world")?;
        let past = self.history.past_of(&self.world);
        let mut header = self.world.header();
        // The copy has no file to be known by.
        header.notes.name = header.notes.name.or(self.file().map(|file| Location::Disk(file.path).stem()));
        let (cells, has_unsaved_edits) = (self.world.cells(None).await?, self.has_unsaved_edits());
        self.events.push(Event::Duplicated(Local::new(WorldCopy {
            header,
            cells,
            has_unsaved_edits,
            state: self.state,
            past,
            _claim: claim,
        })));
        Ok(())
    }

    pub(super) async fn open_copy(&mut self, copy: &Local<WorldCopy>) -> Result<()> {
        let Some(copy) = copy.get() else { refuse!("That copy is in another program.") };
        let document = Document::new(copy.header.clone(), Cells::Placed(copy.cells.clone()));
        self.open_document(document, WorldOptions::default()).await?;
        self.state = copy.state;
        // The original may be discarded now, and then this is all that there is of its edits.
        self.record().saved_edit.take_if(|_| copy.has_unsaved_edits);
        self.edits.revision =
            self.history.take_past(copy.past.clone(), &mut self.world).await?.max(self.edits.revision);
        Ok(())
    }

    pub(super) async fn open(&mut self, location: &Location, options: WorldOptions) -> Result<()> {
        let document = match location.open(&self.hints(), self.world.task())? {
            Opened::Pattern(document) => *document,
            Opened::RuleFile(_) | Opened::Index(_) => return self.load(location).await,
        };
        let is_whole = self.open_document(document, options).await?;
        if let Location::Disk(path) = location {
            self.world.start_journal(Some(path));
            self.note_opened(path, is_whole);
        } else if library::built_in(&location.stem()).as_ref() == Some(location) {
            self.note_name(location.stem());
        }
        Ok(())
    }

    /// Call when the world is a pattern that the command line knows by this name.
    pub fn note_name(&mut self, name: String) {
        self.record().name = Some(name);
    }

    /// Call when the world has been read from a file. `is_whole` says whether it has all that the file has.
    pub fn note_opened(&mut self, path: &Path, is_whole: bool) {
        let output = Output::one_file(path).ok().filter(|output| !output.is_picture());
        let takes_saves = is_whole && output.is_some_and(|output| FileKind::of(path) == Some(output.file_kind()));
        let generation = self.world.generation();
        self.record().set_file(WorldFile { path: path.into(), takes_saves, generation, was_saved: false });
        self.events.push(Event::Filed(path.into()));
    }

    pub(super) async fn open_text(&mut self, text: &str) -> Result<()> {
        if self.load_text(text).await? { self.open_buffer().await } else { Ok(()) }
    }

    pub(super) async fn open_buffer(&mut self) -> Result<()> {
        let buffer = self.buffer()?;
        let document = Document::new(buffer.header.clone(), buffer.cells_alone());
        self.open_document(document, WorldOptions::default()).await.map(drop)
    }

    /// Says whether the world has all that the document had. The flags were for the first world, so they play no part here.
    pub(super) async fn open_document(&mut self, mut document: Document, options: WorldOptions) -> Result<bool> {
        let mut factory = self.factory(options);
        let choice = factory.choose_rule(Some(&mut document), MarksUse::Shown)?;
        let notices = [std::mem::take(&mut document.notices), choice.notices].concat();
        let world = factory.load(document).await?;
        let extent = self.replace_world(world).await?;
        self.playback.stop();
        self.events.push(Event::Opened(extent));
        let is_whole = notices.is_empty();
        self.events.extend(notices.into_iter().map(Event::Notice));
        Ok(is_whole)
    }

    /// Gives the output if it holds cells, and is no picture.
    pub(super) async fn write(&mut self, path: &Path, region: Option<Rect>) -> Result<Option<Output>> {
        let output = Output::one_file(path)?;
        if output.is_animation() {
            refuse!("Record makes a film.");
        }
        if output.is_still() {
            let (subject, has_water) = (region.map_or(Subject::World, Subject::Area), self.renderer.water.is_some());
            return self.export(Export { path: path.into(), subject, size: None, has_water }).await.map(|()| None);
        }
        output.check_parity(self.world.rule(), self.world.generation())?;
        output.probe(0)?;
        let palette = self.renderer.palette;
        let viewport = |extent, lattice| Framing::default().viewport(extent, lattice);
        output.write(0, &mut self.world, &mut Renderer::new(palette, None), None, viewport).await?;
        let notices =
            [output.notice(&self.world, self.world.generation(), palette), output.caution(&mut self.world).await?];
        self.events.extend(notices.into_iter().flatten().map(|notice| Event::Notice(format!("Note that {notice}."))));
        Ok(Some(output))
    }

    pub(super) async fn save(&mut self, path: &Path, region: Option<Rect>) -> Result<()> {
        let first_notice = self.events.len();
        let Some(output) = self.write(path, region).await? else { return Ok(()) };
        // Any journal may have begun with what was in this file.
        self.world.start_journal((output.kind == OutputKind::World).then_some(path));
        let saved_edit = output.losses(&self.world.header()).is_empty().then_some(self.world.stamp().edit);
        let (generation, has_run) = (self.world.generation(), self.history.has_run(&self.world));
        let record = self.record();
        record.note_save(path, has_run);
        record.set_file(WorldFile { path: path.into(), takes_saves: true, generation, was_saved: true });
        if saved_edit.is_some() {
            (record.saved_edit, record.saved_generation) = (saved_edit, generation);
        }
        self.events.push(Event::Filed(path.into()));
        self.events.insert(first_notice, Event::Remark(format!("Saved {}.", path.display())));
        Ok(())
    }
}
