//! What a command or an edit would do. It is read here, as only the hook is sure to see the files.

use std::collections::HashMap;
use std::path::Path;

use vox_proto::conversation::{Action, DialogOpened, Reading, dialog_opened::Ask, reading::Guard};
use vox_redact::Redactor;
use vox_shell::{Approval, Place};

use super::effect::{may_write, place, real};
use super::tools::{head, unread};

/// Of a longer path, this many of its last steps are said.
const MOST_STEPS: usize = 3;

/// Fills in the reading of a permission. `folder` is where the agent's shell stands, and `root` the top of its repo.
pub fn read(dialog: &mut DialogOpened, folder: &Path, root: &Path, redactor: &Redactor) {
    let Some(Ask::Permission(asked)) = &mut dialog.ask else { return };
    let reading = match asked.action() {
        _ if asked.reading.is_some() => asked.reading.take(),
        Action::Run if std::env::var_os("SHELL").is_some_and(|it| is_powershell(it.as_ref())) => {
            Some(unread("run a command"))
        }
        Action::Run => {
            let root = &real(root).unwrap_or(root.into());
            let place = Place {
                root,
                folder,
                real: &real,
                exists: &|path| path.symlink_metadata().is_ok(),
            };
            let mut reading = of_command(&asked.subject, &place, redactor);
            if dialog.text.lines().any(|line| line == "dangerouslyDisableSandbox: true") {
                reading =
                    Reading { wish: format!("leave its sandbox and {}", reading.wish), ..reading };
            }
            Some(reading)
        }
        Action::Edit => of_edit(&folder.join(&asked.subject), &dialog.text, root, redactor)
            .filter(|_| !asked.subject.is_empty()),
        _ => None,
    };
    (asked.reading, asked.subject) = (reading, head(&asked.subject));
}

pub fn of_command(command: &str, place: &Place, redactor: &Redactor) -> Reading {
    // Hosts call their tool "bash" there too, whichever shell it runs, and no path is a POSIX one.
    if cfg!(windows) {
        return unread("run a command");
    }
    let vox_shell::Reading { wish, approval } = vox_shell::read(command, place, redactor);
    let guard = match approval {
        Approval::Yes => None,
        Approval::Phrase(phrase) => Some(Guard::Phrase(phrase)),
        Approval::Screen(why) => Some(Guard::Screen(why)),
    };
    Reading { wish, guard }
}

/// A host may run its commands in the user's own shell.
fn is_powershell(shell: &Path) -> bool {
    shell.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"pwsh"))
}

/// `shown` is the change as a screen gets it.
fn of_edit(file: &Path, shown: &str, root: &Path, redactor: &Redactor) -> Option<Reading> {
    let place = place(file, root)?;
    let steps = Vec::from_iter(place.split('/').filter(|step| !step.is_empty()));
    let last = if steps.len() > MOST_STEPS { steps.len() - 2 } else { 0 };
    let name = vox_shell::spelled(&steps[last..].join("/"), redactor)?;
    let (name, guard) = match may_write(file, root) {
        true => (name, None),
        false if place.starts_with('/') => {
            (format!("{name} outside the repo"), Some("the file is outside the repo"))
        }
        false if name.starts_with("dot ") => (name, Some("the file is hidden")),
        false => (format!("the hidden file {name}"), Some("the file is hidden")),
    };
    let lines = |count: usize| format!("{count} line{}", if count == 1 { "" } else { "s" });
    let (added, removed, has_old_text) = size(shown);
    let everywhere = shown.lines().any(|line| line == "replace_all: true");
    let wish = match (added, removed) {
        _ if shown.lines().any(|line| line.starts_with("*** Delete File: ")) => {
            format!("delete {name}")
        }
        _ if !file.exists() && added > 0 => format!("create {name}, with {}", lines(added)),
        _ if file.exists() && place.ends_with(".ipynb") => format!("change a cell in {name}"),
        // A write of no text shows no more than an edit whose host gives none.
        (0, 0) if guard.is_none() && !has_old_text => format!("edit or empty {name}"),
        (0, 0) => format!("edit {name}"),
        _ if !has_old_text && !shown.contains("\n@@") => {
            format!("overwrite {name} with {}", lines(added))
        }
        (_, 0) => format!("add {} to {name}", lines(added)),
        (0, _) => format!("remove {} from {name}", lines(removed)),
        _ if added == removed => format!("change {} in {name}", lines(added)),
        _ => format!("replace {} with {added} in {name}", lines(removed)),
    };
    let wish = if everywhere { format!("{wish}, at every match") } else { wish };
    Some(Reading { wish, guard: guard.map(|why| Guard::Screen(why.into())) })
}

/// The lines that come and go, less those that an edit repeats to find its place, and whether it shows any old ones.
fn size(shown: &str) -> (usize, usize, bool) {
    let (mut counts, mut has_old_text) = (HashMap::<&str, isize>::new(), false);
    // A unified diff opens with the names of its files.
    let body = shown.split_once("\n@@").map_or(shown, |(_, hunks)| hunks);
    for line in body.lines().skip(1) {
        match line.split_at_checked(1) {
            Some(("+", text)) => *counts.entry(text).or_default() += 1,
            Some(("-", text)) => {
                *counts.entry(text).or_default() -= 1;
                has_old_text = true;
            }
            _ => {}
        }
    }
    let total =
        |sign: isize| counts.values().map(|count| (count * sign).max(0).unsigned_abs()).sum();
    (total(1), total(-1), has_old_text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::hooks::tools;

    #[test]
    fn an_edit_is_said_with_its_file_and_its_size() {
        let root = tempfile::tempdir().unwrap();
        for file in ["a.rs", ".env"] {
            fs_err::write(root.path().join(file), "").unwrap();
        }
        let edit = |old: &str, new: &str| json!({ "old_string": old, "new_string": new });
        let everywhere = json!({ "old_string": "a", "new_string": "b", "replace_all": true });
        for (file, mut input, wish, is_guarded) in [
            ("a.rs", edit("a\nb", "a\nb\nc"), "add 1 line to A dot rs", false),
            ("a.rs", edit("a\nb\nc", "c"), "remove 2 lines from A dot rs", false),
            ("a.rs", edit("a\nb", "a\nc\nd"), "replace 1 line with 2 in A dot rs", false),
            ("a.rs", everywhere, "change 1 line in A dot rs, at every match", false),
            (
                "a.rs",
                json!({ "diff": "--- a\n+++ a\n@@ -1 +1,2 @@\n a\n+b" }),
                "add 1 line to A dot rs",
                false,
            ),
            ("a.rs", json!({ "content": "a\nb" }), "overwrite A dot rs with 2 lines", false),
            (
                "w/x/y/b.rs",
                json!({ "content": "a" }),
                "create Y slash B dot rs, with 1 line",
                false,
            ),
            ("a.rs", json!({ "content": "" }), "edit or empty A dot rs", false),
            (".env", edit("a", "b"), "edit dot env", true),
            (
                ".git/x/y/b",
                json!({ "content": "a" }),
                "create the hidden file Y slash B, with 1 line",
                true,
            ),
            (
                "/srv/b",
                json!({ "content": "a" }),
                "create srv slash B outside the repo, with 1 line",
                true,
            ),
        ] {
            input["file_path"] = json!(root.path().join(file));
            let mut dialog = tools::dialog(&json!({ "tool_name": "Edit", "tool_input": input }));
            read(&mut dialog, root.path(), root.path(), &Redactor::new([]));
            let Some(Ask::Permission(asked)) = dialog.ask else { panic!("{wish}") };
            let reading = asked.reading.unwrap();
            assert_eq!((&*reading.wish, reading.guard.is_some()), (wish, is_guarded));
        }
    }

    #[test]
    fn a_command_is_read_whole_and_only_as_what_it_is() {
        let root = tempfile::tempdir().unwrap();
        let long = format!("git commit -m '{}' && git push --force", "word ".repeat(900));
        for (tool, input, wish) in [
            ("Bash", json!({ "command": long }), "force push"),
            (
                "Bash",
                json!({ "command": "make", "dangerouslyDisableSandbox": true }),
                "leave its sandbox and ",
            ),
            ("PowerShell", json!({ "command": "ls" }), "run a PowerShell command"),
        ] {
            let mut dialog = tools::dialog(&json!({ "tool_name": tool, "tool_input": input }));
            read(&mut dialog, root.path(), root.path(), &Redactor::new([]));
            let Some(Ask::Permission(asked)) = dialog.ask else { panic!("{wish}") };
            assert!(asked.reading.as_ref().unwrap().wish.starts_with(wish), "{:?}", asked.reading);
        }
    }
}
