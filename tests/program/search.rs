//! `teralife search`, and the soups that it names.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Running, Sandbox, eventually};

fn search(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.stdout(&format!("search --json {arguments}"))).unwrap()
}

#[test]
fn a_rare_object_leads_back_to_its_soup() {
    let sandbox = Sandbox::new();
    let report = search(&sandbox, "--root k_teralife --soups 1000 --census found.csv --haul found.haul");
    assert_eq!((&report["soups"], &report["objects"]), (&json!(1000), &json!(21_940)));
    let pulsar = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
    let row = json!({ "apgcode": pulsar, "name": "Pulsar", "count": 1, "seeds": ["k_teralife217"] });
    assert_eq!(report["census"].as_array().unwrap().last(), Some(&row));
    assert!(sandbox.read("found.csv").ends_with(&format!("\n{pulsar},Pulsar,1,k_teralife217\n")));
    let header =
        "@MD5 1c295d521acbf0ef4d78cb1c1ada46f7\n@ROOT k_teralife\n@RULE b3s23\n@SYMMETRY C1\n@NUM_SOUPS 1000\n";
    assert!(sandbox.read("found.haul").contains(header) && sandbox.read("found.haul").ends_with(" 217\n"));

    sandbox.run("--soup k_teralife217 --until settled --census ash.csv");
    assert!(sandbox.read("ash.csv").contains(pulsar));
    let digest = |soup: &str| sandbox.run(&format!("{soup} -n 9"))["digest"].clone();
    assert_eq!(digest("--soup k_a1 --symmetry D8_1"), digest("soup:D8_1:k_a1"));
    assert_eq!(digest("--soup soup:8x32:k_a1"), digest("soup:8x32:k_a1"));
    assert!(sandbox.stdout("identify --soup k_teralife3").contains("settles"));
}

#[test]
fn a_search_that_is_killed_goes_on_where_its_haul_ends() {
    for flags in ["--haul kept.haul", ""] {
        let sandbox = Sandbox::new();
        let mut endless = sandbox.command(&format!("search --root k_a --threads 1 --census so-far.csv {flags}"));
        let running = Running(endless.stderr(Stdio::null()).spawn().unwrap());
        eventually(|| sandbox.path("so-far.csv").exists());
        drop(running);

        let done = search(&sandbox, &format!("--root k_a --for 0s {flags}"))["soups"].as_u64().unwrap();
        assert!(done > 0);
        let resumed = search(&sandbox, &format!("--root k_a --soups {} {flags}", done + 50));
        assert_eq!(resumed["census"], search(&Sandbox::new(), &format!("--root k_a --soups {}", done + 50))["census"]);
        // A shorter search is not cut from the longer one.
        assert_eq!(search(&sandbox, "--root k_a --soups 1")["soups"], 1);
    }
}

#[test]
fn a_haul_gives_the_flags_that_are_left_out_however_it_was_saved() {
    let sandbox = Sandbox::new();
    for rule in ["B3/S2-i34q", "B2/S34H", "B3/S23", "B2/S013V"] {
        let flags = format!("--root k_b --rule {rule} --symmetry c2_4");
        _ = std::fs::remove_file(sandbox.path("a"));
        search(&sandbox, &format!("{flags} --soups 4 --haul a"));
        sandbox.write("a", format!("\u{feff}{}", sandbox.read("a").replace('\n', " \r\n")));
        let (resumed, whole) =
            (search(&sandbox, "--soups 8 --haul a"), search(&sandbox, &format!("{flags} --soups 8")));
        assert_eq!((&resumed["rule"], &resumed["census"]), (&json!(rule), &whole["census"]));
    }
}

#[test]
fn what_cannot_be_searched_or_would_lose_a_file_is_refused() {
    let sandbox = Sandbox::new();
    search(&sandbox, "--root k_a --soups 20 --haul a.haul");
    let haul = sandbox.read("a.haul");
    sandbox.write("cut.haul", &haul[..haul.len() / 3]);
    sandbox.write("short.haul", &haul[..haul.len() - 40]);
    sandbox.write("other.haul", haul.replace("k_a", "k_b"));
    sandbox.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
    for (arguments, cause) in [
        ("search --rule B03/S23", "no B0"),
        ("search --rule WireWorld", "two states"),
        ("search --root a,b", "cannot be a root"),
        ("search --symmetry C2", "C2_1, C2_2"),
        ("search --root k_b --haul a.haul", "another search, of k_a"),
        ("search --symmetry D8_1 --haul a.haul", "another search"),
        ("search --soups 10 --haul a.haul", "20 soups already"),
        ("search --haul cut.haul", "not a whole one"),
        ("search --haul short.haul", "short.haul"),
        ("search --haul other.haul", "not that of its root"),
        ("search --haul glider.rle", "no haul"),
        ("search --haul nowhere/a.haul", "cannot be written"),
        ("search --census glider.rle", "is a pattern"),
        ("search --census b --haul b", "of its own"),
        ("run a.haul", "haul"),
        ("run soup:", "needs a seed"),
        ("run --soup k_a1 --symmetry D8", "D8_1"),
        ("run glider --soup k_a1", "cannot be used with"),
    ] {
        let message = sandbox.refusal(arguments);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(sandbox.read("a.haul"), haul);
}
