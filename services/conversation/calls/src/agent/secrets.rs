//! The files in a repo that hold secrets, and the values in them.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::agent::repo::{self, is_secret};

/// Endings of those whose values are made up, or are mostly names that must stay sayable.
const NOT_HELD: &str = ".example .sample .template .dist .tfstate .tfstate.backup .git";
/// Values that a `.env` often has and that must stay sayable.
const ORDINARY: &str = "production development staging testing localhost 127.0.0.1 0.0.0.0 enabled \
    disabled default warning verbose postgres sqlite database memory public private example \
    password secret";
const SHORTEST_VALUE: usize = 6;
const MOST_VALUES: usize = 256;
const LONGEST_LOOK: Duration = Duration::from_millis(500);
/// These are looked at however long it takes, so that a busy machine hides no secret.
const FEWEST_ENTRIES: usize = 2000;

/// What the secret files under `root` set, the top folder's first. It blocks.
pub(crate) fn values(root: &Path) -> BTreeSet<String> {
    let (start, mut values) = (Instant::now(), BTreeSet::new());
    // These files tend to be ignored, so the walk gives only the folders to look in.
    let folders = repo::walk(root, root, &[])
        .enumerate()
        .take_while(|(seen, _)| *seen < FEWEST_ENTRIES || start.elapsed() < LONGEST_LOOK)
        .map(|(_, entry)| entry)
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.path())).flatten().flatten();
    for file in files.filter(|file| is_secret(&file.file_name())) {
        if NOT_HELD.split(' ').any(|ending| file.file_name().to_string_lossy().ends_with(ending)) {
            continue;
        }
        let text = vox_settings::file::read(&file.path()).ok().flatten().unwrap_or_default();
        let found = values_in(&text).filter(|value| root.file_name() != Some(value.as_ref()));
        let room = MOST_VALUES - values.len();
        values.extend(found.take(room).map(String::from));
    }
    values
}

fn values_in(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).filter_map(value_in);
    lines.flat_map(|value| [Some(value), password_in(value)]).flatten().filter(|value| {
        value.len() >= SHORTEST_VALUE
            && !ORDINARY.split(' ').any(|word| word.eq_ignore_ascii_case(value))
    })
}

/// Of `NAME=value` or `name: value`, also when it is commented out, as an old key often is.
fn value_in(line: &str) -> Option<&str> {
    let line = line.trim();
    let (name, typed) = match line.strip_prefix('#') {
        Some(comment) => comment.split_once('=')?,
        None => {
            line.split_once('=').filter(|(name, _)| !name.contains(": ")).or(line.split_once(':'))?
        }
    };
    let name = name.trim();
    if name.strip_prefix("export").unwrap_or(name).trim().contains(' ') {
        return None;
    }
    Some(vox_settings::file::unquote(typed).trim_start_matches(['"', '\'']))
}

fn password_in(address: &str) -> Option<&str> {
    Some(address.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_files_are_told_from_code_about_them() {
        for name in [".env", ".ENV.local", "prod.env", "tls.key", "id_rsa.old", ".git"] {
            assert!(is_secret(name.as_ref()), "{name}");
        }
        for name in ["env.rs", "secrets.rs", "keys.py", ".gitignore", ".github"] {
            assert!(!is_secret(name.as_ref()), "{name}");
        }
    }

    #[test]
    fn values_are_found_however_they_were_typed() {
        let text = "export A=plumjam # mine\r\nB = \"two, words\"\nMODE=production\nPORT=80\n\
            # OLD=damsons\n# Note: nothing special\n# set x = something\n\
            URL=db://me:quinces@host/x\n  \"token\": \"medlar==\",\n";
        let expected =
            ["plumjam", "two, words", "damsons", "db://me:quinces@host/x", "quinces", "medlar=="];
        assert_eq!(values_in(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn ignored_secret_files_count_and_samples_do_not() {
        let repo = tempfile::tempdir().unwrap();
        fs_err::create_dir(repo.path().join("web")).unwrap();
        let files = [
            (".gitignore", ".env*"),
            (".env", "\u{feff}A=plumjam"),
            (".env.example", "A=change-me"),
            ("web/.env.local", "B=quinces"),
        ];
        for (name, text) in files {
            fs_err::write(repo.path().join(name), text).unwrap();
        }
        assert_eq!(values(repo.path()), ["plumjam", "quinces"].map(String::from).into());
    }
}
