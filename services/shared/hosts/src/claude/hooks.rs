//! Claude Code's hook payloads, and the replies that it takes. Codex copies both.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_proto::conversation::{
    Activity, DialogOpened, Ended, FailureKind, Interrupted, NotificationKind, Notified, Prompted,
    Started, TurnEnded, TurnFailed, handle_event_request::Event,
};

use super::Claude;
use crate::hooks::{Answers, Hooks, Meaning, Output, Parsed, ShellSession, clipped, tools};

/// How the host wraps a turn that the user did not type.
const MACHINE_PROMPTS: [&str; 2] = ["<task-notification>", "<system-reminder>"];

impl Hooks for Claude {
    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        payload.as_object()?;
        let name = payload["hook_event_name"].as_str().or(named)?.to_lowercase();
        let meaning = match name.as_str() {
            "userpromptsubmit" => {
                let prompt = payload["prompt"].as_str().unwrap_or_default();
                prompt.strip_prefix("/vox:").map_or_else(
                    || Meaning::Event(prompted(prompt)),
                    |line| Meaning::Command(line.into()),
                )
            }
            "posttooluse" | "posttoolusefailure" => tools::finished(payload),
            name => Meaning::Event(event(name, payload)?),
        };
        Some(about(payload, meaning))
    }

    fn render(&self, output: Output) -> Option<Value> {
        Some(match output {
            // On Stop this gives another turn, as a `block` would, but is not shown as a problem.
            Output::Context { after_turn, text } => json!({ "hookSpecificOutput": {
                "hookEventName": if after_turn { "Stop" } else { "UserPromptSubmit" },
                "additionalContext": text,
            }}),
            Output::Show(line) => json!({ "systemMessage": line }),
            Output::Handled(line) => json!({ "continue": false, "stopReason": line }),
            Output::Answer(printed) => printed,
            Output::Wait => return None,
        })
    }

    fn start_folder(&self) -> Option<PathBuf> {
        std::env::var_os("CLAUDE_PROJECT_DIR")
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute())
    }

    /// `claude -p` is `sdk-cli`, and the Agent SDK is `sdk-ts` or `sdk-py`.
    fn is_scripted(&self, _: &Value) -> bool {
        std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|name| name.starts_with("sdk-"))
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        Some(ShellSession { pid: self.pid(), ..ShellSession::named_by("CLAUDE_CODE_SESSION_ID")? })
    }

    fn has_shim(&self) -> bool {
        false
    }

    fn pid(&self) -> Option<u32> {
        std::env::var("CLAUDE_PID").ok()?.parse().ok()
    }

    fn is_back_at_work(&self, state: &Value, since_ms: i64) -> bool {
        state["status"] == "busy"
            && state["statusUpdatedAt"].as_i64().is_some_and(|at| at > since_ms)
    }

    fn answers(&self) -> Option<&dyn Answers> {
        Some(self)
    }
}

pub(crate) fn about(payload: &Value, meaning: Meaning) -> Parsed {
    Parsed {
        session: payload["session_id"].as_str().unwrap_or_default().into(),
        folder: payload["cwd"].as_str().map(Into::into),
        meaning,
    }
}

fn prompted(prompt: &str) -> Event {
    Event::Prompted(Prompted {
        by_machine: MACHINE_PROMPTS.iter().any(|tag| prompt.trim_start().starts_with(tag)),
        takes_context: true,
    })
}

fn event(name: &str, payload: &Value) -> Option<Event> {
    let activity = |activity: Activity| Event::Activity(activity.into());
    Some(match name {
        "sessionstart" => Event::Started(Started {
            takes_over: is_swap(&payload["source"]),
            ..Started::default()
        }),
        "sessionend" => Event::Ended(Ended { handing_over: is_swap(&payload["reason"]) }),
        "interrupt" => Event::Interrupted(Interrupted {}),
        "stop" => Event::TurnEnded(TurnEnded {
            reply: payload["last_assistant_message"].as_str().map(clipped),
            continued: payload["stop_hook_active"] == true,
            subagents: subagents_at_work(payload),
            takes_context: true,
        }),
        "stopfailure" => Event::TurnFailed(TurnFailed {
            kind: failure(payload).into(),
            message: tools::text(&payload["last_assistant_message"]).unwrap_or_default(),
        }),
        "permissionrequest" => Event::DialogOpened(DialogOpened {
            state_file: state_file().unwrap_or_default(),
            ..tools::dialog(payload)
        }),
        "notification" => Event::Notified(notified(payload)?),
        "precompact" => activity(Activity::Compacting),
        // Compaction runs as a subagent that has no type.
        "subagentstart" | "subagentstop" if payload["agent_type"] == "" => return None,
        "subagentstart" => activity(Activity::SubagentStarted),
        "subagentstop" => activity(Activity::SubagentStopped),
        _ => return None,
    })
}

/// No hook tells of a Yes at the keyboard until the tool has finished, but this file does.
fn state_file() -> Option<String> {
    let folder = crate::install::Host::folder(&Claude, &std::env::home_dir()?);
    Some(folder.join(format!("sessions/{}.json", Claude.pid()?)).to_str()?.into())
}

/// The process and its `mic` server go on, under another session's id.
fn is_swap(cause: &Value) -> bool {
    cause == "clear" || cause == "resume"
}

/// Monitors and servers stay listed for as long as the session lasts, and do not count.
fn subagents_at_work(payload: &Value) -> u32 {
    let tasks = payload["background_tasks"].as_array().into_iter().flatten();
    let is_at_work = |task: &&Value| {
        (task["type"] == "subagent" || task["type"] == "workflow")
            && task["status"].as_str().is_none_or(|status| ["running", "pending"].contains(&status))
    };
    tasks.filter(is_at_work).count().try_into().unwrap_or(u32::MAX)
}

fn failure(payload: &Value) -> FailureKind {
    match payload["error"].as_str() {
        Some("rate_limit") => FailureKind::RateLimit,
        Some("billing_error") => FailureKind::Billing,
        Some("authentication_failed") => FailureKind::Auth,
        Some("overloaded") => FailureKind::Overloaded,
        _ => FailureKind::Unspecified,
    }
}

fn notified(payload: &Value) -> Option<Notified> {
    let kind = match payload["notification_type"].as_str() {
        Some("permission_prompt") => NotificationKind::Permission,
        Some("idle_prompt") => NotificationKind::Idle,
        Some("worker_permission_prompt") => NotificationKind::Permission,
        Some("agent_needs_input" | "elicitation_dialog" | "elicitation_url_dialog") => {
            NotificationKind::Unspecified
        }
        None if payload["message"].is_string() => NotificationKind::Unspecified,
        _ => return None,
    };
    Some(Notified {
        kind: kind.into(),
        message: clipped(payload["message"].as_str().unwrap_or_default()),
    })
}
