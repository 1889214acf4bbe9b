//! Writes the JavaScript that joins the compiled program to its page: `bindgen PROGRAM.wasm FOLDER`.
//!
//! The `wasm-bindgen` command does the same. But it takes minutes to build, and its version must be that of the
//! library, which here the one lock file sees to.

mod order;

use std::error::Error;
use std::fs;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [program, folder] = &arguments[..] else { return Err("expected a .wasm file and a folder".into()) };
    Bindgen::new().input_path(program).out_name("teralife").web(true)?.typescript(true).generate(folder)?;
    let path = Path::new(folder).join("teralife_bg.wasm");
    Ok(fs::write(&path, order::with_like_functions_together(&fs::read(&path)?)?)?)
}
