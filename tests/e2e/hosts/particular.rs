//! What only one host does. What they share is in `scenarios.rs`.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};

use super::{ASKED, QUESTION, Setup};
use crate::answering::hosts::colours;

#[test]
fn opencodes_subagent_is_not_heard_nor_is_a_dismissed_choice_a_failure() {
    let setup = Setup::with(Agent::Opencode);
    let terminal = setup.terminal("Ask anything");
    let task =
        json!({ "description": "Look around", "prompt": "look", "subagent_type": "general" });
    let replies =
        [Reply::tool("task", task), Reply::text("Shall I look further?"), Reply::text(QUESTION)];
    setup.model.script(replies);
    terminal.enter("fix the parser");
    setup.hears(1, ASKED);
    setup.rig.run(&["context", "show"]).mentions("Tool task").mentions(QUESTION);

    setup.model.script([Reply::tool("question", colours())]);
    terminal.enter("plan it");
    setup.hears(2, "Which colour?");
    terminal.wait_for("Which colour?");
    terminal.press("Escape");
    setup.wait_for_state("idle");
    setup.rig.assert_silent();
    setup.said(2);
}
