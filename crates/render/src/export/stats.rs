//! The CSV file of populations.
//!
//! A run may meet rows that an earlier one wrote: one that was killed after its last checkpoint, or the same run before.
//! It goes through those as it comes to their generations, and writes only after them. A row that differs is another
//! world's, so it is an error, and the file stays as it was.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Take, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use strum::VariantArray;
use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Rect;
use teralife_world::World;

/// What `--stats-columns` can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Column {
    /// The share that is alive of the region, or else of the grid, or where that is endless of the box around the cells.
    Density,
    Bounds,
    /// These two count the step to the next generation, so a row needs nothing that came before it.
    Births,
    Deaths,
    /// The cells that differ from those of a second world.
    Difference,
}

/// What the rows have.
pub struct Statistics {
    pub columns: Vec<Column>,
    /// Cells outside it do not count.
    pub region: Option<Rect>,
}

/// What to do with rows that the run would not write itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OtherRows {
    Refuse,
    Replace,
}

pub struct StatsFile {
    output: BufWriter<Box<dyn Write>>,
    path: PathBuf,
    /// The rows that the file has from the run's start on, as far as the run has not come to them.
    ahead: Option<io::Lines<BufReader<Take<File>>>>,
    /// The last generation up to the run's start that the file had a row for.
    pub last_generation: Option<u64>,
}

impl Statistics {
    fn columns(&self) -> impl Iterator<Item = Column> {
        Column::VARIANTS.iter().copied().filter(|column| self.columns.contains(column))
    }

    fn heading(&self) -> String {
        let names = self.columns().map(|column| match column {
            Column::Density => ",density",
            Column::Bounds => ",x,y,width,height",
            Column::Births => ",births",
            Column::Deaths => ",deaths",
            Column::Difference => ",difference",
        });
        format!("generation,population{}", String::from_iter(names))
    }

    /// The bounds of a world with no cells are left empty.
    pub async fn row(&self, world: &mut World, difference: u128) -> Result<String> {
        let (population, bounds) = if self.region.is_some() || self.columns.contains(&Column::Bounds) {
            world.live_cells_in(self.region).await?
        } else {
            (world.population(), None)
        };
        let wants_changes = self.columns().any(|column| matches!(column, Column::Births | Column::Deaths));
        let [births, deaths] = if wants_changes { world.births_and_deaths(self.region).await? } else { [0; 2] };
        let mut row = format!("{},{population}", world.generation());
        for column in self.columns() {
            row += &match (column, bounds) {
                (Column::Density, _) => {
                    let area = match self.region {
                        Some(region) => world.grid().clip(region),
                        None => world.find_extent().await?,
                    };
                    format!(
                        ",{}",
                        population as f64 / area.map_or(1.0, |area| area.size().as_dvec2().element_product())
                    )
                }
                (Column::Bounds, Some(bounds)) => {
                    format!(",{},{},{},{}", bounds.x(), bounds.y(), bounds.width(), bounds.height())
                }
                (Column::Bounds, None) => ",,,,".into(),
                (Column::Births, _) => format!(",{births}"),
                (Column::Deaths, _) => format!(",{deaths}"),
                (Column::Difference, _) => format!(",{difference}"),
            };
        }
        Ok(row)
    }
}

impl StatsFile {
    /// Opens it for a run through `generations`, whose world starts with `first_row`. `-` is standard output.
    pub fn open(
        path: &Path,
        statistics: &Statistics,
        generations: RangeInclusive<u64>,
        first_row: &str,
        other_rows: OtherRows,
    ) -> Result<Self> {
        let heading = statistics.heading();
        let unwritable = |cause: io::Error| Error::Invalid(format!("cannot write {}: {cause}", path.display()));
        // A program that opened a pipe for reading too would never learn that its reader has gone.
        let is_file = path != "-" && path.is_file();
        let old =
            if is_file { Rows::of(path, &heading, *generations.start()).map_err(unwritable)? } else { Rows::default() };
        if other_rows == OtherRows::Refuse {
            if old.is_foreign {
                refuse!("{} exists, and does not start with `{heading}`; --force replaces it", path.display());
            }
            let starts_otherwise = old.starting_row.as_ref().is_some_and(|row| !is_same_row(row, first_row));
            if starts_otherwise || (*generations.start() == 0 && old.last_generation > Some(*generations.end())) {
                return Err(of_another_run(path));
            }
        }

        let length = if other_rows == OtherRows::Replace { old.before_start } else { old.whole };
        let open = || -> io::Result<Self> {
            let mut output: Box<dyn Write> = if path == "-" {
                Box::new(io::stdout())
            } else {
                let file = File::options().append(true).create(true).open(path)?;
                if is_file {
                    File::options().write(true).open(path)?.set_len(length)?;
                }
                Box::new(file)
            };
            if length == 0 {
                writeln!(output, "{heading}")?;
            } else if old.lacks_line_break {
                writeln!(output)?;
            }
            let mut ahead = None;
            if length > old.before_start {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(old.before_start))?;
                ahead = Some(BufReader::new(file.take(length - old.before_start)).lines());
            }
            Ok(Self { output: BufWriter::new(output), path: path.into(), ahead, last_generation: old.last_up_to_start })
        };
        open().map_err(unwritable)
    }

    pub fn add(&mut self, row: &str) -> Result<()> {
        let mut ahead = self.ahead.iter_mut().flatten().map_while(io::Result::ok);
        match ahead.find(|line| generation_of(line).is_some()) {
            Some(old) if is_same_row(&old, row) => Ok(()),
            Some(_) => Err(of_another_run(&self.path)),
            None => writeln!(self.output, "{row}").map_err(|cause| Error::from(cause).in_file(self.path.display())),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }
}

fn of_another_run(path: &Path) -> Error {
    Error::Invalid(format!("{} has the rows of another run; --force replaces them", path.display()))
}

fn generation_of(row: &str) -> Option<u64> {
    row.split_once(',')?.0.trim().parse().ok()
}

/// A spreadsheet may have rounded the other columns.
fn is_same_row(one: &str, other: &str) -> bool {
    one.split(',').map(str::trim).take(2).eq(other.split(',').take(2))
}

/// What a file has already.
#[derive(Default)]
struct Rows {
    is_foreign: bool,
    /// The bytes up to the row at which the run starts, and up to the end of the last whole row.
    before_start: u64,
    whole: u64,
    lacks_line_break: bool,
    starting_row: Option<String>,
    last_up_to_start: Option<u64>,
    last_generation: Option<u64>,
}

impl Rows {
    fn of(path: &Path, heading: &str, start: u64) -> io::Result<Self> {
        /// No row is longer.
        const LONGEST_LINE: u64 = 1 << 12;
        let mut reader = BufReader::new(File::open(path)?);
        let mut line = Vec::new();
        let mut rows = Self::default();
        while reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let text = encoding_rs::UTF_8.decode(&line).0;
            if rows.whole == 0 && text.trim() != heading {
                return Ok(Self { is_foreign: true, ..rows });
            }
            let generation = generation_of(&text);
            // A kill can cut the last row short. Those before a checkpoint are whole.
            if rows.whole > 0 && !text.ends_with('\n') && generation.is_none_or(|generation| generation >= start) {
                break;
            }
            rows.whole += line.len() as u64;
            rows.lacks_line_break = !text.ends_with('\n');
            rows.last_generation = generation.or(rows.last_generation);
            if rows.last_generation < Some(start) {
                rows.before_start = rows.whole;
            }
            if rows.last_generation <= Some(start) {
                rows.last_up_to_start = rows.last_generation;
            }
            if generation == Some(start) {
                rows.starting_row = Some(text.into());
            }
            line.clear();
        }
        Ok(rows)
    }
}
