//! Lists the files that `lib.rs` embeds: the main index, and all that is in the folders that it names.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut names = vec![String::from("main.index")];
    let main_index = fs::read_to_string("main.index")?;
    for folder in main_index.split_whitespace().filter_map(|word| Some(word.strip_suffix(".index")?.split_once('/')?.0))
    {
        println!("cargo::rerun-if-changed={folder}");
        for file in fs::read_dir(folder)? {
            names.push(format!("{folder}/{}", file?.file_name().display()));
        }
    }
    println!("cargo::rerun-if-changed=main.index");
    names.sort();

    let mut list = String::new();
    for name in names {
        writeln!(list, r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {name:?}))),"#)?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("[{list}]"))?)
}
