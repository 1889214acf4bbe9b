//! Flags that would have no effect. One whose idleness would cost the user something is refused, and the others get a
//! notice. Settings are meant for many runs, so they get neither.

use teralife_core::colour::Scheme;
use teralife_core::error::{Result, refuse};
use teralife_core::geometry::Grid;
use teralife_engine::EngineKind;
use teralife_format::FileKind;
use teralife_render::export::{Column, Output, OutputKind};
use teralife_render::view::Paint;

use super::settings::{Mode, Options};

/// Some flags by their names in `args.rs`, whether they have an effect, and what they need for one.
type Need<'a> = (&'a [&'a str], bool, &'a str);

fn spelled(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

impl Options {
    fn has_output(&self, is_wanted: impl Fn(&Output) -> bool) -> bool {
        self.output.output.iter().any(is_wanted)
    }

    /// The flags that are given in vain, with what each needs.
    fn unmet<'a>(&self, needs: &'a [Need<'a>]) -> impl Iterator<Item = (String, &'a str)> {
        let unmet = needs.iter().filter(|(_, has_effect, _)| !has_effect);
        unmet.flat_map(|&(names, _, need)| {
            names.iter().filter(|name| self.is_given(name)).map(move |name| (spelled(name), need))
        })
    }

    /// Gives notice of the flags among these that are given in vain.
    pub fn note_idle(&self, needs: &[Need<'_>]) {
        let notices = self.unmet(needs).map(|(flag, need)| format!("{flag} has no effect: it needs {need}"));
        self.later_notices.borrow_mut().extend(notices);
    }

    pub fn check_idle_flags(&self) -> Result<()> {
        self.note_idle_world_flags();
        if self.mode != Mode::Run {
            return Ok(());
        }
        let flags = &self.output;
        let has_stats = flags.stats.is_some();
        let has_frames = has_stats || self.has_output(Output::has_frames);
        let has_checkpoint = self.has_output(|output| output.kind == OutputKind::World && !output.is_numbered());
        let costly: &[Need<'_>] = &[
            (
                &["every", "ramp", "start", "duration"],
                has_frames,
                "frames to take: an output that is a film or has %05d in its name, or --stats",
            ),
            (&["stats_columns"], has_stats, "--stats"),
            (&["checkpoint"], has_checkpoint, "an output that is one .tlife file"),
        ];
        if let Some((flag, need)) = self.unmet(costly).next() {
            refuse!("{flag} needs {need}");
        }

        if flags.stats_columns.contains(&Column::Difference) && has_stats && !self.compares() {
            refuse!("the column difference needs a second world: --against or --flip");
        }
        if self.compares() && self.has_output(|output| output.kind == OutputKind::Svg) {
            refuse!("an .svg cannot show a comparison; a .png can");
        }
        let has_picture = self.has_output(Output::is_picture);
        if has_picture && self.show.glow > Some(0.0) && self.show.dead_colour == Some(Paint::Transparent) {
            refuse!("--glow needs a ground to shine on, so the dead colour cannot be transparent");
        }
        let has_table = has_stats || flags.counts_objects();
        let is_shaded = |output: &Output| output.is_picture() && output.kind != OutputKind::Svg;
        let loops = self.has_output(|output| matches!(output.kind, OutputKind::Gif | OutputKind::Apng));
        let is_image =
            self.pattern.as_deref().is_some_and(|path| path == "-" || FileKind::of(path) == Some(FileKind::Picture));
        self.note_idle(&[
            (&["size", "zoom", "centre", "angle", "to_region", "follow"], has_picture, "a picture or a film"),
            (
                &["alive_colour", "exposure", "icons", "trails", "water", "cells", "glow", "camera"],
                has_picture,
                "a picture or a film",
            ),
            (&["dead_colour"], has_picture || is_image, "a picture or a film"),
            (&["fps"], self.has_output(Output::is_animation) || flags.duration.is_some(), "a film"),
            (&["dpi"], self.has_output(Output::is_still), "a .png or an .svg"),
            (
                &["trails", "water", "icons", "exposure", "glow"],
                !has_picture || self.has_output(is_shaded),
                "another picture than an .svg",
            ),
            (&["delay"], loops && flags.fps.is_none(), "a .gif or an .apng, and no --fps; a video goes by --fps"),
            (&["number_by"], self.has_output(Output::is_numbered), "an output that has %05d in its name"),
            (&["force"], has_table || !flags.output.is_empty(), "an output"),
            (&["region"], has_table || !flags.output.is_empty(), "an output"),
        ]);
        if flags.region.is_some() && self.has_output(|output| output.kind == OutputKind::World) {
            self.later_notices.borrow_mut().push("a .tlife file holds the whole world, whatever --region says".into());
        }
        Ok(())
    }

    fn note_idle_world_flags(&self) {
        let flags = &self.world;
        let engine = flags.engine.unwrap_or_default();
        // A window draws on the adapter, and can make soups and colour cells later.
        let is_shown = self.mode == Mode::View;
        let is_random = self.pattern.is_none() || flags.random.is_some() || self.has_water() || flags.palette.is_some();
        let uses_rgb = !matches!(self.flag_options.scheme, Some(Scheme::Black | Scheme::Rainbow));
        self.note_idle(&[
            (
                &["adapter", "adapter_index"],
                is_shown || matches!(engine, EngineKind::Auto | EngineKind::Gpu),
                "the engine gpu or auto",
            ),
            (&["threads"], engine != EngineKind::Reference, "another engine than the reference"),
            (&["format"], self.pattern.is_some(), "a pattern"),
            (&["seed"], is_random, "a soup, --random, --palette or --water"),
            (&["rgb"], is_shown || uses_rgb, "the scheme rgb or hybrid"),
            (&["scheme", "rgb"], self.mode != Mode::Identify, "a world that is shown or saved"),
            (&["water"], matches!(self.mode, Mode::View | Mode::Run), "a world that is shown or saved"),
        ]);
    }

    /// `-g` sizes a grid or a soup, and an open world of a pattern has neither.
    pub fn check_size_has_effect(&self, grid: Grid) -> Result<()> {
        let has_effect = grid != Grid::Open || self.pattern.is_none() || self.world.random.is_some();
        if !has_effect && self.is_given("grid_size") && self.flag_options.edges.is_none() {
            refuse!("this file's world is open, so -g cannot size it; add --topology wrap or closed");
        }
        self.note_idle(&[(&["grid_size"], has_effect || self.mode == Mode::View, "a soup, or a grid with edges")]);
        Ok(())
    }
}
