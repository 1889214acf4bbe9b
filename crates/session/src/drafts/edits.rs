//! The file that holds a journal. `docs/formats.md` gives its layout.
//!
//! One release leaves these for the next, so every version that was ever written must stay readable.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{GridSize, TileCoord};
use teralife_core::pattern::Block;
use teralife_core::task::Task;
use teralife_format::{Cells, Document, Header, tlife};
use teralife_world::{Journal, Origin, Patch};

const VERSION: u32 = 1;
const LONGEST_FIRST_LINE: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Facts {
    version: u32,
    soup: Option<[u64; 2]>,
    file: Option<PathBuf>,
    population: u128,
    patches: usize,
}

pub fn write(output: &mut impl Write, journal: &Journal) -> Result<()> {
    let (soup, file) = match &journal.origin {
        Origin::Soup(size) => (Some([size.rect().width(), size.rect().height()]), None),
        Origin::File(path) => (None, Some(path.clone())),
    };
    let facts = Facts { version: VERSION, soup, file, population: journal.population, patches: journal.patches.len() };
    writeln!(output, "{}", serde_json::to_string(&facts).map_err(io::Error::from)?)?;
    write_part(output, &journal.start, &[])?;
    for patch in &journal.patches {
        write_part(output, &patch.header, &Vec::from_iter(&patch.blocks))?;
    }
    Ok(())
}

fn write_part(output: &mut impl Write, header: &Header, blocks: &[(&TileCoord, &Arc<Block>)]) -> Result<()> {
    let mut bytes = Vec::new();
    let mut writer = tlife::Writer::new(&mut bytes, header, blocks.len(), None)?;
    for &(&coord, block) in blocks {
        writer.add(coord, block)?;
    }
    writer.finish()?;
    output.write_all(&(bytes.len() as u64).to_le_bytes())?;
    Ok(output.write_all(&bytes)?)
}

pub fn read(source: impl Read, task: &Task) -> Result<Journal> {
    let mut source = BufReader::new(source);
    let mut line = Vec::new();
    source.by_ref().take(LONGEST_FIRST_LINE).read_until(b'\n', &mut line)?;
    let Ok(Facts { version: VERSION, soup, file, population, patches: count }) = serde_json::from_slice(&line) else {
        refuse!("the file is damaged, or from a newer Teralife");
    };
    let origin = match (soup, file) {
        (Some([width, height]), _) => Origin::Soup(GridSize::new(width, height)?),
        (None, file) => Origin::File(file.unwrap_or_default()),
    };
    let start = read_part(&mut source, task)?.header;
    let mut patches = Vec::new();
    for _ in 0..count {
        let Document { header, cells: Cells::Streamed(_, blocks), .. } = read_part(&mut source, task)? else {
            refuse!("the file is damaged: a patch has no list of blocks");
        };
        let blocks = blocks.map(|item| item.map(|(coord, block)| (coord, Arc::new(block))));
        patches.push(Arc::new(Patch::new(header, blocks.collect::<Result<_>>()?, &task.ledger)?));
    }
    Ok(Journal::new(origin, start, population, patches))
}

fn read_part(source: &mut impl Read, task: &Task) -> Result<Document> {
    let mut length = [0; 8];
    source.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    source.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    tlife::read(Box::new(Cursor::new(bytes)), task)
}
