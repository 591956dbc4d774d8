//! opencode takes an answer through its API. What is printed is the body that the shim posts.

use serde_json::{Value, json};
use vox_proto::conversation::await_answer_response::Answer;

use super::{Opencode, second};
use crate::hooks::{Answers, Call, labels, reason};

impl Answers for Opencode {
    fn shows_dialog(&self, payload: &Value) -> bool {
        second::is_answerable(payload)
    }

    /// The request itself tells only part of a call, so the shim adds the rest.
    fn call(&self, payload: &Value) -> Option<Call> {
        if second::has_sent(payload) {
            return second::call(payload);
        }
        let (asked, tool) =
            (payload["properties"]["permission"].as_str()?, payload["call"]["tool"].as_str()?);
        // One call can ask for other things first, such as a folder outside the project.
        (asked == tool || (asked, tool) == ("edit", "write")).then_some(())?;
        // A model chooses the ids by which the shim pairs the two.
        let (told, args) = (&payload["properties"]["metadata"], &payload["call"]["args"]);
        let agrees = |(field, arg): (&str, &str)| told[field].is_null() || told[field] == args[arg];
        [("command", "command"), ("filepath", "filePath"), ("url", "url")]
            .into_iter()
            .all(agrees)
            .then_some(())?;
        Call::new(tool, args, &payload["cwd"])
    }

    fn printed(&self, payload: &Value, answer: Answer) -> Option<Value> {
        let body = match answer {
            _ if second::has_sent(payload) => second::answer(payload, answer)?,
            Answer::Allowed(_) => json!({ "reply": "once" }),
            Answer::Denied(denied) => json!({ "reply": "reject", "message": reason(&denied) }),
            Answer::Chosen(chosen) => {
                json!({ "answers": labels(&payload["properties"]["questions"], &chosen)? })
            }
        };
        Some(json!({ "answer": body }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_never_told_as_another_call() {
        for (asked, tool, field, arg) in [
            ("bash", "bash", "command", "command"),
            ("edit", "write", "filepath", "filePath"),
            ("webfetch", "webfetch", "url", "url"),
        ] {
            let paired_with = |subject: &str| {
                json!({
                    "cwd": "/shop",
                    "properties": { "permission": asked, "metadata": { field: "/shop/a" } },
                    "call": { "tool": tool, "args": { arg: subject } },
                })
            };
            assert!(Opencode.call(&paired_with("/shop/a")).is_some());
            assert!(Opencode.call(&paired_with("/shop/b")).is_none(), "{tool}");
        }
    }
}
