//! The window in a page. `web/site/main.js` starts it, and its worlds are in a worker that runs this same program.

mod sessions;
pub mod worker;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use teralife_core::error::{Error, Result, refuse, shortened};
use teralife_core::platform::{files, host};
use teralife_core::task::Task;
use teralife_engine::EngineKind;
use teralife_gpu::device::Failure;
use teralife_render::view::PaletteChoice;
use teralife_session::{Beginning, Handle};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_time::Instant;

use crate::editor::{Browser, Command, Editor, Launch, Opening, Tabs};
use crate::panels::{KeySettings, Keymap, Panels};

/// A tab can be closed at any moment.
const SAVING_PERIOD: Duration = Duration::from_millis(500);
const KEYS_KEY: &str = "keys";

/// The running window, as the page holds it.
#[wasm_bindgen]
pub struct Page(eframe::WebRunner);

#[wasm_bindgen]
impl Page {
    /// Shows the world of a link, or with an empty one, a soup. `engine` is as for `--engine`.
    pub async fn start(canvas: web_sys::HtmlCanvasElement, engine: String, link: String) -> Result<Self, JsValue> {
        show_panics();
        let create = move |context: &eframe::CreationContext<'_>| -> Result<Box<dyn eframe::App>, _> {
            let failure = Failure::default();
            if let Some(state) = &context.wgpu_render_state {
                failure.watch(&state.device);
            }
            let mut tabs = crate::start(context, launch(&engine, !link.is_empty())?)?;
            if !link.is_empty() {
                tabs.editor_mut().apply(Command::OpenLink(link));
            }
            let egui = context.egui_ctx.clone();
            Ok(Box::new(App {
                tabs: Some(tabs),
                panels: Panels::new(keymap()?),
                failure,
                egui,
                kept_at: Instant::now(),
                draft: None,
            }))
        };
        let runner = eframe::WebRunner::new();
        // The world's pixels must reach the screen as they are.
        runner.start(canvas, eframe::WebOptions { dithering: false, ..Default::default() }, Box::new(create)).await?;
        Ok(Self(runner))
    }

    /// Takes the files that the user has dropped or pasted.
    pub fn load(&self, names: Vec<String>) {
        self.change(|tabs, panels| panels.take_files(tabs, names.into_iter().map(Into::into).collect()));
    }

    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(&self, link: String) {
        self.change(|tabs, _| tabs.editor_mut().apply(Command::OpenLink(link)));
    }

    pub fn paste(&self, text: String) {
        self.change(|tabs, _| tabs.editor_mut().apply(Command::PasteText(text)));
    }

    #[wasm_bindgen(js_name = listSavedPatterns)]
    pub fn list_saved_patterns(&self) {
        self.change(|tabs, _| tabs.editor().browse(Browser::refresh));
    }

    pub fn tell(&self, message: String) {
        self.change(|tabs, _| tabs.editor_mut().tell(&message));
    }

    pub fn report(&self, message: String) {
        self.change(|tabs, _| tabs.editor_mut().report(&Error::Invalid(message)));
    }

    fn change(&self, change: impl FnOnce(&mut Tabs, &mut Panels)) {
        if let Some(App { tabs: Some(tabs), panels, egui, .. }) = self.0.app_mut::<App>().as_deref_mut() {
            change(tabs, panels);
            egui.request_repaint();
        }
    }
}

fn show_panics() {
    std::panic::set_hook(Box::new(|panic| host::show_failure(&format!("Teralife has a fault. It {panic}"))));
}

/// A page has no `config.toml`, so its keys are in its storage.
fn keymap() -> Result<Keymap> {
    let keep = Rc::new(|_: &KeySettings, settings: &KeySettings| {
        let text = serde_json::to_string(settings).map_err(std::io::Error::from)?;
        Ok(host::keep_setting(KEYS_KEY, &text).map_err(host::failed)?)
    });
    let stored = host::setting(KEYS_KEY).ok().flatten().and_then(|text| serde_json::from_str(&text).ok());
    Keymap::new(stored.unwrap_or_default(), keep.clone()).or_else(|_| Keymap::new(KeySettings::new(), keep))
}

fn launch(engine: &str, has_link: bool) -> Result<Launch> {
    let Ok(engine) = engine.parse::<EngineKind>() else {
        refuse!("The address asks for the engine {:?}. There are auto, gpu, cpu and hashlife.", shortened(engine));
    };
    // HashLife has no torus.
    let first = if !has_link && engine != EngineKind::HashLife { Beginning::Soup } else { Beginning::Empty };
    let (worker, ledger) = (worker::for_sessions(engine), Task::on_this_machine().ledger);
    let opening = move |beginning: Beginning| {
        let worker = worker.clone();
        Opening {
            start: Box::new(move |wake| Ok(Handle::in_worker(&worker, beginning, move || wake()))),
            ledger: ledger.clone(),
            options: sessions::options_for(beginning),
            palette: PaletteChoice::default(),
            rule_folders: sessions::handed_rules(),
            generations: None,
            delay_ms: 0,
            paused: beginning == Beginning::Empty,
            has_own_trails: false,
        }
    };
    Ok(Launch {
        first: opening(first),
        is_asked_for: has_link,
        blank: Box::new(move || opening(Beginning::Empty)),
        kept_in: files::data_folder(),
    })
}

struct App {
    /// They are gone once a world or the window has failed.
    tabs: Option<Tabs>,
    panels: Panels,
    failure: Failure,
    egui: egui::Context,
    /// When the tabs were last listed.
    kept_at: Instant,
    /// That of the present world, in the last frame.
    draft: Option<PathBuf>,
}

impl eframe::App for App {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        if let Some(tabs) = &mut self.tabs {
            tabs.update();
        }
        let failure = self.failure.check().err();
        if let Some(tabs) = self.tabs.take_if(|tabs| tabs.is_closed() || failure.is_some()) {
            spawn_local(async {
                if let Some(error) = tabs.abandon().await.err().or(failure) {
                    host::show_failure(&format!("Teralife has stopped: {error}. Reload the page to go on."));
                }
            });
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let Some(tabs) = &mut self.tabs else { return };
        self.panels.show(ui, tabs);
        let asks_before_leaving = tabs
            .editors()
            .map(Editor::frame)
            .any(|frame| frame.has_unsaved_edits || frame.has_other_unsaved_edits || frame.recorded.is_some());
        let draft = tabs.editor().frame().kept.as_ref().map(|world| world.draft_name().to_owned());
        let is_new_world = std::mem::replace(&mut self.draft, draft) != self.draft && self.draft.is_some();
        match SAVING_PERIOD.checked_sub(self.kept_at.elapsed()).filter(|_| !is_new_world) {
            Some(left) => ui.ctx().request_repaint_after(left),
            None => {
                self.kept_at = Instant::now();
                tabs.keep_now().unwrap_or_else(|error| tabs.editor_mut().report(&error));
            }
        }
        if is_new_world {
            host::forget_link();
        }
        let editor = tabs.editor_mut();
        if let Some(fragment) = editor.take_link() {
            host::copy_text(&host::link_to(&fragment));
        }
        let question = editor.question().map(|question| &question.text).or(self.panels.fault());
        let message = question.or(editor.message().map(|message| &message.text)).map_or("", String::as_str);
        host::show_state(&editor.title(), &status(editor), message, asks_before_leaving);
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        if let Some(tabs) = &self.tabs {
            crate::keep_preferences(tabs, storage);
        }
    }

    fn auto_save_interval(&self) -> Duration {
        SAVING_PERIOD
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}

/// Describes the world for a screen reader, which cannot see into the canvas.
fn status(editor: &Editor) -> String {
    let frame = editor.frame();
    let state = editor.state();
    format!(
        "Generation {}, population {}, {state}. {} on {}.",
        frame.generation, frame.population, frame.rule, frame.engine
    )
}
