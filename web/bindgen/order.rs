//! Sorts a program's functions by their names, which brings the copies of a generic one together. gzip looks back only
//! 32 KiB, so that makes the download a tenth smaller.

use std::collections::HashMap;
use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Naming, Parser, Payload, TypeRef,
};

/// Functions of fewer bytes than this are much alike whatever their names, so they are sorted by their bytes alone.
const SHORT: usize = 96;

struct Order {
    /// Imported functions have the first numbers, and keep them.
    imports: u32,
    /// Among the program's own functions, the old place of each new one, and the reverse.
    old_places: Vec<usize>,
    new_places: Vec<u32>,
}

pub fn with_like_functions_together(program: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut imports, mut bodies, mut names) = (0, Vec::new(), HashMap::new());
    for payload in Parser::new(0).parse_all(program) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imports += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            Payload::CustomSection(section) if let KnownCustom::Name(subsections) = section.as_known() => {
                for subsection in subsections {
                    let Name::Function(namings) = subsection? else { continue };
                    for naming in namings {
                        let Naming { index, name } = naming?;
                        names.insert(index, name.rsplit_once("::h").map_or(name, |(without_hash, _)| without_hash));
                    }
                }
            }
            _ => {}
        }
    }
    let mut old_places: Vec<usize> = (0..bodies.len()).collect();
    let name = |place: usize| names.get(&(imports + place as u32)).filter(|_| bodies[place].len() >= SHORT);
    old_places.sort_by_cached_key(|&place| (name(place), bodies[place]));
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

    /// The names of the functions are of no use to a visitor.
    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Result<(), Error> {
        Ok(())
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
