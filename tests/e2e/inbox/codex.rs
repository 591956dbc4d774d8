//! In the real Codex, with the daemon that its sessions share by default.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, CodexDaemon, Model, Reply, Terminal};
use vox_rig::{Layout, Rig, Run, wait};

use super::waiting;
use crate::answering::hosts::{colours, is_told};
use crate::{column, text};

struct Codex {
    terminal: Terminal,
    _daemon: CodexDaemon,
    model: Model,
    repos: [PathBuf; 2],
    rig: Rig,
}

impl Codex {
    fn open(settings: &str) -> Self {
        let mut rig = Rig::steady(Layout::Together);
        let repos = ["shop", "billing"].map(|name| rig.enabled_repo(name));
        let model = agents::provide(&mut rig, &[Agent::Codex], &[&repos[0], &repos[1]]);
        let config = fs_err::read_to_string(rig.path(".codex/config.toml")).unwrap();
        rig.write(".codex/config.toml", format!("{settings}\n{config}"));
        let daemon = CodexDaemon::allow(&rig);
        rig.run(&["install"]).ok();
        let terminal = Terminal::open(&Agent::Codex.command(&rig, &repos[0]));
        terminal.wait_for("Trust all");
        terminal.press("2");
        terminal.press("Enter");
        terminal.wait_for("for shortcuts");
        Self { terminal, _daemon: daemon, model, repos, rig }
    }

    fn sessions(&self) -> Vec<Value> {
        self.rig.json(&["status"])["sessions"].as_array().unwrap().clone()
    }
}

fn outside_the_sandbox(command: &str) -> Reply {
    let input = json!({ "cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?" });
    Reply::tool("exec_command", input)
}

#[test]
fn its_dialogs_are_answered_and_it_takes_prompts() {
    let Codex { terminal, model, repos: [repo, _], rig, .. } = &mut Codex::open("");
    let patch =
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .git/note\n+plum\n*** End Patch\nEOF";
    model.script([
        outside_the_sandbox("touch one"),
        outside_the_sandbox("touch two"),
        Reply::tool("exec_command", json!({ "cmd": patch })),
        Reply::tool("mcp__mic__enablement", json!({ "action": "enable" })),
        outside_the_sandbox("touch three"),
        Reply::text("The files are made."),
    ]);
    terminal.enter("make some files");
    assert_eq!(waiting(rig, "permission", "touch one")["text"], "touch one");
    rig.run(&["deny", "shop", "Call it something else."]).ok();
    is_told(model, "Call it something else.");
    waiting(rig, "permission", "touch two");
    rig.restart_daemons();
    rig.run(&["approve", "shop"]).ok();
    for shown in ["+plum", "mic__enablement"] {
        rig.run(&["approve", text(&waiting(rig, "permission", shown)["id"])]).ok();
    }
    let id = waiting(rig, "permission", "touch three")["id"].take();
    terminal.wait_for("$ touch three");
    terminal.press("Enter");
    waiting(rig, "done", "The files are made.");
    rig.run(&["deny", text(&id)]).exits(1).mentions("no longer waits");
    let made = ["one", "two", ".git/note", "three"].map(|file| repo.join(file).exists());
    assert_eq!(made, [false, true, true, true]);

    model.script([Reply::Hang]);
    assert_eq!(rig.json(&["reply", "shop", "Now the tests."])["receipt"], "delivered");
    is_told(model, "Now the tests.");
    rig.run(&["sessions", "interrupt", "shop"]).ok().mentions("shop has stopped");

    terminal.press("BTab");
    terminal.wait_for("Plan mode");
    let mut asked = colours();
    asked["questions"][0]["id"] = "colour".into();
    model.script([Reply::tool("request_user_input", asked), Reply::Status(401)]);
    terminal.enter("plan it");
    waiting(rig, "choice", "Which colour?");
    rig.run(&["reply", "shop", "2"]).ok();
    is_told(model, r#"{\"answers\":[\"Blue\"]}"#);
    waiting(rig, "failure", "log in again");
}

#[test]
fn two_sessions_of_one_daemon_are_kept_apart() {
    let codex = Codex::open("");
    let Codex { terminal, model, repos, rig, .. } = &codex;
    let tmux = |words: &[&str]| terminal.tmux(words).run().ok().stdout;
    let shown = || tmux(&["display", "-p", "#{pane_id}"]);
    let turn = |prompt: &str, reply: &str| {
        model.script([Reply::text(reply)]);
        terminal.enter(prompt);
        waiting(rig, "done", reply);
        shown()
    };
    let first = turn("count the apples", "There are three.");
    let [program, folder] =
        [rig.path("bin/codex"), repos[1].clone()].map(|it| it.display().to_string());
    tmux(&["new-window", "-c", &folder, "env", &program]);
    terminal.wait_for("for shortcuts");
    let second = turn("add the bills", "They come to ten.");
    for (name, pane) in [("shop", &first), ("billing", &second)] {
        wait::until("its title", || rig.run(&["jump", name]).code == Some(0));
        assert_eq!(&shown(), pane);
    }

    // The other was seen last, when this one's call comes.
    let mood = Reply::tool("mcp__mic__vibe", json!({ "mood": "pleased" }));
    model.script([outside_the_sandbox("true"), Reply::text("Counted."), mood, Reply::text("Set.")]);
    rig.run(&["reply", "billing", "Set the mood."]).ok();
    waiting(rig, "permission", "true");
    rig.run(&["reply", "shop", "Count again."]).ok();
    waiting(rig, "done", "Counted.");
    rig.run(&["approve", "billing"]).ok();
    waiting(rig, "done", "Set.");
    let moods = Vec::from_iter(codex.sessions().iter().map(|it| it["settings"]["vibe"].clone()));
    assert_eq!(moods, [json!(null), json!("pleased")]);

    terminal.enter("/clear");
    wait::until("a clear screen", || !terminal.screen().contains("Set."));
    turn("list the refunds", "There are none.");
    assert_eq!(column(&codex.sessions(), "name"), ["shop", "billing cleared", "billing"]);
}

#[test]
fn what_its_automatic_reviewer_decides_is_no_need() {
    let Codex { terminal, model, rig, .. } = &Codex::open(r#"approvals_reviewer = "auto_review""#);
    model.script([outside_the_sandbox("touch one"), Reply::text("It is over.")]);
    terminal.enter("make a file");
    waiting(rig, "done", "It is over.");
    assert_eq!(column(&rig.ended_history(1), "text"), ["shop: It is over."]);
}
