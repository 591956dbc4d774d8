//! Who is heard, when and in what words, from the payloads that hosts really send.

mod captured;
mod choices;
mod enabling;
mod folders;
mod unheard;

use serde_json::{Value, json};
use vox_rig::{Layout, Rig, Run, claude, wait};

use crate::{SHORT, column, long_text, text};

on_a_steady_rig!(
    typing_stops_that_session_and_no_other,
    questions_go_first_and_a_newer_notice_replaces_the_older,
    a_snooze_holds_notices_and_then_sums_up_what_still_waits,
);

const QUESTION: &str = "Shall I push the branch?";

/// Sends a captured payload as `session`'s, from the repo `shop`, and returns what the hook printed.
#[track_caller]
fn send(rig: &Rig, session: &str, name: &str, changes: Value) -> Value {
    let printed = rig.hook(&claude::event(name, &rig.path("shop"), session, changes));
    rig.wait_for_events();
    if printed.stdout.is_empty() { Value::Null } else { printed.json() }
}

#[track_caller]
fn stop(rig: &Rig, session: &str, reply: &str) -> Value {
    send(rig, session, "Stop", json!({ "last_assistant_message": reply }))
}

#[track_caller]
fn prompt(rig: &Rig, session: &str, typed: &str) -> Value {
    send(rig, session, "UserPromptSubmit", json!({ "prompt": typed }))
}

fn shop() -> Rig {
    let rig = Rig::steady(Layout::Together);
    rig.enabled_repo("shop");
    rig
}

/// Holds the speaker from the shell, so that notices have to wait.
fn occupy_the_speaker(rig: &Rig) -> vox_rig::Process {
    let talker = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(0.2);
    talker
}

fn typing_stops_that_session_and_no_other(rig: Rig) {
    rig.enabled_repo("shop");
    rig.configure("max_chars", "2000");
    stop(&rig, "talker", &long_text());
    rig.ear.wait_for(0.5);
    stop(&rig, "other", SHORT);
    prompt(&rig, "talker", "go on");
    assert_eq!(column(&rig.ended_history(2), "delivery"), ["cut", "heard"]);
}

fn questions_go_first_and_a_newer_notice_replaces_the_older(rig: Rig) {
    rig.enabled_repo("shop");
    let talker = occupy_the_speaker(&rig);
    stop(&rig, "done", "Old news.");
    stop(&rig, "done", "New news.");
    stop(&rig, "asking", QUESTION);
    wait::until("all to be queued", || rig.history().len() == 4);
    drop(talker);

    let question_is_heard = |history: &Vec<Value>| history[3]["delivery"] != "queued";
    let history = wait::for_value("the question", || Some(rig.history()).filter(question_is_heard));
    assert_ne!(history[2]["delivery"], "heard");
    let history = rig.ended_history(4);
    assert_eq!(column(&history[1..], "delivery"), ["dropped", "heard", "heard"]);
    assert_eq!(history[1]["reason"], "SUPERSEDED");
}

fn a_snooze_holds_notices_and_then_sums_up_what_still_waits(mut rig: Rig) {
    rig.enabled_repo("shop");
    assert_eq!(rig.json(&["snooze", "30m"])["snoozed"], true);
    stop(&rig, "done", SHORT);
    stop(&rig, "answered", "May I delete it?");
    prompt(&rig, "answered", "yes");
    stop(&rig, "asking", QUESTION);
    let status = rig.json(&["status"]);
    let sessions = status["sessions"].as_array().unwrap();
    assert_eq!(column(sessions, "state"), ["idle", "working", "waiting"]);
    assert!(status["quiet_until"].is_string());
    rig.run(&["status"]).ok().mentions(QUESTION);

    rig.restart_daemons();
    rig.assert_silent();
    rig.run(&["snooze", "off"]).ok();
    let expected = format!("While it was quiet. shop three asks: {QUESTION} shop: {SHORT}");
    assert_eq!(column(&rig.ended_history(1), "heard_text"), [&expected]);
    rig.assert_heard(&expected);
}

#[test]
fn a_new_need_is_heard_though_its_words_were_just_said() {
    let rig = shop();
    stop(&rig, "one", QUESTION);
    stop(&rig, "two", QUESTION);
    assert_eq!(column(&rig.ended_history(2), "delivery"), ["heard", "heard"]);
}

#[test]
fn muting_a_session_stops_its_speech_and_disabling_lets_its_needs_go() {
    let rig = shop();
    rig.configure("max_chars", "2000");
    stop(&rig, "talker", &long_text());
    rig.ear.wait_for(0.2);
    prompt(&rig, "talker", "/vox:mute");
    assert_eq!(column(&rig.ended_history(1), "delivery"), ["cut"]);

    rig.run(&["snooze"]).ok();
    stop(&rig, "asking", QUESTION);
    rig.vox(&["disable"]).current_dir(rig.path("shop")).run().ok();
    assert_eq!(rig.json(&["status"])["sessions"], json!([]));
}

#[test]
fn a_snooze_ends_by_itself() {
    let rig = shop();
    rig.run(&["snooze", "1h"]).ok();
    stop(&rig, "asking", QUESTION);
    rig.run(&["snooze", "1s"]).ok();
    assert!(text(&rig.ended_history(1)[0]["heard_text"]).starts_with("While it was quiet."));
}

#[test]
fn quiet_hours_hold_notices_too() {
    let rig = shop();
    let hour = rig.command("date").arg("+%H").run().ok().stdout.trim().parse::<u32>().unwrap();
    rig.configure("quiet_hours", &format!("{hour}-{}", (hour + 2) % 24));
    stop(&rig, "asking", QUESTION);
    assert_eq!(rig.json(&["status"])["sessions"][0]["held"], true);
    assert_eq!(rig.history(), [] as [Value; 0]);
}

#[test]
fn a_notice_that_waited_too_long_is_dropped_and_recorded() {
    let rig = shop();
    let event = json!({ "session": { "id": "late", "project": "shop" }, "event_time": "2020-01-01T00:00:00Z", "turn_ended": { "reply": SHORT } });
    let token = format!("authorization: Bearer {}", rig.token());
    let method = "vox.conversation.v1.ConversationService/HandleEvent";
    rig.command("grpcurl")
        .args([
            "-plaintext",
            "-H",
            &token,
            "-d",
            &event.to_string(),
            &rig.url("conversation"),
            method,
        ])
        .run()
        .ok();
    let said = &rig.ended_history(1)[0];
    assert_eq!([&said["delivery"], &said["reason"]], ["dropped", "STALE"]);
    rig.assert_silent();
}

#[test]
fn parallel_sessions_differ_in_name_and_in_sound() {
    let rig = shop();
    rig.use_neural_voice();
    let repo = rig.path("shop");
    rig.commit(&repo);
    let worktree = ["worktree", "add", "../elsewhere", "-b", "fix-login"];
    rig.command("git").args(worktree).current_dir(repo).run().ok();

    send(&rig, "main", "Stop", json!({}));
    send(&rig, "linked", "Stop", json!({ "cwd": rig.path("elsewhere") }));
    let history = rig.ended_history(2);
    assert!(text(&history[0]["text"]).starts_with("shop: "), "{history:?}");
    assert!(text(&history[1]["text"]).starts_with("shop login: "), "{history:?}");

    // The same words come from the cache only if they are in the same sound.
    let is_cached = |session| {
        let said = rig
            .vox(&["--json", "say", "--once", "0", SHORT])
            .current_dir(rig.path("shop"))
            .env("CLAUDE_CODE_SESSION_ID", session)
            .run();
        said.ok().json()["cached"] == true
    };
    assert_eq!(["main", "linked", "main", "linked"].map(is_cached), [false, false, true, true]);
}

#[test]
fn the_agent_is_asked_for_a_summary_once_with_only_a_note() {
    let rig = shop();
    rig.configure("summary", "agent");
    let asked = stop(&rig, "one", "A long story.");
    assert_eq!(asked["hookSpecificOutput"]["hookEventName"], "Stop");
    assert!(text(&asked["hookSpecificOutput"]["additionalContext"]).starts_with("♪ "));
    let again = send(
        &rig,
        "one",
        "Stop.active",
        json!({ "last_assistant_message": "The login bug is fixed." }),
    );
    assert_eq!(again, Value::Null);
    assert_eq!(column(&rig.ended_history(1), "heard_text"), ["shop: The login bug is fixed."]);
}

#[test]
fn vox_mute_silences_one_shell() {
    let mut rig = shop();
    rig.set("VOX_MUTE", "1");
    stop(&rig, "muted", QUESTION);
    assert_eq!(rig.json(&["say", SHORT])["reason"], "MUTED");
    rig.unset("VOX_MUTE");
    stop(&rig, "other", SHORT);
    assert_eq!(column(&rig.ended_history(1), "session"), ["other"]);
}
