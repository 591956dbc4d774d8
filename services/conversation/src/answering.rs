//! What may be asked aloud, and what the user's words mean. All of it is pure.

mod approval;
mod choice;
mod effect;
mod hints;
mod outcome;
mod reply;
mod result;
mod script;
mod typed;

pub(crate) use self::hints::distinctive;
pub(crate) use self::outcome::{MOST_DOUBTS, Next, Outcome};
pub(crate) use self::result::{Lost, Step, ended_by, step_of, unheard};
pub(crate) use self::script::{CUE, Script};
pub(crate) use self::typed::typed_choice;

/// Words as they compare, however they were spaced, punctuated or capitalized.
pub(crate) fn squeezed(words: &str) -> String {
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// All that synth makes of `text`. It is only compared or hinted at, and hints are redacted.
fn as_spoken(text: &str) -> String {
    let paragraphs = vox_speakable::paragraphs(text, &vox_redact::Redactor::new([])).into_iter();
    paragraphs.flat_map(|paragraph| paragraph.sentences).collect::<Vec<_>>().join(" ")
}
