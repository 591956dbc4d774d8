//! Gemini CLI's hook payloads.

use serde_json::{Value, json};
use vox_proto::conversation::{
    DialogOpened, NotificationKind, Notified, Prompted, TurnEnded, handle_event_request::Event,
};

use super::follower::Onlooker;
use super::{Gemini, process, transcript};
use crate::claude::{self, Claude};
use crate::hooks::follower::Follower;
use crate::hooks::{Hooks, Meaning, Output, Parsed, ShellSession, blocking, clipped, shim, tools};

/// What follows this in a prompt is the files that it names with `@`.
const INCLUDED_FILES: &str = "\n--- Content from referenced files ---";
const NO_REPLY: &str = "[no response text]";

impl Hooks for Gemini {
    fn translate(&self, payload: Value) -> Value {
        let Value::Object(mut fields) = payload else { return payload };
        if let Some(Value::String(prompt)) = fields.get_mut("prompt") {
            prompt.truncate(prompt.find(INCLUDED_FILES).unwrap_or(prompt.len()));
        }
        if let Some(response) = fields.remove("tool_response") {
            // What the model gets is wrapped in tags, and what a shell shows is a grid of cells.
            let shown =
                Some(&response["returnDisplay"]).filter(|_| fields.contains_key("mcp_context"));
            fields.insert("tool_response".into(), shown.unwrap_or(&response["llmContent"]).clone());
            fields.insert("error".into(), response["error"]["message"].clone());
        }
        if let Some(server) = fields.get("mcp_context") {
            let name = mcp_name(&server["server_name"], &server["tool_name"], "__");
            fields.insert("tool_name".into(), name.into());
        }
        fields.into()
    }

    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        let event = match payload["hook_event_name"].as_str().or(named)? {
            "SessionStart" | "SessionEnd" => return Claude.parse(payload, named),
            "AfterTool" => return Some(claude::hooks::about(payload, tools::finished(payload))),
            "BeforeAgent" if blocking::is_from_user(&payload["prompt"]) => {
                Event::Prompted(Prompted { by_machine: false, takes_context: true })
            }
            "AfterAgent" => self.ending(payload),
            "Notification" if payload["notification_type"] == "ToolPermission" => {
                Event::DialogOpened(dialog(payload))
            }
            _ => return None,
        };
        Some(claude::hooks::about(payload, Meaning::Event(event)))
    }

    fn render(&self, output: Output) -> Option<Value> {
        blocking::render(output, "BeforeAgent")
    }

    fn is_scripted(&self, _: &Value) -> bool {
        self.pid().is_some_and(process::is_headless)
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        std::env::var_os("GEMINI_CLI")?;
        Some(ShellSession { id: String::new(), pid: Some(process::above()?) })
    }

    /// On Windows the parent is a shell that ends with the hook.
    fn pid(&self) -> Option<u32> {
        vox_platform::process::parent().filter(|_| !cfg!(windows))
    }

    fn has_shim(&self) -> bool {
        false
    }

    fn takes_replies(&self) -> bool {
        false
    }

    /// It makes `structuredContent` of the text where there is none, and then checks that.
    fn wants_an_object(&self, client: &str) -> bool {
        client == "gemini-cli-mcp-client"
    }

    fn follower(&self, is_scripted: bool) -> Option<Box<dyn Follower>> {
        (!cfg!(windows) && !is_scripted).then(|| Box::new(Onlooker::default()) as _)
    }
}

impl Gemini {
    /// The hook is the same for a turn that has failed, whose error is written down only afterwards.
    fn ending(&self, payload: &Value) -> Event {
        // This holds all that was said between the turn's tools too.
        let whole = payload["prompt_response"].as_str().filter(|it| *it != NO_REPLY);
        let reply = match transcript::last_reply(payload) {
            Some(None) if self.follower(self.is_scripted(payload)).is_none() => {
                return shim::failed(None, "");
            }
            Some(None) => {
                let kind = NotificationKind::Idle.into();
                return Event::Notified(Notified { kind, message: String::new() });
            }
            // The transcript says where the last reply begins, but has lost its comments.
            Some(Some(last)) => whole.map(|whole| {
                let start = whole.rfind(last.trim()).filter(|_| !last.trim().is_empty());
                &whole[start.unwrap_or(0)..]
            }),
            None => whole,
        };
        Event::TurnEnded(TurnEnded {
            reply: reply.map(clipped),
            continued: payload["stop_hook_active"] == true,
            subagents: 0,
            takes_context: true,
        })
    }
}

fn mcp_name(server: &Value, tool: &Value, joint: &str) -> String {
    ["mcp", server.as_str().unwrap_or_default(), tool.as_str().unwrap_or_default()].join(joint)
}

/// It has no id, so its key is its time.
fn dialog(payload: &Value) -> DialogOpened {
    let details = &payload["details"];
    let given = |tool: &str| transcript::waiting_input(payload, tool);
    let (tool, input) = match details["type"].as_str().unwrap_or_default() {
        "exec" => ("Bash".into(), json!({ "command": details["command"] })),
        "edit" => (
            "Edit".into(),
            json!({ "file_path": details["filePath"], "diff": details["fileDiff"] }),
        ),
        "mcp" => {
            let name = |joint| mcp_name(&details["serverName"], &details["toolName"], joint);
            (name("__"), given(&name("_")).unwrap_or_else(|| json!({})))
        }
        "info" if details["urls"][0].is_string() => {
            let input = json!({ "url": details["urls"][0], "prompt": details["prompt"] });
            ("WebFetch".into(), input)
        }
        "ask_user" => ("AskUserQuestion".into(), given("ask_user").unwrap_or_default()),
        "exit_plan_mode" => ("ExitPlanMode".into(), given("exit_plan_mode").unwrap_or_default()),
        _ => {
            let title = tools::text(&details["title"]).unwrap_or_else(|| "a tool".into());
            (title.trim_start_matches("Confirm ").into(), details["prompt"].clone())
        }
    };
    let key = tools::text(&payload["timestamp"]).unwrap_or_default();
    DialogOpened { key, ..tools::dialog(&json!({ "tool_name": tool, "tool_input": input })) }
}
