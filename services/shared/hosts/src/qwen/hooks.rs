//! Where Qwen Code's hooks differ from Claude Code's.

use std::path::Path;

use serde_json::Value;
use vox_proto::conversation::{
    FailureKind, NotificationKind, Notified, Prompted, TurnFailed, handle_event_request::Event,
};

use super::follower::DualOutput;
use super::{Qwen, RUN_VARIABLE, launch};
use crate::claude::{self, Claude};
use crate::hooks::follower::{Follower, SideFiles};
use crate::hooks::{Hooks, Meaning, Output, Parsed, ShellSession, blocking, tools};
use crate::install::{Host, json};

impl Hooks for Qwen {
    fn translate(&self, mut payload: Value) -> Value {
        if let Some(response) = payload.get_mut("tool_response").filter(|it| it.is_object()) {
            *response = response["llmContent"].take();
        }
        payload
    }

    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        let event = match payload["hook_event_name"].as_str().or(named)? {
            "UserPromptSubmit" if payload["agent_id"].is_string() => return None,
            "UserPromptSubmit" if !blocking::is_from_user(&payload["prompt"]) => return None,
            "UserPromptSubmit" => {
                Event::Prompted(Prompted { by_machine: false, takes_context: true })
            }
            // It comes at the end of every turn, and only a follower can tell what that means.
            "Notification" if payload["notification_type"] == "idle_prompt" => {
                let kind = NotificationKind::Idle.into();
                self.follower(false)
                    .map(|_| Event::Notified(Notified { kind, message: String::new() }))?
            }
            "StopFailure" if payload["error"] == "server_error" => Event::TurnFailed(TurnFailed {
                kind: FailureKind::Overloaded.into(),
                message: tools::text(&payload["error_details"]).unwrap_or_default(),
            }),
            "PermissionRequest" => return None,
            _ => {
                let mut parsed = Claude.parse(payload, named)?;
                if let Meaning::Event(Event::TurnEnded(turn)) = &mut parsed.meaning {
                    turn.subagents = subagents_at_work(payload);
                }
                return Some(parsed);
            }
        };
        Some(claude::hooks::about(payload, Meaning::Event(event)))
    }

    fn render(&self, output: Output) -> Option<Value> {
        blocking::render(output, "UserPromptSubmit")
    }

    /// A session does not always register itself before its first hook.
    fn is_scripted(&self, payload: &Value) -> bool {
        self.pid().is_some_and(|pid| !is_in_a_terminal(pid))
            && payload["hook_event_name"] != "SessionStart"
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        ShellSession::named_by("QWEN_CODE_SESSION_ID")
    }

    /// On Windows the parent is a shell that ends with the hook.
    fn pid(&self) -> Option<u32> {
        let parent = vox_platform::process::parent().filter(|_| !cfg!(windows))?;
        // The hook of a failure has a go-between, so that it can outlast Qwen.
        let mut near = vox_platform::process::ancestors_of(std::process::id()).into_iter().take(2);
        Some(near.find(|pid| is_in_a_terminal(*pid)).unwrap_or(parent))
    }

    fn has_shim(&self) -> bool {
        false
    }

    fn takes_replies(&self) -> bool {
        false
    }

    fn follower(&self, _: bool) -> Option<Box<dyn Follower>> {
        let is_launched = std::env::var_os(launch::FILES_VARIABLE).is_some();
        (!cfg!(windows)).then(|| Box::new(DualOutput::new(is_launched)) as _)
    }

    fn side_files(&self, vox_home: &Path) -> Option<SideFiles> {
        if let Some(folder) = std::env::var_os(launch::FILES_VARIABLE) {
            return Some(launch::side_files(folder.as_ref()));
        }
        // Where it is unset, Qwen leaves the variable's own name in the paths, and sessions share them.
        // So those are only removed, and the follower is given names that nothing writes.
        let run = std::env::var(RUN_VARIABLE).ok().filter(|it| it.parse::<u32>().is_ok());
        Some(super::side_files(vox_home, &run.unwrap_or_else(|| "unknown".into())))
    }
}

/// By Qwen's own register of its sessions.
fn is_in_a_terminal(pid: u32) -> bool {
    let folder = Qwen.folder(&std::env::home_dir().unwrap_or_default());
    json::peek(&folder.join(format!("sessions/{pid}.json")))["kind"] == "tui"
}

fn subagents_at_work(payload: &Value) -> u32 {
    let tasks = payload["background_tasks"].as_array().into_iter().flatten();
    tasks.filter(|task| task["status"] == "running").count().try_into().unwrap_or(u32::MAX)
}
