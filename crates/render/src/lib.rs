//! What a world looks like, and writing it to files.
//!
//! An engine is never asked for pixels. It gives *samples*: the density and the mean colour of the cells in each square
//! of a power-of-two grid. So a picture costs what is in view, and every engine gives the same one. [`view`] has the
//! camera, and shades samples into pixels with exposure, trails and water. A window's pictures and a film's frames are
//! shaded on the GPU where there is one. Stills are shaded on the CPU, so they are the same on every machine.
//!
//! [`export`] writes patterns, world files, pictures and films. It reads a world in strips, so that neither the world nor
//! a poster is ever held twice, and it replaces a file only once the new one is whole.

pub mod export;
pub mod view;
