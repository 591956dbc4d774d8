//! What a session is doing, for the ear. It is pure.

use jiff::Timestamp;
use vox_proto::conversation::{
    Action, ContextEntry, ContextKind, Permission, SessionStatus, State,
};
use vox_proto::time::from_timestamp;
use vox_redact::Redactor;

use crate::wording;

const LONGEST_TASK: usize = 160;

/// `turn` is what is kept of its latest turn, which may be nothing.
pub(crate) fn describe(
    status: &SessionStatus,
    turn: &[ContextEntry],
    now: Timestamp,
    redactor: &Redactor,
) -> String {
    let latest = |kind| turn.iter().rfind(|entry| entry.kind() == kind);
    let (prompt, is_at_work) = (latest(ContextKind::Prompt), status.state() == State::Working);
    // A dialog in mid-turn changes its state, and not how long it has been at it.
    let since = prompt
        .filter(|_| is_at_work)
        .and_then(|it| it.time)
        .or(status.since)
        .and_then(from_timestamp);
    let length = length(since.map_or(0, |since| now.duration_since(since).as_secs()));
    let state = match status.state() {
        State::Working => "has been at work",
        State::Waiting => "has been waiting for you",
        _ => "has been idle",
    };
    let task = prompt.and_then(|it| vox_gist::start_of(&it.text, LONGEST_TASK, redactor));
    let task = task.map(|task| {
        format!(
            "Its task {}: {}.",
            if status.state() == State::Idle { "was" } else { "is" },
            task.trim_end_matches('.')
        )
    });
    let step = latest(ContextKind::Tool).and_then(|it| step(it, redactor));
    let need = Some(status.waiting_for.clone()).filter(|it| !it.is_empty());
    let all = [Some(format!("{} {state} for {length}.", status.name)), task, step, need];
    Vec::from_iter(all.into_iter().flatten()).join(" ")
}

fn length(seconds: i64) -> String {
    match seconds.max(0) {
        ..60 => "less than a minute".into(),
        60..120 => "a minute".into(),
        120..7200 => format!("{} minutes", seconds / 60),
        _ => format!("{} hours", seconds / 3600),
    }
}

/// A tool's input is kept as a line for each field.
fn step(entry: &ContextEntry, redactor: &Redactor) -> Option<String> {
    let field = |names: &[&str]| {
        entry
            .text
            .lines()
            .filter_map(|it| it.split_once(": "))
            .find(|it| names.contains(&it.0))
            .map(|it| it.1)
    };
    let (action, subject) = match (
        field(&["command"]),
        field(&["file_path", "filePath", "path"]),
        entry.tool.to_lowercase().as_str(),
    ) {
        (Some(command), _, "bash") => (Action::Run, command),
        (_, Some(file), "read") => (Action::Read, file),
        (_, Some(file), "edit" | "write") => (Action::Edit, file),
        _ => (Action::Unspecified, entry.tool.as_str()),
    };
    let asked =
        Permission { action: action.into(), subject: subject.into(), ..Permission::default() };
    let words = wording::permission(&asked, LONGEST_TASK, redactor);
    Some(format!(
        "Its last step was to {}{}",
        words.strip_prefix(" wants to ")?,
        if entry.failed { " That failed." } else { "" }
    ))
}

#[cfg(test)]
mod tests {
    use vox_proto::time::to_timestamp;

    use super::*;

    #[test]
    fn it_gives_the_task_the_last_step_and_for_how_long() {
        let at = |second| Some(to_timestamp(Timestamp::from_second(second).unwrap()));
        let entry = |kind: ContextKind, tool: &str, text: &str| ContextEntry {
            kind: kind.into(),
            tool: tool.into(),
            text: text.into(),
            time: at(0),
            ..Default::default()
        };
        let status = SessionStatus {
            name: "shop".into(),
            state: State::Working.into(),
            since: at(200),
            ..Default::default()
        };
        let told = |turn: &[ContextEntry]| {
            describe(&status, turn, Timestamp::from_second(250).unwrap(), &Redactor::new([]))
        };
        assert_eq!(told(&[]), "shop has been at work for less than a minute.");
        for (tool, text, step) in [
            ("Bash", "command: make docs", "run make docs"),
            ("WebSearch", "query: a", "use Web Search"),
        ] {
            let turn = [
                entry(ContextKind::Prompt, "", "Add coupons"),
                entry(ContextKind::Tool, tool, text),
            ];
            assert_eq!(
                told(&turn),
                format!(
                    "shop has been at work for 4 minutes. Its task is: Add coupons. Its last step was to {step}."
                )
            );
        }
    }
}
