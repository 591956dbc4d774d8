//! Crowds, blows and bad surroundings. The benchmark gives the same in larger doses.

mod blows;
mod crowds;
mod edges;
mod surroundings;

use std::path::Path;

use serde_json::json;
use vox_rig::{Finished, Home, Run};

#[track_caller]
fn prompt(home: &Home, repo: &Path, session: &str, words: &str) -> Finished {
    let payload = json!({ "session_id": session, "cwd": repo, "prompt": words });
    home.vox(&["hook", "UserPromptSubmit"]).feed(payload.to_string()).ok()
}
