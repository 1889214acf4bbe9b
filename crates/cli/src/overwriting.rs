//! Refusing outputs that would destroy something, unless `--force` is given.

use std::path::Path;

use teralife_core::error::{Result, refuse};
use teralife_core::platform::files::true_path;
use teralife_format::FileKind;
use teralife_render::export::{Output, OutputKind};

use super::settings::Options;
use super::setup::NewWorld;

/// A file is replaced only by one of its kind.
pub fn check_kind(options: &Options, path: &Path, new: FileKind) -> Result<()> {
    match FileKind::of(path) {
        Some(old) if !old.is_like(new) && !options.is_forced() => {
            refuse!("{} is {old}, and would be replaced by {new}; --force allows that", path.display())
        }
        _ => Ok(()),
    }
}

/// `path` exists, and is one that `output` will write.
pub fn check(options: &Options, output: &Output, path: &Path, new: &NewWorld) -> Result<()> {
    if options.is_forced() {
        return Ok(());
    }
    let name = path.display();
    let is_pattern = options.pattern.as_deref().is_some_and(|pattern| true_path(pattern) == true_path(path));
    for (flag, input) in [("--against", &options.output.against), ("--camera", &options.show.camera)] {
        if !is_pattern && input.as_deref().is_some_and(|input| true_path(input) == true_path(path)) {
            refuse!("{name} is the file of {flag}; write another, or replace it with --force");
        }
    }
    if output.kind == OutputKind::World && !is_pattern {
        refuse!("{name} exists: give it as the pattern to resume it, or replace it with --force");
    }
    check_kind(options, path, output.file_kind())?;
    if !is_pattern {
        return Ok(());
    }
    let losses = output.losses(&new.world.header());
    let loss = match () {
        () if output.is_picture() => "a picture need not hold all of it".into(),
        () if !new.is_whole => "the world does not have all of it".into(),
        () if options.output.region.is_some() && output.kind != OutputKind::World => "--region would crop it".into(),
        // A file cannot lose what its own format never held.
        () if !losses.is_empty() && FileKind::of(path) != Some(output.file_kind()) => {
            format!("its name asks for a format that cannot hold {}", losses.join(" or "))
        }
        () => return Ok(()),
    };
    refuse!("{name} is the pattern, and {loss}; write another file, or replace it with --force")
}
