//! What the window remembers from one run to the next, besides its size.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
use teralife_core::symmetry::Symmetry;
use teralife_session::Draft;
use teralife_world::PasteMode;

use super::PasteLocation;
use super::tools::Hand;

const MOST_REMEMBERED: usize = 10;

/// The lists of what is recent have the newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// It is absent until the user has chosen.
    pub is_dark: Option<bool>,
    pub recent_files: Vec<PathBuf>,
    pub recent_colours: Vec<[u8; 3]>,
    /// The folders that the user has added to the Patterns tab.
    pub folders: Vec<PathBuf>,
    pub recent_scripts: Vec<PathBuf>,
    /// Whether the last path was chosen in the system's dialog, and not typed.
    pub browses: bool,
    pub hides_lines: bool,
    pub hides_overview: bool,
    /// The colours that the user has given to states, by the rule or by its kind of marks.
    pub state_colours: BTreeMap<String, BTreeMap<u8, [u8; 3]>>,
    pub hand: Hand,
    /// Until the user has chosen, the side panel is open unless the window is a phone's.
    pub shows_side: Option<bool>,
    pub side_tab: SideTab,
    pub shows_comments: bool,
    /// The unsaved worlds that a start need not offer, because one has, or the user has left them on purpose.
    pub known_drafts: Vec<PathBuf>,
    /// Until the user has chosen one, it goes with the set of keys.
    pub paste_location: Option<PasteLocation>,
    pub paste_mode: PasteMode,
    /// What the user last chose for soups.
    pub density: Option<f64>,
    pub symmetry: Option<Symmetry>,
    /// Whether the user has answered the offer of Golly's keys.
    pub has_chosen_keys: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
pub enum SideTab {
    #[default]
    Patterns,
    World,
    Analysis,
    Search,
}

impl Preferences {
    pub(super) fn remember_file(&mut self, path: &Path) {
        if let Some(path) = storable(path) {
            put_first(&mut self.recent_files, path);
        }
    }

    pub(super) fn remember_script(&mut self, path: &Path) {
        if let Some(path) = storable(path) {
            put_first(&mut self.recent_scripts, path);
        }
    }

    pub(super) fn remember_draft(&mut self, Draft(path): &Draft) {
        self.known_drafts.extend(path.to_str().map(PathBuf::from));
    }

    /// Gives the first of all the unsaved worlds that is news to the user. From then on none is.
    pub(super) fn take_news(&mut self, drafts: &[Draft]) -> Option<Draft> {
        let known = std::mem::take(&mut self.known_drafts);
        for draft in drafts {
            self.remember_draft(draft);
        }
        drafts.iter().find(|Draft(path)| !known.contains(path)).cloned()
    }

    pub(super) fn remember_folder(&mut self, path: &Path) {
        if path.to_str().is_some() && !self.folders.iter().any(|folder| folder == path) {
            self.folders.push(path.into());
        }
    }

    pub(super) fn remember_colour(&mut self, colour: Rgb) {
        put_first(&mut self.recent_colours, colour.channels());
    }
}

/// A path that is not Unicode cannot be stored, and would take the others with it.
fn storable(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
}

fn put_first<T: PartialEq>(list: &mut Vec<T>, newest: T) {
    list.retain(|other| *other != newest);
    list.insert(0, newest);
    list.truncate(MOST_REMEMBERED);
}
