//! The notices that the program's dependencies ask to have passed on with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;
use xshell::{Shell, cmd};

use crate::Result;

pub const FILE: &str = "LICENSES-OF-DEPENDENCIES.txt";

/// Lists the crates of the program and the wheel on this platform, and then each of their licence texts once.
pub fn of_dependencies(shell: &Shell) -> Result<String> {
    let format = "{p}";
    let tree = cmd!(shell, "cargo tree --locked -p teralife -p teralife-python -e normal --prefix none -f {format}");
    let tree = tree.read()?;
    let used: BTreeSet<&str> = tree.lines().map(|line| line.split(" (").next().unwrap_or(line)).collect();
    let metadata: Value = serde_json::from_str(&cmd!(shell, "cargo metadata --locked --format-version 1").read()?)?;

    let mut notices = String::from("Teralife is built with these crates.\n\n");
    let mut users: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in metadata["packages"].as_array().ok_or("cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !used.contains(&*name) {
            continue;
        }
        notices += &format!("{name}: {} {}\n", field("license"), field("repository"));
        for file in licence_files(shell, &Path::new(field("manifest_path")).with_file_name(""))? {
            let text = String::from_utf8_lossy(&shell.read_binary_file(file)?).trim().replace('\r', "");
            users.entry(text).or_default().push(name.clone());
        }
    }
    for (text, names) in users {
        notices += &format!("\n\n======== {}\n\n{text}\n", names.join(", "));
    }
    Ok(notices)
}

fn licence_files(shell: &Shell, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = shell.read_dir(folder)?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        file.is_file() && ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
    });
    // egui's fonts have licences of their own.
    let with_fonts = shell.read_dir(folder.join("fonts")).unwrap_or_default();
    files.extend(with_fonts.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "txt")));
    Ok(files)
}
