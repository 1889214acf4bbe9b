//! A folder to run the program in, which is also its home.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_teralife");
pub const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.0.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Keeps the program from the user's own settings and patterns, and their desktop. The cache
    /// is shared, so that the driver compiles each shader once.
    pub fn environment(&self) -> [(&str, PathBuf); 3] {
        // Only Linux follows the variables of XDG, which also hold for the driver and for Golly's folders.
        if !cfg!(target_os = "linux") {
            return [
                ("TERALIFE_CONFIG_DIR", self.path("config/teralife")),
                ("TERALIFE_DATA_DIR", self.path("data/teralife")),
                ("TERALIFE_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache/teralife").into()),
            ];
        }
        [
            ("XDG_CONFIG_HOME", self.path("config")),
            ("XDG_DATA_HOME", self.path("data")),
            ("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache").into()),
        ]
    }

    /// Arguments are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let emulator = std::env::var("TERALIFE_EMULATOR").unwrap_or_default();
        let words: Vec<&str> = emulator.split_whitespace().chain([PROGRAM]).collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command.args(arguments.split_whitespace()).current_dir(self.path("")).envs(self.environment());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("XDG_RUNTIME_DIR");
        command
    }

    /// The standard output of another program, which must succeed.
    pub fn other(&self, line: &str) -> String {
        let mut words = line.split(' ');
        succeeded(Command::new(words.next().unwrap()).args(words).current_dir(self.path("")).output().unwrap())
    }

    /// A shell script, in which `$0` is the program.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-c", script, PROGRAM]).current_dir(self.path("")).envs(self.environment());
        command
    }

    pub fn stdout(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    pub fn notices(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let notices = String::from_utf8(output.stderr.clone()).unwrap();
        succeeded(output);
        notices
    }

    /// The report of `teralife run`.
    pub fn run(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("run --json {arguments}"))).unwrap()
    }

    /// The one line of a refusal, which must leave no file behind.
    pub fn refusal(&self, arguments: &str) -> String {
        let before = self.files();
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), message.lines().count(), output.stdout.len()),
            (Some(2), 1, 0),
            "{arguments}: {message}"
        );
        assert_eq!(self.files(), before, "{arguments}");
        message
    }
}

pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Leaves out the flags that ask for the GPU, if `TERALIFE_TEST_NO_GPU` says that this platform has no driver.
pub fn usable<const N: usize>(flags: [&'static str; N]) -> Vec<&'static str> {
    let has_gpu = std::env::var_os("TERALIFE_TEST_NO_GPU").is_none();
    flags.into_iter().filter(|flags| has_gpu || !flags.contains("gpu")).collect()
}

/// Hides every Vulkan driver.
pub fn without_gpu(mut command: Command) -> Command {
    command.env("VK_ICD_FILENAMES", "/none").env("VK_DRIVER_FILES", "/none");
    command
}

/// Waits for something that another process does. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that ends with the test, however that ends.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
