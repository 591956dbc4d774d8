//! Answering agents from the command line, with default settings.

mod hosts;
mod requests;

use serde_json::Value;
use vox_rig::{Home, wait};

use crate::text;

/// Waits until a request of `kind` holds `words` and can take more than a jump.
#[track_caller]
fn waiting(home: &Home, kind: &str, words: &str) -> Value {
    let is_it = |request: &&Value| {
        request["kind"] == kind
            && text(&request["text"]).contains(words)
            && request["answers"][0] != "jump"
    };
    wait::for_value(&format!("a {kind} that holds {words:?}"), || {
        home.json(&["inbox"])["requests"].as_array()?.iter().find(is_it).cloned()
    })
}
