//! What the tests of the two cloud engines share.

use serde_json::{Value, json};
use vox_rig::agents::Agent;
use vox_rig::vendors::calls::Step;
use vox_rig::{Grpcurl, Phone, Run, wait};

use super::turns;
use crate::text;

pub(super) const LAST_FACT: &str = "The cart is kept in a cookie.";

/// Vox's own voice is set fast, as it has long sentences to say.
pub(super) fn phone(engine: &str, agents: &[Agent]) -> Phone {
    let phone = Phone::with(agents);
    phone.configure("call.engine", engine);
    phone.configure("rate", "400");
    phone
}

/// Starts a call with 50 KB of snapshot, in two scripts and with a template's braces.
pub(super) fn dial_with_a_snapshot(phone: &Phone) {
    let facts = "The client retries after ${{ delay }}. 再試行します。\n".repeat(820);
    let snapshot = format!("{facts}{LAST_FACT}");
    assert!(snapshot.len() > 50_000);
    let request = json!({ "snapshot": snapshot, "folder": phone.repo, "detach": true });
    let client = Grpcurl::owner(phone, "conversation");
    client.for_a_moment().call("vox.conversation.v1.CallService.StartCall", &request);
    phone.wait_for_the_users_turn();
}

/// Says `words` into the microphone, and waits until a voice has reached the vendor.
#[track_caller]
pub(super) fn say_aloud(phone: &Phone, words: &str) {
    phone.vendors.call_audio();
    phone.mic.say(words);
    let mut loud = 0;
    wait::until("the user's voice to reach the vendor", || {
        let audio = phone.vendors.call_audio();
        let samples = audio.as_chunks().0.iter().map(|pair| i16::from_le_bytes(*pair));
        loud += samples.filter(|sample| sample.unsigned_abs() > 1000).count();
        loud > 2000
    });
}

/// Waits for the turn that has `words` in it to be as `holds` says.
#[track_caller]
pub(super) fn turn_when(phone: &Phone, words: &str, holds: impl Fn(&Value) -> bool) -> Value {
    let find = |log: &Value| {
        let turn = turns(log).iter().rfind(|turn| text(&turn["text"]).contains(words));
        turn.filter(|turn| holds(turn)).cloned()
    };
    find(&phone.call_when(words, |log| find(log).is_some())).unwrap()
}

#[track_caller]
pub(super) fn delivered(phone: &Phone, words: &str, delivery: &str) -> Value {
    turn_when(phone, words, |turn| turn["delivery"] == delivery)
}

#[track_caller]
pub(super) fn sounding(phone: &Phone, words: &str) {
    turn_when(phone, words, |turn| turn["heard_text"].as_str() > Some(""));
}

#[track_caller]
pub(super) fn assert_nothing_is_open(phone: &Phone) {
    wait::until("the socket to close", || phone.vendors.open_calls() == 0);
    phone.mic.wait_until_closed();
    assert!(phone.children_of_conversation().is_empty());
    assert_eq!(phone.vendors.complaints(), [""; 0]);
}

/// Holds a call on `script`, which breaks it. The user hears `words`.
#[track_caller]
pub(super) fn assert_breaks(phone: &Phone, script: Vec<Step>, reason: &str, words: &str) {
    phone.vendors.replay(script);
    assert_broke(
        phone,
        &phone.in_repo(&["--json", "call", "start"]).run().exits(1).json(),
        reason,
        words,
    );
}

#[track_caller]
pub(super) fn assert_broke(phone: &Phone, log: &Value, reason: &str, words: &str) {
    assert_eq!([&log["ending"], &log["reason"]], ["broken", reason], "{log:#}");
    let last = turns(log).last().unwrap();
    assert!(last["role"] == "vox" && text(&last["heard_text"]).contains(words), "{last:#}");
    assert!(phone.ear.take().voiced_seconds() > 0.5);
    assert_nothing_is_open(phone);
}

/// One byte more than a message may have.
pub(super) fn oversized() -> Step {
    Step::Raw("x".repeat((16 << 20) + 1))
}

/// For when the script has the user speaking on and on.
pub(super) fn assert_a_notice_waits_for_the_user(phone: &Phone) {
    // The call takes the floor at its next tick, and not as the user's voice arrives.
    phone.call_when("the user to be heard", |log| log["state"] == "hearing");
    super::notify(phone, "Shall I push?");
    let notice = || phone.history().into_iter().find(|it| text(&it["text"]).contains("push"));
    wait::for_value("the notice", notice);
    phone.ear.listen_for(1.5);
    assert_eq!(notice().unwrap()["delivery"], "queued");
    phone.vendors.stop_replaying();
    wait::until("the notice to be heard", || notice().unwrap()["delivery"] == "heard");
}
