//! The folders under `launcher.roots`. It all blocks.

use std::path::{Path, PathBuf};

use vox_runtime::{Fault, Reason};

/// Of one folder's entries.
const MOST_READ: usize = 1000;

/// A full path or one from `~`, with its links resolved.
pub(crate) fn resolve(typed: &str, user: &Path) -> Option<PathBuf> {
    let path = Path::new(typed);
    let path = path.strip_prefix("~").map_or(path.into(), |rest| user.join(rest));
    path.is_absolute().then(|| path.canonicalize().ok())?.filter(|path| path.is_dir())
}

pub(crate) fn roots(setting: &str, user: &Path) -> Vec<PathBuf> {
    setting.split(',').filter_map(|typed| resolve(typed.trim(), user)).collect()
}

/// The roots, the folders in them, and the repos in those. What is inside a repo is left out.
pub(crate) fn all(roots: &[PathBuf]) -> Vec<PathBuf> {
    let is_a_repo = |folder: &PathBuf| folder.join(".git").exists();
    let inside = |folder: &PathBuf| {
        let entries = (!is_a_repo(folder)).then(|| std::fs::read_dir(folder).ok()).flatten();
        let entries = entries.into_iter().flatten().flatten().take(MOST_READ);
        let shown = entries.filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
        Vec::from_iter(
            shown.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()),
        )
    };
    let first = Vec::from_iter(roots.iter().flat_map(inside));
    let mut all = Vec::from_iter(first.iter().flat_map(inside).filter(is_a_repo));
    all.extend(first.into_iter().chain(roots.iter().cloned()));
    all.sort();
    all.dedup();
    all
}

/// The one that is called `typed`, if that is a name and not a path.
pub(crate) fn named(typed: &str, roots: &[PathBuf]) -> Result<Option<PathBuf>, Fault> {
    if typed.contains(['/', '~']) {
        return Ok(None);
    }
    let letters =
        |name: &str| String::from_iter(name.chars().filter(|c| c.is_alphanumeric())).to_lowercase();
    let mut found = all(roots);
    found.retain(|it| {
        it.file_name().is_some_and(|name| letters(&name.to_string_lossy()) == letters(typed))
    });
    if found.len() > 1 {
        return Err(Reason::AmbiguousName
            .because(format!("More than one folder is called {typed}. Give its path.")));
    }
    Ok(found.pop())
}
