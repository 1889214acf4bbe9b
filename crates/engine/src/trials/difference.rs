//! Finding the first thing in which an engine differs from the reference.

use teralife_core::colour::Rgb;
use teralife_core::digest::Digest;
use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_core::pattern::{CellFormat, Pattern};
use teralife_core::task::Task;

use crate::{Engine, Sample, SampleGrid, StateColours};

/// All that an engine tells of its world.
struct Account {
    cells: Pattern,
    population: u128,
    bounds: Option<Rect>,
    digest: Digest,
    samples: Vec<Sample>,
}

impl Account {
    async fn of(engine: &mut dyn Engine, sample_grid: SampleGrid) -> Result<Self> {
        Ok(Self {
            cells: engine.snapshot(None, CellFormat::Coloured, &Task::unlimited()).await?,
            population: engine.status().population,
            bounds: engine.bounds().await?,
            digest: engine.digest(&Task::unlimited()).await?,
            samples: engine
                .sample(sample_grid, &StateColours(std::array::from_fn(|state| Rgb::new([9, 200 ^ state as u8, 77]))))
                .await?
                .into_host()
                .await?,
        })
    }
}

/// Describes the first thing that the first engine has and the second, which is the reference, has not.
pub(super) async fn difference(engines: &mut [Box<dyn Engine>; 2], sample_grid: SampleGrid) -> Result<Option<String>> {
    let found = Account::of(&mut *engines[0], sample_grid).await?;
    let expected = Account::of(&mut *engines[1], sample_grid).await?;
    let wrong_sample = found.samples.iter().zip(&expected.samples).position(|(found, expected)| found != expected);
    let (subject, found, expected) = if let Some(cell) = first_different_cell(&found.cells, &expected.cells) {
        let cell_format = engines[1].config().cell_format;
        let [found, expected] = [found, expected].map(|account| state(&account.cells, cell_format, cell));
        (format!("cell ({}, {})", cell.x, cell.y), found, expected)
    } else if found.population != expected.population {
        ("the population".into(), found.population.to_string(), expected.population.to_string())
    } else if found.bounds != expected.bounds {
        ("the box around the cells".into(), format!("{:?}", found.bounds), format!("{:?}", expected.bounds))
    } else if found.digest != expected.digest {
        ("the digest".into(), found.digest.to_string(), expected.digest.to_string())
    } else if let Some(index) = wrong_sample {
        let subject = format!("sample {index} at zoom 1/{}", 1 << sample_grid.shift);
        (subject, format!("{:x?}", found.samples[index]), format!("{:x?}", expected.samples[index]))
    } else {
        return Ok(None);
    };
    Ok(Some(format!("{subject} is {found}, and {expected} in the reference")))
}

/// Gives the first in reading order.
fn first_different_cell(one: &Pattern, other: &Pattern) -> Option<Point> {
    if one == other {
        return None;
    }
    let cells = one.cells().chain(other.cells()).map(|(cell, _)| cell);
    cells.filter(|&cell| one.get(cell) != other.get(cell)).min_by_key(|cell| (cell.y, cell.x))
}

fn state(cells: &Pattern, cell_format: CellFormat, cell: Point) -> String {
    match cells.get(cell) {
        found if cell_format.has_states() => format!("in state {}", found.map_or(0, |cell| cell.state)),
        Some(cell) => format!("alive in {}", cell.colour),
        None => "dead".into(),
    }
}

#[cfg(test)]
mod tests {
    use pollster::FutureExt;
    use teralife_core::geometry::Grid;
    use teralife_core::testing::picture;

    use super::*;
    use crate::{Backend, Edit, EngineConfig, ReferenceBackend, StepParams};

    #[test]
    fn a_difference_names_the_first_wrong_cell() {
        let config = EngineConfig { grid: Grid::Open, cell_format: CellFormat::Plain };
        let task = Task::unlimited();
        let mut engines =
            [(); 2].map(|()| ReferenceBackend.engine(config, &StepParams::default(), &task.ledger).unwrap());
        for (engine, cells) in engines.iter_mut().zip(["OO/O.O/.O", "OO/O../O"]) {
            let cells = picture(cells).moved(Point::new(-300, 7));
            engine.edit(Edit::Paste { cells, colour: None }, &task).block_on().unwrap();
        }
        let found = difference(&mut engines, SampleGrid::of_thumbnail(Point::ZERO)).block_on().unwrap();
        assert_eq!(found.unwrap(), "cell (-298, 8) is alive in 0,0,0, and dead in the reference");
    }
}
