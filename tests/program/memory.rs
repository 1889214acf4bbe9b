//! What a cell costs, by the peak memory of the whole process.

use std::process::Command;

use crate::sandbox::{PROGRAM, Sandbox};

fn peak_bytes(sandbox: &Sandbox, arguments: &str) -> f64 {
    let mut command = Command::new("time");
    command.args(["-f", "%M", PROGRAM, "run", "--seed", "1", "-n", "2"]).args(arguments.split_whitespace());
    let output = command.envs(sandbox.environment()).output().expect("GNU time is installed");
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    messages.lines().last().unwrap().parse::<f64>().unwrap() * 1024.0
}

/// The difference between two worlds leaves out what the program and the driver take for themselves.
fn bits_a_cell(engine: &str, scheme: &str, side: u32) -> f64 {
    let sandbox = Sandbox::new();
    let peak = |side: u32| peak_bytes(&sandbox, &format!("-g {side} --scheme {scheme} --engine {engine} --threads 2"));
    // A first run fills the driver's cache, because compiling takes memory too.
    peak(side / 2);
    8.0 * (peak(side) - peak(side / 2)) / (0.75 * f64::from(side).powi(2))
}

#[test]
fn a_cell_costs_about_two_bits() {
    for engine in ["cpu", "gpu"] {
        let bits = bits_a_cell(engine, "black", 16_384);
        assert!((1.8..2.6).contains(&bits), "{bits} on the {engine}");
    }
}

#[test]
fn a_colour_costs_at_most_four_bytes_more() {
    for engine in ["cpu", "gpu"] {
        let bits = bits_a_cell(engine, "hybrid", 6144);
        assert!((24.0..36.0).contains(&bits), "{bits} on the {engine}");
    }
}
