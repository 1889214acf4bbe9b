//! Where a tile finds the cells around it.
//!
//! Most tiles read their eight neighbours directly. Whatever else a tile needs (cells from another
//! page, or from across any edge but that of a torus of whole tiles) comes through the
//! seam, as rectangular pieces of other tiles.

use teralife_core::geometry::{Grid, Image, Isometry, Point, Rect, TileCoord};
use teralife_core::pattern::{SIDE, SIDE_SHIFT, block_rect};

use super::store::Slot;

/// The index of a tile itself among the 3×3 around it, row by row.
pub const CENTRE: usize = 4;

/// Rectangles are measured from the tile's corner.
#[derive(Clone, Debug)]
pub struct Links {
    /// The 3×3 tiles, row by row. If one tile is around another, that one is around it too.
    pub around: [Option<Slot>; 9],
    /// The part of the tile that is on the grid. The rest stays dead.
    pub cells: Rect,
    /// The part of the tile and its margin in which cells can live, if a closed edge cuts it.
    pub walls: Option<Rect>,
    pub seam: Vec<Piece>,
}

/// Cells of another tile that show in this tile's margin.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub source: Slot,
    /// Its part is measured from the source's corner.
    pub image: Image,
    /// Which of the 3×3 parts around `Links::cells` holds it. The seam brings a part whole or not at all.
    pub direction: usize,
}

impl Links {
    /// Whether the tile needs more than its neighbours' cells as they are.
    pub fn is_edge(&self) -> bool {
        self.cells.area() < (SIDE * SIDE) as u64 || self.walls.is_some() || !self.seam.is_empty()
    }

    /// `find` gives the slot of the tile at some coordinates, and `direct` whether that can be read without the seam.
    pub fn new(
        grid: Grid,
        coord: TileCoord,
        margin: i64,
        find: impl Fn(TileCoord) -> Option<Slot>,
        direct: impl Fn(Slot) -> bool,
    ) -> Self {
        let tile = block_rect(coord);
        let corner = block_rect(coord).min;
        let cells = grid.clip(tile).unwrap_or(tile);
        let neighbours: [Option<Slot>; 9] = std::array::from_fn(|direction| find(neighbour(grid, coord, direction)));
        let around = neighbours.map(|slot| slot.filter(|&slot| direct(slot)));
        // What is on the grid of the tile and its margin, if that is not all of them.
        let cut_by_grid = grid.clip(tile.grown(margin)).filter(|&part| part != tile.grown(margin));

        let mut seam = Vec::new();
        if cut_by_grid.is_some() || around != neighbours {
            for direction in (0..9).filter(|&direction| direction != CENTRE) {
                let pieces = pieces(grid, beside(cells, direction, margin), corner, direction, &find);
                // A direction needs the seam unless its pieces lie just where the link to that neighbour puts them.
                let comes_by_link = |&Piece { source, image, .. }: &Piece| {
                    Some(source) == around[direction]
                        && image.isometry == Isometry::IDENTITY
                        && image.shown == image.part.moved(step(direction) * SIDE as i64)
                };
                if !pieces.iter().all(comes_by_link) {
                    seam.extend(pieces);
                }
            }
            seam.shrink_to_fit();
        }
        let walls = cut_by_grid.filter(|_| matches!(grid, Grid::Closed(_))).map(|walls| walls.moved(-corner));
        Self { around, cells: cells.moved(-corner), walls, seam }
    }
}

/// Whether a grid's shape alone makes some tiles edge tiles.
pub fn has_edge_tiles(grid: Grid) -> bool {
    let fits_tiles = |whole: Rect| whole.size() == whole.coarse(SIDE_SHIFT).size() << SIDE_SHIFT;
    grid != Grid::Open && !matches!(grid, Grid::Wrap(size) if fits_tiles(size.rect()))
}

fn step(direction: usize) -> Point {
    Point::new(direction as i64 % 3 - 1, direction as i64 / 3 - 1)
}

/// The next tile in a direction. Along an axis on which a torus is made of whole tiles, it wraps.
fn neighbour(grid: Grid, coord: TileCoord, direction: usize) -> Point {
    let next = coord + step(direction);
    let Grid::Wrap(size) = grid else { return next };
    let cells = size.rect();
    let tiles = size.rect().coarse(SIDE_SHIFT);
    let whole = cells.size().cmpeq(tiles.size() << SIDE_SHIFT);
    Point::select(whole, tiles.min + (next - tiles.min).rem_euclid(tiles.size()), next)
}

/// The side or corner of the ring around `cells`.
fn beside(cells: Rect, direction: usize, margin: i64) -> Rect {
    let cuts = [cells.min - margin, cells.min, cells.max, cells.max + margin];
    let column = direction % 3;
    let row = direction / 3;
    Rect::new(Point::new(cuts[column].x, cuts[row].y), Point::new(cuts[column + 1].x, cuts[row + 1].y))
}

fn pieces(
    grid: Grid,
    area: Rect,
    corner: Point,
    direction: usize,
    find: impl Fn(TileCoord) -> Option<Slot>,
) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for image in grid.images_in(area) {
        pieces.extend(image.part.coarse(SIDE_SHIFT).points().filter_map(|coord| {
            let source = find(coord)?;
            let tile = block_rect(coord);
            let Image { part, shown, isometry } = image.cut_to(tile)?;
            let image = Image { part: part.moved(-tile.min), shown: shown.moved(-corner), isometry };
            Some(Piece { source, image, direction })
        }));
    }
    pieces
}

/// The coordinates of the tiles within `distance` of the part of `area` that is on the grid, some more than once.
pub fn coords_near(grid: Grid, area: Rect, distance: i64) -> impl Iterator<Item = Point> {
    let near = grid.clip(area).map(|area| {
        if let Grid::Wrap(size) = grid {
            // Once round a torus is enough.
            return Rect::at(area.min - distance, area.grown(distance).size().min(size.rect().size()));
        }
        // A small grid would show many times over.
        grid.rect().filter(|&whole| area.grown(distance).encloses(whole)).unwrap_or(area.grown(distance))
    });
    let images = near.into_iter().flat_map(move |near| grid.images_in(near));
    images.flat_map(|image| image.part.coarse(SIDE_SHIFT).points())
}
