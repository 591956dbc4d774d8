use vox_runtime::Reason;
use vox_settings::keys::LeadIn;

use super::rig::{RATE, Rig, Server};
use super::*;

#[test]
fn speech_is_in_the_first_buffer_and_then_all_goes_idle() {
    let mut rig = Rig::new();
    let id = rig.say(500);
    rig.wait(600);
    assert_eq!(rig.outcome(id), "Heard 500");
    assert_eq!((rig.millis_to_first_sound(), rig.millis_sounded()), (0, 500));
    assert!(rig.engine.status(&Party::default()).device.is_some());
    rig.wait(3000);
    assert_eq!((rig.engine.status(&Party::default()).device, rig.next_step), (None, None));
}

#[test]
fn a_rate_that_changes_in_mid_speech_keeps_its_length_with_no_gap() {
    let mut rig = Rig::new();
    let id = rig.speech();
    [22_050, RATE, 48_000].into_iter().for_each(|rate| rig.send(id, 200, rate));
    rig.engine.end(id, None);
    rig.wait(700);
    assert_eq!((rig.outcome(id), rig.millis_sounded()), ("Heard 600".into(), 600));
    assert_eq!(rig.engine.status(&Party::default()).underruns, 0);
}

#[test]
fn a_hush_cuts_one_and_drops_the_rest() {
    let mut rig = Rig::new();
    let ids = [rig.say(1000), rig.say(1000)];
    rig.wait(300);
    rig.engine.queue.hush(&Party::default(), "");
    rig.wait(50);
    assert_eq!(ids.map(|id| rig.outcome(id)), ["Cut 304", "Dropped 0 HUSHED"]);
    assert_eq!(rig.millis_sounded(), 304);
}

#[test]
fn audio_is_wanted_ten_seconds_ahead_and_far_more_is_refused() {
    let mut rig = Rig::new();
    let id = rig.speech();
    rig.send(id, 10_000, RATE);
    rig.wait(2100);
    assert_eq!(rig.news(id).want, Duration::from_secs(12));
    rig.send(id, 12_001, RATE);
    rig.wait(50);
    assert_eq!(rig.outcome(id), "Failed 2104 BAD_REQUEST");
}

#[test]
fn speech_that_runs_dry_starves_with_what_was_heard() {
    let mut rig = Rig::new();
    let id = rig.speech();
    rig.send(id, 300, RATE);
    rig.wait(10_400);
    assert_eq!(
        (rig.outcome(id), rig.engine.status(&Party::default()).underruns),
        ("Failed 300 STARVED".into(), 1)
    );
}

#[test]
fn audio_that_stops_short_is_played_and_cannot_be_replayed() {
    let mut rig = Rig::new();
    let id = rig.speech();
    rig.send(id, 200, RATE);
    rig.engine.end(id, Some(Reason::SynthesisFailed.because("It broke.")));
    rig.wait(300);
    assert_eq!(rig.outcome(id), "Failed 200 SYNTHESIS_FAILED");
    assert_eq!(rig.engine.last_clips.describe(&Party::default()).unwrap().replay, 0);
}

#[test]
fn the_last_clip_replays_until_newer_speech_begins() {
    let mut rig = Rig::new();
    rig.say(200);
    rig.wait(300);
    let kept = rig.engine.last_clips.describe(&Party::default()).unwrap().replay;
    let again = rig.take(Content::Replay(kept, Party::default()));
    rig.say(100);
    rig.wait(600);
    let late = rig.take(Content::Replay(kept, Party::default()));
    assert_eq!(
        [again, late].map(|id| rig.outcome(id)),
        ["Heard 200", "Failed 0 NOTHING_TO_REPEAT"]
    );
}

#[test]
fn with_no_speaker_tickets_and_checks_fail_at_once_and_later_ones_work() {
    let mut rig = Rig::new();
    rig.server = Server::Down;
    let (id, mut check) = (rig.say(100), rig.check());
    rig.wait(10);
    assert_eq!(rig.outcome(id), "Failed 0 NO_SPEAKER");
    assert!(
        check.try_recv().unwrap().is_err()
            && rig.engine.status(&Party::default()).failure.is_some()
    );
    rig.server = Server::Up;
    let mut check = rig.check();
    rig.wait(200);
    assert_eq!(check.try_recv().unwrap(), Ok(rig.device.clone()));
    assert_eq!(rig.engine.status(&Party::default()).failure, None);
}

#[test]
fn speech_goes_on_from_where_it_was_heard_after_a_short_loss() {
    for trouble in [Server::Down, Server::Frozen] {
        let mut rig = Rig::new();
        let id = rig.say(1000);
        rig.wait(400);
        rig.server = trouble;
        rig.wait(2000);
        rig.server = Server::Up;
        rig.wait(900);
        assert_eq!(rig.outcome(id), "Heard 1000");
        // The one buffer that was never confirmed is played again.
        assert_eq!(rig.millis_sounded(), 1010);
    }
}

#[test]
fn a_long_loss_fails_speech_with_what_was_heard() {
    for trouble in [Server::Down, Server::Frozen] {
        let mut rig = Rig::new();
        let ids = [rig.say(1000), rig.say(1000)];
        rig.wait(400);
        rig.server = trouble;
        rig.wait(3600);
        assert_eq!(ids.map(|id| rig.outcome(id)), ["Failed 390 NO_SPEAKER", "Failed 0 NO_SPEAKER"]);
    }
}

#[test]
fn a_null_device_never_hears_anything() {
    let mut rig = Rig::new();
    rig.server = Server::Null;
    let id = rig.say(100);
    rig.wait(50);
    assert_eq!(rig.outcome(id), "Failed 11 NO_SPEAKER", "no more than real time allows");
}

#[test]
fn a_lead_in_is_for_bluetooth_or_on_request_and_overlaps_synthesis() {
    for (policy, bluetooth, expected) in [
        (LeadIn::Auto, true, 510),
        (LeadIn::Auto, false, 300),
        (LeadIn::Always, false, 510),
        (LeadIn::Never, true, 300),
    ] {
        let mut rig = Rig::new();
        (rig.preferences.lead_in, rig.device.bluetooth) = (policy, bluetooth);
        let id = rig.speech();
        rig.wait(300);
        rig.send(id, 200, RATE);
        rig.wait(300);
        assert_eq!(rig.millis_to_first_sound(), expected, "{policy:?}");
    }
}

#[test]
fn an_open_bluetooth_output_gets_a_lead_in_only_after_a_rest() {
    let mut rig = Rig::new();
    rig.device.bluetooth = true;
    rig.say(100);
    rig.wait(700);
    for (rest, expected) in [(1000, 0), (2000, 500)] {
        rig.wait(rest);
        rig.sound.clear();
        rig.say(100);
        rig.wait(700);
        assert_eq!(rig.millis_to_first_sound(), expected);
    }
}

#[test]
fn a_new_device_setting_takes_effect_between_utterances() {
    let mut rig = Rig::new();
    let device = |rig: &Rig| rig.engine.status(&Party::default()).device.unwrap().id;
    rig.say(500);
    rig.wait(100);
    rig.preferences.output.device = Some("other".into());
    rig.device.id = "other".into();
    let second = rig.say(100);
    rig.wait(300);
    assert_eq!(device(&rig), "speaker");
    rig.wait(500);
    assert_eq!((device(&rig), rig.outcome(second)), ("other".into(), "Heard 100".into()));
}

#[test]
fn a_spoken_program_gives_way_to_speech_and_goes_back_a_moment() {
    let mut rig = Rig::new();
    let program = vox_proto::playback::Program { spoken: true, volume: Some(50) };
    let show = rig.take(Content::Program(program));
    rig.send(show, 4000, RATE);
    rig.engine.end(show, None);
    rig.wait(3000);
    rig.say(500);
    rig.wait(4000);
    assert_eq!(rig.outcome(show), "Heard 4000");
    assert!((5950..6050).contains(&rig.millis_sounded()), "{}", rig.millis_sounded());
    // Half volume is a quarter of the level, and the speech has the speaker to itself.
    assert_eq!([1000, 3300].map(|at| rig.sound[at * super::rig::PER_MILLI]), [0.125, 0.5]);
}
