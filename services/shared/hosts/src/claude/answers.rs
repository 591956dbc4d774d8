//! Claude Code takes an answer from its PermissionRequest hook.

use serde_json::{Map, Value, json};
use vox_proto::conversation::await_answer_response::Answer;

use super::Claude;
use crate::hooks::{Answers, Call, labels, reason};

impl Answers for Claude {
    /// Under `-p` there is no dialog, and a background subagent's opens only once its hooks have ended.
    fn shows_dialog(&self, payload: &Value) -> bool {
        payload["agent_id"].is_null()
            && std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED")
                .is_none_or(|attended| attended != "0")
    }

    fn call(&self, payload: &Value) -> Option<Call> {
        Call::new(payload["tool_name"].as_str()?, &payload["tool_input"], &payload["cwd"])
    }

    /// It never has `updatedPermissions`, which would make a rule of one yes.
    fn printed(&self, payload: &Value, answer: Answer) -> Option<Value> {
        let decision = match answer {
            // A tool that is itself a dialog is allowed only with its input.
            Answer::Allowed(_) if payload["tool_name"] == "ExitPlanMode" => {
                json!({ "behavior": "allow", "updatedInput": payload["tool_input"] })
            }
            Answer::Allowed(_) => json!({ "behavior": "allow" }),
            Answer::Denied(denied) => json!({ "behavior": "deny", "message": reason(&denied) }),
            Answer::Chosen(chosen) => {
                let mut input = payload["tool_input"].as_object()?.clone();
                let questions = &payload["tool_input"]["questions"];
                let answered = questions.as_array()?.iter().zip(labels(questions, &chosen)?);
                let answers: Option<Map<String, Value>> = answered
                    .map(|(asked, labels)| {
                        Some((asked["question"].as_str()?.into(), labels.join(", ").into()))
                    })
                    .collect();
                input.insert("answers".into(), answers?.into());
                json!({ "behavior": "allow", "updatedInput": input })
            }
        };
        Some(
            json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } }),
        )
    }
}
