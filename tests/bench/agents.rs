//! What an agent host pays for: each kind of hook, and the MCP server.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use serde_json::json;
use vox_rig::claude;

use crate::report::{Row, Samples};
use crate::stage::{Stage, megabytes};

/// A payload of each event that the plugin hooks.
const PAYLOADS: [&str; 13] = [
    "SessionStart.startup",
    "UserPromptSubmit",
    "PermissionRequest.Bash",
    "Notification.permission_prompt",
    "PostToolUse.Bash",
    "PostToolUseFailure.Bash",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "Interrupt.user",
    "StopFailure",
    "Stop",
    "SessionEnd.other",
];

pub(crate) fn every_hook(stage: &Stage) -> Vec<Row> {
    let repo = stage.enabled_repo("shop");
    let times = PAYLOADS.map(|name| {
        let mut payload = claude::payload(name, &repo);
        payload["session_id"] = "bench".into();
        let payload = payload.to_string();
        Samples::timed(|_| {
            // An attended host's dialog would keep its hook waiting.
            let time = stage.time_to_exit(
                stage.vox(&["hook"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0"),
                &payload,
            );
            // The session shows that the event arrived, and the next should find the daemon at rest.
            let status = stage.json(&["status"]);
            assert_eq!(status["problems"], json!([]));
            assert_eq!(status["sessions"][0].is_null(), name.starts_with("SessionEnd"));
            stage.hush();
            time
        })
    });
    stage.ear.take();
    let empty = Samples::timed(|_| stage.time_to_exit(&mut stage.command("true"), ""));
    let slowest = PAYLOADS.iter().zip(&times).max_by(|a, b| a.1.median().total_cmp(&b.1.median()));
    let (name, slowest) = slowest.expect("a payload");
    let what = format!("The slowest of {} kinds of hook ({name})", PAYLOADS.len());
    vec![
        empty.row("An empty process, start to exit"),
        slowest.at_most(&what, 2.5 * empty.median(), "2.5 times an empty process"),
    ]
}

/// Watches the store's file, as a reader's own start-up would be most of the time.
pub(crate) fn context(stage: &Stage) -> Vec<Row> {
    let mut payload = claude::payload("PostToolUse.Bash", &stage.enabled_repo("shop"));
    let mut hooks = Vec::new();
    let to_be_stored = Samples::timed(|run| {
        let marker = format!("the end of run {run}.");
        payload["tool_response"]["stdout"] = ("a line of output\n".repeat(600) + &marker).into();
        let hook = stage.time_to_exit(&mut stage.vox(&["hook"]), &payload.to_string());
        let exit = Instant::now();
        let holds = |file| fs_err::read_to_string(file).is_ok_and(|text| text.contains(&marker));
        let folder = stage.vox_path("context");
        while !(folder.exists() && stage.vox_files("context").into_iter().any(holds)) {
            assert!(exit.elapsed().as_secs() < 5, "the event was not stored");
        }
        let time = hook + exit.elapsed();
        stage.run(&["context", "show"]).mentions(&marker);
        hooks.push(hook.as_secs_f64() * 1000.0);
        time
    });
    vec![
        Samples::new("ms", hooks).row("A hook with a 10 KB tool result, start to exit"),
        to_be_stored.at_most("From that hook's start to its event in the store", 10.0, "fixed"),
    ]
}

pub(crate) fn mcp(stage: &Stage) -> Vec<Row> {
    let client = json!({ "name": "bench", "version": "0" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let mut memory = Vec::new();
    let to_answer = Samples::timed(|_| {
        let start = Instant::now();
        let server = stage.vox(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = server.expect("vox");
        let mut answers = BufReader::new(server.stdout.take().expect("a pipe")).lines();
        let mut ask = |method: &str, params| {
            let request =
                json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
            writeln!(server.stdin.as_ref().expect("a pipe"), "{request}").expect("a server");
            let answer = answers.next().expect("an answer").expect("text");
            assert!(answer.contains(r#""result""#), "{answer}");
        };
        ask("initialize", hello.clone());
        let time = start.elapsed();
        ask("tools/list", json!({}));
        ask("tools/call", json!({ "name": "status" }));
        memory.push(megabytes(server.id()));
        server.wait().expect("its end");
        time
    });
    vec![
        to_answer.at_most("`vox mcp`, start to first answer", 20.0, "fixed"),
        Samples::new("MB", memory).at_most("`vox mcp`, memory after a call", 15.0, "fixed"),
    ]
}
