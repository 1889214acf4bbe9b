//! Running the window's soup search.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use teralife_core::cpu::Cpu;
use teralife_core::error::Result;
use teralife_core::platform::IS_BROWSER;
use teralife_core::platform::threads::lower_priority;
use teralife_core::task::Stop;
use teralife_format::haul::Haul;
use teralife_world::analysis::search::{Find, Search, SearchOptions, rarest_first};
use web_time::Instant;

/// In a browser a search has a worker of its own, without the files.
pub const KEEPS_HAULS: bool = !IS_BROWSER;
const BATCH_TIME: Duration = Duration::from_millis(100);
const TIME_BETWEEN_REPORTS: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub options: SearchOptions,
    /// The search goes on from this, if there is one.
    pub earlier: Option<Haul>,
    /// The haul is kept here, as the command's is.
    pub data_folder: Option<PathBuf>,
}

/// How far a search has come.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub haul: Haul,
    pub rarest_first: Vec<Find>,
    pub soups_a_second: Option<f64>,
}

impl From<Haul> for Report {
    fn from(haul: Haul) -> Self {
        Self { rarest_first: rarest_first(&haul), haul, soups_a_second: None }
    }
}

pub async fn search(Order { options, earlier, data_folder }: Order, stop: Stop, tell: impl Fn(Report)) -> Result<()> {
    lower_priority();
    let root = earlier.as_ref().map(|haul| haul.soups.root.clone()).or(options.root);
    let mut search = Search::new(&SearchOptions { root, ..options }, None, Cpu::open(None)?)?;
    let is_kept = KEEPS_HAULS && data_folder.and_then(|folder| search.keep_in(&folder, u64::MAX)).is_some();
    search.haul = earlier.filter(|earlier| earlier.searched > search.haul.searched).unwrap_or(search.haul);
    let (started, first) = (Instant::now(), search.haul.searched);
    while !stop.is_requested() {
        let until_report = stop.until(Instant::now() + TIME_BETWEEN_REPORTS);
        while !until_report.is_requested() {
            search.advance(u64::MAX, BATCH_TIME).await;
        }
        let soups_a_second = (search.haul.searched - first) as f64 / started.elapsed().as_secs_f64();
        // What has been shown outlasts a quit.
        let saved = if is_kept { search.save() } else { Ok(()) };
        tell(Report { soups_a_second: Some(soups_a_second), ..search.haul.clone().into() });
        saved?;
    }
    Ok(())
}
