//! One file that a host reads, and our part in it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use vox_runtime::{Fault, Reason};
use vox_settings::file;

use super::json;
use super::receipt::Before;

/// In a comment at the top of a file of ours, where it lies among the user's.
const MARK: &str = "Written by `vox install`";
const BOM: &str = "\u{feff}";

pub struct HostFile {
    pub path: PathBuf,
    pub part: Part,
}

pub enum Part {
    /// The whole of a file in a folder of ours. Blank, if it should not be there.
    Own(String),
    /// The whole of a file in a folder of the host's.
    Marked(String),
    Json(Vec<json::Entry>),
    /// The same, for a host that allows comments.
    Commented(Vec<json::Entry>),
    /// What the host itself has noted about us, which is only ever taken out.
    HostsNote(json::Entry),
    /// An entry for this program, in a file of a form of the host's own.
    Edited(String, Edits),
}

/// Each takes the file's text, and fails with the end of a sentence about it.
pub struct Edits {
    pub has_ours: fn(&str) -> Result<bool, String>,
    /// Given the program too.
    pub with: fn(&str, &str) -> Result<String, String>,
    pub without: fn(&str) -> Result<String, String>,
}

/// Which way a file is being changed.
#[derive(Clone, Copy)]
pub enum Direction<'a> {
    Install,
    Uninstall(&'a Before),
}

impl HostFile {
    pub fn is_installed(&self) -> Result<bool, Fault> {
        let text = self.text()?;
        let found = match &self.part {
            Part::Own(_) | Part::HostsNote(_) => Ok(false),
            Part::Marked(_) => Ok(is_marked(&text)),
            Part::Json(entries) | Part::Commented(entries) => {
                json::read(&text).map(|root| json::has_ours(&root, entries))
            }
            Part::Edited(_, edits) => (edits.has_ours)(&text),
        };
        found.map_err(|why| self.refusal(why))
    }

    /// Rules that look like ours, in a file that Vox never touched, are not ours.
    pub fn was_installed(&self, has_receipt: bool) -> Result<bool, Fault> {
        Ok(has_receipt
            || !matches!(self.part, Part::Json(_) | Part::Commented(_))
            || self.is_installed()?)
    }

    /// What is here now, for `uninstall` to go back to.
    pub fn before(&self) -> Result<Before, Fault> {
        let theirs = match &self.part {
            Part::Json(entries) | Part::Commented(entries) => {
                json::theirs(&json::read(&self.text()?).map_err(|why| self.refusal(why))?, entries)
            }
            _ => Default::default(),
        };
        let nearest = self.path.ancestors().find(|path| path.exists()).map(Path::to_owned);
        Ok(Before { nearest, theirs })
    }

    pub fn would_change(&self, aim: Direction) -> Result<bool, Fault> {
        let text = self.text()?;
        Ok(self.changed(&text, aim)? != text)
    }

    pub fn change(&self, aim: Direction) -> Result<(), Fault> {
        let mut start = [0; BOM.len()];
        let read = std::fs::File::open(&self.path).and_then(|mut file| file.read_exact(&mut start));
        let bom = if read.is_ok() && start == BOM.as_bytes() { BOM } else { "" };
        file::update(&self.path, file::PRIVATE, |text| {
            Ok::<_, Fault>(format!("{bom}{}", self.changed(text, aim)?))
        })?;
        let nearest = match aim {
            Direction::Install => None,
            Direction::Uninstall(before) => before.nearest.as_ref(),
        };
        if self.path.symlink_metadata()?.len() > 0 || nearest == Some(&self.path) {
            return Ok(());
        }
        fs_err::remove_file(&self.path)?;
        let is_ours = |folder: &&Path| nearest.is_some_and(|nearest| !nearest.starts_with(folder));
        let _ = self.path.ancestors().skip(1).take_while(is_ours).try_for_each(std::fs::remove_dir);
        Ok(())
    }

    fn text(&self) -> Result<String, Fault> {
        let unreadable = |error: io::Error| Reason::InstallFailed.because(format!("{error}."));
        match file::read(&self.path).map_err(unreadable)? {
            Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.refusal("is not UTF-8".into()))
            }
            Some(text) if matches!(self.part, Part::Json(_)) => {
                json::read_strictly(&text).map(|_| text).map_err(|why| self.refusal(why))
            }
            Some(text) => Ok(text),
            None if self.path.is_symlink() => Err(self.refusal("is a link to nothing".into())),
            None => Ok(String::new()),
        }
    }

    fn changed(&self, text: &str, aim: Direction) -> Result<String, Fault> {
        let is_anothers = !text.is_empty() && !is_marked(text);
        let changed = match (&self.part, aim) {
            (Part::Marked(_), Direction::Install) if is_anothers => {
                Err("was not written by Vox".into())
            }
            (Part::Marked(_), Direction::Uninstall(_)) if is_anothers => Ok(text.into()),
            (Part::Own(whole) | Part::Marked(whole), Direction::Install) => Ok(whole.clone()),
            (Part::Own(_) | Part::Marked(_), Direction::Uninstall(_)) => Ok(String::new()),
            (Part::Json(entries) | Part::Commented(entries), Direction::Install) => {
                json::with(text, entries)
            }
            (Part::Json(entries) | Part::Commented(entries), Direction::Uninstall(before)) => {
                json::without(text, entries, &before.theirs)
            }
            (Part::HostsNote(_), Direction::Install) => Ok(text.into()),
            (Part::HostsNote(entry), Direction::Uninstall(_)) => {
                json::read(text).and_then(|root| {
                    let entries = std::slice::from_ref(entry);
                    json::without(text, entries, &json::theirs(&root, entries))
                })
            }
            (Part::Edited(program, edits), Direction::Install) => (edits.with)(text, program),
            (Part::Edited(_, edits), Direction::Uninstall(_)) => (edits.without)(text),
        };
        changed.map_err(|why| self.refusal(why))
    }

    fn refusal(&self, why: String) -> Fault {
        Reason::InstallFailed.because(format!(
            "{} {why}, so it was left as it is. Mend it, then try again.",
            self.path.display()
        ))
    }
}

/// Front matter has its rule first.
fn is_marked(text: &str) -> bool {
    let top = text.strip_prefix("---\n").unwrap_or(text);
    ["// ", "# "].iter().any(|sign| top.strip_prefix(sign).is_some_and(|it| it.starts_with(MARK)))
}
