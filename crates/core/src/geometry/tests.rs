use super::*;

#[test]
fn a_grid_is_centred_as_in_golly() {
    let rect = "4x5".parse::<GridSize>().unwrap().rect();
    assert_eq!(rect, Rect::spanning(Point::new(-2, -2), Point::new(1, 2)));
}

#[test]
fn sizes_and_regions_refuse_nonsense() {
    for text in ["", "2", "3x", "-5", "1.5", "9x9x9", "9999999999999999999"] {
        assert!(text.parse::<GridSize>().is_err(), "{text}");
    }
    for text in ["1,2,3", "0,0,0,5", "0,0,5,-5", "9223372036854775807,0,9,9"] {
        assert!(text.parse::<Rect>().is_err(), "{text}");
    }
}

/// The cells of a 4×3 grid, or a 3×3 sphere, are A, B and so on. Gives its rows with one more cell all round.
fn with_border(suffix: &str) -> String {
    let grid = crate::rule::parse_grid(&format!(":{suffix}")).unwrap().unwrap();
    let cells = grid.rect().unwrap();
    let area = cells.grown(1);
    let images = grid.images_in(area);
    let mut text = String::new();
    for cell in area.points() {
        let image = images.iter().find(|image| image.shown.contains(cell));
        let index = image.and_then(|image| cells.points().position(|own| own == image.source_of(cell)));
        text.push(index.map_or('.', |index| (b'A' + index as u8).into()));
        text.extend((cell.x == area.max.x - 1).then_some(' '));
    }
    text.trim().into()
}

#[test]
fn edges_are_joined_as_in_golly() {
    for (suffix, expected) in [
        ("P4,3", "...... .ABCD. .EFGH. .IJKL. ......"),
        ("T4,3", "LIJKLI DABCDA HEFGHE LIJKLI DABCDA"),
        ("T4+1,3", "KLIJKL DABCDA HEFGHE LIJKLI ABCDAB"),
        ("T4,3+1", "HIJKLA LABCDE DEFGHI HIJKLA LABCDE"),
        ("K4*,3", "ILKJIL DABCDA HEFGHE LIJKLI ADCBAD"),
        ("K4,3*", "DIJKLA LABCDI HEFGHE DIJKLA LABCDI"),
        ("C4,3", "ALKJID LABCDI HEFGHE DIJKLA IDCBAL"),
        ("S3", "AADGC AABCG BDEFH CGHII GCFII"),
    ] {
        assert_eq!(with_border(suffix), expected, "{suffix}");
    }
}

#[test]
fn the_images_of_a_grid_tile_any_area() {
    let area = Rect::at(Point::new(-9, -4), Point::new(20, 11));
    for suffix in ["T3,5", "T3+2,5", "T3,5-1", "T0,3", "K4*+1,3", "K3,5*", "C3,5", "S4"] {
        let grid = crate::rule::parse_grid(&format!(":{suffix}")).unwrap().unwrap();
        let images = grid.images_in(area);
        for cell in area.points() {
            let [image] = images.iter().filter(|image| image.shown.contains(cell)).collect::<Vec<_>>()[..] else {
                panic!("{suffix} at {cell}");
            };
            let source = image.source_of(cell);
            assert!(image.part.contains(source) && grid.rect().unwrap().contains(source));
            assert_eq!(image.place_of(source), cell);
        }
        assert_eq!(images.iter().map(|image| image.part.area()).sum::<u64>(), area.area());
    }
}
