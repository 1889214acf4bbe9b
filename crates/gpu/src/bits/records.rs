//! The structs that the host shares with the shaders. Each has a twin of the same name in WGSL, and a
//! test holds their layouts equal. Flags are 0 or 1.

use bytemuck::{Pod, Zeroable};
use teralife_core::geometry::Rect;

/// The distance between `Pass` records, which every adapter allows.
pub const PASS_STRIDE: usize = 256;

/// Declares the structs, and for the test a list of their sizes and offsets.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }
        )*

        #[cfg(test)]
        pub const LAYOUTS: &[crate::bits::records::Layout] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*],
        ),)*];
    };
}
pub(crate) use records;

records! {
    /// What the shaders of one pass are told.
    Pass {
        /// For each of its generations, the colour of the cells that are born, unless their parents decide.
        born: [u32; 8],
        /// Which of a page's two textures of cells is read. The other is written.
        parity: u32,
        /// Which of the two lists of tiles is in use.
        list: u32,
        /// For each kind of tile, the strips in it as a power of two.
        strip_shifts: [u32; 2],
        /// The strips that a group of the step kernel takes.
        group_strips: u32,
        depth: u32,
        /// Whether that colour differs from pass to pass.
        hue_moves: u32,
        /// Whether every tile must wake, because the passes before computed something else.
        wakes_all: u32,
        /// Whether to list sleeping tiles too, so that the list can serve many passes.
        lists_all: u32,
        /// How many passes the list will serve, and their generations. Zero for a pass that makes no list.
        listed_passes: u32,
        listed_generations: u32,
        /// Whether a report may leave out the tiles whose occupancy mask is as it was.
        occupancy_only: u32,
    }

    /// Where a tile finds the cells around it. Rectangles are as `corners` gives them, from the tile's corner.
    LinkRecord {
        /// The slots of the 3×3 tiles, row by row. The middle one is 0 in a slot that is not in use.
        around: [u32; 9],
        kind: u32,
        /// The first word of its ghost.
        ghost: u32,
        /// A bit for each of the 3×3 parts around it that the seam brings.
        seamed: u32,
        /// The part of the tile that is on the grid.
        cells: [i32; 4],
        /// The part of the tile and its margin in which cells can live.
        walls: [i32; 4],
    }

    /// What the shaders remember of a tile. A count is its population above a byte of occupancy mask.
    Status {
        /// The passes that it must still run.
        awake: u32,
        /// Rises whenever it is computed or written.
        version: u32,
        /// For each parity, the version at which it was last counted, that count, and its cells in even states.
        counted_versions: [u32; 2],
        counts: [u32; 2],
        marks: [u32; 2],
        /// What the host was last told.
        reported_version: u32,
        reported_count: u32,
        reported_marks: u32,
    }

    /// The head of a page's list of tiles to compute.
    Queue {
        /// The number that the page's slot 0 has in the whole pool.
        first_slot: u32,
        /// The work done since the last report.
        tile_generations: u32,
        /// The lengths, by list, then by kind.
        lengths: [[u32; 2]; 2],
    }

    /// The size of an indirect dispatch.
    Dispatch {
        x: u32,
        y: u32,
        z: u32,
    }

    /// The head of a report on all pages. `length` changes follow it.
    Changes {
        length: u32,
        /// The number of tiles that are asleep, or about to be.
        sleeping: u32,
        tile_generations: u32,
    }

    /// News of one tile. See `Status`.
    Change {
        slot: u32,
        count: u32,
        marks: u32,
        version: u32,
    }

    /// `height` rows of `width` cells that land in one word of a ghost each or, with no width, a line of colours.
    SeamCopy {
        /// The slot that is copied from, and the first cell there.
        source: u32,
        x: u32,
        y: u32,
        width: u32,
        height: u32,
        /// The slot whose ghost this is.
        reader: u32,
        /// The first word of the ghost to fill, on parity 0.
        word: u32,
        /// The first bit of each word; for colours, whether the line runs down.
        bit: u32,
        /// How the source is turned. From the lowest bit: its axes are swapped, x is reversed, y is reversed.
        isometry: u32,
    }

    /// See `Soup` and `Gradient`.
    SoupRecipe {
        keys: [u32; 2],
        chance: u32,
        patch_shift: u32,
        in_patches: u32,
        colour: u32,
        /// The low words of the corner of the area that has the symmetry and the palette, and its size.
        whole_corner: [u32; 2],
        whole_size: [u32; 2],
        bumps: [u32; 2],
        /// For each axis, the bumps in the next power of two of cells, in fixed point.
        scales: [u64; 2],
        /// A bit for each isometry of the symmetry, by its number as in `SeamCopy`.
        isometries: u32,
        noise_key: u32,
        /// It is 0 without a palette.
        colour_count: u32,
        grain_shift: u32,
        colours: [u32; 16],
    }

    SoupJob {
        /// The part of the tile to fill.
        part: [i32; 4],
        /// The low words of the tile's corner.
        corner: [u32; 2],
        slot: u32,
        padding: u32,
    }

    StatsJob {
        /// The tile's corner.
        x: i64,
        y: i64,
        slot: u32,
        padding: u32,
    }

    TileStats {
        /// The union of its rows.
        columns: [u32; 4],
        digest: [u32; 2],
        /// The first and last rows with live cells.
        top: u32,
        bottom: u32,
        population: u32,
        padding: [u32; 3],
    }

    SampleParams {
        /// That of the samples.
        size: [u32; 2],
        /// A sample stands for a square of 2^this cells a side.
        shift: u32,
        /// What black cells count as.
        alive_colour: u32,
        state_colours: [u32; 256],
    }

    SampleJob {
        /// Where the tile's first sample goes, which may be outside them.
        corner: [i32; 2],
        slot: u32,
        padding: u32,
    }
}

/// Left, top, right and bottom. The last two are just outside the rectangle.
pub fn corners(rect: Rect) -> [i32; 4] {
    [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(|coordinate| coordinate as i32)
}

/// A record's name and size, and the names and offsets of its fields.
#[cfg(test)]
pub type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

/// Compares each record's size and the offsets of its fields with those of the struct of its name.
#[cfg(test)]
pub fn assert_twins(layouts: &[Layout], modules: &[wgpu::naga::Module]) {
    for &(name, size, fields) in layouts {
        let mut types = modules.iter().flat_map(|module| module.types.iter());
        let (_, twin) = types.find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
        let wgpu::naga::TypeInner::Struct { members, span } = &twin.inner else { panic!("{name} is no struct") };
        let mut twin_fields: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        // In WGSL, a head is followed by its list.
        let twin_size = match name {
            "Queue" | "Changes" => twin_fields.pop().unwrap().1,
            _ => *span as usize,
        };
        let fields: Vec<_> = fields.iter().copied().filter(|&(field, _)| field != "padding").collect();
        assert_eq!((size, fields), (twin_size, twin_fields), "{name}");
    }
}
