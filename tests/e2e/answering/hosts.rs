//! In the real agent programs, which talk to a scripted model.

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Model, Reply, Terminal};
use vox_rig::{Run, Sound, wait};

use super::{QUESTION, Room};

const DONE: &str = "All over.\n\n<!-- vox: skip -->";

fn open(room: &mut Room, agent: Agent, ready: &str) -> (Model, Terminal) {
    let model = agents::provide(&mut room.rig, &[agent], &[&room.repo]);
    room.rig.run(&["install"]).ok();
    let terminal = Terminal::open(&agent.interactive(&room.rig, &room.repo));
    terminal.wait_for(ready);
    (model, terminal)
}

pub(crate) fn touch(tool: &str, file: &str) -> Reply {
    Reply::tool(tool, json!({ "command": format!("touch {file}"), "description": "Make a file" }))
}

pub(crate) fn colours() -> Value {
    let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": label }));
    json!({ "questions": [{ "header": "Colour", "question": "Which colour?", "options": options }] })
}

#[track_caller]
pub(crate) fn is_told(model: &Model, words: &str) {
    wait::until(&format!("the model to be told {words:?}"), || model.was_told(words));
}

/// Begins a turn that asks for a colour and for three files, and answers as far as the first file.
#[track_caller]
fn chooses_and_refuses(room: &Room, model: &Model, terminal: &Terminal, [ask, shell]: [&str; 2]) {
    let files = ["one", "two", "three"].map(|file| touch(shell, file));
    model.script([Reply::tool(ask, colours())].into_iter().chain(files).chain([Reply::text(DONE)]));
    terminal.enter("make some files");
    room.say("Blue.");
    is_told(model, r#"Which colour?\"=\"Blue"#);
    room.hears("touch one");
    room.say("No, call it something else.");
    is_told(model, "No, call it something else.");
}

/// The reply has to be the last message, and the user's own.
#[track_caller]
fn replies_hands_free(room: &Room, model: &Model, terminal: &Terminal, words: &str) {
    // Words of their own each time, as a quick repeat would be left out.
    let target = words.trim_end_matches('.').rsplit(' ').next().unwrap();
    let [question, done] =
        [format!("Shall I push the branch for {target}?"), format!("It is on {target}.")];
    model.script([Reply::text(&question), Reply::text(&done)]);
    terminal.enter("fix the parser");
    room.hears(&question);
    room.say(words);
    room.hears(&done);
    let request = model.requests().pop().unwrap();
    let prompt =
        request["messages"].as_array().unwrap().iter().rfind(|it| it["role"] == "user").unwrap();
    let text = prompt["content"].as_str().or(prompt["content"][0]["text"].as_str());
    assert_eq!(text.map(str::trim), Some(words), "{prompt}");
}

#[test]
fn in_claude_code_a_yes_runs_the_tool_a_no_does_not_and_noise_does_neither() {
    let mut room = Room::with("answer_by_voice");
    let (model, terminal) = open(&mut room, Agent::Claude, "for shortcuts");
    chooses_and_refuses(&room, &model, &terminal, ["AskUserQuestion", "Bash"]);
    room.use_real_recognizer();
    room.rig.configure("listen.seconds", "10");

    room.hears("shop wants to create or touch two.");
    room.say("Yes, go ahead.");
    wait::until("the tool to run", || room.repo.join("two").exists());

    room.listens_after("touch three");
    room.microphone.feed(&Sound::joined(&[
        &Sound::hiss(1.0),
        &Sound::click(),
        &Sound::silence(0.3),
        &Sound::click(),
    ]));
    room.microphone.wait_until_closed();
    terminal.wait_for("Do you want to proceed?");
    assert!(!room.repo.join("one").exists() && !room.repo.join("three").exists());
    assert_eq!(model.requests().len(), 4);
    terminal.press("Enter");
    terminal.wait_for("All over.");
}

#[test]
fn in_claude_code_a_hands_free_reply_starts_a_turn() {
    let mut room = Room::with("answer_by_voice");
    let (model, terminal) = open(&mut room, Agent::Claude, "for shortcuts");
    room.rig.configure("hands_free", "y");
    replies_hands_free(&room, &model, &terminal, "Push it to staging.");

    let session = || room.rig.json(&["status"])["sessions"][0]["id"].clone();
    let before = session();
    terminal.enter("/clear");
    wait::until("a new session", || ![Value::Null, before.clone()].contains(&session()));
    replies_hands_free(&room, &model, &terminal, "Push it to main.");

    // Neither hook nor module holds up a run that nobody watches.
    room.rig.configure("listen.seconds", "200");
    model.script([touch("Bash", "one"), Reply::text(QUESTION)]);
    Agent::Claude.headless(&room.rig, &room.repo, "make a file").run().ok();
}

#[test]
fn opencode_takes_answers_and_replies() {
    let mut room = Room::with("answer_by_voice");
    room.rig.write("shop/opencode.json", json!({ "permission": { "bash": "ask" } }).to_string());
    let (model, terminal) = open(&mut room, Agent::Opencode, "Ask anything");
    chooses_and_refuses(&room, &model, &terminal, ["question", "bash"]);
    room.hears("touch two");
    room.say("Yes.");
    room.listens_after("touch three");
    assert_eq!(
        ["one", "two", "three"].map(|file| room.repo.join(file).exists()),
        [false, true, false]
    );
    terminal.press("Enter");
    room.microphone.wait_until_closed();
    terminal.wait_for("All over.");

    room.rig.configure("hands_free", "y");
    replies_hands_free(&room, &model, &terminal, "Push it to staging.");
}

#[test]
fn pi_takes_a_reply() {
    let mut room = Room::with("hands_free");
    let (model, terminal) = open(&mut room, Agent::Pi, "scripted");
    wait::until("its session", || room.rig.json(&["status"])["sessions"][0].is_object());
    replies_hands_free(&room, &model, &terminal, "Push it to staging.");
}

/// The host would keep its dialog hidden meanwhile.
#[test]
fn in_claude_code_a_subagents_request_is_not_waited_on() {
    let mut room = Room::with("answer_by_voice");
    let (model, terminal) = open(&mut room, Agent::Claude, "for shortcuts");
    room.rig.configure("listen.seconds", "1");
    let task =
        json!({ "description": "Look", "prompt": "look", "subagent_type": "general-purpose" });
    // The agent and its subagent each get one, in either order.
    model.script([Reply::tool("Agent", task), touch("Bash", "one"), touch("Bash", "two")]);
    terminal.enter("delegate");
    let history = room.rig.ended_history(2);
    let has_cue = |at: usize| crate::text(&history[at]["text"]).ends_with("What do you say?");
    assert_ne!(has_cue(0), has_cue(1), "{history:?}");
}
