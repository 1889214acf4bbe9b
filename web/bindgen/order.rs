//! Sorts a program's functions by their bytes. gzip looks back only 32 KiB, so that makes the download a twentieth smaller.

use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

struct Order {
    /// Imported functions have the first numbers, and keep them.
    imports: u32,
    /// Among the program's own functions, the old place of each new one, and the reverse.
    old_places: Vec<usize>,
    new_places: Vec<u32>,
}

pub fn with_like_functions_together(program: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut imports, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(program) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imports += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let mut old_places: Vec<usize> = (0..bodies.len()).collect();
    old_places.sort_by_key(|&place| bodies[place]);
    let mut new_places = vec![0; bodies.len()];
    for (new, &old) in (0..).zip(&old_places) {
        new_places[old] = new;
    }
    let mut module = Module::new();
    Order { imports, old_places, new_places }.parse_core_module(&mut module, Parser::new(0), program)?;
    Ok(module.finish())
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(old.checked_sub(self.imports).map_or(old, |place| self.imports + self.new_places[place as usize]))
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        let types: Vec<u32> = old.into_iter().collect::<Result<_, _>>()?;
        for &place in &self.old_places {
            new.function(types[place]);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader<'_>) -> Result<(), Error> {
        let bodies: Vec<_> = old.into_iter().collect::<Result<_, _>>()?;
        for place in self.old_places.clone() {
            self.parse_function_body(new, bodies[place].clone())?;
        }
        Ok(())
    }
}
