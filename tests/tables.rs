//! Rule tables, against Golly.

use std::process::Command;

use teralife::{EngineKind, Topology, World};
use teralife_core::rule::random::random_table_text;
use teralife_core::testing::seeds;

#[test]
fn random_tables_of_every_symmetry_evolve_as_in_golly() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let cells = |rle: String| {
        let mut world = World::builder().engine(EngineKind::Cpu).topology(Topology::Open).open(path(&rle)).unwrap();
        // Golly writes neither the position before the cells nor the rule file after them.
        let text = world.to_rle().unwrap();
        text[text.find("x = ").unwrap()..text.find('!').unwrap()].to_string()
    };
    for (neighbourhood, inputs, symmetries) in [
        ("Moore", 9, "none permute rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal"),
        ("vonNeumann", 5, "none permute rotate4 rotate4reflect reflect_horizontal"),
        ("hexagonal", 7, "none permute rotate2 rotate3 rotate6 rotate6reflect"),
        ("oneDimensional", 3, "none permute reflect"),
    ] {
        for (symmetry, mut random) in symmetries.split(' ').flat_map(|name| seeds(2).map(move |seed| (name, seed))) {
            let text = format!("@RULE Test\n{}", random_table_text(&mut random, neighbourhood, inputs, symmetry));
            std::fs::write(path("Test.rule"), &text).unwrap();
            let soup = World::builder()
                .engine(EngineKind::Cpu)
                .topology(Topology::Open)
                .grid_size(24, 24)
                .rule_text(path("Test.rule").to_str().unwrap())
                .unwrap();
            let mut world = soup.soup(0.7, 1).unwrap();
            std::fs::write(path("start.rle"), world.to_rle().unwrap()).unwrap();
            world.step(2).unwrap();
            std::fs::write(path("ours.rle"), world.to_rle().unwrap()).unwrap();

            let mut golly = Command::new("bgolly");
            golly.args(["-a", "RuleLoader", "-s", "./", "-m", "2", "-o", "golly.rle", "start.rle"]);
            assert!(golly.current_dir(folder.path()).output().expect("bgolly is installed").status.success());
            assert!(cells("ours.rle".into()) == cells("golly.rle".into()), "{text}");
            assert!(cells("ours.rle".into()) != cells("start.rle".into()), "{text}");
        }
    }
}
