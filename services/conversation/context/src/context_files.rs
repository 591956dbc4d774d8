//! The files in `context/`, one a session: a line about the session, then a line for each entry.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vox_platform::Replacement;
use vox_runtime::{Home, JsonLines};

use crate::digest::TurnDigest;
use crate::entry::Mark;
use crate::log::Log;

const FOLDER: &str = "context";
const EXTENSION: &str = "jsonl";
const VERSION: u32 = 1;

/// An agent session, and where it works.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The host's id for it.
    pub session: String,
    pub project: String,
    /// The top of its repo or, outside one, its working folder.
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Head {
    version: u32,
    #[serde(flatten)]
    place: Place,
    floor: Mark,
    digest: Vec<TurnDigest>,
}

pub(crate) struct ContextFiles(pub(crate) Home);

impl ContextFiles {
    /// Each session that has a file, with when that was written and its size.
    pub(crate) fn list(&self) -> Vec<(Place, Timestamp, u64)> {
        let files = std::fs::read_dir(self.0.root().join(FOLDER)).into_iter().flatten().flatten();
        let look = |path: PathBuf| {
            path.extension().filter(|extension| *extension == EXTENSION)?;
            let (head, about) = (head(&JsonLines(path.clone())).ok()?, path.metadata().ok()?);
            Some((head.place, about.modified().ok()?.try_into().ok()?, about.len()))
        };
        files.filter_map(|file| look(file.path())).collect()
    }

    /// A line that cannot be read is passed over, and so shows as a gap.
    pub(crate) fn read(&self, session: &str) -> io::Result<Log> {
        let file = self.file(session);
        match head(&file) {
            Ok(head) => Ok(Log::new(head.floor, head.digest, file.read()?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Log::default()),
            Err(error) => Err(error),
        }
    }

    /// Replaces the file, atomically, and returns its size.
    pub(crate) fn write(&self, place: &Place, log: Log) -> io::Result<u64> {
        self.0.folder(FOLDER)?;
        let Log { floor, digest, entries } = log;
        let head = Head { version: VERSION, place: place.clone(), floor, digest };
        let how = Replacement::default().by_sole_writer("context");
        // Only what is replaced is worth the wait for the disk.
        let how = if entries.is_empty() { how } else { how.durable() };
        self.file(&place.session).replace(how, &[head], &entries)
    }

    pub(crate) fn remove(&self, session: &str) -> io::Result<()> {
        match fs_err::remove_file(self.file(session).0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// An id is a stranger's text, so it is no part of a path.
    pub(crate) fn file(&self, session: &str) -> JsonLines {
        let name = hex::encode(&Sha256::digest(session)[..16]);
        JsonLines(self.0.root().join(FOLDER).join(name).with_extension(EXTENSION))
    }
}

fn head(file: &JsonLines) -> io::Result<Head> {
    file.head(|head: &Head| head.version == VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entry::{Entry, Kind};

    const FIRST_FORMAT: &str = r#"{"version":1,"session":"a","project":"shop","folder":"/src/shop","floor":{"series":7,"number":2},"digest":[{"time":"2026-01-01T00:00:00Z","text":"User: Hello"}]}
{"kind":"prompt","mark":{"series":7,"number":3},"time":"2026-01-01T00:01:00Z","text":"Test it"}
{"kind":"tool","mark":null,"time":"2026-01-01T00:02:00Z","text":"command: make","tool":"Bash","result":"boom","failed":true}
{"kind":"reply","mark":{"series":7,"num"#;

    #[test]
    fn the_first_format_opens_whole_and_a_torn_line_costs_only_itself() {
        let scratch = tempfile::tempdir().unwrap();
        let files = ContextFiles(Home::at(scratch.path().into()));
        files.0.folder(FOLDER).unwrap();
        fs_err::write(files.file("a").0, FIRST_FORMAT).unwrap();
        let end = Entry::bare(Kind::Ended, Some(Mark { series: 7, number: 5 }), Timestamp::now());
        files.file("a").append(&[end]).unwrap();

        let log = files.read("a").unwrap();
        let kinds: Vec<Kind> = log.with_gaps().iter().map(|entry| entry.kind).collect();
        assert_eq!(kinds, [Kind::Prompt, Kind::Tool, Kind::Gap, Kind::Ended]);
        assert_eq!((&*log.entries[1].result, log.entries[1].failed), ("boom", true));
        assert_eq!(log.digest[0].to_string(), "2026-01-01 00:00Z User: Hello");

        let (place, ..) = files.list().remove(0);
        assert_eq!(place.folder, PathBuf::from("/src/shop"));
        files.write(&place, log.clone()).unwrap();
        assert_eq!(files.read("a").unwrap(), log);
    }
}
