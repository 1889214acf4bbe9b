//! Telling a file's format from its content.

use super::{Format, apgcode, index, life, lines, rle, strip_prefix_ignoring_case, tlife};
use crate::error::{Result, refuse};

pub fn by_magic(start: &[u8]) -> Option<Format> {
    let magics = [(b"\x89PNG\r\n\x1a\n", Format::Png), (tlife::MAGIC, Format::Tlife)];
    magics.into_iter().find(|(magic, _)| start.starts_with(*magic)).map(|(_, format)| format)
}

pub fn by_text(text: &str) -> Result<Format> {
    let filled = lines(text).map(|(_, line)| line.trim()).filter(|line| !line.is_empty());
    let mut body = filled.clone().filter(|line| !line.starts_with('#'));
    let first = filled.clone().next().unwrap_or_default();
    let opens_with = |mark: &str| strip_prefix_ignoring_case(first, mark).is_some();

    if text.contains('\0') {
        let known = [("PK\x03\x04", "a zip archive"), ("GIF8", "a GIF animation"), ("BM", "a BMP image")];
        let kind = known.iter().find(|(magic, _)| text.starts_with(magic)).map_or("a binary file", |&(_, kind)| kind);
        refuse!("this is {kind}, which is not supported");
    }
    Ok(match () {
        () if opens_with("#MCell") => refuse!("the MCell format is not supported"),
        () if opens_with("[M2]") => Format::Macrocell,
        // Some RLE files open with the mark of the older format.
        () if body.clone().any(rle::is_header) => Format::Rle,
        () if opens_with("#Life") => Format::Life,
        () if body.clone().next().is_some_and(apgcode::is_apgcode) && body.clone().nth(1).is_none() => Format::Apgcode,
        () if rle::is_bare(body.clone()) => Format::Rle,
        () if filled.clone().any(life::opens_block) && body.clone().all(life::is_row) => Format::Life,
        () if body.clone().next().is_none() && filled.clone().any(index::is_directive) => Format::Index,
        () if body.any(|line| line.starts_with('!')) => Format::Plaintext,
        () => Format::Picture,
    })
}
