//! Telling a file's format from its content, or else what other kind of file it is.

use teralife_core::error::{Result, refuse};

use crate::document::Format;
use crate::lines::{lines, strip_prefix_ignoring_case};
use crate::{apgcode, archive, dblife, hash_soup, index, life, npy, picture, rle, tlife};

/// How the tables that Teralife writes begin.
pub const STATISTICS: &str = "generation,population";
pub const OBJECTS: &str = "apgcode,name,x,y";
pub const CENSUS: &str = "apgcode,name,count";

pub const RULE_FILE: &str = "one of Golly's rule files";

/// Files that are known by how they start, and hold no pattern that can be read.
const OTHER_BINARIES: [(&[u8], &str); 8] = [
    (b"GIF8", "a GIF animation"),
    (b"RIFF", "a RIFF file, such as a sound or a video"),
    (b"%PDF-", "a PDF document"),
    (b"BZh", "packed with bzip2"),
    (b"\xfd7zXZ", "packed with xz"),
    (b"7z\xbc\xaf", "a 7z archive"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd"),
    (b"Rar!", "a RAR archive"),
];

/// Texts that are known by how one of their lines starts, in lower case, even if a pattern is quoted in them.
const PROGRAMS: [(&str, &str); 8] = [
    ("local g = golly", "a Lua script"),
    ("local g=golly", "a Lua script"),
    ("g = golly()", "a Lua script"),
    ("import golly", "a Python script"),
    ("from golly import", "a Python script"),
    ("from glife import", "a Python script"),
    ("@rule ", RULE_FILE),
    ("{\\rtf", "an RTF document"),
];

/// The same, for texts in which no pattern was found.
const DOCUMENTS: [(&str, &str); 20] = [
    ("<!doctype html", "an HTML page, perhaps from a failed download"),
    ("<html", "an HTML page, perhaps from a failed download"),
    ("<head", "an HTML page, perhaps from a failed download"),
    ("<body", "an HTML page, perhaps from a failed download"),
    ("<?xml", "an XML document"),
    ("<svg", "an SVG drawing"),
    ("{\"", "JSON"),
    ("[{", "JSON"),
    ("\"message\":", "JSON"),
    ("404: not found", "a server's error message"),
    ("version https://git-lfs", "a Git LFS pointer, not the file that it stands for"),
    (STATISTICS, "a file of statistics"),
    (CENSUS, "a census"),
    (OBJECTS, "a list of objects"),
    ("@census table", "a search's haul"),
    ("#!/", "a script"),
    ("local ", "a Lua script"),
    ("function ", "a script"),
    ("import ", "a script"),
    ("n_states:", "a rule table"),
];

/// A file that ends within its magic number is still of that format, and its reader says that it is cut short.
pub fn by_magic(start: &[u8]) -> Result<Option<Format>> {
    for (magic, format) in
        [(b"\x89PNG\r\n\x1a\n", Format::Png), (tlife::MAGIC, Format::Tlife), (npy::MAGIC, Format::Npy)]
    {
        if start.starts_with(&magic[..4]) || (!start.is_empty() && magic.starts_with(start)) {
            return Ok(Some(format));
        }
    }
    match start {
        _ if start.starts_with(archive::MAGIC) => return Ok(Some(Format::Zip)),
        [0xff, 0xd8, 0xff, ..] => return Ok(Some(Format::Jpeg)),
        [b'R', b'I', b'F', b'F', _, _, _, _, rest @ ..] if rest.starts_with(b"WEBP") => return Ok(Some(Format::Webp)),
        _ => {}
    }
    match OTHER_BINARIES.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, kind)) => not_a_pattern(kind),
        None => Ok(None),
    }
}

pub fn not_a_pattern<T>(kind: &str) -> Result<T> {
    refuse!("this is {kind}, which is not supported as a pattern")
}

fn refuse_kinds(text: &str, kinds: &[(&str, &str)]) -> Result<()> {
    // A file shows what it is near its start.
    for (_, line) in lines(text).take(500) {
        if let Some((_, kind)) =
            kinds.iter().find(|(start, _)| strip_prefix_ignoring_case(line.trim(), start).is_some())
        {
            return not_a_pattern(kind);
        }
    }
    Ok(())
}

pub fn refuse_programs(text: &str) -> Result<()> {
    if text.contains('\0') {
        return not_a_pattern(if text.starts_with("BM") { "a BMP image" } else { "a binary file" });
    }
    refuse_kinds(text, &PROGRAMS)
}

pub fn refuse_documents(text: &str) -> Result<()> {
    if text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return not_a_pattern("JSON");
    }
    refuse_kinds(text, &DOCUMENTS)?;
    if !picture::may_be_picture(text) {
        refuse!(
            "this is prose or a table, and no pattern; on the command line, --format picture reads any text as cells"
        );
    }
    Ok(())
}

/// The format whose marks a text has. With none, it is a picture.
pub fn by_marks(text: &str) -> Format {
    let filled = lines(text).map(|(_, line)| line.trim()).filter(|line| !line.is_empty());
    let body = filled.clone().filter(|line| !line.starts_with('#'));
    let first = body.clone().next();
    let mut opening_comments = filled.clone().take_while(|line| line.starts_with('#'));
    let starts = |line: &str, mark: &str| strip_prefix_ignoring_case(line, mark).is_some();

    match first {
        _ if filled.clone().next().is_some_and(|line| starts(line, "#MCell")) => Format::Mcell,
        Some(line) if starts(line, "[M2]") => Format::Macrocell,
        // Some RLE files open with the mark of the older format.
        _ if body.clone().any(rle::is_header) => Format::Rle,
        _ if opening_comments.any(|line| starts(line, "#Life 1")) => Format::Life,
        _ if filled.clone().next().is_some_and(|line| starts(line, "#Life")) => Format::Life,
        None if filled.clone().any(index::is_directive) => Format::Index,
        None => Format::Picture,
        _ if body.clone().all(apgcode::is_apgcode) => Format::Apgcode,
        _ if body.clone().all(hash_soup::is_soup) => Format::Soup,
        _ if rle::is_bare(body.clone()) => Format::Rle,
        _ if filled.clone().any(life::opens_block) && body.clone().all(life::is_row) => Format::Life,
        _ if life::is_list(body.clone()) => Format::Life,
        _ if dblife::is_dblife(body.clone()) => Format::Dblife,
        _ if body.clone().any(|line| line.starts_with('!')) => Format::Plaintext,
        _ => Format::Picture,
    }
}

/// A file can hold several patterns, one after another. Gives the first, and whether there are more.
pub fn first_pattern(text: &str, format: Format) -> (&str, bool) {
    let opens_pattern = |line: &str| match format {
        Format::Rle => rle::has_size(line),
        Format::Apgcode => apgcode::is_apgcode(line),
        Format::Soup => hash_soup::is_soup(line),
        Format::Life => strip_prefix_ignoring_case(line, "#Life 1").is_some(),
        Format::Macrocell => strip_prefix_ignoring_case(line, "[M2]").is_some(),
        Format::Plaintext | Format::Dblife => strip_prefix_ignoring_case(line, "!Name:").is_some(),
        _ => false,
    };
    let mut is_open = false;
    // The end of the last line of cells. The comments after that belong to the next pattern.
    let mut end = None;
    for (_, line) in lines(text) {
        if opens_pattern(line.trim()) {
            if let Some(end) = end {
                return (&text[..end], true);
            }
            is_open = true;
        }
        // Only in RLE is there prose before a pattern.
        if (is_open || format != Format::Rle) && !line.trim().is_empty() && !line.trim().starts_with(['#', '!']) {
            end = Some(line.as_ptr().addr() - text.as_ptr().addr() + line.len());
        }
    }
    (text, false)
}
