//! Joins a turn's last reply to its end, for a host that tells of them apart and in either order.
//!
//! Whichever comes first leaves a file in `run/replies/`. An empty one means that the turn has ended.

use std::path::Path;
use std::time::Duration;

use vox_hosts::hooks::{Meaning, Parsed};
use vox_platform::Replacement;
use vox_proto::conversation::{TurnEnded, handle_event_request::Event};

use crate::session_files;
use crate::workspace::Workspace;

const FOLDER: &str = "run/replies";
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// A reply that comes later than this after the end is of another turn.
const LATEST_REPLY: Duration = Duration::from_secs(10);

/// With no file to be had, the end is told without its reply.
pub(super) fn join(workspace: &Workspace, parsed: &mut Parsed) {
    let Ok(folder) = workspace.home.folder(FOLDER) else { return };
    let path = session_files::path(&folder, &parsed.session);
    let keep = |text: &str| _ = Replacement::default().write(&path, text.as_bytes());
    match &mut parsed.meaning {
        Meaning::Reply(text) if text.trim().is_empty() => {}
        Meaning::Reply(text) if has_just_ended(&path) => {
            take(&path);
            let turn = TurnEnded { reply: Some(std::mem::take(text)), ..TurnEnded::default() };
            parsed.meaning = Meaning::Event(Event::TurnEnded(turn));
        }
        Meaning::Reply(text) => keep(&workspace.settings.redactor.redact(text)),
        Meaning::Event(Event::TurnEnded(turn)) => {
            turn.reply = take(&path).or(turn.reply.take());
            if turn.reply.is_none() {
                keep("");
            }
        }
        Meaning::Event(Event::Started(_)) => session_files::sweep(&folder, LIFETIME),
        Meaning::Event(Event::Activity(_)) => {}
        // After a tool or a prompt, what was said before is not the last reply.
        _ => drop(take(&path)),
    }
}

fn has_just_ended(path: &Path) -> bool {
    let age = |about: std::fs::Metadata| about.modified().ok()?.elapsed().ok();
    path.metadata()
        .ok()
        .filter(|it| it.len() == 0)
        .and_then(age)
        .is_some_and(|it| it < LATEST_REPLY)
}

fn take(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    let _ = std::fs::remove_file(path);
    Some(text).filter(|it| !it.is_empty())
}
