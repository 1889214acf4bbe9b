use std::io::{self, Cursor, Read, Write};

use strum::VariantArray;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::error::{Error, Result};
use teralife_core::geometry::{Grid, GridSize, Point, Rect};
use teralife_core::gradient::Gradient;
use teralife_core::pattern::{Cell, CellFormat, Pattern};
use teralife_core::rule::Rule;
use teralife_core::task::Task;
use teralife_core::testing::{picture, plenty, random_pattern, random_rule, seeds};

use super::*;
use crate::document::SEVERAL_NOTICE;

fn open(bytes: impl Into<Vec<u8>>) -> Result<(Header, Pattern)> {
    let document = read(Cursor::new(bytes.into()), &Hints::default(), &plenty())?.into_document()?;
    Ok((document.header, document.cells.place(Grid::Open, &plenty())?))
}

fn cells(text: &str) -> Pattern {
    open(text).unwrap_or_else(|error| panic!("{text:?}: {error}")).1
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    let error = open(bytes).unwrap_err();
    assert!(error.is_bad_input(), "{error}");
    error.to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const GLIDERS: [&str; 21] = [
    "#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n#L .A$..A$3A\n",
    "#N Glider\n#C Née 1969\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "Look at this, x = wonderful!\n\nX=3,Y=3,Rule=b3/s23\nbo$2\nbo$3\no! and more\n",
    "x = 3 y = 3\n bo $ 2bo $\n#C in the middle\n3o",
    "#r 23/3\n#P 9 9\n#R 9 9\nx = 0, y = 0\n.A$2.A$3A!\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#BOARD 9x9\n#D Aged\n#L .A$..\n#L C$3B\n",
    "bo$2bo$\n3o!\n",
    "# description: Glider\n.O\n  *   # a cell\n# no row\n█O█\n",
    "\u{a0}O\n\u{a0}\u{a0}O\nOOO\t\n",
    "!Name: Glider\n.O.\n..O\n!among the rows\nOOO\n",
    "#Life 1.05\n#D Two blocks\n#N\n#P 1 0\n*\n.*\n#P 0 2\n***\n",
    "#P 0 0\n.*\n..*\n***\n",
    "#life 1.06\n1 0\n2\t1\n\n0 2\n1 2\n2  2\n",
    "[M2] (x)\n#R B3/S23\n.*$..*$***$\n4 0 0 0 1\n",
    "[M2]\n1 0 1 0 0\n1 0 0 1 0\n1 1 1 0 0\n1 1 0 0 0\n2 1 2 3 4\n",
    "xq4_456\n",
    " o\n  o\nooo\n!a comment, not the end of RLE\n",
    "\u{200b}.O\n..O\u{feff}\nOOO\n",
    "#Life 1.05\n  .*\n  ..*\n  ***\n",
    "#r\t23/3\nx = 3, y = 3, h = 1\nbo$2bo$3o!",
    "# from a census\n  XQ4_456  \n",
];

#[test]
fn states_read_the_same_however_they_are_saved() {
    let state = |x: i64, y: i64, state: u8| (Point::new(x, y), Cell::in_state(state));
    let expected = Pattern::from_iter([state(0, 0, 1), state(1, 0, 25), state(2, 0, 25), state(1, 1, 255)]);
    for text in [
        "x = 3, y = 2, rule = /2/256\nA2pA$.yO!\n",
        "x = 3, y = 2, rule = B2/S/C256\no2p\nA$by\nO\n",
        "x = 3, y = 2, rule = /2/256 A2pA$.yO!",
        "[code]x = 3, y = 2, rule = /2/256\nA2pA$.yO![/code]",
        "[M2]\n#R /2/256\n1 1 25 0 255\n1 25 0 0 0\n2 1 2 0 0\n",
        "#MCell 4.20\n#GAME Generations\n#RULE /2/256\n#L A2aA$\n#L .jO\n",
    ] {
        for text in [text.into(), text.replace('\n', "\r\n"), format!("\u{feff}\n{text}")] {
            assert!(cells(&text).placed_at(Point::ZERO) == expected, "{text:?}");
        }
    }
}

#[test]
fn every_format_reads_the_same_however_it_is_saved() {
    let utf16 =
        |text: &str, unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    for text in GLIDERS {
        let forms: [Vec<u8>; 11] = [
            text.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "\r\r\n").into(),
            text.replace('\n', "  \n").into(),
            format!("\u{feff}{text}").into(),
            format!("\n{text}\n\n\x1a").into(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            gzip(text.as_bytes()),
            gzip(&utf16(text, u16::to_le_bytes)),
        ];
        for (form, bytes) in forms.into_iter().enumerate() {
            let found = open(bytes).unwrap_or_else(|error| panic!("form {form} of {text:?}: {error}")).1;
            assert_eq!(found.placed_at(Point::ZERO), picture(".O./..O/OOO"), "form {form} of {text:?}");
        }
    }
}

fn notices(text: &str) -> Vec<String> {
    read_text(text, &Hints::default(), &plenty()).unwrap().into_document().unwrap().notices
}

/// What a forum, a chat, a mail client or a web page makes of a pattern.
const WRAPPINGS: [fn(&str) -> String; 16] = [
    |text| format!("Look at this:\n[code]{text}[/code]\nNice, isn't it?"),
    |text| format!("[quote=\"someone\"][CODE=rle]\n{text}\n[/CODE][/quote]"),
    |text| format!("Try `this`:\n```text\n{text}\n```\n"),
    |text| format!("```\n{text}\n```"),
    |text| format!("```{text}```"),
    |text| format!("~~~\n{text}\n~~~"),
    |text| format!("<html><body><p>Here:</p><pre class=\"rle\">{text}</pre></body></html>"),
    |text| format!("<div><code>{}</code></div>", text.replace('\n', "<br/>").replace(' ', "&nbsp;")),
    |text| format!("> {}", text.replace('\n', "\n> ")),
    |text| format!("On Monday you wrote:\n> > {}\n\nThanks for that", text.replace('\n', "\n> > ")),
    |text| format!("\u{200b}{text}"),
    |text| format!("\u{202a}{}", text.replace('\n', "\u{200e}\n")),
    |text| text.replace(' ', "\u{a0}"),
    |text| text.replace('-', "\u{2212}"),
    |text| text.replace("...", "…"),
    |text| text.replace('$', "\\$").replace('*', "\\*"),
];

#[test]
fn markup_around_a_pattern_changes_neither_its_cells_nor_its_rule() {
    let texts = [
        "x = 5, y = 3, rule = B36/S23\nbo$2bo$\n3obo!",
        "#CXRLE Pos=-3,-4\nx = 5, y = 3\nbo$2bo$3obo!",
        "bo$2bo$3obo!",
        ".O...\n..O..\nOOO.O",
        "!Name: Five\n.*...\n..*..\n***.*",
        "#Life 1.05\n#P -1 -1\n.*...\n..*\n***.*",
        "#Life 1.06\n1 -1\n-2 0\n3 4",
        "[M2]\n.*$..*$***.*$\n4 0 0 0 1",
        "xq4_153",
    ];
    for text in texts {
        let (header, expected) = open(text).unwrap();
        assert_eq!(notices(text), [""; 0], "{text}");
        for wrapped in WRAPPINGS.map(|wrap| wrap(text)).into_iter().flat_map(|text| [text.replace('\n', "\r\n"), text])
        {
            let (found, cells) = open(wrapped.as_str()).unwrap_or_else(|error| panic!("{wrapped:?}: {error}"));
            assert!(cells == expected && found.rule == header.rule, "{wrapped:?}");
        }
    }
}

#[test]
fn undoing_escapes_keeps_the_notes_and_the_position() {
    let (mail, _) = open("#O M=C3=BCller, 100% Käfer\nx =3D 3, y =3D 1\n3o=\n!").unwrap();
    assert_eq!(mail.notes.author.as_deref(), Some("Müller, 100% Käfer"));
    let (chat, cells) = open("#C a=3Db\n#CXRLE Pos=10,20 Gen=100\nx = 3, y = 2\n3o\\$o\\!").unwrap();
    assert_eq!((chat.generation, cells.bounds().unwrap().min), (100, Point::new(10, 20)));
}

#[test]
fn all_that_a_file_says_in_words_is_among_its_comments_and_outlasts_a_save() {
    for (text, expected) in [
        (
            "#C A gun.\nx = 3, y = 1\n3o!\n\n\nIts table:\n  0 1\n\n#C Later.\n\nAsk <a@b.example>\n\n",
            &["A gun.", "", "Its table:", "  0 1", "Later.", "", "Ask <a@b.example>"][..],
        ),
        ("\nFound `by hand`.\nx = 3, y = 1\n3o!! Period 2!\n", &["Found `by hand`.", "Period 2!"]),
        ("#Found in a soup\n#P 9 9\n#\tin 1970\n3o!\nFirst\no$o!\nSecond", &["Found in a soup", "in 1970", "First"]),
        ("#Life 1.06\n#Found in a soup\n0 0", &["Found in a soup"]),
        ("# A blinker\n# rule: Life\n# ----\nOOO", &["A blinker"]),
        ("Look:\n[code]\nx = 3, y = 1\n3o!\n[/code]\nNice?", &[]),
        ("```text\nx = 3, y = 1\n3o!\n```", &[]),
    ] {
        let (header, cells) = open(text).unwrap();
        assert_eq!(header.notes.comments, expected, "{text:?}");
        assert_eq!(open(TextFormat::Rle.text(&header, &cells).unwrap()).unwrap().0.notes, header.notes, "{text:?}");
    }
}

#[test]
fn the_frames_of_a_timeline_are_not_left_out_in_silence() {
    let text = "[M2]\n#FRAMES 2 0 2^0\n$***$\n4 0 0 0 1\n#FRAME 0 2\n.*$.*$.*$\n4 0 0 0 3\n#FRAME 1 4\n";
    assert_eq!(cells(text).placed_at(Point::ZERO), picture("O/O/O"));
    assert_eq!(notices(text), ["the file holds a timeline, and only one frame was read"]);
}

#[test]
fn one_cell_in_a_high_state_costs_planes_only_in_its_own_block() {
    let fits = |others: &str| {
        let text = format!("x = 0, y = 0, rule = LifeSuper\npA{}!", format!("127.{others}").repeat(1000));
        read_text(&text, &Format::Rle.into(), &Task::within(CellFormat::Plain.bytes(2100, 0))).is_ok()
    };
    assert!(fits("A") && !fits("pA"));
}

#[test]
fn a_glider_is_found_however_it_was_typed_or_sent() {
    for text in [
        "[12:01] <someone> x = 3, y = 3, rule = Life\nbo$2bo$3o!",
        "Code: Select all x = 3, y = 3 bo$2bo$3o! Moves.",
        "#N Glider #C Moves. x = 3, y = 3, rule = B3/S23:T20, 14 bo$2bo$3o!",
        "x = 3, y = 3, rule = Day & Night, skip = 2 bo$2bo$3o!",
        "x = 3, y = 3, rule =\nB3/S23\nbo$2bo$3o!",
        "x = 3, y = 3, rule\n= B3/S23\nbo$2bo$3o!",
        "x = 3, y = 3,\nrule =\nB3/S23\nbo$2bo$3o!",
        "x =3D 3, y =3D 3, rule =3D B3/S23\nbo$2b=\no$3o!",
        "{\"rle\": \"x = 3, y = 3\\nbo$2bo$3o!\"}",
        "x%20%3D%203%2C%20y%20%3D%203%0Abo%242bo%243o%21",
        "> x = 3, y = 3\n> bo$2b\no$3o!",
        "<p>x = 3, y = 3<br>bo$2bo$3o!</p>",
        "try bo$2bo$3o! and see",
        "see `bo$2bo$3o!`",
        "it goes like\nbo$2bo$\n3o!\nand so on",
        ":glider: (c/4 diagonally) The smallest spaceship.\n\t.*.\n\t..*\n\t***\n",
        "\tO\n\t\tO\nOOO",
        "_X_\n__X\nXXX",
        "⬜⬛⬜\n⬜⬜⬛\n⬛⬛⬛",
        "0,1,0\n0,0,1\n1,1,1",
        ". O .\n. . O\nO O O",
        "(1, 0)\n(2, 1)\n(0, 2)\n(1, 2)\n(2, 2)",
        "#Life 1.05\n#P 0 0\n.*\n\n..*\n***",
        "[M2]\n#Generated by hand\n.*$..*$***$\n4 0 0 0 1",
        "!\n.O\n2.O\n3O",
    ] {
        assert_eq!(cells(text).placed_at(Point::ZERO), picture(".O./..O/OOO"), "{text:?}");
    }
}

#[test]
fn a_picture_that_only_looks_like_markup_stays_a_picture() {
    for (text, rows) in [
        ("```\n`.`\n```", "OOO/O.O/OOO"),
        (">.>\n.>", "O.O/.O"),
        ("11 11\n11 11", "OO.OO/OO.OO"),
        ("O O O", "O.O.O"),
        ("--\n--", "OO/OO"),
    ] {
        assert_eq!(cells(text), picture(rows), "{text:?}");
    }
}

#[test]
fn only_the_first_of_several_patterns_is_read_and_the_user_is_told() {
    for (first, second) in [
        ("x = 2, y = 1\n2o!", "#N Other\nx = 1, y = 2, rule = B2/S\no$o!"),
        ("x = 2, y = 1\n2o", "#CXRLE Pos=9,9\nx = 1, y = 2\no$o!"),
        ("2o$o!", "o$o!"),
        ("#Life 1.06\n0 0\n1 0", "#Life 1.06\n5 5"),
        ("!Name: One\nOO", "!Name: Two\nO.O"),
        ("[M2]\n**$\n4 0 0 0 1", "[M2]\n*$\n4 1 0 0 0"),
        ("xs4_33", "xq4_153"),
        ("[code]x = 2, y = 1\n2o![/code] or", "[code]x = 1, y = 1\no![/code]"),
    ] {
        let both = format!("{first}\n{second}\n");
        assert_eq!(open(both.as_str()).unwrap(), open(first).unwrap(), "{both:?}");
        assert_eq!(notices(&both), [SEVERAL_NOTICE], "{both:?}");
    }
}

#[test]
fn what_is_plainly_something_else_is_refused_by_name_unless_it_is_called_a_picture() {
    let texts: [(&[u8], &str); 14] = [
        (b"Dear Ann,\n\nThe gun works. See you on Monday.\n\nBob", "prose"),
        (b"Hello.", "prose"),
        (b"name,age\nAnn,31\nBob,45\n", "a table"),
        (b"0.5,1.25,3.0\n2.5,4.75,8.0\n", "a table"),
        (b"# Tool\n\nRun it with `-n`, `x` or `120, -45`:\n\n```sh\ntool -v\n```\n", "prose"),
        (b"<!DOCTYPE html>\n<html><body>No such page</body></html>", "HTML"),
        (b"-- A script.\nlocal g = golly()\ng.putcells(g.parse(\"bo$2bo$3o!\"))", "Lua"),
        (b"import golly as g\nx = 3, y = 3", "Python"),
        (b"@RULE WireWorld\n@TABLE", "rule files"),
        (b"{\n  \"error\": 404\n}", "JSON"),
        (b"generation,population\n0,5", "statistics"),
        (b"\xff\xd8\xff\xe0JFIF", "JPEG"),
        (b"\x89TLI", "cut short"),
        (b"\x89PN", "cut short"),
    ];
    for (text, kind) in texts {
        assert!(refusal(text).contains(kind), "{}", refusal(text));
        assert!(read(text, &Format::Picture.into(), &plenty()).is_ok());
    }
}

#[test]
fn a_rule_is_taken_from_a_comment_and_one_that_is_not_supported_can_be_overridden() {
    for text in ["!Rule: B36/S23 (HighLife)\nOO", "# rule = HighLife\nOO", "x = 2, y = 1, rule = B36/S23\n#r 23/3\n2o!"]
    {
        assert_eq!(open(text).unwrap().0.rule, "B36/S23".parse().ok(), "{text:?}");
    }
    let overriding = Hints { rule: Some(Rule::LIFE), ..Hints::default() };
    for text in ["x = 2, y = 1, rule = B4/S456L:T9,9\n2o!", "#Life 1.05\n#R Odd:T9,9\n**", "!Rule: 345/02/4:T9,9\nOO"] {
        assert!(refusal(text).contains("not supported"));
        let header = read_text(text, &overriding, &plenty()).unwrap().into_document().unwrap().header;
        assert_eq!((header.rule, header.grid), (None, Some(Grid::Wrap(GridSize::square(9)))));
    }
}

#[test]
fn messages_are_short_exact_and_harmless() {
    let long = "9x".repeat(1 << 20);
    for header in [
        format!("x = 1, y = 1, rule = {long}"),
        format!("x = {long}, y = 1"),
        format!("x = 1, y = 1, rule = Life:T{long}"),
    ] {
        assert!(refusal(header + "\no!").len() < 1000);
    }
    let close = Error::TooLarge { what: "it".into(), needed: (2 << 30) + 1, allowed: 2 << 30 };
    assert_eq!(close.to_string(), "it needs 2147483649 bytes, and 2147483648 is allowed");
    assert_eq!(plain("a\u{202e}b"), "a b");
    assert!(notices(&("#C comment\n".repeat(99_999) + "2o!"))[0].contains("comments"));
}

#[test]
fn cells_go_where_the_file_says() {
    let corner = |text: &str| cells(text).bounds().unwrap().min.to_array();
    assert_eq!(corner("#CXRLE Pos=-7,1000000000000 Gen=5\nx = 1, y = 1\no!"), [-7, 1_000_000_000_000]);
    assert_eq!(corner("x = 9, y = 9\n2$3bo!"), [3, 2]);
    assert_eq!(corner("#Life 1.06\n-3 4"), [-3, 4]);
    assert_eq!(corner("[M2]\n*$\n4 0 0 0 1"), [0, 1]);

    let on_grid = |text: &str| {
        let cells = read_text(text, &Hints::default(), &plenty()).unwrap().into_document().unwrap().cells;
        cells.place(Grid::Wrap(GridSize::square(64)), &plenty()).unwrap().bounds().unwrap().min.to_array()
    };
    assert_eq!(on_grid("x = 9, y = 8\no!"), [-4, -4]);
    assert_eq!(on_grid("x = 1, y = 1\n$b7o!"), [-3, 0]);
}

#[test]
fn a_fault_gives_its_line_and_cause() {
    for (text, expected) in [
        ("x = 3, y = 3\nbo$\n2b?o!", "line 3: '?' has no meaning"),
        ("#C\r\nx = 3, y = 3\r\n2 o!", "line 3: a blank follows a count"),
        ("x = 3, y = 3\n.A$B!", "line 2: 'B' is a state"),
        ("x = 3, y = 3\nbo$12", "line 2: the file ends after a count"),
        ("\nx = three, y = 3\no!", "line 2: the size \"three\""),
        ("x = 3, y = 3, B36/S23\no!", "line 1: expected `rule"),
        ("x = 3, y = 3, rule = Odd\nA!", "line 1: rule \"Odd\""),
        ("x = 3, y = 3, rule = WireWorld\nA\nD!", "line 3: D is state 4, and the rule's last is 3"),
        ("x = 3, y = 3, rule = /2/256\nyP!", "line 2: yP is state 256"),
        ("x = 3, y = 3, rule = /2/99\npo!", "line 2: a letter from p to y needs"),
        ("[M2]\n#R /2/3\n1 0 3 0 0", "line 3: a cell has a state that the rule does not"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", "line 1: Pos"),
        ("x = 1, y = 1\n99999999999999999999999bo!", "line 2: coordinates are limited"),
        ("#Life 1.06\n1 2\n3 x", "line 3: expected X Y"),
        ("#Life 1.05\n#P 0 0\n*?*", "line 3: a row"),
        ("[M2]\n*$\n4 1 2 0 0", "line 3: a node names one that has not come"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: a node names one of the wrong level"),
        ("[M2]\n*********$", "line 2: a leaf has more"),
        ("[M2]\n1 0 2 0 0", "line 2: a cell has a state"),
        ("[M2]\n*$\n4 1 0 0 0\n**$", "line 4: the file seems to be cut short"),
        ("x = 3, y = 3, rules = B36/S23\no!", "line 1: expected `rule"),
        ("#Life 1.05\n#P 0 0\n.*\n  *", "line 4: this row is indented"),
        ("xq4_15y", "line 1: the apgcode ends"),
        ("#MCell 4.00\n#GAME Cyclic CA\n#L A", "line 2: MCell's game \"Cyclic CA\" is not supported"),
        ("#MCell 4.00\n#L A?", "line 2: '?' has no meaning"),
        ("PK\x03\x04\0\0", "damaged"),
        ("\x7fELF\0\0", "binary"),
        ("", "# starts a comment"),
    ] {
        assert!(refusal(text).contains(expected), "{text:?}: {}", refusal(text));
    }
    assert!(refusal(&gzip(b"bo$2bo$3o!")[..20]).contains("cut short"));
}

#[test]
fn what_would_not_fit_is_refused_before_it_is_made() {
    assert!(refusal("x = 1, y = 1\n1000000000000o!").contains("needs"));
    let full: String = (4..=60).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    // A tree is not expanded, so it always fits.
    let vast = cells(&format!("[M2]\n{}\n{full}", "********$".repeat(8)));
    assert_eq!(vast.bounds().unwrap().size(), Point::splat(1 << 60));

    let mut header = Vec::new();
    drop(::png::Encoder::new(&mut header, 1 << 30, 1 << 30).write_header());
    assert!(refusal(header).contains("needs"));

    struct Endless(Vec<u8>, usize);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = (&self.0[self.1..]).read(buffer)?;
            self.1 = (self.1 + length) % self.0.len();
            Ok(length)
        }
    }
    let endless = read(Endless(gzip(&[b'.'; 1 << 16]), 0), &Hints::default(), &Task::within(1 << 24));
    assert!(endless.err().unwrap().to_string().contains("unpacks to more"));
}

#[test]
fn any_file_is_a_picture_if_the_user_says_so() {
    let document = read(&b"bo$\0!"[..], &Format::Picture.into(), &plenty()).unwrap().into_document().unwrap();
    assert!(document.notices[0].contains("5 different characters"));
    assert_eq!(document.cells.place(Grid::Open, &plenty()).unwrap(), picture("OOOOO"));
}

#[test]
fn a_doubtful_reading_comes_with_a_notice() {
    for (text, doubt) in [
        ("x = 3, y = 9\nbo$2bo", "2 of its 9 rows"),
        ("x = 3, y = 3\nbo$3o!", "2 of the 3 rows"),
        ("010\n001", "'0' is a dead cell"),
        ("0.0\n.00", "each of \"0\" is a live cell"),
        ("O.#.O\nOOO", "on line 1, # starts a comment"),
        ("1 2\n3 4", "a list of cells"),
        ("[M2]\n*$\n**$\n4 2 0 0 0", "node 1 is no part"),
        ("As I said:\n.O\nOO\nthanks", "words around the pattern"),
        ("A.B.\n.C.D\n..E.", "different characters"),
        ("[M2]\n*$\n4 1 0 0 0\n5 2 0 0 0\n**$\n4 4 0 0 0\n", "node 3 is no part"),
    ] {
        let notices = read_text(text, &Hints::default(), &plenty()).unwrap().into_document().unwrap().notices;
        assert!(notices.concat().contains(doubt), "{notices:?}");
    }
}

#[test]
fn text_that_is_not_utf8_comes_with_a_notice() {
    let document = read(&b"#N caf\xe9\n3o!"[..], &Hints::default(), &plenty()).unwrap().into_document().unwrap();
    assert!(document.notices.concat().contains("not UTF-8"));
}

#[test]
fn a_mark_with_no_width_is_no_cell() {
    assert_eq!(open("e\u{301}.⬛\u{fe0f}\u{200b}O\n...O").unwrap().1, picture("O.OO/...O"));
}

#[test]
fn a_generation_may_have_commas() {
    for fields in ["Gen=1,234", "Gen=1,234 Pos=0,0", "Gen=1234,Pos=0,0", "Gen=1234, Pos=0,0"] {
        assert_eq!(open(format!("#CXRLE {fields}\nx = 1, y = 1\no!")).unwrap().0.generation, 1234, "{fields}");
    }
}

fn notes() -> Notes {
    Notes::new(
        Some("Éa # 1".into()),
        Some("Someone".into()),
        vec!["x = 1, y = 1".into(), "o! $ – `a` &amp; <b>".into()],
    )
}

#[test]
fn every_text_format_reads_back_what_it_wrote() {
    for (mut random, &format) in seeds(100).zip(TextFormat::VARIANTS.iter().cycle()) {
        let far = Point::new(random.i64(-9..9), random.i64(-9..9)) << random.u32(0..55);
        let pattern = random_pattern(&mut random, Rect::centred(Point::splat(400)).moved(far), false);
        let grid = [None, Some(Grid::Closed(GridSize::square(999)))][random.usize(..2)];
        let header = Header {
            notes: notes(),
            rule: Some(random_rule(&mut random)),
            grid,
            generation: random.u64(..),
            ..Header::default()
        };

        let (found, cells) = open(format.text(&header, &pattern).unwrap()).unwrap();
        assert_eq!(found.notes, header.notes, "{format:?}");
        match format {
            TextFormat::Rle | TextFormat::Macrocell => assert_eq!((found, cells), (header, pattern)),
            TextFormat::Life => assert_eq!((found.rule, found.grid, cells), (header.rule, grid, pattern)),
            TextFormat::Picture | TextFormat::Plaintext => {
                assert_eq!(cells, pattern.placed_at(Point::ZERO));
                assert_eq!(format.losses(&header).len(), 2 + usize::from(grid.is_some()));
            }
        }
    }
}

#[test]
fn the_farthest_cells_are_read_back() {
    let Rect { min, max } = Rect::EVERYWHERE;
    let corners = Pattern::from_iter([min, max - 1].map(|cell| (cell, Cell::ALIVE)));
    for format in [TextFormat::Rle, TextFormat::Life, TextFormat::Macrocell] {
        assert_eq!(open(format.text(&Header::default(), &corners).unwrap()).unwrap().1, corners, "{format:?}");
    }
}

#[test]
fn notes_cannot_break_out_of_their_comments() {
    let notes = Notes::new(Some("a\nooo!".into()), Some("b\rOOO".into()), vec!["c\u{1b}[2J\nOOO\0\x1a".into()]);
    for format in TextFormat::VARIANTS {
        let text = format.text(&Header { notes: notes.clone(), ..Header::default() }, &picture("OO")).unwrap();
        assert!(!text.replace('\n', "").contains(char::is_control));
        assert_eq!(cells(&text).placed_at(Point::ZERO), picture("OO"));
    }
}

fn png_of(kind: ::png::ColorType, width: u32, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(kind);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

#[test]
fn a_png_is_dead_where_it_is_transparent_or_else_white() {
    let colours =
        |bytes: Vec<u8>| open(bytes).unwrap().1.cells().map(|(point, cell)| (point.x, cell.colour)).collect::<Vec<_>>();
    let opaque = png_of(::png::ColorType::Rgb, 3, &[255, 255, 255, 255, 0, 0, 0, 0, 0]);
    assert_eq!(colours(opaque.clone()), [(1, Rgb::RED), (2, Rgb::BLACK)]);
    assert_eq!(open(gzip(&opaque)).unwrap().0.scheme, Some(Scheme::Hybrid));
    assert_eq!(
        colours(png_of(::png::ColorType::Rgba, 2, &[255, 255, 255, 255, 9, 9, 9, 0])),
        [(0, Rgb::new([255; 3]))]
    );
    assert_eq!(open(png_of(::png::ColorType::Grayscale, 2, &[0, 255])).unwrap().0.scheme, None);
    assert!(refusal(&opaque[..opaque.len() - 20]).contains("damaged"));
}

fn world_file() -> (Header, Pattern, Vec<u8>) {
    let pattern = random_pattern(&mut fastrand::Rng::with_seed(3), Rect::centred(Point::splat(40)), true);
    let (rule, grid) = Rule::parse_with_grid("B36/S23:T300,200").unwrap();
    let scheme = Some(Scheme::Rainbow);
    let rgb = Some(Rgb::new([1, 2, 3]));
    let header = Header {
        notes: notes(),
        rule: Some(rule),
        grid,
        generation: u64::MAX,
        scheme,
        rgb,
        seed: Some(u64::MAX),
        density: Some(0.35),
        symmetry: Some(teralife_core::symmetry::Symmetry::D8_4),
        palette: Gradient::parse("ocean:200", |name| Ok(Gradient::named(name).unwrap())).ok(),
        cell_format: CellFormat::Coloured,
    };
    let mut bytes = Vec::new();
    tlife::write(&mut bytes, &header, &pattern).unwrap();
    (header, pattern, bytes)
}

#[test]
fn a_world_file_is_read_whole_or_refused() {
    let (header, pattern, bytes) = world_file();
    assert_read_whole_or_refused(header, pattern, bytes);
}

#[test]
fn a_tree_in_a_world_file_is_read_whole_or_refused() {
    let (header, shape, _) = world_file();
    let mut bytes = Vec::new();
    let mut forest = teralife_core::forest::Forest::new(&plenty().ledger, false);
    let plane = forest.plant(&shape, &plenty().progress).unwrap();
    tlife::write_tree(&mut bytes, &header, &forest, plane, Rgb::RED).unwrap();
    assert_read_whole_or_refused(
        header,
        shape.cells().map(|(cell, _)| (cell, Cell::in_colour(Rgb::RED))).collect(),
        bytes,
    );
}

fn assert_read_whole_or_refused(header: Header, pattern: Pattern, bytes: Vec<u8>) {
    assert_eq!(open(bytes.clone()).unwrap(), (header.clone(), pattern.clone()));
    for at in tlife::MAGIC.len()..bytes.len() {
        assert!(refusal(&bytes[..at]).contains("cut short"), "{at}: {}", refusal(&bytes[..at]));
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        // gzip has a few bytes, such as a time, that mean nothing here.
        match open(damaged) {
            Ok(found) => assert_eq!(found, (header.clone(), pattern.clone())),
            Err(error) => assert!(error.is_bad_input()),
        }
    }
    let mut newer = bytes;
    newer[8] = 5;
    assert!(refusal(newer).contains("version 5"));
}

/// Whatever a damaged file holds, reading it ends in a pattern or an error.
#[test]
fn mangled_files_never_panic() {
    let pieces = ["9999999999999999999", "-", "\n", "é", "#", "$", "!", " ", "61 ", "=", ":T", ",", "0"];
    let mut refused = 0;
    for (mut random, text) in seeds(8000).zip(GLIDERS.iter().cycle()) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=bytes.len());
            bytes.splice(at..(at + random.usize(..3)).min(bytes.len()), pieces[random.usize(..pieces.len())].bytes());
        }
        refused += usize::from(open(bytes).is_err_and(|error| error.is_bad_input()));
    }
    let trials = seeds(8000).count();
    assert!((trials / 8..trials / 8 * 7).contains(&refused));
}

#[test]
fn a_damaged_saved_pattern_is_refused_and_can_be_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let saved = library::Saved::at(folder.path().into());
    saved.save("Mine", "", &Header::default(), &picture("OO"), library::IfSaved::Refuse).unwrap();
    std::fs::write(saved.locate("Mine").unwrap().path(), "xxxx").unwrap();
    assert!(library::find("Mine".as_ref(), &Hints::default(), &plenty(), &saved).is_err());
    saved.delete("Mine").unwrap();
    assert!(saved.index().entries.is_empty());
}

#[test]
fn a_rule_file_in_a_post_ends_with_its_block_of_code() {
    let text = "x = 1, y = 1, rule = Halo\nA!\n@RULE Halo\n@TABLE\nn_states:2\nneighborhood:vonNeumann\n\
        symmetries:rotate4\n# as in ```the post``` [/code]\n0,1,0,0,0,1\n";
    let rule = open(text).unwrap().0.rule;
    assert!(matches!(&rule, Some(Rule::File(file)) if file.text.ends_with("0,1,0,0,0,1\n")));
    for post in [format!("See\n[code]{text}[/code]\nthis"), format!("```\n{text}```\nNice")] {
        assert_eq!(open(post).unwrap().0.rule, rule);
    }
}

#[test]
fn a_selection_that_golly_has_copied_with_its_margins_gets_no_notice() {
    assert_eq!(notices("x = 7, y = 9, rule = B3/S23\n2$2bo$3bo$b3o!"), [""; 0]);
}
