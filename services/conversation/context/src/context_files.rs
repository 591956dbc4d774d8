//! The files in `context/`, one a session: a line about the session, then a line for each entry.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vox_platform::Replacement;
use vox_runtime::Home;

use crate::digest::TurnDigest;
use crate::entry::{Entry, Mark};
use crate::log::Log;

const FOLDER: &str = "context";
const EXTENSION: &str = "jsonl";
const VERSION: u32 = 1;
/// More than this was not written by us.
const MOST_READ_BYTES: u64 = 16 * 1024 * 1024;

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
            let (head, about) = (open(&path).ok()?.0, path.metadata().ok()?);
            Some((head.place, about.modified().ok()?.try_into().ok()?, about.len()))
        };
        files.filter_map(|file| look(file.path())).collect()
    }

    /// A line that cannot be read is passed over, and so shows as a gap.
    pub(crate) fn read(&self, session: &str) -> io::Result<Log> {
        let (head, rest) = match open(&self.path(session)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Log::default()),
            opened => opened?,
        };
        let mut entries = Vec::new();
        for line in rest.split(b'\n') {
            entries.extend(serde_json::from_slice(&line?).ok());
        }
        Ok(Log::new(head.floor, head.digest, entries))
    }

    /// Returns the file's size.
    pub(crate) fn append(&self, session: &str, entry: &Entry) -> io::Result<u64> {
        let mut file = fs_err::OpenOptions::new().append(true).open(self.path(session))?;
        file.write_all(&line(entry)?)?;
        Ok(file.metadata()?.len())
    }

    /// Replaces the file, atomically, and returns its size.
    pub(crate) fn write(&self, place: &Place, log: Log) -> io::Result<u64> {
        self.0.folder(FOLDER)?;
        let Log { floor, digest, entries } = log;
        let head = Head { version: VERSION, place: place.clone(), floor, digest };
        let how = Replacement::default().by_sole_writer("context");
        // Only what is replaced is worth the wait for the disk.
        let how = if entries.is_empty() { how } else { how.durable() };
        let file = how.write_with(&self.path(&place.session), |file| {
            let mut writer = BufWriter::new(file);
            serde_json::to_writer(&mut writer, &head)?;
            for entry in &entries {
                writer.write_all(&line(entry)?)?;
            }
            writer.flush()
        });
        Ok(file?.metadata()?.len())
    }

    pub(crate) fn remove(&self, session: &str) -> io::Result<()> {
        match fs_err::remove_file(self.path(session)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// An id is a stranger's text, so it is no part of a path.
    fn path(&self, session: &str) -> PathBuf {
        let name = hex::encode(&Sha256::digest(session)[..16]);
        self.0.root().join(FOLDER).join(name).with_extension(EXTENSION)
    }
}

/// The break comes first, so that a line which a crash cut short does not take the next with it.
fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut bytes = vec![b'\n'];
    serde_json::to_writer(&mut bytes, entry)?;
    Ok(bytes)
}

fn open(path: &Path) -> io::Result<(Head, impl BufRead + use<>)> {
    let mut reader = BufReader::new(fs_err::File::open(path)?.take(MOST_READ_BYTES));
    let mut first = Vec::new();
    reader.read_until(b'\n', &mut first)?;
    let head = serde_json::from_slice::<Head>(&first).ok().filter(|head| head.version == VERSION);
    let unreadable = || {
        io::Error::other(format!(
            "{} is damaged or from a later release; delete it",
            path.display()
        ))
    };
    Ok((head.ok_or_else(unreadable)?, reader))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entry::Kind;

    const FIRST_FORMAT: &str = r#"{"version":1,"session":"a","project":"shop","folder":"/src/shop","floor":{"series":7,"number":2},"digest":[{"time":"2026-01-01T00:00:00Z","text":"User: Hello"}]}
{"kind":"prompt","mark":{"series":7,"number":3},"time":"2026-01-01T00:01:00Z","text":"Test it"}
{"kind":"tool","mark":null,"time":"2026-01-01T00:02:00Z","text":"command: make","tool":"Bash","result":"boom","failed":true}
{"kind":"reply","mark":{"series":7,"num"#;

    #[test]
    fn the_first_format_opens_whole_and_a_torn_line_costs_only_itself() {
        let scratch = tempfile::tempdir().unwrap();
        let context_files = ContextFiles(Home::at(scratch.path().into()));
        context_files.0.folder(FOLDER).unwrap();
        fs_err::write(context_files.path("a"), FIRST_FORMAT).unwrap();
        let end = Entry::bare(Kind::Ended, Some(Mark { series: 7, number: 5 }), Timestamp::now());
        context_files.append("a", &end).unwrap();

        let log = context_files.read("a").unwrap();
        let kinds: Vec<Kind> = log.with_gaps().iter().map(|entry| entry.kind).collect();
        assert_eq!(kinds, [Kind::Prompt, Kind::Tool, Kind::Gap, Kind::Ended]);
        assert_eq!((&*log.entries[1].result, log.entries[1].failed), ("boom", true));
        assert_eq!(log.digest[0].to_string(), "2026-01-01 00:00Z User: Hello");

        let (place, ..) = context_files.list().remove(0);
        assert_eq!(place.folder, Path::new("/src/shop"));
        context_files.write(&place, log.clone()).unwrap();
        assert_eq!(context_files.read("a").unwrap(), log);
    }
}
