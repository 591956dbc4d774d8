use super::*;
use crate::notice::{Notice, Topic};

fn admit(sessions: &mut Sessions, id: &str, pid: Option<u32>, takes_over: bool) -> u32 {
    let named = wire::Session { id: id.into(), project: "shop".into(), ..Default::default() };
    sessions.admit(&named, pid, takes_over, Timestamp::UNIX_EPOCH, &Redactor::new([])).variant
}

#[test]
fn each_live_session_keeps_a_sound_of_its_own() {
    let mut sessions = Sessions::default();
    let sounds = ["a", "b", "c", "b"].map(|id| admit(&mut sessions, id, Some(7), false));
    assert_eq!(sounds, [0, 1, 2, 1]);
    sessions.forget(&sessions.all[0].clone());
    assert_eq!(["d", "c"].map(|id| admit(&mut sessions, id, None, false)), [0, 2]);
}

#[test]
fn a_stale_id_still_finds_the_session_that_took_over() {
    let mut sessions = Sessions::default();
    admit(&mut sessions, "first", Some(7), false);
    for round in 0..10 {
        admit(&mut sessions, &format!("cleared {round}"), Some(7), true);
    }
    admit(&mut sessions, "first", None, false);
    assert_eq!(
        sessions.all.iter().map(|session| session.id.as_str()).collect::<Vec<_>>(),
        ["cleared 9"]
    );
}

#[test]
fn a_server_with_no_id_meets_the_hooks_of_its_own_process() {
    let mut sessions = Sessions::default();
    let calls = [("", 7), ("", 8), ("a", 7), ("", 7), ("b", 9), ("", 9)];
    assert_eq!(
        calls.map(|(id, pid)| admit(&mut sessions, id, Some(pid), false)),
        [0, 1, 0, 0, 2, 2]
    );
}

#[test]
fn the_dead_and_the_long_silent_are_forgotten() {
    let mut sessions = Sessions::default();
    for (id, pid) in [("alive", Some(7)), ("dead", Some(8)), ("unwatched", None)] {
        admit(&mut sessions, id, pid, false);
    }
    let start = Timestamp::UNIX_EPOCH;
    for leap in [0, 400] {
        sessions.prune(start + PRESUMED_DEAD * leap, || start, |pid| pid == 7);
        assert_eq!(sessions.all.len(), 2);
    }
    sessions.prune(start + PRESUMED_DEAD, || start + PRESUMED_DEAD, |pid| pid == 7);
    assert_eq!(
        sessions.all.iter().map(|session| session.id.as_str()).collect::<Vec<_>>(),
        ["alive"]
    );
}

#[test]
fn their_number_is_bounded() {
    let mut sessions = Sessions::default();
    for id in 0..3 * MOST_SESSIONS {
        admit(&mut sessions, &id.to_string(), None, false);
    }
    assert_eq!(sessions.all.len(), MOST_SESSIONS);
}

fn hold_a_need(session: &mut Session) {
    session.held = Some(Notice { topic: Topic::Need, words: None });
}

#[test]
fn an_untold_need_outlasts_a_crowd_and_a_weeks_snooze() {
    let mut sessions = Sessions::default();
    admit(&mut sessions, "asking", None, false);
    hold_a_need(&mut sessions.all[0]);
    for id in 0..3 * MOST_SESSIONS {
        admit(&mut sessions, &id.to_string(), None, false);
    }
    assert_eq!(sessions.all.len(), MOST_SESSIONS);
    let later = Timestamp::UNIX_EPOCH + PRESUMED_DEAD * 7;
    sessions.prune(later, || later, |_| false);
    assert_eq!(sessions.all.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["asking"]);
}

#[test]
fn only_a_scripts_session_outlasts_its_end_and_only_until_it_has_been_heard() {
    let (mut sessions, now) = (Sessions::default(), Timestamp::UNIX_EPOCH);
    for (id, pid) in [("typed", 7), ("scripted", 8)] {
        admit(&mut sessions, id, Some(pid), false);
        let session = sessions.all.last_mut().unwrap();
        session.scripted = id == "scripted";
        hold_a_need(session);
        let ended = session.clone();
        sessions.forget(&ended);
    }
    sessions.prune(now, || now, |_| false);
    assert_eq!(sessions.all.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(), ["scripted"]);
    sessions.all[0].drop_news();
    sessions.prune(now, || now, |_| true);
    assert_eq!(sessions.all, []);
}
