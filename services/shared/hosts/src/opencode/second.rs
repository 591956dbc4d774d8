//! opencode 2's events, as `plugin/shims/opencode2` passes them on, and the answers that it takes.

use std::path::Path;

use serde_json::{Map, Value, json};
use vox_proto::conversation::{
    Action, Activity, DialogClosed, DialogOpened, Ended, Interrupted, Permission, Prompted,
    TurnEnded, await_answer_response::Answer, dialog_opened::Ask, handle_event_request::Event,
};

use crate::hooks::tools::{questions, spoken_name, text};
use crate::hooks::{Call, clipped, labels, reason, shim, shown};

pub(super) fn has_sent(payload: &Value) -> bool {
    payload["version"] == 2
}

pub(super) fn event(payload: &Value) -> Option<Event> {
    let data = &payload["data"];
    let key = text(&data["id"]).unwrap_or_default();
    let prompted =
        |by_machine: bool| Event::Prompted(Prompted { by_machine, takes_context: !by_machine });
    let kind = payload["type"].as_str()?.trim_start_matches("session.");
    // A child session is a subagent, and comes under the name of the session that it works for.
    Some(match (kind, payload["child"] == true) {
        ("permission.asked", _) => Event::DialogOpened(permission(key, payload)),
        ("form.created", _) => {
            let asked = questions_in(data);
            let ask = Ask::Questions(questions(&asked));
            Event::DialogOpened(shown::dialog(key, ask, shown::questions(&asked)))
        }
        ("permission.replied" | "form.replied" | "form.cancelled", _) => {
            Event::DialogClosed(DialogClosed { key, ..Default::default() })
        }
        ("tool", _) => shim::tool_finished(),
        ("prompt" | "execution.started", true) => Event::Activity(Activity::SubagentStarted.into()),
        ("execution.succeeded" | "execution.failed" | "execution.interrupted", true) => {
            Event::Activity(Activity::SubagentStopped.into())
        }
        ("prompt", false) => prompted(false),
        ("execution.started", false) => prompted(true),
        ("execution.succeeded" | "execution.failed", false) if payload["declined"] != true => {
            ending(payload)
        }
        ("execution.succeeded" | "execution.failed" | "execution.interrupted", false) => {
            Event::Interrupted(Interrupted {})
        }
        ("compaction.started", false) => Event::Activity(Activity::Compacting.into()),
        ("ended", false) => Event::Ended(Ended { handing_over: false }),
        _ => return None,
    })
}

fn ending(payload: &Value) -> Event {
    let error = &payload["data"]["error"];
    if error.is_null() {
        return Event::TurnEnded(TurnEnded {
            reply: payload["reply"].as_str().map(clipped),
            continued: false,
            subagents: payload["subagents"].as_u64().unwrap_or(0).try_into().unwrap_or(u32::MAX),
            takes_context: false,
        });
    }
    let status = error["status"].as_u64().or((error["type"] == "provider.auth").then_some(401));
    let words = error["response"]["body"].as_str().or(error["message"].as_str());
    shim::failed(status, words.unwrap_or_default())
}

/// A request names a command's parts and no more, so the whole of it comes from the call.
fn permission(key: String, payload: &Value) -> DialogOpened {
    let request = &payload["data"];
    let (name, told) = (request["action"].as_str().unwrap_or_default(), &request["metadata"]);
    let resources = resources(request).join("\n");
    let call = whole_call(payload);
    let input = call.as_ref().map(|(_, input)| input);
    let command = input.and_then(|it| it["command"].as_str());
    let (action, subject) = match name {
        // A part of a command must not be read out as if it were the whole.
        "shell" => {
            command.map_or((Action::Unspecified, name.into()), |it| (Action::Run, it.into()))
        }
        "edit" => (Action::Edit, text(&request["resources"][0]).unwrap_or_default()),
        "read" | "external_directory" => (Action::Read, resources.clone()),
        "webfetch" => (Action::Fetch, resources.clone()),
        "websearch" => (Action::Search, resources.clone()),
        _ => (Action::Unspecified, spoken_name(name)),
    };
    let shown = match (action, input, told["files"].as_array()) {
        (Action::Edit, _, Some(files)) => files.iter().map(change).collect(),
        (Action::Unspecified, Some(input), _) => shown::other_call(name, input),
        (_, Some(input), _) => shown::call(input),
        (_, None, _) => format!("{name}: {resources}\n{}", shown::call(told)),
    };
    let ask = Permission { action: action.into(), subject, ..Permission::default() };
    let mut dialog = shown::dialog(key, Ask::Permission(ask), shown);
    dialog.is_partial |= name == "shell" && command.is_none();
    dialog
}

/// In a patch's form, by which a file of secrets is known among several.
fn change(file: &Value) -> String {
    let words = |field: &str| file[field].as_str().unwrap_or_default();
    format!("*** Update File: {}\n{}\n", words("file"), words("patch").trim_end())
}

fn resources(request: &Value) -> Vec<&str> {
    request["resources"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub(super) fn call(payload: &Value) -> Option<Call> {
    let (tool, input) = whole_call(payload)?;
    Call::new(tool, &input, &payload["cwd"])
}

/// The call that a request is for, in version 1's words. `None` unless the two agree.
fn whole_call(payload: &Value) -> Option<(&str, Value)> {
    let (request, tool) = (&payload["data"], payload["call"]["tool"].as_str().unwrap_or_default());
    let (action, resources) = (request["action"].as_str()?, resources(request));
    // An MCP tool's request holds all of its call.
    if request["metadata"]["input"].is_object() && resources == ["*"] {
        return Some((action, request["metadata"]["input"].clone()));
    }
    let mut input = payload["call"]["input"].as_object()?.clone();
    let tool = match (action, tool) {
        ("shell", "shell") => {
            let command = input.get("command")?.as_str()?;
            // Only opencode knows what it takes for the home folder.
            let workdir = input.get("workdir").and_then(Value::as_str).unwrap_or_default();
            (resources.iter().all(|part| command.contains(part)) && !workdir.starts_with('~'))
                .then_some(())?;
            input.remove("background");
            "bash"
        }
        ("edit", "edit" | "write") | ("read", "read") => {
            let folder = Path::new(payload["cwd"].as_str()?);
            let path = folder.join(input.remove("path")?.as_str()?);
            matches!(resources[..], [only] if folder.join(only) == path).then_some(())?;
            input.insert("filePath".into(), path.to_str()?.into());
            tool
        }
        ("webfetch", "webfetch") if resources == [input.get("url")?.as_str()?] => tool,
        _ => return None,
    };
    Some((tool, input.into()))
}

/// A form's fields in the shape of the `question` tool, from which most forms come.
fn questions_in(form: &Value) -> Value {
    let question = |field: &Value| {
        let wordings = [&field["description"], &field["title"], &form["title"]];
        json!({
            "question": wordings.into_iter().find(|it| it.is_string()),
            "options": field["options"],
            "multiple": field["type"] == "multiselect",
        })
    };
    form["fields"].as_array().into_iter().flatten().map(question).collect()
}

/// Any other form, such as an MCP server's, may ask for a secret or a value of its own kind.
pub(super) fn is_answerable(payload: &Value) -> bool {
    payload["type"] != "form.created"
        || payload["has_terminal"] == true && payload["data"]["metadata"]["kind"] == "question"
}

pub(super) fn answer(payload: &Value, answer: Answer) -> Option<Value> {
    Some(match answer {
        Answer::Allowed(_) => json!({ "decision": "once" }),
        Answer::Denied(denied) => json!({ "decision": "reject", "message": reason(&denied) }),
        Answer::Chosen(chosen) => {
            let (asked, fields) = (questions_in(&payload["data"]), &payload["data"]["fields"]);
            let filled = |(field, labels): (&Value, Vec<&str>)| {
                let is_list = field["type"] == "multiselect";
                let value = if is_list { json!(labels) } else { json!(labels.first()?) };
                Some((field["key"].as_str()?.to_owned(), value))
            };
            let all = fields.as_array()?.iter().zip(labels(&asked, &chosen)?);
            all.map(filled).collect::<Option<Map<_, _>>>()?.into()
        }
    })
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::{Choice, Chosen};

    use super::*;

    fn asking(action: &str, resources: &[&str], tool: &str, input: Value) -> Value {
        json!({
            "type": "permission.asked", "cwd": "/shop",
            "data": { "action": action, "resources": resources },
            "call": { "tool": tool, "input": input },
        })
    }

    #[test]
    fn a_request_is_never_told_as_another_call() {
        for (action, resource, tool, input, is_paired) in [
            ("shell", "ls", "shell", json!({ "command": "ls > a", "background": true }), true),
            ("shell", "rm a", "shell", json!({ "command": "ls" }), false),
            ("shell", "ls", "shell", json!({ "command": "ls", "workdir": "~/x" }), false),
            ("external_directory", "/etc/*", "shell", json!({ "command": "ls /etc/*" }), false),
            ("edit", "a", "write", json!({ "path": "./a" }), true),
            ("edit", "a", "edit", json!({ "path": "/shop/a" }), true),
            ("edit", "a", "write", json!({ "path": "b/a" }), false),
            ("edit", "/home/me/a", "write", json!({ "path": "~/a" }), false),
            ("read", "a", "write", json!({ "path": "a" }), false),
            ("webfetch", "https://a.test", "webfetch", json!({ "url": "https://a.test" }), true),
            ("webfetch", "https://b.test", "webfetch", json!({ "url": "https://a.test" }), false),
            ("webfetch", "https://a.test", "execute", json!({ "code": "fetch(a)" }), false),
        ] {
            let payload = asking(action, &[resource], tool, input);
            assert_eq!(call(&payload).is_some(), is_paired, "{payload}");
        }
    }

    #[test]
    fn a_command_is_shown_whole_or_left_to_the_terminal() {
        for (input, is_whole) in [(json!({ "command": "ls > /etc/a" }), true), (json!({}), false)] {
            let dialog = permission(String::new(), &asking("shell", &["ls"], "shell", input));
            assert_eq!([dialog.text == "ls > /etc/a", !dialog.is_partial], [is_whole; 2]);
        }
    }

    #[test]
    fn a_patch_shows_each_file_unless_one_holds_secrets() {
        for (second, is_shown) in [("b.rs", true), (".env", false)] {
            let mut payload = asking("edit", &["a.rs", second], "patch", json!({}));
            payload["data"]["metadata"]["files"] =
                json!([{ "file": "a.rs", "patch": "+pear" }, { "file": second, "patch": "+plum" }]);
            assert_eq!(permission(String::new(), &payload).text.contains("+plum"), is_shown);
        }
    }

    #[test]
    fn a_form_is_filled_in_by_its_keys() {
        let options = json!([{ "label": "Red" }, { "label": "Blue" }]);
        let field = |key, kind| json!({ "key": key, "type": kind, "options": options });
        let fields = [field("q0", "string"), field("q1", "multiselect"), field("q2", "string")];
        let choice =
            |options: &[u32], words: &str| Choice { options: options.into(), words: words.into() };
        let choices = vec![choice(&[1], ""), choice(&[0, 1], ""), choice(&[], "Green")];
        assert_eq!(
            answer(&json!({ "data": { "fields": fields } }), Answer::Chosen(Chosen { choices })),
            Some(json!({ "q0": "Blue", "q1": ["Red", "Blue"], "q2": "Green" }))
        );
    }

    #[test]
    fn only_a_question_that_a_terminal_can_take_is_answered() {
        for (kind, has_terminal, is_it) in
            [("question", true, true), ("question", false, false), ("mcp", true, false)]
        {
            let data = json!({ "metadata": { "kind": kind } });
            let form =
                json!({ "type": "form.created", "has_terminal": has_terminal, "data": data });
            assert_eq!(is_answerable(&form), is_it, "{form}");
        }
    }
}
