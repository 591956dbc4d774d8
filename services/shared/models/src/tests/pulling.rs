use std::sync::Mutex;
use std::time::Duration;

use tempfile::{TempDir, tempdir};
use tokio::sync::Notify;

use super::fake_hub::{Behaviour, FakeHub};
use super::*;
use crate::partial::{self, Lock};
use crate::{Error, Store};

const BOTH_FILES: [&str; 2] = ["tiny.onnx", "tiny.onnx.json"];
const SHORT: Duration = Duration::from_millis(100);

async fn store_with(behaviour: Behaviour) -> (TempDir, FakeHub, Store) {
    let (dir, hub) = (tempdir().unwrap(), FakeHub::start(behaviour).await);
    let mut store = Store::new(dir.path().to_owned()).with_hub(&hub.url);
    store.hub.first_retry_delay = Duration::ZERO;
    (dir, hub, store)
}

#[tokio::test]
async fn a_pull_creates_the_folder_fetches_every_file_and_reports_progress() {
    let (dir, hub, entry) =
        (tempdir().unwrap(), FakeHub::start(Behaviour::Honest).await, tiny_entry());
    let folder = dir.path().join("new/models");
    let store = Store::new(folder.clone()).with_hub(&hub.url);
    assert!(!store.is_present(entry));
    assert!(matches!(store.verify(entry), Err(Error::Missing { .. })));

    let seen = Mutex::new(Vec::new());
    let record = |done_bytes: u64| seen.lock().unwrap().push(done_bytes);
    store.pull(entry, record).await.unwrap();

    assert_eq!(listing(&folder), BOTH_FILES);
    assert_eq!(fs::read(folder.join("tiny.onnx")).unwrap(), MODEL);
    assert!(store.is_present(entry));
    let seen = seen.into_inner().unwrap();
    assert!(seen.is_sorted() && seen.contains(&(MODEL.len() as u64)));
    assert_eq!((seen[0], seen[seen.len() - 1]), (0, entry.size_bytes()));
}

#[tokio::test]
async fn only_a_damaged_file_is_fetched_again() {
    let (dir, hub, store) = store_with(Behaviour::Honest).await;
    let entry = tiny_entry();
    fs::write(dir.path().join("tiny.onnx"), vec![1; MODEL.len()]).unwrap();
    fs::write(dir.path().join("tiny.onnx.json"), CONFIG).unwrap();
    assert!(store.is_present(entry));
    assert!(matches!(store.verify(entry), Err(Error::Damaged { .. })));

    store.pull(entry, |_| {}).await.unwrap();
    store.pull(entry, |_| {}).await.unwrap();
    store.verify(entry).unwrap();
    assert_eq!(hub.requests(), ["tiny.onnx"]);
}

#[tokio::test]
async fn a_bad_download_is_explained_and_leaves_nothing() {
    for (behaviour, explanation) in [
        (Behaviour::NotFound, "answered 404"),
        (Behaviour::WrongBytes, "does not match"),
        (Behaviour::EndsEarly, "does not match"),
        (Behaviour::NeverEnds, "does not match"),
        (Behaviour::LoginPage, "a web page came"),
    ] {
        let (dir, _, store) = store_with(behaviour).await;
        let error = store.pull(tiny_entry(), |_| {}).await.unwrap_err();
        assert!(error.to_string().contains(explanation), "{behaviour:?}: {error}");
        assert_eq!(listing(dir.path()), [""; 0], "{behaviour:?}");
    }
}

#[tokio::test]
async fn a_stalled_download_gives_up_without_showing_the_hubs_password() {
    let (_dir, hub, store) = store_with(Behaviour::Stalls).await;
    let url = hub.url.replace("://", "://user:made-up@");
    let mut store = store.with_hub(url);
    store.hub.stall_limit = SHORT;
    let message = store.pull(tiny_entry(), |_| {}).await.unwrap_err().to_string();
    assert!(message.contains("127.0.0.1 stopped answering"), "{message}");
    assert!(!message.contains("made-up"));
}

#[tokio::test]
async fn a_dropped_pull_installs_nothing_and_blocks_no_other() {
    let (dir, _, store) = store_with(Behaviour::Stalls).await;
    let under_way = Notify::new();
    let watch = |done_bytes: u64| {
        if done_bytes > 0 {
            under_way.notify_one();
        }
    };
    tokio::select! {
        result = store.pull(tiny_entry(), watch) => panic!("ended with {result:?}"),
        () = under_way.notified() => {}
    }
    assert!(!dir.path().join("tiny.onnx").exists());

    let store = store.with_hub(FakeHub::start(Behaviour::Honest).await.url);
    store.pull(tiny_entry(), |_| {}).await.unwrap();
    assert_eq!(listing(dir.path()), BOTH_FILES);
}

#[tokio::test]
async fn one_pull_gets_past_a_hub_that_breaks_off_is_busy_or_has_only_its_main_branch() {
    let pieces = ["", " from 30000", " from 60000", " from 90000"];
    for (behaviour, asked) in [
        (Behaviour::Flaky, &pieces[..]),
        (Behaviour::Overloaded, &[""; 3]),
        (Behaviour::HasOnlyMain, &[""]),
    ] {
        let (dir, hub, store) = store_with(behaviour).await;
        store.pull(tiny_entry(), |_| {}).await.unwrap();
        assert_eq!(fs::read(dir.path().join("tiny.onnx")).unwrap(), MODEL);
        let asked: Vec<_> = asked.iter().map(|from| format!("tiny.onnx{from}")).collect();
        assert_eq!(hub.requests().split_last().unwrap().1, asked, "{behaviour:?}");
    }
}

#[tokio::test]
async fn a_pull_that_fails_is_taken_up_where_it_stopped() {
    let (dir, _, store) = store_with(Behaviour::HangsUp).await;
    for behaviour in [Behaviour::HangsUp, Behaviour::LoginPage] {
        let store = store.clone().with_hub(FakeHub::start(behaviour).await.url);
        let error = store.pull(tiny_entry(), |_| {}).await.unwrap_err();
        assert!(error.to_string().contains("could not download tiny.onnx"), "{error}");
    }
    let hub = FakeHub::start(Behaviour::Honest).await;
    store.with_hub(&hub.url).pull(tiny_entry(), |_| {}).await.unwrap();
    assert_eq!(hub.requests(), ["tiny.onnx from 50000", "tiny.onnx.json"]);
    assert_eq!(listing(dir.path()), BOTH_FILES);
}

#[tokio::test]
async fn whatever_a_killed_process_left_ends_in_a_whole_model_and_nothing_else() {
    for (behaviour, left, asked) in [
        (Behaviour::Honest, MODEL, &[][..]),
        (Behaviour::Honest, &[0; 500], &["tiny.onnx from 500", "tiny.onnx"]),
        (Behaviour::Honest, &[0; 100_001], &["tiny.onnx"]),
        (Behaviour::IgnoresRanges, &MODEL[..500], &["tiny.onnx from 500"]),
    ] {
        let (dir, hub, store) = store_with(behaviour).await;
        fs::write(partial::path(dir.path(), &tiny_entry().files[0]), left).unwrap();
        fs::write(dir.path().join(".tiny.onnx-other.part"), "of other content").unwrap();
        store.pull(tiny_entry(), |_| {}).await.unwrap();
        assert_eq!(listing(dir.path()), BOTH_FILES);
        assert_eq!(hub.requests().split_last().unwrap().1, asked);
    }
}

#[test]
fn removing_a_model_takes_its_unfinished_download() {
    let dir = tempdir().unwrap();
    fs::write(partial::path(dir.path(), &crate::find("john").unwrap().files[0]), "a").unwrap();
    Store::new(dir.path().to_owned()).remove("john").unwrap();
    assert_eq!(listing(dir.path()), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn pulls_at_once_download_each_file_once() {
    let (_dir, hub, store) = store_with(Behaviour::Honest).await;
    let pulls = [store.clone(), store.clone(), store]
        .map(|store| tokio::spawn(async move { store.pull(tiny_entry(), |_| {}).await }));
    for pull in pulls {
        pull.await.unwrap().unwrap();
    }
    assert_eq!(hub.requests(), BOTH_FILES);
}

#[tokio::test]
async fn a_frozen_download_elsewhere_is_watched_and_then_reported() {
    let (dir, _, mut store) = store_with(Behaviour::Honest).await;
    store.hub.stall_limit = SHORT;
    let entry = tiny_entry();
    let _held = Lock::try_take(dir.path(), entry).unwrap().unwrap();
    let partial = partial::path(dir.path(), &entry.files[0]);
    fs::write(&partial, [0; 500]).unwrap();

    let seen = Mutex::new(0);
    let record = |done_bytes: u64| *seen.lock().unwrap() = done_bytes;
    let result = store.pull(entry, record).await;
    assert!(matches!(result, Err(Error::Busy { .. })));
    assert_eq!(seen.into_inner().unwrap(), 500);
    assert!(partial.exists());
}
