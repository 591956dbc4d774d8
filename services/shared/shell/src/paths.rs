//! Where a path really leads, what it is called aloud, and what danger lies in using it.

use std::path::{Component, Path, PathBuf};

use crate::danger::Danger;
use crate::reader::{NOT_KNOWN, Reader};
use crate::word::Word;
use crate::{has, say};

/// A pattern that holds part of one of these is aimed at a secret.
const SECRET_NAMES: [&str; 4] = [".env.", "id_rsa", "id_ed25519", ".pem"];
const MOST_NAMED: usize = 5;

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

pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) dangers: Vec<Danger>,
    pub(crate) path: PathBuf,
}

impl Reader<'_> {
    /// A step of its own, for a file that a redirection or an option names.
    pub(crate) fn use_file(&mut self, file: &Word, access: Access) {
        if self.is_stream(file, access) {
            return;
        }
        if file.text.starts_with("/dev/tcp/") || file.text.starts_with("/dev/udp/") {
            self.has_downloaded = true;
            return self.warn(Danger::Send, "open a network connection");
        }
        let Target { name, dangers, .. } = self.target(file, access);
        let verb = match access {
            Access::List | Access::Read | Access::Use if dangers.is_empty() => return,
            Access::List => "look at",
            Access::Read => "read",
            Access::Use => "use",
            Access::Replace if dangers.contains(&Danger::Overwrite) => "overwrite",
            Access::Change | Access::Replace => "write to",
            Access::Delete => "delete",
        };
        self.step(dangers, format!("{verb} {name}"));
    }

    /// Opening a stream by its name opens afresh any file that it leads to.
    fn is_stream(&self, file: &Word, access: Access) -> bool {
        match file.text.as_str() {
            _ if access == Access::Delete => false,
            "/dev/null" | "-" => true,
            "/dev/stdin" => !matches!(access, Access::Change | Access::Replace),
            "/dev/stdout" | "/dev/stderr" => self.written.is_empty(),
            _ => false,
        }
    }

    /// The shell lists a folder to expand a pattern.
    pub(crate) fn check_listing(&mut self, word: &Word) {
        if word.is_pattern && word.is_known() {
            self.use_file(word, Access::List);
        }
    }

    /// Several files in a few words. Each one that adds a danger is named.
    pub(crate) fn targets(&mut self, files: &[(&Word, Access)]) -> (String, Vec<Danger>) {
        let (mut named, mut others, mut dangers) = (Vec::new(), Vec::new(), Vec::new());
        let mut most = 1;
        for (file, access) in files {
            if self.is_stream(file, *access) {
                continue;
            }
            let target = self.target(file, *access);
            let stands_out = target.dangers.iter().any(|danger| *danger != Danger::Delete)
                || target.path == self.root
                || (file.is_pattern && *access == Access::Delete);
            if stands_out { &mut named } else { &mut others }.push(target.name);
            most = if target.dangers.is_empty() { most } else { MOST_NAMED };
            dangers.extend(target.dangers);
        }
        if others.len() <= most || (others.len() == 2 && others.concat().len() < 24) {
            named.append(&mut others);
        } else if dangers.contains(&Danger::Delete) {
            // What is deleted cannot be left to a count.
            self.screen("it deletes too much to name");
        }
        if !others.is_empty() {
            let are_files = others.iter().all(|name| name.contains("dot "));
            let noun = if are_files { "files" } else { "paths" };
            named.push(format!(
                "{} {}{noun}",
                others.len(),
                if named.is_empty() { "" } else { "other " }
            ));
        }
        (say::list(&say::distinct(named.into_iter())), dangers)
    }

    /// The worst that `file` may be, from any folder where the shell may stand.
    pub(crate) fn target(&mut self, file: &Word, access: Access) -> Target {
        if !file.is_known() {
            self.screen(NOT_KNOWN);
            let dangers = Vec::from_iter((access == Access::Delete).then_some(Danger::Delete));
            return Target {
                name: "files that it picks as it runs".into(),
                dangers,
                path: PathBuf::new(),
            };
        }
        if let Some(start) = file.text.find("://") {
            let danger = if access == Access::Use { Danger::Downloaded } else { Danger::Remote };
            let host = self.name(crate::programs::host(&file.text[start..]));
            let name = format!("a download from {host}");
            return Target { name, dangers: vec![danger], path: PathBuf::new() };
        }
        // A pattern can stand for no folder at all, or for `..` itself.
        if file.is_pattern
            && file.text.split_once(['*', '?', '[']).is_some_and(|it| it.1.contains("/.."))
        {
            self.screen(NOT_KNOWN);
        }
        let paths = self.paths(&file.text);
        let judged = paths.into_iter().map(|path| (self.dangers(file, &path, access), path));
        let worst = judged.min_by_key(|(dangers, _)| std::cmp::Reverse(dangers.len()));
        let (dangers, path) = worst.unwrap_or_default();
        // It is enough to say once that the shell stands outside the repo.
        let is_below = |folder: &PathBuf| {
            !folder.starts_with(&self.root) && path.starts_with(folder) && path != *folder
        };
        if dangers == [Danger::Outside] && is_below(&self.folders[0]) && !file.text.starts_with('/')
        {
            let folder = self.path_name(&self.folders[0], &dangers);
            self.step(dangers, format!("work in {folder}"));
            let name = self.last_step(&file.text.split('/').collect::<Vec<_>>(), false);
            return Target { name, dangers: Vec::new(), path };
        }
        let name = if self.redacted.is_some() && self.is_secret(&file.text) {
            self.name(&file.text)
        } else {
            self.path_name(&path, &dangers)
        };
        if matches!(access, Access::Change | Access::Replace) {
            self.written.push(path.clone());
        }
        Target { name, dangers, path }
    }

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

    fn dangers(&self, file: &Word, path: &Path, access: Access) -> Vec<Danger> {
        let inner = path.strip_prefix(&self.root).ok();
        let text = inner.unwrap_or(path).to_string_lossy();
        let is_hidden = inner.is_some() && text.split('/').any(|step| step.starts_with('.'));
        let is_secret = vox_redact::is_secret_file(&text)
            || vox_redact::is_secret_file(&format!("{text}/"))
            || vox_redact::is_secret_file(&file.text)
            || text.split('/').any(may_match_secret);
        let changes = matches!(access, Access::Change | Access::Replace | Access::Delete);
        let is_there = || file.is_pattern || (self.place.exists)(path) || self.was_written(path);
        let outside = match access {
            Access::Delete => Danger::DeleteOutside,
            _ if changes => Danger::WriteOutside,
            _ => Danger::Outside,
        };
        [
            (inner.is_none(), outside),
            (is_secret && matches!(access, Access::Read | Access::Use), Danger::Secrets),
            (is_hidden && (changes || access == Access::Use), Danger::Hidden),
            (access == Access::Delete, Danger::Delete),
            (access == Access::Replace && is_there(), Danger::Overwrite),
        ]
        .into_iter()
        .filter_map(|(applies, danger)| applies.then_some(danger))
        .collect()
    }

    pub(crate) fn was_written(&self, path: &Path) -> bool {
        self.written.iter().any(|written| path.starts_with(written))
    }

    fn path_name(&self, path: &Path, dangers: &[Danger]) -> String {
        let inner = path.strip_prefix(&self.root).ok();
        let text = inner.unwrap_or(path).to_string_lossy();
        let steps: Vec<&str> = text.split('/').filter(|step| !step.is_empty()).collect();
        let mut name = self.last_step(&steps, inner.is_some());
        // A hidden folder, or the top one of a path outside, says more than the folders between.
        let above = steps.split_last().map_or(&[][..], |(_, above)| above);
        let top = above.iter().find(|step| step.starts_with('.') && !dangers.is_empty());
        let top = top.or(above.first().filter(|top| inner.is_none() && !has("home Users", top)));
        if let Some(top) = top.filter(|_| !name.starts_with("everything") || above.len() > 1) {
            let kind = if dangers.contains(&Danger::Hidden) { "the hidden folder " } else { "" };
            name = format!("{name} under {kind}{}", self.last_step(&[top], true));
        }
        let kind = match dangers {
            _ if dangers.contains(&Danger::Secrets) => "the secrets in ",
            [Danger::Hidden, ..] if !name.contains("hidden folder") => "the hidden path ",
            _ => "",
        };
        let needs_place = inner.is_none() && !steps.is_empty();
        format!("{kind}{name}{}", if needs_place { " outside the repo" } else { "" })
    }

    fn last_step(&self, steps: &[&str], is_inside: bool) -> String {
        match steps {
            [] if is_inside => "the whole repo".into(),
            [] => "the whole disk".into(),
            ["~"] => "your home folder".into(),
            [above @ .., "*" | "**"] => {
                let above =
                    &above[..above.iter().rposition(|it| !has("* **", it)).map_or(0, |at| at + 1)];
                format!("everything in {}", self.last_step(above, is_inside))
            }
            [.., last] => match last.strip_prefix("*.") {
                Some(extensions) => {
                    let each = extensions.trim_matches(['{', '}']).split(',');
                    let each: Vec<String> =
                        each.map(|it| format!("dot {}", self.name(it))).collect();
                    format!("the {} files", say::list(&each))
                }
                None => self.name(last),
            },
        }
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

    /// A program works on its folder without naming it.
    pub(crate) fn check_folder(&mut self, access: Access) {
        let Target { name, dangers, .. } = self.target(&Word::plain("."), access);
        if !dangers.is_empty() {
            self.step(dangers, format!("work in {name}"));
        }
    }
}

/// Programs such as git and grep expand a pattern themselves, so quotes make no difference.
fn may_match_secret(step: &str) -> bool {
    let fixed = step.replace(['*', '?'], "");
    let is_aimed = fixed.len() > 2 && SECRET_NAMES.iter().any(|name| name.contains(&fixed));
    // pip takes `.[dev]` for the project and its extras.
    let is_extras = step.starts_with(".[")
        && step.ends_with(']')
        && !step.contains(['*', '?'])
        && step.matches('[').count() == 1;
    step.contains(['*', '?', '[']) && !is_extras && (step.starts_with('.') || is_aimed)
}
