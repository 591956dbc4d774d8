//! What a listener hears of Claude Code.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Run, wait};

use super::{ASKED, Desk, QUESTION};
use crate::{SHORT, long_text};

pub(super) const READY: &str = "for shortcuts";
pub(super) const UNMUTE: &str = "mcp__plugin_vox_mic__unmute";

#[test]
fn a_question_is_heard_with_no_extra_model_call() {
    Desk::with(Agent::Claude).assert_only_a_scripts_question_is_heard();
}

#[test]
fn a_question_from_a_submodule_is_heard_across_an_upgrade() {
    let mut desk = Desk::with(Agent::Claude);
    // Only a daemon that `vox` started is replaced.
    desk.rig.daemons.clear();
    desk.rig.commit(&desk.rig.repo("lib"));
    let add = "-c protocol.file.allow=always submodule add ../lib".split(' ');
    desk.rig
        .command("git")
        .env("PATH", std::env::var_os("PATH").unwrap())
        .args(add)
        .current_dir(&desk.repo)
        .run()
        .ok();
    let own = json!({ "type": "command", "command": "cat >~/stop.json" });
    fs_err::create_dir(desk.repo.join(".claude")).unwrap();
    desk.rig.write(
        "shop/.claude/settings.json",
        json!({ "hooks": { "Stop": [{ "hooks": [own] }] } }).to_string(),
    );

    let terminal = desk.terminal(READY);
    let _talker = desk.rig.vox(&["say", &long_text()]).start();
    desk.rig.ear.wait_for(0.2);
    desk.model.script([Reply::tool("Bash", json!({ "command": "cd lib" })), Reply::text(QUESTION)]);
    terminal.enter("look at the library");
    wait::until("the question to be queued", || desk.rig.history().len() == 2);
    wait::until("a stop in the submodule", || {
        fs_err::read_to_string(desk.rig.path("stop.json")).is_ok_and(|it| it.contains("shop/lib\""))
    });

    let older = desk.rig.daemons();
    crate::daemon::start_after_upgrade(&desk.rig);
    assert_ne!(desk.rig.daemons(), older);
    desk.hears(3, ASKED);
}

#[test]
fn asked_for_its_own_summary_the_agent_speaks_once() {
    let desk = Desk::with(Agent::Claude);
    desk.assert_gives_its_own_summary(&desk.terminal(READY), UNMUTE, 1);
    assert!(
        desk.model.requests()[1]["messages"].to_string().matches('♪').count()
            > desk.model.requests()[0]["messages"].to_string().matches('♪').count()
    );
}

#[test]
fn a_failed_turn_is_heard() {
    let desk = Desk::with(Agent::Claude);
    desk.model.script([Reply::Status(429)]);
    Agent::Claude.headless(&desk.rig, &desk.repo, "build it").run().exits(1);
    desk.hears(1, "limit");
}

#[test]
fn a_permission_prompt_is_announced_once_and_its_answer_is_noticed() {
    let desk = Desk::with(Agent::Claude);
    // A hook of the user's own tells when the host has sent its second event for the same dialog.
    let own = json!({ "type": "command", "command": "touch ~/notified" });
    let settings = json!({ "hooks": { "Notification": [{ "hooks": [own] }] } });
    fs_err::create_dir(desk.repo.join(".claude")).unwrap();
    desk.rig.write("shop/.claude/settings.json", settings.to_string());
    let push = json!({ "command": "git push", "description": "Push the branch" });
    desk.model.script([Reply::tool("Bash", push), Reply::Hang]);

    let terminal = desk.terminal(READY);
    terminal.enter("ship it");
    terminal.wait_for("Do you want to proceed?");
    desk.hears(1, "shop wants to push the branch");
    wait::until("the host's notification", || desk.rig.path("notified").exists());
    desk.rig.assert_silent();

    // There is no remote, so it is the tool's failure that closes the dialog.
    terminal.press("Enter");
    desk.wait_for_state("working");
    desk.said(1);
}

#[test]
fn unmute_speaks_and_shows_its_line_and_typing_hushes() {
    let desk = Desk::with(Agent::Claude);
    let terminal = desk.terminal(READY);
    desk.model.script([Reply::tool(UNMUTE, json!({ "text": SHORT })), Reply::text("Said.")]);
    terminal.enter("say it");
    terminal.wait_for(&format!("♪ {SHORT}"));
    desk.wait_for_state("idle");
    desk.hears(1, SHORT);
    assert!(desk.model.was_told("espeak"), "the model gets the whole result");

    desk.model.script([Reply::tool(UNMUTE, json!({ "text": long_text() })), Reply::text("Said.")]);
    terminal.enter("read it all");
    desk.rig.ear.wait_for(0.5);
    desk.wait_for_state("idle");
    desk.interrupt_a_turn(&terminal);
    assert_eq!(desk.said(2)["delivery"], "cut");
}

#[test]
fn the_fifth_prompt_is_nudged() {
    let desk = Desk::with(Agent::Claude);
    desk.assert_fifth_prompt_is_nudged(&desk.terminal(READY), 0);
}

#[test]
fn uninstall_leaves_the_users_own_hooks_working() {
    let desk = Desk::with(Agent::Claude);
    desk.rig.run(&["uninstall"]).ok();
    let own = "{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"echo ran >>~/stops\"}]}]\n  }\n}\n";
    fs_err::create_dir_all(desk.rig.path(".claude")).unwrap();
    let settings = desk.rig.write(".claude/settings.json", own);
    desk.rig.run(&["install"]).ok();
    desk.turn("fix the parser", &[Reply::text(QUESTION)]);
    desk.hears(1, ASKED);

    desk.rig.run(&["uninstall"]).ok();
    assert_eq!(fs_err::read_to_string(settings).unwrap(), own);
    desk.turn("fix the parser", &[Reply::text(QUESTION)]);
    assert_eq!(fs_err::read_to_string(desk.rig.path("stops")).unwrap(), "ran\nran\n");
    desk.rig.assert_silent();
    desk.said(1);
    let listed =
        Agent::Claude.command(&desk.rig, &desk.repo).args(["plugin", "list", "--json"]).run();
    assert!(!listed.ok().stdout.contains("vox@"));
}

#[test]
fn an_open_session_works_on_after_an_uninstall() {
    let desk = Desk::with(Agent::Claude);
    let terminal = desk.terminal(READY);
    desk.wait_for_state("idle");
    desk.rig.run(&["uninstall"]).ok();
    desk.model.script([Reply::text(QUESTION)]);
    terminal.enter("fix the parser");
    desk.hears(1, ASKED);
    assert!(!terminal.screen().contains("error"), "{}", terminal.screen());
}
