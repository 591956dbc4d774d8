//! What only one real agent program does. What they share is in `hosts/scenarios.rs`.

use std::path::PathBuf;

use serde_json::json;
use vox_rig::agents::{self, Agent, Model, Reply, Terminal};
use vox_rig::{Layout, Rig, built, wait};

use super::waiting;
use crate::answering::hosts::{is_told, touch};
use crate::text;

struct Session {
    terminal: Terminal,
    model: Model,
    repo: PathBuf,
    rig: Rig,
}

impl Session {
    fn open(agent: Agent, options: &[&str], ready: &str) -> Self {
        let mut rig = Rig::steady(Layout::Together);
        let repo = rig.enabled_repo("shop");
        let model = agents::provide(&mut rig, &[agent], &[&repo]);
        rig.run(&["install"]).ok();
        let terminal = Terminal::open(agent.interactive(&rig, &repo).args(options));
        terminal.wait_for(ready);
        Self { terminal, model, repo, rig }
    }
}

#[test]
fn claude_code_has_its_plan_refused_and_then_accepted() {
    let Session { terminal, model, rig, .. } =
        &Session::open(Agent::Claude, &["--permission-mode", "plan"], "plan mode");
    model.script([Reply::text("Let me think.")]);
    terminal.enter("plan the move");
    waiting(rig, "done", "Let me think.");
    // The host shows the file that it has named to the model.
    let told = serde_json::to_string(&model.requests()).unwrap();
    let name = told.split("/.claude/plans/").nth(1).unwrap().split(".md").next().unwrap();
    let plan = |words| rig.write(&format!(".claude/plans/{name}.md"), words);
    let present = || Reply::tool("ExitPlanMode", json!({}));
    model.script([present(), present(), Reply::text("Copied.")]);
    plan("Drop the table.");
    rig.run(&["reply", "shop", "Show me."]).ok();
    waiting(rig, "plan", "Drop the table.");
    plan("Copy the table.");
    rig.run(&["deny", "shop", "Lose no rows."]).ok();
    is_told(model, "Lose no rows.");
    waiting(rig, "plan", "Copy the table.");
    rig.run(&["approve", "shop"]).ok();
    is_told(model, "has approved");
}

#[test]
fn in_claude_code_a_keyboards_yes_withdraws_the_request_while_its_tool_still_runs() {
    let Session { terminal, model, repo, rig } =
        &Session::open(Agent::Claude, &[], "for shortcuts");
    let command =
        format!("touch begun; {} reply shop Go 2> refusal; /bin/sleep 100", built("vox").display());
    model.script([Reply::tool("Bash", json!({ "command": command }))]);
    terminal.enter("run it");
    let id = waiting(rig, "permission", "touch begun")["id"].take();
    terminal.wait_for("Do you want to proceed?");
    wait::until("the keyboard's Yes", || {
        terminal.press("Enter");
        repo.join("begun").exists()
    });
    rig.run(&["deny", text(&id)]).exits(1).mentions("no longer waits");
    wait::until("the agent's own reply to be refused", || {
        std::fs::read_to_string(repo.join("refusal")).is_ok_and(|it| it.contains("only the user"))
    });
    terminal.press("Escape");
    terminal.wait_for("Interrupted");
}

#[test]
fn in_pi_another_extensions_dialogs_are_answered() {
    let gate = r#"export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
        const how = await ui.select("How careful?", ["Very", "Not at all"]);
        return (await ui.confirm(`${how} careful, then?`, input.command)) ? undefined : { block: true };
    });"#;
    let Session { terminal, model, repo, rig } = &Session::open(Agent::Pi, &[], "scripted");
    rig.write(".pi/agent/extensions/gate.js", gate);
    terminal.enter("/reload");
    terminal.wait_for("Reloaded");
    model.script([touch("bash", "one"), touch("bash", "two"), Reply::text("It is made.")]);
    terminal.enter("make some files");
    waiting(rig, "choice", "2. Not at all");
    rig.run(&["reply", "shop", "Somewhat"]).exits(1).mentions("one of its options");
    rig.run(&["reply", "shop", "2"]).ok();
    waiting(rig, "permission", "Not at all careful, then?\ntouch one");
    rig.run(&["deny", "shop"]).ok();
    waiting(rig, "choice", "How careful?");
    terminal.wait_for("How careful?");
    terminal.press("Enter");
    waiting(rig, "permission", "Very careful, then?\ntouch two");
    rig.run(&["approve", "shop"]).ok();
    waiting(rig, "done", "It is made.");
    assert_eq!(["one", "two"].map(|file| repo.join(file).exists()), [false, true]);
}

#[test]
fn a_launched_agent_is_jumped_to_and_its_death_is_announced_but_not_its_stop() {
    let setup = crate::launcher::Setup::with(Agent::Pi, Layout::Together);
    let (rig, model) = (&setup.rig, &setup.model);
    model.script([Reply::Hang, Reply::Hang]);
    let [stopped, killed] =
        ["count the apples", "add the bills"].map(|task| rig.json(&["launch", "pi", task]));
    let jump = format!("{} jump {}; sleep 600", built("vox").display(), text(&killed["id"]));
    let terminal =
        Terminal::open(rig.command("bash").args(["-c", &jump]).current_dir(rig.path("")));
    terminal.wait_for("add the bills");

    rig.run(&["sessions", "stop", text(&stopped["id"])]).ok();
    vox_rig::signal(killed["pid"].as_u64().unwrap().try_into().unwrap(), vox_rig::Signal::KILL);
    let [said] = &rig.ended_history(1)[..] else { panic!("one notice") };
    assert!(text(&said["text"]).ends_with("its program ended in the middle of a turn."), "{said}");
    assert_eq!(rig.json(&["inbox"])["requests"][0]["folder"], killed["folder"]);
}
