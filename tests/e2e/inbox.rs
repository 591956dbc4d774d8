//! Answering agents from the command line, with default settings.

mod codex;
mod hosts;
mod requests;

use std::path::Path;

use serde_json::{Value, json};
use vox_rig::{Home, Run, Signal, claude, wait};

use crate::text;

/// Waits until a request of `kind` holds `words` and can take more than a jump.
#[track_caller]
pub(crate) fn waiting(home: &Home, kind: &str, words: &str) -> Value {
    let is_it = |request: &&Value| {
        request["kind"] == kind
            && text(&request["text"]).contains(words)
            && request["answers"][0] != "jump"
    };
    wait::for_value(&format!("a {kind} that holds {words:?}"), || {
        home.json(&["inbox"])["requests"].as_array()?.iter().find(is_it).cloned()
    })
}

pub(crate) fn dies_in_mid_turn(rig: &Home, repo: &Path) {
    let mut host = rig.command("sleep").arg("600").start();
    let prompt = claude::event("UserPromptSubmit", repo, "dying", json!({})).to_string();
    rig.vox(&["hook"]).env("CLAUDE_PID", host.id().to_string()).feed(prompt).ok();
    let last = || rig.json(&["status"])["sessions"].as_array()?.last().cloned();
    wait::until("its turn", || last().is_some_and(|it| it["id"] == "dying"));
    host.signal(Signal::KILL);
    host.finish();
}
