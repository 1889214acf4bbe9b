//! The Python package's `World`. `package/teralife/_native.pyi` has its types, and these comments are its help.
//!
//! It is a thin layer on the public Rust library, so that both give the same results. Work on a world releases the GIL,
//! and looks for signals between batches, so that other threads run and Ctrl-C ends it at a whole generation.

mod calls;
mod options;
mod search;
mod session;

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Mutex;

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use teralife::image::ImageFormat;
use teralife::{Error, Identity, Rect, WorldBuilder};

use self::calls::{call, exception, is_in_handler, lock};
use self::options::{Described, Running, count, describe, small_count};

type Object<'py> = Bound<'py, PyAny>;
type Options<'py> = Bound<'py, PyDict>;

/// The longer side of a picture in a notebook, and the most pixels that it gives the side of a cell.
const NOTEBOOK_SIDE: f64 = 512.0;
const NOTEBOOK_ZOOM: f64 = 16.0;

/// A world of Life. x grows rightwards and y downwards, and a grid is centred on (0, 0).
///
/// `open`, `parse`, `empty`, `soup` and `from_numpy` make one. They take these options:
///
/// size        N or (width, height), of the grid
/// topology    "wrap", "closed", "open", "klein", "cross-surface", "sphere" or "tube"
/// rule        as "B36/S23", "Star Wars", "B3/S23:K64*,48", or a rule file's path
/// scheme      "black", "rainbow", "rgb" or "hybrid"
/// engine      "auto", "gpu", "cpu", "hashlife" or "reference"
/// threads     for the CPU
/// max_memory  in bytes
///
/// `world[x, y]` gets or sets the state of a cell.
#[pyclass(frozen, mapping, module = "teralife")]
struct World {
    world: Mutex<teralife::World>,
    running: Running,
    process: u32,
}

impl World {
    fn new(
        python: Python<'_>,
        Described { builder, running }: Described,
        make: impl FnOnce(WorldBuilder) -> Result<teralife::World, Error> + Send,
    ) -> PyResult<Self> {
        Ok(Self { world: Mutex::new(call(python, || make(builder))?), running, process: std::process::id() })
    }

    /// For a world that has come from this one, and so runs as it does.
    fn offspring(&self, world: teralife::World) -> Self {
        Self { world: Mutex::new(world), running: self.running, process: self.process }
    }

    fn with<T: Send>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut teralife::World) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        if self.process != std::process::id() {
            return Err(PyRuntimeError::new_err(
                "a forked process cannot use its parent's worlds; it can make its own",
            ));
        }
        if is_in_handler() && self.world.try_lock().is_err() {
            return Err(PyRuntimeError::new_err("this world is busy in the call that the signal has paused"));
        }
        call(python, || work(&mut *lock(&self.world)?))
    }

    /// The region that is given, or else the grid, or in an endless world the box around the cells.
    fn area(&self, python: Python<'_>, region: Option<Object<'_>>) -> PyResult<Rect> {
        let Some(region) = region else {
            return self.with(python, |world| world.extent()?.map_or_else(|| Rect::from_corner(0, 0, 0, 0), Ok));
        };
        let Ok([x, y, width @ (0..), height @ (0..)]) = region.extract::<[i64; 4]>() else {
            return Err(PyValueError::new_err(format!("a region is (x, y, width, height), not {region:?}")));
        };
        Rect::from_corner(x, y, width as u64, height as u64).map_err(exception)
    }

    /// NumPy makes the array, so one that is too large is its `MemoryError`.
    fn read<'py>(
        &self,
        python: Python<'py>,
        shape: &[u64],
        fill: impl FnOnce(&mut teralife::World, &mut [u8]) -> Result<(), Error> + Send,
    ) -> PyResult<Object<'py>> {
        let array = python.import("numpy")?.call_method1("empty", (shape, "uint8"))?;
        let mut view: PyReadwriteArrayDyn<'_, u8> = array.extract()?;
        let bytes = view.as_slice_mut()?;
        self.with(python, |world| fill(world, bytes))?;
        Ok(array)
    }
}

fn result_type<'py>(python: Python<'py>, name: &str) -> PyResult<Object<'py>> {
    python.import("teralife._results")?.getattr(name)
}

fn rect(python: Python<'_>, area: Option<Rect>) -> PyResult<Option<Object<'_>>> {
    area.map(|area| result_type(python, "Rect")?.call1((area.x(), area.y(), area.width(), area.height()))).transpose()
}

#[pymethods]
impl World {
    /// Makes a world of a file in any format, a pattern of the library such as "acorn", or an apgcode.
    #[staticmethod]
    #[pyo3(signature = (pattern, **options))]
    fn open<'py>(python: Python<'py>, pattern: PathBuf, options: Option<Options<'py>>) -> PyResult<Self> {
        let described = describe(python, &[], options)?;
        Self::new(python, described, |builder| builder.open(pattern))
    }

    /// Makes a world of RLE, or of text in any other format. Prose is refused.
    #[staticmethod]
    #[pyo3(signature = (text, **options))]
    fn parse<'py>(python: Python<'py>, text: String, options: Option<Options<'py>>) -> PyResult<Self> {
        let described = describe(python, &[], options)?;
        Self::new(python, described, |builder| builder.parse(text))
    }

    /// Makes a world with no live cells. It is open unless it is given a size.
    #[staticmethod]
    #[pyo3(signature = (**options))]
    fn empty<'py>(python: Python<'py>, options: Option<Options<'py>>) -> PyResult<Self> {
        let described = describe(python, &[], options)?;
        Self::new(python, described, |builder| builder.empty())
    }

    /// Makes a random soup, by default on a torus of 2048×2048. A seed gives the soup that `teralife run` makes of it.
    #[staticmethod]
    #[pyo3(signature = (size=None, density=0.5, seed=None, **options))]
    fn soup<'py>(
        python: Python<'py>,
        size: Option<Object<'py>>,
        density: f64,
        seed: Option<Object<'py>>,
        options: Option<Options<'py>>,
    ) -> PyResult<Self> {
        let described = describe(python, &[("size", size)], options)?;
        let seed = seed.map_or_else(|| python.import("secrets")?.call_method1("randbits", (32,)), Ok)?;
        let seed = count(&seed, "a seed")?;
        Self::new(python, described, |builder| builder.soup(density, seed))
    }

    /// Makes a world of an array of height × width states, with row 0 at the top. Under a two-state rule any state but
    /// 0 is alive.
    ///
    /// By default its grid is a torus of that size. In an open world its corner is at (0, 0). `colours` is an array of
    /// height × width × 3, and makes the default scheme "hybrid".
    #[staticmethod]
    #[pyo3(signature = (cells, topology=None, rule=None, colours=None, **options))]
    fn from_numpy<'py>(
        python: Python<'py>,
        cells: Object<'py>,
        topology: Option<Object<'py>>,
        rule: Option<Object<'py>>,
        colours: Option<Object<'py>>,
        options: Option<Options<'py>>,
    ) -> PyResult<Self> {
        let described = describe(python, &[("topology", topology), ("rule", rule)], options)?;
        let arrays = python.import("teralife._arrays")?;
        let cells: PyReadonlyArray2<'_, u8> = arrays.call_method1("states", (cells,))?.extract()?;
        let (height, width) = (cells.shape()[0] as u64, cells.shape()[1] as u64);
        let colours: Option<PyReadonlyArray3<'_, u8>> = match colours {
            Some(colours) => Some(arrays.call_method1("colours", (colours, (height, width)))?.extract()?),
            None => None,
        };
        let states = cells.as_slice()?;
        let channels = colours.as_ref().map(PyReadonlyArray3::as_slice).transpose()?;
        Self::new(python, described, |builder| {
            builder.array(width, height, states, channels.map(|channels| channels.as_chunks().0))
        })
    }

    /// Advances by exactly this many generations. After Ctrl-C or a MemoryError, it stands whole at an earlier one.
    #[pyo3(signature = (generations=None), text_signature = "($self, generations=1)")]
    fn step(&self, python: Python<'_>, generations: Option<Object<'_>>) -> PyResult<()> {
        let generations = generations.map_or(Ok(1), |value| count(&value, "generations"))?;
        self.with(python, |world| world.step(generations))
    }

    /// How many generations have passed.
    #[getter]
    fn generation(&self, python: Python<'_>) -> PyResult<u64> {
        self.with(python, |world| Ok(world.generation()))
    }

    /// How many cells are alive.
    #[getter]
    fn population(&self, python: Python<'_>) -> PyResult<u128> {
        self.with(python, |world| Ok(world.population()))
    }

    /// The rule, as Golly spells it.
    #[getter]
    fn rule(&self, python: Python<'_>) -> PyResult<String> {
        self.with(python, |world| Ok(world.rule().to_string()))
    }

    /// What lies beyond its edges: "wrap", "closed", "open", "klein", "cross-surface", "sphere" or "tube".
    #[getter]
    fn topology(&self, python: Python<'_>) -> PyResult<String> {
        self.with(python, |world| Ok(world.topology().to_string()))
    }

    /// That of the soup that it began as, or None.
    #[getter]
    fn seed(&self, python: Python<'_>) -> PyResult<Option<u64>> {
        self.with(python, |world| Ok(world.seed()))
    }

    /// The box around the live cells, or None.
    #[getter]
    fn bounds<'py>(&self, python: Python<'py>) -> PyResult<Option<Object<'py>>> {
        rect(python, self.with(python, teralife::World::bounds)?)
    }

    /// The cells of the grid, or None if that is endless.
    #[getter]
    fn grid<'py>(&self, python: Python<'py>) -> PyResult<Option<Object<'py>>> {
        rect(python, self.with(python, |world| Ok(world.grid_bounds()))?)
    }

    fn __getitem__(&self, python: Python<'_>, cell: (i64, i64)) -> PyResult<u8> {
        self.with(python, |world| world.get(cell.0, cell.1))
    }

    fn __setitem__(&self, python: Python<'_>, cell: (i64, i64), state: Object<'_>) -> PyResult<()> {
        let state = small_count(&state, "a state")?;
        self.with(python, |world| world.set(cell.0, cell.1, state))
    }

    fn __delitem__(&self, python: Python<'_>, cell: (i64, i64)) -> PyResult<()> {
        self.with(python, |world| world.set(cell.0, cell.1, 0))
    }

    /// A world that is the same in every way. The two share one `max_memory`.
    fn copy(&self, python: Python<'_>) -> PyResult<Self> {
        Ok(self.offspring(self.with(python, teralife::World::try_clone)?))
    }

    fn __copy__(&self, python: Python<'_>) -> PyResult<Self> {
        self.copy(python)
    }

    fn __deepcopy__(&self, memo: Object<'_>) -> PyResult<Self> {
        self.copy(memo.py())
    }

    fn __reduce__<'py>(&self, python: Python<'py>) -> PyResult<(Object<'py>, (Vec<u8>, Options<'py>))> {
        let unpickle = python.import("teralife._native")?.getattr("_unpickle")?;
        Ok((unpickle, (self.with(python, teralife::World::to_tlife)?, self.running.options(python)?)))
    }

    /// Adds the cells of another world, moved right by x and down by y, and erases none.
    #[pyo3(signature = (other, x=0, y=0))]
    fn paste(&self, python: Python<'_>, other: &Self, x: i64, y: i64) -> PyResult<()> {
        let pattern = other.with(python, |other| other.snapshot()?.moved(x, y))?;
        self.with(python, |world| world.paste(&pattern))
    }

    /// The states of its cells as an array of height × width, with row 0 at the top.
    ///
    /// That is of the region (x, y, width, height), or else of the whole grid, or in an endless world of all cells.
    #[pyo3(signature = (region=None))]
    fn to_numpy<'py>(&self, python: Python<'py>, region: Option<Object<'py>>) -> PyResult<Object<'py>> {
        let area = self.area(python, region)?;
        self.read(python, &[area.height(), area.width()], |world, states| world.read_states(area, states))
    }

    /// The colours of the same cells as `to_numpy` gives, as an array of height × width × 3. Dead ones are black.
    #[pyo3(signature = (region=None))]
    fn colours<'py>(&self, python: Python<'py>, region: Option<Object<'py>>) -> PyResult<Object<'py>> {
        let area = self.area(python, region)?;
        let shape = [area.height(), area.width(), 3];
        self.read(python, &shape, |world, channels| world.read_colours(area, channels.as_chunks_mut().0))
    }

    /// A picture of a region or of the whole world, as large as fits, in an RGBA array of height × width × 4.
    #[pyo3(signature = (width, height, region=None))]
    fn picture<'py>(
        &self,
        python: Python<'py>,
        width: Object<'py>,
        height: Object<'py>,
        region: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let (width, height) = (small_count(&width, "a width")?, small_count(&height, "a height")?);
        let area = region.map(|region| self.area(python, Some(region))).transpose()?;
        let picture = self.with(python, |world| world.picture(area, width, height))?;
        Ok(PyArray1::from_vec(python, picture.into_raw()).reshape([height as usize, width as usize, 4])?.into_any())
    }

    /// Says what its cells are, by running a copy for this many generations if need be.
    #[pyo3(signature = (generations=None), text_signature = "($self, generations=100000)")]
    fn identify<'py>(&self, python: Python<'py>, generations: Option<Object<'py>>) -> PyResult<Object<'py>> {
        let generations = generations.map_or(Ok(100_000), |value| count(&value, "generations"))?;
        let found = self.with(python, |world| world.identify(generations))?;
        let Identity { kind, period, dx, dy, speed, apgcode, name, generation, .. } = found;
        let traits = PyDict::new(python);
        traits.set_item("heat", found.heat)?;
        traits.set_item("mod", found.modulus)?;
        traits.set_item("volatility", found.volatility)?;
        traits.set_item("min_rule", found.min_rule)?;
        traits.set_item("max_rule", found.max_rule)?;
        let behaviour = (kind.to_string(), period, dx, dy, speed, apgcode, name, generation);
        result_type(python, "Identity")?.call(behaviour, Some(&traits))
    }

    /// Counts its still lifes, oscillators and spaceships, in a dictionary by apgcode.
    fn census<'py>(&self, python: Python<'py>) -> PyResult<Object<'py>> {
        let census = self.with(python, teralife::World::census)?;
        let counts = result_type(python, "Census")?.call0()?;
        let names = PyDict::new(python);
        for row in census.rows() {
            counts.set_item(&row.apgcode, row.count)?;
            if let Some(name) = row.name {
                names.set_item(&row.apgcode, name)?;
            }
        }
        counts.setattr("names", names)?;
        counts.setattr("unsettled", census.unsettled())?;
        Ok(counts)
    }

    /// Finds a small reaction that makes the first such object of its ash, from `back` generations before that formed.
    #[pyo3(signature = (apgcode, back=None))]
    fn trace<'py>(&self, python: Python<'py>, apgcode: &str, back: Option<Object<'_>>) -> PyResult<Object<'py>> {
        let back = back.map(|value| count(&value, "back")).transpose()?;
        let found = self.with(python, |world| world.trace(apgcode, back))?;
        result_type(python, "Reaction")?.call1((self.offspring(found.world), found.generation, found.formed))
    }

    /// How many cells have another state in the other world. Colours and marks do not count.
    fn difference(&self, python: Python<'_>, other: &Self) -> PyResult<u128> {
        let pattern = other.with(python, teralife::World::snapshot)?;
        self.with(python, |world| world.difference(&pattern))
    }

    /// A hash of its live cells and their colours. Equal worlds have equal digests on every engine.
    fn digest(&self, python: Python<'_>) -> PyResult<String> {
        self.with(python, teralife::World::digest)
    }

    /// The world in the RLE format, which has no colours.
    fn to_rle(&self, python: Python<'_>) -> PyResult<String> {
        self.with(python, teralife::World::to_rle)
    }

    /// Writes it as .tlife, .png, .npy, .rle, .mc, .cells, .lif or .txt. Only .tlife holds all of any world,
    /// and a UserWarning says what another format has left out.
    fn save(&self, python: Python<'_>, path: PathBuf) -> PyResult<()> {
        let losses = self.with(python, |world| world.save(&path).and_then(|()| world.losses(&path)))?;
        if !losses.is_empty() {
            let message = format!("{} cannot hold {}; a .tlife file can", path.display(), losses.join(" or "));
            python.import("warnings")?.call_method1("warn", (message,))?;
        }
        Ok(())
    }

    /// Opens a copy in a window of the program `teralife`, and returns at once.
    fn show(&self, python: Python<'_>) -> PyResult<()> {
        let tlife = self.with(python, teralife::World::to_tlife)?;
        python.import("teralife._show")?.call_method1("show", (tlife,)).map(drop)
    }

    fn __repr__(&self, python: Python<'_>) -> PyResult<String> {
        let (rule, generation, population) = (self.rule(python)?, self.generation(python)?, self.population(python)?);
        Ok(format!("<teralife.World: {rule}, generation {generation}, population {population}>"))
    }

    fn _repr_png_<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let area = self.area(python, None)?;
        let sides = [area.width(), area.height()].map(|side| side.max(1) as f64);
        let zoom = (NOTEBOOK_SIDE / sides[0].max(sides[1])).min(NOTEBOOK_ZOOM);
        // Cells are sharp at a whole zoom.
        let zoom = if zoom >= 1.0 { zoom.floor() } else { zoom };
        let [width, height] = sides.map(|side| (side * zoom).ceil() as u32);
        let picture = self.with(python, |world| world.picture(None, width, height))?;
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png).map_err(std::io::Error::other)?;
        Ok(PyBytes::new(python, png.get_ref()))
    }
}

/// Stored pickles name this function, so its name and its arguments must stay.
#[pyfunction]
#[pyo3(name = "_unpickle")]
fn unpickle(tlife: &[u8], options: Options<'_>) -> PyResult<World> {
    let python = options.py();
    World::new(python, describe(python, &[], Some(options))?, |builder| builder.parse(tlife))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(search::search, module)?)?;
    module.setattr("_unpickle", wrap_pyfunction!(unpickle, module)?)?;
    module.setattr("_golly_folders", wrap_pyfunction!(session::golly_folders, module)?)?;
    module.setattr("_Session", module.py().get_type::<session::Session>())?;
    module.add_class::<World>()
}
