//! The Python module `golly`, as text. The window hands it to the user's Python, which so needs no package of ours.

macro_rules! files {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("teralife/golly/", $name)))),+] };
}

/// The name and the text of each file that a script in the window needs.
pub const FILES: &[(&str, &str)] = files!(
    "__init__.py",
    "_control.py",
    "_editing.py",
    "_files.py",
    "_host.py",
    "_layers.py",
    "_lists.py",
    "_runner.py",
    "_script.py",
    "_user.py",
    "_view.py",
    "_window.py",
    "_world.py",
    "glife.py"
);
