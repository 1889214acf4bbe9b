//! The system's own dialogs, clipboard and full screen. A dialog must be begun on the window's thread, and can be awaited on another.

use std::path::PathBuf;

use teralife_core::error::Result;

/// Each gives nothing if the user cancels, or the desktop has no such dialog.
pub fn choose_to_open() -> impl Future<Output = Result<Vec<PathBuf>>> + Send {
    let chosen = rfd::AsyncFileDialog::new().pick_files();
    async { Ok(paths(chosen.await.unwrap_or_default())) }
}

pub fn choose_folder() -> impl Future<Output = Result<Vec<PathBuf>>> + Send {
    let chosen = rfd::AsyncFileDialog::new().pick_folder();
    async { Ok(paths(chosen.await)) }
}

pub fn choose_to_save(name: &str) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    let chosen = rfd::AsyncFileDialog::new().set_file_name(name).save_file();
    async { Ok(paths(chosen.await)) }
}

fn paths(files: impl IntoIterator<Item = rfd::FileHandle>) -> Vec<PathBuf> {
    files.into_iter().map(|file| file.path().into()).collect()
}

pub fn toggle_full_screen(context: &egui::Context) {
    let is_full = context.input(|input| input.viewport().fullscreen == Some(true));
    context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(!is_full));
}

pub fn copy_text(context: &egui::Context, text: String) {
    context.copy_text(text);
}

/// The text comes as an event of a later frame.
pub fn request_paste(context: &egui::Context) {
    context.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
}
