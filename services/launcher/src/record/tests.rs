use super::*;

fn after(events: &[(EventKind, &str)]) -> Record {
    let mut record = Record::default();
    events.iter().for_each(|(kind, key)| record.apply(*kind, (*key).into()));
    record
}

fn steer(text: &str, after: bool) -> Steer {
    Steer { text: text.into(), after, has_secret: false }
}

#[test]
fn steers_wait_for_every_dialog_and_late_ones_for_the_turn() {
    let mut record = after(&[
        (EventKind::Prompted, ""),
        (EventKind::PermissionAsked, "a"),
        (EventKind::QuestionAsked, "b"),
        (EventKind::DialogClosed, "a"),
    ]);
    record.held = [steer("later", true), steer("now", false)].into();
    assert_eq!((record.next_due(), record.waiting_for()), (None, Some("an answer")));
    record.apply(EventKind::DialogClosed, "b".into());
    assert_eq!((record.next_due(), record.state()), (Some(1), State::Working));
    record.apply(EventKind::TurnEnded, String::new());
    assert_eq!((record.next_due(), record.state()), (Some(0), State::Idle));
}

#[test]
fn only_the_same_words_confirm_a_steer() {
    let sent =
        |receipt: Receipt| Some(Sent { fingerprint: "ours".into(), receipt: receipt.into() });
    let mut record = Record { last_steer: sent(Receipt::Queued), ..Record::default() };
    record.apply(EventKind::Prompted, "typed by hand".into());
    assert_eq!(record.last_steer, sent(Receipt::Queued));
    record.apply(EventKind::Prompted, "ours".into());
    assert_eq!(record.last_steer, sent(Receipt::Delivered));
}

#[test]
fn a_late_event_does_not_revive_an_ended_agent() {
    let mut record = after(&[(EventKind::PermissionAsked, "a")]);
    record.end();
    record.apply(EventKind::Prompted, String::new());
    assert_eq!((record.state(), record.waiting_for()), (State::Ended, None));
}

#[test]
fn the_first_format_opens_and_no_secret_is_saved() {
    let first = r#"{"version":1,"id":"pi-1","phase":"working","held":[{"text":"go on","after":true}],
        "dialogs":[{"key":"k","is_permission":true}]}"#;
    let mut record: Record = serde_json::from_str(first).unwrap();
    assert_eq!(record.waiting_for(), Some("permission"));
    record
        .held
        .push_back(Steer { has_secret: true, ..steer("use password=correct-horse-42", true) });
    let saved: Record = serde_json::from_str(&serde_json::to_string(&record).unwrap()).unwrap();
    assert_eq!(saved.held, [steer("go on", true)]);
}
