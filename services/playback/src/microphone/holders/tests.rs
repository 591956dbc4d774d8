use futures::FutureExt;

use super::*;

fn join(holders: &mut Holders, id: u64, claim: Claim) -> Result<HolderInbox, Fault> {
    let hold = Hold { claim: claim.into(), purpose: "a test".into(), ..Hold::default() };
    let (holder, inbox) = Holder::new(HolderId(id), Party::named("dev"), hold);
    holders.admit(holder, false)?;
    holders.update(Some(&Device::default()));
    Ok(inbox)
}

/// What has come since the last call, a word each.
fn news(inbox: &mut HolderInbox) -> Vec<&'static str> {
    let mut words = Vec::new();
    while let Some(next) = inbox.next().now_or_never() {
        words.push(match next {
            Ok(Update::Live(_)) => "live",
            Ok(Update::Paused(_)) => "paused",
            Ok(Update::Signal(_)) => "signal",
            Ok(Update::Audio(_) | Update::Opus(_)) => "audio",
            Err(fault) => return [words, vec![fault.reason().name()]].concat(),
        });
    }
    words
}

#[test]
fn a_newer_holder_supersedes_all_but_an_exclusive_one() {
    let mut holders = Holders::default();
    let mut first = join(&mut holders, 1, Claim::Unspecified).unwrap();
    let call = join(&mut holders, 2, Claim::Exclusive).unwrap();
    assert_eq!(news(&mut first), ["live", "SUPERSEDED"]);
    let refusal = join(&mut holders, 3, Claim::Exclusive).err().unwrap();
    assert_eq!(refusal.reason(), Reason::MicrophoneBusy);
    drop(call);
    assert!(join(&mut holders, 4, Claim::Foreground).is_ok());
}

#[test]
fn the_background_hears_nothing_of_the_foreground_and_goes_on_after_it() {
    let mut holders = Holders::default();
    let mut waking = join(&mut holders, 1, Claim::Background).unwrap();
    holders.deliver(vec![0; 2], false);
    let mut dictating = join(&mut holders, 2, Claim::Foreground).unwrap();
    holders.deliver(vec![0; 2], false);
    assert_eq!(news(&mut dictating), ["live", "audio"]);
    drop(dictating);
    holders.forget_those_gone();
    holders.update(Some(&Device::default()));
    (0..2).for_each(|_| holders.deliver(vec![1; 2], true));
    assert_eq!(news(&mut waking), ["live", "audio", "paused", "live", "signal", "audio", "audio"]);
}

#[test]
fn an_answer_window_that_is_refused_takes_nothing_from_another() {
    let mut holders = Holders::default();
    let mut dictating = join(&mut holders, 1, Claim::Foreground).unwrap();
    let hold = Hold { claim: Claim::UntilSpeech.into(), ..Hold::default() };
    let (window, _inbox) = Holder::new(HolderId(2), Party::default(), hold);
    assert_eq!(holders.admit(window, true).unwrap_err().reason(), Reason::Superseded);
    holders.speech_sounds();
    assert_eq!(news(&mut dictating), ["live"]);
}

#[test]
fn one_that_stops_reading_is_ended_with_no_gap_and_the_rest_go_on() {
    let mut holders = Holders::default();
    let [mut stalled, mut reading] =
        [1, 2].map(|id| join(&mut holders, id, Claim::Background).unwrap());
    for _ in 0..2 * BACKLOG {
        holders.deliver(vec![0; 2], false);
        assert_eq!(news(&mut reading).last(), Some(&"audio"));
    }
    let had = news(&mut stalled);
    assert_eq!((had.len(), had.last()), (BACKLOG, Some(&"MICROPHONE_LOST")));
}

#[test]
fn the_floor_lapses_unless_it_is_taken_again_and_is_not_for_the_background() {
    let (mut holders, start) = (Holders::default(), Instant::now());
    let _waking = join(&mut holders, 1, Claim::Background).unwrap();
    holders.set_floor(HolderId(1), true, false, start);
    assert!(holders.floor(start).is_none());
    let _call = join(&mut holders, 2, Claim::Exclusive).unwrap();
    holders.set_floor(HolderId(2), true, false, start);
    assert!(holders.floor(start).is_some() && holders.floor(start + FLOOR_LAPSES).is_none());
    holders.set_floor(HolderId(2), true, false, start + FLOOR_LAPSES / 2);
    assert!(holders.floor(start + FLOOR_LAPSES).is_some());
}

#[test]
fn a_box_learns_that_another_holds_it_but_not_who() {
    let mut holders = Holders::default();
    let _held = join(&mut holders, 1, Claim::Foreground).unwrap();
    let seen = ["", "dev", "other"].map(|view| holders.as_seen_by(&Party::named(view)).remove(0));
    assert_eq!(seen.map(|it| it.r#box + &it.purpose), ["deva test", "deva test", ""]);
}

#[test]
fn one_box_has_only_so_many_holders() {
    let mut holders = Holders::default();
    let joined: Vec<_> = (0..40).map(|id| join(&mut holders, id, Claim::Background)).collect();
    assert_eq!(joined.iter().flatten().count(), MOST_HOLDERS);
}
