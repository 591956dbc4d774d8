//! What a listener hears of Claude Code.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Run, wait};

use super::{ASKED, QUESTION, Setup};
use crate::{SHORT, long_text};

pub(super) const READY: &str = "for shortcuts";
pub(super) const UNMUTE: &str = "mcp__plugin_vox_mic__unmute";

#[test]
fn a_question_is_heard_with_no_extra_model_call() {
    Setup::with(Agent::Claude).assert_only_a_scripts_question_is_heard();
}

#[test]
fn a_question_from_a_submodule_is_heard_across_an_upgrade() {
    let mut setup = Setup::with(Agent::Claude);
    // Only a daemon that `vox` started is replaced.
    setup.rig.daemons.clear();
    setup.rig.commit(&setup.rig.repo("lib"));
    let add = "-c protocol.file.allow=always submodule add ../lib".split(' ');
    setup
        .rig
        .command("git")
        .env("PATH", std::env::var_os("PATH").unwrap())
        .args(add)
        .current_dir(&setup.repo)
        .run()
        .ok();
    let own = json!({ "type": "command", "command": "cat >~/stop.json" });
    fs_err::create_dir(setup.repo.join(".claude")).unwrap();
    setup.rig.write(
        "shop/.claude/settings.json",
        json!({ "hooks": { "Stop": [{ "hooks": [own] }] } }).to_string(),
    );

    let terminal = setup.terminal(READY);
    let _talker = setup.rig.vox(&["say", &long_text()]).start();
    setup.rig.ear.wait_for(0.2);
    setup
        .model
        .script([Reply::tool("Bash", json!({ "command": "cd lib" })), Reply::text(QUESTION)]);
    terminal.enter("look at the library");
    wait::until("the question to be queued", || setup.rig.history().len() == 2);
    wait::until("a stop in the submodule", || {
        fs_err::read_to_string(setup.rig.path("stop.json"))
            .is_ok_and(|it| it.contains("shop/lib\""))
    });

    let older = setup.rig.daemons();
    crate::daemon::start_after_upgrade(&setup.rig);
    assert_ne!(setup.rig.daemons(), older);
    setup.hears(3, ASKED);
}

#[test]
fn asked_for_its_own_summary_the_agent_speaks_once() {
    let setup = Setup::with(Agent::Claude);
    setup.assert_gives_its_own_summary(&setup.terminal(READY), UNMUTE, 1);
    assert!(
        setup.model.requests()[1]["messages"].to_string().matches('♪').count()
            > setup.model.requests()[0]["messages"].to_string().matches('♪').count()
    );
}

#[test]
fn a_failed_turn_is_heard() {
    let setup = Setup::with(Agent::Claude);
    setup.model.script([Reply::Status(429)]);
    Agent::Claude.headless(&setup.rig, &setup.repo, "build it").run().exits(1);
    setup.hears(1, "limit");
}

#[test]
fn a_permission_prompt_is_announced_once_and_its_answer_is_noticed() {
    let setup = Setup::with(Agent::Claude);
    // A hook of the user's own tells when the host has sent its second event for the same dialog.
    let own = json!({ "type": "command", "command": "touch ~/notified" });
    let settings = json!({ "hooks": { "Notification": [{ "hooks": [own] }] } });
    fs_err::create_dir(setup.repo.join(".claude")).unwrap();
    setup.rig.write("shop/.claude/settings.json", settings.to_string());
    let push = json!({ "command": "git push", "description": "Push the branch" });
    setup.model.script([Reply::tool("Bash", push), Reply::Hang]);

    let terminal = setup.terminal(READY);
    terminal.enter("ship it");
    terminal.wait_for("Do you want to proceed?");
    setup.hears(1, "shop wants to push the branch");
    wait::until("the host's notification", || setup.rig.path("notified").exists());
    setup.rig.assert_silent();

    // There is no remote, so it is the tool's failure that closes the dialog.
    terminal.press("Enter");
    setup.wait_for_state("working");
    setup.said(1);
}

#[test]
fn unmute_speaks_and_shows_its_line_and_typing_hushes() {
    let setup = Setup::with(Agent::Claude);
    let terminal = setup.terminal(READY);
    setup.model.script([Reply::tool(UNMUTE, json!({ "text": SHORT })), Reply::text("Said.")]);
    terminal.enter("say it");
    terminal.wait_for(&format!("♪ {SHORT}"));
    setup.wait_for_state("idle");
    setup.hears(1, SHORT);
    assert!(setup.model.was_told("espeak"), "the model gets the whole result");

    setup.model.script([Reply::tool(UNMUTE, json!({ "text": long_text() })), Reply::text("Said.")]);
    terminal.enter("read it all");
    setup.rig.ear.wait_for(0.5);
    setup.wait_for_state("idle");
    setup.interrupt_a_turn(&terminal);
    assert_eq!(setup.said(2)["delivery"], "cut");
    setup.rig.run(&["reply", "shop", "Go on."]).exits(1).mentions("after Escape");
}

#[test]
fn uninstall_leaves_the_users_own_hooks_working() {
    let setup = Setup::with(Agent::Claude);
    setup.rig.run(&["uninstall"]).ok();
    let own = "{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"echo ran >>~/stops\"}]}]\n  }\n}\n";
    fs_err::create_dir_all(setup.rig.path(".claude")).unwrap();
    let settings = setup.rig.write(".claude/settings.json", own);
    setup.rig.run(&["install"]).ok();
    setup.turn("fix the parser", &[Reply::text(QUESTION)]);
    setup.hears(1, ASKED);

    setup.rig.run(&["uninstall"]).ok();
    assert_eq!(fs_err::read_to_string(settings).unwrap(), own);
    setup.turn("fix the parser", &[Reply::text(QUESTION)]);
    assert_eq!(fs_err::read_to_string(setup.rig.path("stops")).unwrap(), "ran\nran\n");
    setup.rig.assert_silent();
    setup.said(1);
    let listed =
        Agent::Claude.command(&setup.rig, &setup.repo).args(["plugin", "list", "--json"]).run();
    assert!(!listed.ok().stdout.contains("vox@"));
}

#[test]
fn an_open_session_works_on_after_an_uninstall() {
    let setup = Setup::with(Agent::Claude);
    let terminal = setup.terminal(READY);
    setup.wait_for_state("idle");
    setup.rig.run(&["uninstall"]).ok();
    setup.model.script([Reply::text(QUESTION)]);
    terminal.enter("fix the parser");
    setup.hears(1, ASKED);
    assert!(!terminal.screen().contains("error"), "{}", terminal.screen());
}
