//! The public rule, which hides the kinds that there are.

use std::fmt;
use std::str::FromStr;

use teralife_core::error::Error;
use teralife_core::rule;

/// A rule, parsed from one of Golly's notations or from a name, and displayed as Golly spells it. Cloning it is cheap.
///
/// ```
/// for (text, spelling) in [("HighLife", "B36/S23"), ("b2cekin_s12", "B2-a/S12"), ("B2/S345/C4", "345/2/4")] {
///     assert_eq!(text.parse::<teralife::Rule>()?.to_string(), spelling);
/// }
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Rule(pub(super) rule::Rule);

impl Rule {
    /// Conway's rule, `B3/S23`.
    pub const LIFE: Self = Self(rule::Rule::LIFE);
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
