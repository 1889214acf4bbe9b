//! The system's own dialogs, clipboard and full screen. A dialog must be begun on the window's thread, and can be awaited on another.

use std::path::{Path, PathBuf};

use teralife_core::error::Result;

/// Each gives nothing if the user cancels, or the desktop has no such dialog.
pub fn choose_to_open(folder: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    let chosen = dialog_in(folder).pick_files();
    async { Ok(paths(chosen.await.unwrap_or_default())) }
}

pub fn choose_folder(folder: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    let chosen = dialog_in(folder).pick_folder();
    async { Ok(paths(chosen.await)) }
}

pub fn choose_to_save(path: &Path) -> impl Future<Output = Result<Vec<PathBuf>>> + Send + use<> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let chosen = dialog_in(path.parent().unwrap_or(path)).set_file_name(name).save_file();
    async { Ok(paths(chosen.await)) }
}

fn dialog_in(folder: &Path) -> rfd::AsyncFileDialog {
    let folder = std::env::current_dir().unwrap_or_default().join(folder).join("");
    let dialog = rfd::AsyncFileDialog::new().set_directory(&folder);
    // Where a desktop has no portal, zenity is used, which goes only by the name.
    if cfg!(target_os = "linux") { dialog.set_file_name(folder.to_string_lossy()) } else { dialog }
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
