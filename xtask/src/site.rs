//! Building the window as a static site.

use std::path::Path;

use xshell::{Shell, cmd};

use crate::{Result, shell, tools};

const TARGET: &str = "wasm32-unknown-unknown";
/// The site has a folder of its own, so that it can be built while the tests hold the other.
const FOLDER: &str = "target/web";

/// Gives a shell, and Cargo's arguments, for building the window for a browser.
pub fn for_browser() -> Result<(Shell, Vec<&'static str>)> {
    let shell = shell()?;
    tools::rust_target(&shell, TARGET)?;
    Ok((
        shell,
        vec![
            "--locked",
            "--package",
            "teralife-ui",
            "--lib",
            "--target",
            TARGET,
            "--target-dir",
            FOLDER,
            "--profile",
            "web",
        ],
    ))
}

/// Cargo's arguments for the program that joins the compiled window to its page.
pub const BINDGEN: [&str; 9] =
    ["--locked", "--package", "teralife-bindgen", "--example", "bindgen", "--target-dir", FOLDER, "--profile", "tool"];

pub fn build(site: &Path) -> Result {
    let site = std::path::absolute(site)?;
    let (shell, window) = for_browser()?;
    shell.create_dir(&site)?;
    cmd!(shell, "cargo rustc --quiet {window...} --crate-type cdylib").run()?;
    cmd!(shell, "cargo run --quiet {BINDGEN...} -- {FOLDER}/{TARGET}/web/teralife_ui.wasm {site}").run()?;
    for file in shell.read_dir("web/site")? {
        shell.copy_file(file, &site)?;
    }
    let bytes = site.join("teralife_bg.wasm").metadata()?.len();
    Ok(shell.write_file(site.join("size.js"), format!("export const PROGRAM_BYTES = {bytes};\n"))?)
}

pub fn serve(port: &str) -> Result {
    let shell = shell()?;
    let site = shell.current_dir().join("target/site");
    build(&site)?;
    Ok(cmd!(shell, "python3 -m http.server --bind 127.0.0.1 --directory {site} {port}").run()?)
}
