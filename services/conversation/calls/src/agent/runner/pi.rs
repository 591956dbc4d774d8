//! pi in RPC mode. No flag keeps its file tools inside a folder or out of a file, so it gets none.

use std::path::Path;

use serde_json::{Value, json};
use vox_hosts::{Agent, Environment};
use vox_runtime::Fault;

use super::program::{Program, ProgramEvent};

const FLAGS: &str = "--mode rpc --no-session --no-tools --no-extensions --no-skills \
    --no-prompt-templates --no-themes --no-context-files --system-prompt";

#[derive(Default)]
pub(super) struct Pi {
    /// How its latest message failed. A retry may yet mend it.
    error: Option<String>,
}

impl Program for Pi {
    fn host(&self) -> &'static dyn Agent {
        &vox_hosts::Pi
    }

    fn prepare(&self, instructions: &Path, _: &mut Environment) -> Result<Vec<String>, Fault> {
        Ok(FLAGS.split(' ').chain([&*instructions.to_string_lossy()]).map(Into::into).collect())
    }

    fn greeting(&self) -> Value {
        json!({ "type": "get_state" })
    }

    fn prompt(&self, text: &str) -> Value {
        json!({ "type": "prompt", "message": text })
    }

    fn interruption(&self) -> Value {
        json!({ "type": "abort" })
    }

    fn read(&mut self, line: &Value) -> Option<ProgramEvent> {
        let text = |value: &Value| value.as_str().map(String::from);
        let (message, update) = (&line["message"], &line["assistantMessageEvent"]);
        match line["type"].as_str()? {
            "response" if line["command"] == "get_state" => Some(ProgramEvent::Ready),
            "response" if line["command"] == "prompt" && line["success"] == false => {
                Some(ProgramEvent::Ended(Some(text(&line["error"]).unwrap_or_default())))
            }
            "message_update" if update["type"] == "text_delta" => {
                text(&update["delta"]).map(ProgramEvent::Text)
            }
            "message_end" if message["role"] == "assistant" => {
                self.error = text(&message["errorMessage"]);
                None
            }
            "agent_settled" => Some(ProgramEvent::Ended(self.error.take())),
            // The release that npm picks under Node 20 has no `agent_settled`.
            "agent_end" if line["willRetry"].is_null() => {
                Some(ProgramEvent::Ended(self.error.take()))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_that_a_retry_mends_ends_nothing() {
        let lines = [
            json!({ "type": "message_end", "message": { "role": "assistant", "errorMessage": "529" } }),
            json!({ "type": "agent_end", "willRetry": true }),
            json!({ "type": "message_end", "message": { "role": "assistant" } }),
            json!({ "type": "agent_end", "willRetry": false }),
            json!({ "type": "agent_settled" }),
        ];
        let mut pi = Pi::default();
        assert_eq!(
            lines.iter().flat_map(|it| pi.read(it)).collect::<Vec<_>>(),
            [ProgramEvent::Ended(None)]
        );
    }
}
