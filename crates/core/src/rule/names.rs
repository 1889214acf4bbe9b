//! The rules that go by name.

pub const WIREWORLD: &str = "WireWorld";

/// Each name with its rule as Golly spells it. Where a rule has several, the usual one comes first.
pub const NAMED_RULES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("AntiLife", "B0123478/S01234678"),
    ("Assimilation", "B345/S4567"),
    ("Banks-I", "B3e4ejr5cinqy6-ei78/S012-e3-ajk4-akqw5-ajk6-e78"),
    ("Banks-III", "B2ce3e4jr5cin6-en7c8/S012-ac3-cn4-eikny5-kr67c8"),
    ("Coagulations", "B378/S235678"),
    ("Coral", "B3/S45678"),
    ("Day & Night", "B3678/S34678"),
    ("Diamoeba", "B35678/S5678"),
    ("DotLife", "B3/S023"),
    ("DryLife", "B37/S23"),
    ("EightLife", "B3/S238"),
    ("Flock", "B3/S12"),
    ("Fredkin", "B1357/S02468"),
    ("Gnarl", "B1/S1"),
    ("HighLife", "B36/S23"),
    ("HoneyLife", "B38/S238"),
    ("Just Friends", "B2-a/S12"),
    ("LeapLife", "B2n3/S23-q"),
    ("Life without Death", "B3/S012345678"),
    ("LongLife", "B345/S5"),
    ("LowDeath", "B368/S238"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("Pseudo Life", "B357/S238"),
    ("Replicator", "B1357/S1357"),
    ("Seeds", "B2/S"),
    ("Serviettes", "B234/S"),
    ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    ("Stains", "B3678/S235678"),
    ("tlife", "B3/S2-i34q"),
    ("Walled Cities", "B45678/S2345"),
    ("Banners", "2367/3457/5"),
    ("Bloomerang", "234/34678/24"),
    ("Brian's Brain", "/2/3"),
    ("Caterpillars", "124567/378/4"),
    ("Fireworks", "2/13/21"),
    ("Frogs", "12/34/3"),
    ("Lava", "12345/45678/8"),
    ("Star Wars", "345/2/4"),
    ("Sticks", "3456/2/6"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    (WIREWORLD, WIREWORLD),
    ("JvN29", "JvN29"),
    ("Nobili32", "Nobili32"),
    ("JvN-32", "Nobili32"),
    ("Hutton32", "Hutton32"),
    ("modJvN-32", "Hutton32"),
];

/// Case, blanks and punctuation do not matter in a name.
fn key(name: &str) -> String {
    let is_ignored = |symbol: char| symbol.is_whitespace() || "-_'’".contains(symbol);
    name.to_lowercase().replace('&', "and").replace(is_ignored, "")
}

pub fn rule_named(name: &str) -> Option<&'static str> {
    // Only a hyphen between two words is punctuation. LifeViewer has a rule called `Conway--`.
    if name.split('-').any(|part| part.trim().is_empty()) {
        return None;
    }
    let name = key(name);
    NAMED_RULES.iter().find(|(known, _)| key(known) == name).map(|&(_, rule)| rule)
}

/// The name that this one may be a slip for.
pub fn nearest(name: &str) -> Option<&'static str> {
    let name = key(name);
    let is_near = |known: &str| name.len() < 2 * known.len() && strsim::damerau_levenshtein(&key(known), &name) == 1;
    NAMED_RULES.iter().map(|&(known, _)| known).find(|known| is_near(known))
}
