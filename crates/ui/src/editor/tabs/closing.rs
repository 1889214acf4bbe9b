//! Closing a tab, and closing the window with all of them.

use std::time::Duration;

use teralife_core::error::{Error, Result};
use teralife_core::platform::threads::{Job, Receiver, Sender, channel};
use teralife_session::{Draft, KeptWorld, Request};

use super::kept::{KeptTab, Reopening};
use super::{Content, Label, Layout, Tabs};
use crate::editor::{Command, Editor};

/// A hidden tab may hold up quitting for this long before it is shown.
pub const QUIET_QUITTING: Duration = Duration::from_secs(1);

pub struct Closing {
    stage: Stage,
    pub(super) others: Option<Others>,
    /// A session ends beside the window, because it may have a generation to finish and a draft to write.
    jobs: Vec<Job<()>>,
    failures: (Sender<Error>, Receiver<Error>),
}

/// Closing the other tabs. Each with unsaved edits is asked about in turn, and the rest go only when all have agreed.
pub(super) struct Others {
    /// These are the world of the tab that stays, and which of that world's tabs it is.
    kept: (u64, usize),
    /// The world that was last asked about.
    asked: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Open,
    /// The user wants to quit, and the tabs are doing what they were asked before.
    Quitting,
    /// The same, but the user is being asked about edits that cannot be kept.
    Asking,
    Closed,
}

fn is_slow(editor: &Editor) -> bool {
    editor.busy().is_some_and(|busy| busy.activity.can_be_cancelled() && busy.since.elapsed() >= QUIET_QUITTING)
}

impl Default for Closing {
    fn default() -> Self {
        Self { stage: Stage::Open, others: None, jobs: Vec::new(), failures: channel() }
    }
}

impl Tabs {
    /// Whether the window should close, because the user wants that or a world cannot go on.
    pub fn is_closed(&self) -> bool {
        self.closing.stage == Stage::Closed || self.fatal_tab().is_some()
    }

    fn fatal_tab(&self) -> Option<usize> {
        self.tabs.iter().position(|tab| {
            tab.editor().is_some_and(|editor| {
                editor.failure.is_some() || (editor.session.has_ended() && (tab.is_first || self.tabs.len() == 1))
            })
        })
    }

    /// Stands in for `finish` where the sessions keep constantly. Gives the error of any world that cannot go on.
    #[allow(dead_code, reason = "only a page's do")]
    pub async fn abandon(mut self) -> Result<()> {
        let kept = self.keep_now();
        match self.fatal_tab().map(|place| self.tabs.swap_remove(place).content) {
            Some(Content::Open(editor)) => editor.finish()().await.and(kept),
            _ => kept,
        }
    }

    pub(super) fn is_quitting(&self) -> bool {
        self.closing.stage == Stage::Quitting
    }

    pub(super) fn close(&mut self, place: usize) -> Result<()> {
        self.closing.stage = Stage::Open;
        match self.tabs.get(place).map(|tab| &tab.content) {
            Some(_) if self.clones_of(place).next().is_some() => self.remove_one_view(place),
            Some(Content::Kept(kept)) if !kept.label().has_unsaved_edits => self.remove(place),
            Some(_) => self.ask_to_close(place),
            None => Ok(()),
        }
    }

    fn ask_to_close(&mut self, place: usize) -> Result<()> {
        self.open_kept(place, Some(self.arrangement.current))?;
        let label = self.label(place).to_string();
        if let Some(editor) = self.tabs[place].editor_mut() {
            editor.closing_label = Some(label);
            editor.apply(Command::Close);
        }
        Ok(())
    }

    pub(super) fn close_others(&mut self) {
        let current = self.arrangement.current;
        let rank = self.clones_of(current).filter(|&place| place < current).count();
        self.closing.others = Some(Others { kept: (self.tabs[current].world, rank), asked: None });
    }

    fn go_on_closing_others(&mut self) -> Result<()> {
        let is_waiting = self.is_pinned || self.editors().any(|editor| !editor.is_idle() || editor.question.is_some());
        let Some(Others { kept: (world, rank), asked }) = self.closing.others.take_if(|_| !is_waiting) else {
            return Ok(());
        };
        let places = || 0..self.tabs.len();
        let Some(kept) = places().filter(|&place| self.tabs[place].world == world).nth(rank) else { return Ok(()) };
        let has_edits = |&place: &usize| {
            let tab = &self.tabs[place];
            tab.world != world && !tab.is_clone() && self.label(place).has_unsaved_edits
        };
        match places().find(has_edits) {
            // It is still there, so the user has said no.
            Some(_) if self.tabs.iter().any(|tab| Some(tab.world) == asked) => self.show(kept),
            Some(place) => {
                self.closing.others = Some(Others { kept: (world, rank), asked: Some(self.tabs[place].world) });
                self.ask_to_close(place)
            }
            None => {
                self.show(kept)?;
                for place in (0..self.tabs.len()).rev().filter(|&place| place != kept) {
                    self.close(place)?;
                }
                Ok(())
            }
        }
    }

    /// Nothing is asked, because the tabs come back at the next start, unless some edits cannot be kept.
    pub(super) fn quit(&mut self) {
        self.kill_script();
        (self.closing.stage, self.closing.others) = (Stage::Quitting, None);
        self.run = None;
        for editor in self.editors_mut() {
            editor.cancel_what_would_be_lost();
            editor.tools.floating = None;
            editor.apply(Command::Send(Request::PrepareToQuit));
        }
    }

    pub(super) fn go_on_closing(&mut self) -> Result<()> {
        if self.is_closed() {
            return Ok(());
        }
        while let Some(place) = self.place_of(Editor::is_closed) {
            let clone = self.clones_of(place).next();
            self.remove(clone.unwrap_or(place))?;
            if self.closing.stage == Stage::Asking {
                self.closing.stage = Stage::Quitting;
            }
        }
        self.go_on_closing_others()?;
        if let Some(place) = self.place_of(|editor| editor.question.is_some()) {
            if self.is_quitting() {
                self.closing.stage = Stage::Open;
            }
            if self.editor().question.is_none() && !self.is_pinned {
                self.show(place)?;
            }
        } else if self.is_quitting() && self.editors().all(Editor::is_idle) {
            match self.place_of(|editor| editor.frame().has_unsaved_edits && !editor.frame().keeps_edits) {
                Some(place) => {
                    self.show(place)?;
                    self.close(place)?;
                    self.closing.stage = Stage::Asking;
                }
                None => self.closing.stage = Stage::Closed,
            }
        } else if self.is_quitting()
            && self.editor().is_idle()
            && let Some(place) = self.place_of(is_slow)
        {
            // There the user sees what the window waits for, and can cancel it.
            self.show(place)?;
        }
        self.closing.failures.1.try_receive().map_or(Ok(()), Err)
    }

    fn place_of(&self, is_it: impl Fn(&Editor) -> bool) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.editor().is_some_and(&is_it))
    }

    /// The same as `remove`, but its world stays if a clone shows that too.
    pub(super) fn remove_one_view(&mut self, place: usize) -> Result<()> {
        let clone = self.clones_of(place).next().filter(|_| !self.tabs[place].is_clone());
        if let Some(clone) = clone {
            self.move_editor_to(clone);
        }
        self.remove(place)
    }

    /// Takes a tab away without asking. If it is the only one, an empty world takes its place.
    fn remove(&mut self, place: usize) -> Result<()> {
        if self.tabs.len() == 1 {
            self.add()?;
        } else if place == self.arrangement.current {
            let neighbour = if place == 0 { 1 } else { place - 1 };
            self.show(Some(self.arrangement.previous).filter(|&previous| previous != place).unwrap_or(neighbour))?;
        }
        let arrangement = &mut self.arrangement;
        if arrangement.previous == place {
            arrangement.previous = arrangement.current;
            if !arrangement.shows_all || self.tabs.len() == 2 {
                arrangement.layout = Layout::Single;
            }
        }
        for shown in [&mut arrangement.current, &mut arrangement.previous] {
            *shown -= usize::from(*shown > place);
        }
        match self.tabs.remove(place).content {
            Content::Clone(_) => {}
            Content::Kept(kept) => self.discard(&kept),
            Content::Open(editor) => {
                let (finish, failures, wake) =
                    (editor.finish(), self.closing.failures.0.clone(), self.shared.wake.clone());
                self.closing.jobs.push(Job::start("closing", async move || {
                    if let Err(error) = finish().await {
                        _ = failures.send(error);
                        wake();
                    }
                })?);
            }
        }
        Ok(())
    }

    /// Closes the sessions, and keeps the tabs for the next start. If the present world is to be handed over to
    /// another window, this gives its draft.
    pub async fn finish(mut self, hands_over: bool) -> Result<Option<Draft>> {
        self.kill_script();
        let (mut kept, mut handed_over, mut failure) = (Vec::new(), None, None);
        // The sessions hold the locks of their drafts until the tabs are written.
        let mut sessions = Vec::new();
        let is_alone = self.tabs.len() == 1;
        let (labels, clones) = (self.labels(), self.clones_to_keep());
        for (place, (tab, Label { name, number, .. })) in
            std::mem::take(&mut self.tabs).into_iter().zip(labels).enumerate()
        {
            let mut editor = match tab.content {
                Content::Open(editor) => editor,
                Content::Kept(reopening) => {
                    kept.push(Some(*reopening));
                    continue;
                }
                Content::Clone(_) => {
                    kept.push(None);
                    continue;
                }
            };
            let is_untouched = editor.frame().world == 0 && !editor.frame().has_unsaved_edits;
            let (view, reopening) = (editor.place(), editor.reopening.take().filter(|_| is_untouched));
            let is_passing = tab.is_first && is_untouched && !hands_over;
            // The soup that greets the user is new at each start.
            let is_wanted = self.store.is_some() && !(is_passing && is_alone && !self.is_first_asked_for);
            let keep = async {
                let Some(session) = editor.finish()().await? else { return Ok(reopening) };
                let session = sessions.push_mut(session);
                if hands_over && place == self.arrangement.current {
                    handed_over = session.hand_over().await.ok();
                } else if is_wanted && (reopening.is_none() || session.world.stamp().world != 0) {
                    // A last stroke may have come after the last frame.
                    let tab = |world: KeptWorld| {
                        Reopening::from(KeptTab {
                            name,
                            number,
                            is_passing: is_passing && !world.has_unsaved_edits,
                            is_clone: false,
                            world,
                            view,
                        })
                    };
                    return Ok(session.keep_world().await?.map(tab));
                }
                Ok(reopening)
            };
            kept.push(keep.await.unwrap_or_else(|error: Error| {
                failure.get_or_insert(error);
                None
            }));
        }
        for clone in clones {
            clone.add_to(&mut kept);
        }
        match self.replaced.take() {
            Some(replaced) if failure.is_some() => kept.push(Some(replaced)),
            Some(replaced) => self.discard(&replaced),
            None => {}
        }
        let written = self.store.as_mut().map_or(Ok(()), |store| store.put(kept, self.arrangement));
        let written = written.and(self.store.as_ref().map_or(Ok(()), |store| self.buffers.keep_in(&store.buffer())));
        for job in self.closing.jobs {
            job.finish().await;
        }
        failure.or(written.err()).or(self.closing.failures.1.try_receive()).map_or(Ok(handed_over), Err)
    }
}
