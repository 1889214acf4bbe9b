//! Counting the objects of a world.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use teralife_core::error::Result;
use teralife_core::geometry::Rect;

use super::groups::{Grouper, Patience};
use super::names::name_of_object;
use super::survey::{Region, survey};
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

impl Census {
    /// Counts the cells in `area` as if there were no others, or else those of the whole world.
    #[doc(hidden)]
    pub async fn of(world: &mut World, area: Option<Rect>) -> Result<Self> {
        let mut census = Self::default();
        let progress = world.task().progress.clone();
        let add = |part: Self| {
            for (apgcode, count) in part.counts {
                *census.counts.entry(apgcode).or_default() += count;
            }
            census.unsettled += part.unsettled;
            Ok(())
        };
        survey(world, area, Patience::Thorough, &progress, Self::of_region, add).await?;
        Ok(census)
    }

    fn of_region(grouper: &mut Grouper, region: Region) -> Self {
        let mut census = Self { unsettled: region.active_islands() as u64, ..Self::default() };
        for group in &region.groups {
            let Some(periodic) = &group.periodic else { continue };
            for object in grouper.objects(periodic).iter().filter(|object| region.owns(&object.cells, group.cells[0])) {
                *census.counts.entry(object.apgcode.clone()).or_default() += 1;
            }
        }
        census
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
