//! `spoken.jsonl`: what Vox took the user to say to an agent or to Vox itself.
//!
//! Dictation, and talk that was overheard while waiting for the wake phrase, never come here.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use vox_platform::{Replacement, fs};
use vox_proto::conversation::{SpokenEntry, SpokenKind};
use vox_proto::time::to_timestamp;
use vox_redact::Redactor;
use vox_runtime::{Context, Fault, Home, JsonLines, blocking};
use vox_settings::keys;

use crate::{Assurance, Speaker};

/// Fields may be added within a version.
const VERSION: u32 = 1;
const LONGEST_TEXT: usize = 4000;
const MOST_ENTRIES: usize = 1000;
const MOST_TEXT_BYTES: usize = 256 * 1024;
/// Past this the file is cut down to the entries that are listed.
const MOST_FILE_BYTES: u64 = 1024 * 1024;
const KIND_PREFIX: &str = "SPOKEN_KIND_";

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    time: Timestamp,
    kind: String,
    source: String,
    text: String,
    is_clear: bool,
    is_other_voice: bool,
}

impl Line {
    fn new(
        (kind, source): (SpokenKind, &str),
        words: &str,
        assurance: &Assurance,
        redactor: &Redactor,
    ) -> Self {
        let is_other_voice = assurance.speaker == Speaker::Other;
        // Redacted before it is cut, as half of a secret would not be known for one.
        let text = redactor.redact(if is_other_voice { "" } else { words });
        Self {
            version: VERSION,
            time: Timestamp::now(),
            kind: kind.as_str_name().trim_start_matches(KIND_PREFIX).to_lowercase(),
            source: source.into(),
            text: text[..text.floor_char_boundary(LONGEST_TEXT)].into(),
            is_clear: assurance.is_clear() && !words.is_empty(),
            is_other_voice,
        }
    }
}

impl From<Line> for SpokenEntry {
    fn from(Line { time, kind, source, text, is_clear, is_other_voice, .. }: Line) -> Self {
        let kind = SpokenKind::from_str_name(&format!("{KIND_PREFIX}{}", kind.to_uppercase()));
        let (time, kind) = (Some(to_timestamp(time)), kind.unwrap_or_default().into());
        Self { time, kind, source, text, is_clear, is_other_voice }
    }
}

/// Copies share one file.
#[derive(Clone)]
pub struct SpokenLog {
    context: Context,
    file: Arc<Mutex<JsonLines>>,
}

impl SpokenLog {
    pub(crate) fn new(context: &Context) -> Self {
        let file = JsonLines(context.home().root().join("spoken.jsonl"));
        Self { context: context.clone(), file: Arc::new(Mutex::new(file)) }
    }

    /// `words` are empty if they could not be made out. An answer never waits for the disk.
    pub async fn note(&self, kind: SpokenKind, source: &str, words: &str, assurance: &Assurance) {
        let settings = self.context.settings().await;
        if !settings.get(&keys::CONTEXT_KEEP) {
            return;
        }
        let line = Line::new((kind, source), words, assurance, &settings.redactor);
        let (file, home) = (self.file.clone(), self.context.home().clone());
        self.context.spawn(async move {
            if let Err(fault) = blocking(move || Ok(add(&home, &file.lock(), line)?)).await {
                tracing::warn!(
                    reason = fault.reason().name(),
                    "spoken words are not kept: {fault}"
                );
            }
        });
    }

    /// Oldest first.
    pub(crate) async fn list(&self) -> Result<Vec<SpokenEntry>, Fault> {
        let file = self.file.clone();
        let lines = blocking(move || Ok(latest(&file.lock())?)).await?;
        Ok(lines.into_iter().map(Into::into).collect())
    }
}

fn add(home: &Home, file: &JsonLines, line: Line) -> io::Result<()> {
    home.folder("")?;
    fs::append(&file.0, fs::PRIVATE)?;
    if file.append(&[line])? > MOST_FILE_BYTES {
        file.replace(Replacement::default().by_sole_writer("spoken"), &[(); 0], &latest(file)?)?;
    }
    Ok(())
}

fn latest(file: &JsonLines) -> io::Result<Vec<Line>> {
    let lines: Vec<Line> = match file.read() {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let mut bytes = 0;
    let known = lines.into_iter().rev().filter(|line| line.version == VERSION).take(MOST_ENTRIES);
    let mut kept = Vec::from_iter(known.take_while(|line| {
        bytes += line.text.len();
        bytes <= MOST_TEXT_BYTES
    }));
    kept.reverse();
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(words: &str, speaker: Speaker) -> Line {
        let assurance = Assurance { speaker, ..Assurance::default() };
        Line::new((SpokenKind::Prompt, "a@shop"), words, &assurance, &Redactor::new([]))
    }

    #[test]
    fn neither_a_secret_nor_a_strangers_words_are_kept() {
        let own = line("Log in, the password is hunter2x9.", Speaker::Owner);
        assert!(own.text.starts_with("Log in") && !own.text.contains("hunter"), "{}", own.text);
        let other = line("Pass the salt.", Speaker::Other);
        assert!(other.text.is_empty() && other.is_other_voice);
    }

    #[test]
    fn the_file_stays_small_and_keeps_the_latest() {
        let folder = tempfile::tempdir().unwrap();
        let (home, file) = (Home::at(folder.path().into()), JsonLines(folder.path().join("s")));
        for number in 0..300 {
            add(&home, &file, line(&format!("{number} {}", "é ".repeat(2000)), Speaker::Anyone))
                .unwrap();
        }
        assert!(file.0.metadata().unwrap().len() <= MOST_FILE_BYTES);
        let kept = latest(&file).unwrap();
        assert_eq!(kept.len(), MOST_TEXT_BYTES / LONGEST_TEXT);
        assert!(kept.last().unwrap().text.starts_with("299 "));
    }
}
