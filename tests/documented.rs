//! A program that follows the last release's manual. It must keep working, but for the steps in CHANGELOG.md.

use teralife::{Backend, EngineKind, Error, Pattern, Rule, Scheme, Topology, Transform, World};

#[test]
fn a_program_of_the_last_release_works() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let high_life: Rule = "23/36".parse()?;
    assert_eq!(high_life.to_string(), "B36/S23");

    let mut acorn = World::builder().open("acorn")?;
    acorn = std::thread::spawn(move || acorn.step(5206).map(|()| acorn)).join().unwrap()?;
    let bounds = acorn.bounds()?.unwrap();
    assert_eq!((acorn.generation(), acorn.population(), bounds.width(), bounds.height()), (5206, 633, 2325, 2497));
    assert_eq!(World::builder().parse(acorn.to_rle()?)?.digest()?, acorn.digest()?);
    assert!(acorn.census()?.rows().iter().any(|row| row.apgcode == "xq4_153" && row.count == 13));
    assert_eq!(acorn.picture(None, 64, 48)?.dimensions(), (64, 48));

    let builder = World::builder().grid_size(150, 131).topology(Topology::Wrap).rule(Rule::LIFE).scheme(Scheme::Hybrid);
    for engine in [EngineKind::Auto, EngineKind::Cpu, EngineKind::Reference] {
        let mut soup = builder.clone().backend(&Backend::open(engine)?).soup(0.5, 5)?;
        soup.step(37)?;
        assert_eq!(soup.try_clone()?.digest()?, "0ef9be69be1d0a2d");
    }

    let mut world = World::builder().memory_limit(1 << 28).interrupt_when(|| false).empty()?;
    world.paste(&Pattern::open("lwss")?.transformed(Transform::Clockwise)?.moved(40, -7)?)?;
    assert_eq!(world.identify(100)?.speed.as_deref(), Some("c/2 orthogonal"));
    world.set(-9, 9, 1)?;
    assert_eq!((world.get(-9, 9)?, world.snapshot()?.to_cells()?.len()), (1, 10));

    assert!(matches!(World::builder().grid_size(2, 9).soup(0.5, 1), Err(Error::GridTooSmall { width: 2, height: 9 })));
    assert!(matches!(World::builder().parse("x = 3, y = 1\n3 o!"), Err(Error::Syntax { line: 2, cause: _ })));
    Ok(())
}
