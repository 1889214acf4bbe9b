//! Cuts the font of icons down to those that the panels name. The whole font would be a tenth of the site's download.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    // These are embedded, which Cargo does not see.
    println!("cargo::rerun-if-changed=patterns");
    #[cfg(feature = "gui")]
    icons::write_font()?;
    Ok(())
}

#[cfg(feature = "gui")]
mod icons {
    use std::collections::BTreeSet;
    use std::error::Error;
    use std::path::Path;
    use std::{env, fs};

    use lucide_icons::{Icon, LUCIDE_FONT_BYTES};

    const PANELS: &str = "src/window/panels";

    pub fn write_font() -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-changed={PANELS}");
        let mut named = BTreeSet::new();
        for file in fs::read_dir(PANELS)? {
            let path = file?.path();
            if path.extension() == Some("rs".as_ref()) {
                let source = fs::read_to_string(path)?;
                named.extend(source.split(|symbol: char| !symbol.is_ascii_alphanumeric()).filter_map(icon_of));
            }
        }
        let font = font_subset::Font::opentype(LUCIDE_FONT_BYTES)?.subset(&named)?;
        Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("icons.ttf"), font.to_opentype())?)
    }

    /// The font's name for `FlipVertical2` is `flip-vertical-2`.
    fn icon_of(word: &str) -> Option<char> {
        let mut name = String::new();
        for symbol in word.chars() {
            if !symbol.is_ascii_lowercase() {
                name.push('-');
            }
            name.push(symbol.to_ascii_lowercase());
        }
        Icon::try_from(name.strip_prefix('-')?).ok().map(Icon::unicode)
    }
}
