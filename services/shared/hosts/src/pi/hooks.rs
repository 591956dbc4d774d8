//! pi's events, as `plugin/shims/pi.js` passes them on.

use serde_json::Value;
use vox_proto::conversation::{
    Activity, DialogClosed, Ended, Interrupted, Prompted, Question, Questions, Started, TurnEnded,
    dialog_opened::Ask, handle_event_request::Event,
};

use super::Pi;
use crate::hooks::tools::text;
use crate::hooks::{Hooks, Parsed, ShellSession, clipped, shim, shown};

/// pi reports one dialog at a time.
const DIALOG: &str = "prompt";

impl Hooks for Pi {
    fn parse(&self, payload: &Value, _: Option<&str>) -> Option<Parsed> {
        let reason = &payload["reason"];
        let event = match payload["type"].as_str()? {
            "session_start" | "session_shutdown" if reason == "reload" => return None,
            "session_start" => Event::Started(Started { takes_over: reason != "startup" }),
            "session_shutdown" => Event::Ended(Ended { handing_over: reason != "quit" }),
            "session_before_compact" => Event::Activity(Activity::Compacting.into()),
            "input" => Event::Prompted(Prompted {
                by_machine: payload["source"] == "extension",
                takes_context: payload["streamingBehavior"].is_null(),
            }),
            // With no turn under way, the user has just opened it.
            "ui_prompt_start" if payload["idle"] == true => return None,
            "ui_prompt_start" => dialog(&payload["title"]),
            "ui_prompt_end" => {
                Event::DialogClosed(DialogClosed { key: DIALOG.into(), ..Default::default() })
            }
            "tool_result" => shim::tool_finished(),
            "agent_before_settle" => ending(payload, true),
            "agent_settled" => ending(payload, false),
            _ => return None,
        };
        shim::about(payload, event)
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        ShellSession::named_by("PI_SESSION_ID")
    }
}

/// pi asks no permission itself. Extensions do, in words of their own.
fn dialog(title: &Value) -> Event {
    let question = text(title).map(|text| Question { text, ..Question::default() });
    let ask = Ask::Questions(Questions { questions: question.into_iter().collect() });
    Event::DialogOpened(shown::dialog(DIALOG.into(), ask, text(title).unwrap_or_default()))
}

fn ending(payload: &Value, takes_context: bool) -> Event {
    let reply = &payload["reply"];
    if payload["aborted"] == true || reply["stopReason"] == "aborted" {
        return Event::Interrupted(Interrupted {});
    }
    if reply["stopReason"] == "error" {
        let message = reply["errorMessage"].as_str().unwrap_or_default();
        let status = message.split([' ', ':']).next().and_then(|word| word.parse().ok());
        return shim::failed(status, message);
    }
    let texts = reply["content"].as_array().map(|blocks| {
        blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n\n")
    });
    Event::TurnEnded(TurnEnded {
        reply: texts.as_deref().map(clipped),
        continued: payload["continued"] == true,
        subagents: 0,
        takes_context,
    })
}
