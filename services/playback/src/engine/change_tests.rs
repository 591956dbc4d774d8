//! Devices that change while they are open.

use futures::FutureExt;
use vox_proto::playback::capture_response::Update;
use vox_proto::playback::{Claim, Device};

use super::rig::{PER_MILLI, Rig};
use crate::device::Event;
use crate::device::input::Heard;
use crate::microphone::HolderInbox;

/// What has come since the last call, apart from sound.
fn news(inbox: &mut HolderInbox) -> String {
    let mut words = Vec::new();
    while let Some(next) = inbox.next().now_or_never() {
        match next {
            Ok(Update::Live(_)) => words.push("live"),
            Ok(Update::Paused(_)) => words.push("paused"),
            Ok(_) => {}
            Err(fault) => return [words, vec![fault.reason().name()]].concat().join(" "),
        }
    }
    words.join(" ")
}

fn new_rate() -> Heard {
    Heard::Interrupted("its rate has changed".into())
}

#[test]
fn speech_follows_the_default_output_and_waits_for_bluetooth_to_wake() {
    let mut rig = Rig::new();
    let id = rig.say(1000);
    rig.wait(400);
    rig.device = Device { id: "headset".into(), bluetooth: true, ..Device::default() };
    rig.output_reports(Event::Moved);
    rig.sound.clear();
    rig.wait(1400);
    assert_eq!(rig.engine.speaker.device(), Some(&rig.device));
    assert!(rig.sound[10 * PER_MILLI..500 * PER_MILLI].iter().all(|sample| *sample == 0.0));
    assert_eq!(rig.outcome(id), "Heard 1000");
    assert!(rig.engine.speaker.failure.is_none());
}

#[test]
fn an_interrupted_input_is_opened_again_for_all_who_would_miss_no_words() {
    for (claim, millis, has_signal, expected) in [
        // Before the opening tone is over, as when a headset switches its microphone on.
        (Claim::UntilSpeech, 30, true, "live"),
        (Claim::Exclusive, 30, true, "live"),
        (Claim::Foreground, 1000, false, "live"),
        (Claim::Background, 1000, true, "live paused live"),
        (Claim::UntilSpeech, 1000, true, "live MICROPHONE_LOST"),
        (Claim::Foreground, 1000, true, "live MICROPHONE_LOST"),
        (Claim::Exclusive, 1000, true, "live MICROPHONE_LOST"),
    ] {
        let mut rig = Rig::new();
        let mut inbox = rig.hold(claim, false);
        rig.wait(millis);
        rig.input_reports(Heard::Chunk { pcm: vec![0; 2], quieted: vec![0; 2], has_signal });
        rig.input_reports(new_rate());
        rig.sound.clear();
        rig.wait(200);
        assert!(!rig.is_live(), "{claim:?} hears before the tone is over");
        rig.wait(1000);
        let goes_on = expected.ends_with("live");
        assert_eq!(news(&mut inbox), expected, "{claim:?} after {millis} ms");
        assert_eq!((rig.is_live(), rig.inputs), (goes_on, 1 + usize::from(goes_on)), "{claim:?}");
        assert!(rig.millis_sounded() > 0, "{claim:?} is told by no tone");
    }
}

#[test]
fn an_input_that_is_interrupted_again_and_again_is_given_up() {
    for (between, is_lost) in [(20, true), (10_100, false)] {
        let mut rig = Rig::new();
        let mut inbox = rig.hold(Claim::Background, false);
        for _ in 0..4 {
            rig.wait(between);
            rig.input_reports(new_rate());
        }
        rig.wait(20);
        assert_eq!(news(&mut inbox).ends_with("MICROPHONE_LOST"), is_lost, "{between} ms");
    }
}

#[test]
fn only_the_background_follows_the_default_input_and_only_if_none_is_named() {
    for (claim, named, expected, inputs) in [
        (Claim::Background, None, "live paused live", 2),
        (Claim::Background, Some("desk"), "live", 1),
        (Claim::Exclusive, None, "live", 1),
    ] {
        let mut rig = Rig::new();
        rig.preferences.microphone = named.map(Into::into);
        let mut inbox = rig.hold(claim, false);
        rig.wait(1000);
        rig.input_reports(Heard::DefaultChanged);
        rig.wait(1000);
        assert_eq!((&*news(&mut inbox), rig.inputs), (expected, inputs), "{claim:?} {named:?}");
    }
}
