//! Whatever a GPU does, the result is the right world or a clear error.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::Value;

use crate::mock_gpu::Card;
use crate::sandbox::{Running, Sandbox, eventually, succeeded};
use crate::window::{Desktop, at};

/// Too long for `auto` to leave to the CPU.
const SOUP: &str = "-g 1024 --topology open --seed 1 -n 1000";
/// It grows at the speed of light, and its colours fill a small card within a thousand generations.
const EXPLOSION: &str = "-g 300 --topology open --seed 1 --rule B2/S --rgb 1,2,3";
/// The mock card is slower than the CPU, so `auto` would take the world off it. Naming it prevents that.
const ON_THE_CARD: &str = "--adapter-index 0";

fn digest_on_the_cpu(sandbox: &Sandbox, world: &str) -> Value {
    sandbox.run(&format!("{world} --engine cpu"))["digest"].clone()
}

fn profile(sandbox: &Sandbox) -> Option<Value> {
    let mut files = sandbox.path("cache/teralife").read_dir().ok()?.map(|file| file.unwrap().path());
    let path = files.find(|path| path.extension().is_some_and(|extension| extension == "json"))?;
    serde_json::from_slice(&std::fs::read(path).unwrap()).ok()
}

#[test]
fn auto_takes_a_card_only_for_a_job_that_needs_one() {
    let sandbox = Sandbox::new();
    for brief in ["glider", "acorn -n 500", "-g 512", "-g 128 --scheme hybrid"] {
        let outcome = Card::Sound.run(&sandbox, brief);
        assert_eq!((outcome.report["engine"].as_str(), outcome.messages.as_str()), (Some("cpu"), ""), "{brief}");
    }
    assert!(profile(&sandbox).is_none());
    // After the first run has checked the card, all dispatches are the world's.
    Card::Sound.run(&sandbox, SOUP);
    let outcome = Card::Sound.run(&sandbox, SOUP);
    assert!(outcome.count("dispatches") > Some(4) && !outcome.messages.contains("CPU"), "{outcome:?}");
    assert_eq!(outcome.report["digest"], digest_on_the_cpu(&sandbox, SOUP));
    assert_eq!(Card::Sound.run(&sandbox, "glider --adapter-index 0").report["adapter"], "Mock graphics card");
}

#[test]
fn a_job_that_only_seemed_brief_moves_to_the_card() {
    let sandbox = Sandbox::new();
    sandbox.write("cell.rle", "x = 1, y = 1, rule = B1/S1\no!");
    // A timed run that writes RLE has no trials or races, so it stays on the card.
    let mut command = Card::Sound.command(&sandbox, "run cell.rle -n 60000 --for 1h -o out.rle --json");
    command.env("RUST_LOG", "teralife=info").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut program = Running(command.spawn().unwrap());
    let mut log = BufReader::new(program.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("Mock graphics card") && line.contains("not brief after all")));
    rustix::process::kill_process(rustix::process::Pid::from_child(&program.0), rustix::process::Signal::INT).unwrap();
    let report: Value = serde_json::from_reader(program.0.stdout.take().unwrap()).unwrap();
    assert_eq!(report["engine"], "gpu");
    assert_eq!(report["digest"], digest_on_the_cpu(&sandbox, &format!("cell.rle -n {}", report["generation"])));
}

#[test]
fn the_log_names_the_adapter_the_kernels_and_why_an_engine_was_chosen() {
    let sandbox = Sandbox::new();
    let log = |job: &str| {
        let output = Card::Sound.command(&sandbox, job).env("RUST_LOG", "teralife=info").output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    let brief = log("run glider");
    assert!(brief.contains("no GPU is opened yet") && brief.contains("starts on cpu"), "{brief}");
    let long = log(&format!("run {SOUP}"));
    for words in ["Mock graphics card", "stepped by the kernel", "starts on gpu", "likeliest to be fast"] {
        assert!(long.contains(words), "{words}: {long}");
    }
}

#[test]
fn a_weak_lying_or_unusable_card_is_named_and_auto_takes_the_cpu() {
    let expected = digest_on_the_cpu(&Sandbox::new(), SOUP);
    let mut cards = vec![(Card::Weak, "too weak"), (Card::LostAfter(1), "was lost"), (Card::Memory(1), "memory")];
    cards.extend([1, 2, 3, 4, 5, 7, 10, 30, 100].map(|dispatches| (Card::Lying(dispatches), "computes wrongly")));
    for (card, cause) in cards {
        let sandbox = Sandbox::new();
        let auto = card.run(&sandbox, SOUP);
        assert!(auto.messages.contains(cause) && auto.messages.contains("runs on the CPU"), "{card:?}: {auto:?}");
        assert!(matches!(auto.report["engine"].as_str(), Some("cpu" | "hashlife")));
        assert_eq!((auto.status, &auto.report["digest"]), (0, &expected));

        let forced = card.run(&sandbox, &format!("{SOUP} --engine gpu -o out.rle"));
        assert!(forced.status == 1 && forced.messages.contains(cause), "{card:?}: {forced:?}");
        assert!(forced.report.is_null() && !sandbox.path("out.rle").exists());
    }
}

#[test]
fn a_card_that_has_passed_its_check_and_then_drops_work_never_gives_a_wrong_world() {
    let sandbox = Sandbox::new();
    for world in ["", "--scheme hybrid", "--rule 345/2/4"] {
        sandbox.run(&format!("-g 256 --seed 1 {world} -n 20 --engine cpu -o start.tlife --force"));
        // The run must reach the dispatch that is dropped, even on a kernel of 16 generations a pass.
        let expected = digest_on_the_cpu(&sandbox, "start.tlife -n 4000");
        Card::Sound.run(&sandbox, "start.tlife -n 4000 --engine gpu");
        for dispatches in [3, 60, 200] {
            let start = std::fs::read(sandbox.path("start.tlife")).unwrap();
            sandbox.write("w.tlife", &start);
            let forced = Card::Lying(dispatches).run(&sandbox, "w.tlife -n 4000 -o w.tlife --engine gpu");
            assert!(forced.status == 1 && forced.messages.contains("computes wrongly"), "{world}: {forced:?}");
            assert!(std::fs::read(sandbox.path("w.tlife")).unwrap() == start);

            let auto = Card::Lying(dispatches).run(&sandbox, &format!("w.tlife -n 4000 -o w.tlife {ON_THE_CARD}"));
            assert!(auto.status == 0 && auto.messages.contains("runs on the CPU"), "{world}: {auto:?}");
            assert_eq!(digest_on_the_cpu(&sandbox, "w.tlife -n 0"), expected);
        }
    }
}

#[test]
fn if_an_adapter_fails_the_next_is_tried() {
    let sandbox = Sandbox::new();
    let outcome = Card::LyingBesideAnother.run(&sandbox, &format!("{SOUP} --engine gpu"));
    assert!(
        outcome.messages.contains("computes wrongly") && outcome.messages.contains("graphics is tried"),
        "{outcome:?}"
    );
    assert_eq!(outcome.report["adapter"], "Mock integrated graphics");
    assert_eq!(outcome.report["digest"], digest_on_the_cpu(&sandbox, SOUP));
}

#[test]
fn a_cards_memory_is_counted_apart_from_the_hosts() {
    let sandbox = Sandbox::new();
    // The tiles take 17 MiB, and a film holds 16 MiB of pixels on the host.
    let job = "-g 2048 --scheme hybrid --seed 1 -n 1 --engine gpu --size 1024x1024 -o a.apng --max-memory";
    assert_eq!(Card::Sound.run(&sandbox, &format!("{job} 24M")).status, 0);
    assert!(sandbox.refusal(&format!("run {job} 24M")).contains("is allowed"));
    assert!(Card::Sound.run(&sandbox, &format!("{job} 12M")).messages.contains("soup needs"));
}

#[test]
fn a_film_of_a_world_on_a_card_is_shaded_there() {
    let sandbox = Sandbox::new();
    let film = "run -g 300 --palette ember --seed 1 -n 5 --trails 3 --water --zoom 0.7";
    let mut command = Card::Sound.command(&sandbox, &format!("{film} --engine gpu -o gpu.apng"));
    let log = String::from_utf8(command.env("RUST_LOG", "teralife_gpu=trace").output().unwrap().stderr).unwrap();
    assert_eq!(log.matches("after \"shade\"").count(), 6, "{log}");
    sandbox.stdout(&format!("{film} --engine cpu -o cpu.apng"));
    let [on_gpu, on_cpu] = ["gpu", "cpu"].map(|name| {
        let frames = sandbox.shell(&format!("ffmpeg -v error -i {name}.apng -f rawvideo -pix_fmt rgba -")).output();
        frames.unwrap().stdout
    });
    assert!(on_gpu.len() == on_cpu.len() && on_cpu.len() >= 6 * 4 * 210 * 210);
    assert!(on_gpu.iter().zip(on_cpu).all(|(on_gpu, on_cpu)| on_gpu.abs_diff(on_cpu) <= 1));
}

#[test]
fn check_fails_on_a_lying_card_and_still_checks_the_cpu() {
    let sandbox = Sandbox::new();
    let output = Card::Lying(9).command(&sandbox, "check").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("FAILED  gpu: Mock") && !report.contains("ok      gpu") && report.contains("ok      cpu"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_run_whose_card_is_lost_at_any_point_ends_on_the_cpu() {
    let sandbox = Sandbox::new();
    let world = "-g 300 --topology open --scheme hybrid --seed 1 -n 70";
    let expected = digest_on_the_cpu(&sandbox, world);
    let job = format!("{world} --engine gpu -o out.png -o out.tlife --force");
    Card::Sound.run(&sandbox, &job);
    let submissions = Card::Sound.run(&sandbox, &job).count("submits").unwrap();
    let (mut losses, mut refusals) = (0, 0);
    for after in (1..=submissions).chain([submissions + 50]) {
        let outcome = Card::LostAfter(after).run(&sandbox, &job);
        if outcome.status == 0 {
            assert_eq!(outcome.report["digest"], expected);
            losses += u32::from(outcome.messages.contains("was lost") && outcome.report["engine"] == "cpu");
        } else {
            // The card was asked for by name, so the run ends if it is lost before there is a world.
            refusals += 1;
            assert!(outcome.status == 1 && after == refusals && outcome.messages.contains("was lost"), "{outcome:?}");
        }
        assert_eq!(digest_on_the_cpu(&sandbox, "out.tlife -n 0"), expected);
    }
    assert!(losses > submissions / 2 && losses <= submissions);
}

#[test]
fn a_world_that_fills_the_card_stops_at_a_whole_generation_and_is_saved() {
    for mebibytes in [48, 80] {
        let sandbox = Sandbox::new();
        let outcome = Card::Memory(mebibytes)
            .run(&sandbox, &format!("{EXPLOSION} {ON_THE_CARD} -n 100000 -o out.tlife -o out.png"));
        assert_eq!((outcome.status, outcome.messages.lines().count()), (1, 1), "{outcome:?}");
        assert!(outcome.messages.contains("outgrown its memory: Mock graphics card has no more"));
        let generation = outcome.report["generation"].as_u64().unwrap();
        let expected = digest_on_the_cpu(&sandbox, &format!("{EXPLOSION} -n {generation}"));
        assert!(generation > 50 && outcome.report["digest"] == expected, "{outcome:?}");
        assert_eq!(digest_on_the_cpu(&sandbox, "out.tlife -n 0"), expected);
        assert!(image::open(sandbox.path("out.png")).is_ok());
    }
}

#[test]
fn a_world_too_large_for_the_card_runs_on_the_cpu() {
    let sandbox = Sandbox::new();
    let world = "-g 4096 --scheme hybrid --seed 1 -n 2";
    sandbox.run(&format!("{world} --engine cpu -o big.tlife"));
    for world in [world, "big.tlife -n 2"] {
        let outcome = Card::Memory(48).run(&sandbox, world);
        assert!(outcome.messages.contains("has no more, so this runs on the CPU"), "{outcome:?}");
        assert_eq!(outcome.report["digest"], digest_on_the_cpu(&sandbox, world));
    }
    sandbox.run(&format!("{world} --engine cpu -o big.png --zoom 1"));
    for file in ["big.tlife", "big.png"] {
        let mut piped = Card::Memory(48).command(&sandbox, "run - -n 2 --json");
        let report = succeeded(piped.stdin(std::fs::File::open(sandbox.path(file)).unwrap()).output().unwrap());
        let expected = digest_on_the_cpu(&sandbox, &format!("{file} -n 2"));
        assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["digest"], expected);
    }
}

#[test]
fn a_long_run_tunes_the_card_and_later_runs_start_on_the_winner() {
    let sandbox = Sandbox::new();
    let mut command =
        Card::Sound.command(&sandbox, &format!("run -g 2048 --seed 1 --rule B3678/S34678 -n 1e9 --json {ON_THE_CARD}"));
    let mut program = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let beaten = || Some(profile(&sandbox)?["races"]["medium"]["beaten"].as_array()?.len());
    eventually(|| beaten() >= Some(3));
    rustix::process::kill_process(rustix::process::Pid::from_child(&program.0), rustix::process::Signal::INT).unwrap();
    let report: Value = serde_json::from_reader(program.0.stdout.take().unwrap()).unwrap();
    assert_eq!(program.0.wait().unwrap().code(), Some(130));
    let same = format!("-g 2048 --seed 1 --rule B3678/S34678 -n {}", report["generation"]);
    assert_eq!(report["digest"], digest_on_the_cpu(&sandbox, &same), "the race changes no cell");

    // Life has kernels of its own, so a first run of it must check the winner.
    let first_kernel = || {
        let mut command = Card::Sound.command(&sandbox, &format!("run -g 2048 --seed 1 -n 1000 {ON_THE_CARD}"));
        let log = String::from_utf8(command.env("RUST_LOG", "teralife=info").output().unwrap().stderr).unwrap();
        log.split_once("stepped by the kernel ").unwrap().1.lines().next().unwrap().to_string()
    };
    let winner = profile(&sandbox).unwrap()["races"]["medium"]["champion"].clone();
    assert!(first_kernel().starts_with("d4-r4") && winner == first_kernel());
}

#[test]
fn a_damaged_or_unwritable_cache_costs_only_time() {
    let sandbox = Sandbox::new();
    let world = "-g 256 --seed 1 -n 20";
    let expected = digest_on_the_cpu(&sandbox, world);
    let run = || Card::Sound.run(&sandbox, &format!("{world} --engine gpu"));
    let first = run();
    let second = run();
    assert!(second.count("dispatches").unwrap() * 4 < first.count("dispatches").unwrap(), "it is checked only once");
    for file in sandbox.path("cache/teralife").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "{\"kernels\": [").unwrap();
    }
    let afresh = run();
    assert_eq!((afresh.count("dispatches"), &afresh.report["digest"]), (first.count("dispatches"), &expected));
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.write("cache", "not a folder");
    assert_eq!(run().report["digest"], expected);
}

fn open_window(desktop: &Desktop, card: Card, arguments: &str) -> Running {
    let mut command = card.command(&desktop.sandbox, arguments);
    command.stderr(Stdio::piped());
    desktop.spawn(command)
}

/// The status and messages of a window that ends by itself, or has been told to.
fn ending(program: Running) -> (Option<i32>, String) {
    ending_with(program, || {})
}

fn ending_with(mut program: Running, nudge: impl Fn()) -> (Option<i32>, String) {
    eventually(|| {
        nudge();
        program.0.try_wait().unwrap().is_some()
    });
    let mut messages = String::new();
    program.0.stderr.take().unwrap().read_to_string(&mut messages).unwrap();
    assert!(!messages.contains("panicked"), "{messages}");
    (program.0.wait().unwrap().code(), messages)
}

#[test]
fn a_window_on_a_weak_or_lying_card_steps_on_the_cpu() {
    for (card, cause) in [(Card::Weak, "too weak"), (Card::Lying(3), "computes wrongly")] {
        let desktop = Desktop::new();
        let program = open_window(&desktop, card, "acorn -n 20");
        desktop.focus();
        desktop.wait_for("20 32 paused");
        desktop.xdotool("key ctrl+q");
        assert_eq!(ending(program).0, Some(0));

        let (status, messages) = ending(open_window(&desktop, card, "acorn --engine gpu"));
        assert!(status == Some(1) && messages.contains(cause) && !messages.contains("terminal"), "{messages}");
    }
}

#[test]
fn a_window_draws_from_its_card_and_can_be_resized_while_the_world_runs() {
    for world in ["--scheme hybrid --water", "--rule 345/2/4 --topology open"] {
        let desktop = Desktop::new();
        let mut command = Card::Sound
            .command(&desktop.sandbox, &format!("-g 512 --random 0.3 --seed 1 --trails 4 {world} {ON_THE_CARD}"));
        command.env("RUST_LOG", "teralife=trace").stderr(std::fs::File::create(desktop.sandbox.path("log")).unwrap());
        let mut program = desktop.spawn(command);
        desktop.focus();
        let count = |words: &str| desktop.sandbox.read("log").matches(words).count();
        let await_pictures = || {
            let before = count("after \"shade\"");
            eventually(|| count("after \"shade\"") > before + 2);
        };
        for size in ["900 600", "1000 500", "800 700"] {
            desktop.xdotool(&format!("search --name Teralife windowsize {size}"));
            await_pictures();
        }
        // These bring up the overview, and then the far view.
        for keys in ["key --repeat 3 equal", "key --repeat 20 minus"] {
            desktop.work(&[keys]);
            await_pictures();
        }
        eventually(|| count("compiling the shader far") > 0);
        assert_eq!(count("opened the adapter"), 1);
        assert_eq!(
            count("\"read array\"") + count("\"read texture\"") + count("the CPU shades") + count("no GPU is used"),
            0
        );
        desktop.xdotool("key ctrl+q");
        assert!(program.0.wait().unwrap().success());
    }
}

#[test]
fn a_window_on_a_card_shows_its_cells_on_any_engine_of_its_menu() {
    let desktop = Desktop::new();
    let mut command = Card::Sound.command(&desktop.sandbox, "block --paused --engine cpu");
    command.env("RUST_LOG", "teralife=info").stderr(std::fs::File::create(desktop.sandbox.path("log")).unwrap());
    let _program = desktop.spawn(command);
    desktop.focus();
    for (steps, (engine, y)) in (1..).zip([("gpu", 708), ("hashlife", 758), ("cpu", 733)]) {
        desktop.work(&["mousemove 1240 787", "click 1", &format!("mousemove 1215 {y}"), "click 1", "key n"]);
        desktop.wait_for(&format!("{steps} 4 paused"));
        let log = desktop.sandbox.read("log");
        assert!(log.contains(&format!("a new engine on {engine}")), "{engine}: {log}");
        eventually(|| desktop.pixels(&[(500, 402), (508, 402)]) == [0, 0xff_ffff]);
    }
}

#[test]
fn a_window_whose_card_is_full_stops_at_a_whole_generation_and_stays_open() {
    let desktop = Desktop::new();
    let program = open_window(&desktop, Card::Memory(80), &format!("{EXPLOSION} {ON_THE_CARD}"));
    desktop.focus();
    desktop.xdotool("key --repeat 8 bracketright");
    eventually(|| desktop.sandbox.read("frames").ends_with(" paused\n"));
    let frames = desktop.sandbox.read("frames");
    let last: Vec<&str> = frames.lines().last().unwrap().split(' ').collect();
    let expected = desktop.sandbox.run(&format!("{EXPLOSION} --engine cpu -n {}", last[1]));
    assert!(expected["generation"].as_u64() > Some(50) && expected["population"] == last[2].parse::<u64>().unwrap());
    desktop.xdotool("key ctrl+q");
    assert_eq!(ending(program).0, Some(0));
}

#[test]
fn an_edit_that_the_card_has_no_room_for_leaves_the_world_able_to_run() {
    let desktop = Desktop::new();
    // A cell in each of many blocks, which with colour take far more than the card has.
    let cells: String = (0..40 * 40).map(|n| format!("{} {}\n", n % 40 * 256, n / 40 * 256)).collect();
    desktop.sandbox.write("data/teralife/patterns/scattered.lif", format!("#Life 1.06\n{cells}"));
    let _program = open_window(&desktop, Card::Memory(80), "acorn --scheme hybrid --paused -n 20 --engine gpu");
    desktop.focus();
    desktop.work(&["key ctrl+l", "type scattered", "key Return", "key v", &format!("{} click 1", at(20, 20))]);
    desktop.wait_for("0 7 paused");
    desktop.work(&["key Escape", "key space"]);
    desktop.wait_for("20 32 paused");
}

#[test]
fn a_window_whose_card_stays_lost_says_so_at_any_point() {
    let desktop = Desktop::new();
    Card::Sound.run(&desktop.sandbox, "acorn --engine gpu");
    for after in 1..=16 {
        let program = open_window(&desktop, Card::LostAfter(after), "acorn");
        // A paused window uses its card only when it draws.
        let (status, messages) = ending_with(program, || desktop.nudge());
        assert!(
            status == Some(1) && messages.ends_with("the device was lost\n"),
            "after {after}: {status:?} {messages}"
        );
    }
}

#[test]
fn a_window_whose_card_is_reset_goes_on_with_its_edits() {
    let desktop = Desktop::new();
    Card::Sound.run(&desktop.sandbox, "block --engine gpu");
    let _program = open_window(&desktop, Card::Loose, "block --paused");
    desktop.focus();
    desktop.work(&[&format!("{} mousedown 1 {} mouseup 1", at(10, 10), at(12, 10)), "key n"]);
    desktop.wait_for("1 7 paused");
    let window = || desktop.xdotool("search --sync --name Teralife getwindowname");
    assert!(window().starts_with('*'));
    desktop.sandbox.write("unplugged", "");
    // The window finds out when it draws a frame, which a key makes it do.
    eventually(|| {
        desktop.xdotool("key F24");
        !desktop.sandbox.path("unplugged").exists()
    });
    // The new process begins its log of frames afresh.
    eventually(|| !desktop.sandbox.read("frames").contains(" 0 4 "));
    desktop.focus();
    eventually(|| {
        desktop.xdotool("mousemove 500 400 key n");
        // A frame can have several steps.
        (9..99).any(|generation| desktop.sandbox.read("frames").contains(&format!(" {generation} 7 ")))
    });
    assert!(window().starts_with('*'));
}
