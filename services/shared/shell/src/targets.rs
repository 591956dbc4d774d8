//! What danger lies in using a file, and the step that says so.

use std::path::{Path, PathBuf};

use crate::danger::Danger;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
use crate::word::Word;
use crate::{address, say};

/// A pattern that holds part of one of these is aimed at a secret.
const SECRET_NAMES: [&str; 4] = [".env.", "id_rsa", "id_ed25519", ".pem"];
const MOST_NAMED: usize = 5;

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

    /// A program works on its folder without naming it.
    pub(crate) fn check_folder(&mut self, access: Access) {
        let Target { name, dangers, .. } = self.target(&Word::plain("."), access);
        if !dangers.is_empty() {
            self.step(dangers, format!("work in {name}"));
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
            let host = self.name(address::host(&file.text[start..]));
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
