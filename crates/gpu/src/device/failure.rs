//! Learning that a device is lost or has refused a command, without a panic.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};

use teralife_core::error::{Error, Result};

/// The first thing that went wrong on a device. Nothing computed after it can be trusted.
#[derive(Clone, Default)]
pub struct Failure(Arc<OnceLock<String>>);

impl Failure {
    /// Takes over the device's errors, on which wgpu would panic.
    pub fn watch(&self, device: &wgpu::Device) {
        let on_error = self.0.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it ran out of memory".into(),
                wgpu::Error::Validation { .. } | wgpu::Error::Internal { .. } => one_line(&error.to_string()),
            });
        }));
        let on_loss = self.0.clone();
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| match cause.as_str() {
                "Out of memory" => "it ran out of memory, and the device was lost".into(),
                _ => "the device was lost".into(),
            });
        });
    }

    pub fn check(&self) -> Result<()> {
        match self.0.get() {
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
            failed(self.0.get_or_init(|| one_line(message)))
        })
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}
