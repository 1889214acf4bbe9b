use super::*;
use crate::colour::Rgb;
use crate::geometry::Rect;
use crate::pattern::{Cell, Pattern};
use crate::task::Progress;
use crate::testing::{picture, plenty, random_pattern, seeds};

fn forest() -> Forest {
    Forest::new(&plenty().ledger, false)
}

#[test]
fn states_come_back_combine_and_survive_a_collection() {
    let mut forest = Forest::new(&plenty().ledger, true);
    for mut random in seeds(20) {
        let [first, second] = [(); 2].map(|()| {
            let cells = random_pattern(&mut random, Rect::centred(Point::splat(150)), false);
            cells.map(|_| Some(Cell::in_state(random.u8(1..)))).moved(Point::new(random.i64(-9..9), random.i64(-9..9)))
        });
        let planes = [&first, &second].map(|pattern| plant(&mut forest, pattern));
        let new_ids = forest.collect(&planes, Keep::Results);
        let planes = planes.map(|plane| new_ids.get(plane).unwrap());
        let mut union = first.clone();
        union.paste(&second);
        let difference: Pattern = first.cells().filter(|&(cell, _)| second.get(cell).is_none()).collect();
        let common: Pattern = first.cells().filter(|&(cell, _)| second.get(cell).is_some()).collect();
        for (operation, expected) in
            [(Operation::Union, union), (Operation::Intersection, common), (Operation::Difference, difference)]
        {
            let combined = forest.combine(operation, planes[0], planes[1]).unwrap();
            assert_eq!(cells(&mut forest, combined), expected);
        }
        for (which, expected) in [(Cells::InOddStates, first.without_marks()), (Cells::All, first)] {
            assert_eq!(forest.counts(planes[0], which).population, expected.population());
            assert_eq!(forest.bounds(planes[0], which).map(|bounds| bounds.moved(PLANE_CORNER)), expected.bounds());
        }
    }
}

fn plant(forest: &mut Forest, pattern: &Pattern) -> Square {
    forest.plant(pattern, &Progress::default()).unwrap()
}

fn cells(forest: &mut Forest, plane: Square) -> Pattern {
    forest.pattern(plane, Rgb::BLACK, &Progress::default()).unwrap()
}

#[test]
fn a_pattern_comes_back_from_anywhere_on_the_plane() {
    let mut forest = forest();
    for mut random in seeds(60) {
        let pattern = random_pattern(&mut random, Rect::centred(Point::splat(700)), false);
        let size = pattern.bounds().unwrap().size();
        let mut along = |size: i64| [-FARTHEST, FARTHEST - size, random.i64(-999..999)][random.usize(..3)];
        let pattern = pattern.placed_at(Point::new(along(size.x), along(size.y)));
        let plane = plant(&mut forest, &pattern);
        assert_eq!(cells(&mut forest, plane), pattern);
        assert_eq!(forest.bounds(plane, Cells::All).map(|bounds| bounds.moved(PLANE_CORNER)), pattern.bounds());
        let counts = forest.counts(plane, Cells::All);
        assert_eq!((counts.population, counts.blocks), (pattern.population(), pattern.blocks().len() as u64));
    }
}

#[test]
fn equal_cells_are_one_square_however_they_were_made() {
    let mut forest = forest();
    let area = Rect::at(Point::new(-70, 25), Point::new(200, 90));
    let filled = area.points().map(|cell| (cell, Cell::ALIVE)).collect();
    assert_eq!(plant(&mut forest, &filled), forest.rectangle(area).unwrap());
    let glider = picture(".O./..O/OOO");
    let here = plant(&mut forest, &glider);
    let far = Point::new(1 << 50, -77);
    assert_eq!(forest.rolled(here, far).unwrap(), plant(&mut forest, &glider.moved(far)));
}

#[test]
fn squares_combine_as_their_cells_do() {
    let mut forest = forest();
    for mut random in seeds(20) {
        let [first, second] = [(); 2].map(|()| random_pattern(&mut random, Rect::centred(Point::splat(90)), false));
        let planes = [&first, &second].map(|pattern| plant(&mut forest, pattern));
        let in_second =
            |wanted: bool| first.cells().filter(|&(cell, _)| second.get(cell).is_some() == wanted).collect();
        let mut union = first.clone();
        union.paste(&second);
        for (operation, expected) in [
            (Operation::Union, union),
            (Operation::Intersection, in_second(true)),
            (Operation::Difference, in_second(false)),
        ] {
            let combined = forest.combine(operation, planes[0], planes[1]).unwrap();
            assert_eq!(cells(&mut forest, combined), expected);
        }
    }
}

#[test]
fn the_whole_plane_is_counted_exactly() {
    let mut forest = forest();
    let plane = forest.rectangle(Rect::EVERYWHERE).unwrap();
    let counts = forest.counts(plane, Cells::All);
    assert_eq!((counts.population, counts.blocks, counts.distinct.blocks), (1 << 122, u64::MAX, 1));
    assert!(cells(&mut forest, plane).is_repetitive());
}

#[test]
fn a_collection_keeps_its_roots_and_frees_the_rest() {
    let mut forest = forest();
    let patterns: Vec<Pattern> =
        seeds(30).map(|mut random| random_pattern(&mut random, Rect::centred(Point::splat(500)), false)).collect();
    let planes: Vec<Square> = patterns.iter().map(|pattern| plant(&mut forest, pattern)).collect();
    let before = forest.bytes();
    let first_kept = planes.len() - 3;
    let new_ids = forest.collect(&planes[first_kept..], Keep::Results);
    assert!(forest.bytes() < before / 4);
    assert_eq!(new_ids.get(planes[0]), None);
    for (pattern, &plane) in patterns.iter().zip(&planes).skip(first_kept) {
        assert_eq!(new_ids.get(plane), Some(plant(&mut forest, pattern)));
    }
}

#[test]
fn threads_that_add_the_same_branches_at_once_get_the_same_ids() {
    let mut forest = forest();
    let branches: Vec<Branch> = (0..60_000).map(|number| [number % 7, number / 7, 0, number % 3]).collect();
    let shared = SharedForest::new(&mut forest);
    let add_all = |batch: usize| {
        let (mut access, mut all, mut ids) = (shared.access(), Vec::new(), Vec::new());
        for branches in branches.chunks(batch) {
            access.intern_branches(9, branches, &mut ids);
            access.give_way();
            all.extend(&ids);
        }
        all
    };
    let found: [Vec<Id>; 4] = std::thread::scope(|scope| {
        [1, 5, 64, 700].map(|batch| scope.spawn(move || add_all(batch))).map(|thread| thread.join().unwrap())
    });
    assert!(found.iter().all(|ids| *ids == found[0]));
    assert!(forest.branches(9).count() < branches.len() + 4 * 256);
    for (branch, &id) in branches.iter().zip(&found[0]) {
        assert_eq!((forest.branches(9).get(id), forest.branches_mut(9).intern(branch)), (*branch, id));
    }
}
