//! Whether a sentence waits for the user. Each list is phrases with `|` between them.

const QUESTION_MARKS: [char; 4] = ['?', '？', '؟', '\u{37e}'];

/// How a request begins, at the start of its sentence or of a later clause.
const OPENINGS: &str = "reply with|reply yes|reply to|respond with|answer with|confirm that|confirm the|confirm and|\
    confirm to|confirm if|confirm whether|choose one|choose between|choose a|choose an|choose from|choose which|pick one|\
    pick a|pick an|pick which|select one|select an option|tell me|let me know|please|say the word|say yes|say go|\
    say so|type yes|approve the|approve it|approve and|approve to|give me|send me|paste the|waiting for your|\
    waiting on your|awaiting your|your call";

/// A request, wherever it stands.
const PHRASES: &str = "i need your|i need you to|i need to know|i'll need your|i'll wait for your|i'm waiting for your|\
    needs your approval|need your approval|need your decision|please confirm|please reply|please choose|\
    you can reply with|once you confirm|once you approve|let me know which|let me know whether|tell me which|\
    tell me whether|tell me to|say the word|i can't continue|i cannot continue|i can't proceed|i cannot proceed|\
    i'm blocked|ready when you are|proceed when you are|start when you are|me to go ahead|me to proceed|i should go ahead|i should proceed";

/// Courtesies that close a finished job and wait for nothing.
const COURTESIES: &str = "let me know if|tell me if|please note|please see|please be aware|please keep in mind|\
    feel free|please don't hesitate";
const COURTEOUS_QUESTIONS: &str = "anything else|any other questions|any questions";

pub(super) fn asks(sentence: &str) -> bool {
    let whole = Words::of(sentence);
    if is_question(sentence) {
        return !whole.have(COURTEOUS_QUESTIONS);
    }
    let opens_a_request = sentence.split([',', ';', ':']).any(|clause| {
        let Words(clause) = Words::of(clause);
        let rest = ["then", "now", "just", "so"]
            .iter()
            .find_map(|word| clause.strip_prefix(&format!(" {word} ")));
        Words::of(rest.unwrap_or(&clause)).begin_with(OPENINGS)
    });
    whole.have(PHRASES) || (opens_a_request && !whole.have(COURTESIES))
}

pub(super) fn is_question(sentence: &str) -> bool {
    sentence
        .trim_end_matches([')', '!', '.', ' ', '"', '\'', '”', '’', '»'])
        .ends_with(QUESTION_MARKS)
}

/// It speaks of the writer or the reader.
pub(super) fn is_personal(sentence: &str) -> bool {
    Words::of(sentence).have("you|your|i|me|we|should|shall")
}

/// It refers to options that it does not spell out.
pub(super) fn is_a_choice(sentence: &str) -> bool {
    Words::of(sentence)
        .have("reply with|respond with|answer with|which|pick one|choose one|select one")
}

/// A question that the writer puts to nobody, and answers in the next breath.
pub(super) fn is_rhetorical(question: &str, next: &str) -> bool {
    let is_answer = Words::of(next).begin_with("yes|no|because|not quite|it turns out|turns out");
    !is_personal(question) && (Words::of(question).begin_with("why|the") || is_answer)
}

/// Lower-case words with one space round each.
struct Words(String);

impl Words {
    fn of(sentence: &str) -> Self {
        let lower = sentence.to_lowercase().replace('’', "'");
        let words = lower
            .split(|c: char| !c.is_alphanumeric() && c != '\'')
            .filter(|word| !word.is_empty());
        Self(words.fold(String::from(" "), |text, word| text + word + " "))
    }

    fn have(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    fn begin_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.starts_with(&format!(" {phrase} ")))
    }
}
