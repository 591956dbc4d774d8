//! pi's events, as `plugin/shims/pi.js` passes them on.

use serde_json::{Value, json};
use vox_proto::conversation::{
    Activity, DialogClosed, DialogOpened, Ended, Interrupted, Permission, Prompted, Started,
    TurnEnded, await_answer_response::Answer, dialog_opened::Ask, handle_event_request::Event,
};

use super::Pi;
use crate::hooks::{
    Answers, Call, Hooks, Parsed, ShellSession, clipped, labels, shim, shown, tools,
};

/// pi reports one dialog at a time. The shim gives an id to each that it can answer.
fn key(payload: &Value) -> String {
    payload["id"].as_str().unwrap_or("prompt").into()
}

impl Hooks for Pi {
    fn parse(&self, payload: &Value, _: Option<&str>) -> Option<Parsed> {
        let reason = &payload["reason"];
        let event = match payload["type"].as_str()? {
            "session_start" | "session_shutdown" if reason == "reload" => return None,
            "session_start" => {
                Event::Started(Started { takes_over: reason != "startup", ..Started::default() })
            }
            "session_shutdown" => Event::Ended(Ended { handing_over: reason != "quit" }),
            "session_before_compact" => Event::Activity(Activity::Compacting.into()),
            "input" => Event::Prompted(Prompted {
                by_machine: payload["source"] == "extension",
                takes_context: payload["streamingBehavior"].is_null(),
            }),
            // With no turn under way, the user has just opened it.
            "ui_prompt_start" if payload["idle"] == true => return None,
            "ui_prompt_start" | "dialog" => Event::DialogOpened(dialog(payload)),
            "ui_prompt_end" => {
                Event::DialogClosed(DialogClosed { key: key(payload), ..Default::default() })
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

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

impl Answers for Pi {
    /// An extension that draws a dialog of its own can only be answered there.
    fn shows_dialog(&self, payload: &Value) -> bool {
        payload["type"] == "dialog"
    }

    fn call(&self, _: &Value) -> Option<Call> {
        None
    }

    fn printed(&self, payload: &Value, answer: Answer) -> Option<Value> {
        let value = match answer {
            Answer::Allowed(_) => json!(true),
            Answer::Denied(_) => json!(false),
            Answer::Chosen(chosen) => {
                json!(labels(&questions(payload), &chosen)?.first()?.first()?)
            }
        };
        Some(json!({ "answer": { "value": value } }))
    }
}

/// pi asks no permission itself. Extensions do, in words of their own.
fn dialog(payload: &Value) -> DialogOpened {
    if payload["type"] == "dialog" && payload["kind"] == "confirm" {
        let [title, message] =
            ["title", "detail"].map(|it| payload[it].as_str().unwrap_or_default());
        let ask = Ask::Permission(Permission {
            description: tools::head(title),
            ..Permission::default()
        });
        return shown::dialog(key(payload), ask, format!("{title}\n{message}"));
    }
    let asked = questions(payload);
    let ask = Ask::Questions(tools::questions(&asked));
    let options_only = payload["kind"] == "select";
    DialogOpened { options_only, ..shown::dialog(key(payload), ask, shown::questions(&asked)) }
}

/// In Claude Code's form.
fn questions(payload: &Value) -> Value {
    let options =
        payload["detail"].as_array().into_iter().flatten().map(|it| json!({ "label": it }));
    json!([{ "question": payload["title"], "options": Vec::from_iter(options) }])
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
