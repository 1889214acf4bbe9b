//! The patterns that are built into Teralife. They are a crate so that a package of the library holds them.
//!
//! Each folder here is a section of the library, with an index that lists its files. `main.index` lists the indexes.

/// Every file, by its path from here, with `/` between folders.
pub static FILES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/files.rs"));
