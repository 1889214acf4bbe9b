//! The world file, which holds everything needed to resume. `docs/formats.md` gives its layout.
//!
//! Users keep these files, so every version that was ever written must stay readable.

mod tree;

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};
use teralife_core::colour::Rgb;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::forest::{Forest, Square};
use teralife_core::geometry::{Grid, Point, Rect, TileCoord};
use teralife_core::gradient::Gradient;
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, Cell, CellFormat, Pattern, Rows, SIDE_SHIFT};
use teralife_core::rule::{Rule, RuleSource, parse_grid};
use teralife_core::task::Task;

use self::tree::{Listing, TreeFacts};
use crate::builder::check_size;
use crate::document::{Cells, Document, Header, damaged, unreadable};
use crate::gzip::GzipWriter;
use crate::notes::Notes;

pub const MAGIC: &[u8; 8] = b"\x89TLIFE\r\n";
/// The latest version. Version 2 added trees, version 3 states and rule files, and version 4 trees of states.
const VERSION: u32 = 4;
/// A file that needs nothing newer is written as this, so that it stays open to other readers of that version.
const USUAL_VERSION: u32 = 3;
/// The cells a side of each record in a file. It is part of the format, whatever becomes of blocks.
const RECORD_SIDE: usize = 128;
const _: () = assert!(RECORD_SIDE == teralife_core::pattern::SIDE, "a record is read and written as one block");
const LARGEST_HEADER: u64 = 1 << 27;
/// Inflating copies its window after every call, so calls should be far longer than that.
const UNPACKED_AT_ONCE: usize = 1 << 18;

#[derive(Serialize, Deserialize)]
struct Facts {
    /// The rule with its grid.
    rule: String,
    /// It is absent for a saved pattern, which has cells but is no world.
    world: Option<WorldFacts>,
    coloured: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    states: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_file: Option<RuleFileFacts>,
    blocks: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<TreeFacts>,
    /// Whether a saved pattern is from an odd generation, under a rule in which that matters.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    odd: bool,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct RuleFileFacts {
    text: String,
    attached: bool,
}

#[derive(Serialize, Deserialize)]
struct WorldFacts {
    generation: u64,
    scheme: String,
    rgb: [u8; 3],
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    density: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symmetry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    palette: Option<Vec<[u8; 3]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    palette_size: Option<std::num::NonZeroU32>,
}

impl Facts {
    fn take_notes(&mut self) -> Notes {
        Notes::limited(self.name.take(), self.author.take(), std::mem::take(&mut self.comments))
    }

    fn rule_and_grid(&self, ledger: &Ledger) -> Result<(Rule, Option<Grid>)> {
        let Some(RuleFileFacts { text, attached }) = &self.rule_file else { return Rule::parse_with_grid(&self.rule) };
        let source = if *attached { RuleSource::Attached } else { RuleSource::Folder };
        let name = self.rule.split(':').next().unwrap_or_default();
        Ok((Rule::from_file(name, text, 1, source, ledger)?, parse_grid(&self.rule)?))
    }
}

/// Takes a file's blocks one by one.
pub struct Writer<'a, W> {
    blocks: GzipWriter<'a, W>,
    cell_format: CellFormat,
}

impl<'a, W: Write> Writer<'a, W> {
    /// Exactly `count` blocks must follow.
    pub fn new(output: W, header: &Header, count: usize, threads: Option<&'a ThreadPool>) -> Result<Self> {
        Self::start(output, header, count as u64, None, threads)
    }

    fn start(
        mut output: W,
        header: &Header,
        blocks: u64,
        tree: Option<TreeFacts>,
        threads: Option<&'a ThreadPool>,
    ) -> Result<Self> {
        let version = if tree.is_some() && header.cell_format.has_states() { VERSION } else { USUAL_VERSION };
        let world = header.scheme.map(|scheme| WorldFacts {
            generation: header.generation,
            scheme: scheme.to_string(),
            rgb: header.rgb.unwrap_or(Rgb::RED).channels(),
            seed: header.seed,
            density: header.density,
            symmetry: header.symmetry.map(|symmetry| symmetry.to_string()),
            palette: header.palette.map(|palette| palette.colours().iter().map(|colour| colour.channels()).collect()),
            palette_size: header.palette.and_then(|palette| palette.region_size),
        });
        let rule = header.rule_with_grid();
        let Notes { name, author, comments, .. } = header.notes.clone();
        let odd = world.is_none() && header.is_odd();
        let rule_file = match &header.rule {
            Some(Rule::File(file)) => {
                Some(RuleFileFacts { text: file.text.clone(), attached: file.source == RuleSource::Attached })
            }
            _ => None,
        };
        let coloured = header.cell_format.has_colours();
        let states = header.cell_format.has_states();
        let facts = Facts { rule, world, coloured, states, rule_file, blocks, tree, odd, name, author, comments };
        output.write_all(&[&MAGIC[..], &version.to_le_bytes()].concat())?;
        let mut member = GzEncoder::new(output, Compression::fast());
        serde_json::to_writer(&mut member, &facts).map_err(io::Error::from)?;
        let blocks = GzipWriter::new(member.finish()?, threads)?;
        Ok(Self { blocks, cell_format: header.cell_format })
    }

    pub fn add(&mut self, coord: TileCoord, block: &Block) -> Result<()> {
        Ok(write_block(&mut self.blocks, coord, block, self.cell_format)?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.blocks.finish()?)
    }
}

/// Writes the cells of a plane, all in one colour or none, without expanding what it shares.
pub fn write_tree(output: &mut impl Write, header: &Header, forest: &Forest, plane: Square, colour: Rgb) -> Result<()> {
    let listing = Listing::of(forest, plane);
    let mut writer = Writer::start(output, header, listing.blocks(), Some(listing.facts(colour)), None)?;
    listing.write(&mut writer.blocks, header.cell_format)?;
    writer.finish()
}

pub fn write(output: &mut impl Write, header: &Header, pattern: &Pattern) -> Result<()> {
    if let Some(colour) = pattern.tree_colour().filter(|_| pattern.is_repetitive()) {
        // The forest is smaller than the pattern, which is counted already.
        let task = Task::unlimited();
        let mut forest = Forest::new(&task.ledger, pattern.last_state() > 1);
        let plane = forest.plant(pattern, &task.progress)?;
        return write_tree(output, header, &forest, plane, colour);
    }
    let blocks = pattern.blocks();
    let mut writer = Writer::new(output, header, blocks.len(), None)?;
    for (coord, block) in blocks {
        writer.add(coord, &block)?;
    }
    writer.finish()
}

pub fn write_block(
    output: &mut impl Write,
    coord: TileCoord,
    block: &Block,
    cell_format: CellFormat,
) -> io::Result<()> {
    output.write_all(coord.to_array().map(i64::to_le_bytes).as_flattened())?;
    write_cells(output, block, cell_format)
}

fn write_cells(output: &mut impl Write, block: &Block, cell_format: CellFormat) -> io::Result<()> {
    output.write_all(block.rows().map(u128::to_le_bytes).as_flattened())?;
    if cell_format.has_colours() {
        let mut colours: Vec<[u8; 3]> = block.colours().iter().map(|colour| colour.channels()).collect();
        colours.resize(block.population() as usize, Rgb::BLACK.channels());
        output.write_all(colours.as_flattened())?;
    } else if cell_format.has_states() {
        output.write_all(&block.cells().map(|(_, _, cell)| cell.state).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn read_rows(source: &mut impl Read) -> Result<Box<Rows>> {
    let bytes = take::<{ RECORD_SIDE * 16 }>(source)?;
    Ok(Box::new(std::array::from_fn(|y| u128::from_le_bytes(bytes.as_chunks().0[y]))))
}

fn take<const N: usize>(source: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// Reads them without reading the cells.
pub fn read_notes(source: impl Read, ledger: &Ledger) -> Result<Notes> {
    Ok(read_facts(BufReader::new(source), ledger)?.take_notes())
}

fn read_facts(mut source: impl BufRead, ledger: &Ledger) -> Result<Facts> {
    if take(&mut source)? != *MAGIC {
        refuse!("this is not a .tlife file");
    }
    match u32::from_le_bytes(take(&mut source)?) {
        0 => return Err(damaged("there is no format version 0")),
        1..=VERSION => {}
        newer => {
            refuse!("the file has format version {newer}, and this Teralife reads up to {VERSION}: upgrade it")
        }
    }
    let mut json = Vec::new();
    let mut claim = ledger.empty_claim();
    let mut member = GzDecoder::new(&mut source).take(LARGEST_HEADER);
    let mut quotes = 0;
    while let length @ 1.. = member.by_ref().take(UNPACKED_AT_ONCE as u64).read_to_end(&mut json).map_err(unreadable)? {
        quotes += json[json.len() - length..].iter().filter(|&&byte| byte == b'"').count();
        // A text is held as it came, while its escapes are undone, and as a string in a list.
        claim.resize_unless_small((3 * json.len() + quotes * 2 * size_of::<String>()) as u64, "the file's header")?;
    }
    serde_json::from_slice(&json).map_err(damaged)
}

pub fn read(mut source: Box<dyn BufRead>, task: &Task) -> Result<Document> {
    let mut facts = read_facts(&mut source, &task.ledger)?;
    let notes = facts.take_notes();
    check_size(task, facts.blocks)?;
    let (rule, grid) = facts.rule_and_grid(&task.ledger).map_err(|error| match error.cause() {
        Error::TooLarge { .. } => error,
        _ => damaged(error),
    })?;
    let cell_format = match (facts.states, facts.coloured) {
        (true, _) => CellFormat::States(rule.last_state()),
        (false, true) => CellFormat::Coloured,
        (false, false) => CellFormat::Plain,
    };
    if facts.states && matches!(rule, Rule::TwoState(_)) {
        return Err(damaged("its cells have states, and its rule has none"));
    }
    let mut header = Header { notes, rule: Some(rule), cell_format, ..Header::default() };
    let mut source = BufReader::with_capacity(UNPACKED_AT_ONCE, GzDecoder::new(source));
    let cells = if let Some(tree) = &facts.tree {
        let pattern = tree::read(&mut source, tree, cell_format, task)?;
        check_end(&mut source)?;
        if pattern.has_colours() && !cell_format.has_colours() {
            return Err(damaged("its cells have a colour, and it says that they have none"));
        }
        Cells::Placed(pattern)
    } else {
        let (progress, count) = (task.progress.clone(), facts.blocks);
        let mut blocks = Blocks { source, cell_format, left: count };
        let next = move || progress.report(count - blocks.left, count).and_then(|()| blocks.next()).transpose();
        Cells::Streamed(count, Box::new(std::iter::from_fn(next)))
    };
    let Some(world) = facts.world else {
        header.generation = facts.odd.into();
        header.scheme = header.cell_format.has_colours().then_some(teralife_core::colour::Scheme::Hybrid);
        return Ok(Document::new(header, Cells::Loose(cells.place(Grid::Open, task)?, None)));
    };
    header.grid = Some(grid.unwrap_or(Grid::Open));
    header.generation = world.generation;
    header.seed = world.seed;
    header.density = world.density;
    header.symmetry = world.symmetry.map(|name| name.parse()).transpose().map_err(damaged)?;
    let colours = world.palette.map(|list| Vec::from_iter(list.into_iter().map(Rgb::new)));
    header.palette = colours.map(|colours| Gradient::new(&colours)).transpose().map_err(damaged)?;
    if let Some(palette) = &mut header.palette {
        palette.region_size = world.palette_size;
    }
    header.rgb = Some(Rgb::new(world.rgb));
    header.scheme = Some(world.scheme.parse().map_err(damaged)?);
    Ok(Document::new(header, cells))
}

/// Reading past the end is what checks the checksum.
fn check_end(source: &mut impl Read) -> Result<()> {
    let is_over = source.read(&mut [0]).map_err(unreadable)? == 0;
    if is_over { Ok(()) } else { Err(damaged("it has more blocks than it says")) }
}

struct Blocks<R> {
    source: R,
    cell_format: CellFormat,
    left: u64,
}

impl<R: Read> Blocks<R> {
    fn next(&mut self) -> Result<Option<(TileCoord, Block)>> {
        let Some(left) = self.left.checked_sub(1) else { return check_end(&mut self.source).map(|()| None) };
        self.left = left;
        read_block(&mut self.source, self.cell_format).map(Some)
    }
}

pub fn read_block(source: &mut impl Read, cell_format: CellFormat) -> Result<(TileCoord, Block)> {
    let coord = Point::new(i64::from_le_bytes(take(source)?), i64::from_le_bytes(take(source)?));
    // A world that started at the limit may have spread past it.
    if !Rect::EVERYWHERE.grown(1 << 40).coarse(SIDE_SHIFT).contains(coord) {
        return Err(damaged("a block is out of range"));
    }
    Ok((coord, read_cells(source, cell_format)?))
}

fn read_cells(source: &mut impl Read, cell_format: CellFormat) -> Result<Block> {
    let rows = read_rows(source)?;
    let population = rows.iter().map(|row| row.count_ones() as usize).sum();
    if let CellFormat::States(last_state) = cell_format {
        let mut states = vec![0; population];
        source.read_exact(&mut states).map_err(unreadable)?;
        if states.contains(&0) {
            return Err(damaged("it lists a cell in state 0"));
        }
        if states.iter().any(|&state| state > last_state) {
            return Err(damaged("a cell has a state that its rule does not have"));
        }
        let shape = Block::plain(rows);
        let cells = shape.cells().zip(states).map(|((x, y, _), state)| (x, y, Cell::in_state(state)));
        return Ok(Block::from_cells(cells));
    }
    let mut colours = Vec::new();
    if cell_format.has_colours() {
        colours = vec![[0; 3]; population];
        source.read_exact(colours.as_flattened_mut()).map_err(unreadable)?;
    }
    Ok(Block::new(rows, colours.into_iter().map(Rgb::new).collect()))
}
