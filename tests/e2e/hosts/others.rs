//! Codex, opencode and pi get the same policy through their own events.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Run, built};

use super::{ASKED, QUESTION, Setup};
use crate::{SHORT, column};

const UNMUTE: &str = "mcp__mic__unmute";
const CHOICE: &str = "shop asks: Which colour? Red, or Blue?";

fn a_choice() -> serde_json::Value {
    let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": label }));
    json!({ "questions": [{ "id": "c", "header": "Colour", "question": "Which colour?", "options": options }] })
}

/// The agent runs `vox say` in its own shell, by its tool of this name.
fn a_snooze_holds_its_speech(setup: &Setup, shell: &str, count: usize) {
    setup.rig.run(&["snooze", "1h"]).ok();
    let say = json!({ "command": format!("'{}' say '{SHORT}'", built("vox").display()), "description": "Speak" });
    setup.turn("say it", &[Reply::tool(shell, say), Reply::text("Said.")]);
    assert!(setup.model.was_told("asked for quiet"));
    setup.rig.run(&["snooze", "off"]).ok();
    setup.hears(count, &format!("While it was quiet. shop: {SHORT}"));
}

#[test]
fn codex_headless() {
    Setup::with(Agent::Codex).assert_only_a_scripts_question_is_heard();
}

#[test]
fn codex_in_a_terminal() {
    let setup = Setup::with(Agent::Codex);
    let terminal = setup.terminal("Trust all");
    terminal.press("2");
    terminal.press("Enter");
    terminal.wait_for("for shortcuts");

    let enable = Reply::tool("mcp__mic__enablement", json!({ "action": "enable" }));
    setup.model.script([enable, Reply::text(QUESTION)]);
    terminal.enter("turn it on");
    setup.hears(1, "shop wants");
    terminal.wait_for("Allow");
    terminal.press("Enter");
    terminal.wait_for("♪ Vox is on in this repo");
    setup.hears(2, ASKED);
    assert_eq!(column(&setup.sessions(), "host"), ["codex"]);

    setup.interrupt_a_turn(&terminal);
    setup.assert_gives_its_own_summary(&terminal, UNMUTE, 3);
    setup.assert_fifth_prompt_is_nudged(&terminal, 3);

    // Only in this mode can it put questions.
    terminal.press("BTab");
    terminal.wait_for("Plan mode");
    setup.model.script([Reply::tool("request_user_input", a_choice()), Reply::Hang]);
    terminal.enter("plan it");
    setup.hears(4, CHOICE);
    terminal.wait_for("Which colour?");
    terminal.press("Enter");
    setup.wait_for_state("working");
}

#[test]
fn opencode_headless() {
    let setup = Setup::with(Agent::Opencode);
    setup.turn("tidy up", &[Reply::text("I tidied the module.")]);
    let task =
        json!({ "description": "Look around", "prompt": "look", "subagent_type": "general" });
    let replies =
        [Reply::tool("task", task), Reply::text("Shall I look further?"), Reply::text(QUESTION)];
    setup.turn("fix the parser", &replies);
    assert_eq!(setup.said(1)["heard_text"], ASKED, "the subagent is not heard");
    setup.rig.run(&["context", "show"]).mentions("Tool task").mentions(QUESTION);
    setup.rig.assert_heard(ASKED);
    a_snooze_holds_its_speech(&setup, "bash", 2);
}

#[test]
fn opencode_in_a_terminal() {
    let setup = Setup::with(Agent::Opencode);
    setup.rig.write("shop/opencode.json", json!({ "permission": { "bash": "ask" } }).to_string());
    let terminal = setup.terminal("Ask anything");
    let push = json!({ "command": "git push", "description": "Push the branch" });
    let speak = Reply::tool("mic_unmute", json!({ "text": SHORT }));
    setup.model.script([Reply::tool("bash", push), speak, Reply::text("Said.")]);
    terminal.enter("ship it");
    setup.hears(1, "shop wants to push the branch");
    terminal.wait_for("Allow once");
    terminal.press("Enter");
    setup.wait_for_state("idle");
    setup.hears(2, SHORT);

    setup.interrupt_a_turn(&terminal);
    setup.model.script([Reply::Status(401)]);
    terminal.enter("try again");
    setup.hears(3, "log in again");
    setup.assert_fifth_prompt_is_nudged(&terminal, 3);

    setup.model.script([Reply::tool("question", a_choice())]);
    terminal.enter("plan it");
    setup.hears(4, CHOICE);
    terminal.wait_for("Which colour?");
    terminal.press("Escape");
    setup.wait_for_state("idle");
    setup.rig.assert_silent();
    setup.said(4);
}

#[test]
fn pi_headless() {
    let setup = Setup::with(Agent::Pi);
    setup.assert_only_a_scripts_question_is_heard();
    setup.model.script([Reply::Status(401)]);
    Agent::Pi.headless(&setup.rig, &setup.repo, "build it").run().exits(1);
    setup.hears(2, "log in again");
    a_snooze_holds_its_speech(&setup, "bash", 3);
}

#[test]
fn pi_in_a_terminal() {
    let setup = Setup::with(Agent::Pi);
    let gate = r#"export default (pi) => pi.on("tool_call", async (_, { ui }) => void (await ui.confirm("May I push?", "")));"#;
    setup.rig.write(".pi/agent/extensions/gate.js", gate);
    let terminal = setup.terminal("scripted");
    setup.wait_for_state("idle");
    setup
        .model
        .script([Reply::tool("bash", json!({ "command": "git push" })), Reply::text(QUESTION)]);
    terminal.enter("ship it");
    setup.hears(1, "shop asks: May I push?");
    terminal.press("Enter");
    setup.hears(2, ASKED);
    setup.rig.run(&["context", "show"]).mentions("User: ship it").mentions("command: git push");

    setup.interrupt_a_turn(&terminal);
    setup.assert_fifth_prompt_is_nudged(&terminal, 2);
    setup.said(2);
}

#[test]
fn pi_gives_its_own_summary() {
    let setup = Setup::with(Agent::Pi);
    let terminal = setup.terminal("scripted");
    setup.wait_for_state("idle");
    setup.assert_gives_its_own_summary(&terminal, UNMUTE, 1);
}
