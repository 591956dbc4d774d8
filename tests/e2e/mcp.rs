//! The `mic` server, called by the official SDK's client.

mod client;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Home, Layout, Rig, Run, claude, wait};

use self::client::{Handshake, Mic};
use crate::launcher::Setup;
use crate::{OTHER, SHORT, column, text};

on_a_steady_rig!(
    segments_are_heard_in_their_own_voices_with_a_pause,
    a_choice_in_one_session_leaves_the_others_alone,
);

fn stop(rig: &Rig, session: &str, reply: &str) {
    let mut payload = claude::stop(&rig.path("shop"), reply);
    payload["session_id"] = session.into();
    rig.hook(&payload);
}

#[test]
fn a_snooze_holds_what_unmute_says_until_it_ends() {
    let rig = Rig::steady(Layout::Together);
    let mut mic = Mic::start(&rig, &rig.enabled_repo("shop"), "one", Handshake::Initialize);
    rig.run(&["snooze", "1h"]).ok();
    let said = mic.call("unmute", json!({ "segments": [{ "text": SHORT }, { "text": OTHER }] }));
    assert_eq!(column(said.as_array().unwrap(), "reason"), ["HELD"; 2]);
    stop(&rig, "one", "I have said it.");
    rig.assert_silent();
    rig.run(&["snooze", "off"]).ok();
    let expected = format!("While it was quiet. shop: {SHORT} {OTHER}");
    assert_eq!(column(&rig.ended_history(1), "heard_text"), [&expected]);
}

fn call_every_tool(handshake: Handshake, protocol: &str) {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.repo("shop");
    let mut mic = Mic::start(&rig, &repo, "one", handshake);
    assert_eq!(mic.offer["protocol"], protocol);
    assert!(text(&mic.offer["instructions"]).contains('♪'));

    let said = mic.call("unmute", json!({ "text": SHORT, "voice": null, "ephemeral": true }));
    assert_eq!([&said[0]["text"], &said[0]["provider"]], [SHORT, "espeak"]);
    rig.ended_history(1);
    rig.assert_heard(SHORT);

    let enabled = mic.call("enablement", json!({ "action": "enable" }));
    assert!(enabled["enabled"] == true && repo.join(".punt-labs/vox/enabled").exists());
    assert_eq!(mic.call("speak", json!({ "mode": "n" })), json!({ "speak": "n" }));
    assert_eq!(mic.call("notify", json!({ "mode": "c" })), json!({ "notify": { "notify": "c" } }));
    let vibe = mic.call("vibe", json!({ "mood": "pleased", "tags": "[warm]" }));
    assert_eq!(
        vibe,
        json!({ "vibe": { "vibe": "pleased", "vibe_tags": "[warm]", "vibe_mode": "auto" } })
    );
    assert_eq!(mic.call("provider", json!({}))["current"], "espeak");
    assert_eq!(mic.call("provider", json!({ "name": "local" }))["provider"], "local");
    assert_eq!(mic.call("model", json!({}))["available"], json!(["piper", "kokoro"]));
    assert!(mic.call("voice", json!({}))["available"].as_array().unwrap().contains(&json!("john")));
    assert_eq!(mic.call("voice", json!({ "name": "john" })), json!({ "voice": "john" }));
    assert_eq!(mic.call("sessions", json!({ "subcommand": "list" })), json!({ "sessions": [] }));
    // With no call agent, it ends at once. Whole calls are tested elsewhere.
    rig.configure("call.agent", "none");
    let talk = mic.fail("talk", json!({ "topic": "retries" }));
    assert!(text(&talk["error"]).contains("needs a call agent"), "{talk}");

    let status = mic.call("status", json!({}));
    let chosen = ["notify", "speak", "vibe", "provider", "voice"].map(|name| text(&status[name]));
    assert_eq!(chosen, ["c", "y", "pleased", "local", "john"]);
    play_programs(&rig, &mut mic);
    let offered: BTreeSet<&str> = mic.offer["tools"].as_array().unwrap().iter().map(text).collect();
    assert_eq!(offered, mic.called.iter().map(String::as_str).collect());
    assert!(rig.log().contains("[vibe-trace] vibe set") && !rig.log().contains("pleased"));
}

fn play_programs(rig: &Rig, mic: &mut Mic) {
    mic.call("provider", json!({ "name": "espeak" }));
    let kept = mic.call("rec", json!({ "subcommand": "new", "text": SHORT, "name": "note" }));
    assert_eq!(kept[0]["id"], "note.mp3");
    let lines = json!([{ "speaker": "Host", "text": SHORT }]);
    let talk = mic.call("podcast", json!({ "subcommand": "new", "title": "Talk", "lines": lines }));
    assert_eq!(talk["program"]["name"], "Talk");
    rig.write("shop/book.md", SHORT);
    let book = mic.call("audiobook", json!({ "subcommand": "new", "path": "book.md" }));
    assert_eq!(book["program"]["name"], "book");

    rig.write("shop/hum.mp3", vox_rig::vendors::tone(400, 0.3, 9.0));
    mic.call("music", json!({ "subcommand": "add", "paths": ["hum.mp3"] }));
    mic.call("music", json!({ "subcommand": "play", "name": "hum", "style": null }));
    wait::until("a hint", || mic.call("vibe", json!({ "mood": "keen" }))["music_hint"].is_string());
    rig.run(&["slash", "music", "pause"]).ok().mentions("Paused at hum");
    assert_eq!(mic.call("vibe", json!({ "mood": "calm" }))["music_hint"], Value::Null);
    assert!(rig.log().contains("[vibe-trace] re-pool hint"));
}

#[test]
fn a_client_that_starts_with_initialize_calls_every_tool() {
    call_every_tool(Handshake::Initialize, "2025-11-25");
}

#[test]
fn a_client_that_starts_with_discover_calls_every_tool() {
    call_every_tool(Handshake::Discover, "2026-07-28");
}

fn segments_are_heard_in_their_own_voices_with_a_pause(rig: Rig) {
    let mut mic = Mic::start(&rig, &rig.repo("shop"), "one", Handshake::Discover);
    let segments = json!([{ "text": SHORT }, { "text": OTHER, "voice": "de" }]);
    mic.call("unmute", json!({ "segments": segments, "pause_ms": 1500, "vibe_tags": "[warm]" }));
    let history = rig.ended_history(2);
    assert_eq!(column(&history, "heard_text"), [SHORT, OTHER]);
    assert_ne!(history[0]["voice"], history[1]["voice"]);
    assert!(rig.ear.take().longest_pause() >= 1.5);
}

fn a_choice_in_one_session_leaves_the_others_alone(mut rig: Rig) {
    let repo = rig.enabled_repo("shop");
    let mut muted = Mic::start(&rig, &repo, "muted", Handshake::Discover);
    muted.call("speak", json!({ "mode": "n" }));

    // The server and the session's choice both outlive the daemon.
    rig.restart_daemons();
    assert_eq!(muted.call("status", json!({}))["speak"], "n");
    stop(&rig, "muted", SHORT);
    stop(&rig, "other", SHORT);
    let history = rig.ended_history(2);
    assert_eq!([&history[0]["session"], &history[0]["chime"]], ["muted", "done"]);
    assert!(text(&history[1]["heard_text"]).contains(SHORT), "{history:?}");
}

#[test]
fn a_turn_in_which_the_agent_spoke_is_not_spoken_again() {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.enabled_repo("shop");
    let mut mic = Mic::start(&rig, &repo, "by tool", Handshake::Discover);
    mic.call("unmute", json!({ "text": "Red." }));
    rig.vox(&["say", "Green."])
        .current_dir(&repo)
        .env("CLAUDE_CODE_SESSION_ID", "by shell")
        .run()
        .ok();
    for session in ["by tool", "by shell", "quiet"] {
        stop(&rig, session, SHORT);
    }
    assert_eq!(column(&rig.ended_history(3), "session"), ["by tool", "by shell", "quiet"]);
}

#[test]
fn a_failure_is_marked_as_an_error_and_says_what_to_do() {
    let home = Home::without_speaker();
    let mut mic = Mic::start(&home, &home.path(""), "one", Handshake::Initialize);
    for (tool, arguments, reason, advice) in [
        ("voice", json!({ "name": "jonh" }), "UNKNOWN_VOICE", "john"),
        ("provider", json!({ "name": "espeek" }), "UNKNOWN_PROVIDER", "espeak"),
        ("speak", json!({ "mode": "loud" }), "BAD_SETTING", "y, n"),
        ("unmute", json!({}), "NOTHING_TO_SAY", "Give some text"),
        ("unmute", json!({ "text": 5 }), "BAD_REQUEST", "expected a string"),
        ("enablement", json!({ "action": "enable" }), "NOT_A_REPO", "git repo"),
    ] {
        let failure = mic.fail(tool, arguments);
        assert!(
            failure["reason"] == reason && text(&failure["error"]).contains(advice),
            "{failure}"
        );
    }

    mic.call("provider", json!({ "name": "espeak" }));
    // It waits only a moment for the outcome, which a busy machine may overrun.
    let failed = wait::for_value("a failure", || {
        Some(mic.raw("unmute", json!({ "text": SHORT }))).filter(|it| it["isError"] == true)
    });
    assert!(text(&failed["content"][0]["text"]).contains("NO_SPEAKER"), "{failed}");
}

#[test]
fn an_agent_is_launched_steered_and_stopped() {
    let setup = Setup::with(Agent::Pi, Layout::Together);
    let mut mic = Mic::start(&setup.rig, &setup.rig.path(""), "one", Handshake::Initialize);
    let profiles = mic.call("sessions", json!({ "subcommand": "profiles" }));
    assert_eq!(profiles["profiles"][1]["name"], "read-only");
    let outside = json!({ "subcommand": "launch", "agent": "pi", "text": "x", "dir": "~" });
    assert_eq!(mic.fail("sessions", outside)["reason"], "OUTSIDE_ROOTS");

    setup.model.script([Reply::Hang, Reply::Hang]);
    let launch = json!({ "subcommand": "launch", "agent": "pi", "text": "survey it", "profile": "read-only" });
    let launched = mic.call("sessions", launch);
    assert_eq!(launched["profile"], "read-only");
    wait::until("the task", || setup.model.was_told("survey it"));

    let mut call = |subcommand: &str, text: Option<&str>| {
        mic.call(
            "sessions",
            json!({ "subcommand": subcommand, "id": launched["id"], "text": text }),
        )
    };
    assert_eq!(call("interrupt", None)["state"], "idle");
    assert_eq!(call("steer", Some("only the docs"))["receipt"], "delivered");
    wait::until("the steer", || setup.model.was_told("only the docs"));
    assert_eq!(call("stop", None)["state"], "ended");
}
