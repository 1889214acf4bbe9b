//! Which script the window or a film plays.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use pollster::FutureExt;
use teralife_core::error::{Error, Result, refuse};
use teralife_format::script::Script;
use teralife_render::export::Output;
use teralife_render::view::Stage;
use teralife_world::World;

use super::args::Numbering;
use super::settings::Options;

const LARGEST_FILE: u64 = 16 << 20;

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Invalid(cause.to_string()))?;
    if bytes.len() as u64 > LARGEST_FILE {
        refuse!("a script's file can have up to 16 MiB");
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace('\r', "\n"))
}

/// In a file of its own, a script needs no brackets.
fn script_at(source: &Path) -> Result<Script> {
    let text = match source.to_str().filter(|text| text.contains("[[") && !source.exists()) {
        Some(text) => text.into(),
        None => read(source).map_err(|error| error.in_file(source.display()))?,
    };
    let text = if text.contains("[[") { text } else { format!("[[ {text}") };
    match Script::within(&text) {
        Some(Script { faults, .. }) if !faults.is_empty() => refuse!("{}", faults[0]),
        Some(script) => Ok(script),
        None => refuse!("there is no command between [[ and ]], which need spaces around them"),
    }
}

impl Options {
    /// Gives the script that `--camera` names, if any.
    pub fn camera_script(&self) -> Result<Option<Script>> {
        let source = self.show.camera.as_deref().filter(|&source| source != "none");
        source.map(script_at).transpose().map_err(|error| error.in_file("--camera"))
    }

    /// Whether the flags say where to look.
    pub fn has_own_framing(&self) -> bool {
        let flags = &self.output;
        flags.region.or(flags.to_region).is_some()
            || flags.centre.is_some()
            || flags.angle.is_some()
            || flags.zoom.is_some()
            || flags.follow == Some(true)
    }

    /// Whether the script's clock says when frames are taken.
    pub fn goes_by_script(&self) -> bool {
        let flags = &self.output;
        let has_film = flags.output.iter().any(|output| output.has_frames() && output.is_picture());
        self.stage.is_some() && has_film && flags.every.is_none() && flags.ramp.is_none()
    }

    /// Gives the options for a run of this world. A pattern's own script is only for films, and gives way to any flag that
    /// frames them.
    pub fn with_script(mut self, script: Option<Script>, world: &mut World) -> Result<Self> {
        let outputs = &self.output.output;
        let mut framed = outputs.iter().filter(|output| output.has_frames()).peekable();
        let takes_own = self.show.camera.is_none()
            && framed.peek().is_some()
            && framed.all(Output::is_animation)
            && self.output.stats.is_none()
            && !self.has_own_framing();
        let script = script.or_else(|| world.notes().script().filter(|_| takes_own));
        if let Some(script) = script.filter(|_| outputs.iter().any(Output::is_picture)) {
            self.later_notices.borrow_mut().extend(script.notice());
            let bounds = world.bounds_with_marks().block_on()?;
            self.stage = Some(Arc::new(Stage::new(script, world.grid(), bounds, world.generation())));
        }
        if self.goes_by_script() {
            self.output.number_by.get_or_insert(Numbering::Frame);
        }
        Ok(self)
    }
}
