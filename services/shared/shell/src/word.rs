//! One word of a command, after its expansion.

/// Stands for what is known only when the command runs.
pub(crate) const UNKNOWN: char = '\u{fffc}';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    /// Whether the shell matches it against the names of files.
    pub(crate) is_pattern: bool,
    /// Whether it may become several words, any of which may be an option.
    pub(crate) may_split: bool,
}

impl Word {
    pub(crate) fn plain(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn unknown() -> Self {
        Self { text: UNKNOWN.into(), ..Self::default() }
    }

    pub(crate) fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    /// A part of it, such as the value that is joined to an option.
    pub(crate) fn part(&self, text: &str) -> Self {
        Self { text: text.into(), ..*self }
    }
}

/// The words as one line, as a program hands them to a shell.
pub(crate) fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}
