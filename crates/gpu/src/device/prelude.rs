//! The generated start of a compute shader. Constants are written there, so that they stand only once, in Rust.

use std::fmt::{Display, Write};

use teralife_shaders as shaders;

use super::submission::GROUPS_ACROSS;

#[derive(Clone)]
pub struct Prelude(String);

impl Prelude {
    pub fn new(workgroup: impl Display) -> Self {
        let mut prelude = Self(shaders::shared::DISPATCH.into());
        prelude.unsigned("GROUPS_ACROSS", GROUPS_ACROSS);
        prelude.unsigned("WORKGROUP", workgroup);
        prelude
    }

    pub fn line(&mut self, line: impl Display) {
        _ = writeln!(self.0, "{line}");
    }

    pub fn constant(&mut self, name: &str, value: impl Display) {
        self.line(format_args!("const {name} = {value};"));
    }

    pub fn unsigned(&mut self, name: &str, value: impl Display) {
        self.constant(name, format_args!("{value}u"));
    }

    /// Gives the whole shader.
    pub fn before(self, files: &[&str]) -> String {
        self.0 + &files.concat()
    }
}
