//! Copilot's events, as `plugin/shims/copilot.js` passes them on.

use serde_json::{Value, json};
use vox_proto::conversation::{
    Activity, DialogClosed, Ended, Interrupted, Prompted, Started, TurnEnded,
    handle_event_request::Event,
};

use super::{Copilot, dialogs};
use crate::hooks::{Answers, Hooks, Output, Parsed, ShellSession, Stray, clipped, shim, tools};

/// How the prompts begin that Copilot gives itself: for background work, and in autopilot.
const MACHINE_PROMPTS: [&str; 2] =
    ["<system_notification>", "You have not yet marked the task as complete"];

impl Hooks for Copilot {
    fn parse(&self, payload: &Value, _: Option<&str>) -> Option<Parsed> {
        let event = match payload["type"].as_str()? {
            // After /new the last session lives on in the same process, so none is taken over.
            "extension.start" => Event::Started(Started::default()),
            "extension.end" => Event::Ended(Ended { handing_over: false }),
            "prompt" => {
                let prompt = payload["prompt"].as_str()?;
                Event::Prompted(Prompted {
                    by_machine: MACHINE_PROMPTS.iter().any(|start| prompt.starts_with(start)),
                    takes_context: payload["takes_context"] == true,
                })
            }
            "turn.end" => ending(payload),
            "dialog.closed" => Event::DialogClosed(DialogClosed {
                key: dialogs::key(payload),
                ..Default::default()
            }),
            "tool.execution_complete" => {
                let parsed = shim::about(payload, shim::tool_finished())?;
                return Some(Parsed { meaning: tools::finished(payload), ..parsed });
            }
            "session.compaction_start" => Event::Activity(Activity::Compacting.into()),
            "subagent.started" => Event::Activity(Activity::SubagentStarted.into()),
            "subagent.completed" | "subagent.failed" => {
                Event::Activity(Activity::SubagentStopped.into())
            }
            _ => Event::DialogOpened(dialogs::opened(payload)?),
        };
        shim::about(payload, event)
    }

    /// It also runs a repo's hooks for Claude Code, with no reply in them. Claude Code's own have no time.
    fn stray(&self, payload: &Value) -> Option<Stray> {
        let is_ours = std::env::var_os("COPILOT_PROJECT_DIR").is_some()
            && payload["hook_event_name"].is_string()
            && !payload["timestamp"].is_null();
        is_ours.then_some(Stray::Duplicate)
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        let session = ShellSession::named_by("COPILOT_AGENT_SESSION_ID")?;
        Some(ShellSession { pid: pid_in("COPILOT_LOADER_PID"), ..session })
    }

    fn render(&self, output: Output) -> Option<Value> {
        match output {
            Output::Show(line) => Some(json!({ "show": line })),
            other => shim::render(other),
        }
    }

    /// The hook's own parent is the extension.
    fn pid(&self) -> Option<u32> {
        pid_in("COPILOT_EXTENSION_PARENT_PID").or_else(vox_platform::process::parent)
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

fn pid_in(variable: &str) -> Option<u32> {
    std::env::var(variable).ok()?.parse().ok()
}

fn ending(payload: &Value) -> Event {
    let error = &payload["error"];
    if payload["aborted"] == true {
        return Event::Interrupted(Interrupted {});
    }
    if error.is_object() {
        let status = match error["errorType"].as_str() {
            Some("authentication" | "authorization") => Some(401),
            Some("quota") => Some(402),
            Some("rate_limit") => Some(429),
            _ => error["statusCode"].as_u64(),
        };
        return shim::failed(status, error["message"].as_str().unwrap_or_default());
    }
    Event::TurnEnded(TurnEnded {
        reply: payload["reply"].as_str().map(clipped),
        continued: payload["continued"] == true,
        subagents: payload["subagents"].as_u64().unwrap_or(0).try_into().unwrap_or(u32::MAX),
        takes_context: payload["goes_on"] == true,
    })
}
