//! From keyword arguments to a builder, on a backend that the process's worlds share.

use std::str::FromStr;
use std::sync::Mutex;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use teralife::{Backend, EngineKind, Error, World, WorldBuilder};

use crate::calls::{call, exception, is_interrupted};

/// Each with its engine, its threads, and its process, because a forked child has none of its parent's threads.
static BACKENDS: Mutex<Vec<(BackendKey, Backend)>> = Mutex::new(Vec::new());

type BackendKey = (EngineKind, u16, u32);

const ENGINES: &str = "auto, gpu, cpu, hashlife or reference";
const SCHEMES: &str = "black, rainbow, rgb or hybrid";
const TOPOLOGIES: &str = "wrap, closed, open, klein, cross-surface, sphere or tube";

fn shared_backend(engine: EngineKind, threads: u16) -> Result<Backend, Error> {
    let key = (engine, threads, std::process::id());
    let mut backends = BACKENDS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if let Some((_, backend)) = backends.iter().find(|(known, _)| *known == key) {
        return Ok(backend.clone());
    }
    // A GPU's driver does not survive a fork.
    let is_forked = backends.iter().any(|((.., process), _)| *process != key.2);
    let has_used_gpu = backends.iter().any(|(_, backend)| backend.to_string().starts_with("gpu"));
    let backend = match engine {
        EngineKind::Gpu if is_forked && has_used_gpu => {
            return Err(Error::NoAdapter("a forked process cannot use its parent's GPU; start it by spawn".into()));
        }
        EngineKind::Auto if is_forked && has_used_gpu => Backend::with_threads(EngineKind::Cpu, threads)?,
        _ => Backend::with_threads(engine, threads)?,
    };
    backends.push((key, backend.clone()));
    Ok(backend)
}

fn choice<T: FromStr>(value: &Bound<'_, PyAny>, key: &str, choices: &str) -> PyResult<T> {
    let chosen = value.extract::<String>().ok().and_then(|name| name.parse().ok());
    chosen.ok_or_else(|| PyValueError::new_err(format!("{key} is {choices}, not {value:?}")))
}

/// Any of Python's or NumPy's integers, or a float such as `1e9`.
pub fn count(value: &Bound<'_, PyAny>, what: &str) -> PyResult<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..u64::MAX as f64).contains(number);
    let float = || value.extract::<f64>().ok().filter(is_whole).map(|number| number as u64);
    let count = value.extract().ok().or_else(float);
    count.ok_or_else(|| {
        PyValueError::new_err(format!("{what} must be a whole number from 0 to 2^64 − 1, not {value:?}"))
    })
}

pub fn small_count<T: TryFrom<u64>>(value: &Bound<'_, PyAny>, what: &str) -> PyResult<T> {
    count(value, what)?.try_into().map_err(|_| PyValueError::new_err(format!("{value:?} is too large for {what}")))
}

fn size(value: &Bound<'_, PyAny>) -> PyResult<[u64; 2]> {
    let sides = value.extract::<[Bound<'_, PyAny>; 2]>().unwrap_or_else(|_| [value.clone(), value.clone()]);
    let [width, height] = sides.map(|side| count(&side, "a size, or each of its width and height,"));
    Ok([width?, height?])
}

/// A world's description, and the options that say how it runs, which its pickle keeps.
pub struct Described {
    pub builder: WorldBuilder,
    pub running: Running,
}

#[derive(Clone, Copy, Default)]
pub struct Running {
    engine: EngineKind,
    threads: u16,
    max_memory: Option<u64>,
}

impl Running {
    pub fn options(self, python: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        // A pickle may go to a process that has no GPU.
        let engine = if self.engine == EngineKind::Gpu { EngineKind::Auto } else { self.engine };
        let options = PyDict::new(python);
        options.set_item("engine", engine.to_string())?;
        options.set_item("threads", self.threads)?;
        options.set_item("max_memory", self.max_memory)?;
        Ok(options)
    }
}

/// `named` are the options that a function also takes by position. One that is `None` keeps its default.
pub fn describe<'py>(
    python: Python<'py>,
    named: &[(&str, Option<Bound<'py, PyAny>>)],
    options: Option<Bound<'py, PyDict>>,
) -> PyResult<Described> {
    let options = options.unwrap_or_else(|| PyDict::new(python));
    for (key, value) in named {
        options.set_item(key, value)?;
    }
    let mut builder = World::builder().may_start_empty().interrupt_when(is_interrupted);
    let mut running = Running::default();
    for (key, value) in options {
        let key: String = key.extract()?;
        match key.as_str() {
            "size" | "topology" | "rule" | "scheme" | "max_memory" | "engine" | "threads" if value.is_none() => {}
            "size" => builder = size(&value).map(|[width, height]| builder.grid_size(width, height))?,
            "topology" => builder = builder.topology(choice(&value, &key, TOPOLOGIES)?),
            "rule" => builder = builder.rule_text(&value.str()?.to_cow()?).map_err(exception)?,
            "scheme" => builder = builder.scheme(choice(&value, &key, SCHEMES)?),
            "max_memory" => running.max_memory = Some(count(&value, "max_memory, in bytes,")?),
            "engine" => running.engine = choice(&value, &key, ENGINES)?,
            "threads" => running.threads = small_count(&value, "threads")?,
            _ => {
                let known = "size, topology, rule, scheme, engine, threads and max_memory";
                return Err(PyTypeError::new_err(format!("there is no option {key:?}; there are {known}")));
            }
        }
    }
    if let Some(bytes) = running.max_memory {
        builder = builder.memory_limit(bytes);
    }
    let backend = call(python, || shared_backend(running.engine, running.threads))?;
    Ok(Described { builder: builder.backend(&backend), running })
}
