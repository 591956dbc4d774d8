use vox_proto::conversation::{ContextEntry, ContextKind};

use super::*;

fn send(store: &mut ContextStore, id: &str, entry: ContextEntry) {
    let session = Session { id: id.into(), project: "shop".into(), ..Session::default() };
    let folder = format!("/src/{id}");
    store.keep(session, ContextReport { folder, entry: Some(entry), ..ContextReport::default() });
}

fn prompt(number: u64, text: &str) -> ContextEntry {
    let kind = ContextKind::Prompt.into();
    ContextEntry { kind, series: 1, number, text: text.into(), ..ContextEntry::default() }
}

fn read(store: &ContextStore, id: &str, part: &Part) -> Excerpt {
    store.read(&Reader::User, id, part).unwrap()
}

fn store() -> (tempfile::TempDir, ContextStore) {
    let scratch = tempfile::tempdir().unwrap();
    let store = ContextStore::open(Home::at(scratch.path().into()));
    (scratch, store)
}

#[test]
fn a_long_session_stays_bounded_and_its_old_turns_can_still_be_found() {
    let (_scratch, mut store) = store();
    for number in 1..=300 {
        send(&mut store, "a", prompt(number, &format!("task{number}x {}", "word ".repeat(1600))));
        assert!(store.status().bytes <= MOST_BYTES as u64);
    }
    let recent = read(&store, "a", &Part::Recent(2));
    assert_eq!((recent.digest.len(), recent.entries.len(), recent.missing), (298, 2, 0));
    let found = read(&store, "a", &Part::Search("TASK7X".into()));
    assert_eq!((found.digest.len(), found.entries.len()), (1, 0));
}

#[test]
fn the_oldest_session_makes_way_for_a_new_one() {
    let (scratch, mut store) = store();
    for session in 0..=MOST_SESSIONS {
        send(&mut store, &format!("s{session}x"), prompt(1, "Hello"));
    }
    assert_eq!(store.find("s0x").unwrap_err().reason(), Reason::UnknownSession);
    assert_eq!(store.find("s1").unwrap_err().reason(), Reason::AmbiguousName);
    assert_eq!(fs_err::read_dir(scratch.path().join("context")).unwrap().count(), MOST_SESSIONS);
}

#[test]
fn an_old_entry_is_not_served_and_a_sweep_takes_it_off_the_disk() {
    let (_scratch, mut store) = store();
    let long_ago = Some(vox_proto::time::Timestamp { seconds: 1, nanos: 0 });
    send(&mut store, "a", ContextEntry { time: long_ago, ..prompt(1, "Old") });
    send(&mut store, "a", prompt(2, "New"));
    let served = read(&store, "a", &Part::Recent(5));
    assert_eq!((served.entries.len(), served.missing), (1, 0));
    store.sweep();
    assert_eq!(store.files.read("a").unwrap().entries.len(), 1);
}

#[test]
fn what_was_cleared_is_no_loss() {
    let (_scratch, mut store) = store();
    send(&mut store, "a", prompt(1, "Before"));
    assert_eq!(store.clear(None).unwrap(), 1);
    send(&mut store, "a", prompt(2, "After"));
    let served = read(&store, "a", &Part::Recent(5));
    assert_eq!((served.entries.len(), served.missing), (1, 0));
}
