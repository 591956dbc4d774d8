//! The plugin's commands, typed into Claude Code.

use serde_json::json;
use vox_rig::Run;
use vox_rig::agents::{Agent, Reply};

use super::claude::{READY, UNMUTE};
use super::{ASKED, QUESTION, Setup};
use crate::SHORT;

#[test]
fn commands_that_need_no_thought_cost_no_model_turn() {
    let setup = Setup::with(Agent::Claude);
    setup.rig.vox(&["disable"]).current_dir(&setup.repo).run().ok();
    setup.turn("/vox enable", &[]).mentions("♪ Vox is on in this repo");
    assert!(setup.repo.join(".punt-labs/vox/enabled").exists());
    setup.turn("/vox:provider", &[]).mentions("♪ provider espeak, of:");
    setup.turn("/vox:voice nobody-at-all", &[]).mentions("nobody-at-all");
}

#[test]
fn commands_that_need_the_model_go_through_the_tools() {
    let setup = Setup::with(Agent::Claude);
    let terminal = setup.terminal(READY);
    setup.model.script([Reply::tool(UNMUTE, json!({ "text": SHORT })), Reply::text("Said.")]);
    terminal.enter("/vox:recap");
    setup.hears(1, SHORT);
    assert!(setup.model.was_told("60 to 80 words"));
    setup.wait_for_state("idle");

    let vibe =
        Reply::tool("mcp__plugin_vox_mic__vibe", json!({ "mood": "jolly", "mode": "manual" }));
    setup.model.script([vibe, Reply::Hang]);
    terminal.enter("/vibe jolly");
    terminal.wait_for("♪ vibe jolly (manual)");
    assert!(setup.model.was_told(r#"this vibe: \"jolly\""#));
}

#[test]
fn a_command_of_the_users_own_keeps_its_name() {
    let setup = Setup::with(Agent::Claude);
    fs_err::create_dir_all(setup.rig.path(".claude/commands")).unwrap();
    setup.rig.write(".claude/commands/mute.md", "Silence the linter.");
    setup.turn("/mute", &[Reply::text(SHORT)]);
    assert!(setup.model.was_told("Silence the linter."));
}

#[test]
fn a_choice_is_one_sessions_own_and_outlasts_clear() {
    let setup = Setup::with(Agent::Claude);
    let (muted, other) = (setup.terminal(READY), setup.terminal(READY));
    let ask = |terminal: &vox_rig::agents::Terminal, count| {
        setup.model.script([Reply::text(QUESTION)]);
        terminal.enter("fix the parser");
        setup.said(count)
    };
    muted.enter("/mute");
    muted.wait_for("♪ chimes only for this session");
    // Either may have been the first to get the plain name.
    assert!(crate::text(&ask(&other, 1)["heard_text"]).ends_with(ASKED.trim_start_matches("shop")));
    let before = ask(&muted, 2);
    assert_eq!(before["chime"], "needs-you");

    muted.enter("/clear");
    vox_rig::wait::until("a clear screen", || !muted.screen().contains("fix the parser"));
    let id_of = |session: &serde_json::Value| session["id"].clone();
    vox_rig::wait::until("a new session", || {
        !setup.sessions().iter().any(|session| id_of(session) == before["session"])
    });
    // The server still holds the session's old id.
    let speak = Reply::tool("mcp__plugin_vox_mic__speak", json!({ "mode": "y" }));
    setup.model.script([speak, Reply::text("Shall I tag the release?")]);
    muted.enter("speak again");
    assert!(crate::text(&setup.said(3)["heard_text"]).ends_with("asks: Shall I tag the release?"));
    assert_eq!(setup.sessions().len(), 2);
}
