//! Uses everything that this release made public. It must compile and pass against every later one.
use std::collections::HashSet;

use teralife::{EngineKind, Error, Rect, Rule, Scheme, Topology, World, WorldBuilder};

const LIFE: Rule = Rule::LIFE;

fn plain<T: Copy + Eq + std::fmt::Debug + Send + Sync>(value: T) -> [T; 2] {
    [value, value]
}

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let high_life: Rule = "23/36".parse()?;
    assert_eq!(HashSet::from([LIFE, Rule::default(), plain(high_life)[0]]).len(), 2);
    assert_eq!(high_life.to_string(), "B36/S23");
    assert_eq!(plain("wrap".parse::<Topology>()?)[0], Topology::Wrap);
    assert_eq!(plain(Scheme::default())[0].to_string(), "black");
    assert_eq!(plain(EngineKind::default())[0], EngineKind::Auto);

    let mut acorn: World = World::builder().open("acorn")?;
    acorn = std::thread::spawn(move || acorn.step(5206).map(|()| acorn)).join().unwrap()?;
    let (generation, population): (u64, u64) = (acorn.generation(), acorn.population());
    let bounds: Rect = plain(acorn.bounds()?.unwrap())[0];
    let (_, _, width, height): (i64, i64, u64, u64) = (bounds.x(), bounds.y(), bounds.width(), bounds.height());
    assert_eq!((generation, population, width, height), (5206, 633, 2325, 2497));
    let digest: String = acorn.digest()?;
    assert_eq!(World::builder().parse(acorn.to_rle()?)?.digest()?, digest);

    let builder: WorldBuilder = WorldBuilder::default().grid_size(150, 131).topology(Topology::Wrap).rule(LIFE);
    for engine in [EngineKind::Auto, EngineKind::Cpu, EngineKind::Reference] {
        let mut soup = builder.clone().scheme(Scheme::Hybrid).engine(engine).soup(0.5, 5)?;
        soup.step(37)?;
        assert_eq!(soup.digest()?, "0ef9be69be1d0a2d");
    }

    assert!(matches!(World::builder().grid_size(2, 9).soup(0.5, 1), Err(Error::GridTooSmall { width: 2, height: 9 })));
    assert!(matches!(
        World::builder().grid_size(3, 3).open("pulsar"),
        Err(Error::CellsOutsideGrid { cells: _, grid: _ })
    ));
    assert!(matches!(World::builder().soup(0.0, 1), Err(Error::NoLiveCells)));
    assert!(matches!(World::builder().soup(2.0, 1), Err(Error::Invalid(_))));
    assert!(matches!(World::builder().parse("x = 3, y = 1\n3 o!"), Err(Error::Syntax { line: 2, cause: _ })));
    Ok(())
}
