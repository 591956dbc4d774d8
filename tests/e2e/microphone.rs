//! The microphone, as a client that is not Vox hears it.

mod holder;
mod trouble;

use serde_json::json;
use vox_rig::{Layout, Rig, Run, Sound, wait};

use self::holder::Holder;
use crate::{OTHER, SHORT, long_text, text};

const WORDS: &str = "Please run the tests again, and then push the branch.";
/// -40 dB, under which nothing passes for speech.
const FAINT: f32 = 0.01;
/// In seconds: too little to interrupt a call. That much may slip by while an echo is learned.
const BLIP: f32 = 0.4;

fn rig() -> Rig {
    Rig::steady(Layout::Together)
}

/// How long it is more than faint, in steps of 50 ms.
fn loud_seconds(sound: &Sound) -> f32 {
    let step = sound.rate() / 20;
    let level = |part: &[f32]| (part.iter().map(|it| it * it).sum::<f32>() / step as f32).sqrt();
    sound.samples().chunks_exact(step).filter(|part| level(part) > FAINT).count() as f32 / 20.0
}

#[test]
fn it_is_open_only_while_held_between_two_tones_that_it_does_not_hear() {
    let rig = rig();
    let mic = rig.server.plug_in_microphone().beside_the_speaker();
    assert!(!mic.is_open());
    let holder = Holder::live(&rig, "CLAIM_FOREGROUND");
    let opening = rig.ear.take();
    assert!((0.1..0.5).contains(&opening.seconds()) && opening.peak() < 0.1);
    assert!(mic.is_open() && loud_seconds(&holder.heard()) == 0.0);
    rig.run(&["status"]).ok().mentions("held for a test (listening)");

    mic.say(WORDS);
    holder.heard().assert_like(&Sound::spoken(WORDS));

    drop(holder);
    mic.wait_until_closed();
    assert!((0.1..0.5).contains(&rig.ear.take().seconds()));
    assert_eq!(rig.json(&["status"])["microphone"], json!({ "device": null, "holders": [] }));
    assert!(rig.history().is_empty());
}

#[test]
fn echo_is_cancelled_and_speech_over_it_is_kept() {
    let rig = rig();
    let mic = rig.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
    let room = rig.server.record("mic_feed");
    let holder = Holder::live(&rig, "CLAIM_EXCLUSIVE");
    for words in [SHORT, WORDS] {
        rig.run(&["say", words]).ok();
    }
    let (echo, left) = (loud_seconds(&room.take()), loud_seconds(&holder.heard()));
    assert!(echo > 2.0 && left < BLIP, "{echo} s of echo left {left} s");

    let _say = rig.vox(&["say", &long_text()]).start();
    room.wait_for(1.0);
    mic.say(WORDS);
    let (kept, said) = (loud_seconds(&holder.heard()), loud_seconds(&Sound::spoken(WORDS)));
    assert!(kept > said / 3.0, "{kept} s of {said} s were kept");
}

#[test]
fn holders_take_turns() {
    let rig = rig();
    let mic = rig.server.plug_in_microphone();
    let waking = Holder::live(&rig, "CLAIM_BACKGROUND");
    let dictating = Holder::live(&rig, "CLAIM_FOREGROUND");
    let call = Holder::live(&rig, "CLAIM_EXCLUSIVE");
    dictating.ends_as("SUPERSEDED");
    Holder::ask(&rig, "CLAIM_FOREGROUND").ends_as("MICROPHONE_BUSY");
    rig.run(&["status"]).ok().mentions("(listening)").mentions("(paused)");
    mic.say("stop");
    assert!(!call.heard().is_silent());

    drop(call);
    wait::until("the background to go on", || waking.count("live") == 2);
    assert!(waking.count("paused") == 1 && waking.heard().is_silent());
    mic.say("go on");
    assert!(!waking.heard().is_silent());
}

#[test]
fn an_answer_window_is_only_for_the_last_thing_said() {
    let rig = rig();
    let _mic = rig.server.plug_in_microphone();
    let window = Holder::live(&rig, "CLAIM_UNTIL_SPEECH");
    let _say = rig.vox(&["say", &long_text()]).start();
    window.ends_as("SUPERSEDED");
    Holder::ask(&rig, "CLAIM_UNTIL_SPEECH").ends_as("SUPERSEDED");
    rig.run(&["hush"]).ok();
    rig.ended_history(1);
    // Nothing sounds now, but the last words were another's.
    Holder::ask(&rig, "CLAIM_UNTIL_SPEECH").ends_as("SUPERSEDED");
}

#[test]
fn while_a_holder_has_the_floor_only_its_own_tickets_begin() {
    let rig = rig();
    let _mic = rig.server.plug_in_microphone();
    let mut call = Holder::ask(&rig, "CLAIM_EXCLUSIVE");
    call.set_floor(true);
    call.wait_until_live();
    for words in [SHORT, OTHER, "One more.", "And the last."] {
        rig.run(&["say", "--no-wait", words]).ok();
    }
    for _ in 0..2 {
        call.play_cue().mentions("DELIVERY_HEARD");
    }
    assert_eq!(crate::column(&rig.history(), "delivery"), ["queued"; 4]);
    call.set_floor(false);
    assert_eq!(rig.ended_history(4)[3]["delivery"], "heard");
}

#[test]
fn music_ducks_under_a_holder() {
    let rig = rig();
    let _mic = rig.server.plug_in_microphone();
    rig.write("drone.mp3", vox_rig::vendors::tone(400, 0.4, 20.0));
    rig.run(&["music", "add", "drone.mp3"]).ok();
    rig.run(&["music", "play", "drone"]).ok();
    rig.ear.wait_for(0.5);
    let _holder = Holder::live(&rig, "CLAIM_FOREGROUND");
    let meanwhile = rig.server.record("speaker");
    meanwhile.wait_for(1.0);
    rig.run(&["music", "stop"]).ok();
    let (full, ducked) = (rig.ear.take().peak(), meanwhile.take().peak());
    assert!(ducked < full / 3.0, "{full} ducked to {ducked}");
}

/// A voice, as that is what could pass for the user. A steady tone gives no delay to find.
#[test]
fn a_track_that_was_already_playing_is_cancelled_too() {
    let rig = rig();
    let _mic = rig.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
    rig.run(&["say", "--out", "song.wav", &long_text()[..600]]).ok();
    rig.run(&["music", "add", "song.wav"]).ok();
    rig.run(&["music", "play", "song"]).ok();
    rig.ear.wait_for(0.5);
    let holder = Holder::live(&rig, "CLAIM_FOREGROUND");
    let room = rig.server.record("mic_feed");
    room.wait_for(3.0);
    rig.run(&["music", "stop"]).ok();
    let (echo, left) = (loud_seconds(&room.take()), loud_seconds(&holder.heard()));
    assert!(echo > 1.0 && left < BLIP, "{echo} s of echo left {left} s");
}

#[test]
fn a_box_is_named_gets_opus_and_loses_the_microphone_with_its_token() {
    let rig = rig();
    let _mic = rig.server.plug_in_microphone().in_a_quiet_room();
    let pair = |flags: &[&str]| rig.json(&[&["pair"], flags].concat())["token"].take();
    let (deaf, hearing) = (pair(&[]), pair(&["--name", "devbox", "--scope", "mic"]));
    Holder::ask_with(&rig, text(&deaf), "CLAIM_FOREGROUND")
        .ends_as("MISSING_SCOPE")
        .mentions("vox link HOST --mic")
        .mentions("vox pair --scope mic");

    let holder = Holder::ask_with(&rig, text(&hearing), "CLAIM_FOREGROUND");
    wait::until("Opus", || holder.count("opus") > 10);
    assert_eq!(holder.count("audio"), 0);
    rig.run(&["status"]).ok().mentions("held for a test on devbox");
    rig.run(&["tokens", "revoke", "devbox"]).ok();
    holder.ends_as("BAD_TOKEN");
}
