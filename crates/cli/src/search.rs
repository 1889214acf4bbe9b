//! `teralife search`: rare objects in apgsearch's soups.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use pollster::FutureExt;
use serde::Serialize;
use teralife_core::count::grouped;
use teralife_core::cpu::Cpu;
use teralife_core::error::{Result, refuse};
use teralife_core::platform::files::{self, true_path};
use teralife_format::FileKind;
use teralife_format::haul::Soups;
use teralife_world::analysis::search::{Find, Search, SearchOptions};

use super::args::SearchArguments;
use super::console::{counter, notice, progress_bar, say};
use super::signals::Signals;
use super::{Exit, settings};

/// Threads and ranks wait for each other at the end of a batch, and a signal does too.
const BATCH_TIME: Duration = Duration::from_millis(500);
const RAREST_SHOWN: usize = 10;

/// Its fields are the keys of `--json`.
#[derive(Serialize)]
struct Report {
    root: String,
    rule: String,
    symmetry: String,
    soups: u64,
    objects: u64,
    seconds: f64,
    soups_per_second: f64,
    census: Vec<Find>,
    version: &'static str,
}

pub fn search(flags: &SearchArguments) -> Result<Exit> {
    let threads = flags.threads.or(settings::threads(flags.config.as_deref())?).map(usize::from);
    let options = SearchOptions { root: flags.root.clone(), rule: flags.rule.clone(), symmetry: flags.symmetry };
    check_census(flags)?;
    let mut search = Search::new(&options, flags.haul.as_deref(), Cpu::open(threads)?)?;
    let end = flags.soups.unwrap_or(u64::MAX);
    if let Some(path) = flags.haul.as_ref().filter(|_| search.haul.searched > end) {
        refuse!("{} has {} soups already, and --soups counts those too", path.display(), count(search.haul.searched));
    }
    // A search that has no `--haul` must survive a kill too.
    let own_haul =
        files::data_folder().filter(|_| flags.haul.is_none()).and_then(|folder| search.keep_in(&folder, end));
    let first = search.haul.searched;
    if first > 0 {
        notice(format!("the search goes on after the {} soups that it has done", count(first)));
    } else if flags.root.is_none() && own_haul.is_some() {
        notice(format!("if the search is cut short, add --root {} to resume it", search.haul.soups.root));
    }

    let signals = Signals::take_over()?;
    let started = Instant::now();
    let outcome = run(&mut search, flags, &signals, on_all_ranks(threads));
    let seconds = started.elapsed().as_secs_f64();
    let saved = save(&search, flags);
    let reported = report(&search, flags, seconds, search.haul.searched - first);
    outcome.and(saved).and(reported)?;
    if signals.has_one_come() {
        return Ok(Exit::Interrupted);
    }
    if let Some(path) = own_haul.filter(|_| first == 0) {
        _ = files::remove(&path);
    }
    Ok(Exit::Done)
}

fn check_census(flags: &SearchArguments) -> Result<()> {
    let Some(path) = &flags.census else { return Ok(()) };
    if path == "-" || flags.haul.as_ref().is_some_and(|haul| true_path(haul) == true_path(path)) {
        refuse!("--census needs a file of its own");
    }
    super::outputs::check_writable(path)?;
    match FileKind::of(path) {
        Some(old) if old != FileKind::Census => {
            refuse!("{} is {old}, and would be replaced by a census", path.display())
        }
        _ => Ok(()),
    }
}

fn run(search: &mut Search, flags: &SearchArguments, signals: &Signals, mut advance: Advance) -> Result<()> {
    let end = flags.soups.unwrap_or(u64::MAX);
    let (started, first) = (Instant::now(), search.haul.searched);
    let time_left = || flags.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(started.elapsed()));
    let progress = flags.soups.map_or_else(|| counter("soups"), |end| progress_bar(end, "soups")).with_position(first);
    progress.reset_eta();
    while search.haul.searched < end && !time_left().is_zero() && !signals.has_one_come() {
        for find in advance(search, end, BATCH_TIME.min(time_left()))? {
            _ = progress.suspend(|| writeln!(io::stderr(), "found {}", in_its_soup(&find, search)));
        }
        let rate = (search.haul.searched - first) as f64 / started.elapsed().as_secs_f64();
        progress.set_position(search.haul.searched);
        progress.set_message(format!("{} a second, {} kinds", count(rate as u64), search.haul.objects.len()));
        if search.take_due_save() {
            save(search, flags)?;
        }
    }
    Ok(())
}

/// Tries the census even if the haul fails.
fn save(search: &Search, flags: &SearchArguments) -> Result<()> {
    search.save().and(flags.census.as_ref().map_or(Ok(()), |path| search.save_census(path)))
}

/// Gives the rare finds of a batch that ends by a soup and after about a time.
type Advance = Box<dyn FnMut(&mut Search, u64, Duration) -> Result<Vec<Find>>>;

#[cfg_attr(not(feature = "mpi"), expect(unused_variables, reason = "only other ranks need the threads"))]
fn on_all_ranks(threads: Option<usize>) -> Advance {
    #[cfg(feature = "mpi")]
    if let Some(mut ranks) = teralife_cluster::SharedSearch::join(threads) {
        return Box::new(move |search, end, time| ranks.advance(search, end, time));
    }
    Box::new(|search, end, time| Ok(search.advance(end, time).block_on()))
}

fn report(search: &Search, flags: &SearchArguments, seconds: f64, searched_now: u64) -> Result<()> {
    let Soups { root, rule, symmetry } = &search.haul.soups;
    let report = Report {
        root: root.clone(),
        rule: rule.to_string(),
        symmetry: symmetry.to_string(),
        soups: search.haul.searched,
        objects: search.haul.object_count(),
        seconds,
        soups_per_second: if searched_now == 0 { 0.0 } else { searched_now as f64 / seconds },
        census: search.finds(),
        version: env!("CARGO_PKG_VERSION"),
    };
    if flags.json {
        return Ok(say!("{}", serde_json::to_string(&report).map_err(io::Error::from)?)?);
    }
    let Report { soups, objects, soups_per_second, census, .. } = report;
    say!("Root        {root}")?;
    say!("Soups       {} in {rule}, {symmetry}", count(soups))?;
    say!("Objects     {}, of {} kinds", count(objects), census.len())?;
    say!("Time        {seconds:.3} s, {} soups a second", count(soups_per_second as u64))?;
    for (index, find) in search.rarest_first().iter().take(RAREST_SHOWN).enumerate() {
        say!("{:<11} {} × {}", if index == 0 { "Rarest" } else { "" }, count(find.count), in_its_soup(find, search))?;
    }
    Ok(())
}

fn in_its_soup(Find { apgcode, name, seeds, .. }: &Find, search: &Search) -> String {
    let name = name.map_or(String::new(), |name| format!(" ({name})"));
    format!("{}{name} in {}", teralife_format::plain(apgcode), search.pattern(&seeds[0]))
}

fn count(number: u64) -> String {
    grouped(number.into())
}
