//! Teralife's window, on a desktop or in a browser. No other crate depends on egui.
//!
//! The `editor` is a state machine that knows nothing of egui, so tests can drive it with no screen. It turns what the
//! user does into requests to a session for each tab, and never waits for the answer. The `panels` draw the editor and
//! pass input to it. The menu, the toolbars, the keys and the help come from the one table in `panels/actions.rs`.
//! `desktop` and `browser` start all that in eframe.
//!
//! On a desktop the window shares its device with the session, so that a picture goes from the world's tiles to the
//! screen without leaving the GPU. `relay.rs` keeps the two apart where they must be.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
pub mod desktop;
mod dialogs;
mod editor;
mod panels;
#[cfg(not(target_arch = "wasm32"))]
mod relay;
mod searching;

use std::sync::Arc;

pub use editor::{Launch, Opening, usual_palette};
use editor::{Shared, Tabs};
pub use panels::{KeepKeys, KeySet, KeySettings, Keymap};
use teralife_core::error::Result;
use teralife_format::golly;
use teralife_format::library::Saved;

const PREFERENCES_KEY: &str = "preferences";

/// Readies eframe for the panels, and opens the tabs with the preferences that were kept.
fn start(context: &eframe::CreationContext<'_>, launch: Launch) -> Result<Tabs> {
    let preferences = context.storage.and_then(|storage| eframe::get_value(storage, PREFERENCES_KEY));
    let egui = context.egui_ctx.clone();
    let of_golly = golly::folders("Patterns").into_iter().find(|folder| folder.is_dir());
    let wake = Arc::new(move || egui.request_repaint());
    let tabs = Tabs::new(launch, Shared::new(Saved::of_this_user(), of_golly, preferences.unwrap_or_default(), wake)?);
    if let Some(state) = &context.wgpu_render_state {
        panels::world_picture::install(state);
    }
    panels::theme::install(&context.egui_ctx);
    tabs
}

fn keep_preferences(tabs: &Tabs, storage: &mut dyn eframe::Storage) {
    eframe::set_value(storage, PREFERENCES_KEY, &*tabs.editor().preferences());
}
