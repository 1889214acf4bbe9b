//! Calling the library without the GIL, so that other threads run and Ctrl-C is still answered.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use teralife::Error;

/// A look for signals needs the GIL, which can take milliseconds to get.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

thread_local! {
    /// When to look next, while this thread is in a call.
    static NEXT_LOOK: Cell<Option<Instant>> = const { Cell::new(None) };
    /// What a signal's handler has raised during that call.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Every world asks this as it works.
pub fn is_interrupted() -> bool {
    let mut raised = RAISED.take();
    if raised.is_none() && NEXT_LOOK.get().is_some_and(|time| time <= Instant::now()) {
        raised = Python::attach(|python| python.check_signals()).err();
        NEXT_LOOK.set(Some(Instant::now() + BETWEEN_LOOKS));
    }
    let is_raised = raised.is_some();
    RAISED.set(raised);
    is_raised
}

/// Python code runs in the middle of a call only as a signal's handler.
pub fn is_in_handler() -> bool {
    NEXT_LOOK.get().is_some()
}

/// Waits for another thread's call, but not past Ctrl-C.
pub fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>, Error> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) if is_interrupted() => return Err(Error::Interrupted),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

pub fn call<T: Send>(python: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    let outer = NEXT_LOOK.replace(Some(Instant::now() + BETWEEN_LOOKS));
    let outcome = python.detach(work);
    NEXT_LOOK.set(outer);
    match RAISED.take() {
        Some(raised) => Err(raised),
        None => outcome.map_err(exception),
    }
}

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.cause() {
        Error::Io(cause) => std::io::Error::new(cause.kind(), message).into(),
        Error::TooLarge { .. } | Error::OutOfMemory(_) | Error::GpuFull(_) => PyMemoryError::new_err(message),
        Error::NoAdapter(_) | Error::Gpu(_) => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
