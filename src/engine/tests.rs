use std::ops::Range;

use super::check::trial;
use super::gpu::Tuning;
use super::*;
use crate::testing::{cpu, gpu};

fn assert_trials(backend: &Backend, seeds: Range<u64>) {
    for seed in seeds {
        assert_eq!(trial(backend, seed).unwrap(), None, "on {backend}");
    }
}

#[test]
fn the_gpu_equals_the_reference() {
    assert_trials(&gpu().into(), 0..150);
}

#[test]
fn the_gpu_equals_the_reference_on_tiny_pages() {
    for (page_tiles, seeds) in [(1, 1000..1024), (3, 2000..2048)] {
        assert_trials(&Backend::Gpu(gpu(), Tuning { page_tiles, ..Tuning::for_adapter(&gpu()) }), seeds);
    }
}

#[test]
fn the_cpu_equals_the_reference() {
    assert_trials(&cpu(), 0..300);
}

#[test]
fn every_instruction_set_equals_the_reference() {
    for cpu in Cpu::every_level(Some(1)).unwrap() {
        assert_trials(&Backend::Cpu(cpu), 300..336);
    }
}

#[test]
#[ignore]
fn speed() {
    use crate::geometry::*;
    let backend: Backend = if std::env::var("CPU").is_ok() { cpu() } else { gpu().into() };
    for coloured in [false, true] {
        if std::env::var("ONLY").is_ok_and(|only| (only == "colour") != coloured) {
            continue;
        }
        let size = GridSize::square(4096);
        let mut engine = backend.engine(Layout { grid: Grid::Wrap(size), coloured, budget: Budget(u64::MAX) });
        let mut law = Law::default();
        if coloured {
            law.colouring.scheme = crate::colour::Scheme::Hybrid
        }
        let t = std::time::Instant::now();
        engine.sow(&Soup::new(size.rect(), 1, 0.5, law.colouring.born(0))).unwrap();
        println!("sow {:?}", t.elapsed());
        let mut g = 0;
        for n in if coloured { [2, 62, 192, 100] } else { [16, 256, 256, 256] } {
            let t = std::time::Instant::now();
            engine.step(law, &mut g, n).unwrap();
            println!(
                "{coloured} {g}: {:?} {:.2} G/s",
                t.elapsed(),
                n as f64 * 16.777e6 / t.elapsed().as_secs_f64() / 1e9
            );
        }
    }
}
