//! Running the tests of Rust, Python and the site.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use xshell::{Shell, cmd};

use crate::{EVERYTHING, Result, package, platforms, shell, site, tools};

/// Where the Python package is put together from the tests' build.
pub const PYTHON_PATH: &str = "target/python";

/// The tests of the program, and of the crates whose code differs by system or processor.
const PORTABLE: [&str; 11] =
    ["--locked", "-p", "teralife", "-p", "teralife-core", "-p", "teralife-cpu", "--lib", "--test", "program", "--bins"];

// These are patterns for the names of tests that cannot run everywhere.
pub const NEED_DEBIAN: &str = "^(golly|gpus|memory|mishaps|screens|window)::|as_in_golly|a_vast_world_is_counted\
    |a_video_has|lasts_a_duration|ends_a_video|bench_checks";
pub const NEED_FFMPEG: &str = "a_video_keeps|beside_ffmpeg";
pub const NEED_GPU: &str = "agree_on_a_difference|equals_an_unbroken_run|a_png_is_the_same|wider_than_any_texture\
    |makes_the_same_film|promised_keys|bad_usage_gets|bench_lists|check_passes";
/// These start the program through a shell or a terminal.
pub const NEED_SHELL: &str = "^(ranks|terminal)::|a_failed_write|a_read_only_folder|an_ffmpeg_that|ffmpeg_writes\
    |a_session_copies|from_an_icon";

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Usual,
    /// This gives each random trial more seeds, and adds the tests that need builds of their own.
    Long,
}

pub fn prepared() -> Result<Shell> {
    let shell = shell()?;
    tools::system_packages(&shell)?;
    tools::nextest(&shell)?;
    // lavapipe takes seconds over a kernel, so all the tests share the cache that those of the program use.
    shell.set_var("MESA_SHADER_CACHE_DIR", shell.current_dir().join("target/tmp/cache"));
    Ok(shell)
}

/// With a package among the arguments, only that is built.
pub fn some(arguments: &[&str]) -> Result {
    let shell = prepared()?;
    let names_package =
        arguments.iter().any(|argument| argument.starts_with("-p") || argument.starts_with("--package"));
    let build = if names_package { &["--locked"][..] } else { &EVERYTHING };
    Ok(cmd!(shell, "cargo nextest run {build...} {arguments...}").run()?)
}

pub fn portable() -> Result {
    let shell = shell()?;
    tools::nextest(&shell)?;
    portable_without(&shell, &[], &[NEED_DEBIAN, NEED_FFMPEG, NEED_GPU, NEED_SHELL])
}

/// Runs the portable tests with these arguments for cargo, except those whose needs are not met.
pub fn portable_without(shell: &Shell, arguments: &[&str], needs: &[&str]) -> Result {
    let _no_gpu = needs.contains(&NEED_GPU).then(|| shell.push_env("TERALIFE_TEST_NO_GPU", "1"));
    let filter = format!("not (binary(program) & test(/{}/))", needs.join("|"));
    Ok(cmd!(shell, "cargo nextest run {PORTABLE...} {arguments...} -E {filter}").run()?)
}

pub fn all(length: Length) -> Result {
    let shell = prepared()?;
    let folder = shell.current_dir().join("target/site");
    // The site is built beside the rest, so that no core idles while one large crate compiles.
    let site = std::thread::spawn(move || site::build(&folder));
    let built = build(&shell);
    site.join().map_err(|_| "the site's build has panicked")?.and(built)?;

    let seed_factor = if length == Length::Long { "5" } else { "1" };
    cmd!(shell, "cargo nextest run {EVERYTHING...}").env("TERALIFE_SEED_FACTOR", seed_factor).run()?;
    cmd!(shell, "cargo test --quiet {EVERYTHING...} --doc").run()?;
    let python = tools::python(&shell)?;
    cmd!(shell, "{python} -m pytest --quiet python/tests")
        .env("PYTHONPATH", shell.current_dir().join(PYTHON_PATH))
        .run()?;
    tools::node_packages(&shell)?;
    cmd!(shell, "npm --prefix web test").run()?;
    if length == Length::Usual {
        return Ok(());
    }
    cmd!(shell, "npm --prefix web test").env("TERALIFE_BROWSER", "firefox").run()?;
    platforms::some(&[])?;
    as_users_build(&shell)
}

/// Builds all tests, and the Python package from the same build.
pub fn build(shell: &Shell) -> Result {
    cmd!(shell, "cargo build {EVERYTHING...} --lib --bins --tests --examples").run()?;
    shell.remove_path(PYTHON_PATH)?;
    for folder in ["teralife", "teralife/golly"] {
        let copy = shell.create_dir(format!("{PYTHON_PATH}/{folder}"))?;
        for file in shell.read_dir(format!("python/package/{folder}"))?.into_iter().filter(|file| file.is_file()) {
            shell.copy_file(file, &copy)?;
        }
    }
    Ok(shell.copy_file(
        format!("target/debug/{DLL_PREFIX}_native{DLL_SUFFIX}"),
        format!("{PYTHON_PATH}/teralife/_native.so"),
    )?)
}

/// Tries what users build, which has other features than the tests' build: the program, the crates and the packages.
fn as_users_build(shell: &Shell) -> Result {
    cmd!(shell, "cargo nextest run --locked --test program ranks::the_default_build").run()?;
    cmd!(shell, "cargo package --locked --workspace --allow-dirty").run()?;
    package::try_out()
}
