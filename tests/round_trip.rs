//! What is written reads back as the same world, whatever its comments and its rule file hold.

use fastrand::Rng;
use teralife::{EngineKind, Scheme, Topology, World, WorldBuilder};
use teralife_core::rule::random::{pick, random_table_text};
use teralife_core::testing::seeds;

/// Each means something to a reader, if it is taken for more than a comment.
const PIECES: [&str; 26] = [
    "Rule: B36/S23",
    "rule = Seeds",
    "Name: x",
    "Author: y",
    "Comment: z",
    "x = 1, y = 1, rule = B2/S",
    "bo$2bo$3o!",
    "```",
    "`OO`",
    "[code]",
    "[/code]",
    "<pre>",
    "> ",
    "=3D",
    "&amp;",
    "@RULE Other",
    "#@ @RULE Other",
    "#CXRLE Pos=5,5 Gen=7",
    "#Life 1.05",
    "#R B2/S",
    "#FRAME",
    "[M2]",
    "# file: a",
    "import golly",
    "é\u{200b}",
    "\x1b[31m",
];

fn remarks(random: &mut Rng, prefix: &str) -> String {
    let line = |random: &mut Rng| Vec::from_iter((0..random.usize(1..4)).map(|_| pick(random, &PIECES))).join(" ");
    (0..random.usize(..5)).map(|_| format!("{prefix}{}\n", line(random))).collect()
}

fn builder() -> WorldBuilder {
    World::builder().engine(EngineKind::Cpu)
}

/// An RLE text of random cells, under a built-in rule or a rule file.
fn random_text(random: &mut Rng) -> String {
    let notes = ["#N ", "#O ", "#C "].map(|tag| remarks(random, tag)).concat();
    let cells: String = (0..12).map(|_| pick(random, &["A", "A", ".", "2A", "3.", "$"])).collect();
    let rule = pick(random, &["B3/S23", "B3/S23", "B36/S23", "B03/S23", "345/2/4", "LifeHistory", "Own", "HighLife"]);
    let file = match rule {
        "Own" | "HighLife" => {
            let table = random_table_text(random, "vonNeumann", 5, "none");
            format!("@RULE {rule}\n{}{table}{}", remarks(random, "Of "), remarks(random, "# "))
        }
        _ => String::new(),
    };
    format!("{notes}x = 0, y = 0, rule = {rule}\nA{cells}$3A!\n{file}")
}

#[test]
fn every_format_reads_back_as_the_same_world_unless_it_says_what_it_loses() {
    let folder = tempfile::tempdir().unwrap();
    let mut whole_ones = 0;
    for mut random in seeds(150) {
        let text = random_text(&mut random);
        let mut world = builder().parse(text.clone()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        if text.contains("rule = B3/S23\n") && random.bool() {
            world = builder().scheme(pick(&mut random, &[Scheme::Rainbow, Scheme::Rgb])).parse(text.clone()).unwrap();
        }
        world.step(random.u64(..2)).unwrap();
        if world.population() == 0 {
            continue;
        }
        for name in ["a.tlife", "a.rle", "a.rle.gz", "a.mc", "a.lif", "a.cells", "a.txt", "a.npy", "a.png"] {
            let path = folder.path().join(name);
            if let Err(refusal) = world.save(&path) {
                assert!(refusal.to_string().contains("odd generation") && world.generation() == 1, "{refusal}");
                continue;
            }
            let losses = world.losses(&path).unwrap();
            let mut found =
                builder().topology(Topology::Open).open(&path).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let keeps_rule = !losses.iter().any(|loss| loss.starts_with("the rule") || loss == "the marks");
            let rule = if keeps_rule { world.rule().to_string() } else { "B3/S23".into() };
            assert_eq!(found.rule().to_string(), rule, "{name}\n{text}");
            if losses.is_empty() && name != "a.npy" {
                let mut expected = world.try_clone().unwrap();
                let [found, expected] = [&mut found, &mut expected].map(|world| {
                    // Not every format keeps the position.
                    let corner = world.extent().unwrap().unwrap();
                    world.step(4).unwrap();
                    (world.generation(), world.snapshot().unwrap().moved(-corner.x(), -corner.y()).unwrap())
                });
                assert_eq!(found, expected, "{name}\n{text}");
                whole_ones += 1;
            }
        }
    }
    assert!(whole_ones > 600);
}
