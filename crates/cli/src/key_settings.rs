//! The table `[keys]` of `config.toml`, which the window's help changes.

use std::collections::BTreeMap;

use teralife_core::error::{Result, refuse};

pub const TABLE: &str = "keys";

/// The keys for each name. Only the window knows what they mean.
pub type KeyTable = BTreeMap<String, Vec<String>>;

/// `keys = "golly"` is short for a table that has only `set`.
pub fn read(value: toml::Value) -> Result<KeyTable> {
    let table = match value {
        toml::Value::Table(table) => table,
        set => toml::Table::from_iter([("set".into(), set)]),
    };
    let mut keys = KeyTable::new();
    for (name, value) in table {
        let values = if let toml::Value::Array(values) = value { values } else { vec![value] };
        let Some(texts) = values.iter().map(|value| value.as_str().map(String::from)).collect() else {
            refuse!("under [keys], the value of {name:?} must be in quotes, as in \"N\" or [\"N\", \"F2\"]");
        };
        keys.insert(name, texts);
    }
    Ok(keys)
}

/// Makes the change from `before` to `keys` in the file. The rest stays with its comments, also if it is new to the window.
#[cfg(feature = "window")]
pub fn write(path: Option<&std::path::Path>, before: &KeyTable, keys: &KeyTable) -> Result<()> {
    use std::io::Write;

    use teralife_core::error::Error;
    use teralife_core::platform::files::{AtomicFile, make_folder};
    use toml_edit::{Array, DocumentMut, table, value};

    let Some(path) = path else { refuse!("there is no folder for settings, so the keys cannot be kept") };
    let change = || {
        let text = if path.exists() { super::settings::text_of(path)? } else { String::new() };
        super::settings::table_of(&text)?;
        let mut document: DocumentMut = text.parse().map_err(|error| Error::Invalid(format!("{error}")))?;
        if !document.get(TABLE).is_some_and(toml_edit::Item::is_table_like) {
            let set = document.remove(TABLE);
            document.insert(TABLE, table());
            document[TABLE]["set"] = set.unwrap_or_default();
        }
        for name in before.keys().filter(|&name| !keys.contains_key(name)) {
            document[TABLE].as_table_like_mut().map(|table| table.remove(name));
        }
        for (name, texts) in keys.iter().filter(|&(name, texts)| before.get(name) != Some(texts)) {
            document[TABLE][name] = if let [only] = &texts[..] { value(only) } else { value(Array::from_iter(texts)) };
        }
        path.parent().map_or(Ok(()), make_folder)?;
        AtomicFile::new(path)?.fill(|output| Ok(write!(output, "{document}")?))?.finish()
    };
    change().map_err(|error: Error| error.in_file(path.display()))
}

#[cfg(all(test, feature = "window"))]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_keys_leaves_the_rest_of_the_file_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        let old = KeyTable::from([("back".into(), vec!["K".into()])]);
        let keys = KeyTable::from([("step".into(), vec!["J".into(), "F9".into()])]);
        for (before, after) in [
            ("# Mine\nscheme = 'rgb' # red\n", "# Mine\nscheme = 'rgb' # red\n\n[keys]\n"),
            ("keys = 'golly'\nthreads = 2\n", "threads = 2\n\n[keys]\nset = 'golly'\n"),
            ("[keys]\nback = 'K'\nfit = 'F' # by hand\n", "[keys]\nfit = 'F' # by hand\n"),
        ] {
            std::fs::write(&path, before).unwrap();
            write(Some(&path), &old, &keys).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), format!("{after}step = [\"J\", \"F9\"]\n"));
        }
        std::fs::write(&path, "scheme = ").unwrap();
        assert!(write(Some(&path), &old, &keys).is_err() && std::fs::read_to_string(&path).unwrap() == "scheme = ");
    }
}
