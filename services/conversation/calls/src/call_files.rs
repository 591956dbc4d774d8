//! The files in `calls/`: for each call a journal, a line to a change, and a summary.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use vox_platform::Replacement;
use vox_runtime::{Fault, Home, JsonLines};

use crate::journal::{self, Entry, Follower};
use crate::record::Record;

const FOLDER: &str = "calls";
const JOURNAL: &str = ".jsonl";
const SUMMARY: &str = "-summary.md";
const ID: &str = "%Y%m%d-%H%M%S-%3f";
const VERSION: u32 = 1;

/// A call's id, which sorts by time.
fn id_at(time: jiff::Timestamp) -> String {
    time.strftime(ID).to_string()
}

#[derive(Clone)]
pub(crate) struct CallFiles(pub(crate) Home);

impl CallFiles {
    /// Does `work` off the runtime's threads.
    pub(crate) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let files = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&files)).await??)
    }

    /// Replaces a call's files, each atomically.
    pub(crate) fn write(&self, record: &Record) -> io::Result<()> {
        let (id, how) = (&record.head.id, Replacement::default().durable());
        self.0.folder(FOLDER)?;
        if let Some(summary) = &record.summary {
            how.write(&self.path(id, SUMMARY), format!("{}\n", summary.trim_end()).as_bytes())?;
        }
        let head = [json!({ "version": VERSION })];
        JsonLines(self.path(id, JOURNAL)).replace(how, &head, &journal::entries(record)).map(drop)
    }

    /// Adds each change to a journal that has been written, so that a killed daemon loses nothing.
    pub(crate) async fn append_changes(
        &self,
        id: &str,
        mut follower: Follower,
    ) -> Result<(), Fault> {
        while let Some(news) = follower.next().await {
            let file = JsonLines(self.path(id, JOURNAL));
            self.with(move |_| file.append(&news)).await?;
        }
        Ok(())
    }

    /// The id for a call that starts at `time`. It sorts last even if the clock has been set back.
    pub(crate) fn next_id(&self, time: jiff::Timestamp) -> String {
        let just_after = |path: PathBuf| {
            let id = path.file_name()?.to_str()?.strip_suffix(JOURNAL)?;
            let began = jiff::civil::DateTime::strptime(ID, id).ok()?;
            let began = jiff::tz::Offset::UTC.to_timestamp(began).ok()?;
            began.checked_add(Duration::from_millis(1)).ok()
        };
        id_at(self.files().filter_map(just_after).fold(time, Ord::max))
    }

    /// The latest call, taken to be over.
    pub(crate) fn latest(&self) -> io::Result<Option<Record>> {
        let journals = self.files().filter(|path| path.to_string_lossy().ends_with(JOURNAL));
        journals.max().map(|path| read(&JsonLines(path))).transpose()
    }

    pub(crate) fn forget_before(&self, expiry: jiff::Timestamp) -> io::Result<()> {
        let is_old = |path: &PathBuf| {
            let written = path.metadata().and_then(|about| about.modified());
            written
                .is_ok_and(|time| jiff::Timestamp::try_from(time).is_ok_and(|time| time < expiry))
        };
        self.files().filter(is_old).try_for_each(fs_err::remove_file)
    }

    /// Only those that a call wrote.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let all = std::fs::read_dir(self.0.root().join(FOLDER)).into_iter().flatten().flatten();
        let is_id =
            |id: &str| id.len() == 19 && id.bytes().all(|b| b.is_ascii_digit() || b == b'-');
        all.filter(move |file| {
            let name = file.file_name().to_string_lossy().into_owned();
            [JOURNAL, SUMMARY].iter().any(|end| name.strip_suffix(end).is_some_and(is_id))
        })
        .map(|file| file.path())
    }

    fn path(&self, id: &str, end: &str) -> PathBuf {
        self.0.root().join(FOLDER).join(format!("{id}{end}"))
    }
}

fn read(file: &JsonLines) -> io::Result<Record> {
    file.head(|first: &Value| first["version"] == VERSION)?;
    let mut record: Option<Record> = None;
    for entry in file.read()? {
        match (entry, &mut record) {
            (Entry::Call(head), None) => record = Some(Record::new(head)),
            (Entry::Call(head), Some(record)) => record.head = head,
            (Entry::Turn { number, turn }, Some(record)) => match record.turn_mut(number) {
                Some(known) => *known = turn,
                None => record.turns.push(turn),
            },
            (Entry::Note(note), Some(record)) => record.notes.push(note),
            (Entry::Summary(summary), Some(record)) => record.summary = Some(summary),
            (_, None) => {}
        }
    }
    let mut record = record.ok_or_else(|| file.damaged())?;
    record.end_after_crash();
    Ok(record)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::record::{Ending, Stage};
    use crate::turn::Delivery;

    const FIRST_FORMAT: &str = r#"{"version":1}
{"call":{"id":"20260101-000000-000","engine":"local","topic":"retries","session":"a","project":"shop","start_time":"2026-01-01T00:00:00Z","end_time":null,"stage":"live","ending":null,"summary_failure":null}}
{"turn":{"number":1,"role":"assistant","time":"2026-01-01T00:00:05Z","text":"It retries.","text_complete":false,"delivery":"queued","heard_text":"","provider":"","voice":"","failure":null}}
{"note":"Cap the retries"}
{"turn":{"number":1,"role":"assistant","time":"2026-01-01T00:00:05Z","text":"It retries. Twice.","text_complete":true,"delivery":"playing","heard_text":"It retries.","provider":"local","voice":"john","failure":null}}
{"turn":{"number":2,"role":"us"#;

    fn call_files_with_a_call() -> (tempfile::TempDir, CallFiles, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let files = CallFiles(Home::at(scratch.path().into()));
        files.0.folder("calls").unwrap();
        let path = files.path("20260101-000000-000", JOURNAL);
        fs_err::write(&path, FIRST_FORMAT.as_bytes()).unwrap();
        (scratch, files, path)
    }

    #[test]
    fn the_first_format_opens_after_a_crash_and_claims_no_more_than_was_heard() {
        let (_scratch, files, _) = call_files_with_a_call();
        let call = files.latest().unwrap().unwrap();
        let [turn] = &call.turns[..] else { panic!("{call:?}") };
        assert_eq!((turn.text_complete, turn.delivery), (true, Delivery::Failed));
        assert_eq!((&*turn.heard_text, &*call.notes[0]), ("It retries.", "Cap the retries"));
        assert!(matches!(
            (call.head.stage, &call.head.ending),
            (Stage::Ended, Some(Ending::Broken(_)))
        ));

        files.write(&call).unwrap();
        assert_eq!(files.latest().unwrap().unwrap(), call);
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let (_scratch, files, path) = call_files_with_a_call();
        fs_err::write(path, FIRST_FORMAT.replace(r#""version":1"#, r#""version":2"#)).unwrap();
        assert!(files.latest().unwrap_err().to_string().contains("later release"));
    }

    #[test]
    fn old_calls_expire_and_the_users_own_files_stay() {
        let (_scratch, files, old) = call_files_with_a_call();
        let fresh = files.path(&id_at(jiff::Timestamp::now()), SUMMARY);
        let (summary, own) =
            (files.path("20260101-000000-000", SUMMARY), files.path("my", SUMMARY));
        for path in [&old, &fresh, &summary, &own] {
            let file = std::fs::File::create(path).unwrap();
            if *path != fresh {
                file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            }
        }
        files.forget_before(jiff::Timestamp::now() - Duration::from_secs(3600)).unwrap();
        assert_eq!(
            [&old, &summary, &fresh, &own].map(|path| path.exists()),
            [false, false, true, true]
        );
        assert_eq!(files.files().collect::<Vec<_>>(), [fresh]);
    }

    #[test]
    fn a_call_is_the_latest_though_the_clock_was_set_back() {
        let scratch = tempfile::tempdir().unwrap();
        let files = CallFiles(Home::at(scratch.path().into()));
        files.0.folder("calls").unwrap();
        fs_err::write(files.path("20300101-120000-250", JOURNAL), b"").unwrap();
        let id_in = |year: &str| files.next_id(format!("{year}-01-01T00:00:00Z").parse().unwrap());
        assert_eq!(["2020", "2031"].map(id_in), ["20300101-120000-251", "20310101-000000-000"]);
    }
}
