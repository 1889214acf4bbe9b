//! The browser's own dialogs and full screen.

use std::path::PathBuf;

use futures_channel::oneshot;
use teralife_core::error::Result;
use teralife_core::platform::host;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// Gives nothing if the user cancels. `files::open` can then read it.
pub fn choose_to_open() -> impl Future<Output = Result<Option<PathBuf>>> + Send {
    let (sender, chosen) = oneshot::channel();
    let picked = JsFuture::from(host::pick_file());
    spawn_local(async {
        let name = picked.await.map(|name| name.as_string()).map_err(host::failed);
        _ = sender.send(name);
    });
    async { Ok(chosen.await.unwrap_or(Ok(None))?.map(PathBuf::from)) }
}

/// The browser chooses where a download goes.
pub fn choose_to_save(name: &str) -> impl Future<Output = Result<Option<PathBuf>>> + Send + use<> {
    std::future::ready(Ok(Some(name.into())))
}

pub fn toggle_full_screen(_: &egui::Context) {
    host::toggle_full_screen();
}
