//! Which key does which action: the user's own keys beat Golly's, if those are chosen, which beat the table's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use egui::{Key, KeyboardShortcut, Modifiers};
use teralife_core::error::{Result, refuse, shortened};
use teralife_core::platform::IS_BROWSER;

use super::actions::{self, Action, PUT_DOWN};
use super::dialogs::{is_script, typed_path};

/// The table `[keys]` of the settings. It has the keys for each action's name or script's path, and for `set` the name of a `KeySet`.
pub type KeySettings = BTreeMap<String, Vec<String>>;
/// Stores a change of the settings, from the first to the second.
pub type KeepKeys = Rc<dyn Fn(&KeySettings, &KeySettings) -> Result<()>>;

const SET: &str = "set";

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum KeySet {
    Teralife,
    Golly,
}

/// Other keys that people reach for.
const ALIASES: &[(&str, &str)] = &[
    ("zoom-in", "="),
    ("clear", "Backspace"),
    ("redo", "Ctrl+Y"),
    ("next-tab", "Ctrl+Tab"),
    ("previous-tab", "Ctrl+Shift+Tab"),
    ("help", "?"),
    ("rotate-anticlockwise", ","),
    ("rotate-clockwise", "."),
];

/// Where Golly's keys differ, and other keys for the actions that lose theirs to those.
const GOLLY: &[(&str, &[&str])] = &[
    ("evolve", &["Enter"]),
    ("step", &["Space", "N"]),
    ("big-step", &["Tab"]),
    ("back", &["Shift+B"]),
    ("faster", &["+", "="]),
    ("slower", &["-"]),
    ("undo", &["Z", "Ctrl+Z"]),
    ("redo", &["Shift+Z", "Ctrl+Shift+Z"]),
    ("random-fill", &["Ctrl+5", "Ctrl+D"]),
    ("open-clipboard", &["Ctrl+Shift+O"]),
    ("load", &["Alt+O"]),
    ("comments", &["I", "Ctrl+I"]),
    ("draw", &["F2"]),
    ("eyedropper", &["F3"]),
    ("select", &["F4"]),
    ("pan", &["F5"]),
    ("brush", &["Shift+F2"]),
    ("next-tool", &["C"]),
    ("colours", &["."]),
    ("previous-state", &["Alt+["]),
    ("next-state", &["Alt+]"]),
    ("select-all", &["A", "Ctrl+A"]),
    ("select-nothing", &["K", "Ctrl+K"]),
    ("rotate-anticlockwise", &["<"]),
    ("rotate-clockwise", &[">"]),
    ("advance", &["Ctrl+Space"]),
    ("advance-outside", &["Shift+Space"]),
    ("clear-outside", &["Shift+Delete", "Shift+Backspace"]),
    ("recolour", &["Shift+K"]),
    ("identify", &["Shift+I"]),
    ("census", &["Shift+C"]),
    ("marks", &["Alt+H", "Alt+J"]),
    ("replace-state", &["Alt+K"]),
    ("apply-palette", &["Alt+P"]),
    ("paste", if IS_BROWSER { &["V"] } else { &["Shift+V"] }),
    ("paste-clipboard", if IS_BROWSER { &[] } else { &["V"] }),
    ("paste-mode", &["Shift+M"]),
    ("paste-location", &["Shift+L"]),
    ("flip-buffer", &["Shift+R"]),
    ("zoom-in", &["]", "Ctrl+]", "F6"]),
    ("zoom-out", &["[", "Ctrl+[", "F7"]),
    ("fit", &["F", "Ctrl+F"]),
    ("fit-selection", &["Shift+F", "Ctrl+Shift+F"]),
    ("zoom-1", &["1"]),
    ("zoom-2", &["2"]),
    ("zoom-4", &["4"]),
    ("zoom-8", &["8"]),
    ("zoom-16", &["6"]),
    ("zoom-32", &["3"]),
    ("go-to-origin", &["M", "Ctrl+M"]),
    ("follow", &["Alt+F"]),
    ("grid-lines", &["L"]),
    ("dark", &["B", "D"]),
    ("hide-controls", &["Shift+H"]),
    ("help", &["H", "?", "F1"]),
    ("left", &["Shift+Left"]),
    ("up", &["Shift+Up"]),
    ("down", &["Shift+Down"]),
    ("right", &["Shift+Right"]),
    ("pan-left", &["Left"]),
    ("pan-up", &["Up"]),
    ("pan-down", &["Down"]),
    ("pan-right", &["Right"]),
];

#[derive(Clone)]
pub struct Keymap {
    settings: KeySettings,
    set: KeySet,
    /// An action's first is the one that is shown.
    bindings: Vec<(KeyboardShortcut, &'static Action)>,
    /// The keys that run the user's scripts. They beat those of any action.
    scripts: Vec<(KeyboardShortcut, PathBuf)>,
    keep: KeepKeys,
}

impl Keymap {
    pub fn new(settings: KeySettings, keep: KeepKeys) -> Result<Self> {
        let set = match settings.get(SET).map(Vec::as_slice) {
            None => KeySet::Teralife,
            Some([name]) if let Ok(set) = name.parse() => set,
            Some(_) => refuse!("under [keys], set must be \"teralife\" or \"golly\""),
        };
        let bindings = actions::known().filter_map(|action| Some((action.keys?, action))).collect();
        let mut keymap = Self { settings: settings.clone(), set, bindings, scripts: Vec::new(), keep };
        for &(name, key) in ALIASES {
            keymap.bindings.push((parse(key)?, action_called(name)?));
        }
        for &(name, keys) in GOLLY.iter().filter(|_| set == KeySet::Golly) {
            keymap.bind(action_called(name)?, &parse_all(keys)?);
        }
        let mut own: Vec<(KeyboardShortcut, &Action)> = Vec::new();
        let (scripts, named): (Vec<_>, Vec<_>) = settings.iter().partition(|(name, _)| is_script(name.as_ref()));
        for (name, keys) in named.into_iter().filter(|&(name, _)| name != SET) {
            let (action, keys) = (action_called(name)?, parse_all(keys)?);
            if let Some((key, other)) = own.iter().find(|(key, other)| keys.contains(key) && clash(action, other)) {
                refuse!("under [keys], {} is given to both {} and {name}", spelled(*key), other.setting());
            }
            own.extend(keys.iter().map(|&key| (key, action)));
            keymap.bind(action, &keys);
        }
        for (path, keys) in scripts {
            if !typed_path(path).is_absolute() {
                refuse!("under [keys], the script {:?} needs its whole path, which may begin with ~", shortened(path));
            }
            keymap.scripts.extend(parse_all(keys)?.into_iter().map(|key| (key, typed_path(path))));
        }
        keymap.bindings.retain(|(key, _)| keymap.scripts.iter().all(|(taken, _)| taken != key));
        Ok(keymap)
    }

    /// Gives an action these keys and no others, and takes them from any action that has them.
    fn bind(&mut self, action: &'static Action, keys: &[KeyboardShortcut]) {
        self.bindings.retain(|(key, other)| *other != action && !(keys.contains(key) && clash(action, other)));
        self.bindings.extend(keys.iter().map(|&key| (key, action)));
    }

    pub fn set(&self) -> KeySet {
        self.set
    }

    /// Whether the settings say anything of keys.
    pub fn is_chosen(&self) -> bool {
        !self.settings.is_empty()
    }

    pub fn with_set(&self, set: KeySet) -> Result<Self> {
        let mut settings = self.settings.clone();
        settings.insert(SET.into(), vec![set.to_string().to_lowercase()]);
        self.changed_to(settings)
    }

    /// Gives an action keys of the user's own, or else those of the set again.
    pub fn with_keys(&self, action: &Action, keys: Option<&[KeyboardShortcut]>) -> Result<Self> {
        let mut settings = self.settings.clone();
        settings.remove(&action.setting());
        let usual =
            Self::new(settings.clone().into_iter().filter(|(name, _)| name == SET).collect(), self.keep.clone())?;
        let taken: Vec<KeyboardShortcut> = keys.map_or_else(|| usual.keys_of(action).collect(), Vec::from);
        for (name, others) in &mut settings {
            if is_script(name.as_ref()) || action_called(name).is_ok_and(|other| clash(action, other)) {
                others.retain(|other| !parse(other).is_ok_and(|other| taken.contains(&other)));
            }
        }
        settings.extend(keys.map(|keys| (action.setting(), keys.iter().copied().map(spelled).collect())));
        self.changed_to(settings)
    }

    fn changed_to(&self, settings: KeySettings) -> Result<Self> {
        let changed = Self::new(settings, self.keep.clone())?;
        (self.keep)(&self.settings, &changed.settings).map(|()| changed)
    }

    /// What a key does. Shift and Alt are ignored where they make no other shortcut, as some keyboards need them for `+`.
    pub fn action_for(&self, modifiers: Modifiers, key: Key, is_floating: bool) -> Option<&'static Action> {
        let is_meant = |&&(bound, action): &&(KeyboardShortcut, &Action)| {
            let applies = action.is_offered() && (is_floating || *action != PUT_DOWN);
            applies && bound.logical_key == key && modifiers.matches_logically(bound.modifiers)
        };
        let rank = |(bound, action): &&(KeyboardShortcut, &Action)| {
            (bound.modifiers.alt, bound.modifiers.shift, **action == PUT_DOWN)
        };
        self.bindings.iter().filter(is_meant).max_by_key(rank).map(|&(_, action)| action)
    }

    pub fn script_for(&self, modifiers: Modifiers, key: Key) -> Option<PathBuf> {
        let pressed = pressed(modifiers, key)?;
        self.scripts.iter().find(|(bound, _)| *bound == pressed).map(|(_, path)| path.clone())
    }

    pub fn keys_of(&self, action: &Action) -> impl Iterator<Item = KeyboardShortcut> {
        // Browsers keep these for themselves.
        let is_taken = |key: &KeyboardShortcut| {
            let keys = [Key::N, Key::T, Key::W, Key::Tab, Key::PageUp, Key::PageDown];
            IS_BROWSER && key.modifiers.command && keys.contains(&key.logical_key)
        };
        let own = self.bindings.iter().filter(move |(_, bound)| *bound == action && action.is_offered());
        own.map(|&(key, _)| key).filter(move |key| !is_taken(key))
    }

    /// An action's first key, as it is printed on a keyboard.
    pub fn name(&self, action: &Action, context: &egui::Context) -> Option<String> {
        self.keys_of(action).next().map(|key| printed(key, context))
    }

    pub fn tooltip(&self, action: &Action, context: &egui::Context) -> String {
        self.with_key(action.tip, action, context)
    }

    pub fn with_key(&self, tip: &str, action: &Action, context: &egui::Context) -> String {
        self.name(action, context).map_or(tip.into(), |key| format!("{tip} ({key})"))
    }
}

/// Whether two actions cannot have one key. Putting a paste down shares its key, and has it while a paste floats.
fn clash(one: &Action, other: &Action) -> bool {
    *one != PUT_DOWN && *other != PUT_DOWN
}

fn action_called(name: &str) -> Result<&'static Action> {
    let Some(action) = actions::known().find(|action| action.setting() == name) else {
        refuse!("under [keys], {:?} is no action; the manual's page on keys lists them", shortened(name));
    };
    Ok(action)
}

fn parse_all(keys: &[impl AsRef<str>]) -> Result<Vec<KeyboardShortcut>> {
    keys.iter().map(|key| key.as_ref().trim()).filter(|key| !key.is_empty()).map(parse).collect()
}

/// Reads `N`, `F2`, `ctrl+shift+z` or `Ctrl++`.
pub fn parse(text: &str) -> Result<KeyboardShortcut> {
    let (mut rest, mut modifiers) = (text.trim(), Modifiers::NONE);
    while let Some((first, after)) = rest.split_once('+') {
        modifiers |= match first.trim().to_lowercase().as_str() {
            "ctrl" | "cmd" => Modifiers::COMMAND,
            "shift" => Modifiers::SHIFT,
            "alt" => Modifiers::ALT,
            _ => break,
        };
        rest = after.trim();
    }
    let any_case = || Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(rest));
    match (rest, Key::from_name(rest).or_else(any_case)) {
        ("<", _) => Ok(KeyboardShortcut::new(modifiers | Modifiers::SHIFT, Key::Comma)),
        (">", _) => Ok(KeyboardShortcut::new(modifiers | Modifiers::SHIFT, Key::Period)),
        (_, Some(Key::V)) if modifiers.command => refuse!("Ctrl+V always pastes the clipboard"),
        (_, Some(key)) => Ok(KeyboardShortcut::new(modifiers, key)),
        (_, None) => refuse!(
            "under [keys], {:?} is no key; keys are like \"N\", \"F2\" or \"Ctrl+Shift+Space\"",
            shortened(text)
        ),
    }
}

/// The shortcut that the user has pressed, unless that is only a modifier.
pub fn pressed(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    let is_modifier = ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name));
    // Shift is part of how a sign is typed.
    let shift = modifiers.shift && (!is_sign(key) || matches!(key, Key::Comma | Key::Period));
    let modifiers = Modifiers { command: modifiers.command, alt: modifiers.alt, shift, ..Modifiers::NONE };
    (!is_modifier).then_some(KeyboardShortcut::new(modifiers, key))
}

fn is_sign(key: Key) -> bool {
    key == Key::Minus || key.symbol_or_name().bytes().all(|byte| byte.is_ascii_punctuation())
}

pub fn name_of(key: Key) -> &'static str {
    match key {
        Key::Minus => "-",
        _ if is_sign(key) => key.symbol_or_name(),
        _ => key.name(),
    }
}

/// As `parse` reads it.
fn spelled(KeyboardShortcut { modifiers, logical_key: key }: KeyboardShortcut) -> String {
    let (name, has_shift) = match key {
        Key::Comma if modifiers.shift => ("<", false),
        Key::Period if modifiers.shift => (">", false),
        _ => (name_of(key), modifiers.shift),
    };
    let held = [(modifiers.command, "Ctrl+"), (modifiers.alt, "Alt+"), (has_shift, "Shift+")];
    held.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).chain([name]).collect()
}

pub fn printed(key: KeyboardShortcut, context: &egui::Context) -> String {
    if context.os().is_mac() { spelled(key).replace("Ctrl", "Cmd").replace("Alt", "Option") } else { spelled(key) }
}

#[cfg(test)]
impl Default for Keymap {
    fn default() -> Self {
        Self::new(KeySettings::new(), Rc::new(|_, _| Ok(()))).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::actions::{EVOLVE, STEP, UNDO};
    use super::*;

    fn keymap(settings: &[(&str, &str)]) -> Result<Keymap> {
        let settings = settings.iter().map(|&(name, key)| (name.into(), vec![key.into()]));
        Keymap::new(settings.collect(), Rc::new(|_, _| Ok(())))
    }

    fn action_of(keymap: &Keymap, key: &str, is_floating: bool) -> Option<String> {
        let key = parse(key).unwrap();
        keymap.action_for(key.modifiers, key.logical_key, is_floating).map(Action::setting)
    }

    #[test]
    fn in_both_sets_each_key_does_one_thing_and_no_action_loses_all_its_keys() {
        for set in ["teralife", "Golly"] {
            let keymap = keymap(&[("set", set)]).unwrap();
            for &(key, action) in keymap.bindings.iter().filter(|(_, action)| action.is_offered()) {
                assert_eq!(action_of(&keymap, &spelled(key), *action == PUT_DOWN), Some(action.setting()), "{set}");
            }
            for action in actions::all().filter(|action| action.keys.is_some()) {
                assert!(keymap.keys_of(action).next().is_some(), "{set}: {}", action.label);
            }
        }
    }

    #[test]
    fn under_gollys_keys_enter_evolves_unless_a_paste_floats() {
        let golly = keymap(&[("set", "golly")]).unwrap();
        let found = [
            ("Enter", false),
            ("Enter", true),
            ("space", false),
            ("tab", false),
            ("shift+f", false),
            ("Shift+-", false),
        ];
        let found = found.map(|(key, is_floating)| action_of(&golly, key, is_floating).unwrap());
        assert_eq!(found, ["evolve", "put-down", "step", "big-step", "fit-selection", "slower"]);
    }

    #[test]
    fn a_key_of_ones_own_is_taken_from_the_action_that_had_it_until_it_is_given_back() {
        let own = keymap(&[("undo", "ctrl + alt + U"), ("evolve", "")]).unwrap();
        assert_eq!((action_of(&own, "Ctrl+Z", false), own.keys_of(&EVOLVE).next()), (None, None));
        let taken = own.with_keys(&STEP, Some(&[parse("Ctrl+Alt+U").unwrap()])).unwrap();
        assert_eq!(
            (action_of(&taken, "Ctrl+Alt+U", false).unwrap().as_str(), taken.keys_of(&UNDO).next()),
            ("step", None)
        );
        assert_eq!(action_of(&taken.with_keys(&UNDO, None).unwrap(), "Ctrl+Z", false).unwrap(), "undo");
    }

    #[test]
    fn every_key_that_can_be_pressed_is_written_so_that_it_reads_back() {
        for &key in Key::ALL.iter().filter(|&&key| key != Key::V) {
            for modifiers in [Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND | Modifiers::ALT] {
                assert!(pressed(modifiers, key).is_none_or(|key| parse(&spelled(key)).unwrap() == key), "{key:?}");
            }
        }
    }

    #[test]
    fn bad_settings_are_refused_with_their_cause() {
        for (settings, cause) in [
            (&[("set", "emacs")][..], "\"golly\""),
            (&[("stpe", "N")], "\"stpe\" is no action"),
            (&[("step", "Hyper+N")], "\"Hyper+N\" is no key"),
            (&[("oscar.py", "F7")], "needs its whole path"),
            (&[("step", "Ctrl+V")], "always pastes"),
            (&[("back", "J"), ("step", "j")], "J is given to both back and step"),
        ] {
            assert!(keymap(settings).err().unwrap().to_string().contains(cause), "{cause}");
        }
    }

    #[test]
    fn the_manual_names_every_action_that_settings_can() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/keys.md")).unwrap();
        for action in actions::known() {
            assert!(manual.contains(&format!("`{}`", action.setting())), "{}", action.setting());
        }
    }
}
