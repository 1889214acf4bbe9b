//! The checks that run no test.

use xshell::{Shell, cmd};

use crate::site::{self, BINDGEN};
use crate::{EVERYTHING, Result, platforms, shell, test, tools};

pub fn all() -> Result {
    let shell = shell()?;
    tools::system_packages(&shell)?;
    layers(&shell)?;
    rust(&shell)?;
    python(&shell)?;
    tools::node_packages(&shell)?;
    Ok(cmd!(shell, "npm --prefix web run check").run()?)
}

/// The compiler keeps the crates in layers, as long as their manifests do not let these through.
fn layers(shell: &Shell) -> Result {
    let tree =
        |arguments: &[&str]| cmd!(shell, "cargo tree --locked --edges normal --prefix none {arguments...}").read();
    let light = ["--no-default-features", "-p", "teralife", "-p", "teralife-format", "-p", "teralife-cpu"];
    let heavy = ["wgpu ", "egui ", "winit ", "clap ", "crossterm "];
    if let Some(line) = tree(&light)?.lines().find(|line| heavy.iter().any(|name| line.starts_with(name))) {
        return Err(format!("the library with no feature, the formats or the CPU's kernels depend on {line}").into());
    }
    let users = tree(&["--workspace", "--invert", "egui", "--depth", "1"])?;
    if let Some(line) = users.lines().find(|line| line.starts_with("teralife") && !line.starts_with("teralife-ui ")) {
        return Err(format!("only the window's crate may depend on egui, and {line} does").into());
    }
    Ok(())
}

fn rust(shell: &Shell) -> Result {
    let clippy = |shell: &Shell, build: &[&str]| cmd!(shell, "cargo clippy --quiet {build...} -- -D warnings").run();
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo fmt --check --manifest-path .fuzz/Cargo.toml").run()?;
    clippy(shell, &[&EVERYTHING[..], &["--all-targets"]].concat())?;
    // These cover the code that is there only without a feature.
    clippy(shell, &["--locked", "--no-default-features"])?;
    clippy(shell, &["--locked", "--package", "teralife-cli"])?;
    // Nothing is linked, so libFuzzer need not be compiled.
    shell.set_var("CUSTOM_LIBFUZZER_PATH", "/dev/null");
    clippy(shell, &["--locked", "--manifest-path", ".fuzz/Cargo.toml", "--target-dir", "target"])?;
    clippy(shell, &BINDGEN)?;
    clippy(shell, &platforms::TRANSLATE)?;
    for [package, profile, _] in site::PROGRAMS {
        let (shell, arguments) = site::for_browser(package, profile)?;
        clippy(&shell, &arguments)?;
    }
    Ok(())
}

fn python(shell: &Shell) -> Result {
    let python = tools::python(shell)?;
    cmd!(shell, "{python} -m ruff check --config python/pyproject.toml .").run()?;
    cmd!(shell, "{python} -m ruff format --check --config python/pyproject.toml .").run()?;
    test::build(shell)?;
    shell.set_var("PYTHONPATH", shell.current_dir().join(test::PYTHON_PATH));
    let _in_package = shell.push_dir("python");
    cmd!(shell, "{python} -m mypy").run()?;
    // The stubs must say what the built module has.
    Ok(cmd!(shell, "{python} -m mypy.stubtest teralife").run()?)
}
