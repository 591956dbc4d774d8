//! For a host that goes on after a turn only if a hook blocks its end, and reports the reason as a prompt.

use serde_json::{Value, json};

use super::Output;

const MARK: &str = "[Vox] ";

/// `prompt_event` is the host's name for the hook that gets a prompt.
pub(crate) fn render(output: Output, prompt_event: &str) -> Option<Value> {
    Some(match output {
        Output::Context { after_turn: true, text } => {
            json!({ "decision": "block", "reason": format!("{MARK}{text}") })
        }
        Output::Context { text, .. } => json!({ "hookSpecificOutput": {
            "hookEventName": prompt_event,
            "additionalContext": text,
        }}),
        Output::Show(line) => json!({ "systemMessage": line }),
        Output::Handled(_) | Output::Answer(_) | Output::Wait => return None,
    })
}

/// A host also reports a tool's result as a prompt, with no text.
pub(crate) fn is_from_user(prompt: &Value) -> bool {
    prompt.as_str().is_some_and(|text| !text.is_empty() && !text.starts_with(MARK))
}
