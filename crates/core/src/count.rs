//! Whole numbers as people type and read large ones.

use crate::error::{Error, Result, shortened};

/// Reads `1000000`, `1,000,000`, `1_000_000`, `1e6`, `2.5e6` or `2^20`.
pub fn parse_count(text: &str) -> Result<u64> {
    let text = text.trim();
    let count = match (text.split_once('^'), text.split_once(['e', 'E'])) {
        (Some((base, exponent)), _) => power(base, exponent),
        (_, Some((digits, exponent))) => exponent.parse().ok().and_then(|exponent| scaled(digits, exponent)),
        _ => scaled(text, 0),
    };
    let expected = "a whole number from 0 to 2^64 − 1, such as 1000, 1,000, 1e6 or 2^40";
    count.ok_or_else(|| Error::Invalid(format!("{:?} is not {expected}", shortened(text))))
}

/// Writes `1,000,000`.
pub fn grouped(count: u128) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

fn power(base: &str, exponent: &str) -> Option<u64> {
    base.trim().parse::<u64>().ok()?.checked_pow(exponent.trim().parse().ok()?)
}

/// `digits` times ten to the `exponent`, if that is whole.
fn scaled(digits: &str, exponent: u32) -> Option<u64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    // In much of the world, 1.000 is a thousand.
    if exponent == 0 && fraction.len() == 3 {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let number: u64 = (without_grouping(whole)? + fraction).parse().ok()?;
    number.checked_mul(10u64.checked_pow(exponent.checked_sub(fraction.len() as u32)?)?)
}

/// Only groups of three are taken, because 1,5 may be one and a half.
fn without_grouping(digits: &str) -> Option<String> {
    let groups: Vec<&str> = digits.split([',', '_']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    (is_grouped || (groups.len() == 1 && !digits.is_empty())).then(|| groups.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_in_every_spelling() {
        for text in ["1000000", " 1,000,000 ", "1_000_000", "1e6", "1E+6", "0.1e7", "1,000e3", "10^6", "1000000.0"] {
            assert_eq!(parse_count(text).unwrap(), 1_000_000, "{text}");
        }
        assert_eq!(parse_count("2^63").unwrap(), 1 << 63);
        assert_eq!(parse_count("1.8446744073709551615e19").unwrap(), u64::MAX);
    }

    #[test]
    fn what_is_no_whole_number_or_could_be_another_is_refused() {
        for text in ["", "-1", "1.5", "1,5", "1.000", "10,00", "1e-3", "1.25e1", "2^64", "1e20", "e6", "2^", "."] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }
}
