//! The window: an editor and its panels, in eframe. `platform::window` puts it on a desktop or in a page.
//!
//! It draws with a wgpu device of its own. A world on the GPU has another, so that drawing never waits for
//! stepping, and resizing the window, which needs an idle device, never meets a batch.

mod editor;
mod panels;

pub use editor::{Command, Editor, Opening};
pub use panels::Panels;

use crate::error::Result;
use crate::gpu::Failure;
use crate::library::Saved;

const PREFERENCES_KEY: &str = "preferences";

/// Readies eframe for the panels, and makes an editor with the preferences that were kept. `failure` will hear if
/// the window's device is lost.
pub fn start(context: &eframe::CreationContext<'_>, opening: Opening, failure: &Failure) -> Result<Editor> {
    let preferences = context.storage.and_then(|storage| eframe::get_value(storage, PREFERENCES_KEY));
    let egui = context.egui_ctx.clone();
    let editor =
        Editor::new(opening, Saved::of_this_user(), preferences.unwrap_or_default(), move || egui.request_repaint());
    if let Some(state) = &context.wgpu_render_state {
        failure.watch(&state.device);
        panels::world_picture::install(state);
    }
    panels::theme::install(&context.egui_ctx);
    editor
}

pub fn keep_preferences(editor: &Editor, storage: &mut dyn eframe::Storage) {
    eframe::set_value(storage, PREFERENCES_KEY, editor.preferences());
}
