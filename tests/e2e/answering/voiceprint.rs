//! Whose yes counts.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use vox_rig::{Run, Sound};

use super::{Room, allowed, decision};

const YES: &str = "Yes, go ahead, and allow it this time.";

#[test]
fn only_the_owner_approves_anyone_denies_and_a_lost_model_approves_nothing() {
    let room = Room::with("answer_by_voice");
    room.rig.install_recognizer();
    room.rig.enrol_the_user();
    let stored = room.rig.vox_path("voiceprint.json");
    let facts = fs_err::metadata(&stored).unwrap();
    assert!(facts.permissions().mode() & 0o077 == 0 && facts.len() < 16_000);
    let print: Value = serde_json::from_slice(&fs_err::read(&stored).unwrap()).unwrap();
    assert_eq!(print["version"], 1);
    for (sound, is_owner) in [(Sound::spoken(YES), true), (Sound::spoken_by_another(YES), false)] {
        sound.save(&room.rig.path("clip.wav"));
        assert_eq!(room.rig.json(&["voiceprint", "check", "clip.wav"])["is_owner"], is_owner);
    }

    let hook = room.request("a", "make");
    room.say(YES);
    assert_eq!(decision(hook), allowed());
    room.hears("Allowed.");

    let mut hook = room.request("a", "make docs");
    room.say_as(YES, &Sound::spoken_by_another(YES));
    room.hears("voice");
    assert!(hook.is_running());
    room.rig.run(&["next"]).ok();
    room.say_as("No.", &Sound::spoken_by_another("No, not now."));
    assert_eq!(decision(hook)["behavior"], "deny");
    room.hears("Denied.");

    room.rig.configure("voiceprint.model_dir", "~/shop");
    let mut hook = room.request("a", "make all");
    room.say(YES);
    room.hears("I cannot listen.");
    assert!(hook.is_running());

    assert_eq!(room.rig.json(&["voiceprint", "remove"])["removed"], true);
    room.rig.run(&["next"]).ok();
    room.say_as(YES, &Sound::spoken_by_another(YES));
    assert_eq!(decision(hook), allowed());
}

#[test]
fn enrolling_is_offered_and_takes_a_reading_at_the_microphone() {
    let room = Room::with("hands_free");
    room.rig.install_recognizer();
    room.rig.install_speaker_model();
    room.rig.run(&["config", "set", "answer_by_voice", "y"]).ok().mentions("vox voiceprint add");
    Sound::spoken("Hello.").save(&room.rig.path("short.wav"));
    room.rig.run(&["voiceprint", "add", "short.wav"]).exits(1).mentions("Read for longer");

    let adding = room.rig.vox(&["voiceprint", "add"]).start();
    room.rig.wait_until_listening();
    // Someone who is slow to begin is still reading when any other call would have timed out.
    let _reading =
        room.microphone.start_feeding(&Sound::joined(&[&Sound::silence(10.0), &Sound::reading()]));
    adding.finish().ok().mentions("Vox knows your voice");
    assert_eq!(room.rig.json(&["status"])["recognition"]["has_voiceprint"], true);
}
