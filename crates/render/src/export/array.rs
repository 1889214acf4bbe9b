//! A world as a NumPy array, read from its engine in bands.

use std::io::BufWriter;
use std::path::Path;

use teralife_core::error::Result;
use teralife_core::geometry::{Point, Rect};
use teralife_format::npy;
use teralife_world::World;

use super::{Cancellable, write_file};

const BAND_CELLS: i64 = 1 << 21;

pub async fn write_array(world: &mut World, area: Rect, path: &Path) -> Result<()> {
    let cancel = world.task().progress.cancel.clone();
    let write = async |file: &mut BufWriter<Cancellable>| {
        let mut writer = npy::Writer::new(file, area, world.cell_format())?;
        let width = area.size().x.max(1);
        let size = Point::new(width.min(BAND_CELLS), (BAND_CELLS / width).max(1));
        for top in (area.min.y..area.max.y).step_by(size.y as usize) {
            for left in (area.min.x..area.max.x).step_by(size.x as usize) {
                let corner = Point::new(left, top);
                let band = Rect::new(corner, (corner + size).min(area.max));
                writer.add(band, &world.cells(Some(band)).await?)?;
            }
        }
        writer.finish()
    };
    write_file(path, cancel, write).await
}
