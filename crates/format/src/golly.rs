//! Where an installed Golly keeps its rules and its patterns.

use std::path::PathBuf;

/// The places in which Golly may have its folder of this name, such as `Rules`. Those of the user come first.
pub fn folders(name: &str) -> Vec<PathBuf> {
    let mut homes = Vec::new();
    // On Windows and macOS, and often on Linux, Golly is an unpacked archive with its version in its name.
    let mut parents = vec![PathBuf::from("/Applications")];
    parents.extend(std::env::var_os("ProgramFiles").map(PathBuf::from));
    if let Some(user) = directories::BaseDirs::new() {
        homes.extend([user.home_dir().join(".golly"), user.data_dir().join("Golly")]);
        parents.splice(..0, [user.home_dir().into(), user.home_dir().join("Applications")]);
    }
    for parent in parents {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("golly"));
        let mut unpacked: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
        unpacked.sort();
        homes.extend(unpacked.into_iter().rev());
    }
    homes.extend(["/usr/local/share/golly", "/usr/share/golly"].map(PathBuf::from));
    homes.into_iter().map(|home| home.join(name)).collect()
}
