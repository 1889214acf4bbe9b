use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, succeeded, usable, without_gpu};

#[test]
fn json_has_exactly_the_promised_keys() {
    let mut report = Sandbox::new().run("r-pentomino -n 1103 --engine gpu");
    assert!(report["seconds"].take().as_f64().unwrap() > 0.0);
    assert!(report["adapter"].take().is_string());
    let expected = json!({
        "generation": 1103, "population": 116, "bounds": {"x": -240, "y": -258, "width": 501, "height": 525},
        "rule": "B3/S23", "topology": "open", "grid_size": null, "scheme": "black", "seed": null,
        "density": null, "symmetry": null, "palette": null, "settled_at": null, "growth_period": null, "difference": null, "marks": null, "version": env!("CARGO_PKG_VERSION"),
        "engine": "gpu", "adapter": null, "seconds": null, "digest": Sandbox::new().run("r-pentomino -n 1103 --engine reference")["digest"],
    });
    assert_eq!(report, expected);
    assert_eq!(Sandbox::new().run("diehard --until 130")["bounds"], json!(null));
}

#[test]
fn a_reported_seed_gives_the_same_world_on_every_engine() {
    let sandbox = Sandbox::new();
    let world = "-g 150x97 --scheme hybrid --random 0.37 -n 21";
    let first = sandbox.run(world);
    assert_eq!((&first["grid_size"], &first["topology"]), (&json!({"width": 150, "height": 97}), &json!("wrap")));
    for engine in usable(["gpu", "cpu --threads 3", "reference"]) {
        assert_eq!(
            sandbox.run(&format!("{world} --seed {} --engine {engine}", first["seed"]))["digest"],
            first["digest"]
        );
    }
}

#[test]
fn a_flag_beats_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("in.rle", "x = 3, y = 1, rule = B36/S23:P20,10\n3o!");
    let facts = |flags: &str| {
        let report = sandbox.run(&format!("in.rle {flags}"));
        format!("{} {} {} {}", report["rule"], report["topology"], report["grid_size"]["width"], report["scheme"])
            .replace('"', "")
    };
    assert_eq!(facts(""), "B36/S23 closed 20 black");
    assert_eq!(facts("-g 9 --rule 23/3 --rgb 1,2,3"), "B3/S23 closed 9 rgb");
    assert_eq!(facts("--topology OPEN --scheme hybrid --rgb 1,2,3"), "B36/S23 open null hybrid");
    assert_eq!(facts("--rule B3/S23:T7,7"), "B3/S23 wrap 7 black");
    assert_eq!(sandbox.run("glider -g 9")["topology"], "wrap");
}

#[test]
fn bad_usage_gets_one_line_that_names_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.rle", "x = 3, y = 3\nbo$\n2b?o!");
    for (arguments, cause) in [
        ("--frobnicate", "--frobnicate"),
        ("-g 2", "2×2"),
        ("-g big", "WxH"),
        ("-n -5", "-5"),
        ("-n 5 --until 9", "--until"),
        ("--rule B3/S239", "B3/S239"),
        ("--rule B3/S2-x", "'x' at character 7"),
        ("--symmetry C3", "D8_4"),
        ("glider --symmetry C2", "--symmetry makes a soup"),
        ("--random 1.5", "0 to 1"),
        ("--random NaN", "0 to 1"),
        ("--random 0", "0 live cells"),
        ("--scheme plaid", "hybrid"),
        ("--rgb 1,2,300", "0 to 255"),
        ("--zoom 0", "pixels a cell"),
        ("--region 1,2,3", "X,Y,W,H"),
        ("--alive-colour puce", "bright-green"),
        ("--max-memory lots", "512M"),
        ("--threads 0", "--threads"),
        ("--adapter voodoo", "voodoo"),
        ("--adapter-index 99", "no adapter 99: 0 is"),
        ("--every 5", "--every needs frames"),
        ("-o out.bmp", ".png"),
        ("-o frame-%s.png", "%05d"),
        ("-o missing/out.rle", "missing/out.rle"),
        ("--stats missing/out.csv", "missing/out.csv"),
        ("bad.rle", "bad.rle: line 3"),
        ("acron", "corn"),
        ("acorn --random 0.5", "--random"),
        ("acorn -g 5", "5×5"),
        ("-g 100000000", "needs"),
        ("-g 4096 --max-memory 1M", "1.0 MiB is allowed"),
        ("-g 4096 --zoom 2048 -o big.png", "limit"),
        ("-g 4096 --zoom 32 -o big.gif", "needs"),
    ] {
        let message = sandbox.refusal(&format!("run -o out.rle {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    for arguments in ["glider -o out.rle", "--config none.toml run glider"] {
        assert!(sandbox.refusal(arguments).contains("after `teralife run`"), "{arguments}");
    }
    assert!(sandbox.refusal("check --json").contains("--json"));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_auto_takes_the_cpu_and_names_the_driver() {
    let sandbox = Sandbox::new();
    let output = without_gpu(sandbox.command("run -g 2048 -n 300 -o out.png --json")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
    assert!(succeeded(output).contains(r#""engine":"cpu""#));
    let output = without_gpu(sandbox.command("run -g 64 --engine gpu")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    for arguments in ["run -g 512 -o - --engine cpu", "patterns", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        sandbox.command("run spacefiller -n 9999 --max-memory 100K --engine cpu").stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn bench_refuses_a_name_that_no_workload_has() {
    assert!(Sandbox::new().refusal("bench --engine cpu --only nothing").contains("acorn"));
}

#[test]
fn bench_checks_each_result_on_each_engine() {
    let report: serde_json::Value =
        serde_json::from_str(&Sandbox::new().stdout("bench --quick --json --only acorn")).unwrap();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), 2);
    assert!(results.iter().all(|result| result["correct"] == true && result["quicklife_seconds"].is_number()));
}

#[test]
fn bench_lists_its_cases_and_times_a_users_own_world() {
    let sandbox = Sandbox::new();
    let list = sandbox.stdout("bench --list");
    assert!(["acorn", "hashlife breeder", "film"].iter().all(|name| list.lines().any(|line| line.starts_with(name))));

    let table = sandbox.stdout("bench pulsar -n 300 --quick");
    assert!(table.lines().filter(|row| row.starts_with("pulsar") && row.ends_with("ok")).count() == 3, "{table}");
    assert!(table.lines().last().unwrap().starts_with("On this world the GPU is"), "{table}");
    let report = sandbox.stdout("bench -g 200 --rule 345/2/4 --seed 1 -n 9 --engine cpu --quick --json");
    let result = &serde_json::from_str::<serde_json::Value>(&report).unwrap()["results"][0];
    assert_eq!(result["digest"], sandbox.run("-g 200 --rule 345/2/4 --seed 1 -n 9")["digest"]);
    assert!(sandbox.refusal("bench pulsar --only acorn").contains("a world of your own"));
}

#[test]
fn bench_times_films_beside_ffmpeg() {
    let report: serde_json::Value =
        serde_json::from_str(&Sandbox::new().stdout("bench --quick --json --engine cpu --only film")).unwrap();
    let rates = ["frames_per_second", "glowing_frames_per_second", "ffmpeg_frames_per_second"]
        .map(|key| report["films"][1][key].as_f64());
    assert!(rates.iter().all(|&rate| rate > Some(0.0)), "{report}");
}

#[test]
fn bench_shows_each_instruction_set() {
    let table =
        succeeded(Sandbox::new().command("bench --quick --engine cpu --only").arg("4096² torus").output().unwrap());
    let engines: Vec<&str> =
        table.lines().filter_map(|row| row.strip_prefix("4096² torus")?.split_whitespace().next()).collect();
    assert_eq!(engines[0], "cpu");
    assert!(!cfg!(target_arch = "x86_64") || engines.contains(&"SSE2"), "{table}");
    assert!(!table.contains("WRONG"));
}

#[test]
fn check_passes_and_the_lists_are_filled() {
    let sandbox = Sandbox::new();
    let report = sandbox.stdout("check");
    assert!(report.contains("ok      gpu") && report.contains("ok      cpu") && !report.contains("FAILED"));
    assert!(sandbox.stdout("adapters").contains("Largest texture"));
    assert!(sandbox.stdout("patterns").contains("gosper-glider-gun"));
    assert!(sandbox.stdout("completions zsh").contains("--grid-size"));
    for command in ["", "run", "bench", "check", "patterns", "adapters", "completions"] {
        assert!(sandbox.stdout(&format!("{command} -h")).contains("Usage:"));
    }
}

#[test]
fn a_report_has_its_parts_and_no_path() {
    let sandbox = Sandbox::new();
    sandbox.write("letter.txt", "Dear Ann");
    assert!(sandbox.refusal("report -o letter.txt").contains("is no report"));

    sandbox.write("cache/gpu-vulkan-0.json", "{\n\"champion\": \"d8-r8\"\n}");
    let mut command = without_gpu(sandbox.command("report -o a.txt"));
    // The driver's loader names the folders that it looks in.
    command.env("TERALIFE_CACHE_DIR", sandbox.path("cache")).env("VK_LOADER_DEBUG", "all");
    succeeded(command.output().unwrap());
    let report = sandbox.read("a.txt");
    for part in [env!("CARGO_PKG_VERSION"), "\nMemory ", "d8-r8", "## teralife adapters", "ok      cpu", "² torus"] {
        assert!(report.contains(part), "{part}: {report}");
    }
    let own_folder = sandbox.path("").file_name().unwrap().to_str().unwrap().to_string();
    assert!(!report.contains(&own_folder) && !report.contains("It ended with"), "{report}");
    assert!(report.contains("<path>") || !cfg!(target_os = "linux"), "{report}");
}

#[test]
fn each_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    sandbox.stdout("man-pages .");
    assert!(
        sandbox.read("teralife.1").contains("teralife\\-report(1)") && sandbox.read("teralife-run.1").contains("until")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_start_from_an_icon_shows_its_error_in_a_box() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.rle", "x = 1, y = 1\no?!");
    sandbox.write("bin/zenity", "#!/bin/sh\necho \"$@\" >> box");
    let script =
        "chmod +x bin/zenity; PATH=$PWD/bin; $0 bad.rle; export TERALIFE_FROM_ICON=1; $0 run bad.rle; $0 bad.rle";
    assert_eq!(sandbox.shell(script).env_remove("DISPLAY").output().unwrap().status.code(), Some(2));
    assert_eq!(sandbox.read("box").matches("bad.rle: line 2").count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_and_no_terminal_it_prints_a_frame_and_a_summary() {
    let text = Sandbox::new().stdout("blinker");
    assert!(text.starts_with("▀▀▀\n") && text.contains("Generation  100\n"), "{text}");
    assert!(Sandbox::new().stdout("").contains("64×64 torus"));
}
