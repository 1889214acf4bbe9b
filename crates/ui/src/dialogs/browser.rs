//! The browser's own dialogs, clipboard and full screen.

use std::path::{Path, PathBuf};

use futures_channel::oneshot;
use teralife_core::error::Result;
use teralife_core::platform::host;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::js_sys::Array;

/// Gives nothing if the user cancels. `files::open` can then read them.
pub fn choose_to_open(_: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    let (sender, chosen) = oneshot::channel();
    let picked = JsFuture::from(host::pick_files());
    spawn_local(async {
        let paths = |names: JsValue| {
            Array::from(&names).iter().filter_map(|name| name.as_string()).map(PathBuf::from).collect()
        };
        _ = sender.send(picked.await.map(paths).map_err(host::failed));
    });
    async { Ok(chosen.await.unwrap_or(Ok(Vec::new()))?) }
}

/// A page has no folders.
pub fn choose_folder(_: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    std::future::ready(Ok(Vec::new()))
}

/// The browser chooses where a download goes.
pub fn choose_to_save(path: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    std::future::ready(Ok(vec![path.into()]))
}

pub fn toggle_full_screen(_: &egui::Context) {
    host::toggle_full_screen();
}

pub fn copy_text(_: &egui::Context, text: String) {
    host::copy_text(&text);
}

/// The page hands the text over when it has come.
pub fn request_paste(_: &egui::Context) {
    host::read_clipboard();
}
