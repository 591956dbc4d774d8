use vox_proto::conversation::v1::{ContextEntry, ContextKind, ReadContextResponse};

use super::*;

fn send(keeper: &mut Keeper, id: &str, entry: ContextEntry) {
    let session = Session { id: id.into(), project: "shop".into(), ..Session::default() };
    let folder = format!("/src/{id}");
    keeper.keep(session, ContextReport { folder, entry: Some(entry), ..ContextReport::default() });
}

fn prompt(number: u64, text: &str) -> ContextEntry {
    let kind = ContextKind::Prompt.into();
    ContextEntry { kind, series: 1, number, text: text.into(), ..ContextEntry::default() }
}

fn read(keeper: &Keeper, id: &str, part: &Part) -> ReadContextResponse {
    keeper.read(&Reader::User, id, part).unwrap().into()
}

fn keeper() -> (tempfile::TempDir, Keeper) {
    let scratch = tempfile::tempdir().unwrap();
    let keeper = Keeper::open(Home::at(scratch.path().into()));
    (scratch, keeper)
}

#[test]
fn a_long_session_stays_bounded_and_its_old_turns_can_still_be_found() {
    let (_scratch, mut keeper) = keeper();
    for number in 1..=300 {
        send(&mut keeper, "a", prompt(number, &format!("task{number}x {}", "word ".repeat(1600))));
        assert!(keeper.status().bytes <= MOST_BYTES as u64);
    }
    let recent = read(&keeper, "a", &Part::Recent(2));
    assert_eq!((recent.digest.len(), recent.entries.len(), recent.missing), (298, 2, 0));
    let found = read(&keeper, "a", &Part::Search("TASK7X".into()));
    assert_eq!((found.digest.len(), found.entries.len()), (1, 0));
}

#[test]
fn the_oldest_session_makes_way_for_a_new_one() {
    let (scratch, mut keeper) = keeper();
    for session in 0..=MOST_SESSIONS {
        send(&mut keeper, &format!("s{session}x"), prompt(1, "Hello"));
    }
    assert_eq!(keeper.find("s0x").unwrap_err().reason(), Reason::UnknownSession);
    assert_eq!(keeper.find("s1").unwrap_err().reason(), Reason::AmbiguousName);
    assert_eq!(fs_err::read_dir(scratch.path().join("context")).unwrap().count(), MOST_SESSIONS);
}

#[test]
fn an_old_entry_is_not_served_and_a_sweep_takes_it_off_the_disk() {
    let (_scratch, mut keeper) = keeper();
    let long_ago = Some(vox_proto::time::Timestamp { seconds: 1, nanos: 0 });
    send(&mut keeper, "a", ContextEntry { time: long_ago, ..prompt(1, "Old") });
    send(&mut keeper, "a", prompt(2, "New"));
    let served = read(&keeper, "a", &Part::Recent(5));
    assert_eq!((served.entries.len(), served.missing), (1, 0));
    keeper.sweep();
    assert_eq!(keeper.shelf.read("a").unwrap().entries.len(), 1);
}

#[test]
fn what_was_cleared_is_no_loss() {
    let (_scratch, mut keeper) = keeper();
    send(&mut keeper, "a", prompt(1, "Before"));
    assert_eq!(keeper.clear(None).unwrap(), 1);
    send(&mut keeper, "a", prompt(2, "After"));
    let served = read(&keeper, "a", &Part::Recent(5));
    assert_eq!((served.entries.len(), served.missing), (1, 0));
}
