//! The `teralife run` command that draws what is in view.

use shell_words::quote;
use teralife_core::colour::{Colouring, Scheme};
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::{Grid, GridSize};
use teralife_core::rule::Rule;
use teralife_core::symmetry::Symmetry;
use teralife_render::view::CellShape;
use teralife_world::WorldOptions;

use super::{Event, Session};

/// A flag's name and its value, if it is needed.
type Flag = (&'static str, Option<String>);

fn flag(name: &'static str, value: Option<impl ToString>) -> Flag {
    (name, value.map(|value| value.to_string()))
}

impl Session {
    pub(super) async fn copy_command(&mut self) -> Result<()> {
        if self.renderer.comparison.is_some() {
            refuse!("For a comparison, save both worlds, and give the second to teralife run as --against.");
        }
        let (pattern, origin) = (self.pattern_name(), self.world.origin());
        if origin.is_none() && (pattern.is_none() || !self.world.recolourings().is_empty()) {
            refuse!("A command needs the world as a file, so save it first. For trails, reset it before that.");
        }
        let pattern = pattern.filter(|_| origin.is_none());
        let flags = [self.world_flags(origin), self.picture_flags(pattern.clone()).await?].concat();
        let mut words = vec!["teralife run".to_string()];
        words.extend(pattern.map(|pattern| quote(&pattern).into()));
        // The equals sign keeps a shell from taking a colour for a comment.
        let is_safe =
            |value: &str| value.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "#,./:+-_".contains(symbol));
        for (name, value) in flags {
            words
                .extend(value.map(|value| {
                    format!("--{name}={}", if is_safe(&value) { (&value).into() } else { quote(&value) })
                }));
        }
        self.events.push(Event::Clipboard(words.join(" ") + " -o view.png"));
        self.remark("The command is on the clipboard.");
        Ok(())
    }

    /// What the command line calls the pattern that the world has run on from, if that has no edits.
    fn pattern_name(&mut self) -> Option<String> {
        let (stamp, is_saved) = (self.world.stamp(), !self.has_unsaved_edits());
        match self.file() {
            Some(file) => Some(std::path::absolute(file.path).ok()?.to_str()?.into()).filter(|_| is_saved),
            None => self.record().name.clone().filter(|_| stamp.edit == stamp.world),
        }
    }

    fn world_flags(&self, soup: Option<WorldOptions>) -> Vec<Flag> {
        let (rule, grid, Colouring { scheme, rgb }) = (self.world.rule(), self.world.grid(), self.world.colouring());
        let (is_soup, soup) = (soup.is_some(), soup.unwrap_or_default());
        let size = soup.size.or((grid != Grid::Open).then(|| grid.size_or(GridSize::DEFAULT)));
        // Twists and shifts have no flag.
        let is_named = Grid::new(grid.topology(), size.unwrap_or(GridSize::DEFAULT)).is_ok_and(|named| named == grid);
        let ramp = self.renderer.palette.ramp;
        vec![
            flag(
                "rule",
                if is_named { (*rule != Rule::LIFE).then(|| rule.to_string()) } else { Some(rule.spelled_with(grid)) },
            ),
            flag("topology", Some(grid.topology()).filter(|_| is_named && (is_soup || grid != Grid::Open))),
            flag("grid-size", size.filter(|_| is_named || is_soup).map(|size| size.to_string().replace('×', "x"))),
            flag("seed", soup.seed),
            flag("random", soup.density),
            flag("symmetry", soup.symmetry.filter(|&symmetry| symmetry != Symmetry::C1)),
            flag("scheme", Some(scheme).filter(|&scheme| scheme != Scheme::Black)),
            flag("rgb", Some(rgb).filter(|_| scheme == Scheme::Rgb)),
            flag("palette", soup.gradient.filter(|_| scheme == Scheme::Hybrid).or(ramp)),
            flag("until", Some(self.world.generation())),
        ]
    }

    async fn picture_flags(&mut self, pattern: Option<String>) -> Result<Vec<Flag>> {
        let camera = self.camera().await?;
        let viewport = camera.viewport();
        let (shot, renderer) = (viewport.shot(), &self.renderer);
        let has_labels = self.file().is_some() && !self.captions(viewport, camera.density).is_empty();
        Ok(vec![
            flag("size", Some(format!("{}x{}", viewport.size.x, viewport.size.y))),
            flag("centre", Some(shot.centre)),
            flag(
                "zoom",
                Some(if shot.scale < 1.0 { format!("1/{}", 1.0 / shot.scale) } else { shot.scale.to_string() }),
            ),
            flag("angle", Some(shot.angle).filter(|&angle| angle != 0.0)),
            flag("alive-colour", Some(renderer.palette.alive)),
            flag("dead-colour", Some(renderer.palette.dead)),
            flag("trails", renderer.trails.as_ref().map(|trails| trails.length)),
            flag("cells", Some(renderer.look.cells).filter(|&cells| cells != CellShape::Square)),
            flag("glow", Some(renderer.look.glow).filter(|&glow| glow > 0.0)),
            flag("exposure", renderer.exposure.fixed),
            flag("icons", renderer.draws_icons(self.world.rule(), viewport).then_some(true)),
            flag("water", renderer.water.as_ref().map(|_| true)),
            flag("camera", pattern.filter(|_| has_labels)),
        ])
    }
}
