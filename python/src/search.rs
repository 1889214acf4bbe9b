//! The function `search`.

use std::path::PathBuf;

use pyo3::prelude::*;
use teralife::{Find, Search};

use crate::calls::{call, is_interrupted};
use crate::options::{count, small_count};
use crate::{Object, result_type};

/// Searches this many of apgsearch's soups, and gives what they leave.
///
/// root      what each seed starts with; by default a fresh one
/// rule      of two states and range 1, without B0; by default "B3/S23"
/// symmetry  as apgsearch names it; by default "C1"
/// haul      a file for the results, in apgsearch's format. If it exists, the search goes on from it.
/// threads   by default one for each core
#[pyfunction]
#[pyo3(signature = (soups, *, root=None, rule=None, symmetry=None, haul=None, threads=None))]
pub fn search<'py>(
    python: Python<'py>,
    soups: Object<'py>,
    root: Option<String>,
    rule: Option<String>,
    symmetry: Option<String>,
    haul: Option<PathBuf>,
    threads: Option<Object<'py>>,
) -> PyResult<Object<'py>> {
    let soups = count(&soups, "soups")?;
    let threads = threads.map_or(Ok(0), |threads| small_count(&threads, "threads"))?;
    let search = call(python, || {
        let mut builder = Search::builder().threads(threads).interrupt_when(is_interrupted);
        if let Some(root) = root {
            builder = builder.root(root);
        }
        if let Some(rule) = rule {
            builder = builder.rule(rule.parse()?);
        }
        if let Some(symmetry) = symmetry {
            builder = builder.symmetry(&symmetry)?;
        }
        if let Some(haul) = haul {
            builder = builder.haul(haul);
        }
        let mut search = builder.start()?;
        search.run_to(soups).map(|()| search)
    })?;
    let row = |Find { apgcode, name, count, seeds, .. }: Find| {
        result_type(python, "Find")?.call1((apgcode, name, count, seeds))
    };
    let finds: Vec<Object<'py>> = search.finds().into_iter().map(row).collect::<PyResult<_>>()?;
    let rule = search.rule().to_string();
    result_type(python, "Haul")?.call1((search.root(), rule, search.symmetry(), search.soups(), finds))
}
