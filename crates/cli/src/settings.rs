//! `config.toml`, whose keys are long flags, and the options that it makes together with the flags.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use teralife_core::error::{Error, Result, refuse};
use teralife_core::symmetry::Symmetry;
use teralife_core::task::Task;
use teralife_format::RuleFolders;
use teralife_render::view::Stage;
use teralife_world::{Edges, World, WorldOptions};

use super::args::{OutputFlags, ShowFlags, Source, Until, ViewFlags, WorldFlags, misused};
use super::key_settings::{self, KeyTable};
use super::setup::task_within;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Settings {
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    show: ShowFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[arg(skip)]
    #[cfg_attr(not(feature = "window"), expect(dead_code, reason = "only the window has keys"))]
    keys: KeyTable,
}

/// Which command the options are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Run,
    View,
    Identify,
    Bench,
}

/// The flags, and where they are silent, the settings.
#[derive(Clone)]
pub struct Options {
    pub mode: Mode,
    pub pattern: Option<PathBuf>,
    pub world: WorldFlags,
    pub show: ShowFlags,
    pub view: ViewFlags,
    pub output: OutputFlags,
    /// Kept apart, because a pattern file comes between them.
    pub flag_options: WorldOptions,
    pub setting_options: WorldOptions,
    pub rule_folders: RuleFolders,
    #[cfg(feature = "window")]
    pub keys: KeyTable,
    /// The file that has the settings, or would have them.
    #[cfg(feature = "window")]
    pub settings_path: Option<PathBuf>,
    /// The script that the pictures of a run play. See `with_script`.
    pub stage: Option<Arc<Stage>>,
    /// Its ledger has `--max-memory`.
    pub task: Task,
    /// The names of the flags that were on the command line.
    given: Vec<String>,
    /// See `give_notices`.
    pub later_notices: RefCell<Vec<String>>,
}

impl Options {
    pub fn new(flags: &ArgMatches, source: &Source, mode: Mode) -> Result<Self> {
        let path = path_of(source.config.as_deref());
        let in_settings = |error: Error| error.in_file(path.as_deref().unwrap_or(Path::new("config.toml")).display());
        let settings = path.as_deref().map_or_else(|| parse(Vec::new()), read).map_err(in_settings)?;
        let Settings { mut world, mut show, mut view, mut output, .. } = settings;
        let mut world_flags = WorldFlags::from_arg_matches(flags).map_err(|error| misused(&error))?;
        let soup = source.soup.as_ref().map(|seed| soup_as_pattern(seed, world_flags.symmetry.take()));
        if let Some(folder) = world_flags.rule_folder.iter().find(|folder| !folder.is_dir()) {
            refuse!("--rule-folder: {} is not a folder", folder.display());
        }
        let rule_folders = RuleFolders::of_this_user(&[&world_flags.rule_folder[..], &world.rule_folder].concat());
        let task = task_within(world_flags.max_memory.or(world.max_memory), world_flags.threads.or(world.threads));
        let setting_options = match world_options(&world, &rule_folders, &task) {
            // A rule that has gone, such as a deleted file, must not keep a flag from naming another.
            Err(_) if world_flags.rule.is_some() => {
                world_options(&WorldFlags { rule: None, ..world.clone() }, &rule_folders, &task)
            }
            options => options,
        };
        let setting_options = setting_options.map_err(in_settings)?;
        let beside_pattern =
            source.pattern.iter().fold(rule_folders.clone(), |folders, pattern| folders.beside(pattern));
        let flag_options = world_options(&world_flags, &beside_pattern, &task)?;
        if flags.contains_id("generations") {
            if mode == Mode::Run && matches!(flags.get_one("until"), Some(Until::Generation(_))) {
                refuse!("-n cannot go with --until, unless that is `settled`");
            }
            output.until.take_if(|until| *until != Until::Settled);
        }
        let has_flag = |id: &str| mode == Mode::Run && flags.contains_id(id);
        // A flag also beats the setting that would stand in for it.
        output.ramp.take_if(|_| has_flag("every") || has_flag("duration"));
        output.duration.take_if(|_| has_flag("every") || has_flag("ramp"));
        output.fps.take_if(|_| has_flag("delay"));
        output.centre.take_if(|_| has_flag("follow") || has_flag("region"));
        output.to_region.take_if(|_| has_flag("follow"));
        let updates = [
            match mode {
                Mode::Run => output.update_from_arg_matches(flags).and(show.update_from_arg_matches(flags)),
                Mode::View => view.update_from_arg_matches(flags).and(show.update_from_arg_matches(flags)),
                Mode::Identify | Mode::Bench => Ok(()),
            },
            world.update_from_arg_matches(flags),
        ];
        for update in updates {
            update.map_err(|error| misused(&error))?;
        }

        let pattern = soup.or(source.pattern.clone());
        let given = flags.ids().map(ToString::to_string).collect();
        let options = Self {
            mode,
            pattern,
            world,
            show,
            view,
            output,
            flag_options,
            setting_options,
            rule_folders,
            #[cfg(feature = "window")]
            keys: settings.keys,
            #[cfg(feature = "window")]
            settings_path: path.or_else(usual_path),
            stage: None,
            task,
            given,
            later_notices: RefCell::default(),
        };
        options.check_idle_flags().map(|()| options)
    }

    /// Gives the options for a second pattern. Those that make or colour a soup are for the first, and a soup's grid is for both.
    pub fn for_other_pattern(&self, pattern: &Path, first: &World) -> Self {
        let mut options = Self { pattern: Some(pattern.into()), given: Vec::new(), ..self.clone() };
        let flags = WorldOptions { density: None, symmetry: None, gradient: None, ..self.flag_options.clone() };
        options.flag_options = flags.or(&WorldOptions::of_grid(self.is_soup().then(|| first.grid())));
        (options.world.random, options.later_notices) = (None, RefCell::default());
        options
    }

    pub fn is_given(&self, flag: &str) -> bool {
        self.given.iter().any(|given| given == flag)
    }

    pub fn is_forced(&self) -> bool {
        self.output.force == Some(true)
    }
}

/// The setting for a command that has no world.
pub fn threads(config: Option<&Path>) -> Result<Option<u16>> {
    let Some(path) = path_of(config) else { return Ok(None) };
    Ok(read(&path).map_err(|error| error.in_file(path.display()))?.world.threads)
}

fn usual_path() -> Option<PathBuf> {
    Some(teralife_core::platform::files::config_folder()?.join("config.toml"))
}

fn path_of(config: Option<&Path>) -> Option<PathBuf> {
    config.map(PathBuf::from).or_else(|| usual_path().filter(|path| path.exists()))
}

/// A search prints its soups as patterns, so one of those may be given for the seed.
fn soup_as_pattern(seed: &str, symmetry: Option<Symmetry>) -> PathBuf {
    let symmetry = symmetry.map_or(String::new(), |symmetry| format!("{symmetry}:"));
    format!("soup:{symmetry}{}", seed.trim().trim_start_matches("soup:")).into()
}

fn world_options(flags: &WorldFlags, rule_folders: &RuleFolders, task: &Task) -> Result<WorldOptions> {
    let rule = flags.rule.as_ref().map(|text| rule_folders.typed_rule(text, &task.ledger)).transpose()?;
    let suffix = WorldOptions::of_grid(rule.as_ref().and_then(|&(_, grid)| grid));
    Ok(WorldOptions {
        size: flags.grid_size.or(suffix.size),
        edges: Edges::either(flags.topology.map(Edges::Named), suffix.edges),
        rule: rule.map(|(rule, _)| rule),
        density: flags.random,
        seed: flags.seed,
        symmetry: flags.symmetry,
        gradient: flags.palette,
        scheme: flags.scheme,
        rgb: flags.rgb,
    })
}

fn parse(arguments: Vec<OsString>) -> Result<Settings> {
    Settings::try_parse_from(arguments).map_err(|error| misused(&error))
}

pub fn text_of(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Invalid(cause.to_string()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn table_of(text: &str) -> Result<toml::Table> {
    text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Error::syntax(line, error.message())
    })
}

fn read(path: &Path) -> Result<Settings> {
    let mut table = table_of(&text_of(path)?)?;
    let own_keys = table.remove(key_settings::TABLE).map(key_settings::read).transpose()?.unwrap_or_default();
    let command = Settings::command();
    let keys = || {
        command
            .get_arguments()
            .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().into_iter().flatten()))
    };
    let mut arguments = Vec::new();
    for (key, value) in &table {
        if !keys().any(|known| known == key) {
            let likeness = |known: &&str| strsim::normalized_damerau_levenshtein(known, &key.to_lowercase());
            let near = keys().filter(|known| likeness(known) > 0.6).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            refuse!(
                "unknown key {key:?}; {}",
                near.map_or("keys are the names of long flags".into(), |near| format!("did you mean {near:?}?"))
            );
        }
        let values = match value {
            toml::Value::Array(files) if key == "output" || key == "rule-folder" => files.iter().map(spelled).collect(),
            _ => vec![spelled(value)],
        };
        arguments.extend(values.into_iter().map(|value| format!("--{key}={value}").into()));
    }
    Ok(Settings { keys: own_keys, ..parse(arguments)? })
}

/// A value as it would be typed after its flag.
fn spelled(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(parts) => parts.iter().map(spelled).collect::<Vec<_>>().join(","),
        _ => value.to_string(),
    }
}
