//! The words of notices. Most follow the project's name, so they begin with a space or a colon.

mod failure;
mod permission;
mod plan;

use vox_gist::start_of;
use vox_proto::conversation::Question;
use vox_redact::Redactor;

pub(crate) use self::failure::failure;
pub(crate) use self::permission::{permission, reading};
pub(crate) use self::plan::plan;

pub(crate) const PERMISSION: &str = " needs your permission.";
pub(crate) const NEEDS_SCREEN: &str = " That needs the screen.";
pub(crate) const WAITING: &str = " is waiting for you.";

pub(crate) const NUDGE: &str = "Vox: if the mood of this session has shifted, set it with the mic server's `vibe` tool \
     (a mood of a word or two, and up to three tags such as [warm]). If not, do nothing. Do not mention this.";

pub(crate) type Phrases = &'static [&'static str; 5];

pub(crate) const ACKNOWLEDGEMENTS: Phrases =
    &["On it.", "Getting started.", "Leave it with me.", "Taking a look.", "Right away."];
pub(crate) const COMPACTING: Phrases = &[
    "Tidying my notes.",
    "Making room to think.",
    "Boiling down the story so far.",
    "Clearing my desk.",
    "Packing the context tighter.",
];
pub(crate) const SUBAGENT_STARTED: Phrases = &[
    "Sending a helper in.",
    "Handing part of this off.",
    "A helper is on its way.",
    "Splitting up the work.",
    "Bringing in another pair of hands.",
];
pub(crate) const SUBAGENT_STOPPED: Phrases = &[
    "A helper is back.",
    "One helper has finished.",
    "A helper has reported in.",
    "That part is back.",
    "Word from a helper.",
];
pub(crate) const FAREWELLS: Phrases =
    &["Signing off.", "That's all from me.", "Until next time.", "Closing up.", "Over and out."];
/// The MCP server's instructions tell the agent what the note means.
pub(crate) const SUMMARY_SIGNS: Phrases = &[
    "♪ Say it in a sentence or two…",
    "♪ Time for a short spoken summary…",
    "♪ Over to the mic, for the short version…",
    "♪ A sentence or two, out loud…",
    "♪ Give the gist aloud…",
];

const LONGEST_NAME: usize = 60;
pub(crate) const MOST_OPTIONS: usize = 6;
const LONGEST_OPTION: usize = 60;

/// Goes round the phrases, each session from a place of its own.
pub(crate) fn pick(phrases: Phrases, session: &str, count: usize) -> &'static str {
    phrases[session.bytes().fold(count, |sum, byte| sum.wrapping_add(byte.into())) % phrases.len()]
}

/// Folders and branches can be called anything, so all but their words is left out.
pub(crate) fn words_of(name: &str) -> Vec<&str> {
    let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
    let parts = name.split(|c: char| {
        c.is_ascii() && !c.is_ascii_alphanumeric() && !"+#".contains(c) || vox_redact::is_unseen(c)
    });
    parts.filter(|part| part.chars().any(char::is_alphanumeric)).collect()
}

pub(crate) fn name(project: &str) -> String {
    Some(words_of(project).join(" ")).filter(|it| !it.is_empty()).unwrap_or("Your agent".into())
}

/// As in "a, b and c".
pub(crate) fn listed(names: &[String]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// For an agent whose host takes no prompt from Vox. `None` if the id would not be one word to a shell.
pub(crate) fn how_to_wait(session: &str) -> Option<String> {
    let is_a_word = session.starts_with(char::is_alphanumeric)
        && session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_a_word.then(|| {
        format!(
            "Vox: the user replies by voice. If you can run a command in the background and be woken when it ends, \
             then before each turn that you end on a question, start `vox listen --wait --session {session}` that way. \
             What it prints is the user's reply. If it fails, there is none. Do not mention this."
        )
    })
}

/// How most notices of the session of this name begin.
pub(crate) fn openings(name: &str) -> Vec<String> {
    [":", " asks:", " wants to", " has"].map(|rest| format!("{name}{rest}")).into()
}

pub(crate) fn neural_voice(code: &str) -> String {
    let letters = Vec::from_iter(code.to_uppercase().chars().map(String::from)).join(" ");
    format!(
        "For a natural voice in that language, run vox models pull, and then the letters {letters}."
    )
}

pub(crate) fn reminder(words: &str) -> String {
    format!("Still waiting. {words}")
}

/// The first question with its options. The others are only counted, as one is answered at a time.
pub(crate) fn questions(questions: &[Question], max_chars: usize, redactor: &Redactor) -> String {
    let Some((first, text)) = questions
        .first()
        .and_then(|first| Some((first, start_of(&first.text, max_chars, redactor)?)))
    else {
        return " has a question for you.".into();
    };
    let labels: Vec<String> = first
        .options
        .iter()
        .take(MOST_OPTIONS)
        .filter_map(|label| phrase(label, LONGEST_OPTION, redactor))
        .collect();
    let options = match labels.as_slice() {
        [] => String::new(),
        [only] => format!(" {only}?"),
        [others @ .., last] => format!(" {}, or {last}?", others.join(", ")),
    };
    let more = match questions.len() - 1 {
        0 => String::new(),
        1 => " One more question follows.".into(),
        count => format!(" {count} more questions follow."),
    };
    format!(" asks: {text}{options}{more}")
}

/// Speakable words to go inside a sentence.
fn phrase(text: &str, max_chars: usize, redactor: &Redactor) -> Option<String> {
    Some(start_of(text, max_chars, redactor)?.trim_end_matches(['.', '!', '?']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_only_ever_words() {
        assert_eq!(name("<!-- my_shop"), "my shop");
        assert_eq!(name(""), "Your agent");
    }

    #[test]
    fn a_question_is_read_with_its_options() {
        let question = Question {
            text: "Which colour?".into(),
            options: ["Red", "Green", "Blue"].map(Into::into).into(),
            multiple: false,
        };
        assert_eq!(
            questions(&[question.clone(), question], 200, &Redactor::new([])),
            " asks: Which colour? Red, Green, or Blue? One more question follows."
        );
    }
}
