//! The commands and their flags. Doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use glam::UVec2;
use teralife_core::colour::{Rgb, Scheme};
use teralife_core::count::parse_count;
use teralife_core::error::Error;
use teralife_core::geometry::{GridSize, Point, Rect, Topology};
use teralife_core::gradient::Gradient;
use teralife_core::rule::Rule;
use teralife_core::soup::parse_density;
use teralife_core::symmetry::Symmetry;
use teralife_engine::EngineKind;
use teralife_format::{Format, SoupSymmetry};
use teralife_gpu::device::AdapterChoice;
use teralife_render::export::{Column, FrameRate, Output, parse_size};
use teralife_render::view::{CellShape, Paint, Place, Scale, Trails};
use teralife_world::analysis::Target;

use super::schedule::Pace;
use super::values::{duration, frame_rate, gain, gradient, one_of, positive_count, ramp_frames, seconds, size, until};

const EXAMPLES: &str = "\
Examples:
  teralife                        A colourful soup in a window
  teralife gosper-glider-gun      A pattern of the library
  teralife -r terminal -g 32      A small soup in the terminal
  teralife run acorn -n 5206      Evolve with no display, and report";

const RUN_EXAMPLES: &str = "\
Examples:
  teralife run -g 4096 --scheme hybrid --seed 1 -n 500 -o life.png
  teralife run acorn -n 5206 --json
  teralife run -g 1024 --topology open --until settled --census objects.csv
  teralife run pulsar -n 2 --zoom 8 --delay 200 -o pulsar.gif
  teralife run breeder -n 1e9 --ramp 300 --follow --size 1280x720 -o flight.mp4
  teralife run photo.jpg --random 0.4 -g 1920x1080 -n 20 --trails 20 -o poster.png
  teralife run old.lif -n 0 -o new.rle
  teralife run -g 16384 -n 100000 -o world.tlife --stats world.csv --every 1000
  teralife run world.tlife --until 200000 -o world.tlife";

const TRACE_EXAMPLES: &str = "\
Examples:
  teralife trace acorn --object xs6_356 -o ship.rle
  teralife trace r-pentomino --object xq4_153 --back 20";

const SEARCH_EXAMPLES: &str = "\
Examples:
  teralife search --for 10s
  teralife search --soups 1e6 --symmetry D8_1 --census objects.csv
  teralife search --rule B36/S23 --haul highlife.haul
  teralife --soup k_teralife21786";

/// Conway's Life, in colour, on very large grids, on the GPU
///
/// With no command, shows a world in a window, or in the terminal where there is no display.
#[derive(Parser)]
#[command(name = "teralife", version, args_conflicts_with_subcommands = true, args_override_self = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Under mpirun or srun, run a job of its own in each process
    #[arg(long, global = true, display_order = 100)]
    no_mpi: bool,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    show: ShowFlags,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Evolve a world with no display, report on it and export it
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArguments>),
    /// Say what a pattern is: its kind, period, speed and apgcode
    Identify(Box<IdentifyArguments>),
    /// Find a small reaction that makes an object of a pattern's ash
    #[command(after_help = TRACE_EXAMPLES)]
    Trace(Box<TraceArguments>),
    /// Search random soups for rare objects, as apgsearch does
    #[command(after_help = SEARCH_EXAMPLES)]
    Search(SearchArguments),
    /// Measure the speed of this machine, on its own cases or on a world of yours
    Bench(Box<BenchFlags>),
    /// Compare each engine on this machine with the reference
    Check(AdapterFlags),
    /// List the library of patterns, or save and delete your own
    Patterns(PatternsArguments),
    /// List the GPUs and their limits
    Adapters,
    /// Write a file about this machine, to attach to a bug report; nothing is sent
    Report {
        /// The file to write
        #[arg(short, long, value_name = "FILE", default_value = "teralife-report.txt")]
        output: PathBuf,
    },
    /// Write the pages for `man` to a folder
    #[command(hide = true)]
    ManPages { folder: PathBuf },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    show: ShowFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Args)]
#[command(mut_arg("pattern", |pattern| pattern.required_unless_present("soup").help("A file, - for standard input, a name in the library, or an apgcode")))]
pub struct IdentifyArguments {
    #[command(flatten)]
    pub source: Source,
    /// Give up after this many generations [default: 100000, or fewer for a large pattern]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub generations: Option<u64>,
    /// Report as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    world: WorldFlags,
}

#[derive(Args)]
#[command(mut_arg("pattern", |pattern| pattern.required_unless_present_any(["soup", "seed"]).help("A file, - for standard input, or a name in the library")))]
pub struct TraceArguments {
    #[command(flatten)]
    pub source: Source,
    /// The object to trace, by its apgcode or its name in the census
    #[arg(long, value_name = "APGCODE")]
    pub object: String,
    /// Take the reaction from this many generations before the object formed [default: up to 32, while it is small]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=Target::LONGEST_LEAD), allow_negative_numbers = true)]
    pub back: Option<u64>,
    /// Look for the object after this many generations, unless the pattern settles sooner [default: 100000]
    #[arg(id = "limit", short = 'n', long = "generations", value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub generations: Option<u64>,
    /// Write the reaction to this pattern file or picture; - is RLE on standard output
    #[arg(id = "reaction", short = 'o', long = "output", value_name = "FILE", default_value = "-", value_parser = PathBufValueParser::new().try_map(|path| Output::new(&path)))]
    pub output: Output,
    /// Replace a file of another kind
    #[arg(id = "replace", long = "force")]
    pub force: bool,
    /// Report as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    world: WorldFlags,
}

#[derive(Args)]
pub struct SearchArguments {
    /// What each soup's seed starts with, before its number [default: a fresh one]
    #[arg(long, value_name = "TEXT")]
    pub root: Option<String>,
    /// End after this many soups in all, as 1000 or 1e6 [default: no end]
    #[arg(long, value_name = "N", value_parser = positive_count, allow_negative_numbers = true)]
    pub soups: Option<u64>,
    /// End after this long, as 30s, 90m or 2h
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// The symmetry of the soups, as apgsearch names it, such as C2_4, D8_1 or 8x32 [default: C1]
    #[arg(long, value_name = "NAME")]
    pub symmetry: Option<SoupSymmetry>,
    /// Any rule of two states and range 1, without B0 [default: B3/S23]
    #[arg(long)]
    pub rule: Option<Rule>,
    /// How many soups to run at once [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Write apgcode,name,count,seeds rows
    #[arg(long, value_name = "FILE.csv")]
    pub census: Option<PathBuf>,
    /// Keep the results in this file, in apgsearch's format; if it exists, go on from it
    #[arg(long, value_name = "FILE")]
    pub haul: Option<PathBuf>,
    /// Report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Read the number of threads from this file, not from config.toml in your config folder
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct Source {
    /// A file, - for standard input, a name in the library, an apgcode, or soup:SEED [default: a random soup]
    pub pattern: Option<PathBuf>,
    /// In place of a pattern, apgsearch's soup of this seed, in any --symmetry
    #[arg(long, value_name = "SEED", conflicts_with = "pattern")]
    pub soup: Option<String>,
    /// Read the settings from this file, not from config.toml in your config folder
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "World")]
pub struct WorldFlags {
    /// The size of the grid, or of an open world's soup [default: 2048; in the terminal 64]
    #[arg(short, long, value_name = "N|WxH", allow_negative_numbers = true)]
    pub grid_size: Option<GridSize>,
    /// What lies beyond the edges [default: wrap for a soup or with -g, else open]
    #[arg(long, value_parser = one_of::<Topology>(), ignore_case = true)]
    pub topology: Option<Topology>,
    /// A rule in one of Golly's notations, a name or a .rule file, with or without a grid such as :K64*,48 [default: B3/S23]
    #[arg(long)]
    pub rule: Option<String>,
    /// Look here for .rule files, after the pattern's own folder; repeatable
    #[arg(long, value_name = "FOLDER")]
    pub rule_folder: Vec<PathBuf>,
    /// The density of the soup, from 0 to 1; an image is thinned to it [default: 0.5]
    #[arg(long, value_name = "DENSITY", value_parser = parse_density, allow_negative_numbers = true)]
    pub random: Option<f64>,
    /// The symmetry of the soup, as apgsearch names it [default: C1]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Symmetry>(), ignore_case = true)]
    pub symmetry: Option<Symmetry>,
    /// Gives the same soup and water on every machine [default: a fresh one]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// How cells get their colours [default: black; for a soup in the window hybrid]
    #[arg(long, value_parser = one_of::<Scheme>(), ignore_case = true)]
    pub scheme: Option<Scheme>,
    /// Colour the cells in soft regions, or a Generations rule's states: aurora, sunset, ocean, ember, meadow, candy, neon, spectrum, or colours with
    /// commas between them, and after a colon the regions' size in cells; alone, it selects the hybrid scheme
    #[arg(long, value_name = "NAME|COLOURS", value_parser = gradient)]
    pub palette: Option<Gradient>,
    /// The colour of new cells; alone, it selects the rgb scheme [default: 255,0,0]
    #[arg(long, value_name = "R,G,B")]
    pub rgb: Option<Rgb>,
    /// Run rippling water under the cells, or alone
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub water: Option<bool>,
    /// Read the pattern as this format, whatever it looks like
    #[arg(long, value_name = "NAME", value_parser = one_of::<Format>(), ignore_case = true)]
    pub format: Option<Format>,
    /// What computes the world; auto moves it to whichever proves fastest [default: auto]
    #[arg(long, value_parser = one_of::<EngineKind>(), ignore_case = true)]
    pub engine: Option<EngineKind>,
    #[command(flatten)]
    pub gpu: AdapterFlags,
    /// Threads for the CPU engine [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The most memory to take, as 512M or 8G [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
}

#[derive(Args, Clone)]
pub struct AdapterFlags {
    /// The GPU whose name holds this [default: the best]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The GPU with this number in `teralife adapters`; with --adapter, among those of that name, from 0
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    adapter_index: Option<usize>,
}

impl AdapterFlags {
    pub fn choice(&self) -> AdapterChoice {
        AdapterChoice { name: self.adapter.clone(), index: self.adapter_index, turn: 0 }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Time and colour")]
pub struct ShowFlags {
    /// Advance exactly this many generations, as 1000, 1e6 or "2^40" [default: 100; in a window or terminal no end]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub generations: Option<u64>,
    /// Milliseconds between steps or frames [default: window 0, terminal 200, animation 50]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u16).range(0..=60_000), allow_negative_numbers = true)]
    pub delay: Option<u16>,
    /// What black cells are drawn in: a name, #rrggbb or transparent
    #[arg(long, alias = "alive-color", value_name = "COLOUR")]
    pub alive_colour: Option<Paint>,
    /// What dead cells are drawn in: a name, #rrggbb or transparent
    #[arg(long, alias = "dead-color", value_name = "COLOUR")]
    pub dead_colour: Option<Paint>,
    /// How many times a low density is brightened when zoomed out [default: auto]
    #[arg(long, value_name = "GAIN|auto", value_parser = gain, allow_negative_numbers = true)]
    pub exposure: Option<Gain>,
    /// Let a dead cell fade over this many generations [default: 0]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(0..=i64::from(Trails::LONGEST)), allow_negative_numbers = true)]
    pub trails: Option<u32>,
    /// The shape of cells, from 3 pixels a cell [default: square]
    #[arg(long, value_name = "SHAPE", value_parser = one_of::<CellShape>(), ignore_case = true)]
    pub cells: Option<CellShape>,
    /// Let the cells glow; --glow=2 is twice as strong
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "1", value_name = "STRENGTH", value_parser = super::values::glow)]
    pub glow: Option<f32>,
    /// Play the [[ … ]] script in this file or text, or `none` [default: the pattern's own, in the window and in films]
    #[arg(long, value_name = "FILE|SCRIPT")]
    pub camera: Option<PathBuf>,
    /// Draw a rule file's icons, from 7 pixels a cell [default: only in the window]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub icons: Option<bool>,
}

/// Nothing for the automatic one.
#[derive(Clone, Copy)]
pub struct Gain(pub Option<f64>);

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Numbering {
    #[default]
    Generation,
    Frame,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Frontend {
    #[value(alias = "korge")]
    Window,
    Terminal,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "View")]
pub struct ViewFlags {
    /// Where to show the world [default: a window if there is a display]
    #[arg(short, long, ignore_case = true)]
    pub renderer: Option<Frontend>,
    /// Start paused
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub paused: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Generation(u64),
    Settled,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Advance to this generation, or until the world has `settled` or is proved never to
    #[arg(long, value_name = "G|settled", value_parser = until)]
    pub until: Option<Until>,
    /// End the run after this long, as 30s, 90m or 2h; then -n has no default
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Write a .png, .svg, .gif, .apng, .mp4, .webm, .tlife, .npy, .rle, .txt, .cells, .lif or .mc; - is RLE on standard
    /// output, and %05d in a name makes a file a frame. Can be repeated
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| Output::new(&path)))]
    pub output: Vec<Output>,
    /// Generations between frames, and between rows of --stats; under 1, as 0.25, they fade into each other [default: 1]
    #[arg(long, value_name = "K", value_parser = super::values::pace)]
    pub every: Option<Pace>,
    /// In place of --every, fit the run into a film this long, as 10s
    #[arg(long, value_name = "TIME", value_parser = seconds, conflicts_with_all = ["every", "ramp"])]
    pub duration: Option<Duration>,
    /// Take the first frame at this generation
    #[arg(long, value_name = "G", value_parser = teralife_core::count::parse_count)]
    pub start: Option<u64>,
    /// In place of --every, take this many frames at gaps that grow geometrically
    #[arg(long, value_name = "FRAMES", value_parser = ramp_frames, conflicts_with = "every", allow_negative_numbers = true)]
    pub ramp: Option<u64>,
    /// What %05d in a name stands for; frames count from 0 [default: generation]
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    pub number_by: Option<Numbering>,
    /// Frames a second; for a .gif or .apng it stands in for --delay [default: 30 for video]
    #[arg(long, value_name = "RATE", value_parser = frame_rate, allow_negative_numbers = true)]
    pub fps: Option<FrameRate>,
    /// How often a .tlife output is rewritten during the run [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub checkpoint: Option<Duration>,
    /// Write the outputs even where that loses something, such as another world's file
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub force: Option<bool>,
    /// The size of pictures in pixels, with the region in their middle
    #[arg(long, value_name = "WxH", value_parser = parse_size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,
    /// Pixels a cell, as 4, 2.5 or 1/16 [default: what fits --size, or else the largest power of two that fits 2048
    /// pixels, and for a small world's .gif or .apng 512]
    #[arg(long, value_name = "Z", allow_negative_numbers = true)]
    pub zoom: Option<Scale>,
    /// Pixels an inch, which gives a .png or an .svg its size in print
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), allow_negative_numbers = true)]
    pub dpi: Option<u16>,
    /// The cells that go into pictures, patterns, arrays, the census and the statistics [default: the grid, or the
    /// box around the cells]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    pub region: Option<Rect>,
    /// The place in the middle of pictures, as 120,-45.5 [default: the region's middle]
    #[arg(long, alias = "center", value_name = "X,Y", allow_hyphen_values = true, conflicts_with = "follow")]
    pub centre: Option<Place>,
    /// Turn pictures clockwise by this many degrees
    #[arg(long, value_name = "DEGREES", value_parser = super::values::angle, allow_negative_numbers = true)]
    pub angle: Option<f64>,
    /// Move and zoom smoothly to these cells over the run
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, conflicts_with = "follow")]
    pub to_region: Option<Rect>,
    /// Keep the camera on the live cells, and zoom with them unless there is --zoom or --region
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub follow: Option<bool>,
    /// Run this pattern beside the first, count the cells that differ, and show them in pictures
    #[arg(long, value_name = "PATTERN")]
    pub against: Option<PathBuf>,
    /// The same with a copy in which this cell is flipped. Can be repeated
    #[arg(long, value_name = "X,Y", value_parser = super::values::cell, allow_hyphen_values = true)]
    pub flip: Vec<Point>,
    /// Write generation,population rows; a resumed run continues the file, and - is standard output
    #[arg(long, value_name = "FILE.csv")]
    pub stats: Option<PathBuf>,
    /// More columns for --stats
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of::<Column>(), ignore_case = true)]
    pub stats_columns: Vec<Column>,
    /// Count the objects at the end, as apgcode,name,count rows
    #[arg(long, value_name = "FILE.csv")]
    pub census: Option<PathBuf>,
    /// List each object at the end, as apgcode,name,x,y,width,height rows
    #[arg(long, value_name = "FILE.csv")]
    pub objects: Option<PathBuf>,
    /// Report as one JSON object
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub json: Option<bool>,
}

impl OutputFlags {
    pub fn counts_objects(&self) -> bool {
        self.census.is_some() || self.objects.is_some()
    }
}

#[derive(Args)]
#[command(
    mut_arg("pattern", |pattern| pattern.help("A world of your own to time, as for `run`; the World flags alone make a soup")),
    mut_arg("engine", |engine| engine.help("Only this engine [default: the GPU, if there is one, the CPU and HashLife]"))
)]
pub struct BenchFlags {
    #[command(flatten)]
    pub source: Source,
    /// Time this many generations of your world [default: enough to measure]
    #[arg(short = 'n', long, value_name = "N", value_parser = positive_count)]
    pub generations: Option<u64>,
    /// List the workloads
    #[arg(long, conflicts_with_all = ["tune", "json"])]
    pub list: bool,
    /// Every workload, in ten to twenty minutes [default: a few, in about one]
    #[arg(long, conflicts_with_all = ["tune", "quick"])]
    pub all: bool,
    /// Fewer and shorter workloads
    #[arg(long)]
    pub quick: bool,
    /// Only the workloads whose names hold this
    #[arg(long, value_name = "TEXT", conflicts_with = "tune")]
    pub only: Option<String>,
    /// Check and time every variant of the GPU kernel, and keep the best for this adapter
    #[arg(long, conflicts_with = "engine")]
    pub tune: bool,
    /// Report as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub world: WorldFlags,
}

impl BenchFlags {
    /// Whether any flag describes a world, and not only the hardware.
    pub fn has_own_world(&self) -> bool {
        let WorldFlags { grid_size, topology, rule, random, symmetry, seed, scheme, palette, rgb, .. } = &self.world;
        let soup =
            [random.is_some(), symmetry.is_some(), seed.is_some(), scheme.is_some(), palette.is_some(), rgb.is_some()];
        let world = [
            self.source.pattern.is_some() || self.source.soup.is_some(),
            self.generations.is_some(),
            grid_size.is_some(),
            topology.is_some(),
            rule.is_some(),
        ];
        soup.contains(&true) || world.contains(&true)
    }
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct PatternsArguments {
    #[command(subcommand)]
    pub action: Option<PatternsAction>,
    /// An index file to list [default: the library, with your saved patterns]
    pub index: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum PatternsAction {
    /// Add a pattern to your Saved Patterns
    Save {
        /// The name to find it by
        name: String,
        /// A file, - for standard input, a name in the library, or an apgcode
        pattern: PathBuf,
        /// Shown with the pattern [default: the file's comments]
        #[arg(short, long, value_name = "TEXT")]
        description: Option<String>,
        /// Replace a saved pattern of that name
        #[arg(long)]
        force: bool,
    },
    /// Remove one of your Saved Patterns
    Delete {
        /// Its name
        name: String,
    },
}

/// Clap's message on one line, without its usage.
pub fn misused(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let message = lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    Error::Invalid(message.trim_start_matches("error: ").replace(" tip:", ";"))
}
