//! Every captured payload, each as the first event of a session of its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use vox_rig::{Rig, Run, wait};

use super::{send, shop, stop};
use crate::text;

/// What each is heard as. Every payload that is not listed is silent.
const HEARD: &[(&str, &str)] = &[
    (
        "claude/Notification.agent_needs_input",
        "shop: Auto mode can't check actions in this session and needs your choice.",
    ),
    ("claude/Notification.idle_prompt", "shop is waiting for you."),
    ("claude/Notification.permission_prompt", "shop needs your permission."),
    ("claude/PermissionRequest.AskUserQuestion", "shop asks: Which database? Postgres, or SQLite?"),
    ("claude/PermissionRequest.Bash", "shop wants to create or touch A dot txt."),
    ("claude/PermissionRequest.mcp", "shop wants to use mic speak."),
    ("claude/Stop", "shop: First line. Second line is here. Third paragraph."),
    ("claude/Stop.active", "shop: Spoken."),
    ("claude/Stop.background-MCP-task", "shop: After the tool result."),
    ("claude/Stop.background-monitor", "shop: Idle now."),
    ("claude/StopFailure", "shop has stopped with an error."),
    ("codex/PermissionRequest.mcp", "shop wants to use mic speak."),
    ("codex/Stop", "shop: Steered."),
    ("codex/Stop.active", "shop: Summary."),
];

/// Those that continuous mode adds.
const COMMENTED_ON: &[&str] = &[
    "claude/PreCompact",
    "claude/SessionEnd.other",
    "claude/SessionEnd.prompt_input_exit",
    "claude/SubagentStart",
    "claude/SubagentStop",
    "claude/UserPromptSubmit",
    "claude/UserPromptSubmit.pasted",
    "claude/UserPromptSubmit.slash",
    "codex/SessionEnd.other",
    "codex/UserPromptSubmit",
];

fn words_for_each_payload(rig: &Rig) -> BTreeMap<String, String> {
    for host in ["claude", "codex"] {
        for file in fs_err::read_dir(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(host),
        )
        .unwrap()
        {
            let path = file.unwrap().path();
            let mut payload: Value = serde_json::from_slice(&fs_err::read(&path).unwrap()).unwrap();
            payload["session_id"] =
                format!("{host}/{}", path.file_stem().unwrap().display()).into();
            payload["cwd"] = json!(rig.path("shop"));
            let hook = rig
                .vox(&["hook", "--host", host])
                .env("CLAUDE_CODE_SESSION_ATTENDED", "0")
                .feed(payload.to_string())
                .ok();
            assert!(
                hook.stdout.is_empty() || payload["hook_event_name"] == "PostToolUse",
                "{}",
                path.display()
            );
        }
    }
    words_so_far(rig).into_iter().collect()
}

/// Events are handled in order, so once a last one is in the history, so is all before it.
fn words_so_far(rig: &Rig) -> Vec<(String, String)> {
    stop(rig, "last", "The end.");
    let mut history = wait::for_value("the last event", || {
        Some(rig.history()).filter(|all| all.last().is_some_and(|it| it["session"] == "last"))
    });
    history.pop();
    // Each session has a name of its own, which depends on the order of the files.
    let status = rig.json(&["status"]);
    let name_of = |id: &Value| {
        let session = status["sessions"].as_array().unwrap().iter().find(|it| it["id"] == *id);
        session.map_or("shop", |it| text(&it["name"]))
    };
    let words = |said: &Value| text(&said["text"]).replacen(name_of(&said["session"]), "shop", 1);
    history.iter().map(|said| (text(&said["session"]).into(), words(said))).collect()
}

#[test]
fn only_a_need_or_a_finished_turn_is_heard() {
    let expected: BTreeMap<_, _> =
        HEARD.iter().map(|(name, words)| (name.to_string(), words.to_string())).collect();
    assert_eq!(words_for_each_payload(&shop()), expected);
}

#[test]
fn continuous_mode_adds_prompts_compaction_subagents_and_a_farewell() {
    let rig = shop();
    rig.vox(&["notify", "continuous"]).current_dir(rig.path("shop")).run().ok();
    let heard = words_for_each_payload(&rig);
    let added: Vec<&String> =
        heard.keys().filter(|name| !HEARD.iter().any(|(usual, _)| usual == name)).collect();
    assert_eq!(added, COMMENTED_ON);
}

#[test]
fn runs_of_events_give_one_alert_for_each_need() {
    let rig = shop();
    for (session, names) in [
        (
            "permission",
            &[
                "UserPromptSubmit",
                "PermissionRequest.Bash",
                "Notification.permission_prompt",
                "PostToolUse.Bash",
            ][..],
        ),
        (
            "question",
            &[
                "PermissionRequest.AskUserQuestion",
                "Notification.permission_prompt",
                "Notification.idle_prompt",
                "Notification.idle_prompt",
            ],
        ),
        (
            "subagent",
            &[
                "UserPromptSubmit",
                "SubagentStart",
                "Stop.background-subagent",
                "Notification.idle_prompt",
                "SubagentStop",
                "UserPromptSubmit.task-notification",
                "Stop.active",
            ],
        ),
        (
            "machine",
            &[
                "SessionStart.startup",
                "UserPromptSubmit.task-notification",
                "Stop",
                "Notification.idle_prompt",
            ],
        ),
        (
            "compact",
            &["PreCompact", "SubagentStop.internal", "SessionStart.compact", "PostCompact"],
        ),
    ] {
        names.iter().for_each(|name| drop(send(&rig, session, name, json!({}))));
    }
    send(&rig, "plan", "PermissionRequest.Bash", json!({ "tool_name": "ExitPlanMode" }));
    send(&rig, "limit", "StopFailure", json!({ "error": "rate_limit" }));
    let heard: Vec<String> =
        words_so_far(&rig).iter().map(|(session, words)| format!("{session}> {words}")).collect();
    assert_eq!(
        heard,
        [
            "permission> shop wants to create or touch A dot txt.",
            "question> shop asks: Which database? Postgres, or SQLite?",
            "question> Still waiting. shop asks: Which database? Postgres, or SQLite?",
            "subagent> shop: Spoken.",
            "plan> shop has a plan: touch a dot txt.",
            "limit> shop has stopped: it hit a rate limit.",
        ]
    );
}
