//! Where a path really leads, from each folder where the shell may stand.

use std::path::{Component, Path, PathBuf};

use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
use crate::word::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Only names are read, or what git already holds.
    List,
    Read,
    /// It may be read, written or run.
    Use,
    /// It is created, added to or changed in a way that its step says.
    Change,
    /// Whatever is there is lost.
    Replace,
    Delete,
}

impl Reader<'_> {
    pub(crate) fn exists(&self, text: &str) -> bool {
        self.paths(text).iter().any(|path| (self.place.exists)(path))
    }

    /// With its last slash, the path of a file does not exist.
    pub(crate) fn is_folder(&self, text: &str) -> bool {
        self.paths(text).iter().all(|path| (self.place.exists)(&path.join("")))
    }

    pub(crate) fn may_be_inside(&self, text: &str) -> bool {
        self.paths(text).iter().any(|path| path.starts_with(&self.root))
    }

    pub(crate) fn is_inside(&self, text: &str) -> bool {
        self.paths(text).iter().all(|path| path.starts_with(&self.root))
    }

    /// The home folder is not known, so a path below it stays as it is written.
    pub(crate) fn paths(&self, text: &str) -> Vec<PathBuf> {
        let text = text.strip_suffix("/...").unwrap_or(text);
        let resolve = |folder: &PathBuf| {
            let joined = if text.starts_with('~') { text.into() } else { folder.join(text) };
            if joined.is_relative() {
                return joined;
            }
            // Each `..` applies to where the links before it lead.
            let mut path = PathBuf::new();
            for step in joined.components() {
                if step == Component::ParentDir {
                    // An earlier step may have made it a link.
                    if self.written.contains(&path) {
                        self.screen(NOT_KNOWN);
                    }
                    path = self.real(path);
                    path.pop();
                } else {
                    path.push(step);
                }
            }
            self.real(path)
        };
        self.folders.iter().map(resolve).collect()
    }

    fn real(&self, path: PathBuf) -> PathBuf {
        (self.place.real)(&path).unwrap_or_else(|| {
            self.screen("a path leads somewhere unknown");
            path
        })
    }

    pub(crate) fn was_written(&self, path: &Path) -> bool {
        self.written.iter().any(|written| path.starts_with(written))
    }

    pub(crate) fn change_folder(&mut self, to: &Word) {
        if !to.is_known() || to.is_pattern || to.text.starts_with(['-', '+']) {
            return self.screen("it moves to a folder that is not known");
        }
        let mut after = self.paths(&to.text);
        after.dedup();
        // An earlier step may remove it.
        let is_sure = self.is_folder(&to.text) && self.steps.iter().all(|step| step.only_looks);
        if !is_sure {
            self.left.extend(self.folders.clone());
        }
        self.folders = after;
    }

    pub(crate) fn within_repo<'t>(&self, text: &'t str) -> &'t str {
        let below = self.root.to_str().and_then(|root| text.strip_prefix(root)?.strip_prefix('/'));
        below.filter(|rest| !rest.is_empty()).or(text.strip_prefix("./")).unwrap_or(text)
    }
}
