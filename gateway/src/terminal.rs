//! The pane that an agent runs in, and bringing it to the front.

use std::process::Stdio;
use std::time::Duration;

use vox_platform::process::ancestors_of;
use vox_proto::conversation::{Pane, Session};
use vox_runtime::{Fault, Reason};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(5);

/// Of a pane in tmux that is known only by how its title ends.
const TITLED: &str = "tmux title";

pub(crate) fn of_this_process() -> Option<Pane> {
    named_by(|name| std::env::var(name).ok().filter(|it| !it.is_empty()))
}

/// In the same tmux as this process, if that is in one.
pub(crate) fn with_title(title: String) -> Option<Pane> {
    let server = of_this_process().filter(|pane| pane.program == "tmux")?.server;
    Some(Pane { program: TITLED.into(), id: title, server })
}

/// The one pane whose title ends so. Only a mark of its state may come before.
fn titled<'a>(panes: &'a str, title: &str) -> Option<&'a str> {
    let is_it = |shown: &str| {
        let rest = shown.strip_suffix(title);
        rest.is_some_and(|rest| {
            rest.ends_with(" | ") || !rest.contains(|c: char| c.is_alphanumeric())
        })
    };
    let mut found = panes.lines().filter_map(|line| line.split_once(' ')).filter(|it| is_it(it.1));
    found.next().filter(|_| found.next().is_none()).map(|(id, _)| id)
}

/// A terminal passes its variables on to any that it starts, so only the innermost one's count.
fn named_by(variable: impl Fn(&str) -> Option<String>) -> Option<Pane> {
    let pane = |program: &str, id, server: Option<String>| {
        Some(Pane { program: program.into(), id, server: server.unwrap_or_default() })
    };
    if let Some(server) = variable("TMUX") {
        return pane("tmux", variable("TMUX_PANE")?, server.rsplitn(3, ',').last().map(Into::into));
    }
    if let Some(session) = variable("ZELLIJ_SESSION_NAME") {
        return pane("zellij", variable("ZELLIJ_PANE_ID")?, Some(session));
    }
    match (variable("TERM").as_deref(), variable("TERM_PROGRAM").as_deref()) {
        (Some("xterm-kitty"), _) => {
            pane("kitty", variable("KITTY_WINDOW_ID")?, variable("KITTY_LISTEN_ON"))
        }
        (_, Some("WezTerm")) => {
            pane("wezterm", variable("WEZTERM_PANE")?, variable("WEZTERM_UNIX_SOCKET"))
        }
        (_, Some("iTerm.app")) => {
            pane("iterm2", variable("ITERM_SESSION_ID")?.split_once(':')?.1.into(), None)
        }
        (_, Some("vscode")) => pane("vscode", String::new(), None),
        _ => None,
    }
}

/// It takes the session's id as an argument, so that no id is ever read as script.
const ITERM_SCRIPT: &str = r#"on run {wanted}
tell application "iTerm2"
repeat with w in windows
repeat with t in tabs of w
repeat with s in sessions of t
if unique id of s is wanted then
select w
select t
select s
activate
return
end if
end repeat
end repeat
end repeat
end tell
error "no such session"
end run"#;

/// The documented command of each program but tmux.
fn focus_command(Pane { program, id, server }: &Pane, folder: &str) -> Option<Vec<String>> {
    let (to, window, session) =
        (format!("--to={server}"), format!("id:{id}"), format!("--session={server}"));
    let is_number = id.parse::<u64>().is_ok();
    let words: &[&str] = match program.as_str() {
        "zellij" if is_number => &["zellij", &session, "action", "focus-pane-id", id],
        // With no socket, the command would reach whichever kitty it is run in.
        "kitty" if is_number && !server.is_empty() => {
            &["kitty", "@", &to, "focus-window", "--match", &window]
        }
        "wezterm" if is_number => &["wezterm", "cli", "activate-pane", "--pane-id", id],
        "iterm2" if !id.starts_with('-') => &["osascript", "-e", ITERM_SCRIPT, id],
        "vscode" if std::path::Path::new(folder).has_root() => &["code", folder],
        _ => return None,
    };
    Some(words.iter().map(ToString::to_string).collect())
}

/// Returns what is left for the user to do, if anything is.
pub(crate) async fn focus(name: &str, session: &Session) -> Result<Option<String>, Fault> {
    let Session { folder, host_pid, .. } = session;
    let unknown = || {
        let process =
            if *host_pid == 0 { String::new() } else { format!(", as process {host_pid}") };
        Reason::NoPane.because(format!(
            "Vox cannot tell which pane {name} is in. It works in {folder}{process}."
        ))
    };
    let pane = session.pane.as_ref().ok_or_else(unknown)?;
    if pane.program != "tmux" && pane.program != TITLED {
        run(&focus_command(pane, folder).ok_or_else(unknown)?, pane).await?;
        return Ok((pane.program == "vscode")
            .then(|| "VS Code can raise only the window. Its terminal is in there.".into()));
    }
    let tmux =
        async |words: &[&str]| run(&[&["tmux", "-S", &pane.server], words].concat(), pane).await;
    let id = if pane.program == TITLED {
        let panes = tmux(&["list-panes", "-a", "-F", "#{pane_id} #{pane_title}"]).await;
        titled(&panes.unwrap_or_default(), &pane.id).ok_or_else(unknown)?.to_owned()
    } else {
        // A pane's id can pass to another after a restart of tmux.
        let shown = tmux(&["display", "-p", "-t", &pane.id, "#{pane_id} #{pane_pid}"])
            .await
            .unwrap_or_default();
        let top =
            shown.trim().strip_prefix(&format!("{} ", pane.id)).and_then(|pid| pid.parse().ok());
        let holds_it =
            |top: &u32| [0, *top].contains(host_pid) || ancestors_of(*host_pid).contains(top);
        // A host's shared server is under no pane, so there the pane has to run that host's program.
        let runs_its_host = async || {
            let shown = tmux(&["display", "-p", "-t", &pane.id, "#{pane_current_command}"]).await;
            !session.host.is_empty() && shown.is_ok_and(|it| it.starts_with(&session.host))
        };
        match top {
            Some(top) if holds_it(&top) || runs_its_host().await => pane.id.clone(),
            _ => return Err(unknown()),
        }
    };
    tmux(&["select-window", "-t", &id, ";", "select-pane", "-t", &id]).await?;
    let clients =
        tmux(&["list-clients", "-F", "#{client_activity} #{client_pid} #{client_name}"]).await?;
    let Some((client, latest)) =
        clients.lines().max().and_then(|it| it.split_once(' ')?.1.split_once(' '))
    else {
        let server = shlex::try_quote(&pane.server).unwrap_or_default();
        return Ok(Some(format!(
            "No terminal shows that tmux. Run `tmux -S {server} attach -t {id}`."
        )));
    };
    tmux(&["switch-client", "-c", latest, "-t", &id]).await?;
    let above = client.parse().map(ancestors_of).unwrap_or_default();
    let raising = tokio::task::spawn_blocking(move || vox_platform::window::raise(&above));
    drop(tokio::time::timeout(COMMAND_TIMEOUT, raising).await);
    Ok(None)
}

/// Shows a launched agent in a window of the tmux that this runs in. Returns whether it runs in one.
pub(crate) async fn open_launched(id: &str) -> Result<bool, Fault> {
    // A key's `run-shell` is told of the server, and of no pane.
    let variable =
        |name: &str| std::env::var(name).ok().or((name == "TMUX_PANE").then(String::new));
    let Some(pane) = named_by(variable).filter(|pane| pane.program == "tmux") else {
        return Ok(false);
    };
    let (vox, home) = (std::env::current_exe()?, vox_runtime::Home::from_env()?);
    let [vox, home] = [vox.display().to_string(), format!("VOX_HOME={}", home.root().display())];
    // With -S, a window that has the name already is selected instead.
    let window = ["tmux", "-S", &pane.server, "new-window", "-S", "-n", id, "-e", &home];
    run(&[&window[..], &[&vox, "sessions", "attach", id]].concat(), &pane).await.map(|_| true)
}

async fn run(words: &[impl AsRef<str>], pane: &Pane) -> Result<String, Fault> {
    let mut words = words.iter().map(AsRef::as_ref);
    let program = words.next().unwrap_or_default();
    let mut command = crate::command(program);
    command.args(words).stdin(Stdio::null()).kill_on_drop(true);
    command.envs(
        (pane.program == "wezterm" && !pane.server.is_empty())
            .then_some(("WEZTERM_UNIX_SOCKET", &pane.server)),
    );
    let why = match tokio::time::timeout(COMMAND_TIMEOUT, command.output()).await {
        Ok(Ok(ran)) if ran.status.success() => {
            return Ok(String::from_utf8_lossy(&ran.stdout).into());
        }
        Ok(Ok(ran)) => String::from_utf8_lossy(&ran.stderr).trim().to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it did not answer".into(),
    };
    Err(Reason::NoPane
        .because(format!("`{program}` could not bring the pane up ({why}). Go there by hand.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_has_to_fit_one_pane_alone() {
        let panes = "%1 \u{2839} fix it | shop\n%2 do not fix it | shop\n%3 Wait | go | shop\n%4 a | b\n%5 a | b";
        for (title, wanted) in [
            ("fix it | shop", Some("%1")),
            ("go | shop", Some("%3")),
            ("a | b", None),
            ("it | shop", None),
        ] {
            assert_eq!(titled(panes, title), wanted, "{title}");
        }
    }

    #[test]
    fn the_innermost_terminal_is_focused_by_its_own_command() {
        for (variables, wanted) in [
            (
                "ZELLIJ_SESSION_NAME=work ZELLIJ_PANE_ID=3 TERM=xterm-kitty",
                Some("zellij --session=work action focus-pane-id 3"),
            ),
            (
                "TERM=xterm-kitty KITTY_WINDOW_ID=2 KITTY_LISTEN_ON=unix:/k",
                Some("kitty @ --to=unix:/k focus-window --match id:2"),
            ),
            ("TERM=xterm-kitty KITTY_WINDOW_ID=2", None),
            ("TERM_PROGRAM=WezTerm WEZTERM_PANE=4", Some("wezterm cli activate-pane --pane-id 4")),
            ("TERM_PROGRAM=vscode KITTY_WINDOW_ID=2 WEZTERM_PANE=4", Some("code /shop")),
            ("TERM_PROGRAM=WezTerm WEZTERM_PANE=--help", None),
            ("WEZTERM_PANE=4", None),
        ] {
            let variable = |name: &str| {
                variables
                    .split(' ')
                    .find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
            };
            let command = named_by(variable).and_then(|pane| focus_command(&pane, "/shop"));
            assert_eq!(command.map(|words| words.join(" ")).as_deref(), wanted, "{variables}");
        }
    }
}
