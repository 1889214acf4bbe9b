use super::*;
use crate::rule::Rule;

fn rule(text: &str) -> std::sync::Arc<RangeRule> {
    let Ok(Rule::Range(rule)) = text.parse() else { panic!("{text}") };
    rule
}

/// The weights as rows of digits, with a letter for a negative one.
fn drawn(rule: &RangeRule) -> String {
    let across = -(rule.reach() as i64)..=rule.reach() as i64;
    let symbol = |weight: i32| match weight {
        0 => ".".into(),
        ..0 => char::from(b'a' + (-1 - weight) as u8).to_string(),
        _ => weight.to_string(),
    };
    let row = |y: i64| across.clone().map(|x| symbol(rule.weight(Point::new(x, y)))).collect::<String>();
    across.clone().map(row).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_neighbourhood_has_its_shape() {
    for (range, spelling, weights) in [
        (2, "N", "..1.. .111. 11111 .111. ..1.."),
        (2, "C", ".111. 11111 11111 11111 .111."),
        (3, "2", "...1... .11111. .11111. 1111111 .11111. .11111. ...1..."),
        (2, "B", ".1.1. 1.1.1 .111. 1.1.1 .1.1."),
        (2, "D", "1.1.1 .1.1. 1.1.1 .1.1. 1.1.1"),
        (2, "+", "..1.. ..1.. 11111 ..1.. ..1.."),
        (2, "X", "1...1 .1.1. ..1.. .1.1. 1...1"),
        (2, "*", "1.1.1 .111. 11111 .111. 1.1.1"),
        (2, "#", ".1.1. 11111 .111. 11111 .1.1."),
        (2, "H", "111.. 1111. 11111 .1111 ..111"),
        (2, "A", "1.1.. .11.. 11111 ..11. ..1.1"),
        (2, "3", "..1.. ..1.. 111.. ...1. ....1"),
        (1, "L", "..... 11111 11111 .111. ....."),
        (1, "G", "121 242 121"),
        (1, "@C9H", "11. .11 ..1"),
        (1, "W12309A004", "123 .ab ..4"),
        (1, "W010203008182000004,1FL", "123 .ab ..4"),
    ] {
        let text = format!("R{range},C2,S,B,N{spelling}");
        assert_eq!(drawn(&rule(&text.to_lowercase())), weights, "{spelling}");
        assert_eq!(rule(&text.to_lowercase()).to_string(), text);
    }
}

#[test]
fn b0_gives_the_fates_of_the_two_state_rule() {
    for (hrot, plain) in
        [("R1,C2,S1,B0-1,7", "B017/S1"), ("R1,C2,S0-4,6-8,B0-4,7-8", "AntiLife"), ("R1,C2,S,B0", "B0/S")]
    {
        for generation in 0..2 {
            let fates = rule(hrot).fates_at(generation);
            let counts = crate::testing::two_state(plain).table_at(generation).counts().unwrap();
            for (is_alive, neighbours) in (0..=8).flat_map(|neighbours| [(false, neighbours), (true, neighbours)]) {
                let count = neighbours as i32 + i32::from(is_alive);
                assert_eq!(fates.lives(is_alive, count), counts.lives(is_alive, neighbours), "{hrot}");
            }
        }
        assert_eq!(rule(hrot).alternates(), crate::testing::two_state(plain).alternates());
    }
}
