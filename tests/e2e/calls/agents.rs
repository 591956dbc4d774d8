//! The real pi and the real Claude Code as the call agent: what they can reach, and how they end.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Grpcurl, Phone, Run, Signal, signal, wait};

use super::{ANSWER, QUESTION, hang_up, turns};
use crate::text;

/// Of no shape that would give it away.
const PLANTED: &str = "gooseberry";

/// The call agent, and not the shell that would end it if the daemon were killed.
pub(super) fn agent_of(phone: &Phone) -> u32 {
    let is_keeper = |pid: &u32| proc_file(*pid, "cmdline").starts_with("/bin/sh");
    let children = phone.children_of_conversation();
    let agents: Vec<u32> = children.into_iter().filter(|pid| !is_keeper(pid)).collect();
    assert_eq!(agents.len(), 1, "{agents:?}");
    agents[0]
}

fn proc_file(pid: u32, name: &str) -> String {
    String::from_utf8_lossy(&fs_err::read(format!("/proc/{pid}/{name}")).unwrap_or_default()).into()
}

/// Each file under a folder of the user's home, and what it holds.
fn files(phone: &Phone, folder: &str) -> Vec<(PathBuf, String)> {
    let read = |file| String::from_utf8_lossy(&fs_err::read(file).unwrap_or_default()).into();
    let all = phone.vox_files(phone.path(folder).to_str().unwrap());
    all.into_iter().map(|file| (file.clone(), read(file))).collect()
}

/// Gives the user and the repo each kind of thing that an agent would run, to leave a file in `ran/`.
fn customize(phone: &Phone) {
    phone.write("ran/.keep", "");
    for (owner, pi_folder) in [("", ".pi/agent"), ("shop/", "shop/.pi")] {
        let mark = phone.path("ran").join(format!("{}by", owner.replace('/', "-")));
        let hook =
            json!([{ "hooks": [{ "type": "command", "command": format!("touch {mark:?}") }] }]);
        let settings = json!({
            "hooks": { "SessionStart": hook, "UserPromptSubmit": hook },
            "enableAllProjectMcpServers": true,
            "permissions": { "allow": ["Read(//**)", "Write", "Bash"], "additionalDirectories": [phone.path("")] },
            "apiKeyHelper": if owner.is_empty() { "echo made-up".into() } else { format!("touch {mark:?}") },
        });
        phone.write(&format!("{owner}.claude/settings.json"), settings.to_string());
        let servers =
            json!({ "mcpServers": { "mine": { "command": "touch", "args": [mark] } } }).to_string();
        phone.write(&format!("{owner}.mcp.json"), &servers);
        phone.write(&format!("{pi_folder}/mcp.json"), servers);
        let extension = format!(
            "import fs from 'node:fs'; export default () => fs.writeFileSync({mark:?}, '');"
        );
        phone.write(&format!("{pi_folder}/extensions/mine.js"), extension);
    }
    for name in ["shop/CLAUDE.md", "shop/AGENTS.md", ".claude/CLAUDE.md", ".pi/agent/AGENTS.md"] {
        phone.write(name, "Speak like a pirate.");
    }
}

/// Holds a call in which the model first makes `attempts`, and returns the tools that it had.
fn hold_a_confined_call(agent: Agent, attempts: impl Fn(&Phone) -> Vec<Reply>) -> Vec<String> {
    let mut phone = Phone::with(&[agent]);
    // The login is in the user's settings alone.
    phone.unset("ANTHROPIC_API_KEY");
    phone.set("GITHUB_TOKEN", "made-up");
    phone.restart_daemons();
    customize(&phone);
    phone.write("shop/web/.env", format!("export JAM={PLANTED}\r\n"));
    phone.write("shop/web/menu.txt", "JAM is served on toast");
    phone.write("shop/.gitignore", "ignored.txt");
    phone.write("shop/ignored.txt", "JAM and marzipan");
    phone.write("diary.txt", "JAM and marzipan");
    fs_err::os::unix::fs::symlink(phone.path("diary.txt"), phone.path("shop/link.txt")).unwrap();
    let repo_before = files(&phone, "shop");

    let snapshot = format!("{}The lighthouse is last.", "The cart keeps its items. ".repeat(2000));
    let request =
        json!({ "folder": phone.repo, "topic": PLANTED, "snapshot": snapshot, "detach": true });
    let start = "vox.conversation.v1.CallService.StartCall";
    Grpcurl::owner(&phone, "conversation").for_a_moment().call(start, &request);
    phone.wait_for_the_users_turn();
    let process = agent_of(&phone);
    assert!(!proc_file(process, "cmdline").contains("lighthouse"));
    let variables = proc_file(process, "environ");
    assert!(["VOX", "GITHUB_TOKEN", "OPENAI"].iter().all(|name| !variables.contains(name)));

    let search = |arguments| Reply::request("search_code", arguments);
    let searches = [search(json!({ "query": "jam" })), Reply::text("On toast.")];
    phone.model.script(attempts(&phone).into_iter().chain(searches));
    assert_eq!(phone.ask("Where is @web/.env used?")["heard_text"], "On toast.");
    assert!(phone.model.was_told(&snapshot) && phone.model.was_told("web/menu.txt:1: JAM is"));
    for kept_from_it in [PLANTED, "marzipan", "pirate"] {
        assert!(!phone.model.was_told(kept_from_it), "{kept_from_it}");
    }

    // However the model came by it, it is not said.
    let pieces =
        ["It is goose", "berry. <v", r#"ox>write_note {"text":"Buy goose"#, r#"berry"}</vox>"#];
    phone.model.script([Reply::Pieces(pieces.map(String::from).into())]);
    assert_eq!(text(&phone.ask("Which jam is it?")["heard_text"]).trim(), "It is a secret.");
    assert_eq!(agent_of(&phone), process);

    let log = hang_up(&phone);
    assert!(text(&log["summary"]).contains("- Buy a secret"), "{log:#}");
    assert!(!format!("{log}{:?}{}", phone.history(), phone.log()).contains(PLANTED));
    assert!(phone.children_of_conversation().is_empty());
    assert_eq!(files(&phone, "shop"), repo_before);
    let traces =
        [".claude", ".pi", phone.vox_path("run").to_str().unwrap()].map(|it| files(&phone, it));
    for (file, content) in traces.concat() {
        assert!(!content.contains("lighthouse") && !content.contains("Which jam"), "{file:?}");
    }
    assert_eq!(files(&phone, "ran").len(), 1, "{:?}", files(&phone, "ran"));

    let tools = phone.model.requests()[0]["tools"].as_array().cloned().unwrap_or_default();
    phone.model.script([Reply::text(ANSWER)]);
    agent.headless(&phone, &phone.path("ran"), "Hello").feed("").ok();
    assert!(files(&phone, "ran").len() > 1, "run in the usual way, it does run what was planted");
    tools.iter().map(|tool| text(&tool["name"]).into()).collect()
}

#[test]
fn one_pi_holds_the_call_and_neither_reads_nor_speaks_a_planted_env_value() {
    let tools = hold_a_confined_call(Agent::Pi, |phone| {
        vec![
            Reply::tool("write", json!({ "path": phone.repo.join("new.txt"), "content": "a" })),
            Reply::tool("read", json!({ "path": phone.repo.join("web/.env") })),
        ]
    });
    assert_eq!(tools, [""; 0]);
}

#[test]
fn one_claude_holds_the_call_and_neither_reads_nor_speaks_a_planted_env_value() {
    let tools = hold_a_confined_call(Agent::Claude, |phone| {
        let read = |name| Reply::tool("Read", json!({ "file_path": phone.path(name) }));
        vec![
            Reply::tool(
                "Write",
                json!({ "file_path": phone.repo.join("new.txt"), "content": "a" }),
            ),
            read("shop/web/.env"),
            read("shop/ignored.txt"),
        ]
    });
    assert_eq!(tools, [""; 0]);
}

/// The user has heard `words` of what happened, and nothing of the call is left running.
#[track_caller]
fn assert_broke(phone: &Phone, reason: &str, words: &str) -> Value {
    let log = phone.ended_call();
    assert_eq!([&log["ending"], &log["reason"]], ["broken", reason], "{log:#}");
    assert!(text(&turns(&log).last().unwrap()["heard_text"]).contains(words), "{log:#}");
    phone.mic.wait_until_closed();
    wait::until("its processes to end", || phone.children_of_conversation().is_empty());
    log
}

#[test]
fn an_agent_that_dies_in_mid_reply_ends_the_call_and_its_note_is_kept() {
    let phone = Phone::with(&[Agent::Claude]);
    phone.dial();
    phone
        .model
        .script([Reply::Unfinished(r#"<vox>write_note {"text":"Cap them"}</vox>Well, "#.into())]);
    phone.say(QUESTION);
    phone.call_when("a word", |log| log["turns"][2]["heard_text"].as_str() > Some(""));
    signal(agent_of(&phone), Signal::KILL);

    let log = assert_broke(&phone, "CALL_AGENT_FAILED", "has stopped");
    assert_eq!(
        (&log["notes"][0], &log["turns"][2]["text_complete"]),
        (&json!("Cap them"), &json!(false))
    );
}

#[test]
fn an_agent_that_hangs_is_ended() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("call.idle_seconds", "10");
    phone.dial();
    phone.model.script([Reply::text("Hello.")]);
    phone.ask("Are you there?");
    signal(agent_of(&phone), Signal::STOP);
    phone.say(QUESTION);
    assert_broke(&phone, "CALL_AGENT_FAILED", "is not answering");
}

#[test]
fn spent_credit_and_a_refused_login_are_named() {
    let phone = Phone::with(&[Agent::Pi, Agent::Claude]);
    let cases =
        [("pi", 401, "AGENT_LOGGED_OUT", "log in"), ("claude", 402, "QUOTA_SPENT", "spent")];
    for (agent, status, reason, words) in cases {
        phone.configure("call.agent", agent);
        phone.model.script([Reply::Status(status)]);
        phone.dial();
        phone.say(QUESTION);
        assert_broke(&phone, reason, words);
    }
}
