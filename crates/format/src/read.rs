//! Reading any file: unpack it, tell its format, and hand it to that format's reader.

use std::io::{BufRead, BufReader, Cursor, Read};

use image::ImageFormat;
use teralife_core::error::{Result, refuse};
use teralife_core::memory::{Claim, SMALL_BYTES};
use teralife_core::task::Task;

use crate::archive::Archive;
use crate::attachment::Attachment;
use crate::document::{Document, Format, Hints, LARGEST_FILE, SEVERAL_NOTICE, unreadable};
use crate::index::{self, Listing};
use crate::{apgcode, dblife, detect, life, macrocell, markup, mcell, npy, picture, png, raster, rle, tlife};

/// Enough to tell gzip, images, NumPy's arrays and `.tlife`.
const MAGIC_BYTES: u64 = 12;

pub enum Content {
    Pattern(Box<Document>),
    Index(Listing),
    /// The text that has it, for `RuleFolders::install`.
    RuleFile(String),
}

impl Content {
    fn of_document(mut document: Document) -> Self {
        document.notices.extend(document.header.notes.notice());
        Self::Pattern(Box::new(document))
    }
    pub fn into_document(self) -> Result<Document> {
        match self {
            Self::Pattern(document) => Ok(*document),
            Self::Index(_) => refuse!("this is an index of patterns, not a pattern"),
            Self::RuleFile(_) => detect::not_a_pattern(detect::RULE_FILE),
        }
    }
}

/// Reads a file of any format, which its content tells unless the hints do.
pub fn read(source: impl Read + 'static, hints: &Hints, task: &Task) -> Result<Content> {
    let (magic, source) = unpacked(source)?;
    let format = if hints.format.is_some() { hints.format } else { detect::by_magic(&magic)? };
    let document = match format {
        Some(Format::Tlife) => tlife::read(source, task),
        Some(Format::Png) => with_bytes(source, task, |bytes| png::read(bytes, hints, task)),
        Some(Format::Jpeg) => with_bytes(source, task, |bytes| raster::read(bytes, ImageFormat::Jpeg, hints, task)),
        Some(Format::Webp) => with_bytes(source, task, |bytes| raster::read(bytes, ImageFormat::WebP, hints, task)),
        Some(Format::Npy) => with_bytes(source, task, |bytes| npy::read(bytes, hints, task)),
        Some(Format::Zip) if hints.archive.is_some() => refuse!("an archive inside another is not supported"),
        Some(Format::Zip) => return Archive::read(source, task)?.content(hints, task),
        None
        | Some(
            Format::Rle
            | Format::Picture
            | Format::Plaintext
            | Format::Life
            | Format::Macrocell
            | Format::Mcell
            | Format::Apgcode
            | Format::Soup
            | Format::Dblife
            | Format::Index,
        ) => return with_bytes(source, task, |bytes| read_encoded(bytes, hints, task)),
    };
    document.map(Content::of_document)
}

/// Takes off any gzip, and gives the first bytes too.
pub fn unpacked(source: impl Read + 'static) -> Result<(Vec<u8>, Box<dyn BufRead>)> {
    let (mut magic, mut source) = peek(Box::new(source))?;
    // Twice, as a download can pack a packed file. A file can also unpack to itself, so not forever.
    for _ in 0..2 {
        if magic.starts_with(&[0x1f, 0x8b]) {
            (magic, source) = peek(Box::new(flate2::bufread::MultiGzDecoder::new(source)))?;
        }
    }
    Ok((magic, source))
}

fn read_encoded(bytes: &[u8], hints: &Hints, task: &Task) -> Result<Content> {
    // Text that is not UTF-8 is decoded into a copy, in which a byte can become three.
    let copy_bytes = if str::from_utf8(bytes).is_ok() { 0 } else { 3 };
    let _claim = task.ledger.claim(bytes.len() as u64, copy_bytes, "decoding the file")?;
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
    let mut content = read_text(&text, hints, task)?;
    if has_faults && let Content::Pattern(document) = &mut content {
        document.notices.push("the file is not UTF-8, so some of its letters are read as \u{fffd}".into());
    }
    Ok(content)
}

pub fn read_text(text: &str, hints: &Hints, task: &Task) -> Result<Content> {
    if hints.format == Some(Format::Picture) {
        return parse(text, Format::Picture, hints, task);
    }
    let Some(attachment) = Attachment::of(text) else {
        let is_rule_file = hints.format.is_none() && Attachment::alone(text).is_some();
        return if is_rule_file { Ok(Content::RuleFile(text.into())) } else { read_pattern(text, hints, task) };
    };
    let rule = attachment.rule(&task.ledger);
    let attached_rule = if hints.rule.is_some() { rule.ok() } else { Some(rule?) };
    read_pattern(attachment.pattern, &Hints { attached_rule, ..hints.clone() }, task)
}

fn read_pattern(text: &str, hints: &Hints, task: &Task) -> Result<Content> {
    if hints.format.is_none() {
        detect::refuse_programs(text)?;
    }
    // Markup is taken off in copies of the text. A text that has no room for them is no snippet from a forum.
    let copies = task.ledger.claim(text.len() as u64, markup::MOST_COPIES, "");
    let (text, mut notices) = if copies.is_ok() && text.len() <= markup::LARGEST_TEXT {
        markup::remove(text)
    } else {
        (text.into(), Vec::new())
    };
    drop(copies);
    let format = hints.format.unwrap_or_else(|| detect::by_marks(&text));
    if hints.format.is_none() && matches!(format, Format::Picture | Format::Plaintext) && !picture::is_plain(&text) {
        detect::refuse_documents(&text)?;
    }
    let (first, has_more) = detect::first_pattern(&text, format);
    notices.extend(has_more.then(|| SEVERAL_NOTICE.into()));

    let mut content = parse(first, format, hints, task)?;
    if let Content::Pattern(document) = &mut content {
        document.notices.append(&mut notices);
    }
    Ok(content)
}

fn parse(text: &str, format: Format, hints: &Hints, task: &Task) -> Result<Content> {
    let document = match format {
        Format::Index => return Ok(Content::Index(index::read(text))),
        Format::Rle => rle::read(text, hints, task)?,
        Format::Life => life::read(text, hints, task)?,
        Format::Macrocell => macrocell::read(text, hints, task)?,
        Format::Mcell => mcell::read(text, hints, task)?,
        Format::Apgcode => apgcode::read(text, task)?,
        Format::Soup => crate::hash_soup::read(text)?,
        Format::Dblife => dblife::read(text, task)?,
        Format::Plaintext => picture::read(text, picture::Dialect::Plaintext, hints, task)?,
        Format::Picture | Format::Png | Format::Jpeg | Format::Webp | Format::Npy | Format::Tlife | Format::Zip => {
            picture::read(text, picture::Dialect::Picture, hints, task)?
        }
    };
    Ok(Content::of_document(document))
}

fn peek(mut source: Box<dyn Read>) -> Result<(Vec<u8>, Box<dyn BufRead>)> {
    let mut magic = Vec::new();
    source.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic).map_err(unreadable)?;
    Ok((magic.clone(), Box::new(BufReader::new(Cursor::new(magic).chain(source)))))
}

/// Reads all the bytes, and holds a claim on their memory while `parse` has them.
pub fn with_bytes<T>(source: impl Read, task: &Task, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let (bytes, _claim) = read_bytes(source, task)?;
    parse(&bytes)
}

pub fn read_bytes(mut source: impl Read, task: &Task) -> Result<(Vec<u8>, Claim)> {
    const PIECE: u64 = 1 << 20;
    // The other half is for the cells.
    let limit = (task.ledger.free() / 2).clamp(SMALL_BYTES, LARGEST_FILE);
    let mut bytes = Vec::new();
    while source.by_ref().take(PIECE).read_to_end(&mut bytes).map_err(unreadable)? > 0 {
        if bytes.len() as u64 > limit {
            refuse!("it unpacks to more than the {} that a pattern file may have", bytesize::ByteSize(limit));
        }
        task.progress.report(0, 1)?;
    }
    let mut claim = task.ledger.empty_claim();
    claim.resize_unless_small(bytes.len() as u64, "the file")?;
    Ok((bytes, claim))
}
