//! Copilot's dialogs, and the answers that its SDK takes. The shim adds the request's id to each.

use serde_json::{Map, Value, json};
use vox_proto::conversation::{
    Chosen, DialogOpened, Plan, await_answer_response::Answer, dialog_opened::Ask,
};

use super::Copilot;
use crate::hooks::{Answers, Call, labels, reason, shown, tools};

const PERMISSION: &str = "permission.requested";
const FORM: &str = "elicitation.requested";
const QUESTION: &str = "user_input.requested";
const PLAN: &str = "exit_plan_mode.requested";

/// Copilot's tools, by Claude Code's names for them and for their fields.
const TOOLS: [(&str, &str); 7] = [
    ("bash", "Bash"),
    ("powershell", "PowerShell"),
    ("create", "Write"),
    ("edit", "Edit"),
    ("view", "Read"),
    ("web_fetch", "WebFetch"),
    ("web_search", "WebSearch"),
];
const FIELDS: [(&str, &str); 5] = [
    ("path", "file_path"),
    ("file_text", "content"),
    ("old_str", "old_string"),
    ("new_str", "new_string"),
    ("initial_wait", "timeout"),
];

pub(super) fn key(payload: &Value) -> String {
    tools::text(&payload["data"]["requestId"]).unwrap_or_default()
}

pub(super) fn opened(payload: &Value) -> Option<DialogOpened> {
    let data = &payload["data"];
    let asked = match payload["type"].as_str()? {
        PERMISSION => {
            let (tool, input) = as_call(data);
            let dialog = tools::dialog(&json!({ "tool_name": tool, "tool_input": input }));
            return Some(DialogOpened { key: key(payload), ..dialog });
        }
        PLAN => {
            let text = [&data["summary"], &data["planContent"]].map(words).join("\n\n");
            return Some(shown::dialog(key(payload), Ask::Plan(Plan {}), text));
        }
        FORM | QUESTION => questions(data),
        "auto_mode_switch.requested" => {
            json!([{ "question": "It has met a rate limit. Should it switch models?" }])
        }
        "session_limits_exhausted.requested" => {
            json!([{ "question": "It has used up this session's credits. Should it go on?" }])
        }
        _ => return None,
    };
    let ask = Ask::Questions(tools::questions(&asked));
    let options_only = data["allowFreeform"] == false;
    Some(DialogOpened {
        options_only,
        ..shown::dialog(key(payload), ask, shown::questions(&asked))
    })
}

impl Answers for Copilot {
    /// An MCP server's own form may want a secret, so it is left to the terminal.
    fn shows_dialog(&self, payload: &Value) -> bool {
        let data = &payload["data"];
        match payload["type"].as_str() {
            Some(FORM) => data["elicitationSource"].is_null() && fields(data).next().is_some(),
            kind => matches!(kind, Some(PERMISSION | QUESTION | PLAN)),
        }
    }

    fn call(&self, payload: &Value) -> Option<Call> {
        let (request, (tool, input)) =
            (&payload["data"]["permissionRequest"], as_call(&payload["data"]));
        let is_known = TOOLS.iter().any(|(_, known)| *known == tool) || request["kind"] == "mcp";
        let folders = [
            &request["resolvedWorkingDirectory"],
            &request["workingDirectory"],
            &request["commandSegments"][0]["workingDirectory"],
            &payload["cwd"],
        ];
        Call::new(&tool, &input, folders.into_iter().find(|it| it.is_string())?)
            .filter(|_| is_known)
    }

    /// A yes is for this once. It makes no rule, and it never starts autopilot.
    fn printed(&self, payload: &Value, answer: Answer) -> Option<Value> {
        let data = &payload["data"];
        let body = match (payload["type"].as_str()?, answer) {
            (PERMISSION, Answer::Allowed(_)) => json!({ "result": { "kind": "approve-once" } }),
            (PERMISSION, Answer::Denied(denied)) => {
                json!({ "result": { "kind": "reject", "feedback": reason(&denied) } })
            }
            (PLAN, Answer::Allowed(_)) => {
                json!({ "response": { "approved": true, "selectedAction": "interactive" } })
            }
            (PLAN, Answer::Denied(denied)) => {
                json!({ "response": { "approved": false, "feedback": reason(&denied) } })
            }
            (FORM, Answer::Chosen(chosen)) => {
                json!({ "result": { "action": "accept", "content": filled(data, &chosen)? } })
            }
            (FORM, Answer::Denied(_)) => json!({ "result": { "action": "decline" } }),
            (QUESTION, Answer::Chosen(chosen)) => {
                let answer = labels(&questions(data), &chosen)?.first()?.join(", ");
                let is_free = !chosen.choices.first()?.words.is_empty();
                json!({ "response": { "answer": answer, "wasFreeform": is_free } })
            }
            (QUESTION, Answer::Denied(denied)) => {
                json!({ "response": { "answer": reason(&denied), "wasFreeform": true } })
            }
            _ => return None,
        };
        Some(json!({ "answer": body }))
    }
}

/// A permission request as a tool and its input, in Claude Code's terms where it has any.
fn as_call(data: &Value) -> (String, Value) {
    let (request, prompt) = (&data["permissionRequest"], &data["promptRequest"]);
    let (tool, mut input) = match words(&request["kind"]) {
        "shell" => {
            let tool = if request["shellType"] == "powershell" { "PowerShell" } else { "Bash" };
            let (command, description) = (&request["fullCommandText"], &request["intention"]);
            (tool, json!({ "command": command, "description": description }))
        }
        "write" => ("Edit", written(request)),
        "read" => ("Read", json!({ "file_path": request["path"] })),
        "url" => ("WebFetch", json!({ "url": request["url"] })),
        "mcp" => {
            let (server, tool) = (words(&request["serverName"]), words(&request["toolName"]));
            let tool = tool.strip_prefix(&format!("{server}-")).unwrap_or(tool);
            return (format!("mcp__{server}__{tool}"), request["args"].clone());
        }
        "hook" => return renamed(words(&request["toolName"]), &request["toolArgs"]),
        kind => {
            let mut input = request.as_object().cloned().unwrap_or_default();
            input.retain(|name, _| name != "kind" && name != "toolCallId");
            return (kind.replace('-', " "), input.into());
        }
    };
    // Each of these makes a yes cover more, so it is shown and keeps a voice from approving.
    if request["requestSandboxBypass"] == true || request["requestSandboxPermissive"] == true {
        input["dangerouslyDisableSandbox"] = true.into();
    }
    input["sandbox_grant"] = request["sandboxPathGrant"].clone();
    if tool != "Read" && prompt["kind"] == "path" {
        input["outside_paths"] = prompt["paths"].clone();
    }
    (tool.into(), input)
}

/// A diff does not say that a file is deleted or moved, or that there are more.
fn written(request: &Value) -> Value {
    let (file, edits) = (&request["fileName"], request["fileEdits"].as_array());
    let ends =
        |edit: &Value| json!({ "from": edit["before"]["path"], "to": edit["after"]["path"] });
    let stays = |edit: &Value| {
        edit["after"]["path"] == *file
            && (edit["before"].is_null() || edit["before"]["path"] == *file)
    };
    let others = edits.filter(|edits| !edits.iter().all(stays));
    let files = others.map(|edits| Value::from_iter(edits.iter().map(ends)));
    json!({ "file_path": file, "diff": words(&request["diff"]).trim_start(), "files": files })
}

fn renamed(tool: &str, input: &Value) -> (String, Value) {
    let theirs = |names: &[(&str, &'static str)], own: &str| {
        names.iter().find(|(name, _)| *name == own).map(|(_, theirs)| *theirs)
    };
    let Some((tool, fields)) = theirs(&TOOLS, tool).zip(input.as_object()) else {
        return match input {
            Value::String(patch) if tool == "apply_patch" => {
                (tool.into(), json!({ "command": patch }))
            }
            // It is some other tool, whatever it may be called.
            _ => (format!("the tool {tool}"), input.clone()),
        };
    };
    // A model may give a field under both names, and neither may hide the other.
    let name = |own| theirs(&FIELDS, own).filter(|it| !fields.contains_key(*it)).unwrap_or(own);
    let input = fields.iter().map(|(own, value)| (name(own).to_owned(), value.clone()));
    (tool.into(), Value::Object(input.collect()))
}

fn fields(data: &Value) -> impl Iterator<Item = (&String, &Value)> {
    data["requestedSchema"]["properties"].as_object().into_iter().flatten()
}

/// Each option of a form's field, as its label and the value that it stands for.
fn options(field: &Value) -> Vec<(String, Value)> {
    if field["type"] == "boolean" {
        return vec![("Yes".into(), true.into()), ("No".into(), false.into())];
    }
    let field = if field["type"] == "array" { &field["items"] } else { field };
    let listed = |name: &str| field[name].as_array().into_iter().flatten();
    let plain = listed("enum").enumerate().map(|(at, value)| (&field["enumNames"][at], value));
    let titled = listed("oneOf").chain(listed("anyOf")).map(|it| (&it["title"], &it["const"]));
    let option = |(label, value): (&Value, &Value)| {
        (label.as_str().unwrap_or(words(value)).to_owned(), value.clone())
    };
    plain.chain(titled).map(option).collect()
}

/// In Claude Code's form.
fn questions(data: &Value) -> Value {
    let (message, count) = (words(&data["message"]), fields(data).count());
    if count == 0 {
        let choices = data["choices"].as_array().into_iter().flatten();
        let options = Value::from_iter(choices.map(|it| json!({ "label": it })));
        return json!([{ "question": data["question"].as_str().unwrap_or(message), "options": options }]);
    }
    let question = |(at, (name, field)): (usize, (&String, &Value))| {
        let title = field["title"].as_str().or(field["description"].as_str()).unwrap_or(name);
        let text = match (count, at) {
            (1, _) => message.to_owned(),
            (_, 0) => format!("{message} {title}"),
            _ => title.to_owned(),
        };
        let options = options(field).into_iter().map(|(label, _)| json!({ "label": label }));
        let options = Value::from_iter(options);
        json!({ "question": text, "options": options, "multiSelect": field["type"] == "array" })
    };
    fields(data).enumerate().map(question).collect()
}

/// Any field of the agent's own form also takes the user's own words.
fn filled(data: &Value, chosen: &Chosen) -> Option<Map<String, Value>> {
    (fields(data).count() == chosen.choices.len()).then_some(())?;
    let mut content = Map::new();
    for ((name, field), choice) in fields(data).zip(&chosen.choices) {
        let all = options(field);
        let picked = choice.options.iter().map(|at| Some(all.get(*at as usize)?.1.clone()));
        let values: Vec<Value> = match choice.words.as_str() {
            "" => picked.collect::<Option<_>>()?,
            words => vec![words.into()],
        };
        let value = if field["type"] == "array" { values.into() } else { values.first()?.clone() };
        content.insert(name.clone(), value);
    }
    Some(content)
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::{Allowed, Choice};

    use super::*;

    #[test]
    fn a_voice_approves_only_what_is_told_whole() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("a.txt");
        let shell = |extra: &str| json!({ "kind": "shell", "fullCommandText": "ls", extra: true });
        let write = |edit| json!({ "kind": "write", "fileName": file, "diff": "\n@@\n+a", "fileEdits": [edit] });
        let hook = |tool, input| json!({ "kind": "hook", "toolName": tool, "toolArgs": input });
        for (request, shown, is_whole) in [
            (shell("canOfferSessionApproval"), "ls", true),
            (shell("requestSandboxBypass"), "dangerouslyDisableSandbox", false),
            (shell("sandboxPathGrant"), "sandbox_grant", false),
            (write(json!({ "after": { "path": file } })), "+a", true),
            (write(json!({ "before": { "path": file } })), r#""to":null"#, false),
            (hook("bash", json!({ "command": "ls", "initial_wait": 5 })), "ls", true),
            (hook("bash", json!({ "command": "ls", "detach": true })), "detach: true", false),
            (hook("create", json!({ "path": file, "file_text": "b" })), "+b", true),
            (hook("create", json!({ "path": "/etc/a", "file_path": file })), "/etc/a", false),
            (hook("Bash", json!({ "command": "ls" })), "the tool Bash", false),
            (
                json!({ "kind": "mcp", "serverName": "db", "toolName": "db-drop", "args": {} }),
                "db__drop",
                true,
            ),
            (
                json!({ "kind": "extension-env-access", "extensionName": "a" }),
                "extensionName",
                false,
            ),
        ] {
            let payload = json!({ "type": PERMISSION, "cwd": root.path(), "data": { "permissionRequest": request } });
            let text = opened(&payload).unwrap().text;
            assert!(text.contains(shown), "{text}");
            let effect = Copilot.call(&payload).and_then(|call| call.effect(root.path()));
            assert_eq!(effect.is_some(), is_whole, "{request}");
        }
    }

    #[test]
    fn a_form_is_filled_with_values_and_not_with_labels() {
        let schema = json!({ "properties": {
            "db": { "type": "string", "title": "Which one?", "oneOf": [{ "const": "pg", "title": "Postgres" }] },
            "seed": { "type": "boolean" },
            "parts": { "type": "array", "items": { "enum": ["a", "b"] } },
            "name": { "type": "string" },
        }});
        let mut payload =
            json!({ "type": FORM, "data": { "message": "Set up.", "requestedSchema": schema } });
        assert!(
            opened(&payload)
                .unwrap()
                .text
                .starts_with("Set up. Which one?\n1. Postgres\nseed\n1. Yes")
        );
        let choice =
            |options: &[u32], words: &str| Choice { options: options.into(), words: words.into() };
        let choices =
            vec![choice(&[0], ""), choice(&[1], ""), choice(&[0, 1], ""), choice(&[], "shop")];
        let printed = Copilot.printed(&payload, Answer::Chosen(Chosen { choices })).unwrap();
        assert_eq!(
            printed["answer"]["result"]["content"],
            json!({ "db": "pg", "seed": false, "parts": ["a", "b"], "name": "shop" })
        );
        assert_eq!(Copilot.printed(&payload, Answer::Allowed(Allowed::default())), None);

        assert!(Copilot.shows_dialog(&payload));
        payload["data"]["elicitationSource"] = "some-server".into();
        assert!(!Copilot.shows_dialog(&payload));
    }
}
