//! A session in this process, for Golly's scripts when there is no window. `golly/_terminal.py` uses it.

use std::sync::Mutex;

use pollster::FutureExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use teralife::Error;
use teralife_core::geometry::Grid;
use teralife_core::task::{Progress, Stop, Task};
use teralife_format::RuleFolders;
use teralife_render::view::{Palette, Renderer};
use teralife_session::{Event, Request, script_folders};
use teralife_world::{Hardware, RunLength, Scheduler, WorldFactory, WorldOptions};

use crate::calls::{call, is_interrupted, lock};

#[pyclass(frozen, name = "_Session", module = "teralife._native")]
pub struct Session(Mutex<teralife_session::Session>);

impl Session {
    async fn open(scheduler: Scheduler, task: Task) -> Result<Self, Error> {
        let factory = WorldFactory::new(scheduler, task, WorldOptions::of_grid(Some(Grid::Open)));
        let world = WorldFactory { run_length: RunLength::Generations(0), ..factory }.empty().await?;
        let renderer = Renderer::new(Palette::LIGHT, None);
        let mut session = teralife_session::Session::for_editing(world, renderer, WorldOptions::default()).await?;
        session.rule_folders = RuleFolders::of_this_user(&[]);
        session.execute(Request::BeginCalls).await?;
        Ok(Self(session.into()))
    }
}

/// Golly raises this one class for all its errors, and scripts catch it.
fn as_golly_does<T: Send>(python: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    call(python, || Ok(work()))?.map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

#[pymethods]
impl Session {
    #[new]
    fn new(python: Python<'_>) -> PyResult<Self> {
        let task = Task { progress: Progress::until(&Stop::when(is_interrupted)), ..Task::on_this_machine() };
        as_golly_does(python, || Self::open(Scheduler::new(Hardware::default())?, task).block_on())
    }

    /// Makes an empty one on the same threads, and within the same memory limit.
    fn beside(&self, python: Python<'_>) -> PyResult<Self> {
        as_golly_does(python, || {
            let world = &lock(&self.0)?.world;
            Self::open(world.scheduler().for_another_world(), world.task().clone()).block_on()
        })
    }

    /// Takes a call as JSON, and gives its answer as JSON with any notices.
    fn call(&self, python: Python<'_>, call: &str) -> PyResult<(String, Vec<String>)> {
        as_golly_does(python, || {
            let mut session = lock(&self.0)?;
            session.execute(Request::Call(teralife_session::from_json(call)?)).block_on()?;
            let (mut json, mut notices) = (String::new(), session.world.scheduler().take_notices());
            for event in session.events.drain(..) {
                match event {
                    Event::Answer(answer) => json = serde_json::to_string(&answer).map_err(std::io::Error::from)?,
                    Event::Notice(notice) => notices.push(notice),
                    _ => {}
                }
            }
            Ok((json, notices))
        })
    }
}

#[pyfunction]
#[pyo3(name = "_golly_folders")]
pub fn golly_folders() -> std::collections::BTreeMap<&'static str, String> {
    script_folders()
}
