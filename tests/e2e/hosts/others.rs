//! Codex, opencode and pi get the same policy through their own events.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Run, built};

use super::{ASKED, Desk, QUESTION};
use crate::{SHORT, column};

const UNMUTE: &str = "mcp__mic__unmute";
const CHOICE: &str = "shop asks: Which colour? Red, or Blue?";

fn a_choice() -> serde_json::Value {
    let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": label }));
    json!({ "questions": [{ "id": "c", "header": "Colour", "question": "Which colour?", "options": options }] })
}

/// The agent runs `vox say` in its own shell, by its tool of this name.
fn a_snooze_holds_its_speech(desk: &Desk, shell: &str, count: usize) {
    desk.rig.run(&["snooze", "1h"]).ok();
    let say = json!({ "command": format!("'{}' say '{SHORT}'", built("vox").display()), "description": "Speak" });
    desk.turn("say it", &[Reply::tool(shell, say), Reply::text("Said.")]);
    assert!(desk.model.was_told("asked for quiet"));
    desk.rig.run(&["snooze", "off"]).ok();
    desk.hears(count, &format!("While it was quiet. shop: {SHORT}"));
}

#[test]
fn codex_headless() {
    Desk::with(Agent::Codex).assert_only_a_scripts_question_is_heard();
}

#[test]
fn codex_in_a_terminal() {
    let desk = Desk::with(Agent::Codex);
    let terminal = desk.terminal("Trust all");
    terminal.press("2");
    terminal.press("Enter");
    terminal.wait_for("for shortcuts");

    let enable = Reply::tool("mcp__mic__enablement", json!({ "action": "enable" }));
    desk.model.script([enable, Reply::text(QUESTION)]);
    terminal.enter("turn it on");
    desk.hears(1, "shop wants");
    terminal.wait_for("Allow");
    terminal.press("Enter");
    terminal.wait_for("♪ Vox is on in this repo");
    desk.hears(2, ASKED);
    assert_eq!(column(&desk.sessions(), "host"), ["codex"]);

    desk.interrupt_a_turn(&terminal);
    desk.assert_gives_its_own_summary(&terminal, UNMUTE, 3);
    desk.assert_fifth_prompt_is_nudged(&terminal, 3);

    // Only in this mode can it put questions.
    terminal.press("BTab");
    terminal.wait_for("Plan mode");
    desk.model.script([Reply::tool("request_user_input", a_choice()), Reply::Hang]);
    terminal.enter("plan it");
    desk.hears(4, CHOICE);
    terminal.wait_for("Which colour?");
    terminal.press("Enter");
    desk.wait_for_state("working");
}

#[test]
fn opencode_headless() {
    let desk = Desk::with(Agent::Opencode);
    desk.turn("tidy up", &[Reply::text("I tidied the module.")]);
    let task =
        json!({ "description": "Look around", "prompt": "look", "subagent_type": "general" });
    let replies =
        [Reply::tool("task", task), Reply::text("Shall I look further?"), Reply::text(QUESTION)];
    desk.turn("fix the parser", &replies);
    assert_eq!(desk.said(1)["heard_text"], ASKED, "the subagent is not heard");
    desk.rig.run(&["context", "show"]).mentions("Tool task").mentions(QUESTION);
    desk.rig.assert_heard(ASKED);
    a_snooze_holds_its_speech(&desk, "bash", 2);
}

#[test]
fn opencode_in_a_terminal() {
    let desk = Desk::with(Agent::Opencode);
    desk.rig.write("shop/opencode.json", json!({ "permission": { "bash": "ask" } }).to_string());
    let terminal = desk.terminal("Ask anything");
    let push = json!({ "command": "git push", "description": "Push the branch" });
    let speak = Reply::tool("mic_unmute", json!({ "text": SHORT }));
    desk.model.script([Reply::tool("bash", push), speak, Reply::text("Said.")]);
    terminal.enter("ship it");
    desk.hears(1, "shop wants to push the branch");
    terminal.wait_for("Allow once");
    terminal.press("Enter");
    desk.wait_for_state("idle");
    desk.hears(2, SHORT);

    desk.interrupt_a_turn(&terminal);
    desk.model.script([Reply::Status(401)]);
    terminal.enter("try again");
    desk.hears(3, "log in again");
    desk.assert_fifth_prompt_is_nudged(&terminal, 3);

    desk.model.script([Reply::tool("question", a_choice())]);
    terminal.enter("plan it");
    desk.hears(4, CHOICE);
    terminal.wait_for("Which colour?");
    terminal.press("Escape");
    desk.wait_for_state("idle");
    desk.rig.assert_silent();
    desk.said(4);
}

#[test]
fn pi_headless() {
    let desk = Desk::with(Agent::Pi);
    desk.assert_only_a_scripts_question_is_heard();
    desk.model.script([Reply::Status(401)]);
    Agent::Pi.headless(&desk.rig, &desk.repo, "build it").run().exits(1);
    desk.hears(2, "log in again");
    a_snooze_holds_its_speech(&desk, "bash", 3);
}

#[test]
fn pi_in_a_terminal() {
    let desk = Desk::with(Agent::Pi);
    let gate = r#"export default (pi) => pi.on("tool_call", async (_, { ui }) => void (await ui.confirm("May I push?", "")));"#;
    desk.rig.write(".pi/agent/extensions/gate.js", gate);
    let terminal = desk.terminal("scripted");
    desk.wait_for_state("idle");
    desk.model
        .script([Reply::tool("bash", json!({ "command": "git push" })), Reply::text(QUESTION)]);
    terminal.enter("ship it");
    desk.hears(1, "shop asks: May I push?");
    terminal.press("Enter");
    desk.hears(2, ASKED);
    desk.rig.run(&["context", "show"]).mentions("User: ship it").mentions("command: git push");

    desk.interrupt_a_turn(&terminal);
    desk.assert_fifth_prompt_is_nudged(&terminal, 2);
    desk.said(2);
}

#[test]
fn pi_gives_its_own_summary() {
    let desk = Desk::with(Agent::Pi);
    let terminal = desk.terminal("scripted");
    desk.wait_for_state("idle");
    desk.assert_gives_its_own_summary(&terminal, UNMUTE, 1);
}
