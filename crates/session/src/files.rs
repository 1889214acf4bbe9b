//! Opening and saving worlds.

use std::io;
use std::path::Path;

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Rect;
use teralife_engine::EngineKind;
use teralife_format::library::Location;
use teralife_format::{Cells, Document};
use teralife_render::export::{Framing, Output, OutputKind, write_world};
use teralife_render::view::Renderer;
use teralife_world::{Hardware, MarksUse, Scheduler, WorldOptions};

use super::{Event, Session};

impl Session {
    pub(super) async fn open(&mut self, location: &Location, options: WorldOptions) -> Result<()> {
        self.open_document(location.document(&self.hints(), self.world.task())?, options).await?;
        if let Location::Disk(path) = location {
            self.events.push(Event::Filed(path.clone()));
        }
        Ok(())
    }

    pub(super) async fn open_buffer(&mut self) -> Result<()> {
        let buffer = self.buffer()?;
        let cells = Cells::Loose(buffer.cutout.cells.clone(), None);
        let document = Document { header: buffer.header.clone(), cells, notices: Vec::new() };
        self.open_document(document, WorldOptions::default()).await
    }

    /// The flags were for the first world, so they play no part here.
    pub(super) async fn open_document(&mut self, mut document: Document, options: WorldOptions) -> Result<()> {
        let mut factory = self.factory(options);
        let choice = factory.choose_rule(Some(&mut document), MarksUse::Shown)?;
        let notices = [std::mem::take(&mut document.notices), choice.notices].concat();
        let world = factory.load(document).await?;
        let extent = self.replace_world(world).await?;
        self.playback.stop();
        self.events.push(Event::Opened(extent));
        self.events.extend(notices.into_iter().map(Event::Notice));
        Ok(())
    }

    pub(super) async fn save(&mut self, path: &Path, region: Option<Rect>) -> Result<()> {
        let output = Output::new(path)?;
        if output.path.is_none() || output.has_frames() {
            refuse!("Record makes a film, and `teralife run` numbered frames.");
        }
        output.probe(self.world.generation())?;
        let palette = self.renderer.palette;
        let framing = Framing { region, ..Framing::default() };
        let generation = self.world.generation();
        output
            .write(generation, &mut self.world, &mut Renderer::new(palette, None), None, |extent| {
                framing.viewport(extent)
            })
            .await?;
        if output.kind != OutputKind::Png {
            self.edits.are_unsaved = false;
            self.events.push(Event::Filed(path.into()));
        }
        self.tell(format!("Saved {}.", path.display()));
        for notice in
            [output.notice(&self.world, palette), output.caution(&mut self.world).await?].into_iter().flatten()
        {
            self.tell(format!("Note that {notice}."));
        }
        Ok(())
    }

    /// A front end that cannot go on calls this. It keeps unsaved edits in `folder`, and adds that to the error.
    pub async fn rescue(&mut self, error: Error, folder: &Path) -> Error {
        self.world.task().progress.reset();
        if self.edits.are_unsaved
            && let Ok(outcome) = self.write_what_is_left(folder).await
        {
            return io::Error::other(format!("{error}; {outcome}")).into();
        }
        error
    }

    async fn write_what_is_left(&mut self, folder: &Path) -> Result<String> {
        let path = folder.join(format!("teralife-rescued-{:08x}.tlife", fastrand::u32(..)));
        let Err(error) = write_world(&mut self.world, &path).await else {
            return Ok(format!("the world is saved as {}", path.display()));
        };
        let on_cpu = Scheduler::new(Hardware { engine: EngineKind::Cpu, ..Hardware::default() })?;
        let mut newest = self.history.newest(&on_cpu).await.ok_or(error)??;
        write_world(&mut newest, &path).await?;
        Ok(format!("the world at its last checkpoint is saved as {}", path.display()))
    }
}
