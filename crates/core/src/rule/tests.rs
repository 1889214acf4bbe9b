use super::names::NAMED_RULES;
use super::*;
use crate::testing::{random_rule, seeds};

const LIFE_MAP: &str = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn canonical(text: &str) -> String {
    let (rule, grid) = Rule::parse_with_grid(text).unwrap();
    rule.spelled_with(grid.unwrap_or_default())
}

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

#[test]
fn every_spelling_has_one_canonical_form() {
    let life = ["B3/S23", "b3s23", "23/3", "S23/B3", "s32b3", "Life", " B3 / S23 ", "B3_S23", "B3/23", "Conway’s Life"];
    for text in life.into_iter().chain(["3/S23", "23/B3", "B3/S23:", "B3/S23:T0", "B3/S2aceikn3", "B3/S2-3"]) {
        assert_eq!(canonical(text), "B3/S23", "{text}");
    }
    for (text, expected) in [
        ("HighLife", "B36/S23"),
        ("DayAndNight", "B3678/S34678"),
        ("/2", "B2/S"),
        ("bs", "B/S"),
        ("B2nic/S", "B2cin/S"),
        ("b2ceikn_s12", "B2-a/S12"),
        ("B4-qjrtwz/S", "B4aceikny/S"),
        ("B2-aceikn3/S1-c", "B3/S1e"),
        ("34/2h", "B2/S34H"),
        ("b2s013v", "B2/S013V"),
        ("w 022", "W22"),
        ("mapAAD//x==", "MAPAAD//w"),
        ("Life:t3", "B3/S23:T3,3"),
        ("23/3:P20, 14", "B3/S23:P20,14"),
        ("Life:t0,9", "B3/S23:T0,9"),
        ("Life:T30+35,20", "B3/S23:T30+5,20"),
        ("Life:T30,20-40", "B3/S23:T30,20"),
        ("Life:k10,20", "B3/S23:K10,20*"),
        ("Life:K10*-3,20", "B3/S23:K10*+1,20"),
        ("Life:K11*+1,20", "B3/S23:K11*,20"),
        ("Life:c5", "B3/S23:C5,5"),
        ("Life:s5", "B3/S23:S5"),
    ] {
        assert_eq!(canonical(text), expected, "{text}");
    }
    for (name, spelling) in NAMED_RULES {
        assert_eq!(canonical(name), *spelling);
    }
}

#[test]
fn any_rule_reads_back_from_its_spelling() {
    for original in seeds(300).map(|mut random| random_rule(&mut random)) {
        assert_eq!(rule(&original.to_string()), original);
    }
}

#[test]
fn hensels_letters_name_each_arrangement_once() {
    let mut squares: Vec<usize> = vec![0, 0o757];
    for (_, square) in (0..=8).flat_map(hensel::letters) {
        let mut images = hensel::images(square).to_vec();
        images.sort_unstable();
        images.dedup();
        squares.extend(images);
    }
    squares.sort_unstable();
    assert_eq!(squares, (0..SQUARES).filter(|square| square & CENTRE == 0).collect::<Vec<_>>());
}

#[test]
fn the_hexagonal_letters_name_each_arrangement_once() {
    for (count, arrangements) in [(2, [6, 6, 3]), (3, [12, 6, 2]), (4, [6, 6, 3])] {
        let squares = |letters: &str| {
            let table = crate::testing::two_state(&format!("B{count}{letters}/SH")).table;
            (0..SQUARES).filter(|&square| square & 0o104 == 0 && table.lives(square)).count()
        };
        assert_eq!(["m", "o", "p"].map(squares), arrangements);
        assert_eq!(canonical(&format!("B{count}mop/SH")), format!("B{count}/SH"));
    }
    // North-west and north are side by side, and north and south opposite.
    assert!(
        crate::testing::two_state("B2o/SH").table.lives(0o003)
            && crate::testing::two_state("B2p/SH").table.lives(0o202)
    );
}

#[test]
fn a_tree_gives_what_its_definition_does() {
    let trees = VonNeumann::ALL.map(VonNeumann::tree);
    for mut random in seeds(5) {
        let Rule::Investigator(base) = random::random_investigator(&mut random).unwrap() else { panic!() };
        let tree = investigator::tree(base);
        for _ in 0..100_000 {
            let mut square =
                |states: u16| std::array::from_fn(|_| random.u16(..states) as u8 >> (random.u8(..3) / 2 * 4));
            let cells = square(investigator::STATES);
            assert_eq!(tree.next(cells), investigator::next(base, cells));
            for (form, tree) in VonNeumann::ALL.iter().zip(&trees) {
                let cells = square(form.states());
                assert_eq!(tree.next(cells), form.next(cells));
            }
        }
    }
}

#[test]
fn investigators_cells_kill_give_birth_and_count() {
    for (square, next) in [
        ([4, 1, 1, 0, 0, 0, 0, 0, 0], 1),
        ([5, 1, 1, 0, 0, 0, 0, 0, 0], 0),
        ([3, 1, 1, 0, 1, 0, 0, 0, 0], 0),
        ([9, 0, 0, 0, 0, 0, 0, 0, 0], 1),
        ([15, 4, 4, 0, 0, 0, 0, 0, 0], 0),
        ([15, 4, 1, 0, 0, 0, 0, 0, 0], 1),
        ([17, 1, 0, 0, 1, 0, 0, 0, 0], 0),
        ([18, 1, 0, 0, 1, 0, 0, 0, 0], 1),
        ([1, 1, 1, 0, 19, 0, 0, 0, 0], 20),
    ] {
        assert_eq!(investigator::next(TwoStateRule::LIFE, square), next, "{square:?}");
    }
}

#[test]
fn a_rule_file_names_its_states() {
    let text = "@NAMES\n1 live  wire # a comment\n7 too high\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none";
    let rule = Rule::from_file("Named", text, 1, RuleSource::Attached, &Ledger::new(u64::MAX)).unwrap();
    assert_eq!([1, 2].map(|state| rule.state_name(state)), [Some("live  wire".into()), None]);
}

#[test]
fn other_spellings_of_life_step_as_life_does() {
    for text in [LIFE_MAP, "AntiLife"] {
        assert_eq!(crate::testing::two_state(text).tables_from(0), [Table::LIFE; 2]);
    }
    assert_eq!(canonical(LIFE_MAP), LIFE_MAP);
    assert_eq!(
        crate::testing::two_state("B03/S23").tables_from(7),
        [crate::testing::two_state("B56/S58").table, crate::testing::two_state("B1245678/S0145678").table]
    );
}

#[test]
fn an_error_points_at_the_wrong_character() {
    for (text, cause) in [
        ("B3/S239", "'9' at character 7, but a cell has only 8 neighbours"),
        ("B2/S35V", "'5' at character 6, but a cell has only 4"),
        ("B1a/S", "'a' at character 3, but 1 takes only the letters ce"),
        ("B3 / S2-i34x", "'x' at character 12"),
        ("B8c/S", "8 takes no letters"),
        ("B2-a2c/S", "'2' at character 5"),
        ("B3/S2,3", "',' at character 6"),
        ("B3/B23", "'B' at character 4"),
        ("В3/S23", "'В' at character 1"),
        ("B3/S2é", "'é' at character 6"),
        ("B2H/S34", "'H' at character 3, but an H or a V comes last"),
        ("W23", "'2' at character 2, but the number after W must be even"),
        ("W22x", "'x' at character 4"),
        ("MAPAA-AAA", "'-' at character 6"),
        ("MAPAAAAA", "5 characters after MAP"),
        ("Life:Q5", "'Q' at character 6"),
        ("Life:T5*,5", "'*' at character 8"),
        ("Life:K5*,5*", "'*' at character 11"),
        ("Life:K6+1,5*", "'+' at character 8"),
        ("Life:T6+1,5+1", "'+' at character 12"),
        ("Life:T0,5+1", "'+' at character 10"),
        ("Life:T6+1,0", "'0' at character 11"),
        ("Life:C0,5", "'0' at character 7"),
        ("Life:T5x5", "'x' at character 8"),
        ("Life:T5,", "ends too soon"),
        ("Life:S5,6", "square"),
        ("Life:T2,9", "2×9"),
        ("Life:T99999999999999999999", "too large"),
        ("345/2/257", "'2' at character 7"),
        ("R5,M1,S3..4,B3..4", "'M' at character 4"),
        ("R1,C0,M0,S4..3,B3..3", "'3' at character 14"),
        ("R1,C2,S2,B10", "above the 9 cells"),
        ("R1,C2,S2,B3,N@F", "1 digits after N@, and its range needs 2"),
        ("R1,C3,S2,B3,NW111101111,01", "2 weights for its 3 states"),
        ("R1,C2,S2,B3,NQ", "'Q' at character 14"),
        ("B2a/SH", "2 takes only the letters mop"),
        ("HighLief", "\"HighLife\""),
        ("", "as in B3/S23"),
    ] {
        let message = Rule::parse_with_grid(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn rules_of_many_states_are_spelled_as_in_golly() {
    for (spelling, others) in [
        ("345/2/4", &["B2/S345/4", "B2/S345/C4", "b2/s345/g4", "g4b2s345", "S345/B2/C4", "Star Wars"][..]),
        ("/2/3", &["B2/S/3", "BriansBrain"]),
        ("2-a34/2ek3/5", &["B2ke3/S2-a34/C5"]),
        ("34/2/256H", &["B2/S34/C256H", "B2/S34H/C256"]),
        ("13/2/3V", &["b2/s13/3v"]),
        ("MAPAAAGZg/3", &["MAPAAAGZg==/3"]),
        ("B3/S23", &["23/3/2"]),
        ("LifeHistory", &["B3/S23History", "lifehistory", "23/3History"]),
        ("B2/S34HSuper", &["34/2hsuper"]),
        ("B36/S23Super", &["HighLifeSuper"]),
        ("WireWorld", &["wireworld"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["Bosco's Rule", "5,34,45,34,58", "r5, c2, m1, s34..58, b34..45, nm"]),
        ("R2,C2,S6-9,12,B7-8", &["R2,C0,S12,6-7,8,9,B7-8,NM"]),
        ("R3,C4,S,B7,NC", &[]),
        ("B2o/S2m34H", &["b2-mps2-op3mop4h"]),
        ("2m/2o3mo/3H", &["B2o3-p/S2m/C3H"]),
        ("LifeInvestigator", &["B3/S23investigator"]),
        ("Nobili32", &["nobili32", "JvN-32"]),
    ] {
        for text in others.iter().chain([&spelling]) {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), spelling);
            assert_eq!(text.parse::<Rule>().unwrap(), spelling.parse().unwrap());
        }
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (text, cause) in [
        ("345/02/4", "B0"),
        ("345/2/4History", "History needs a two-state rule"),
        ("B0/S2Investigator", "B0"),
        ("B456/S34LE", "triangular"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus"),
        ("Nothing", "unknown"),
        ("B2a/S2V", "letters"),
        ("R501,C0,M1,S34..58,B34..45,NM", "from 1 to 500"),
        ("R251,C2,S,B,NL", "at most 250"),
        ("R129,C2,S,B,NG", "at most 128"),
        ("R2,C3,S6-9,B0-8", "B0, which is not supported with more than two states"),
        ("R2,C2,M1,S6..9,B0..8,NM", "write M0"),
        ("R1,C2,S2,B0,NW111101119", "negative weights"),
        ("R1,C2,S2,B8,NW111101111,10", "weights for the states"),
    ] {
        let message = Rule::parse_with_grid(text).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("not supported"), "{text}: {message}");
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let symbols: Vec<char> = "BSbs/_-0123489aceiwhvWé :TKPC,*+=@#Lmo".chars().collect();
    for mut random in seeds(20_000) {
        let start = ["", "", "B3/S", "MAP", "Life:", "3/2/", "R2,C2,S", "R1,C2,S,B0,N"][random.usize(..8)];
        let rest: String = (0..random.usize(..9)).map(|_| symbols[random.usize(..symbols.len())]).collect();
        match Rule::parse_with_grid(&format!("{start}{rest}")) {
            Ok((rule, grid)) => assert!(Rule::parse_with_grid(&rule.spelled_with(grid.unwrap_or_default())).is_ok()),
            Err(error) => assert!(error.is_bad_input()),
        }
    }
}

#[test]
fn two_slashes_mean_no_births_unless_a_letter_follows() {
    for (text, spelled) in [("5/B/24", "5//24"), ("23//3", "23//3"), ("//3", "//3"), ("B3//S23", "B3/S23")] {
        assert_eq!(text.parse::<Rule>().unwrap().to_string(), spelled);
    }
}

#[test]
fn a_capital_c_with_no_slash_before_it_is_ambiguous() {
    assert!("B2/S345C4".parse::<Rule>().unwrap_err().to_string().contains("write /C4 for states"));
    assert_eq!("B2CE/S3C4".parse::<Rule>().unwrap().to_string(), "B2ce/S3c4");
}

#[test]
fn the_icon_of_one_of_von_neumanns_arrows_has_its_head_where_it_points() {
    use crate::colour::Rgb;
    let rule: Rule = "JvN29".parse().unwrap();
    let icons = rule.icons().unwrap().for_side(32.0);
    // A barb of the arrow to the east, north, west and south.
    let barbs = [[0.56, 0.2], [0.2, 0.44], [0.44, 0.2], [0.2, 0.56]];
    for state in 9..=24 {
        let heading = usize::from(state - 9) % 4;
        let is_drawn = |heading: usize| icons.at(state, barbs[heading % 4].into(), Rgb::RED).1 > 0;
        assert!(is_drawn(heading) && !is_drawn(heading + 2), "state {state}");
    }
}
