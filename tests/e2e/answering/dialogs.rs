//! Permission requests and questions, from the payloads that hosts really send.

use serde_json::{Value, json};
use vox_rig::{Home, Run, Signal, Sound, claude, wait};

use super::{Room, allowed, decision};
use crate::{column, text};

fn room() -> Room {
    Room::with("answer_by_voice")
}

#[test]
fn a_yes_allows_a_no_denies_and_doubt_does_neither() {
    let room = room();
    let hook = room.send("a", "PermissionRequest.Bash", json!({}));
    room.hears("shop wants to run a step. The command is: touch a dot txt. What do you say?");
    room.say("Yes.");
    assert_eq!(decision(hook), allowed(), "and no rule, though the host suggested two");
    room.hears("Allowed.");
    assert_ne!(room.rig.json(&["status"])["sessions"][0]["state"], "waiting");

    let hook = room.request("a", "git push");
    room.say("No, the password is hunter2abc");
    let denied = decision(hook);
    assert_eq!(denied["behavior"], "deny");
    assert!(text(&denied["message"]).ends_with("No, the password is a secret"), "{denied}");
    room.hears("Denied.");

    let hook = room.request("a", "make");
    room.say("Yes, but not now.");
    assert_eq!(decision(hook), Value::Null);
    room.hears("waits for the keyboard");
    room.microphone.wait_until_closed();
    assert_eq!(room.rig.json(&["status"])["sessions"][0]["state"], "waiting");
}

#[test]
fn the_end_of_a_sentence_that_began_before_the_tone_allows_nothing() {
    let room = room();
    room.vendors.transcripts(&["Do it."]);
    let talk = Sound::spoken(&"mama and all her men were in a lane ".repeat(40));
    let talking = room.microphone.start_feeding(&talk);
    let hook = room.request("a", "make");
    room.rig.wait_until_listening();
    room.microphone.feed(&Sound::silence(0.5));
    drop(talking);
    room.hears("Still waiting. shop wants to run: make.");
    room.say("No.");
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn questions_are_answered_in_turn() {
    let room = room();
    let mut input =
        claude::payload("PermissionRequest.AskUserQuestion", &room.repo)["tool_input"].take();
    let options = ["Lint", "Tests", "Docs"].map(|label| json!({ "label": label }));
    let checks = json!({ "question": "Which checks?", "options": options, "multiSelect": true });
    input["questions"].as_array_mut().unwrap().push(checks);
    let hook = room.send("a", "PermissionRequest.AskUserQuestion", json!({ "tool_input": input }));
    room.say("The second one.");
    room.hears("Which checks? Lint, Tests, or Docs?");
    room.say("Lint and docs.");
    input["answers"] = json!({ "Which database?": "SQLite", "Which checks?": "Lint, Docs" });
    assert_eq!(decision(hook), json!({ "behavior": "allow", "updatedInput": input }));
}

#[test]
fn the_answer_goes_to_the_one_that_just_asked_and_the_other_asks_again() {
    let room = room();
    for (earlier, later) in [("a", "b"), ("c", "c")] {
        let mut first = room.request(earlier, "make clean");
        room.listens_after("make clean");
        let second = room.request(later, "git pull");
        room.hears("git pull");
        room.say("Yes.");
        assert_eq!(decision(second), allowed());
        room.listens_after("Still waiting. shop wants to run: make clean.");
        let pulled = json!({ "tool_input": { "command": "git pull" } });
        room.send(later, "PostToolUse.Bash", pulled).finish().ok();
        assert!(first.is_running());
        room.say("No.");
        assert_eq!(decision(first)["behavior"], "deny");
        room.hears("Denied.");
    }
}

#[test]
fn the_keyboard_wins() {
    let room = room();
    for event in [
        "PostToolUse.Bash",
        "PostToolUse.mcp",
        "Interrupt.user",
        "UserPromptSubmit",
        "SessionEnd.clear",
    ] {
        let hook = room.request(event, "touch a.txt");
        room.rig.wait_until_listening();
        room.send(event, event, json!({})).finish().ok();
        assert_eq!(decision(hook), Value::Null, "{event}");
        room.microphone.wait_until_closed();
    }

    let mut hook = room.request("a", "make");
    room.rig.wait_until_listening();
    hook.signal(Signal::TERM);
    room.microphone.wait_until_closed();

    let hook = room.request("b", "make");
    room.rig.wait_until_listening();
    room.rig.run(&["snooze", "5m"]).ok();
    assert_eq!(decision(hook), Value::Null);
    room.microphone.wait_until_closed();
}

/// The microphone would stay open for longer than a test waits, so a hook that ends has not listened.
#[test]
fn nothing_is_listened_for_unless_the_request_was_said_in_full() {
    let room = room();
    room.rig.configure("listen.seconds", "200");
    assert_eq!(decision(room.request("a", "git status; rm -r src")), Value::Null);
    room.hears("That needs the keyboard.");

    room.rig.configure("rate", "50");
    let hook = room.request("a", "git push origin main");
    wait::until("it to begin", || room.rig.history().last().unwrap()["delivery"] == "playing");
    room.rig.run(&["hush"]).ok();
    assert_eq!(decision(hook), Value::Null);
    room.rig.configure("rate", "200");

    let mut payload = claude::payload("PermissionRequest.Bash", &room.repo);
    let codex = room.rig.vox(&["hook", "--host", "codex"]).feed(payload.to_string());
    payload["session_id"] = "headless".into();
    let headless =
        room.rig.vox(&["hook"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0").feed(payload.to_string());
    assert_eq!(codex.ok().output() + &headless.ok().output(), "");

    room.rig.configure("speak", "n");
    assert_eq!(decision(room.request("chimed", "make")), Value::Null);
    room.rig.configure("speak", "y");

    room.rig.configure("answer_by_voice", "n");
    room.rig.write("shop/.punt-labs/vox/vox.md", "---\nanswer_by_voice: y\n---\n");
    assert_eq!(decision(room.request("cloned", "make docs")), Value::Null);
    room.hears("shop wants to run make docs.");

    room.rig.configure("answer_by_voice", "y");
    room.rig.run(&["snooze", "5m"]).ok();
    assert_eq!(decision(room.request("held", "make")), Value::Null);
    room.rig.run(&["snooze", "off"]).ok();
    room.hears("While it was quiet.");
    assert!(!room.microphone.is_open());
}

#[test]
fn vox_never_answers_its_own_question() {
    let mut room = room();
    room.microphone = room.microphone.beside_the_speaker();
    room.rig.configure("listen.seconds", "3");
    // Any sound that is taken for speech would be a yes.
    room.vendors.transcripts(&["Yes."; 4]);
    let yes_or_no =
        json!([{ "question": "Yes?", "options": [{ "label": "No" }, { "label": "Yes" }] }]);
    for (name, input) in [
        ("Bash", json!({ "command": "echo yes" })),
        ("AskUserQuestion", json!({ "questions": yes_or_no })),
    ] {
        let hook =
            room.send(name, &format!("PermissionRequest.{name}"), json!({ "tool_input": input }));
        assert_eq!(decision(hook), Value::Null);
    }
    assert_eq!(column(&room.rig.history(), "delivery"), ["heard", "heard"]);
    assert!(room.vendors.dictated().is_empty());

    room.rig.configure("listen.seconds", "60");
    let hook = room.request("a", "echo yes");
    room.rig.wait_until_listening();
    room.microphone.feed(&Sound::spoken("yes"));
    assert_eq!(decision(hook), allowed(), "the user is heard in the same room");
}

#[test]
fn a_failure_to_listen_is_said_once_and_shows_in_status() {
    let room = room();
    room.microphone.unplug();
    for session in ["a", "b"] {
        assert_eq!(decision(room.request(session, "make")), Value::Null);
        room.rig
            .run(&["status"])
            .mentions("could not listen for your last answer")
            .mentions("microphone");
    }
    let history = room.rig.ended_history(3);
    let complaints =
        column(&history, "text").into_iter().filter(|said| said.starts_with("I cannot listen."));
    assert_eq!(complaints.count(), 1);
}

#[test]
fn a_song_that_says_yes_is_silent_while_vox_listens_in_this_home_or_another() {
    let mut room = room();
    room.microphone = room.microphone.beside_the_speaker();
    room.rig.configure("listen.seconds", "3");
    room.vendors.transcripts(&["Yes."; 4]);
    let second = Home::with_speaker(&room.rig.server);
    room.rig.run(&["say", "--out", "song.wav", &"Yes, go ahead. ".repeat(20)]).ok();
    for (session, home) in [("a", &*room.rig), ("b", &second)] {
        home.run(&["music", "add", room.rig.path("song.wav").to_str().unwrap()]).ok();
        home.run(&["music", "play", "song"]).ok();
        room.rig.ear.wait_for(0.5);
        let hook = room.request(session, "git push");
        room.rig.wait_until_listening();
        assert!(room.rig.ear.listen_for(0.5).is_silent());
        assert_eq!(decision(hook), Value::Null);
        room.rig.server.record("speaker").wait_for(1.0);
        home.run(&["music", "stop"]).ok();
        room.rig.ear.take();
    }
    assert!(room.vendors.dictated().is_empty());
}
