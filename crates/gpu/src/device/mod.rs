//! The GPU as a device, with nothing about Life: finding and opening it, its resources, and its failures.
//! The engine, the view and the window all build on this.

mod adapter;
mod advice;
mod arrays;
mod failure;
mod gpu;
mod kernel;
mod pipeline;
#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "desktop.rs")]
mod platform;
mod prelude;
mod readback;
mod resources;
mod submission;
mod timer;

pub use adapter::{
    AdapterChoice, adapters, best_first, distinct_adapters, find_adapters, has_fxc, instance_descriptor, is_software,
};
pub use advice::{AMD, INTEL, NVIDIA, driver_advice, has_card_without_driver};
pub use arrays::GpuArray;
pub use failure::Failure;
pub use gpu::{Gpu, device_descriptor, full_limits};
pub use kernel::{
    INPUT, JOB_GROUP, Kernel, OUTPUT, OUTPUT_PIXELS, OUTPUT_WORDS, Shader, UNIFORM, WORDS, layout, storage_texture,
};
pub use pipeline::{shader_descriptor, triangle_pipeline};
pub use platform::Bitmap;
pub use prelude::Prelude;
pub use readback::Readback;
pub use resources::{Owned, texture_descriptor, view};
pub use submission::{Hold, Submission};
pub use wgpu::Adapter;
