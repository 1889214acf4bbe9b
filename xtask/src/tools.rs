//! Installing what the tests and the lints need.

use std::path::PathBuf;

use xshell::{Shell, cmd};

use crate::Result;

pub const SYSTEM_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

const DEBIAN_PACKAGES: &[&[&str]] = &[
    // lavapipe, a GPU in software, and what builds the mock driver on it.
    &["libvulkan1", "mesa-vulkan-drivers", "libvulkan-dev", "gcc"],
    // The outside oracle with its patterns, a meter of memory, and a video encoder.
    &["golly", "time", "ffmpeg"],
    // A display, hands and a clipboard for the window, and what it loads under X11.
    &["xvfb", "xdotool", "xclip", "libxkbcommon-x11-0", "libxcursor1", "libxi6", "libx11-xcb1"],
    // The mpi feature.
    &["openmpi-bin", "libopenmpi-dev", "libclang-dev"],
    // The Python package and the site.
    &["python3-venv", "chromium", "firefox-esr", "libgl1-mesa-dri", "libegl1"],
];

pub fn has(shell: &Shell, program: &str, arguments: &[&str]) -> bool {
    cmd!(shell, "{program} {arguments...}").quiet().ignore_stderr().read().is_ok()
}

pub fn system_packages(shell: &Shell) -> Result {
    let mut packages = DEBIAN_PACKAGES.concat();
    if !has(shell, "npm", &["--version"]) {
        packages.extend(["nodejs", "npm"]);
    }
    install(shell, packages)
}

/// Installs those of these Debian packages that are missing.
pub fn install(shell: &Shell, mut packages: Vec<&str>) -> Result {
    if !has(shell, "dpkg-query", &["--version"]) {
        eprintln!("The tests need this system's equivalents of these Debian packages: {}", packages.join(" "));
        return Ok(());
    }
    let format = "${db:Status-Status}";
    packages.retain(|package| {
        let status = cmd!(shell, "dpkg-query -W -f {format} {package}").ignore_stderr().read();
        !status.is_ok_and(|status| status.starts_with("installed"))
    });
    if !packages.is_empty() {
        let as_root = if cmd!(shell, "id -u").read()? == "0" { "env" } else { "sudo" };
        cmd!(shell, "{as_root} apt-get update -qq").run()?;
        cmd!(
            shell,
            "{as_root} DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends {packages...}"
        )
        .run()?;
    }
    Ok(())
}

pub fn nextest(shell: &Shell) -> Result {
    if !has(shell, "cargo", &["nextest", "--version"]) {
        cmd!(shell, "cargo install --locked cargo-nextest").run()?;
    }
    Ok(())
}

/// Gives the Python of an environment that has the package's dependencies and tools.
pub fn python(shell: &Shell) -> Result<PathBuf> {
    let python = shell.current_dir().join(if cfg!(windows) {
        "target/venv/Scripts/python.exe"
    } else {
        "target/venv/bin/python"
    });
    if !python.exists() {
        cmd!(shell, "{SYSTEM_PYTHON} -m venv --upgrade-deps target/venv").ignore_stdout().run()?;
    }
    cmd!(shell, "{python} -m pip install --quiet --group python/pyproject.toml:dev").run()?;
    Ok(python)
}

pub fn node_packages(shell: &Shell) -> Result {
    Ok(cmd!(shell, "npm --prefix web ci --no-audit --no-fund").run()?)
}

/// Makes the shell's `cargo` one that can build for `target`.
pub fn rust_target(shell: &Shell, target: &str) -> Result {
    if shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {target}").read()?) {
        return Ok(());
    }
    let toolchain = shell.current_dir().join("target/toolchain");
    if !toolchain.join("lib/rustlib").join(target).exists() {
        if cmd!(shell, "rustup target add {target}").run().is_ok() {
            return Ok(());
        }
        cmd!(
            shell,
            "micromamba create --yes --quiet --prefix {toolchain} --channel conda-forge rust=1.96 rust-std-{target}"
        )
        .run()
        .map_err(|_| format!("installing Rust's target {target} needs rustup or micromamba"))?;
    }
    let path = shell.var_os("PATH").unwrap_or_default();
    shell.set_var(
        "PATH",
        std::env::join_paths([toolchain.join("bin")].into_iter().chain(std::env::split_paths(&path)))?,
    );
    Ok(())
}
