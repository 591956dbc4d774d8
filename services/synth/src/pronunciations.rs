//! The user's pronunciation file, read again whenever it changes.

use std::path::PathBuf;
use std::sync::Arc;

use vox_runtime::{Fault, Home, Reason};
use vox_settings::Cached;
use vox_settings::file::{self, Decoded};
use vox_speakable::Lexicon;

/// One bad file should not bury everything else that `status` has to say.
const MOST_PROBLEMS: usize = 20;

pub(crate) struct Pronunciations {
    path: PathBuf,
    latest: Cached<Arc<Parsed>>,
}

/// What one state of the file comes to.
pub(crate) struct Parsed {
    pub(crate) lexicon: Lexicon,
    pub(crate) problems: Vec<Fault>,
}

impl Pronunciations {
    pub(crate) fn new(home: &Home) -> Self {
        Self { path: home.root().join("pronunciations.txt"), latest: Cached::default() }
    }

    /// Blocks on the file system.
    pub(crate) fn current(&self) -> Arc<Parsed> {
        self.latest.get(&[&self.path], || Arc::new(self.read()))
    }

    fn read(&self) -> Parsed {
        let Decoded { text, trouble } = match file::read_decoded(&self.path) {
            Ok(decoded) => decoded.unwrap_or_default(),
            Err(error) => {
                return Parsed { lexicon: Lexicon::default(), problems: vec![error.into()] };
            }
        };
        // A word that has lost a letter would respell some other word.
        let is_whole = |line: &str| !line.contains([char::REPLACEMENT_CHARACTER, '\0']);
        let lines = text.lines().map(|line| if is_whole(line) { line } else { "" });
        let (lexicon, problems) = Lexicon::with_user_file(&Vec::from_iter(lines).join("\n"));
        let trouble = trouble.map(|trouble| format!("it {trouble}."));
        let problems = (trouble.into_iter().chain(problems.iter().map(ToString::to_string)))
            .take(MOST_PROBLEMS)
            .map(|problem| {
                Reason::BadSetting.because(format!("{}: {problem}", self.path.display()))
            })
            .collect();
        Parsed { lexicon, problems }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_applies_at_once_and_a_bad_line_is_reported() {
        let folder = tempfile::tempdir().unwrap();
        let pronunciations = Pronunciations::new(&Home::at(folder.path().into()));
        let spoken = || {
            let (lexicon, redactor) =
                (&pronunciations.current().lexicon, vox_redact::Redactor::new([]));
            vox_speakable::sentences("Ask zorp.", lexicon, &redactor).remove(0)
        };
        assert_eq!(spoken().spoken, "Ask zorp.");

        fs_err::write(&pronunciations.path, "zorp = zoo warp\nnonsense\n").unwrap();
        assert_eq!(spoken().spoken, "Ask zoo warp.");
        assert_eq!(pronunciations.current().problems.len(), 1);

        fs_err::write(&pronunciations.path, b"Ask = task\nzorp\xe9 = zoo warp\n").unwrap();
        assert_eq!(spoken().spoken.to_lowercase(), "task zorp.");
        assert!(pronunciations.current().problems[0].to_string().contains("UTF-8 text, at line 2"));
    }
}
