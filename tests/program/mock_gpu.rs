//! Running the program on `mock_gpu.c`: lavapipe, disguised as a graphics card or as a failing one.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Sandbox, succeeded};

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| build("card", "-DDISCRETE"));

/// Gives the driver's manifest.
fn build(name: &str, definition: &str) -> PathBuf {
    let folder = PathBuf::from(concat!(env!("CARGO_TARGET_TMPDIR"), "/mock-gpu"));
    std::fs::create_dir_all(&folder).unwrap();
    // Each file is renamed into place, in case another process of tests is loading it.
    let draft = folder.join(format!("{name}-{}", std::process::id()));
    let [library, manifest] = ["so", "json"].map(|extension| folder.join(name).with_extension(extension));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/program/mock_gpu.c");
    succeeded(
        Command::new("gcc").args(["-O1", "-shared", "-fPIC", definition, source, "-o"]).arg(&draft).output().unwrap(),
    );
    std::fs::rename(&draft, &library).unwrap();
    let driver = serde_json::json!({"library_path": library, "api_version": "1.3.230"});
    std::fs::write(&draft, serde_json::json!({"file_format_version": "1.0.0", "ICD": driver}).to_string()).unwrap();
    std::fs::rename(&draft, &manifest).unwrap();
    manifest
}

#[derive(Clone, Copy, Debug)]
pub enum Card {
    /// It says at the end how many submissions, waits and dispatches it had.
    Sound,
    /// It is below WebGPU's default limits.
    Weak,
    /// It is lost after this many submissions.
    LostAfter(u32),
    /// It is lost once the sandbox has a file named `unplugged`, and is back for the next process.
    Loose,
    /// It has this many MiB.
    Memory(u32),
    /// It silently drops one dispatch in this many.
    Lying(u32),
    /// It lies too, and the machine has sound integrated graphics.
    LyingBesideAnother,
}

impl Card {
    /// What the program learns of the card stays in the sandbox. Only lavapipe's own cache is shared.
    pub fn command(self, sandbox: &Sandbox, arguments: &str) -> Command {
        let (setting, value) = match self {
            Self::Sound => ("MOCK_COUNT", 1),
            Self::Weak => ("MOCK_WEAK", 1),
            Self::LostAfter(submissions) => ("MOCK_LOSE", submissions),
            Self::Loose => ("MOCK_UNPLUG", 1),
            Self::Memory(mebibytes) => ("MOCK_MEMORY", mebibytes),
            Self::Lying(dispatches) => ("MOCK_SKIP", dispatches),
            Self::LyingBesideAnother => ("MOCK_SKIP", 3),
        };
        let mut command = sandbox.command(arguments);
        command.env(setting, value.to_string()).env("MOCK_DISCRETE", "1").env("NODEVICE_SELECT", "1");
        let other = matches!(self, Self::LyingBesideAnother).then(|| build("integrated", "-DINTEGRATED"));
        let drivers = std::env::join_paths([DRIVER.clone()].into_iter().chain(other)).unwrap();
        command.env("VK_ICD_FILENAMES", &drivers).env("VK_DRIVER_FILES", &drivers);
        command.env("XDG_CACHE_HOME", sandbox.path("cache")).env("TMPDIR", sandbox.path(""));
        command.env("MESA_SHADER_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command
    }

    /// `teralife run --json`, which must not panic.
    pub fn run(self, sandbox: &Sandbox, arguments: &str) -> Outcome {
        let output = self.command(sandbox, &format!("run --json {arguments}")).output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        assert!(!messages.contains("panicked"), "{self:?}: {messages}");
        let status = output.status.code().unwrap_or_else(|| panic!("{self:?}: {}", output.status));
        Outcome { status, report: serde_json::from_slice(&output.stdout).unwrap_or_default(), messages }
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    /// Null if there was none.
    pub report: serde_json::Value,
    pub messages: String,
}

impl Outcome {
    /// One of a sound card's counts, if it was given any work.
    pub fn count(&self, name: &str) -> Option<u32> {
        let (_, rest) = self.messages.split_once(&format!(" {name}="))?;
        rest.split_whitespace().next()?.parse().ok()
    }
}
