use std::process::Stdio;

use crate::sandbox::{Running, Sandbox, eventually, usable};

const WORLD: &str = "-g 300x200 --scheme hybrid --seed 4";

#[test]
fn a_resumed_world_equals_an_unbroken_run_across_engines() {
    let sandbox = Sandbox::new();
    for world in [WORLD, "-g 90 --topology open --scheme rainbow --rule B36/S23 --seed 5", "acorn --rgb 1,2,3"] {
        let mut expected = sandbox.run(&format!("{world} -n 90"));
        sandbox.run(&format!("{world} -n 33 --engine gpu -o a.tlife --force"));
        sandbox.run("a.tlife -n 7 --engine reference -o a.tlife");
        sandbox.run("./a.tlife -n 20 --engine cpu -o a.tlife");
        let mut found = sandbox.run("a.tlife --until 90 --engine gpu");
        for key in ["engine", "adapter", "seconds"] {
            _ = (expected[key].take(), found[key].take());
        }
        assert_eq!(found, expected);
    }
    assert!(sandbox.refusal("run glider -o a.tlife").contains("--force"));
    sandbox.run("glider -n 2 -o b%02d.tlife");
    sandbox.run("b02.tlife -n 2 -o b%02d.tlife");
    assert!(sandbox.refusal("run block -n 0 -o b%02d.tlife").contains("b00.tlife exists"));
    assert!(sandbox.refusal("run a.tlife --until 3").contains("60"));
}

/// Users keep their files. One of each format version stays here, and must open for ever.
#[test]
fn files_of_every_format_version_open() {
    let sandbox = Sandbox::new();
    sandbox.write("world", include_bytes!("../worlds/version-1.tlife"));
    let found = sandbox.run("world -n 0");
    let expected = sandbox.run("-g 40x30 --rule B36/S23 --scheme hybrid --seed 1 -n 25");
    for key in ["generation", "rule", "topology", "grid_size", "scheme", "seed", "digest"] {
        assert_eq!(found[key], expected[key]);
    }
    sandbox.write("data/teralife/patterns/Mine.tlife", include_bytes!("../worlds/version-1-pattern.tlife"));
    assert_eq!(sandbox.run("Mine")["digest"], sandbox.run("primary-blinker")["digest"]);

    sandbox.write("tree", include_bytes!("../worlds/version-2.tlife"));
    let found = sandbox.run("tree -n 0");
    assert_eq!((found["generation"].as_u64(), found["digest"].as_str()), (Some(40_000), Some("a7e0210f3239da38")));

    // It holds its rule file, in which each state turns into the next.
    sandbox.write("states", include_bytes!("../worlds/version-3.tlife"));
    assert!(sandbox.stdout("run states -n 1 -o -").contains("Gen=2\nx = 3, y = 1, rule = Cycle:T9,9\nCAB!"));

    // It is a tree of states: a glider gun with its marks, at generation 2^30.
    sandbox.write("marks", include_bytes!("../worlds/version-4.tlife"));
    let found = sandbox.run("marks -n 0 -o marks.mc");
    assert_eq!((found["population"].as_u64(), found["marks"].as_str()), (Some(178_957_021), Some("History")));
}

fn start_long_run(sandbox: &Sandbox, flags: &str) -> Running {
    _ = std::fs::remove_file(sandbox.path("a.tlife"));
    let mut command = sandbox.command(&format!("run {WORLD} -n 999999999 --checkpoint 0 -o a.tlife {flags}"));
    let running = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually(|| sandbox.path("a.tlife").exists());
    running
}

/// Gives its generation.
fn assert_checkpoint_is_true(sandbox: &Sandbox) -> u64 {
    let found = sandbox.run("a.tlife -n 0");
    assert_eq!(found["digest"], sandbox.run(&format!("{WORLD} -n {}", found["generation"]))["digest"]);
    found["generation"].as_u64().unwrap()
}

#[test]
fn the_last_checkpoint_opens_after_a_kill_at_any_moment() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..15 {
        let running = start_long_run(&sandbox, "--every 1 --stats a.csv");
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..60_000)));
        drop(running);
        assert_checkpoint_is_true(&sandbox);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_run_at_a_whole_generation_with_its_outputs() {
    use rustix::process::{Pid, Signal, kill_process};
    let sandbox = Sandbox::new();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::USR1] {
        let mut running = start_long_run(&sandbox, "-o a.rle -o a.apng --zoom 1/8 --every 5");
        kill_process(Pid::from_child(&running.0), signal).unwrap();
        assert_eq!(running.0.wait().unwrap().code(), Some(130));
        let generation = assert_checkpoint_is_true(&sandbox);
        assert_eq!(sandbox.run("a.rle -n 0")["generation"], generation);
        assert_eq!(crate::exports::frames(&sandbox, "a.apng").len() as u64, generation / 5 + 1);
    }
}

#[test]
fn a_world_that_outgrows_its_memory_still_writes_its_outputs() {
    let sandbox = Sandbox::new();
    for engine in usable(["gpu", "cpu"]) {
        let output = sandbox
            .command(&format!("run spacefiller -n 99999 --max-memory 300K --engine {engine} -o {engine}.tlife"))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("outgrown its memory"));
        let found = sandbox.run(&format!("{engine}.tlife -n 0"));
        assert!(found["generation"].as_u64().unwrap() > 300);
        assert_eq!(found["digest"], sandbox.run(&format!("spacefiller -n {}", found["generation"]))["digest"]);
    }
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let sandbox = Sandbox::new();
    for name in ["a.tlife", "a.rle", "a.rle.gz", "a.png", "a.gif", "a.apng"] {
        sandbox.write(name, "old");
        let script = format!("ulimit -f 4; exec \"$0\" run {WORLD} -n 1 --engine cpu --force -o {name}");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script, crate::sandbox::PROGRAM])
            .current_dir(sandbox.path(""))
            .envs(sandbox.environment())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), sandbox.read(name), sandbox.files()),
            (Some(1), "old".into(), vec![name.into()])
        );
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("error: {name}")));
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_is_reported_before_the_run() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    std::fs::set_permissions(sandbox.path(""), std::fs::Permissions::from_mode(0o555)).unwrap();
    // Root may write anywhere, until it gives that up.
    let humbly = if rustix::process::geteuid().is_root() { "--bounding-set=-dac_override" } else { "--no-new-privs" };
    for (arguments, status) in [
        ("run -n 1000 --engine cpu -o a.tlife", 2),
        ("run -n 1000 --engine cpu --stats a.csv", 2),
        ("patterns save mine glider", 1),
    ] {
        let mut command = std::process::Command::new("setpriv");
        command.args([humbly, crate::sandbox::PROGRAM]).args(arguments.split(' '));
        let output = command.current_dir(sandbox.path("")).envs(sandbox.environment()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains("Permission denied"), "{output:?}");
    }
}

#[test]
fn a_world_that_has_died_can_be_resumed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("diehard -n 140 -o a.tlife")["population"], 0);
    assert_eq!(sandbox.run("a.tlife --until 200 -o a.tlife -o a.png -o a.gif")["generation"], 200);
}
