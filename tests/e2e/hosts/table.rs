//! The manual's table of hosts says what the host table does.

use vox_hosts::{AGENTS, Abilities, Dialogs, NextPrompt};

const HEADING: &str = "| `--host` | Permissions | Choices | Next prompt | Interrupt | Escape \
    | Failure | Own summary | Nudge | `♪` line | Launch |";

fn row(name: &str, abilities: Abilities) -> String {
    // Each is named, so that a new ability needs a column.
    let Abilities {
        permissions,
        choices,
        next_prompt,
        interrupting,
        tells_escape,
        tells_failure,
        own_summary,
        nudge,
        tool_line,
        launching,
    } = abilities;
    let dialogs = [permissions, choices].map(|it| match it {
        Dialogs::Untold => "no",
        Dialogs::Announced => "announced",
        Dialogs::Answered => "answered",
    });
    let prompt = match next_prompt {
        NextPrompt::Never => "no",
        NextPrompt::AtTurnEnd => "at turn end",
        NextPrompt::AnyTime => "yes",
    };
    let rest =
        [interrupting, tells_escape, tells_failure, own_summary, nudge, tool_line, launching]
            .map(|it| if it { "yes" } else { "no" });
    format!("| `{name}` | {} | {prompt} | {} |", dialogs.join(" | "), rest.join(" | "))
}

#[test]
fn the_manual_agrees_with_the_host_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/hosts.md");
    let manual = fs_err::read_to_string(path).unwrap();
    let rows = manual.lines().skip_while(|line| *line != HEADING).skip(2);
    let mut written = Vec::from_iter(rows.take_while(|line| !line.is_empty()));
    let mut wanted = Vec::from_iter(AGENTS.iter().map(|it| row(it.name(), it.abilities())));
    written.sort_unstable();
    wanted.sort_unstable();
    assert_eq!(written, wanted);
}
