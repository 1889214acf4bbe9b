//! Every flag has an effect, or else is refused or gets a notice.

use crate::sandbox::{Sandbox, usable};

#[test]
fn a_region_crops_patterns_the_census_and_the_statistics() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 13, y = 2\n2o8b3o$2o!");
    for engine in usable(["cpu", "gpu", "hashlife"]) {
        let outputs = "-o b.rle -o b.mc -o b.cells --census c.csv --stats s.csv --stats-columns density,bounds --force";
        assert_eq!(sandbox.run(&format!("a.rle -n 0 --region -1,-1,4,4 --engine {engine} {outputs}"))["population"], 7);
        for name in ["b.rle", "b.mc", "b.cells"] {
            assert_eq!(sandbox.run(&format!("{name} -n 0"))["digest"], sandbox.run("block -n 0")["digest"], "{name}");
        }
        assert!(sandbox.read("c.csv").ends_with("count\nxs4_33,Block,1\n,unsettled,0\n"));
        assert!(sandbox.read("s.csv").ends_with("\n0,4,0.25,0,0,2,2\n"));
    }
    assert!(sandbox.notices("run a.rle --region 0,0,2,2 -o a.tlife").contains("holds the whole world"));
}

#[test]
fn a_flag_with_no_effect_is_refused_or_gets_a_notice() {
    let sandbox = Sandbox::new();
    sandbox.run("glider -o open.tlife");
    for (arguments, cause) in
        [("glider --checkpoint 5 -o a.rle", "--checkpoint needs"), ("open.tlife -g 64", "--topology wrap")]
    {
        assert!(sandbox.refusal(&format!("run {arguments}")).contains(cause), "{arguments}");
    }
    for flags in [
        "--size 9x9",
        "--zoom 2",
        "--to-region 0,0,9,9",
        "--follow",
        "--alive-colour red",
        "--dead-colour red",
        "--exposure 2",
        "--trails 3",
        "--water",
        "--fps 5",
        "--delay 5",
        "--number-by frame",
        "--force",
        "--region 0,0,9,9",
        "--seed 1",
        "--adapter x --engine cpu",
        "--adapter-index 0 --engine hashlife",
        "--threads 2 --engine reference",
        "--rgb 1,2,3 --scheme black",
        "--grid-size 9 --topology open",
    ] {
        let flag = flags.split(' ').next().unwrap();
        assert!(
            sandbox.notices(&format!("run glider {flags}")).starts_with(&format!("note: {flag} has no effect")),
            "{flags}"
        );
    }
    assert!(sandbox.notices("identify glider --scheme rainbow").contains("--scheme has no effect"));
    sandbox.write("config/teralife/config.toml", "trails = 5\ncheckpoint = 60");
    assert_eq!(sandbox.notices("run glider"), "");
}

#[test]
fn the_report_has_a_soups_symmetry_and_palette_also_after_a_resume() {
    let sandbox = Sandbox::new();
    for (palette, spelled) in [("Ocean", "ocean"), ("red,#ff8800", "#ff0000,#ff8800")] {
        for world in [format!("-g 20 --symmetry D4_+4 --palette {palette} -o a.tlife --force"), "a.tlife".into()] {
            let report = sandbox.run(&world);
            assert_eq!((report["symmetry"].as_str(), report["palette"].as_str()), (Some("D4_+4"), Some(spelled)));
        }
    }
}
