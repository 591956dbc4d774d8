use vox_proto::playback::{Chime, Delivery, Duplicate};
use vox_runtime::{Home, Reason};

use super::entries::{MOST_ENTRIES, MOST_TEXT_BYTES};
use super::*;

fn record(text: &str, delivery: Delivery) -> Record {
    let new = Record::new(&Party::default(), "shell", &vox_redact::Redactor::new([]));
    Record { text: text.into(), delivery, ..new }
}

#[test]
fn a_line_holds_the_whole_record() {
    let record = Record {
        heard_bytes: 4,
        chime: Chime::NeedsYou,
        fallback: Some(Reason::ModelMissing.because("Pull it.")),
        duplicate: Some(Duplicate {
            original_time: Some(std::time::SystemTime::now().into()),
            remaining: Some(vox_proto::time::to_wire(Duration::from_millis(1500))),
        }),
        ..record("Two\nlines", Delivery::Deduped)
    };
    assert_eq!(line::decode(line::encode(&record)), Some(record.clone()));
}

#[tokio::test]
async fn a_crash_loses_only_its_torn_line_and_fails_what_was_unfinished() {
    let folder = tempfile::tempdir().unwrap();
    let (home, path) = (Home::at(folder.path().into()), folder.path().join("history.jsonl"));
    let (queued, playing) = (record("One.", Delivery::Queued), record("Two.", Delivery::Playing));
    let heard = Record { delivery: Delivery::Heard, ..queued.clone() };
    Journal::new(&home).append(&[queued, playing, heard]).unwrap();
    let torn = fs_err::read_to_string(&path).unwrap() + r#"{"version":1,"id":"#;
    fs_err::write(&path, torn).unwrap();

    let context = Context::new(home.clone());
    let history = History::start(&context);
    history.note(&record("Three.", Delivery::Cut));
    history.saved.subscribe().wait_for(|saved| *saved >= Some(1)).await.unwrap();

    let kept = Journal::new(&home).read().unwrap();
    assert_eq!(kept, history.list(&Party::default(), "", 0).await);
    let deliveries: Vec<_> = kept.iter().map(|record| record.delivery).collect();
    assert_eq!(deliveries, [Delivery::Heard, Delivery::Failed, Delivery::Cut]);
    assert!(kept[1].failure.is_some());
    assert_eq!(vox_platform::fs::mode(&path).unwrap(), 0o600);
    assert_eq!(history.list(&Party::default(), "shell", 1).await, kept[2..]);
    assert_eq!(history.list(&Party::default(), "other", 0).await, []);
}

#[test]
fn the_oldest_that_are_over_make_room() {
    let mut entries = Entries::default();
    let waiting = record("Waiting.", Delivery::Queued);
    entries.note(waiting.clone());
    (0..2 * MOST_ENTRIES).for_each(|_| entries.note(record("Done.", Delivery::Heard)));
    assert_eq!(entries.records().len(), MOST_ENTRIES);

    let long = "a".repeat(MOST_TEXT_BYTES / 4);
    (0..5).for_each(|_| entries.note(record(&long, Delivery::Heard)));
    assert_eq!(entries.records().len(), 4);
    assert_eq!(entries.records()[0], waiting);
}
