//! Looks for a well-known dangerous program among words that cannot be read as a command.

use crate::has;
use crate::reader::Reader;
use crate::word::Word;

/// Looked for among the arguments of a program that is not known.
const OFTEN_WRAPPED: &str = "rm sudo git sh bash zsh curl wget dd mv chmod kill pkill \
    python python3 node perl ssh docker kubectl terraform cp tee sed npx unlink rimraf";

impl Reader<'_> {
    /// What cannot be parsed is still searched for commands that are plainly dangerous.
    pub(crate) fn give_up(&mut self, text: &str, reason: &'static str) {
        self.screen(reason);
        for piece in text.split([';', '&', '|', '\n', '(', ')', '`', '{', '}']) {
            let words: Vec<Word> = piece.split_whitespace().map(Word::plain).collect();
            self.find_dangers(&words, 1);
        }
    }

    /// Says only the dangers of a well-known program, if one is among the first `reach` words.
    pub(crate) fn find_dangers(&mut self, given: &[Word], reach: usize) {
        let wrapped = given.iter().take(reach).position(|word| has(OFTEN_WRAPPED, &word.text));
        if let Some(at) = wrapped.filter(|_| !self.is_spent()) {
            let from = self.steps.len();
            self.apart(|reader| reader.nested_run(&given[at..]));
            let found = self.steps.split_off(from);
            self.steps.extend(found.into_iter().filter(|step| !step.dangers.is_empty()));
        }
    }
}
