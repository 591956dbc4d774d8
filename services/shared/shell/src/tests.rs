//! Commands are only read here. None is run.

mod dangers;
mod fuzz;
mod misleading;
mod ordinary;
mod screen;
mod spelling;

use std::path::{Path, PathBuf};

use vox_redact::Redactor;

use crate::{Approval, Place, Reading};

const ROOT: &str = "/work/shop";
const FOLDERS: [&str; 2] = ["src", "web"];
const FILES: [&str; 2] = ["notes.txt", "Makefile"];

/// In this repo `shared` is a link to a folder outside it, and `broken` one that leads nowhere.
fn read_in(folder: &str, command: &str) -> Reading {
    let root = Path::new(ROOT);
    let real = |path: &Path| match path.strip_prefix(root.join("shared")) {
        Ok(rest) => Some(PathBuf::from("/srv/shared").join(rest)),
        Err(_) => (!path.starts_with(root.join("broken"))).then(|| path.into()),
    };
    let exists = |path: &Path| {
        let is_at = |name: &&str| root.join(name) == path;
        FOLDERS.iter().any(is_at)
            || (FILES.iter().any(is_at) && !path.to_string_lossy().ends_with('/'))
    };
    let place = Place { root, folder: &root.join(folder), real: &real, exists: &exists };
    crate::read(command, &place, &Redactor::new([]))
}

fn read(command: &str) -> Reading {
    read_in("", command)
}

/// Each row is a command, its wish, and the words of its approval.
#[track_caller]
fn check(rows: &[(&str, &str, &str)], approval: fn(String) -> Approval) {
    for (command, wish, words) in rows {
        let expected = Reading { wish: (*wish).into(), approval: approval((*words).into()) };
        assert_eq!(read(command), expected, "{command}");
    }
}

/// The sentences that synth makes of `text`.
fn spoken(text: &str) -> Vec<String> {
    let paragraphs = vox_speakable::paragraphs(text, &Redactor::new([]));
    paragraphs.into_iter().flat_map(|paragraph| paragraph.sentences).collect()
}
