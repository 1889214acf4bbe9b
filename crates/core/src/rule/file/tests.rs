use super::*;
use crate::memory::Ledger;
use crate::rule::Rule;

fn read(text: &str) -> Result<Rule> {
    Rule::from_file("Test", text, 1, RuleSource::Attached, &Ledger::new(1 << 30))
}

fn next(rule: &Rule, square: [u8; 9]) -> u8 {
    let Rule::File(file) = &rule else { panic!("{rule} is no file") };
    file.tree.next(square)
}

const HEAD: &str = "@RULE Test\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:rotate4\n";

#[test]
fn the_first_transition_that_matches_decides_and_a_repeated_variable_is_bound() {
    let rule =
        read(&format!("{HEAD}var a={{2,3}}\nvar b={{a,1}}\n0,2,0,2,0,1\n0,a,0,a,0,a\n0,b,0,0,0,b\n100003")).unwrap();
    assert_eq!(next(&rule, [0, 2, 0, 0, 0, 0, 0, 2, 0]), 1);
    assert_eq!(next(&rule, [0, 0, 0, 3, 0, 3, 0, 0, 0]), 3);
    assert_eq!(next(&rule, [0, 0, 0, 3, 0, 2, 0, 0, 0]), 0);
    assert_eq!(next(&rule, [3, 0, 3, 1, 0, 0, 3, 0, 3]), 1);
    assert_eq!(next(&rule, [0, 0, 0, 0, 1, 0, 0, 0, 0]), 3);
    assert_eq!(next(&rule, [1, 1, 1, 1, 2, 1, 1, 1, 1]), 2);
}

#[test]
fn a_fault_gives_its_line_and_cause() {
    let tree = "@RULE Test\n@TREE\nnum_states=2\nnum_neighbors=4\n";
    for (text, expected) in [
        (format!("{HEAD}0,1,0,0,4,1"), "line 6: there is no state 4; the last is 3"),
        (format!("{HEAD}\n# none\n0,1,0,0,a,1"), "line 8: \"a\" is neither"),
        (format!("{HEAD}0,1,0,0,1"), "line 6: a transition in this neighborhood has 6 entries, not 5"),
        (format!("{HEAD}0,1,0,0,0,0,0,0,0,1"), "line 6: a transition in this neighborhood has 6 entries, not 10"),
        (format!("{HEAD}var a={{1,2}}\n0,1,0,0,0,a"), "line 7: the new state is the variable a"),
        (format!("{HEAD}var a={{}}"), "line 6: a variable needs"),
        (format!("{HEAD}010001\nn_states:5"), "line 7: a setting must come before"),
        (format!("{HEAD}000001"), "line 2: the rule fills empty space"),
        (format!("{HEAD}@COLORS\n1 0 0 256"), "line 7: red, green and blue"),
        (HEAD.replace(":4", ":257"), "line 3: n_states is a whole number from 2 to 256"),
        (HEAD.replace("vonNeumann", "Margolus"), "line 4: the neighborhood \"Margolus\" is not supported"),
        (HEAD.replace("rotate4", "rotate8"), "line 5: vonNeumann has no symmetries \"rotate8\""),
        (HEAD.replace("symmetries:rotate4", "010001"), "line 5: `symmetries:` must come before"),
        (format!("{HEAD}a={{0,1}}"), "line 6: a variable begins with var"),
        (format!("{HEAD}0,{{1,2}},0,0,0,1"), "line 6: a set of states needs a variable"),
        (format!("{HEAD}1abcd2"), "line 6: a transition in this neighborhood has 6 entries, with commas"),
        (tree.to_string(), "line 2: a @TREE begins with its three settings, and num_nodes"),
        (format!("{tree}1 0 0"), "line 2: a @TREE begins with its three settings, and num_nodes"),
        (format!("{tree}num_nodes=1\n1 0 2"), "line 6: there is no state 2"),
        (format!("{tree}num_nodes=2\n1 0 0\n2 0 1"), "line 7: 1 is not an earlier node of depth 1"),
        (format!("{tree}num_nodes=2\n1 0 0\n2 0"), "line 7: a node has its depth and 2 entries, not 1"),
        (format!("{tree}num_nodes=3\n1 0 0\n2 0 0"), "line 5: num_nodes is 3, and the tree has 2"),
        (format!("{tree}num_nodes=2\n1 0 0\n2 0 0"), "line 7: the last node is the root"),
        (format!("{tree}num_nodes=99999999"), "line 5: a tree may have 2^24 entries"),
        ("@RULE Test\n@COLORS\n".into(), "the rule file has no @TABLE"),
    ] {
        let message = read(&text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}\n{message}");
    }
}

#[test]
fn a_table_past_the_limit_is_refused_before_it_is_expanded() {
    let all: Vec<String> = (0..256).map(|state| state.to_string()).collect();
    let head = HEAD.replace(":4", ":256").replace("vonNeumann", "Moore");
    let text = format!("{head}var a={{{}}}\nvar b={{a}}\nvar c={{a}}\nvar d={{a}}\n1,a,a,b,b,c,c,d,d,0", all.join(","));
    assert!(
        read(&text).unwrap_err().to_string().starts_with("line 10: the table's variables and symmetries make more")
    );
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let text =
        format!("{HEAD}var a={{1,2}}\n0,a,0,0,0,a\n@COLORS\n0 0 255 255 0 0\n0 1 2 3 ground\n9 9 9 9\n@ICONS\nXPM\n");
    let plain = read(&text).unwrap();
    let colours = [[1, 2, 3], [0, 0, 255], [127, 0, 127], [255, 0, 0]].map(Rgb::new);
    assert_eq!(plain.state_colours().unwrap(), colours);
    for form in [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  # so\n\n\t"),
        text.replace(',', " , ").replace(':', " : "),
        text.replace("n_states", "N_States").replace("vonNeumann", "VonNeumann"),
    ] {
        let (Rule::File(found), Rule::File(expected)) = (read(&form).unwrap(), &plain) else { panic!() };
        assert!(found.tree == expected.tree && found.colours == colours, "{form}");
    }
}

#[test]
fn the_text_that_is_kept_gives_the_same_rule() {
    let text = format!("{HEAD}010001\n@RULE Other\nprose\n@ICONS#\nXPM\n@COLORS#\n1 2 3 4\n");
    let rule = read(&text).unwrap();
    let Rule::File(file) = &rule else { panic!("{rule}") };
    assert_eq!(read(&file.text).unwrap(), rule);
    assert_eq!(read(&text.replace("@ICONS#\nXPM\n", "")).unwrap(), rule);
}

#[test]
fn icons_are_read_by_size_and_a_damaged_set_is_left_out() {
    let grey = "XPM\n/* one */\n\"2 4 3 1\"\n\"# c #000000\"\n\"@ c #FFFFFFFFFFFF\" white\n\"- c #808080\"\n\"@#\"\n\"#-\"\n\"##\"\n\"@@\"\n";
    let coloured = "XPM\n\"1 1 1 2\"\n\"ab c #102030\"\n\"ab\"\n";
    let with = |icons: &str| read(&format!("{HEAD}010001\n@ICONS\n{icons}")).unwrap();
    let at = |rule: &Rule, side: f64, state: u8, place: [f64; 2]| {
        rule.icons().unwrap().for_side(side).at(state, place.into(), Rgb::RED)
    };
    let Rule::File(file) = with(&format!("{grey}{coloured}")) else { panic!() };
    let rule = &read(&file.text).unwrap();
    assert_eq!([[0.2, 0.2], [0.7, 0.2], [1.0, 1.0]].map(|place| at(rule, 8.0, 1, place).1), [255, 0, 128]);
    assert_eq!([2, 3].map(|state| at(rule, 8.0, state, [0.2, 0.7])), [(Rgb::RED, 255); 2]);
    assert_eq!(at(rule, 2.0, 3, [0.5, 0.5]), (Rgb::new([0x10, 0x20, 0x30]), 255));
    assert_eq!([[0.5, 0.5], [0.05, 0.05]].map(|place| at(&with("circles"), 8.0, 2, place).1), [255, 0]);
    for (whole, damaged) in
        [("2 4", "0 4"), ("2 4", "2 9999999999"), ("2 4", "2 1"), ("\"@@", "\"@?"), ("#808080", "#8é808")]
    {
        assert!(with(&grey.replace(whole, damaged)).icons().is_none(), "{damaged}");
    }
}
