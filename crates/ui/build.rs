//! Cuts the font of icons down to those that the panels use.

#[path = "src/panels/icon.rs"]
mod icon;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use strum::VariantArray;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/panels/icon.rs");
    let used = icon::Icon::VARIANTS.iter().map(|icon| icon.unicode()).collect();
    let font = font_subset::Font::opentype(lucide_icons::LUCIDE_FONT_BYTES)?.subset(&used)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("icons.ttf"), font.to_opentype())?)
}
