//! A microphone that is missing, silent or lost.

use serde_json::{Value, json};
use vox_rig::{Rig, Signal};

use super::{Holder, rig};
use crate::text;

fn doctor_on_microphone(rig: &Rig) -> Option<Value> {
    let report = rig.run(&["--json", "doctor"]).json();
    report["checks"].as_array()?.iter().find(|check| check["name"] == "microphone").cloned()
}

#[test]
fn a_monitor_is_no_microphone_and_one_that_was_named_has_no_stand_in() {
    let rig = rig();
    assert_eq!(rig.json(&["devices"])["microphones"], json!([]));
    Holder::ask(&rig, "CLAIM_FOREGROUND").ends_as("NO_MICROPHONE").mentions("Connect one");
    rig.run(&["status"]).ok().mentions("There is no microphone");
    rig.assert_silent();

    let _mic = rig.server.plug_in_microphone();
    rig.configure("microphone", "speaker.monitor");
    Holder::ask(&rig, "CLAIM_FOREGROUND").ends_as("NO_MICROPHONE").mentions("There is no input");
    rig.configure("microphone", "MIC");
    let listed = rig.json(&["devices"])["microphones"].take();
    assert_eq!((&listed[0]["id"], &listed[0]["chosen"]), (&json!("mic"), &json!(true)));
    assert!(listed[1].is_null());
    let _holder = Holder::live(&rig, "CLAIM_FOREGROUND");
    assert!(!rig.json(&["status"])["problems"].to_string().contains("microphone"));
}

#[test]
fn zeros_do_not_end_a_capture_and_the_first_sound_is_reported() {
    let rig = rig();
    let mic = rig.server.plug_in_microphone();
    let holder = Holder::live(&rig, "CLAIM_FOREGROUND");
    assert!(holder.heard().is_silent() && holder.count("signal") == 0);
    mic.say("yes");
    assert!(holder.heard().seconds() > 0.2 && holder.count("signal") == 1);
}

#[test]
fn doctor_opens_it_only_if_something_listens() {
    let rig = rig();
    assert_eq!(doctor_on_microphone(&rig), None);
    rig.configure("answer_by_voice", "y");
    let expect = |verdict: &str, words: &str| {
        let check = doctor_on_microphone(&rig).unwrap();
        assert!(
            check["status_kind"] == verdict && text(&check["message"]).contains(words),
            "{check}"
        );
    };
    expect("fail", "There is no microphone");
    let mic = rig.server.plug_in_microphone();
    expect("warn", "Unmute it");
    let mic = mic.in_a_quiet_room();
    expect("pass", "gave sound");
    mic.wait_until_closed();
}

#[test]
fn one_that_is_unplugged_is_lost_and_not_swapped_for_a_monitor() {
    let rig = rig();
    let mic = rig.server.plug_in_microphone();
    let holders = ["CLAIM_BACKGROUND", "CLAIM_FOREGROUND"].map(|claim| Holder::live(&rig, claim));
    mic.unplug();
    for holder in holders {
        holder.ends_as("MICROPHONE_LOST").mentions("taken it away");
    }
    Holder::ask(&rig, "CLAIM_FOREGROUND").ends_as("NO_MICROPHONE");
}

#[test]
fn a_server_that_freezes_or_dies_loses_it_and_the_next_hold_tries_afresh() {
    let mut rig = rig();
    for signal in [Signal::STOP, Signal::KILL] {
        let _mic = rig.server.plug_in_microphone();
        let holder = Holder::live(&rig, "CLAIM_FOREGROUND");
        vox_rig::signal(rig.server.id(), signal);
        holder.ends_as("MICROPHONE_LOST").mentions("sound server");
        rig.restart_server();
    }
}
