//! Whether the user is looking at a session's pane. Only tmux can tell.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use jiff::Timestamp;
use wait_timeout::ChildExt;

use crate::session::Session;

const TIMEOUT: Duration = Duration::from_millis(500);
const CLIENTS: &str = "#{pane_id} #{client_activity} #{focus-events} #{client_flags}";
/// In seconds, since the last key.
const ACTIVE_FOR: i64 = 30;
/// With tmux's `focus-events` off, a terminal seems to have the focus even behind a browser.
const ACTIVE_FOR_WITHOUT_FOCUS: i64 = 3;

/// It blocks.
pub(crate) fn is_looked_at(session: &Session) -> bool {
    let Some([program, pane, server]) = &session.pane else { return false };
    program == "tmux"
        && clients(server).is_some_and(|all| shows(&all, pane, Timestamp::now().as_second()))
}

fn clients(server: &str) -> Option<String> {
    let mut command = Command::new("tmux");
    command.args(["-S", server, "list-clients", "-F", CLIENTS]);
    let mut tmux =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    if !matches!(tmux.wait_timeout(TIMEOUT), Ok(Some(_))) {
        drop((tmux.kill(), tmux.wait()));
        return None;
    }
    let mut listed = String::new();
    tmux.stdout.take()?.read_to_string(&mut listed).ok().map(|_| listed)
}

fn shows(clients: &str, pane: &str, now: i64) -> bool {
    clients.lines().any(|client| {
        let [shown, active, has_focus_events, flags] = Vec::from_iter(client.split(' '))[..] else {
            return false;
        };
        let longest = if has_focus_events == "1" { ACTIVE_FOR } else { ACTIVE_FOR_WITHOUT_FOCUS };
        let has = |flag| flags.split(',').any(|it| it == flag);
        shown == pane
            && has("focused")
            && !has("control-mode")
            && active
                .parse()
                .is_ok_and(|time: i64| (0..=longest).contains(&now.saturating_sub(time)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pane_is_looked_at_if_a_terminal_has_it_in_front_and_was_lately_used() {
        for (clients, is_it) in [
            ("%1 980 1 attached,focused,UTF-8", true),
            ("%2 999 1 attached,focused\n%1 999 1 attached,focused", true),
            ("%2 999 1 attached,focused", false),
            ("%1 999 1 attached,UTF-8", false),
            ("%1 900 1 attached,focused", false),
            ("%1 999 0 attached,focused", true),
            ("%1 980 0 attached,focused", false),
            ("%1 999 1 attached,focused,control-mode", false),
            ("%1 2000 1 attached,focused", false),
            ("", false),
        ] {
            assert_eq!(shows(clients, "%1", 1000), is_it, "{clients}");
        }
    }
}
