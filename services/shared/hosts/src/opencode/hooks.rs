//! opencode 1's events, as `plugin/shims/opencode.js` passes them on.

use serde_json::{Map, Value};
use vox_proto::conversation::{
    Action, Activity, DialogClosed, Ended, Interrupted, Permission, Prompted, TurnEnded,
    dialog_opened::Ask, handle_event_request::Event,
};

use super::{Opencode, second};
use crate::hooks::tools::{questions, text};
use crate::hooks::{Answers, Hooks, Parsed, ShellSession, clipped, shim, shown};

impl Hooks for Opencode {
    fn parse(&self, payload: &Value, _: Option<&str>) -> Option<Parsed> {
        if second::has_sent(payload) {
            return shim::about(payload, second::event(payload)?);
        }
        let details = &payload["properties"];
        let key = |field: &str| text(&details[field]).unwrap_or_default();
        let opened = |ask, text| Event::DialogOpened(shown::dialog(key("id"), ask, text));
        // A child session is a subagent, and comes under the name of the session that it works for.
        let event = match (payload["type"].as_str()?, payload["child"] == true) {
            ("permission.asked", _) => {
                opened(Ask::Permission(permission(details)), shown_in(payload))
            }
            ("question.asked", _) => opened(
                Ask::Questions(questions(&details["questions"])),
                shown::questions(&details["questions"]),
            ),
            ("permission.replied" | "question.replied" | "question.rejected", _) => {
                Event::DialogClosed(DialogClosed { key: key("requestID"), ..Default::default() })
            }
            ("tool.execute.after", _) => shim::tool_finished(),
            ("chat.message", true) => Event::Activity(Activity::SubagentStarted.into()),
            ("session.idle", true) => Event::Activity(Activity::SubagentStopped.into()),
            ("chat.message", false) => Event::Prompted(Prompted {
                by_machine: payload["synthetic"] == true,
                takes_context: true,
            }),
            ("session.idle", false) => ending(payload),
            ("session.compacting", false) => Event::Activity(Activity::Compacting.into()),
            ("session.deleted" | "dispose", false) => Event::Ended(Ended { handing_over: false }),
            _ => return None,
        };
        shim::about(payload, event)
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        ShellSession::named_by("OPENCODE_SESSION_ID").or_else(|| {
            let pid = std::env::var("OPENCODE_PID").ok()?.parse().ok()?;
            Some(ShellSession { id: String::new(), pid: Some(pid) })
        })
    }

    fn session_of_call<'a>(&self, meta: &'a Map<String, Value>) -> Option<&'a str> {
        meta.get("ai.opencode/sessionID")?.as_str()
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

/// A request tells what its dialog shows. A tool that tells nothing there is shown by its call.
fn shown_in(payload: &Value) -> String {
    let request = &payload["properties"];
    let (kind, told) =
        (request["permission"].as_str().unwrap_or_default(), shown::call(&request["metadata"]));
    match kind {
        "bash" | "edit" | "webfetch" if !told.is_empty() => told,
        _ if payload["call"]["tool"] == kind => shown::other_call(kind, &payload["call"]["args"]),
        _ => format!("{kind}: {}\n{told}", request["patterns"]),
    }
}

fn permission(request: &Value) -> Permission {
    let details = &request["metadata"];
    let (action, subject) = match request["permission"].as_str().unwrap_or_default() {
        "bash" => (Action::Run, details["command"].as_str().map(Into::into)),
        "edit" => (Action::Edit, text(&details["filepath"])),
        "read" | "external_directory" => (Action::Read, None),
        "webfetch" => (Action::Fetch, None),
        "websearch" => (Action::Search, None),
        _ => (Action::Unspecified, text(&request["permission"])),
    };
    Permission {
        action: action.into(),
        subject: subject.or_else(|| text(&request["patterns"][0])).unwrap_or_default(),
        description: text(&details["description"]).unwrap_or_default(),
        reading: None,
    }
}

fn ending(payload: &Value) -> Event {
    let cause = &payload["cause"];
    let error = &cause["properties"]["error"];
    let was_declined =
        cause["type"] == "question.rejected" || cause["properties"]["reply"] == "reject";
    match error["name"].as_str() {
        _ if was_declined => Event::Interrupted(Interrupted {}),
        Some("MessageAbortedError") => Event::Interrupted(Interrupted {}),
        Some("ProviderAuthError") => shim::failed(Some(401), ""),
        Some(_) => shim::failed(
            error["data"]["statusCode"].as_u64(),
            error["data"]["responseBody"].as_str().unwrap_or_default(),
        ),
        None => Event::TurnEnded(TurnEnded {
            reply: payload["reply"].as_str().map(clipped),
            continued: false,
            subagents: payload["subagents"].as_u64().unwrap_or(0).try_into().unwrap_or(u32::MAX),
            // A plugin hears of a turn's end only once it is over.
            takes_context: false,
        }),
    }
}
