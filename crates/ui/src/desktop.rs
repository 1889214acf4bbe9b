//! The window on a desktop.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eframe::egui_wgpu::{RenderState, SurfaceConfig, WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use egui::{ViewportBuilder, ViewportCommand};
use teralife_core::error::{Error, Result};
use teralife_core::platform::files::data_folder;
use teralife_core::task::Stop;
use teralife_engine::EngineKind;
use teralife_gpu::device::{self, Failure, Gpu};
use teralife_session::Draft;
use teralife_world::Hardware;
use winit::event_loop::EventLoop;

use crate::editor::{Launch, TabCommand, Tabs};
use crate::panels::{Keymap, Panels};
use crate::relay::Relay;

const DEFAULT_SIZE: [f32; 2] = [1280.0, 800.0];
pub const SMALLEST_SIZE: [f32; 2] = [780.0, 480.0];
/// The window stays hidden for this long while the world is made, so that it does not flash up for a bad file.
const HIDDEN_OPENING: Duration = Duration::from_millis(100);

pub enum Shown {
    UntilClosed,
    /// It was closed by its `Closer`.
    UntilInterrupted,
    /// Its device has failed, and the world is in this draft.
    UntilLost(Draft, Error),
    NoDisplay,
    /// It comes with advice on getting one.
    NoDriver(String),
}

/// Closes the window from another thread, with no question. Unsaved edits are kept for the next start.
pub struct Closer {
    stop: Stop,
    context: egui::Context,
}

impl Closer {
    pub fn close(&self) {
        self.stop.request();
        self.context.request_repaint();
    }
}

/// Shows the tabs until the window is closed. `launch` gets the window's device. Neither it nor `take_closer` is called
/// unless there can be a window.
pub fn show(
    hardware: &Hardware,
    keys: Keymap,
    launch: impl FnOnce(Arc<Gpu>) -> Launch,
    take_closer: impl FnOnce(Closer) -> Result<()>,
) -> Result<Shown> {
    let mut event_loop = EventLoop::with_user_event();
    // Its Quit would take Cmd+Q, and end the program without asking about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut event_loop, false);
    let Ok(event_loop) = event_loop.build() else { return Ok(Shown::NoDisplay) };
    let trace = std::env::var_os("TERALIFE_FRAMES").map(File::create).transpose()?;
    let failure = Failure::default();
    let interrupted = Stop::default();
    // The tabs outlive the window, so that their worlds can be kept however that ends.
    let mut tabs: Option<Result<Tabs>> = None;
    let gpu = OnceCell::new();
    let create = |context: &eframe::CreationContext<'_>| -> Result<Box<dyn eframe::App>, _> {
        let RenderState { adapter, device, queue, .. } =
            context.wgpu_render_state.clone().ok_or("there is no device")?;
        failure.watch(&device);
        let launch = launch(gpu.get_or_init(|| Gpu::of_window(adapter, device, queue, failure.clone())).clone());
        let taken = take_closer(Closer { stop: interrupted.clone(), context: context.egui_ctx.clone() });
        let tabs = tabs.insert(taken.and_then(|()| crate::start(context, launch)));
        let tabs = tabs.as_mut().map_err(|_| "there is no tab")?;
        tabs.editor().wait_until_open(HIDDEN_OPENING);
        if tabs.is_closed() {
            return Err("there is no world".into());
        }
        Ok(Box::new(App::new(context, tabs, Panels::new(keys), failure.clone(), interrupted.clone(), trace)))
    };
    let mut app = eframe::create_native("teralife", native_options(hardware), Box::new(create), &event_loop);
    let mut relay = Relay::new(&mut app, &gpu, &failure);
    let outcome = failure.guard(|| event_loop.run_app(&mut relay)).and_then(|ended| ended.map_err(cannot_open));
    if outcome.is_ok() {
        drop(app);
    } else {
        // A lost device cannot take back the frame that was being drawn, and wgpu panics on a surface that has one out.
        std::mem::forget(app);
    }

    if let Some(tabs) = tabs {
        let handed_over = pollster::block_on(tabs?.finish(matches!(outcome, Err(Error::Gpu(_)))))?;
        return match outcome {
            Ok(()) if interrupted.is_requested() => Ok(Shown::UntilInterrupted),
            Ok(()) => Ok(Shown::UntilClosed),
            Err(error) if let Some(draft) = handed_over => Ok(Shown::UntilLost(draft, error)),
            Err(error) => Err(error),
        };
    }
    outcome?;
    // eframe does not say why it had no device to draw with. Most often there is no driver.
    match hardware.adapter.pick(&device::adapters()) {
        Err(Error::NoAdapter(advice)) => Ok(Shown::NoDriver(advice)),
        Err(error) => Err(error),
        Ok(adapter) => Err(cannot_open(format!("{} cannot draw on this display", adapter.get_info().name))),
    }
}

/// Shows an error in a box of the system's, and waits until that is closed.
pub fn alert(message: &str) {
    rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Teralife").set_description(message).show();
}

fn cannot_open(cause: impl std::fmt::Display) -> Error {
    std::io::Error::other(format!("cannot open a window: {cause}")).into()
}

fn icon() -> egui::IconData {
    // An empty one leaves the bundle's in the Dock.
    let own = eframe::icon_data::from_png_bytes(include_bytes!("icon.png")).ok().filter(|_| !cfg!(target_os = "macos"));
    own.unwrap_or_default()
}

fn native_options(hardware: &Hardware) -> eframe::NativeOptions {
    let (choice, runs_worlds) =
        (hardware.adapter.clone(), matches!(hardware.engine, EngineKind::Auto | EngineKind::Gpu));
    // The world runs on the user's choice, which need not be able to draw on this display.
    let pick = move |adapters: &[wgpu::Adapter], surface: Option<&wgpu::Surface<'_>>| {
        let adapters = device::best_first(adapters.to_vec());
        let adapters = choice.for_window(&adapters, runs_worlds).map_err(|error| error.to_string())?;
        let can_draw = |adapter: &wgpu::Adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface));
        adapters.into_iter().find(can_draw).ok_or("no adapter can draw on this display".into())
    };
    let setup = WgpuSetupCreateNew {
        instance_descriptor: device::instance_descriptor(),
        native_adapter_selector: Some(Arc::new(pick)),
        device_descriptor: Arc::new(|adapter| device::device_descriptor(adapter, device::full_limits(adapter))),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    eframe::NativeOptions {
        viewport: ViewportBuilder::default()
            .with_title("Teralife")
            .with_inner_size(DEFAULT_SIZE)
            .with_min_inner_size(SMALLEST_SIZE)
            .with_icon(icon()),
        persistence_path: std::env::var_os("TERALIFE_DATA_DIR").and(data_folder()).map(|folder| folder.join("app.ron")),
        wgpu_options: WgpuConfiguration {
            surface: SurfaceConfig::LOW_LATENCY,
            wgpu_setup: WgpuSetup::CreateNew(setup),
            ..Default::default()
        },
        // The world's pixels must reach the screen as they are.
        dithering: false,
        ..Default::default()
    }
}

struct App<'a> {
    tabs: &'a mut Tabs,
    panels: Panels,
    failure: Failure,
    interrupted: Stop,
    title: String,
    /// `TERALIFE_FRAMES` names a file that gets a line for each frame, for benchmarks and tests.
    trace: Option<File>,
}

impl<'a> App<'a> {
    fn new(
        context: &eframe::CreationContext<'_>,
        tabs: &'a mut Tabs,
        panels: Panels,
        failure: Failure,
        interrupted: Stop,
        trace: Option<File>,
    ) -> Self {
        if let Some(state) = &context.wgpu_render_state {
            let largest = state.device.limits().max_texture_dimension_2d as f32 / context.egui_ctx.pixels_per_point();
            context.egui_ctx.send_viewport_cmd(ViewportCommand::MaxInnerSize(egui::Vec2::splat(largest)));
        }
        Self { tabs, panels, failure, interrupted, title: String::new(), trace }
    }

    fn write_trace(&mut self) {
        let Some(trace) = &mut self.trace else { return };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let (frame, state) = (self.tabs.editor().frame(), self.tabs.editor().state());
        _ = trace.write_all(format!("{now} {} {} {state}\n", frame.generation, frame.population).as_bytes());
    }
}

impl eframe::App for App<'_> {
    /// This runs before each frame, and also while the window is hidden.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let is_asked_to_close = context.input(|input| input.viewport().close_requested());
        if is_asked_to_close || self.interrupted.is_requested() {
            self.panels.finish_typing(self.tabs);
        }
        if is_asked_to_close && !self.tabs.is_closed() {
            self.tabs.apply(TabCommand::Quit);
        }
        self.tabs.update();
        if self.tabs.is_closed() || self.failure.check().is_err() || self.interrupted.is_requested() {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if is_asked_to_close {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.panels.show(ui, self.tabs);
        if self.tabs.is_closed() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        if self.title != self.tabs.editor().title() {
            self.title = self.tabs.editor().title();
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(self.title.clone()));
        }
        self.write_trace();
    }

    /// eframe adds the window's size and place.
    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        crate::keep_preferences(self.tabs, storage);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
