//! `teralife patterns`: list the library or an index, and keep Saved Patterns.

use teralife_core::error::{Error, Result, refuse};
use teralife_core::geometry::Grid;
use teralife_core::task::Task;
use teralife_format::library::{self, Entry, IfSaved, Index, Location, Opened, Saved};
use teralife_format::{Archive, Hints, plain};

use super::Exit;
use super::args::{PatternsAction, PatternsArguments};
use super::console::{notice, say};

pub fn patterns(arguments: PatternsArguments) -> Result<Exit> {
    let saved = Saved::of_this_user();
    let task = &Task::on_this_machine();
    match (arguments.action, arguments.index) {
        (Some(PatternsAction::Delete { name }), _) => saved.delete(&name)?,
        (Some(PatternsAction::Save { name, pattern, description, force }), _) => {
            let document = library::find(&pattern, &Hints::of_this_user(), task, &saved)?;
            let header = document.header;
            let cells = document.cells.place(Grid::Open, task)?;
            if !force && saved.locate(&name).is_some() {
                refuse!("a pattern called {name:?} is saved already; replace it with --force");
            }
            let description = description.unwrap_or_else(|| header.notes.comments.join("\n"));
            saved.save(&name, &description, &header, &cells, if force { IfSaved::Replace } else { IfSaved::Refuse })?;
            for message in document.notices {
                notice(message);
            }
            if library::is_built_in(&name) {
                notice(format!("the name {name:?} now opens your pattern, and not the library's"));
            }
            if let Some(grid) = header.grid.filter(|&grid| grid != Grid::Open) {
                notice(format!("a saved pattern does not keep its {grid} grid"));
            }
            if header.generation != u64::from(header.is_odd()) {
                notice(format!("a saved pattern does not keep its generation, {}", header.generation));
            }
        }
        (None, Some(path)) => match Location::Disk(path.clone()).open(&Hints::of_this_user(), task)? {
            Opened::Index(index) => {
                // An archive is read once for all its patterns.
                list(&index, &Hints { archive: Archive::open(&path, task).ok(), ..Hints::of_this_user() }, task)?;
            }
            Opened::RuleFile(_) => refuse!("{} is a rule file, not an index", path.display()),
            Opened::Pattern(_) => return Err(Error::Invalid(format!("{} is a pattern, not an index", path.display()))),
        },
        (None, None) => list(&library::main_index(&saved)?, &Hints::of_this_user(), task)?,
    }
    Ok(Exit::Done)
}

/// Its title, its patterns by the names that open them, and then the indexes under it.
fn list(index: &Index, hints: &Hints, task: &Task) -> Result<()> {
    say!("{}", plain(&index.title))?;
    for (label, entry) in &index.entries {
        if let Entry::Pattern(location) = entry {
            let name = if let Location::BuiltIn(_) = location { location.stem() } else { plain(label) };
            let about = location
                .document(hints, task)
                .map_or_else(|error| error.to_string(), |found| found.header.notes.description());
            say!("{}", plain(&format!("  {name:<25} {about}")))?;
        }
    }
    for (_, entry) in &index.entries {
        if let Entry::Index(nested) = entry {
            say!()?;
            list(nested, hints, task)?;
        }
    }
    Ok(())
}
