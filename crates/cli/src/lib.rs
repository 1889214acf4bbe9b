//! The `teralife` program: its flags and settings, a file for each command, the terminal view, and the benchmarks.
//!
//! `args.rs` has every flag, and `settings.rs` lays them over the user's `config.toml`. `setup.rs` makes a world of
//! those. `teralife run` is then a front end of a session, as the window is, and `recorder.rs` takes its frames.
//!
//! Results go to standard output, and everything else to standard error. The other crates' errors name no flags, as
//! they also reach the window and the libraries, so `console.rs` adds the flags that would help. Flags, settings keys
//! and JSON keys are a promise to scripts.

mod adapters;
mod args;
mod bench;
mod bench_command;
mod bench_table;
mod camera;
mod check;
mod console;
mod identify;
mod idle;
mod key_settings;
#[cfg(feature = "window")]
mod launcher;
mod outputs;
mod overwriting;
mod patterns;
mod pictures;
mod ranks;
mod recorder;
mod report;
mod run;
mod schedule;
mod search;
mod second_world;
mod settings;
mod setup;
mod signals;
mod summary;
mod terminal;
mod trace;
mod tune;
mod values;
mod view;
#[cfg(feature = "window")]
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use teralife_core::error::{Error, Result, refuse};

use self::args::{Arguments, Command};
use self::console::complain;
use self::settings::{Mode, Options};

/// How a command ended, with its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Interrupted = 130,
}

/// Runs the `teralife` program with this process's arguments.
pub fn main() -> ExitCode {
    share_one_heap_under_ulimit();
    env_logger::init_from_env(env_logger::Env::default().default_filter_or("off"));
    let exit = match ranks::launch() {
        Some(launch) => ranks::lead(launch, program),
        None => program(),
    };
    let exit = exit.unwrap_or_else(|error| match error {
        error if error.is_closed_pipe() => Exit::Done,
        error => {
            complain(&error);
            if error.is_bad_input() { Exit::BadInput } else { Exit::Failed }
        }
    });
    ExitCode::from(exit as u8)
}

/// glibc gives each thread a heap of 64 MiB of addresses, which count against `ulimit -v` even while they are unused.
fn share_one_heap_under_ulimit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if teralife_core::memory::address_space_left().is_some() {
        // SAFETY: it sets a number, and no other thread has started yet.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

fn program() -> Result<Exit> {
    match Arguments::command().try_get_matches() {
        Ok(matches) => dispatch(&matches),
        Err(help) if !help.use_stderr() => help.print().map(|()| Exit::Done).map_err(Error::from),
        Err(_) if suits_run() => refuse!("these flags go after `teralife run`"),
        Err(error) => Err(args::misused(&error)),
    }
}

/// Whether the arguments would be right with `run` before them.
fn suits_run() -> bool {
    let rest = std::env::args_os().skip(1).filter(|argument| argument != "run");
    Arguments::command().try_get_matches_from(["teralife".into(), "run".into()].into_iter().chain(rest)).is_ok()
        && std::env::args_os().nth(1).is_some_and(|first| Arguments::command().find_subcommand(first).is_none())
}

fn dispatch(matches: &clap::ArgMatches) -> Result<Exit> {
    let arguments = Arguments::from_arg_matches(matches).map_err(|error| args::misused(&error))?;
    let flags = matches.subcommand().map_or(matches, |(_, flags)| flags);
    match arguments.command {
        None | Some(Command::Identify(_) | Command::Trace(_)) if ranks::launch().is_some() => {
            refuse!("only `teralife run` shares a world among ranks")
        }
        None => {
            let view = || view::view(&Options::new(flags, &arguments.source, Mode::View)?);
            cfg_select! {
                feature = "window" => launcher::alerting(view),
                _ => view(),
            }
        }
        Some(Command::Run(run)) => run::run(&Options::new(flags, &run.source, Mode::Run)?),
        Some(Command::Identify(own)) => identify::identify(&Options::new(flags, &own.source, Mode::Identify)?, &own),
        Some(Command::Trace(own)) => trace::trace(Options::new(flags, &own.source, Mode::Identify)?, &own),
        Some(Command::Search(own)) => search::search(&own),
        Some(Command::Bench(own)) => bench_command::bench(flags, &own),
        Some(Command::Check(gpu)) => check::check(&gpu.choice()),
        Some(Command::Patterns(options)) => patterns::patterns(options),
        Some(Command::Adapters) => adapters::adapters(),
        Some(Command::Report { output }) => report::report(&output),
        Some(Command::ManPages { folder }) => {
            clap_mangen::generate_to(Arguments::command(), folder)?;
            Ok(Exit::Done)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "teralife", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(Exit::Done)
        }
    }
}
