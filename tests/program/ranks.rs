//! The program under a real `mpirun`.

use std::process::Command;

use crate::sandbox::{PROGRAM, Sandbox, succeeded};

/// All ranks are on this machine, and talk through its memory and loopback only.
fn mpirun(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Command {
    let flags = "--oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo";
    let mut command = Command::new("mpirun");
    command.args(flags.split(' ')).args(rustix::process::geteuid().is_root().then_some("--allow-run-as-root"));
    command.args(["-n", &ranks.to_string(), PROGRAM]).args(arguments.split_whitespace());
    command.current_dir(sandbox.path("")).envs(sandbox.environment());
    command
}

/// The status of a job that fails, and its one error.
fn failure(sandbox: &Sandbox, ranks: usize, arguments: &str) -> (Option<i32>, String) {
    let output = mpirun(sandbox, ranks, arguments).output().expect("mpirun is installed");
    let errors: Vec<_> =
        str::from_utf8(&output.stderr).unwrap().lines().filter(|line| line.starts_with("error: ")).collect();
    assert!(errors.len() == 1 && output.stdout.is_empty(), "{output:?}");
    (output.status.code(), errors[0].into())
}

#[cfg(not(feature = "mpi"))]
#[test]
fn the_default_build_says_that_the_feature_is_missing() {
    let (status, message) = failure(&Sandbox::new(), 4, "run -g 600");
    assert!(status == Some(2) && message.contains("--features mpi"));
}

#[test]
fn a_launcher_is_recognised_by_its_variables_and_a_farm_can_opt_out() {
    let sandbox = Sandbox::new();
    let run = |variables: &[(&str, &str)], flags: &str| {
        let output =
            sandbox.command(&format!("run glider -g 600 {flags}")).envs(variables.iter().copied()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let launchers: [&[(&str, &str)]; 3] = [
        &[("PMI_SIZE", "8"), ("PMI_RANK", "0")],
        &[("PMIX_RANK", "0"), ("SLURM_STEP_NUM_TASKS", "8")],
        &[("PMIX_RANK", "3")],
    ];
    for variables in launchers {
        let (status, message) = run(variables, "-o a.rle");
        assert!(status == Some(2) && message.contains("--no-mpi"), "{variables:?}: {message}");
        assert!(!sandbox.path("a.rle").exists());
        assert_eq!(run(variables, "--no-mpi"), (Some(0), String::new()));
    }
    assert_eq!(run(&[("SLURM_NTASKS", "8"), ("SLURM_PROCID", "0")], ""), (Some(0), String::new()), "in a job's script");
    assert!(matches!(run(&[("SLURM_STEP_NUM_TASKS", "8")], ""), (Some(0), notice) if notice.contains("whole world")));
    assert_eq!(succeeded(mpirun(&sandbox, 2, "run acorn --no-mpi --json").output().unwrap()).lines().count(), 2);
}

#[cfg(feature = "mpi")]
mod with_the_feature {
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};
    use serde_json::Value;

    use super::*;
    use crate::sandbox::{Running, eventually};

    fn run(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Value {
        serde_json::from_str(&succeeded(mpirun(sandbox, ranks, &format!("run --json {arguments}")).output().unwrap()))
            .unwrap()
    }

    fn assert_same(found: &Value, expected: &Value) {
        for key in ["generation", "population", "bounds", "digest"] {
            assert_eq!(found[key], expected[key], "{found}");
        }
    }

    #[test]
    fn ranks_share_a_search_and_find_the_same() {
        let sandbox = Sandbox::new();
        sandbox.stdout("search --root k_a --soups 701 --haul alone");
        succeeded(mpirun(&sandbox, 3, "search --root k_a --soups 701 --haul shared").output().unwrap());
        assert_eq!(sandbox.read("shared"), sandbox.read("alone"));
    }

    #[test]
    fn any_number_of_ranks_gives_the_single_process_world() {
        let sandbox = Sandbox::new();
        // At 259 high, the first and last bands are one and two rows: thinner than a halo.
        for world in
            ["-g 150x259 --scheme hybrid", "-g 70x701 --topology closed --scheme rainbow --rule B36/S23", "-g 256x1000"]
        {
            let world = format!("{world} --seed 1 -n 150");
            let expected = sandbox.run(&world);
            for (ranks, engine) in (1..=4).flat_map(|ranks| [(ranks, "cpu"), (ranks, "gpu")]) {
                let found = run(&sandbox, ranks, &format!("{world} --engine {engine}"));
                assert_same(&found, &expected);
                assert_eq!((&found["engine"], found["adapter"].is_string()), (&engine.into(), engine == "gpu"));
            }
        }
    }

    #[test]
    fn every_family_of_rules_runs_across_ranks() {
        let sandbox = Sandbox::new();
        for rule in ["B3/S2-i34q", "B2/S34H", "B02a3/S1c4", "MAPa+/Zbw", "W30"] {
            let world = format!("--rule {rule} -g 70x400 --scheme hybrid --seed 1");
            run(&sandbox, 3, &format!("{world} -n 7 --engine cpu -o a.tlife --force"));
            assert_same(&run(&sandbox, 2, "a.tlife -n 70 --engine cpu"), &sandbox.run(&format!("{world} -n 77")));
        }
    }

    #[test]
    fn states_and_marks_run_across_ranks() {
        let sandbox = Sandbox::new();
        for (rule, engine) in [("345/2/4", "gpu"), ("WireWorld", "cpu"), ("LifeHistory", "cpu")] {
            let world = format!("--rule {rule} -g 70x400 --seed 1");
            run(&sandbox, 3, &format!("{world} -n 7 --engine {engine} -o a.tlife --force"));
            let found = run(&sandbox, 2, &format!("a.tlife -n 70 --engine {engine} -o many.rle --force"));
            assert_same(&found, &sandbox.run(&format!("{world} -n 77 -o one.rle --force")));
            let [many, one] = ["many.rle", "one.rle"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
            assert!(many == one, "{rule}");
        }
    }

    #[test]
    fn a_pattern_crosses_bands_and_is_exported_as_by_one_process() {
        let sandbox = Sandbox::new();
        let outputs = |name: &str| {
            format!("two-tone-gun -g 400 -n 1700 --every 100 --zoom 1/2 --stats {name}.csv -o {name}.png -o {name}.rle")
        };
        assert_same(&run(&sandbox, 3, &outputs("many")), &sandbox.run(&outputs("one")));
        for extension in ["csv", "png", "rle"] {
            let [many, one] =
                ["many", "one"].map(|name| std::fs::read(sandbox.path(&format!("{name}.{extension}"))).unwrap());
            assert!(many == one, "{extension}");
        }
    }

    #[test]
    fn a_checkpoint_resumes_on_any_number_of_ranks() {
        let sandbox = Sandbox::new();
        let world = "-g 200x555 --scheme hybrid --seed 2";
        run(&sandbox, 4, &format!("{world} -n 70 -o a.tlife"));
        run(&sandbox, 3, "a.tlife -n 31 --engine gpu -o a.tlife");
        sandbox.run("a.tlife -n 9 -o a.tlife");
        assert_same(&run(&sandbox, 2, "a.tlife --until 200"), &sandbox.run(&format!("{world} -n 200")));
    }

    #[test]
    fn what_cannot_be_shared_is_refused_with_the_reason() {
        let sandbox = Sandbox::new();
        for (arguments, reason) in [
            ("run acorn", "an open world"),
            ("run --rule Life:K600,600*", "not a 600×600 Klein bottle"),
            ("run --rule Life:T0,600", "not a ∞×600 tube"),
            ("run -g 200", "at most 2 ranks, not 3"),
            ("run -g 4096 --max-memory 1M", "needs"),
            ("run --frobnicate", "--frobnicate"),
            ("-g 600", "only `teralife run`"),
        ] {
            let (status, message) = failure(&sandbox, 3, arguments);
            assert!(status == Some(2) && message.contains(reason), "{message}");
        }
    }

    #[test]
    fn a_job_that_outgrows_a_ranks_memory_stops_whole_and_writes_its_outputs() {
        let sandbox = Sandbox::new();
        sandbox.write("seed.rle", "#CXRLE Pos=0,3000\nx = 1, y = 1, rule = B1/S012345678:T8192,8192\no!");
        let output = mpirun(&sandbox, 2, "run seed.rle -n 9999 --max-memory 200K -o a.tlife").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("outgrown its memory: on rank 1"), "{message}");
        let found = sandbox.run("a.tlife -n 0");
        assert!(found["generation"].as_u64() > Some(64));
        assert_same(&found, &sandbox.run(&format!("seed.rle -n {}", found["generation"])));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn killing_a_rank_ends_the_job_and_leaves_the_last_checkpoint_whole() {
        let sandbox = Sandbox::new();
        let world = "-g 300x400 --scheme hybrid --seed 3";
        let mut command = mpirun(&sandbox, 3, &format!("run {world} -n 999999999 --checkpoint 0 -o a.tlife"));
        let mut job = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually(|| sandbox.path("a.tlife").exists());
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", job.0.id())).unwrap();
        kill_process(
            Pid::from_raw(children.split_whitespace().last().unwrap().parse().unwrap()).unwrap(),
            Signal::KILL,
        )
        .unwrap();
        eventually(|| job.0.try_wait().unwrap().is_some());
        assert!(!job.0.wait().unwrap().success());
        let found = sandbox.run("a.tlife -n 0");
        assert_same(&found, &sandbox.run(&format!("{world} -n {}", found["generation"])));
    }
}
