//! `teralife report`: one file about this machine, to attach to a bug.
//!
//! Each command runs in a process of its own, and the file is written after each. So a driver that crashes or hangs
//! still leaves a report.

use std::fmt::Write as _;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use bytesize::ByteSize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use teralife_core::error::{Result, refuse};
use teralife_core::platform::files::{self, AtomicFile};
use teralife_core::platform::instruction_sets;

use super::Exit;
use super::console::{progress_bar, say};
use super::outputs::check_writable;

const TITLE: &str = "# Teralife report";
const COMMANDS: [&str; 3] = ["adapters", "check", "bench --quick"];

pub fn report(path: &Path) -> Result<Exit> {
    check_writable(path)?;
    if !is_replaceable(path) {
        refuse!("{} exists and is no report; give another name", path.display());
    }
    let mut text = format!("{TITLE}\n");
    let mut add = |heading: &str, lines: &str| {
        _ = writeln!(text, "\n## {heading}\n");
        text.extend(lines.lines().map(|line| without_paths(line) + "\n"));
        let write = || AtomicFile::new(path)?.fill(|file| Ok(file.write_all(text.as_bytes())?))?.finish();
        write().map_err(|error| error.in_file(path.display()))
    };
    add("System", &system())?;
    add("Tuning", &tuning())?;
    let progress = progress_bar(COMMANDS.len() as u64, "commands");
    for arguments in progress.wrap_iter(COMMANDS.iter()) {
        progress.set_message(*arguments);
        add(&format!("teralife {arguments}"), &output_of(arguments)?)?;
    }
    say!("Wrote {}. It has no paths or personal names, and nothing was sent.", path.display())?;
    Ok(Exit::Done)
}

fn is_replaceable(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = files::open(path).and_then(|file| file.take(TITLE.len() as u64).read_to_end(&mut start));
    start.is_empty() || start == TITLE.as_bytes()
}

fn system() -> String {
    let wanted =
        RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(wanted).ok();
    let processor = system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().to_string());
    let memory = system.as_ref().map(|system| ByteSize(system.total_memory()).to_string());
    let sets: Vec<&str> = instruction_sets().iter().map(|set| set.name).collect();
    let rows = [
        ("Teralife", Some(format!("{} for {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH))),
        ("System", System::long_os_version().ok()),
        ("Kernel", System::kernel_version().ok()),
        ("Display", std::env::var("XDG_SESSION_TYPE").ok()),
        ("Processor", processor),
        ("Threads", std::thread::available_parallelism().ok().map(|count| count.to_string())),
        ("Vectors", Some(sets.join(", "))),
        ("Memory", memory),
    ];
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<10} {}\n", value?))).collect()
}

/// What has been learnt about each adapter.
fn tuning() -> String {
    let mut paths = files::cache_folder().map(|folder| files::list(&folder)).unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    let profile = |path: &Path| {
        let name = path.file_stem()?.to_str().filter(|name| name.starts_with("gpu-"))?;
        let profile: serde_json::Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        Some(format!("{name} {profile}\n"))
    };
    let profiles: String = paths.iter().filter_map(|path| profile(path)).collect();
    if profiles.is_empty() { "No GPU has been tuned.".into() } else { profiles }
}

fn output_of(arguments: &str) -> Result<String> {
    let output = Command::new(std::env::current_exe()?).args(arguments.split(' ')).stdin(Stdio::null()).output()?;
    let mut text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        _ = writeln!(text, "It ended with {}", output.status);
    }
    Ok(text)
}

/// A path can hold spaces, so it is taken to last until a colon and a space, or else to the end of the line.
fn without_paths(line: &str) -> String {
    let starts_path = |text: &str| match text.as_bytes() {
        [b'/', next, ..] => !next.is_ascii_whitespace(),
        [b'\\', b'\\', ..] | [b'~', b'/', ..] => true,
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    };
    let hide = |part: &str| {
        let mut starts = part.char_indices().map(|(index, _)| index);
        let start = starts.find(|&at| !part[..at].ends_with(char::is_alphanumeric) && starts_path(&part[at..]));
        start.map_or(part.to_string(), |start| format!("{}<path>", &part[..start]))
    };
    line.split(": ").map(hide).collect::<Vec<_>>().join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_hidden_and_rules_and_rates_are_not() {
        for path in ["/home/a b/é.json", r"C:\Users\a b\x", r"\\?\C:\Users\a", "d:/a", "~/a"] {
            assert_eq!(
                without_paths(&format!("error: cannot open {path}: denied")),
                "error: cannot open <path>: denied"
            );
            assert_eq!(without_paths(&format!("[loader] \"{path}\" is bad")), "[loader] \"<path>");
        }
        for line in ["ok      cpu: B3/S23 and 345/2/4", "12 G/s, 1 / 2"] {
            assert_eq!(without_paths(line), line);
        }
    }
}
