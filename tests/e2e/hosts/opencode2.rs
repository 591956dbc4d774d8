//! What is particular to opencode 2, whose sessions all run in one server that outlives their terminals.

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Run, built, wait};

use super::{ASKED, QUESTION, Setup};
use crate::{SHORT, column, text};

/// It draws its box before it takes a prompt.
pub(super) const READY: &str = "Build · scripted";

fn waiting(setup: &Setup, kind: &str, words: &str) -> Value {
    wait::for_value(&format!("a {kind} with {words:?}"), || {
        let all = setup.rig.json(&["inbox"])["requests"].as_array()?.clone();
        all.into_iter().find(|it| it["kind"] == kind && text(&it["text"]).contains(words))
    })
}

fn is_jumped_to(setup: &Setup, request: &Value, terminal: &Terminal) -> bool {
    let tmux = |words: &[&str]| terminal.tmux(words).run().ok().stdout;
    tmux(&["new-window", "sleep", "600"]);
    setup.rig.run(&["jump", text(&request["id"])]).ok();
    let is_shown = tmux(&["display", "-p", "#{window_index}"]).trim() == "0";
    tmux(&["kill-window", "-t", ":1"]);
    is_shown
}

#[test]
fn each_session_of_the_shared_server_has_its_own_terminal_and_outlives_it() {
    let setup = Setup::with(Agent::Opencode2);
    let (rig, model) = (&setup.rig, &setup.model);
    rig.write("shop/opencode.json", json!({ "permission": { "bash": "ask" } }).to_string());
    let [first, second] = [(); 2].map(|()| setup.terminal(READY));

    let command = format!("{} reply shop Go 2> refusal", built("vox").display());
    model.script([Reply::tool("shell", json!({ "command": command }))]);
    second.enter("answer for me");
    let permission = waiting(&setup, "permission", &command);
    assert!(is_jumped_to(&setup, &permission, &second), "the first terminal started the server");

    let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": "" }));
    let question =
        json!({ "question": "Which?", "header": "Colour", "options": options, "multiple": true });
    model.script([
        Reply::tool("question", json!({ "questions": [question] })),
        Reply::tool("mic_vibe", json!({ "mood": "cheerful" })),
        Reply::text("It is painted."),
    ]);
    first.enter("paint it");
    let choice = waiting(&setup, "choice", "Which?");
    assert!(is_jumped_to(&setup, &choice, &first));
    rig.run(&["reply", text(&choice["id"]), "red, blue"]).ok();
    waiting(&setup, "done", "It is painted.");
    assert!(model.was_told("Red, Blue"));
    let is_cheerful = |it: &&Value| it.to_string().contains("cheerful");
    let cheerful = Vec::from_iter(setup.sessions().iter().filter(is_cheerful).cloned());
    assert_eq!(column(&cheerful, "id"), [text(&choice["session"])]);

    // The one at rest ends with its terminal, and the one at work goes on.
    first.enter("/exit");
    wait::until("one to end", || column(&setup.sessions(), "id") == [text(&permission["session"])]);
    drop(second);
    model.script([Reply::text("I may not.")]);
    rig.run(&["approve", text(&permission["id"])]).ok();
    waiting(&setup, "done", "I may not.");
    assert!(fs_err::read_to_string(setup.repo.join("refusal")).unwrap().contains("only the user"));
}

#[test]
fn a_script_ends_with_its_turn_and_what_it_refuses_by_itself_is_no_need() {
    let setup = Setup::with(Agent::Opencode2);
    let talk = Reply::tool("mic_sessions", json!({ "subcommand": "list" }));
    setup.turn("tidy up", &[talk, Reply::text("I tidied the module.")]);
    assert!(setup.model.was_told("cannot ask the user for permission"));
    wait::until("its end", || setup.sessions().is_empty());

    let task = json!({ "description": "Look around", "prompt": "look", "agent": "general" });
    let replies =
        [Reply::tool("subagent", task), Reply::text("Shall I look on?"), Reply::text(QUESTION)];
    setup.turn("fix the parser", &replies);
    assert_eq!(setup.said(1)["heard_text"], ASKED, "the subagent is not heard");
    setup.rig.run(&["context", "show"]).mentions("Tool subagent").mentions(QUESTION);
}

#[test]
fn a_session_is_taken_up_again_when_the_server_has_dropped_its_plugins() {
    let setup = Setup::with(Agent::Opencode2);
    let (rig, model, terminal) = (&setup.rig, &setup.model, setup.terminal(READY));
    model.script([Reply::tool("mic_unmute", json!({ "text": SHORT })), Reply::text("Said.")]);
    terminal.enter("say it");
    setup.hears(1, SHORT);
    setup.wait_for_state("idle");

    rig.write("shop/opencode.json", json!({ "permission": { "edit": "ask" } }).to_string());
    Agent::Opencode2.command(rig, &setup.repo).arg("reload").run().ok();
    model.script([Reply::tool("write", json!({ "path": "notes.txt", "content": "plum" }))]);
    wait::until("a prompt to be taken", || rig.run(&["reply", "shop", "Write."]).code == Some(0));
    let edit = waiting(&setup, "permission", "+plum");
    assert_eq!(edit["by_voice"], true, "{edit}");
    terminal.wait_for("Allow once");
    terminal.press("Escape");
    setup.wait_for_state("idle");
    assert_eq!(rig.json(&["inbox"])["requests"], json!([]), "a refusal is no failure");
    setup.assert_fifth_prompt_is_nudged(&terminal, 2);
}
