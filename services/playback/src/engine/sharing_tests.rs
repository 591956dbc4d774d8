//! The speaker, shared with a listener and with other homes.

use futures::FutureExt;
use tempfile::TempDir;
use vox_proto::playback::{Chime, Claim};
use vox_runtime::Reason;

use super::rig::{PER_MILLI, Rig};
use super::*;
use crate::microphone::HolderInbox;

/// Louder than the microphone's tones, and softer than a ducked program.
const TONES: f32 = 0.11;

fn two_homes() -> ([Rig; 2], TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("native");
    std::fs::write(&socket, "").unwrap();
    let mut homes = [Rig::new(), Rig::new()];
    homes.iter_mut().for_each(|rig| rig.socket = Some(socket.clone()));
    (homes, folder)
}

/// Returns what each played meanwhile.
fn wait(homes: &mut [Rig; 2], millis: usize) -> [Vec<f32>; 2] {
    let mut sounds = [Vec::new(), Vec::new()];
    for tick in 1..=millis / 10 {
        for (rig, sound) in homes.iter_mut().zip(&mut sounds) {
            rig.wait(10);
            sound.append(&mut rig.sound);
            sound.resize(tick * 10 * PER_MILLI, 0.0);
        }
    }
    sounds
}

fn is_silent(sound: &[f32]) -> bool {
    sound.iter().all(|sample| *sample == 0.0)
}

fn ending(inbox: &mut HolderInbox) -> Option<Reason> {
    std::iter::from_fn(|| inbox.next().now_or_never()).find_map(Result::err).map(|it| it.reason())
}

fn chime(rig: &mut Rig) -> TicketId {
    rig.take(Content::Chime(crate::chime::audio(Chime::Done).unwrap()))
}

#[test]
fn music_has_been_silent_a_second_before_a_listener_hears_and_goes_on_after() {
    for (claim, silence) in [(Claim::UntilSpeech, false), (Claim::Foreground, true)] {
        let mut rig = Rig::new();
        let music = rig.program(3000, false);
        rig.wait(1000);
        let holder = rig.hold(claim, silence);
        (0..200).for_each(|_| {
            if !rig.is_live() {
                rig.wait(10)
            }
        });
        let since = rig.sound.iter().rev().position(|it| it.abs() > TONES).unwrap() / PER_MILLI;
        assert!(rig.is_live() && since >= 900, "{since} ms");

        let chime = chime(&mut rig);
        rig.sound.clear();
        rig.wait(5000);
        assert!(rig.is_live() && is_silent(&rig.sound));
        drop(holder);
        rig.wait(1900);
        assert_eq!(rig.outcome(music), "none", "it kept its place");
        rig.wait(300);
        assert_eq!(rig.outcome(music), "Heard 3000");
        assert!(rig.outcome(chime).starts_with("Heard"));
    }
}

#[test]
fn speech_pauses_for_a_listener_and_is_then_heard_whole() {
    let mut rig = Rig::new();
    let first = rig.say(3000);
    rig.wait(2000);
    let holder = rig.hold(Claim::Foreground, true);
    let second = rig.say(100);
    rig.wait(1500);
    rig.sound.clear();
    rig.wait(15_000);
    assert!(rig.is_live() && is_silent(&rig.sound));
    drop(holder);
    rig.wait(3000);
    assert_eq!([first, second].map(|id| rig.outcome(id)), ["Heard 3000", "Heard 100"]);
}

#[test]
fn a_call_that_asks_for_silence_still_speaks() {
    let mut rig = Rig::new();
    rig.program(9000, false);
    let _call = rig.hold(Claim::Exclusive, true);
    rig.wait(1500);
    rig.sound.clear();
    rig.say(200);
    rig.wait(1000);
    assert_eq!(rig.millis_sounded(), 200);
}

#[test]
fn two_homes_take_turns_and_neither_keeps_the_speaker() {
    let (mut homes, _folder) = two_homes();
    let ids = homes.each_mut().map(|rig| [rig.say(500), rig.say(500)]);
    let [one, other] = wait(&mut homes, 3500);
    let who = one.iter().zip(&other).map(|(one, other)| (*one != 0.0, *other != 0.0));
    let mut turns: Vec<_> = who.filter(|it| *it != (false, false)).collect();
    turns.dedup();
    assert_eq!(turns, [(true, false), (false, true)].repeat(2));
    for (rig, ids) in homes.iter().zip(ids) {
        assert_eq!(ids.map(|id| rig.outcome(id)), ["Heard 500"; 2]);
    }
}

#[test]
fn music_ducks_and_a_show_waits_under_the_speech_of_another_home() {
    for (spoken, level) in [(false, 0.125), (true, 0.0)] {
        let (mut homes, _folder) = two_homes();
        homes[1].program(9000, spoken);
        wait(&mut homes, 500);
        homes[0].say(1000);
        let [_, program] = wait(&mut homes, 3000);
        assert_eq!([500, 2900].map(|at| program[at * PER_MILLI]), [level, 0.5]);
    }
}

#[test]
fn another_home_is_silent_while_one_listens() {
    let (mut homes, _folder) = two_homes();
    let (music, speech) = (homes[1].program(4000, false), homes[1].say(2000));
    wait(&mut homes, 500);
    let holder = homes[0].hold(Claim::Foreground, true);
    wait(&mut homes, 700);
    assert!(!homes[0].is_live());
    let chime = chime(&mut homes[1]);
    let [_, other] = wait(&mut homes, 12_000);
    assert!(homes[0].is_live() && is_silent(&other));
    drop(holder);
    wait(&mut homes, 4500);
    assert!([music, speech, chime].iter().all(|id| homes[1].outcome(*id).starts_with("Heard")));
}

#[test]
fn an_answer_is_for_the_home_that_spoke_last() {
    let (mut homes, _folder) = two_homes();
    for home in 0..2 {
        homes[home].say(200);
        wait(&mut homes, 700);
    }
    let mut holders = homes.each_mut().map(|rig| rig.hold(Claim::UntilSpeech, false));
    wait(&mut homes, 1500);
    assert_eq!(holders.each_mut().map(ending), [Some(Reason::Superseded), None]);
    assert!(homes[1].is_live());
}

#[test]
fn a_home_that_freezes_or_dies_in_its_turn_holds_up_no_other_for_long() {
    for (dies, millis) in [(false, 3600), (true, 600)] {
        let (mut homes, _folder) = two_homes();
        homes[0].say(9000);
        wait(&mut homes, 100);
        let [first, mut second] = homes;
        let _frozen = (!dies).then_some(first);
        let id = second.say(100);
        second.wait(millis);
        assert_eq!(second.outcome(id), "Heard 100", "dies: {dies}");
    }
}
