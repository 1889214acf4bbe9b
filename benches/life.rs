//! Criterion benchmarks of the public interface. `teralife bench` gives the ratios to baselines.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use teralife::{EngineKind, Scheme, World};

const SIDE: u64 = 2048;

fn soup(engine: EngineKind, scheme: Scheme) -> World {
    World::builder().engine(engine).grid_size(SIDE, SIDE).scheme(scheme).soup(0.5, 1).expect("the soup fits")
}

fn stepping(criterion: &mut Criterion) {
    for (scheme, generations) in [(Scheme::Black, 128), (Scheme::Hybrid, 16)] {
        let mut group = criterion.benchmark_group(format!("step {scheme}"));
        group.sample_size(10).throughput(Throughput::Elements(SIDE * SIDE * generations));
        for engine in [EngineKind::Gpu, EngineKind::Cpu] {
            // The first steps compile the shaders.
            let warm = || {
                let mut world = soup(engine, scheme);
                world.step(16).expect("the soup steps");
                world
            };
            group.bench_function(engine.to_string(), |bencher| {
                bencher.iter_batched_ref(
                    warm,
                    |world| world.step(generations).expect("the soup steps"),
                    BatchSize::PerIteration,
                );
            });
        }
    }
}

fn files(criterion: &mut Criterion) {
    let mut world = soup(EngineKind::Cpu, Scheme::Black);
    let rle = world.to_rle().expect("the soup is written");
    let mut group = criterion.benchmark_group("rle");
    group.sample_size(10).throughput(Throughput::Bytes(rle.len() as u64));
    group.bench_function("write", |bencher| bencher.iter(|| world.to_rle().expect("the soup is written")));
    group.bench_function("read", |bencher| {
        bencher.iter(|| World::builder().engine(EngineKind::Cpu).parse(rle.as_str()).expect("the soup is read"));
    });
}

criterion_group!(benches, stepping, files);
criterion_main!(benches);
