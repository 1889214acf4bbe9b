//! Building the window as a static site.

use std::path::Path;

use xshell::{Shell, cmd};

use crate::{Result, shell, tools};

const TARGET: &str = "wasm32-unknown-unknown";
/// The site has a folder of its own, so that it can be built while the tests hold the other.
const FOLDER: &str = "target/web";

/// Each program of the site, as its package, its profile, and its folder there.
pub const PROGRAMS: [[&str; 3]; 2] = [["teralife-ui", "web", ""], ["teralife-viewer", "viewer", "viewer"]];

/// Gives a shell, and Cargo's arguments, for building a package for a browser.
pub fn for_browser<'a>(package: &'a str, profile: &'a str) -> Result<(Shell, Vec<&'a str>)> {
    let shell = shell()?;
    tools::rust_target(&shell, TARGET)?;
    let places = ["--target", TARGET, "--target-dir", FOLDER];
    Ok((shell, [&["--locked", "--package", package, "--lib", "--profile", profile][..], &places].concat()))
}

/// Cargo's arguments for the program that joins the compiled window to its page.
pub const BINDGEN: [&str; 9] =
    ["--locked", "--package", "teralife-bindgen", "--example", "bindgen", "--target-dir", FOLDER, "--profile", "tool"];

pub fn build(site: &Path) -> Result {
    let site = std::path::absolute(site)?;
    for [package, profile, folder] in PROGRAMS {
        let (shell, arguments) = for_browser(package, profile)?;
        let (name, place) = (package.replace('-', "_"), shell.create_dir(site.join(folder))?);
        cmd!(shell, "cargo rustc --quiet {arguments...} --crate-type cdylib").run()?;
        cmd!(shell, "cargo run --quiet {BINDGEN...} -- {FOLDER}/{TARGET}/{profile}/{name}.wasm {place}").run()?;
        for file in shell.read_dir(Path::new("web/site").join(folder))?.into_iter().filter(|file| file.is_file()) {
            shell.copy_file(file, &place)?;
        }
    }
    let bytes = site.join("teralife_bg.wasm").metadata()?.len();
    Ok(shell()?.write_file(site.join("size.js"), format!("export const PROGRAM_BYTES = {bytes};\n"))?)
}

pub fn serve(port: &str) -> Result {
    let shell = shell()?;
    let site = shell.current_dir().join("target/site");
    build(&site)?;
    Ok(cmd!(shell, "python3 -m http.server --bind 127.0.0.1 --directory {site} {port}").run()?)
}
