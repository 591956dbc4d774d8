//! What Codex's daemon asks its clients, as dialogs, and the results that answer it.

use std::path::Path;

use serde_json::{Map, Value, json};
use vox_proto::conversation::{
    DialogOpened, FailureKind, TurnFailed, await_answer_response::Answer,
    handle_event_request::Event,
};

use crate::hooks::server::Step;
use crate::hooks::{Call, labels, shim, tools};

const COMMAND: &str = "item/commandExecution/requestApproval";
const FILES: &str = "item/fileChange/requestApproval";
const ACCESS: &str = "item/permissions/requestApproval";
const QUESTIONS: &str = "item/tool/requestUserInput";
const FORM: &str = "mcpServer/elicitation/request";

/// The model may name any program as its shell, so only these go unsaid.
const SHELL_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

/// `None` for a request that is not for the user. `changes` are those of its item, if it has any.
pub(super) fn dialog(request: &Value, changes: Option<&Value>, folder: &str) -> Option<Step> {
    let (asked, key) = (&request["params"], request["id"].to_string());
    let opened = |tool: &str, input: &Value| {
        let payload = json!({ "tool_name": tool, "tool_input": input });
        DialogOpened { key: key.clone(), ..tools::dialog(&payload) }
    };
    Some(match request["method"].as_str()? {
        COMMAND => {
            let mut input = json!({ "command": asked["command"].as_str().map(script) });
            for (field, usual) in [
                ("kind", "command"),
                ("environmentId", "local"),
                ("additionalPermissions", ""),
                ("networkApprovalContext", ""),
            ] {
                if asked[field] != usual && !asked[field].is_null() {
                    input[field] = asked[field].clone();
                }
            }
            let call = Call::new("Bash", &input, &asked["cwd"]);
            input["folder"] = json!(Some(&asked["cwd"]).filter(|it| *it != folder));
            Step::Dialog(opened("Bash", &input), call)
        }
        FILES => {
            let changes = changes.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            let diff: String = changes.iter().map(patch).collect();
            let only = changes.first().filter(|_| changes.len() == 1);
            let input = json!({
                "file_path": only.map(|it| &it["path"]), "diff": diff, "grantRoot": asked["grantRoot"],
            });
            let is_an_edit = only.is_some_and(|it| {
                it["kind"]["type"] != "delete" && it["kind"]["move_path"].is_null()
            });
            let call = Call::new("apply_patch", &input, &json!(folder)).filter(|_| is_an_edit);
            let dialog = opened("apply_patch", &input);
            Step::Dialog(
                DialogOpened { is_partial: dialog.is_partial || diff.is_empty(), ..dialog },
                call,
            )
        }
        ACCESS => Step::Dialog(opened("more access", &asked["permissions"]), None),
        QUESTIONS => {
            let dialog = opened("request_user_input", asked);
            // A secret is typed where nothing else sees it.
            if asked["questions"].as_array()?.iter().any(|it| it["isSecret"] == true) {
                return Some(Step::Event(Event::DialogOpened(dialog)));
            }
            Step::Dialog(dialog, None)
        }
        FORM if asked["_meta"]["codex_approval_kind"] == "mcp_tool_call" => {
            let name = |it: &Value| it.as_str().unwrap_or_default().to_owned();
            let tool = format!(
                "mcp__{}__{}",
                name(&asked["serverName"]),
                name(&asked["_meta"]["tool_name"])
            );
            let input = &asked["_meta"]["tool_params"];
            Step::Dialog(opened(&tool, input), Call::new(&tool, input, &json!(folder)))
        }
        FORM => {
            let input = json!({ "questions": [{ "question": asked["message"] }] });
            Step::Event(Event::DialogOpened(opened("request_user_input", &input)))
        }
        _ => return None,
    })
}

/// What the model wrote, out of `/bin/bash -lc '…'`.
fn script(command: &str) -> String {
    let is_a_shell = |program: &Path| {
        SHELL_FOLDERS.iter().any(|folder| {
            ["bash", "zsh", "sh"].iter().any(|it| program == Path::new(folder).join(it))
        })
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script])
            if is_a_shell(shell.as_ref()) && (flag == "-lc" || flag == "-c") =>
        {
            script.clone()
        }
        _ => command.into(),
    }
}

/// A whole file comes as its text, and any other change as a diff.
fn patch(change: &Value) -> String {
    let [path, diff] = ["path", "diff"].map(|it| change[it].as_str().unwrap_or_default());
    let (verb, mark) = match change["kind"]["type"].as_str() {
        Some("add") => ("Add", "+"),
        Some("delete") => ("Delete", "-"),
        _ => ("Update", ""),
    };
    let moved = change["kind"]["move_path"].as_str().map(|to| format!("*** Move to File: {to}\n"));
    let lines = diff.split_terminator('\n').map(|line| format!("{mark}{line}\n"));
    [format!("*** {verb} File: {path}\n")].into_iter().chain(moved).chain(lines).collect()
}

/// It never allows more than the one request.
pub(super) fn result(request: &Value, answer: &Answer) -> Option<Value> {
    let (asked, is_allowed) = (&request["params"], matches!(answer, Answer::Allowed(_)));
    let decision = if is_allowed { "accept" } else { "decline" };
    Some(match (request["method"].as_str()?, answer) {
        (QUESTIONS, Answer::Chosen(chosen)) => {
            let pairs =
                asked["questions"].as_array()?.iter().zip(labels(&asked["questions"], chosen)?);
            let answers: Option<Map<String, Value>> = pairs
                .map(|(it, labels)| Some((it["id"].as_str()?.into(), json!({ "answers": labels }))))
                .collect();
            json!({ "answers": answers? })
        }
        (QUESTIONS, _) | (_, Answer::Chosen(_)) => return None,
        (ACCESS, _) if is_allowed => {
            json!({ "permissions": asked["permissions"], "scope": "turn" })
        }
        (ACCESS, _) => json!({ "permissions": {} }),
        (FORM, _) => json!({ "action": decision, "content": is_allowed.then(Map::new) }),
        _ => json!({ "decision": decision }),
    })
}

/// Of a turn's `error`.
pub(super) fn failure(error: &Value) -> Event {
    let (cause, message) =
        (&error["codexErrorInfo"], error["message"].as_str().unwrap_or_default());
    let kind = match cause.as_str().unwrap_or_default() {
        "usageLimitExceeded" | "rateLimitExceeded" => FailureKind::RateLimit,
        name if name.ends_with("SpendLimitExceeded") => FailureKind::Billing,
        "unauthorized" => FailureKind::Auth,
        "serverOverloaded" | "internalServerError" => FailureKind::Overloaded,
        _ => {
            let mut details = cause.as_object().into_iter().flat_map(Map::values);
            let told = || message.strip_prefix("unexpected status ")?.get(..3)?.parse().ok();
            return shim::failed(
                details.find_map(|it| it["httpStatusCode"].as_u64()).or_else(told),
                message,
            );
        }
    };
    Event::TurnFailed(TurnFailed { kind: kind.into(), message: tools::head(message) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_a_request_asks_is_shown() {
        let moved = json!([{ "path": "/shop/a", "kind": { "type": "update", "move_path": "/b" }, "diff": "-x" }]);
        for (method, asked, changes, text, has_call) in [
            (
                COMMAND,
                json!({ "command": "/bin/bash -lc 'ls -l'", "cwd": "/shop" }),
                None,
                "ls -l",
                true,
            ),
            (
                COMMAND,
                json!({ "command": "./bash -c ls", "cwd": "/shop" }),
                None,
                "./bash -c ls",
                true,
            ),
            (COMMAND, json!({ "command": "ls", "cwd": "/" }), None, "ls\nfolder: \"/\"", true),
            (
                COMMAND,
                json!({ "command": "ls", "environmentId": "far" }),
                None,
                "ls\nenvironmentId: \"far\"\n",
                false,
            ),
            (
                FILES,
                json!({}),
                Some(&moved),
                "/shop/a\n*** Update File: /shop/a\n*** Move to File: /b\n-x",
                false,
            ),
            (FILES, json!({}), None, "", false),
        ] {
            let request = json!({ "id": 1, "method": method, "params": asked });
            let Some(Step::Dialog(shown, call)) = dialog(&request, changes, "/shop") else {
                panic!("{text}")
            };
            assert_eq!((&*shown.text, call.is_some()), (text.trim_end(), has_call));
            assert_eq!(shown.is_partial, text.is_empty());
        }
        assert_eq!(dialog(&json!({ "id": 1, "method": "item/tool/call" }), None, "/shop"), None);
    }
}
