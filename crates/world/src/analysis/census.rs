//! Counting the objects of a world.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;
use teralife_core::pattern::reading_order;

use super::box_around;
use super::groups::{Grouper, Object, Patience};
use super::names::name_of_object;
use super::survey::{Findings, Region, Survey};
use crate::World;

/// The objects of a world, counted by their kinds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// The counts, by apgcode.
    #[doc(hidden)]
    pub counts: FxHashMap<Arc<str>, u64>,
    #[doc(hidden)]
    pub unsettled: u64,
}

/// One kind of object in a census.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct CensusRow {
    /// Its name in Catagolue, such as `xs4_33`.
    pub apgcode: String,
    /// Its name in the library, such as `Block`.
    #[serde(deserialize_with = "super::names::receive")]
    pub name: super::names::Name,
    /// How many there are.
    pub count: u64,
}

/// One object of a world.
pub struct Place {
    pub apgcode: Arc<str>,
    /// The box around its cells as they are now.
    pub area: Rect,
}

impl Place {
    pub fn write_csv(places: &[Self], output: &mut impl Write) -> io::Result<()> {
        writeln!(output, "apgcode,name,x,y,width,height")?;
        let mut names: FxHashMap<&str, &str> = FxHashMap::default();
        for Self { apgcode, area } in places {
            let name = names.entry(apgcode).or_insert_with(|| name_of_object(apgcode).unwrap_or_default());
            writeln!(output, "{apgcode},{name},{},{},{},{}", area.x(), area.y(), area.width(), area.height())?;
        }
        Ok(())
    }
}

impl Findings for (Census, Vec<Place>) {
    fn add(&mut self, (census, places): Self) {
        for (apgcode, count) in census.counts {
            *self.0.counts.entry(apgcode).or_default() += count;
        }
        self.0.unsettled += census.unsettled;
        self.1.extend(places);
    }

    /// Sorting takes half as much again.
    fn bytes(&self) -> u64 {
        (self.1.capacity() * size_of::<Place>()) as u64 / 2 * 3
    }
}

impl Census {
    /// Counts the cells in `area` as if there were no others, or else those of the whole world.
    #[doc(hidden)]
    pub async fn of(world: &mut World, area: Option<Rect>) -> Result<Self> {
        Ok(Self::with_places(world, area, |_| false).await?.0)
    }

    /// The same, and where the objects of the wanted kinds are, in reading order.
    #[doc(hidden)]
    pub async fn with_places(
        world: &mut World,
        area: Option<Rect>,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<(Self, Vec<Place>)> {
        let look = |grouper: &mut Grouper, region: &Region| {
            let (mut census, mut places) =
                (Self { unsettled: region.active_islands() as u64, ..Self::default() }, Vec::new());
            for group in &region.groups {
                let Some(periodic) = &group.periodic else { continue };
                for Object { cells, apgcode } in grouper.objects(periodic) {
                    if region.owns(cells, group.cells[0]) {
                        *census.counts.entry(apgcode.clone()).or_default() += 1;
                        let place =
                            || Place { apgcode: apgcode.clone(), area: box_around(cells).moved(group.cells[0]) };
                        places.extend(is_wanted(apgcode).then(place));
                    }
                }
            }
            (census, places)
        };
        let progress = &world.task().progress.clone();
        let found = Survey { crop: area, patience: Patience::Thorough, progress }.take(world, true, look).await?;
        let (census, mut places) = found.map(|(found, _)| found).unwrap_or_default();
        places.sort_by_key(|place| reading_order(&place.area.min));
        Ok((census, places))
    }

    /// How many islands of cells are still active, and so in no row.
    pub fn unsettled(&self) -> u64 {
        self.unsettled
    }

    /// How many objects there are in all.
    pub fn objects(&self) -> u64 {
        self.counts.values().sum()
    }

    /// A row for each kind, the commonest first.
    pub fn rows(&self) -> Vec<CensusRow> {
        let mut counts = Vec::from_iter(&self.counts);
        counts.sort_unstable_by_key(|&(apgcode, count)| (std::cmp::Reverse(count), apgcode));
        let row = |(apgcode, &count): (&Arc<str>, &u64)| CensusRow {
            apgcode: apgcode.to_string(),
            name: name_of_object(apgcode),
            count,
        };
        counts.into_iter().map(row).collect()
    }

    #[doc(hidden)]
    pub fn write_csv(&self, output: &mut impl Write) -> io::Result<()> {
        writeln!(output, "apgcode,name,count")?;
        for CensusRow { apgcode, name, count } in self.rows() {
            writeln!(output, "{apgcode},{},{count}", name.unwrap_or_default())?;
        }
        writeln!(output, ",unsettled,{}", self.unsettled)
    }
}
