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
    room.hears("shop wants to create or touch A dot txt. What do you say?");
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
    for said in [6, 7] {
        room.rig.ended_history(said);
        room.hears("Yes or no?");
        room.say("Yes, but wait.");
    }
    room.hears("waits in the inbox");
    room.microphone.wait_until_closed();
    assert_eq!(room.rig.json(&["status"])["sessions"][0]["state"], "waiting");
    room.leaves_to_screens(hook);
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
    room.hears("Still waiting. shop wants to run make.");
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
fn several_requests_are_put_and_answered_one_at_a_time() {
    let room = room();
    for (earlier, later) in [("a", "b"), ("c", "c")] {
        let first = room.request(earlier, "make clean");
        room.listens_after("make clean");
        let mut second = room.request(later, "make docs");
        wait::until("both to wait", || room.rig.json(&["inbox"])["requests"][1].is_object());
        room.say("No.");
        assert_eq!(decision(first)["behavior"], "deny");
        room.listens_after("make docs");
        assert!(second.is_running());
        room.say("Yes.");
        assert_eq!(decision(second), allowed());
        room.hears("Allowed.");
    }
}

#[test]
fn a_missed_request_is_listened_for_after_next_again_and_a_snooze() {
    let room = room();
    for command in [&["next"][..], &["again"], &["snooze", "off"]] {
        let target = command[0];
        if target == "snooze" {
            room.rig.run(&["snooze", "5m"]).ok();
        }
        room.rig.configure("listen.seconds", "1");
        let hook = room.request("a", &format!("make {target}"));
        if target == "snooze" {
            wait::until("it to wait", || room.rig.json(&["inbox"])["requests"][0].is_object());
        } else {
            room.gives_up();
        }
        room.rig.configure("listen.seconds", "60");
        room.rig.run(command).ok();
        room.say("Yes.");
        assert_eq!(decision(hook), allowed(), "{target}");
        room.hears("Allowed.");
    }
}

#[test]
fn the_keyboard_wins() {
    let room = room();
    for event in ["PostToolUse.Bash", "Interrupt.user", "UserPromptSubmit", "SessionEnd.clear"] {
        let hook = room.request(event, "touch a.txt");
        room.rig.wait_until_listening();
        room.send(event, event, json!({})).finish().ok();
        assert_eq!(decision(hook), Value::Null, "{event}");
        room.microphone.wait_until_closed();
    }

    // Another tool's end may mean a Yes at the keyboard, but it does not prove one.
    let hook = room.request("a", "make all");
    room.rig.wait_until_listening();
    room.send("a", "PostToolUse.mcp", json!({})).finish().ok();
    room.microphone.wait_until_closed();
    room.leaves_to_screens(hook);

    let mut hook = room.request("a", "make");
    room.rig.wait_until_listening();
    hook.signal(Signal::TERM);
    room.microphone.wait_until_closed();

    let mut hook = room.request("b", "make");
    room.rig.wait_until_listening();
    room.rig.run(&["snooze", "5m"]).ok();
    room.microphone.wait_until_closed();
    assert!(hook.is_running());
}

#[test]
fn nothing_is_listened_for_unless_the_request_was_said_in_full() {
    let room = room();
    room.rig.configure("listen.seconds", "200");
    room.rig.configure("rate", "50");
    let hook = room.request("a", "git push origin main");
    wait::until("it to begin", || column(&room.rig.history(), "delivery") == ["playing"]);
    room.rig.run(&["hush"]).ok();
    room.leaves_to_screens(hook);
    room.rig.configure("rate", "200");

    room.rig.configure("speak", "n");
    room.leaves_to_screens(room.request("a", "make"));
    room.rig.configure("speak", "y");

    room.rig.configure("answer_by_voice", "n");
    room.rig.write("shop/.punt-labs/vox/vox.md", "---\nanswer_by_voice: y\n---\n");
    let hook = room.request("a", "make docs");
    room.hears("shop wants to run make docs.");
    room.leaves_to_screens(hook);

    // These hosts show no dialog while a hook runs.
    room.rig.configure("answer_by_voice", "y");
    let mut payload = claude::payload("PermissionRequest.Bash", &room.repo);
    let codex = room.rig.vox(&["hook", "--host", "codex"]).feed(payload.to_string());
    payload["session_id"] = "headless".into();
    let headless =
        room.rig.vox(&["hook"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0").feed(payload.to_string());
    assert_eq!(codex.ok().output() + &headless.ok().output(), "");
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
        room.gives_up();
        room.send(name, "SessionEnd.clear", json!({})).finish().ok();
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
    let _hooks = [("a", 2), ("b", 3), ("c", 4)].map(|(session, said)| {
        let hook = room.request(session, "make");
        room.rig.ended_history(said);
        hook
    });
    room.rig
        .run(&["status"])
        .mentions("could not listen for your last answer")
        .mentions("microphone");
    let history = room.rig.history();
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
        room.microphone.wait_until_closed();
        room.send(session, "SessionEnd.clear", json!({})).finish().ok();
        assert_eq!(decision(hook), Value::Null);
        room.rig.server.record("speaker").wait_for(1.0);
        home.run(&["music", "stop"]).ok();
        room.rig.ear.take();
    }
    assert!(room.vendors.dictated().is_empty());
}
