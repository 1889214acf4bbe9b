use crate::sandbox::Sandbox;

const CONFIG: &str = "config/teralife/config.toml";

#[test]
fn settings_beat_defaults_and_lose_to_files_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "grid-size = 20\ntopology = 'closed'\nrule = 'B36/S23'\nrgb = [1, 2, 3]\ngenerations = 7\nrandom = 0.3\nrenderer = 'terminal'");
    sandbox.write("ruled.rle", "x = 2, y = 2, rule = B3/S23\n2o$2o!");
    let facts = |arguments: &str| {
        let report = sandbox.run(arguments);
        ["generation", "rule", "topology", "scheme"].map(|key| report[key].to_string().replace('"', "")).join(" ")
    };
    assert_eq!(facts(""), "7 B36/S23 closed rgb");
    assert_eq!(facts("xs4_33"), "7 B36/S23 open rgb");
    assert_eq!(facts("ruled.rle"), "7 B3/S23 open rgb");
    assert_eq!(facts("--until 2 --rule Seeds --topology wrap --scheme black"), "2 B2/S wrap black");
    sandbox.write("other.toml", "");
    assert_eq!(facts("block --config other.toml"), "100 B3/S23 open black");
}

#[test]
fn settings_read_the_same_however_they_are_saved() {
    let sandbox = Sandbox::new();
    let text = "# Café\n  scheme = \"Rainbow\"  \nalive-color = 'Bright Green'\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16,
    ] {
        sandbox.write(CONFIG, bytes);
        assert_eq!(sandbox.run("block")["scheme"], "rainbow");
    }
}

#[test]
fn a_wrong_setting_is_named_before_anything_runs() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("alive_colour = 'red'", "unknown key \"alive_colour\"; did you mean \"alive-colour\"?"),
        ("[colours]\nalive = 'red'", "unknown key \"colours\""),
        ("dead-colour = 'puce'", "puce"),
        ("\ndelay = soon", "line 2"),
    ] {
        sandbox.write(CONFIG, text);
        for command in ["run -o a.png", "-r terminal"] {
            let message = sandbox.refusal(command);
            assert!(message.contains("config.toml") && message.contains(cause), "{message}");
        }
    }
    assert!(sandbox.refusal("run --config missing.toml").contains("missing.toml"));
}

#[test]
fn a_rule_that_has_gone_is_named_with_its_file_and_a_flag_gets_past_it() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "rule = 'Gone'");
    assert!(sandbox.refusal("run -g 9").contains("config.toml: rule \"Gone\""));
    assert_eq!(sandbox.run("-g 9 --rule Life")["rule"], "B3/S23");
}
