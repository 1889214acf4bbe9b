//! The CSV file of populations.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use strum::VariantArray;
use teralife_core::error::{Error, Result};
use teralife_world::World;

/// What `--stats-columns` can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Column {
    /// The share of the grid that is alive, or where that is endless, of the box around the cells.
    Density,
    Bounds,
}

pub struct StatsFile {
    output: BufWriter<Box<dyn Write>>,
    path: PathBuf,
    columns: Vec<Column>,
    /// Whether opening it dropped any rows.
    pub was_cut: bool,
    /// The last generation of the rows that it kept.
    pub last_generation: Option<u64>,
}

impl StatsFile {
    /// Continues the file. Rows from `start` on are dropped, because a run that was killed may have
    /// written past its last checkpoint. A file that holds something else is refused.
    /// `-` is standard output.
    pub fn open(path: &Path, start: u64, wanted: &[Column]) -> Result<Self> {
        let columns: Vec<Column> = Column::VARIANTS.iter().copied().filter(|column| wanted.contains(column)).collect();
        let names = columns.iter().map(|column| match column {
            Column::Density => ",density",
            Column::Bounds => ",x,y,width,height",
        });
        let heading = format!("generation,population{}", String::from_iter(names));
        let open = || -> io::Result<Self> {
            let mut kept = Kept::default();
            let mut old_length = 0;
            let output: Box<dyn Write> = if path == "-" {
                Box::new(io::stdout())
            } else if path.metadata().is_ok_and(|old| !old.is_file()) {
                // A program that opened a pipe for reading too would never learn that its reader has gone.
                Box::new(File::options().write(true).open(path)?)
            } else {
                let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
                old_length = file.metadata()?.len();
                kept = Kept::before(&file, start, &heading)?;
                file.set_len(kept.length)?;
                file.seek(io::SeekFrom::Start(kept.length))?;
                Box::new(file)
            };
            let mut output = BufWriter::new(output);
            if kept.length == 0 {
                writeln!(output, "{heading}")?;
            } else if kept.lacks_line_break {
                writeln!(output)?;
            }
            let (was_cut, last_generation) = (kept.length < old_length, kept.last_generation);
            Ok(Self { output, path: path.into(), columns, was_cut, last_generation })
        };
        open().map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))
    }

    /// The bounds of a world with no cells are left empty.
    pub async fn row(&self, world: &mut World) -> Result<String> {
        let population = world.population();
        let mut row = format!("{},{population}", world.generation());
        for column in &self.columns {
            row += &match column {
                Column::Density => {
                    let area = world.find_extent().await?.map_or(1.0, |area| area.size().as_dvec2().element_product());
                    format!(",{}", population as f64 / area)
                }
                Column::Bounds => match world.live_bounds().await? {
                    Some(bounds) => format!(",{},{},{},{}", bounds.x(), bounds.y(), bounds.width(), bounds.height()),
                    None => ",,,,".into(),
                },
            };
        }
        Ok(row)
    }

    pub fn add(&mut self, row: &str) -> Result<()> {
        writeln!(self.output, "{row}").map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }
}

/// The heading and the rows before a generation.
#[derive(Default)]
struct Kept {
    /// Its length in bytes.
    length: u64,
    lacks_line_break: bool,
    last_generation: Option<u64>,
}

impl Kept {
    fn before(file: &File, generation: u64, heading: &str) -> io::Result<Self> {
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        let mut kept = Self::default();
        while reader.read_until(b'\n', &mut line)? > 0 {
            let text = encoding_rs::UTF_8.decode(&line).0;
            if kept.length == 0 && text.trim() != heading {
                // A new run replaces every row, so its columns may differ.
                if generation == 0 && is_own_heading(text.trim()) {
                    break;
                }
                return Err(io::Error::other(format!("it exists, and does not start with `{heading}`")));
            }
            // A kill can leave the last row without its comma.
            let row = text.split_once(',').and_then(|(first, _)| first.trim().parse::<u64>().ok());
            if kept.length > 0 && row.map_or(!text.ends_with('\n'), |row| row >= generation) {
                break;
            }
            kept.length += line.len() as u64;
            kept.lacks_line_break = !text.ends_with('\n');
            kept.last_generation = row.or(kept.last_generation);
            line.clear();
        }
        Ok(kept)
    }
}

fn is_own_heading(text: &str) -> bool {
    let rest = text.strip_prefix("generation,population").map(|rest| rest.trim_start_matches(",density"));
    matches!(rest, Some("" | ",x,y,width,height"))
}
