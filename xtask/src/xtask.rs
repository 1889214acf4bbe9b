//! Builds, tests and lints the whole project, in the same way by hand and in CI. Run it as `cargo xtask`.

mod licences;
mod lint;
mod package;
mod platforms;
mod site;
mod test;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use xshell::Shell;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USAGE: &str = "usage: cargo xtask test [--long]        run every test; --long adds the slow trials
       cargo xtask test --portable      run the tests that need only Rust, on any system
       cargo xtask platforms [NAME...]  try other platforms, as --long does
       cargo xtask package [--try]      write this platform's packages to target/dist; --try tests them
       cargo xtask test ARGUMENT...     run the Rust tests that nextest's arguments choose, as in -p teralife-ui
       cargo xtask lint                 check formatting, lints, types and the layers
       cargo xtask web [PORT]           serve the site on localhost, by default on port 8000
       cargo xtask web --build FOLDER   write the site there";

/// Lints and tests cover this one build, which has every crate and feature that a desktop can have.
const EVERYTHING: [&str; 8] = [
    "--locked",
    "--workspace",
    "--exclude",
    "teralife-bindgen",
    "--exclude",
    "teralife-translate",
    "--features",
    "teralife/mpi",
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => test::all(test::Length::Usual),
        ["test", "--long"] => test::all(test::Length::Long),
        ["test", "--portable"] => test::portable(),
        ["platforms", ref names @ ..] => platforms::some(names),
        ["package"] => package::all(),
        ["package", "--try"] => package::try_out(),
        ["test", ref chosen @ ..] => test::some(chosen),
        ["lint"] => lint::all(),
        ["web"] => site::serve("8000"),
        ["web", "--build", folder] => site::build(Path::new(folder)),
        ["web", port] if port.parse::<u16>().is_ok() => site::serve(port),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A shell at the top of the repository.
fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("xtask is in a folder")?);
    Ok(shell)
}
