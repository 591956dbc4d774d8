//! Which model a recognizer uses, and what it is told to expect.

use std::path::PathBuf;

use vox_settings::{Snapshot, keys};

use crate::Options;

/// The least that a vendor allows.
const MOST_TERMS: usize = 50;
const LONGEST_TERM: usize = 49;
const MOST_WORDS: usize = 5;
const MOST_FILES: usize = 40;
const SHORTEST_NAME: usize = 5;

pub(super) struct Parameters {
    /// `None` is the recognizer's usual one.
    pub(super) model: Option<String>,
    /// Such as "en" or "pt-BR".
    pub(super) language: String,
    /// Plain words with no secret in them, the most important first.
    pub(super) terms: Vec<String>,
}

impl Parameters {
    pub(super) fn new(settings: &Snapshot, options: &Options, model: Option<String>) -> Self {
        let vocabulary = settings.get(&keys::LISTEN_VOCABULARY).unwrap_or_default();
        // Only the last part of a branch such as `feature/retry-limit` is ever said.
        let branch = options.hints.branch.rsplit('/').next().unwrap_or_default();
        let wanted = (options.expected.iter().map(String::as_str))
            .chain([options.hints.project.as_str(), branch])
            .chain(vocabulary.split([',', '，', '、']));
        let mut parameters =
            Self { model, language: settings.get(&keys::LISTEN_LANGUAGE), terms: Vec::new() };
        parameters.add_terms(wanted, settings);
        parameters
    }

    pub(super) fn add_terms(
        &mut self,
        more: impl IntoIterator<Item: AsRef<str>>,
        settings: &Snapshot,
    ) {
        let allowed =
            more.into_iter().filter(|term| !settings.redactor.finds_secret_in(term.as_ref()));
        for term in allowed.filter_map(|term| plain(term.as_ref())) {
            if self.terms.len() < MOST_TERMS && !self.terms.contains(&term) {
                self.terms.push(term);
            }
        }
    }

    /// The language with no region, as vendors want it.
    pub(super) fn language_code(&self) -> String {
        self.language.split(['-', '_']).next().unwrap_or_default().to_lowercase()
    }

    pub(super) fn prompt(&self) -> String {
        self.terms.join(", ")
    }
}

/// A repo's own words: what its files and folders are called, at its top and in `src`.
pub(super) async fn names_in(folder: PathBuf) -> Vec<String> {
    if !folder.is_absolute() {
        return Vec::new();
    }
    let list = move || {
        let entries = [folder.join("src"), folder]
            .into_iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        let stems = entries
            .take(MOST_FILES)
            .filter_map(|it| Some(it.path().file_stem()?.to_str()?.to_owned()));
        stems.filter(|stem| stem.len() >= SHORTEST_NAME && !stem.starts_with('.')).collect()
    };
    tokio::task::spawn_blocking(list).await.unwrap_or_default()
}

fn plain(term: &str) -> Option<String> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || "<>{}[]|\\".contains(c);
    let words: Vec<&str> = term.split(is_gap).filter(|word| !word.is_empty()).collect();
    let term = words.join(" ");
    ((1..=MOST_WORDS).contains(&words.len()) && term.chars().count() <= LONGEST_TERM)
        .then_some(term)
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::ListenHints;
    use vox_settings::Origin;

    use super::*;

    #[test]
    fn terms_are_plain_and_few_and_hold_no_secret() {
        let mut settings = Snapshot::from(vox_settings::Settings::default());
        let typed =
            " shop,, <|Zoë|>\u{a0}Li ,password=correct-horse-42, one two three four five six";
        settings.put(Origin::User, &keys::LISTEN_VOCABULARY.setting, typed).unwrap();
        let hints = ListenHints { project: "shop".into(), branch: "fix/retry-limit".into() };
        let mut options = Options { hints, ..Options::default() };
        assert_eq!(
            Parameters::new(&settings, &options, None).terms,
            ["shop", "retry-limit", "Zoë Li"]
        );

        options.expected = (0..99).map(|number| format!("option {number}")).collect();
        assert_eq!(Parameters::new(&settings, &options, None).terms.len(), MOST_TERMS);
    }
}
