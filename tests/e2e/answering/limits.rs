//! When words are no answer: in a call, too late, or after another request.

use vox_rig::agents::{Agent, Reply};
use vox_rig::{Layout, Phone, Signal, Sound, signal, wait};

use super::{Room, decision, hears, request};
use crate::column;

#[test]
fn a_microphone_that_opens_late_takes_no_answer_to_what_was_said_next() {
    let room = Room::laid_out(Layout::Apart, "answer_by_voice");
    let conversation = room.rig.pid_of("conversation").unwrap();
    let deliveries = || column(&room.rig.history(), "delivery").join(" ");
    let first = room.request("a", "make clean");
    wait::until("the first to begin", || !["", "queued"].contains(&&*deliveries()));
    room.rig.run(&["say", "--no-wait", "Is it raining?"]).ok();
    wait::until("the second to be queued", || room.rig.history().len() > 1);

    signal(conversation, Signal::STOP);
    wait::until("both to be heard", || deliveries().starts_with("heard heard"));
    signal(conversation, Signal::CONT);
    room.hears("Still waiting. shop wants to run make clean.");
    room.say("No.");
    assert_eq!(decision(first)["behavior"], "deny");
}

#[test]
fn a_yes_in_a_call_allows_nothing() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("answer_by_voice", "y");
    phone.dial();
    let hook = request(&phone, &phone.repo, "a", "make");
    hears(&phone, "shop wants to run make.");
    phone.model.script([Reply::text("Yes to what?")]);
    assert_eq!(phone.ask("Yes, go ahead.")["heard_text"], "Yes to what?");
    assert_eq!(phone.json(&["status"])["sessions"][0]["state"], "waiting");
    phone.run(&["deny", "shop"]).ok();
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn an_answer_that_never_begins_or_never_ends_is_left_for_the_inbox() {
    let room = Room::with("answer_by_voice");
    room.rig.configure("listen.seconds", "1");
    let hook = room.request("a", "make");
    room.gives_up();
    assert_eq!(column(&room.rig.history(), "delivery"), ["heard"]);
    room.leaves_to_screens(hook);

    room.rig.configure("listen.seconds", "4");
    room.rig.configure("listen.pause_ms", "10000");
    room.vendors.transcripts(&["Yes."; 16]);
    let talk = Sound::spoken(&"mama and all her men were in a lane ".repeat(60));
    let _talking = room.microphone.start_feeding(&talk);
    let mut hook = room.request("a", "make all");
    room.hears("waits in the inbox");
    room.microphone.wait_until_closed();
    assert!(hook.is_running());
}
