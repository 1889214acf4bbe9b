//! Writing drafts beside the session, so that no edit waits for a disk.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use teralife_core::error::{Error, Result};
use teralife_core::platform::files::{AtomicFile, clear_leftovers};
use teralife_core::platform::threads::{Job, Sender, channel};
use teralife_world::{Checkpoint, Journal};
use web_time::Instant;

use super::{Draft, EDITS, edits};

/// Edits that come within this time are written once.
const GATHERING: Duration = Duration::from_millis(300);

pub enum Content {
    Whole(Arc<Checkpoint>),
    Edits(Journal),
    /// The draft is removed.
    Nothing,
}

pub struct Writer {
    changes: Sender<(Draft, Content)>,
    failure: Arc<Mutex<Option<Error>>>,
    job: Job<()>,
}

impl Writer {
    pub fn start() -> Result<Self> {
        let (changes, mut receiver) = channel::<(Draft, Content)>();
        let failure: Arc<Mutex<Option<Error>>> = Arc::default();
        let own_failure = failure.clone();
        let job = Job::start("drafts", async move || {
            while let Ok(first) = receiver.receive(None).await {
                let mut newest = BTreeMap::from([first]);
                let deadline = Instant::now() + GATHERING;
                while let Ok((draft, content)) = receiver.receive(Some(deadline)).await {
                    newest.insert(draft, content);
                }
                for (draft, content) in newest {
                    if let Err(error) = write(&draft, &content) {
                        *own_failure.lock() = Some(error);
                    }
                }
            }
        })?;
        Ok(Self { changes, failure, job })
    }

    pub fn send(&self, draft: Draft, content: Content) {
        _ = self.changes.send((draft, content));
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failure.lock().take()
    }

    /// Waits until all that was sent is written.
    pub async fn finish(self) -> Result<()> {
        drop(self.changes);
        self.job.finish().await;
        self.failure.lock().take().map_or(Ok(()), Err)
    }
}

fn write(draft: &Draft, content: &Content) -> Result<()> {
    clear_leftovers(&draft.0);
    match content {
        Content::Whole(checkpoint) => {
            AtomicFile::new(&draft.whole())?.fill(|output| checkpoint.write(output))?.finish()?;
            draft.remove_edits();
        }
        Content::Edits(journal) => {
            AtomicFile::new(&draft.path(EDITS))?.fill(|output| edits::write(output, journal))?.finish()?;
        }
        Content::Nothing => draft.remove(),
    }
    Ok(())
}
