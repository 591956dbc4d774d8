//! The agent hosts whose events Vox reads, a row each.

use std::path::PathBuf;

use serde_json::Value;
use vox_runtime::{Fault, Reason};

use super::answering::{self, Answering};
use super::{Answer, Parsed, claude, codex, opencode, pi, shim};
use crate::ops::agent::{claude_pid, parent_pid};

pub(super) struct Host {
    /// What `--host` takes.
    pub(super) name: &'static str,
    /// Reads a payload, given the event's name from the command line if there was one.
    pub(super) parse: fn(&Value, Option<&str>) -> Option<Parsed>,
    /// What to print. `None` where the host has no way to take that answer.
    pub(super) render: fn(Answer) -> Option<Value>,
    /// The host's own process.
    pub(super) pid: fn() -> Option<u32>,
    /// The folder that the session began in, where the host says.
    pub(super) start_folder: fn() -> Option<PathBuf>,
    /// Whether a script runs it, with nobody at a terminal.
    pub(super) is_scripted: fn(&Value) -> bool,
    /// Its events come through a shim of ours.
    pub(super) has_shim: bool,
    /// `None` where a dialog can only be answered at the keyboard.
    pub(super) answering: Option<Answering>,
}

/// The first is the one meant when none is named.
static HOSTS: &[Host] = &[
    Host {
        name: "claude",
        parse: claude::parse,
        render: claude::render,
        pid: claude_pid,
        start_folder: claude::start_folder,
        is_scripted: claude::is_scripted,
        has_shim: false,
        answering: Some(answering::claude::ANSWERING),
    },
    // It hides its dialog for as long as a hook runs.
    Host {
        name: "codex",
        parse: codex::parse,
        render: codex::render,
        pid: parent_pid,
        start_folder: || None,
        is_scripted: codex::is_scripted,
        has_shim: false,
        answering: None,
    },
    Host {
        name: "opencode",
        parse: opencode::parse,
        render: shim::render,
        pid: parent_pid,
        start_folder: || None,
        is_scripted: shim::is_scripted,
        has_shim: true,
        answering: Some(answering::opencode::ANSWERING),
    },
    Host {
        name: "pi",
        parse: pi::parse,
        render: shim::render,
        pid: parent_pid,
        start_folder: || None,
        is_scripted: shim::is_scripted,
        has_shim: true,
        answering: None,
    },
];

/// The host and the event's name in `vox hook [--host HOST] [EVENT]`. Other flags are ignored.
pub(super) fn named_in(words: &[String]) -> Result<(&'static Host, Option<&str>), Fault> {
    let (mut host, mut event) = (HOSTS[0].name, None);
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.strip_prefix("--host") {
            Some("") => host = words.next().unwrap_or(host),
            Some(joined) => host = joined.trim_start_matches('='),
            None if word.starts_with('-') => {}
            None => event = event.or(Some(word)),
        }
    }
    let found = HOSTS.iter().find(|known| known.name == host).ok_or_else(|| {
        let hint = vox_settings::did_you_mean(host, HOSTS.iter().map(|known| known.name));
        Reason::UnknownHost.because(format!("There is no host {host:?}. {hint}"))
    })?;
    Ok((found, event))
}
