//! Answering by voice, and hands-free replies.
//!
//! What may be asked, and what an utterance means, is decided by pure functions. A [`VoicePrompt`] does
//! the listening. Only the coordinator acts on its outcome, in turn with the session's own events.

mod choice;
mod effect;
mod reply;
mod script;
mod spelling;
mod voice_prompt;

pub(crate) use self::script::{Outcome, Script};
pub(crate) use self::voice_prompt::{Again, Answers, Asked, Lost, VoicePrompt};

/// Words as they compare, however they were spaced, punctuated or capitalized.
fn squeezed(words: &str) -> String {
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// All that synth makes of `text`.
fn as_spoken(text: &str) -> String {
    let paragraphs = vox_speakable::paragraphs(text).into_iter();
    paragraphs.flat_map(|paragraph| paragraph.sentences).collect::<Vec<_>>().join(" ")
}
