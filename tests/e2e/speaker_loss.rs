//! A sound server that is missing, dies or freezes. No daemon is restarted in any of these.

use vox_rig::{Rig, Run, Signal, claude, wait};

use crate::{SHORT, long_text, text};

on_a_steady_rig!(
    with_no_speaker_every_face_says_so,
    with_no_sound_system_at_all_it_names_each_that_it_tried,
    a_killed_server_fails_the_speech_and_a_new_one_is_found,
    a_server_that_restarts_between_utterances_goes_unnoticed,
    a_frozen_server_fails_the_speech_and_is_used_when_it_thaws,
);

fn with_no_speaker_every_face_says_so(mut rig: Rig) {
    rig.server.kill();
    let said = rig.run(&["--json", "say", SHORT]).exits(1).json();
    assert_eq!([&said["delivery"], &said["reason"]], ["failed", "NO_SPEAKER"]);
    assert!(text(&said["error"]).contains("PulseAudio at unix:"), "{said}");
    rig.run(&["doctor"]).exits(1).mentions("✗ speaker").mentions("Start PulseAudio");
    rig.run(&["status"]).ok().mentions("PulseAudio");

    let payload = claude::stop(&rig.enabled_repo("shop"), "All tests pass.");
    rig.hook(&payload);
    let notice = &rig.ended_history(2)[1];
    assert_eq!([&notice["delivery"], &notice["reason"]], ["failed", "NO_SPEAKER"]);

    rig.restart_server();
    wait::until("the notice, said again", || {
        rig.history().iter().any(|it| it["delivery"] == "heard")
    });
    rig.ear.take();
    rig.assert_speaks(SHORT);
    assert_eq!(rig.json(&["status"])["problems"], serde_json::json!([]));
}

fn with_no_sound_system_at_all_it_names_each_that_it_tried(mut rig: Rig) {
    rig.server.kill();
    rig.unset("PULSE_SERVER");
    rig.restart_daemons();
    rig.run(&["say", SHORT]).exits(1).mentions("PulseAudio").mentions("ALSA");
}

/// Breaks the server in mid-speech, and asserts that the caller learns how far it got.
fn assert_speech_fails_on(rig: &mut Rig, signal: Signal) {
    let caller = rig.vox(&["--json", "say", &long_text()]).start();
    rig.ear.wait_for(1.0);
    rig.server.signal(signal);
    let said = caller.finish().exits(1).json();
    assert_eq!([&said["delivery"], &said["reason"]], ["failed", "NO_SPEAKER"]);
    let heard = text(&said["heard_text"]);
    assert!(heard.starts_with("Step") && heard.len() < text(&said["text"]).len(), "{heard:?}");
}

fn a_killed_server_fails_the_speech_and_a_new_one_is_found(mut rig: Rig) {
    assert_speech_fails_on(&mut rig, Signal::KILL);
    rig.restart_server();
    rig.assert_speaks(SHORT);
}

fn a_server_that_restarts_between_utterances_goes_unnoticed(mut rig: Rig) {
    rig.assert_speaks(SHORT);
    rig.restart_server();
    rig.assert_speaks(SHORT);
}

fn a_frozen_server_fails_the_speech_and_is_used_when_it_thaws(mut rig: Rig) {
    assert_speech_fails_on(&mut rig, Signal::STOP);
    rig.server.signal(Signal::CONT);
    rig.ear.take();
    rig.assert_speaks(SHORT);
}
