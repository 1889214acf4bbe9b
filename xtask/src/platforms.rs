//! Trying Windows, macOS, ARM and Wayland, as far as Debian on x86-64 can.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use xshell::{Shell, cmd};

use crate::{EVERYTHING, Result, test, tools};

type Trial = fn(&Shell) -> Result;

const TRIALS: [(&str, Trial); 6] = [
    ("wayland", wayland),
    ("validation", validation),
    ("shaders", shaders),
    ("types", types),
    ("windows", windows),
    ("arm", arm),
];

/// Cargo's arguments for the program that translates shaders.
pub const TRANSLATE: [&str; 7] =
    ["--locked", "--package", "teralife-translate", "--example", "translate", "--profile", "tool"];

const PROGRAM: &str = "target/debug/teralife";
const DEBIAN_PACKAGES: &[&[&str]] = &[
    &["weston", "vulkan-validationlayers", "desktop-file-utils", "dpkg-dev"],
    &["wine", "wine64", "gcc-mingw-w64-x86-64-win32", "llvm"],
    &["qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
];

/// Each kind of kernel, on a grid whose sides end inside a tile.
const WORLDS: [&str; 9] = [
    "--engine cpu",
    "--engine cpu --scheme hybrid",
    "--engine cpu --palette sunset --symmetry D2_x -g 200",
    "--engine cpu --rule B3/S2-i34q",
    "--engine cpu --rule B2ce3aiy4ejt5k/S1c2-a3-ky4ei6n",
    "--engine cpu --rule 345/2/4",
    "--engine cpu --rule R5,C0,M1,S34..58,B34..45,NM",
    "--engine hashlife --topology open",
    "--engine hashlife --topology open --rule WireWorld",
];

/// Runs the trials of these names, or with none, all.
pub fn some(names: &[&str]) -> Result {
    if let Some(unknown) = names.iter().find(|name| !TRIALS.iter().any(|(known, _)| known == *name)) {
        return Err(format!("{unknown} is none of {}", TRIALS.map(|(name, _)| name).join(", ")).into());
    }
    let shell = test::prepared()?;
    tools::install(&shell, DEBIAN_PACKAGES.concat())?;
    test::build(&shell)?;
    for (_, trial) in TRIALS.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name)) {
        trial(&test::prepared()?)?;
    }
    Ok(())
}

/// A process that ends with its trial.
struct Running(Child);

impl Running {
    fn start(command: impl Into<Command>) -> Result<Self> {
        Ok(Self(command.into().stdout(Stdio::piped()).spawn()?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The deadline only keeps a failure from hanging.
fn wait_until(what: &str, holds: impl Fn() -> bool) -> Result {
    for _ in 0..1200 {
        if holds() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Err(format!("it never happened that {what}").into())
}

/// Opens the window by this command, and sees it run the acorn.
fn window_runs(shell: &Shell, program: &[&str]) -> Result {
    let home = shell.create_temp_dir()?;
    let frames = home.path().join("frames");
    let command = cmd!(shell, "env {program...} acorn -r window -n 100").env("TERALIFE_FRAMES", &frames);
    let _window =
        Running::start(command.env("TERALIFE_DATA_DIR", home.path()).env("TERALIFE_CONFIG_DIR", home.path()))?;
    wait_until("the window drew generation 100", || shell.read_file(&frames).is_ok_and(|log| log.contains(" 100 76 ")))
}

fn wayland(shell: &Shell) -> Result {
    let folder = shell.create_temp_dir()?;
    shell.set_var("XDG_RUNTIME_DIR", folder.path());
    let _weston = Running::start(cmd!(shell, "weston --backend=headless-backend.so --use-pixman --socket=own"))?;
    wait_until("Weston started", || folder.path().join("own").exists())?;
    window_runs(shell, &["-u", "DISPLAY", "WAYLAND_DISPLAY=own", PROGRAM])
}

/// Vulkan's layers find what lavapipe forgives and a card may not, such as a missing barrier.
fn validation(shell: &Shell) -> Result {
    const SETTINGS: [&str; 4] = [
        "enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "debug_action = VK_DBG_LAYER_ACTION_LOG_MSG",
        "report_flags = error,warn,info",
        "log_filename = stdout",
    ];
    let folder = shell.create_temp_dir()?;
    let settings = folder.path().join("vk_layer_settings.txt");
    shell.write_file(&settings, SETTINGS.map(|setting| format!("khronos_validation.{setting}\n")).concat())?;
    shell.set_var("VK_LAYER_SETTINGS_PATH", settings);
    shell.set_var("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    eprintln!("$ teralife check, under Vulkan's validation layers");
    let log = cmd!(shell, "{PROGRAM} check").read()?;
    // A layer that fails to load says nothing.
    if !log.contains("Layer Active") || log.contains("Validation Error") || log.contains("Validation Warning") {
        return Err(format!("{log}\nthe validation layers have found a fault, or have not run").into());
    }
    Ok(())
}

/// Translates the shaders that the tests compose, as Metal and DX12 would have them.
fn shaders(shell: &Shell) -> Result {
    shell.remove_path("target/shaders")?;
    let folder = shell.create_dir("target/shaders")?;
    shell.set_var("TERALIFE_SHADERS", &folder);
    let users = "package(teralife-gpu) | package(teralife-render) | binary(engines) | test(/^(gpus|run|screens)::/)";
    cmd!(shell, "cargo nextest run {EVERYTHING...} -E {users}").run()?;
    let composed =
        shell.read_dir(&folder)?.iter().map(|file| shell.read_file(file)).collect::<xshell::Result<String>>()?;
    for part in cmd!(shell, "find shaders -name *.wgsl").read()?.lines() {
        if !composed.contains(&shell.read_file(part)?) {
            return Err(format!("no test has composed a shader with {part}").into());
        }
    }
    Ok(cmd!(shell, "cargo run --quiet {TRANSLATE...} -- {folder}").run()?)
}

fn types(shell: &Shell) -> Result {
    // Nothing is linked, so any tools will do that get through the little C that dependencies have.
    for (target, compiler, archiver) in
        [("aarch64-apple-darwin", "true", "true"), ("x86_64-pc-windows-msvc", "x86_64-w64-mingw32-gcc", "llvm-lib")]
    {
        tools::rust_target(shell, target)?;
        shell.set_var(format!("CC_{target}"), compiler);
        shell.set_var(format!("AR_{target}"), archiver);
        cmd!(shell, "cargo clippy --locked --target {target} --lib --bins -- -D warnings").run()?;
    }
    Ok(())
}

fn windows(shell: &Shell) -> Result {
    const TARGET: &str = "x86_64-pc-windows-gnu";
    // Wine has Vulkan only on a display.
    let mut display = Running::start(cmd!(shell, "Xvfb -displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset"))?;
    let number = BufReader::new(display.0.stdout.take().ok_or("Xvfb has no pipe")?).lines().next();
    shell.set_var("DISPLAY", format!(":{}", number.ok_or("Xvfb has not started")??));
    let prefix = shell.create_dir("target/wine")?;
    shell.set_var("WINEPREFIX", &prefix);
    shell.set_var("WINEDEBUG", "-all");
    shell.set_var("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
    // Wine's DX12 has no compiler for shaders.
    shell.set_var("WGPU_BACKEND", "vulkan");
    // Otherwise Wine starts anew for each test.
    cmd!(shell, "wineserver --persistent=600").run()?;
    let tried = || {
        furnish_wine(shell, &prefix.join("drive_c/windows/system32"))?;
        emulated(shell, TARGET, &["wine"], &[test::NEED_DEBIAN, test::NEED_SHELL])?;
        window_runs(shell, &["wine", &format!("target/{TARGET}/debug/teralife.exe")])
    };
    let outcome = tried();
    cmd!(shell, "wineserver --kill").run()?;
    outcome
}

fn furnish_wine(shell: &Shell, system: &Path) -> Result {
    cmd!(shell, "wineboot --init").run()?;
    let library = system.join("bcryptprimitives.dll");
    if !library.exists() {
        cmd!(shell, "x86_64-w64-mingw32-gcc -shared -o {library} xtask/src/wine/bcryptprimitives.c -ladvapi32")
            .run()?;
    }
    // Debian has no ffmpeg for Windows, and this wheel holds one.
    if !system.join("ffmpeg.exe").exists() {
        let (python, folder) = (tools::python(shell)?, shell.create_temp_dir()?);
        let (folder, wanted) = (folder.path(), ["--platform", "win_amd64", "--only-binary", ":all:"]);
        cmd!(shell, "{python} -m pip install --quiet {wanted...} --target {folder} imageio-ffmpeg==0.6.0").run()?;
        shell
            .copy_file(folder.join("imageio_ffmpeg/binaries/ffmpeg-win-x86_64-v7.1.exe"), system.join("ffmpeg.exe"))?;
    }
    Ok(())
}

fn arm(shell: &Shell) -> Result {
    const START_THEMSELVES: &str = "a_report_has";
    const TOO_SLOW: &str = "a_tree_that_outgrows";
    let qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];
    shell.set_var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    // Unlike Wine, qemu does not take over the programs that a test starts, nor those that they start.
    shell.set_var("TERALIFE_EMULATOR", qemu.join(" "));
    emulated(
        shell,
        "aarch64-unknown-linux-gnu",
        &qemu,
        &[test::NEED_DEBIAN, test::NEED_GPU, test::NEED_SHELL, START_THEMSELVES, TOO_SLOW],
    )
}

/// Builds the whole program for a target, runs the tests that can run there, and compares digests with ours.
fn emulated(shell: &Shell, target: &str, emulator: &[&str], unmet_needs: &[&str]) -> Result {
    tools::rust_target(shell, target)?;
    shell.set_var(format!("CARGO_TARGET_{}_RUNNER", target.to_uppercase().replace('-', "_")), emulator.join(" "));
    test::portable_without(shell, &["--target", target], unmet_needs)?;

    let foreign = format!("target/{target}/debug/teralife{}", if target.contains("windows") { ".exe" } else { "" });
    for (seed, world) in WORLDS.into_iter().enumerate() {
        let arguments = format!("run --json -g 300x200 -n 200 --seed {seed} {world}");
        let digest = |program: &[&str]| -> Result<String> {
            let report = cmd!(shell, "env {program...}").args(arguments.split(' ')).read()?;
            Ok(serde_json::from_str::<serde_json::Value>(&report)?["digest"].as_str().ok_or("no digest")?.into())
        };
        let (ours, theirs) = (digest(&[PROGRAM])?, digest(&[emulator, &[&foreign]].concat())?);
        eprintln!("{ours} here and {theirs} on {target}: {arguments}");
        if ours != theirs {
            return Err("the digests differ".into());
        }
    }
    Ok(())
}
