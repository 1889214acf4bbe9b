//! Cuts fonts down to what the panels use.

#[path = "src/panels/icon.rs"]
mod icon;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use font_subset::Font;
use strum::VariantArray;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/panels/icon.rs");
    let folder = env::var("OUT_DIR")?;
    let write = |name: &str, font: Font<'_>, used: BTreeSet<char>| -> Result<(), Box<dyn Error>> {
        Ok(fs::write(Path::new(&folder).join(name), font.subset(&used)?.to_opentype())?)
    };
    let icons = icon::Icon::VARIANTS.iter().map(|icon| icon.unicode()).collect();
    write("icons.ttf", Font::opentype(lucide_icons::LUCIDE_FONT_BYTES)?, icons)?;

    // A page gets only Latin letters and signs, and the browser draws any others.
    let text = Font::opentype(epaint_default_fonts::UBUNTU_LIGHT)?;
    let latin = (' '..='ſ').chain('–'..='≥').filter(|&symbol| text.contains_char(symbol)).collect();
    write("latin.ttf", text, latin)
}
