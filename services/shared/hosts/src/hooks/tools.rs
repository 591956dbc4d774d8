//! What a tool call means, in Claude Code's fields, which other hosts copy.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use vox_proto::conversation::{
    Action, DialogClosed, DialogOpened, Permission, Plan, Question, Questions, Reading,
    dialog_opened::Ask, handle_event_request::Event, reading::Guard,
};

use super::{Meaning, shown};

/// How the `mic` server's tools are named, from a plugin or from a plain MCP entry.
const OUR_TOOLS: [&str; 2] = ["mcp__plugin_vox_mic__", "mcp__mic__"];
const LONGEST_FIELD: usize = 4096;
const MOST_ITEMS: usize = 16;

pub(crate) fn dialog(payload: &Value) -> DialogOpened {
    let (tool, input) = (payload["tool_name"].as_str().unwrap_or_default(), &payload["tool_input"]);
    let (ask, text) = match (tool, permission(payload)) {
        ("AskUserQuestion" | "request_user_input", _) => {
            (Ask::Questions(questions(&input["questions"])), shown::questions(&input["questions"]))
        }
        ("ExitPlanMode", _) => (Ask::Plan(Plan {}), shown::call(input)),
        (_, asked) if asked.action() == Action::Unspecified => {
            (Ask::Permission(asked), shown::other_call(tool, input))
        }
        (_, asked) => (Ask::Permission(asked), shown::call(input)),
    };
    shown::dialog(key(payload), ask, text)
}

pub(crate) fn finished(payload: &Value) -> Meaning {
    let name = payload["tool_name"].as_str().unwrap_or_default();
    let ours = OUR_TOOLS.iter().find_map(|prefix| name.strip_prefix(prefix));
    let closed = Event::DialogClosed(DialogClosed {
        key: key(payload),
        spoke: ours == Some("unmute"),
        by_subagent: payload["agent_id"].is_string(),
    });
    match ours {
        Some(tool) => Meaning::OurTool { tool: tool.into(), result: result(payload), closed },
        None => Meaning::Event(closed),
    }
}

/// Our tools answer with JSON in one text block, which hosts wrap in different ways.
fn result(payload: &Value) -> Value {
    let response = &payload["tool_response"];
    let places =
        [&response[0]["text"], &response["content"][0]["text"], response, &payload["error"]];
    let text = places.into_iter().find_map(Value::as_str).unwrap_or_default();
    serde_json::from_str(text).unwrap_or_default()
}

/// The request carries no id, so a call is known by its tool and what that acts on.
fn key(payload: &Value) -> String {
    let mut hasher = DefaultHasher::new();
    let (tool, input, asked) =
        (payload["tool_name"].as_str(), &payload["tool_input"], permission(payload));
    let detail = match (tool, asked.action()) {
        // The answer to one of these changes its input.
        (Some("AskUserQuestion" | "request_user_input" | "ExitPlanMode"), _) => &Value::Null,
        (_, Action::Unspecified | Action::Search) => input,
        (_, Action::Edit) => &input["old_string"],
        _ => &Value::Null,
    };
    (tool, asked.subject, detail).hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

fn permission(payload: &Value) -> Permission {
    let input = &payload["tool_input"];
    let first_of =
        |fields: &[&str]| fields.iter().find_map(|field| text(&input[*field])).unwrap_or_default();
    let (action, subject) = match payload["tool_name"].as_str().unwrap_or_default() {
        "Bash" | "PowerShell" | "Monitor" => (Action::Run, command(&input["command"])),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "apply_patch" => {
            (Action::Edit, first_of(&["file_path", "notebook_path"]))
        }
        "Read" | "Glob" | "Grep" => (Action::Read, first_of(&["file_path", "path"])),
        "WebFetch" => (Action::Fetch, first_of(&["url"])),
        "WebSearch" => (Action::Search, String::new()),
        other => (Action::Unspecified, spoken_name(other)),
    };
    let reading =
        (payload["tool_name"] == "PowerShell").then(|| unread("run a PowerShell command"));
    Permission { action: action.into(), subject, description: first_of(&["description"]), reading }
}

/// For a command in another language.
pub(super) fn unread(wish: &str) -> Reading {
    Reading {
        wish: wish.into(),
        guard: Some(Guard::Screen("Vox reads only POSIX commands".into())),
    }
}

/// Whole, as its end may be what matters. It is cut once it has been read.
pub(crate) fn command(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// `mcp__plugin_acme_tracker__create` is "tracker create".
pub(crate) fn spoken_name(tool: &str) -> String {
    let name = match tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
        Some((server, tool)) if server.starts_with("plugin_") => {
            format!("{} {tool}", server.rsplit('_').next().unwrap_or(server))
        }
        Some((server, tool)) => format!("{server} {tool}"),
        None => tool.into(),
    };
    name.chars().take(LONGEST_FIELD).collect()
}

pub(crate) fn questions(listed: &Value) -> Questions {
    let items = |list: &'_ Value| {
        list.as_array().into_iter().flatten().take(MOST_ITEMS).cloned().collect::<Vec<_>>()
    };
    let question = |asked: &Value| Question {
        text: text(&asked["question"]).unwrap_or_default(),
        options: items(&asked["options"])
            .iter()
            .filter_map(|option| text(&option["label"]))
            .collect(),
        multiple: asked["multiSelect"] == true || asked["multiple"] == true,
    };
    Questions { questions: items(listed).iter().map(question).collect() }
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(head)
}

/// Cut at a space, so that no secret is left as a stump too short to be known for one.
pub(crate) fn head(text: &str) -> String {
    let head = &text[..text.floor_char_boundary(LONGEST_FIELD)];
    if head.len() == text.len() {
        return head.into();
    }
    head.rsplit_once(char::is_whitespace).map_or("", |(whole, _)| whole).into()
}
