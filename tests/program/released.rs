//! What a release stored, and what its commands gave, must hold in every later one.
//! `tests/released/` has a folder for each release.

use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Sandbox, succeeded, usable};

#[test]
fn every_released_file_and_command_gives_what_it_did() {
    let sandbox = Sandbox::new();
    let mut runs = 0;
    for release in Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released")).read_dir().unwrap() {
        let folder = release.unwrap().path();
        for line in std::fs::read_to_string(folder.join("expected.jsonl")).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let arguments: Vec<String> = serde_json::from_value(case["run"].clone()).unwrap();
            // Only a tree holds a vast world.
            let is_vast = case["json"]["population"].as_u64() > Some(1 << 24);
            for engine in usable(["", if is_vast { "--engine hashlife" } else { "--engine gpu" }]) {
                let mut command = sandbox.command("run --json");
                command.args(&arguments).args(engine.split_whitespace());
                command.current_dir(&folder).env("TERALIFE_DATA_DIR", folder.join("data/teralife"));
                let report: Value = serde_json::from_str(&succeeded(command.output().unwrap())).unwrap();
                for (key, expected) in case["json"].as_object().unwrap() {
                    assert_eq!(&report[key], expected, "{key} of {arguments:?} {engine}");
                }
                runs += 1;
            }
        }
    }
    assert!(runs > 24);
}
