//! `/vox:talk`, typed into Claude Code. It shares the scripted model with the call agent.

use serde_json::json;
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Phone, wait};

use super::{ANSWER, QUESTION, SUMMARY};

const TALK: &str = "mcp__plugin_vox_mic__talk";
const LAST_FACT: &str = "The last fact is that the cart is kept in a cookie.";

/// Returns once the call has begun, with a snapshot of 50 KB.
fn talk(background_after_ms: &str) -> (Terminal, Phone) {
    let mut phone = Phone::with(&[Agent::Pi, Agent::Claude]);
    phone.run(&["install", "--host", "claude"]).ok();
    phone.set("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS", background_after_ms);
    let terminal = Terminal::open(&Agent::Claude.interactive(&phone, &phone.repo));
    terminal.wait_for("for shortcuts");
    let snapshot = format!("{}{LAST_FACT}", "The client retries after each wait.\n".repeat(1400));
    let call = Reply::tool(TALK, json!({ "topic": "retries", "snapshot": snapshot }));
    let status = Reply::tool("mcp__plugin_vox_mic__status", json!({}));
    phone.model.script([call, status, Reply::text("<!-- vox: skip -->")]);
    terminal.enter("/vox:talk retries");
    phone.wait_until_listening_for("a call");
    phone.wait_for_the_users_turn();
    (terminal, phone)
}

/// Holds a call whose result is longer than the host passes on by default, and checks both its ends.
fn converse(phone: &Phone, terminal: &Terminal) {
    let gathered = "- The cart is read again on each attempt.\n".repeat(1400);
    let summary = format!("{SUMMARY}\n## Context Gathered\n{gathered}");
    phone.model.script([ANSWER, &summary, "Shall I cap them?"].map(Reply::text));
    assert_eq!(phone.ask(QUESTION)["heard_text"], ANSWER);
    assert!(phone.model.was_told(LAST_FACT));
    phone.say("Okay, goodbye.");
    terminal.wait_for("Shall I cap them?");
    for words in ["Cap the retries at three", &format!("user: {QUESTION}"), "vox: Goodbye."] {
        assert!(phone.model.was_told(words), "{words}: {:.2000}", phone.model.latest_prompt());
    }
}

#[test]
fn the_result_arrives_whole_in_the_foreground() {
    let (terminal, phone) = talk("0");
    terminal.wait_for("♪ vox: Let's talk about retries");
    let session = phone.json(&["status"])["sessions"][0]["id"].take();
    assert_eq!(phone.json(&["call", "status"])["call"]["session"], session);
    converse(&phone, &terminal);
    terminal.wait_for("♪ call ended");
}

#[test]
fn the_result_arrives_whole_after_the_host_has_backgrounded_the_call() {
    let (terminal, phone) = talk("1500");
    wait::until("the turn to go on without it", || phone.model.requests().len() == 3);
    assert!(phone.model.was_told("background"));
    assert!(phone.model.was_told(r#"\"engine\":\"local\""#), "other tools work meanwhile");
    converse(&phone, &terminal);
}

#[test]
fn escape_hangs_up() {
    let (terminal, phone) = talk("0");
    terminal.press("Escape");
    assert_eq!(phone.ended_call()["ending"], "hung_up");
    phone.mic.wait_until_closed();
    assert!(phone.children_of_conversation().is_empty());
}
