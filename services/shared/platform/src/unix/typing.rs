//! Typing into the focused program, by whichever of the usual tools is there.

mod x11;

use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub use crate::typed::Went;
use crate::typed::one_line;

const TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT_A_BYTE: Duration = Duration::from_millis(50);

type Tool = (Went, &'static [&'static str]);

// Each reads the text on stdin. The short sleep is for a program that would lose the first key.
const TMUX: Tool = (
    Went::Typed,
    &["tmux", "load-buffer", "-b", "vox", "-", ";", "paste-buffer", "-p", "-d", "-b", "vox"],
);
const WTYPE: Tool = (Went::Typed, &["wtype", "-s", "100", "-"]);
/// It is no program, but [`x11`].
const X11: Tool = (Went::Typed, &["x11"]);
/// It reads a script that holds the text. See [`keystroke_script`].
const KEYSTROKE: Tool = (Went::Typed, &["osascript", "-"]);
const WL_COPY: Tool = (Went::ToTheClipboard, &["wl-copy"]);
const XCLIP: Tool = (Went::ToTheClipboard, &["xclip", "-selection", "clipboard"]);
const XSEL: Tool = (Went::ToTheClipboard, &["xsel", "--input", "--clipboard"]);
const PBCOPY: Tool = (Went::ToTheClipboard, &["pbcopy"]);

/// In the order to try them. Tools that press keys by their place are left out, as they assume a layout.
fn tools(is_set: impl Fn(&str) -> bool, is_mac: bool, is_ascii: bool) -> Vec<Tool> {
    let desktop: &[Tool] = match () {
        // The screen is not the one that the user is looking at.
        () if is_mac && is_set("SSH_CONNECTION") => &[],
        // AppleScript types only what the keyboard has.
        () if is_mac && is_ascii => &[KEYSTROKE, PBCOPY],
        () if is_mac => &[PBCOPY],
        // Keys sent through X11 would reach only X11 programs.
        () if is_set("WAYLAND_DISPLAY") => &[WTYPE, WL_COPY, XCLIP, XSEL],
        () if is_set("DISPLAY") => &[X11, XCLIP, XSEL],
        () => &[],
    };
    is_set("TMUX").then_some(TMUX).into_iter().chain(desktop.iter().copied()).collect()
}

/// `osascript` has no documented way to read data from a pipe, and other users can see arguments.
fn keystroke_script(line: &str) -> String {
    let quoted = line.replace('\\', r"\\").replace('"', r#"\""#);
    format!("tell application \"System Events\" to keystroke \"{quoted}\"\n")
}

/// `None` if no tool worked. The variables in `hidden` count as unset, and reach no tool.
pub async fn type_text(text: &str, hidden: &[&str]) -> Option<Went> {
    let text = one_line(text);
    let is_set = |name: &str| {
        !hidden.contains(&name) && std::env::var_os(name).is_some_and(|it| !it.is_empty())
    };
    for (went, words) in tools(is_set, cfg!(target_os = "macos"), text.is_ascii()) {
        let limit = TIMEOUT + TIMEOUT_A_BYTE * text.len().try_into().unwrap_or_default();
        if tokio::time::timeout(limit, run(words, &text, hidden)).await == Ok(Some(true)) {
            return Some(went);
        }
    }
    None
}

/// What the user has to be told of how it went.
pub fn remark(went: Option<Went>) -> Option<&'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|it| !it.is_empty());
    let is_mac = cfg!(target_os = "macos");
    match went {
        Some(Went::Typed) => None,
        Some(Went::ToTheClipboard) => Some("I cannot type here, so it is on the clipboard."),
        None if !is_mac && is_set("WAYLAND_DISPLAY") => {
            Some("I can neither type nor reach the clipboard here. Install wl-clipboard.")
        }
        None if !is_mac && is_set("DISPLAY") => {
            Some("I can neither type nor reach the clipboard here. Install xclip.")
        }
        None => Some(
            "I can neither type nor reach the clipboard here. Run this on your desktop, or in tmux.",
        ),
    }
}

async fn run(words: &[&str], text: &str, hidden: &[&str]) -> Option<bool> {
    if words == X11.1 {
        let text = text.to_owned();
        return tokio::task::spawn_blocking(move || x11::type_text(&text).is_ok()).await.ok();
    }
    let mut command = Command::new(words[0]);
    // With no pane named, tmux takes the active one.
    for name in hidden.iter().chain(&["TMUX_PANE"]) {
        command.env_remove(name);
    }
    let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
    command.args(&words[1..]).env("LC_ALL", locale).kill_on_drop(true);
    // A clipboard's tool stays behind to serve it, and must hold no pipe of ours.
    let mut tool =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let input = if words == KEYSTROKE.1 { keystroke_script(text) } else { text.to_owned() };
    tool.stdin.take()?.write_all(input.as_bytes()).await.ok()?;
    Some(tool.wait().await.ok()?.success())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_desktop_has_its_tools_and_the_clipboard_comes_last() {
        for (set, is_mac, is_ascii, expected) in [
            ("", false, true, ""),
            ("TMUX", false, true, "tmux"),
            ("DISPLAY", false, false, "x11 xclip xsel"),
            ("DISPLAY WAYLAND_DISPLAY", false, true, "wtype wl-copy xclip xsel"),
            ("TMUX", true, true, "tmux osascript pbcopy"),
            ("", true, false, "pbcopy"),
            ("SSH_CONNECTION", true, true, ""),
            ("SSH_CONNECTION TMUX", true, true, "tmux"),
        ] {
            let tools = tools(|name| set.split(' ').any(|it| it == name), is_mac, is_ascii);
            assert_eq!(Vec::from_iter(tools.iter().map(|it| it.1[0])).join(" "), expected, "{set}");
        }
    }

    #[test]
    fn text_never_leaves_its_string_in_applescript() {
        for (text, string) in [
            ("-e it's", r#""-e it's""#),
            (r#"a" & (beep) & ""#, r#""a\" & (beep) & \"""#),
            (r#"\" \n\"#, r#""\\\" \\n\\""#),
        ] {
            let script = format!("tell application \"System Events\" to keystroke {string}\n");
            assert_eq!(keystroke_script(text), script);
        }
    }

    #[test]
    fn no_key_but_text_is_pressed() {
        assert_eq!(one_line("ls\r\n\tnaïve\u{1b}[201~ 你好\n"), "ls naïve [201~ 你好");
    }
}
