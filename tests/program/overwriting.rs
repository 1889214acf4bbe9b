//! No output destroys anything, unless `--force` says so.

use crate::sandbox::Sandbox;

#[test]
fn a_file_is_replaced_only_by_one_of_its_kind() {
    let sandbox = Sandbox::new();
    let outputs =
        "-o a.rle -o a.mc.gz -o a.txt -o a.cells -o a.lif -o a.npy -o a.png -o a.gif -o a.apng --census a.csv";
    sandbox.run(&format!("acorn -n 1 {outputs} -o a.tlife --stats s.csv"));
    sandbox.run(&format!("glider -n 1 {outputs}"));
    sandbox.write("letter.txt", "Dear Ann,\nthe gun works.\n");
    sandbox.write("world.rle", std::fs::read(sandbox.path("a.tlife")).unwrap());
    for (output, kind) in [
        ("--census a.tlife", "a world file"),
        ("--census a.rle", "a pattern"),
        ("--census s.csv", "statistics"),
        ("--stats a.csv", "does not start with"),
        ("-o letter.txt", "other kind"),
        ("-o world.rle", "a world file"),
    ] {
        let path = sandbox.path(output.split(' ').next_back().unwrap());
        let before = std::fs::read(&path).unwrap();
        assert!(sandbox.refusal(&format!("run acorn {output}")).contains(kind), "{output}");
        assert_eq!(std::fs::read(&path).unwrap(), before);
        sandbox.run(&format!("acorn {output} --force"));
        assert_ne!(std::fs::read(&path).unwrap(), before);
    }
}

#[test]
fn the_pattern_is_never_replaced_by_less() {
    let sandbox = Sandbox::new();
    sandbox.write("marks.rle", "x = 3, y = 1, rule = LifeHistory\n3C!");
    sandbox.write("two.rle", "x = 3, y = 1\n3o!\nx = 2, y = 2\n2o$2o!");
    sandbox.write("rle.txt", "x = 3, y = 1, rule = B36/S23\n3o!");
    sandbox.run("marks.rle -n 0 -o marks.tlife -o a.png -o a.cells");
    for (name, flags) in [
        ("marks.tlife", "--scheme hybrid"),
        ("marks.rle", "--scheme rgb"),
        ("marks.rle", "--region 0,0,1,1"),
        ("two.rle", ""),
        ("rle.txt", ""),
        ("a.png", ""),
    ] {
        assert!(sandbox.refusal(&format!("run {name} {flags} -o {name}")).contains("is the pattern"), "{name} {flags}");
    }
    for name in ["marks.tlife", "marks.rle", "a.cells", "two.rle --force"] {
        sandbox.run(&format!("-o {name} {}", name.split(' ').next().unwrap()));
    }
}

#[test]
fn a_pattern_under_b0_keeps_its_parity_or_is_refused() {
    let sandbox = Sandbox::new();
    let world = "-g 20 --topology open --rule B03/S23 --seed 1";
    for name in ["a.lif", "a.cells", "a.txt", "a.npy", "b%d.lif"] {
        assert!(sandbox.refusal(&format!("run {world} -n 3 -o {name}")).contains("odd generation"), "{name}");
    }
    assert!(sandbox.notices(&format!("run {world} -n 4 -o a.lif")).contains("the generation; a .tlife file can"));
    assert_eq!(sandbox.run(&format!("{world} --for 50ms -o a.lif"))["generation"].as_u64().unwrap() % 2, 0);
    sandbox.run(&format!("{world} -n 3 -o a.rle"));
    assert!(sandbox.notices("patterns save odd a.rle").contains("its generation, 3"));
    assert_eq!(sandbox.run("odd -n 7")["population"], sandbox.run(&format!("{world} -n 10"))["population"]);
}

#[cfg(windows)]
#[test]
fn an_output_whose_old_file_is_open_elsewhere_gets_another_name() {
    use std::os::windows::fs::OpenOptionsExt;

    const OTHERS_MAY_ONLY_READ: u32 = 1;
    let sandbox = Sandbox::new();
    sandbox.run("glider -n 0 -o a.rle");
    let _viewer =
        std::fs::File::options().read(true).share_mode(OTHERS_MAY_ONLY_READ).open(sandbox.path("a.rle")).unwrap();
    let output = sandbox.command("run acorn -n 0 -o a.rle").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the new one is a-2.rle"), "{output:?}");
    assert_eq!(["a.rle", "a-2.rle"].map(|name| sandbox.run(&format!("{name} -n 0"))["population"].take()), [5, 7]);
}
