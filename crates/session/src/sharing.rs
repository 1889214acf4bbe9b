//! Making a link to the world, and opening one.

use std::io::Cursor;

use teralife_core::error::{Error, Result};
use teralife_format::{Content, Hints, library, tlife};

use super::link::{LONGEST_LINK, Link, Showing, Start};
use super::{Event, Session};

/// A world that takes more memory than this would never pack into a link.
const LARGEST_PACKED: u64 = 32 << 20;

impl Session {
    pub(super) async fn make_link(&mut self, showing: Showing) -> Result<()> {
        let generation = (!self.playback.is_running()).then_some(self.world.generation());
        let showing = Showing { generation, ..showing };
        let link = match self.world.origin().filter(Link::can_name) {
            Some(options) => Link { start: Start::Soup, options, showing },
            None => Link { start: Start::World(self.packed_world().await?), showing, ..Link::default() },
        };
        let fragment = link.to_string();
        if fragment.len() > LONGEST_LINK {
            return Err(too_large());
        }
        self.events.push(Event::Link(fragment));
        Ok(())
    }

    async fn packed_world(&mut self) -> Result<Vec<u8>> {
        let bytes = self.world.bytes_of_copy(None);
        if bytes > LARGEST_PACKED {
            return Err(too_large());
        }
        let _claim = self.world.task().ledger.claim(bytes, 2, "a copy of the world")?;
        let mut packed = Vec::new();
        tlife::write(&mut packed, &self.world.header(), &self.world.cells(None).await?)?;
        Ok(packed)
    }

    /// A link comes from anyone, so it may not read the user's patterns and rule files.
    pub(super) async fn open_link(&mut self, Link { start, options, .. }: Link) -> Result<()> {
        let hints = Hints { rule: options.rule.clone(), ..Hints::default() };
        let task = self.world.task();
        let document = match start {
            Start::Soup => {
                self.new_soup(options).await?;
                self.playback.stop();
                return Ok(());
            }
            Start::Pattern(name) if let Some(location) = library::built_in(&name) => location.document(&hints, task),
            Start::Pattern(name) if library::looks_like_name(&name) => Err(library::not_built_in(&name)),
            Start::Pattern(text) => teralife_format::read_text(&text, &hints, task).and_then(Content::into_document),
            Start::World(bytes) => {
                teralife_format::read(Cursor::new(bytes), &hints, task).and_then(Content::into_document)
            }
        };
        let in_link = |error: Error| error.in_file("The link");
        self.open_document(document.map_err(in_link)?, options).await.map(drop).map_err(in_link)
    }
}

fn too_large() -> Error {
    Error::Invalid("This world is too large for a link. Save it as a file.".into())
}
