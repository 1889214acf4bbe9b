//! Passing the window's events on to eframe.

use std::cell::OnceCell;
use std::sync::Arc;

use eframe::{EframeWinitApplication, UserEvent};
use teralife_gpu::device::{Failure, Gpu};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

/// After a resize, one frame may find that the surface no longer suits, and the next makes it anew.
const HELD_FRAMES: u8 = 2;

/// It keeps the world off the GPU while the surface is made anew, which wgpu does only on an idle device. Holding
/// submissions for every frame would stall the world while the window waits for the screen.
pub struct Relay<'a, 'app> {
    app: &'a mut EframeWinitApplication<'app>,
    /// It is there once the window is.
    gpu: &'a OnceCell<Arc<Gpu>>,
    failure: &'a Failure,
    frames_to_hold: u8,
    /// Under X11 a remote desktop's wheel is a button, and winit takes its release for a second notch.
    is_wheel_released: bool,
}

impl<'a, 'app> Relay<'a, 'app> {
    pub fn new(app: &'a mut EframeWinitApplication<'app>, gpu: &'a OnceCell<Arc<Gpu>>, failure: &'a Failure) -> Self {
        Self { app, gpu, failure, frames_to_hold: 0, is_wheel_released: false }
    }
}

impl ApplicationHandler<UserEvent> for Relay<'_, '_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        if matches!(event, WindowEvent::MouseWheel { .. }) && std::mem::take(&mut self.is_wheel_released) {
            return;
        }
        let is_resize = matches!(event, WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. });
        if is_resize || self.failure.take_was_busy() {
            self.frames_to_hold = HELD_FRAMES;
        }
        let is_held_frame = event == WindowEvent::RedrawRequested && self.frames_to_hold > 0;
        self.frames_to_hold -= u8::from(is_held_frame);
        let _hold = self.gpu.get().filter(|_| is_resize || is_held_frame).map(|gpu| gpu.hold_submissions());
        self.app.window_event(event_loop, window, event);
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        self.app.new_events(event_loop, cause);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        self.app.user_event(event_loop, event);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::Button { button: 4..=7, state } = event {
            self.is_wheel_released = cfg!(target_os = "linux") && !state.is_pressed();
        }
        self.app.device_event(event_loop, device, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.about_to_wait(event_loop);
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.app.suspended(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }

    fn memory_warning(&mut self, event_loop: &ActiveEventLoop) {
        self.app.memory_warning(event_loop);
    }
}
