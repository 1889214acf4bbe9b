//! Pattern files: a module for each format, and the `library` of built-in and saved patterns.
//!
//! Every reader of patterns gives a [`Document`], which is a header and cells, and knows nothing of engines. What a
//! file leaves out stays `None` in the header, so that the user's flags and settings can fill it in.
//!
//! Users paste patterns from forums and mail, and rename files. So [`read`] tells a format by content, in `detect.rs`,
//! after `markup.rs` has undone what such places do to text. Files come from anyone, so each reader claims memory before
//! it takes any, and an error in a text names its line.

mod apgcode;
mod archive;
mod attachment;
mod builder;
mod dblife;
mod detect;
mod document;
pub mod golly;
mod gzip;
mod hash_soup;
pub mod haul;
mod index;
mod kind;
pub mod library;
mod life;
mod lines;
mod macrocell;
mod markup;
mod mcell;
mod notes;
pub mod npy;
mod picture;
pub mod png;
mod raster;
mod read;
mod rle;
mod rule_folders;
pub mod script;
#[cfg(test)]
mod tests;
mod text;
pub mod tlife;

pub use apgcode::{is_apgcode, wechsler};
pub use archive::Archive;
pub use document::{Cells, Document, Format, Header, Hints};
pub use hash_soup::SoupSymmetry;
pub use index::Listing;
pub use kind::FileKind;
pub use notes::{Notes, plain};
pub use raster::Thinning;
pub use read::{Content, read, read_text};
pub use rule_folders::RuleFolders;
pub use text::TextFormat;
