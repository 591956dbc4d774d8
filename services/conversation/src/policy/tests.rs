use vox_gist::Gist;
use vox_proto::conversation::FailureKind;
use vox_settings::Origin;

use super::*;
use crate::event::Ending;

const TYPED: Event = Event::Prompted { by_machine: false, takes_context: true };
const WOKEN: Event = Event::Prompted { by_machine: true, takes_context: true };
const IDLE: Event = Event::IdleForAWhile;

fn ending(reply: &str) -> Ending {
    Ending {
        has_bad_news: vox_gist::is_bad_news(reply, &vox_redact::Redactor::new([])),
        gist: Gist::of(reply, 200, &vox_redact::Redactor::new([])),
        continued: false,
        subagents_at_work: false,
        takes_context: true,
    }
}

fn stop(reply: &str) -> Event {
    Event::TurnEnded(ending(reply))
}

fn stop_again(reply: &str) -> Event {
    Event::TurnEnded(Ending { continued: true, ..ending(reply) })
}

fn stop_with_subagents(reply: &str) -> Event {
    Event::TurnEnded(Ending { subagents_at_work: true, ..ending(reply) })
}

fn open(key: &str) -> Event {
    Event::DialogOpened {
        kind: Kind::Permission,
        key: key.into(),
        want: format!(" wants to {key}."),
    }
}

fn close(key: &str) -> Event {
    Event::DialogClosed { key: key.into(), spoke: false }
}

fn attention() -> Event {
    Event::Attention { want: wording::PERMISSION.into() }
}

/// Runs events a second apart, and returns the session and each action in a word or a line.
fn play(
    settings: &str,
    quiet: bool,
    events: impl IntoIterator<Item = Event>,
) -> (Session, Vec<String>) {
    let mut all = Settings::default();
    for (name, value) in settings.split(' ').filter_map(|pair| pair.split_once('=')) {
        all.put(Origin::Repo, keys::find(name).unwrap(), value).unwrap();
    }
    let mut session = Session { project: "shop".into(), ..Session::default() };
    let mut done = Vec::new();
    for (event, second) in events.into_iter().zip(0..) {
        let moment = Moment {
            now: Timestamp::from_second(second).unwrap(),
            quiet,
            request: RequestId::default(),
        };
        done.extend(decide(event, &all, &mut session, moment).into_iter().map(
            |action| match action {
                Action::Announce(notice) => {
                    notice.words.unwrap_or(format!("{:?} chime", notice.topic))
                }
                Action::AskForSummary(_) => "ask".into(),
                other => format!("{other:?}"),
            },
        ));
    }
    (session, done)
}

#[track_caller]
fn expect<const N: usize>(settings: &str, events: [Event; N], expected: &[&str]) {
    assert_eq!(play(settings, false, events).1, expected);
}

fn failing(kind: FailureKind) -> Event {
    Event::TurnFailed(wording::failure(kind, "", &vox_redact::Redactor::new([])))
}

#[test]
fn a_finished_turn_is_told_once() {
    expect("", [TYPED, stop("It builds."), IDLE], &["Hush", "shop: It builds."]);
    expect("", [stop("")], &["Done chime"]);
    expect("", [stop("It builds. <!-- vox: skip -->")], &[]);
}

#[test]
fn a_question_gets_one_reminder_unless_it_is_answered() {
    let asked = "shop asks: Shall I push it?";
    expect("", [stop("Shall I push it?"), IDLE, IDLE], &[asked, &wording::reminder(asked)]);
    expect("", [stop("Shall I push it?"), Event::Interrupted, IDLE], &[asked, "Hush"]);
}

#[test]
fn no_filter_holds_back_a_question() {
    for settings in ["trigger=questions-only", "min_turn_seconds=30"] {
        expect(settings, [TYPED, stop("It builds."), IDLE], &["Hush"]);
        expect(
            settings,
            [TYPED, stop("Shall I push it?")],
            &["Hush", "shop asks: Shall I push it?"],
        );
    }
    expect("min_turn_seconds=1", [TYPED, stop("It builds.")], &["Hush", "shop: It builds."]);
}

#[test]
fn one_dialog_gives_one_alert_however_many_events_tell_of_it() {
    expect("", [open("push"), open("push"), attention()], &["shop wants to push."]);
    expect("", [attention(), attention(), close("any")], &["shop needs your permission.", "Hush"]);
}

#[test]
fn a_later_notification_is_a_new_need_even_if_no_tool_was_seen_to_finish() {
    let time_passes = vec![Event::Activity(Activity::Compacting); 10];
    let events = [vec![open("push"), attention()], time_passes, vec![attention()]].concat();
    assert_eq!(play("", false, events).1, ["shop wants to push.", "shop needs your permission."]);
}

#[test]
fn a_notification_that_crosses_its_answer_is_no_new_need() {
    for (state_file, notified_at, needs) in [("state", 7, 0), ("state", 12, 1), ("", 7, 1)] {
        let (mut session, _) = play("", false, [open("push")]);
        session.requests[0].details.state_file = state_file.into();
        for (event, second) in [(close("push"), 6), (attention(), notified_at)] {
            let now = Timestamp::from_second(second).unwrap();
            let moment = Moment { now, quiet: false, request: RequestId::default() };
            decide(event, &Settings::default(), &mut session, moment);
        }
        assert_eq!(session.requests.len(), needs, "{state_file} {notified_at}");
    }
}

#[test]
fn a_dialog_that_is_still_open_is_told_when_a_later_one_is_answered() {
    let (push, edit) = ("shop wants to push.", "shop wants to edit.");
    expect("", [open("push"), open("edit"), close("edit")], &[push, edit, "Hush", push]);
    expect("", [open("push"), open("edit"), close("push")], &[push, edit]);
}

#[test]
fn an_ending_that_is_sent_twice_is_told_once() {
    expect(
        "",
        [stop("Shall I push it?"), stop("Shall I push it?")],
        &["shop asks: Shall I push it?"],
    );
    let failed = failing(FailureKind::Auth);
    expect("speak=n", [failed.clone(), failed], &["Failure chime"]);
}

#[test]
fn only_its_own_tool_closes_a_dialog() {
    expect("", [open("push"), close("read"), attention()], &["shop wants to push."]);
    expect(
        "",
        [open("push"), close("push"), open("push")],
        &["shop wants to push.", "Hush", "shop wants to push."],
    );
}

#[test]
fn done_waits_for_the_subagents() {
    let events = [
        TYPED,
        stop_with_subagents("Waiting."),
        IDLE,
        WOKEN,
        stop_with_subagents("One left."),
        WOKEN,
        stop("All in."),
    ];
    expect("", events, &["Hush", "shop: All in."]);
    expect(
        "",
        [stop_with_subagents("Which one do you want?")],
        &["shop asks: Which one do you want?"],
    );
}

#[test]
fn a_machine_turn_is_silent_unless_it_needs_the_user() {
    expect("notify=c", [WOKEN, stop("The monitor ticked."), IDLE], &[]);
    let question = "Shall I restart it?";
    let (session, done) =
        play("", false, [WOKEN, stop(question), WOKEN, stop(question), WOKEN, stop("Tick.")]);
    assert_eq!(done, ["shop asks: Shall I restart it?"]);
    assert_eq!(session.waiting_for(), Some("shop asks: Shall I restart it?"));
}

#[test]
fn bad_news_is_said_whoever_began_the_turn_and_whatever_the_agent_has_said() {
    let (reply, said) = ("3 tests failed.", ["shop: 3 tests failed."]);
    expect("", [WOKEN, stop(reply)], &said);
    expect("", [Event::Spoke(Spoken::Statement), stop(reply)], &said);
    expect("summary=agent", [stop(reply)], &said);
}

#[test]
fn a_turn_in_which_the_agent_spoke_is_not_spoken_again() {
    let said = Event::Spoke(Spoken::Statement);
    expect("", [said.clone(), stop("It builds."), TYPED, stop("Next.")], &["Hush", "shop: Next."]);
    expect("", [said, stop("Shall I push it?")], &["Need chime"]);
    expect("", [Event::Spoke(Spoken::Question), stop("Shall I push it?")], &[]);
}

#[test]
fn the_agent_is_asked_for_a_summary_once() {
    let long = stop("A long story.");
    expect(
        "summary=agent",
        [long.clone(), Event::Spoke(Spoken::Statement), stop_again("Spoken.")],
        &["ask"],
    );
    expect(
        "summary=agent",
        [long.clone(), stop_again("The login bug is fixed.")],
        &["ask", "shop: The login bug is fixed."],
    );
    expect("summary=agent", [long.clone(), stop_again("Fine.")], &["ask", "shop: A long story."]);
    expect("summary=agent speak=n", [long], &["Done chime"]);
    expect("summary=agent", [stop("Shall I push it?")], &["shop asks: Shall I push it?"]);
}

#[test]
fn a_failed_turn_says_why() {
    expect(
        "",
        [failing(FailureKind::RateLimit), IDLE],
        &["shop has stopped: it hit a rate limit."],
    );
    expect("speak=n", [failing(FailureKind::Auth)], &["Failure chime"]);
}

#[test]
fn only_continuous_mode_comments_on_the_work() {
    let work = || {
        let activities =
            [Activity::Compacting, Activity::SubagentStarted, Activity::SubagentStopped]
                .map(Event::Activity);
        [TYPED, TYPED].into_iter().chain(activities).chain([Event::Ended { handing_over: false }])
    };
    assert_eq!(play("", false, work()).1, ["Hush", "Hush"]);
    let comments: std::collections::HashSet<_> =
        play("notify=c", false, work()).1.into_iter().collect();
    assert_eq!(comments.iter().filter(|words| words.starts_with("shop: ")).count(), 6);
}

#[test]
fn silence_still_follows_the_session() {
    let (session, done) = play("notify=n", false, [open("push"), IDLE]);
    assert_eq!((session.waiting_for(), done.len()), (Some("shop wants to push."), 0));
}

#[test]
fn quiet_holds_the_latest_notice_until_the_user_acts() {
    let (session, done) = play("notify=c", true, [stop("It builds."), open("push"), IDLE]);
    assert_eq!(
        (session.held.unwrap().words.unwrap().as_str(), done.len()),
        ("shop wants to push.", 0)
    );
    assert_eq!(play("", true, [open("push"), close("push")]).0.held, None);
    assert_eq!(play("", true, [stop("It builds."), TYPED]).0.held, None);
}

#[test]
fn every_fifth_typed_prompt_is_nudged_in_auto() {
    let nudges = |settings, events: Vec<Event>| {
        play(settings, false, events).1.iter().filter(|done| *done == "Nudge").count()
    };
    assert_eq!(nudges("", vec![TYPED; 14]), 2);
    assert_eq!(nudges("", vec![WOKEN; 5]), 0);
    assert_eq!(nudges("vibe_mode=manual", vec![TYPED; 5]), 0);
    assert_eq!(
        nudges("", [vec![TYPED; 4], vec![Event::Ended { handing_over: true }, TYPED]].concat()),
        0
    );
}

#[test]
fn a_scripts_turn_is_summed_up_only_if_it_took_over_a_minute() {
    let failed = failing(FailureKind::RateLimit);
    for (took, event, is_told) in [
        (Some(2), stop("It builds."), false),
        (Some(60), stop("It builds."), false),
        (None, stop("It builds."), false),
        (Some(61), stop("It builds."), true),
        (Some(2), stop("Shall I push it?"), true),
        (Some(2), open("push"), true),
        (Some(2), failed, true),
    ] {
        let now = Timestamp::UNIX_EPOCH;
        let began = took.map(|took| now - SignedDuration::from_secs(took));
        let turn = Turn { began, ..Turn::default() };
        let mut session = Session { scripted: true, turn, ..Session::default() };
        let moment = Moment { now, quiet: false, request: RequestId::default() };
        let done = decide(event.clone(), &Settings::default(), &mut session, moment);
        assert_eq!(matches!(done[..], [Action::Announce(_)]), is_told, "{took:?} {event:?}");
    }
}

#[test]
fn what_a_quiet_holds_is_what_is_still_so() {
    let said = |words: &str| Event::Unsaid(Spoken::Statement, Some(words.into()));
    let asked = Event::Unsaid(Spoken::Question, Some("Go on?".into()));
    let long = "x".repeat(LONGEST_UNSAID);
    for (events, expected) in [
        (
            vec![said("One."), said("Two."), stop("It builds.")],
            Some((Topic::Done, "shop: One. Two.")),
        ),
        (vec![said("One."), stop("Go on?")], Some((Topic::Need, "shop: One. shop asks: Go on?"))),
        (vec![asked, stop("Go on?")], Some((Topic::Need, "shop: Go on?"))),
        (vec![said("One."), open("push"), close("push")], Some((Topic::Done, "shop: One."))),
        (vec![said(&long), said("Two.")], Some((Topic::Done, "shop: Two."))),
        (vec![said("One."), TYPED], None),
        (vec![open("push"), stop("<!-- vox: skip -->")], None),
        (
            vec![stop("Go on?"), open("push"), close("push")],
            Some((Topic::Need, "shop asks: Go on?")),
        ),
    ] {
        let held = play("", true, events.clone()).0.take_held();
        let expected = expected.map(|(topic, words)| Notice { topic, words: Some(words.into()) });
        assert_eq!(held, expected, "{events:?}");
    }
}
