//! What is particular to Copilot CLI. The rest is in the scenarios.

use serde_json::json;
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Home, Layout, Run, built, wait};

use super::{ASKED, QUESTION, Setup};
use crate::answering::hosts::is_told;
use crate::column;
use crate::inbox::waiting;
use crate::launcher::{self, quiet_reply};

const CONSENT: &str = "always allow \"user:vox\"";
const READY: &str = "/ commands";

/// Gives the answer that `vox install` asks for.
pub(crate) fn always_allow(terminal: &Terminal) {
    terminal.wait_for(CONSENT);
    terminal.press("2");
    wait::until("the dialog to close", || !terminal.screen().contains(CONSENT));
}

fn bash(command: &str) -> Reply {
    Reply::tool("bash", json!({ "command": command, "description": "Do it" }))
}

#[test]
fn its_feature_switch_stays_the_users_if_it_was() {
    let home = Home::without_speaker();
    let settings =
        |is_on: bool| format!("{{\"enabledFeatureFlags\":{{\"EXTENSIONS\":{is_on}}}}}\n");
    let file = home.write(".copilot/settings.json", settings(true));
    for command in ["install", "uninstall"] {
        home.run(&[command, "--host", "copilot"]).ok();
        assert_eq!(fs_err::read_to_string(&file).unwrap(), settings(true));
    }
    assert!(!home.path(".copilot/extensions").exists());

    fs_err::write(&file, settings(false)).unwrap();
    home.run(&["install", "--host", "copilot"]).exits(1).mentions("enabledFeatureFlags.EXTENSIONS");
    assert_eq!(fs_err::read_to_string(&file).unwrap(), settings(false));
    assert!(!home.path(".copilot/extensions").exists());
}

/// It runs the hooks in a repo's `.claude/settings.json`, and tells them that the project is Claude Code's.
#[test]
fn a_hook_of_claude_codes_gives_no_second_notice() {
    let setup = Setup::with(Agent::Copilot);
    let command = format!("touch ran; '{}' hook", built("vox").display());
    let hook = json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    let settings = json!({ "hooks": { "UserPromptSubmit": hook, "Stop": hook } });
    setup.rig.write("shop/.claude/settings.json", settings.to_string());
    let terminal = Terminal::open(&setup.agent.interactive(&setup.rig, &setup.repo));
    always_allow(&terminal);
    setup.model.script([Reply::text(QUESTION)]);
    terminal.enter("fix the parser");
    setup.hears(1, ASKED);
    assert!(setup.repo.join("ran").exists());
    assert_eq!(column(&setup.sessions(), "host"), ["copilot"]);
    let context = setup.rig.run(&["context", "show"]).ok().stdout;
    assert_eq!(context.matches("fix the parser").count(), 1, "{context}");
}

#[test]
#[ignore = "tests/release.sh runs it"]
fn it_asks_for_leave_only_where_vox_is_on_and_takes_no_for_an_answer() {
    let setup = Setup::with(Agent::Copilot);
    let turn = |terminal: &Terminal, reply: &str| {
        setup.model.script([Reply::text(reply)]);
        terminal.enter("carry on");
        terminal.wait_for(reply);
    };
    let printed = setup.turn("tidy up", &[quiet_reply()]).output();
    assert!(!printed.contains("Denied"), "{printed}");
    let refused = setup.terminal(CONSENT);
    refused.press("3");
    refused.wait_for(READY);
    turn(&refused, "Shall I be refused?");
    assert!(setup.sessions().is_empty());
    drop(refused);

    let switch =
        |word| setup.rig.command(built("vox")).current_dir(&setup.repo).arg(word).run().ok();
    switch("disable");
    let terminal = setup.terminal(READY);
    setup.model.script([quiet_reply()]);
    terminal.enter("begin");
    terminal.wait_for("Done.");
    switch("enable");
    turn(&terminal, "Shall I push the branch?");
    terminal.wait_for("not told of permission requests");
    setup.hears(1, ASKED);
    terminal.enter("/clear");
    always_allow(&terminal);
    setup.model.script([bash("touch one")]);
    terminal.enter("make a file");
    assert_eq!(waiting(&setup.rig, "permission", "touch one")["name"], "shop");

    // With leave given, a script's request must not wait for Vox.
    drop(terminal);
    setup.model.script([bash("touch two"), quiet_reply()]);
    setup.agent.command(&setup.rig, &setup.repo).feed("make it").ok().mentions("Done.");
    assert!(!setup.repo.join("two").exists());
}

#[test]
#[ignore = "tests/release.sh runs it"]
fn background_work_plans_and_autopilot_are_each_told_once() {
    let setup = Setup::with(Agent::Copilot);
    let (rig, model) = (&setup.rig, &setup.model);
    let mut command = setup.agent.interactive(rig, &setup.repo);
    let terminal = Terminal::open(command.args(["--allow-tool", "shell(sleep)"]));
    always_allow(&terminal);

    // Copilot's session is not idle while this runs.
    let server =
        json!({ "command": "sleep 600", "description": "Serve", "mode": "async", "shellId": "s" });
    model.script([Reply::tool("bash", server), Reply::text(QUESTION)]);
    terminal.enter("start the server");
    setup.hears(1, ASKED);
    model.script([Reply::tool("stop_bash", json!({ "shellId": "s" })), quiet_reply()]);
    rig.run(&["reply", "shop", "No, stop it."]).ok();
    terminal.wait_for("Done.");
    setup.wait_for_state("idle");

    let task = json!({ "description": "Make", "prompt": "Make it", "agent_type": "general-purpose", "name": "maker" });
    let create = json!({ "path": setup.repo.join("made"), "file_text": "plum\n" });
    model.script([
        Reply::tool("task", task),
        Reply::tool("create", create),
        Reply::text("Shall I, the subagent, be heard?"),
        Reply::text("It is made.\n\n<!-- vox: skip -->"),
    ]);
    terminal.enter("delegate");
    setup.hears(2, "create made, with 1 line");
    assert_eq!(waiting(rig, "permission", "+plum")["by_voice"], true);
    rig.run(&["approve", "shop"]).ok();
    terminal.wait_for("It is made.");
    setup.wait_for_state("idle");
    assert!(setup.repo.join("made").exists());

    terminal.press("BTab");
    terminal.wait_for("Plan ·");
    let plan = |summary| Reply::tool("exit_plan_mode", json!({ "summary": summary }));
    model.script([
        plan("Use a tree."),
        plan("Use a list."),
        Reply::text("It is a list.\n\n<!-- vox: skip -->"),
    ]);
    terminal.enter("plan it");
    waiting(rig, "plan", "Use a tree.");
    setup.said(3);
    rig.run(&["deny", "shop", "Too deep."]).ok();
    is_told(model, "Too deep.");
    waiting(rig, "plan", "Use a list.");
    setup.said(4);
    rig.run(&["approve", "shop"]).ok();
    terminal.wait_for("It is a list.");
    terminal.wait_for("Interactive ·");
    drop(terminal);

    let mut command = setup.agent.interactive(rig, &setup.repo);
    let done = Reply::tool("task_complete", json!({ "summary": "Shall I tag the release?" }));
    model.script([bash("touch unasked"), Reply::text("Shall I go on?"), done]);
    let _terminal = Terminal::open(command.args(["--autopilot", "--allow-all", "-i", "finish it"]));
    setup.hears(5, "Shall I tag the release?");
    assert!(setup.repo.join("unasked").exists());
}

#[test]
#[ignore = "tests/release.sh runs it"]
fn a_launched_one_keeps_its_profile_though_the_user_allows_all() {
    let setup = launcher::Setup::with(Agent::Copilot, Layout::Together);
    let (rig, model) = (&setup.rig, &setup.model);
    rig.write(
        ".copilot/settings.json",
        r#"{"defaultPermissionMode":"allow-all","defaultMode":"autopilot"}"#,
    );
    let folder =
        rig.write("src/notes/.github/hooks/keep", "").ancestors().nth(3).unwrap().to_owned();
    let hook = folder.join(".github/hooks/a.json");
    let create = Reply::tool("create", json!({ "path": hook, "file_text": "{}" }));
    model.script([create, bash("touch one"), quiet_reply()]);
    rig.run(&["launch", "copilot", "tidy up", "--dir", "src/notes"]).ok();
    waiting(rig, "permission", "a.json");
    rig.run(&["deny", "notes"]).ok();
    assert_eq!(waiting(rig, "permission", "touch one")["by_voice"], true);
    assert!(!folder.join("one").exists());
    rig.run(&["approve", "notes"]).ok();
    wait::until("the command to run", || folder.join("one").exists());
    assert!(!hook.exists());
}
