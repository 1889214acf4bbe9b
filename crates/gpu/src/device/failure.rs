//! Learning that a device is lost or has refused a command, without a panic.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};

use teralife_core::error::{Error, Result};

/// The first thing that went wrong on a device. Nothing computed after it can be trusted.
#[derive(Clone, Default)]
pub struct Failure {
    cause: Arc<OnceLock<String>>,
    was_busy: Arc<AtomicBool>,
}

/// How wgpu says that a window's surface stays as it was, because another thread has submitted work meanwhile.
const BUSY: &str = "come idle before reconfiguring";

impl Failure {
    /// Takes over the device's errors, on which wgpu would panic.
    pub fn watch(&self, device: &wgpu::Device) {
        let on_error = self.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            if error.to_string().contains(BUSY) {
                return on_error.was_busy.store(true, Ordering::Relaxed);
            }
            on_error.cause.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it ran out of memory".into(),
                wgpu::Error::Validation { .. } | wgpu::Error::Internal { .. } => one_line(&error.to_string()),
            });
        }));
        let on_loss = self.cause.clone();
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| match cause.as_str() {
                "Out of memory" => "it ran out of memory, and the device was lost".into(),
                _ => "the device was lost".into(),
            });
        });
    }

    /// Says whether a surface could not be configured since the last call. That is no failure, and can be done again.
    pub fn take_was_busy(&self) -> bool {
        self.was_busy.swap(false, Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        match self.cause.get() {
            Some(cause) => Err(failed(cause)),
            None => Ok(()),
        }
    }

    /// Runs a call that panics if the device is lost, as some of wgpu's and egui's do. That panic
    /// becomes an error, and is not printed.
    pub fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let print = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_GUARDED.get() {
                    print(panic);
                }
            }));
        });

        self.check()?;
        let was_guarded = IS_GUARDED.replace(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(call));
        IS_GUARDED.set(was_guarded);
        self.check()?;
        outcome.map_err(|panic| {
            let message = panic.downcast_ref::<String>().map_or("the driver gave up", String::as_str);
            failed(self.cause.get_or_init(|| one_line(message)))
        })
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}
