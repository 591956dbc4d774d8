//! Whether a sentence waits for the user, and what it leaves unsaid.

use vox_speakable::is_question;

use crate::asides::without_asides;
use crate::words::{Phrases, Words};

/// How a request begins, at the start of its sentence or of a later clause.
static OPENINGS: Phrases = Phrases::new(
    "reply with|reply yes|reply to|respond with|answer with|confirm that|confirm the|confirm and|\
    confirm to|confirm if|confirm whether|choose one|choose between|choose a|choose an|\
    choose from|choose which|pick one|pick a|pick an|pick which|select one|select an option|\
    tell me|let me know|please|say the word|say yes|say go|say so|type yes|approve the|approve it|\
    approve and|approve to|give me|send me|paste the|share the|waiting for your|waiting on your|\
    waiting for you|awaiting|your call|over to you|up to you|standing by|ping me",
);
static LINKS: Phrases = Phrases::new("#|then|now|just|so|and|but");

/// A request, wherever it stands in a closing sentence.
static REQUESTS: Phrases = Phrases::new(
    "you can reply with|once you confirm|once you approve|let me know which|let me know whether|\
    let me know when|let me know how|let me know what|let me know once|and let me know|\
    and tell me|tell me which|tell me whether|tell me to|say the word|ready when you are|\
    proceed when you are|start when you are|me to go ahead|me to proceed|i should go ahead|\
    i should proceed|your go ahead|until you confirm|until you approve|until you decide|\
    until i hear|i'll wait|i will wait|ready for your review|pending your|and paste|and send me|\
    i'll hold off|until you've|until you have",
);

/// The agent cannot go on, wherever in the reply it says so.
static NEEDS: Phrases = Phrases::new(
    "i need your|i need you to|i need to know|i'll need your|i'll need you to|i will need your|\
    need from you|needed from you|needs from you|i'll wait for your|i'm waiting for you|\
    i'm waiting for your|i am waiting for your|i'm waiting on you|i'm waiting on your|\
    needs your approval|need your approval|need your decision|needs your decision|need your input|\
    needs your input|requires your approval|please confirm|please reply|please choose|\
    please provide|please share|please send|please paste|please run|please log|please set|\
    please add|please grant|i can't continue|i cannot continue|i can't proceed|i cannot proceed|\
    i can't go on|i can't finish|i cannot finish|i'm blocked|i am blocked|i'm stuck|before i can|\
    action required|action needed|decision needed|input needed|from you before|from you to",
);
static WANTS: Phrases =
    Phrases::new("i need|i still need|i also need|i'll need|i will need|i just need|i only need");
static NO_WANT: Phrases = Phrases::new("everything|all|what|nothing|if|whether|have");

/// Courtesies that close a finished job and wait for nothing.
static COURTESIES: Phrases = Phrases::new(
    "let me know if|tell me if|ping me if|please note|please see|please be aware|\
    please keep in mind|feel free|please don't hesitate|let me know what else",
);
static NO_NEED: Phrases = Phrases::new(
    "nothing needed from you|nothing is needed from you|nothing i need from you|no action|\
    no input needed|no decision needed|nothing else needed from you|nothing more needed from you",
);
static COURTEOUS_QUESTIONS: Phrases = Phrases::new(
    "anything else|any other questions|any questions|answer your question|does that help|\
    does this help|explanation make sense",
);
static QUESTION_OPENINGS: Phrases = Phrases::new(
    "want me to|want to|would you|do you|should i|should we|shall i|shall we|can you|could you|\
    may i|which|what|how|is it|are you|does",
);
/// These ask even if a list takes the place of the question mark.
static OFFERS: Phrases = Phrases::new(
    "want me to|would you like|would you prefer|would you rather|do you want|do you prefer|\
    should i|should we|shall i|shall we|can you|could you",
);
pub(crate) static CONDITIONS: Phrases = Phrases::new(
    "if|when|whenever|unless|once|since|because|although|given|after|before|while|now that|\
    now when",
);

pub(crate) fn asks(sentence: &str) -> bool {
    let whole = Words::of(sentence);
    if is_question(sentence) {
        // A question in parentheses is the writer's own aside.
        let is_aside = sentence.contains("?)")
            && !is_question(&without_asides(sentence))
            && !is_personal(sentence);
        let is_quoted = sentence.ends_with(['"', '”'])
            && !sentence.starts_with(['"', '“'])
            && !opens_as_a_question(sentence);
        return !is_aside
            && !is_quoted
            && (!whole.have(&COURTEOUS_QUESTIONS) || sentence.contains(", or anything"));
    }
    let clause_opens = |phrases| {
        sentence.split([',', ';', ':']).any(|it| Words::of(it).after(&LINKS).begin_with(phrases))
    };
    let is_courtesy = whole.have(&COURTESIES);
    states_a_need(sentence)
        || whole.find(&REQUESTS).any(|found| !(is_courtesy && whole.word(found.start) == "and"))
        || (sentence.ends_with(':') && clause_opens(&OFFERS))
        || (clause_opens(&OPENINGS) && !is_courtesy)
}

pub(crate) fn states_a_need(sentence: &str) -> bool {
    let words = Words::of(sentence);
    // "I need to check the log" is the agent's own next step.
    let wants_a_thing = words.find(&WANTS).any(|found| {
        !["to", "no", "nothing"].contains(&words.word(found.end))
            && !words.have_in(found.start.saturating_sub(3)..found.start, &NO_WANT)
    });
    let is_quoted = sentence.starts_with(['"', '“']) || sentence.contains("\"Please");
    let begs = words.word(0) == "please" && !words.have(&COURTESIES);
    (wants_a_thing || begs || words.have(&NEEDS)) && !words.have(&NO_NEED) && !is_quoted
}

pub(crate) fn opens_as_a_question(sentence: &str) -> bool {
    Words::of(sentence).after(&LINKS).begin_with(&QUESTION_OPENINGS)
}

pub(crate) fn is_an_offer(sentence: &str) -> bool {
    Words::of(sentence).have(&OFFERS)
}

/// It waits for the user even if remarks follow it.
pub(crate) fn stays_open(sentence: &str) -> bool {
    static TO_YOU: Phrases = Phrases::new("did you|are you|have you|do you|your call");
    (is_an_offer(sentence) || Words::of(sentence).begin_with(&TO_YOU)) && asks(sentence)
}

/// It asks for a view, and not of what.
pub(crate) fn is_vague(sentence: &str) -> bool {
    static VAGUE: Phrases = Phrases::new(
        "what do you think|thoughts|any thoughts|sound good|sounds good|make sense|ok|okay",
    );
    Words::of(sentence).are_only(&VAGUE)
}

/// It speaks of the writer or the reader.
pub(crate) fn is_personal(sentence: &str) -> bool {
    static PERSONAL: Phrases = Phrases::new("you|your|i|me|we|should|shall");
    Words::of(sentence).have(&PERSONAL)
}

/// It refers to options that it does not spell out.
pub(crate) fn is_a_choice(sentence: &str) -> bool {
    static CHOICES: Phrases = Phrases::new(
        "reply with|respond with|answer with|pick one|choose one|select one|of these|of those|\
        of them|of the above|options|your preference|all #|these cases|focus on|you prefer|or both|\
        want both|want to handle",
    );
    let words = Words::of(sentence);
    let asks_which = words.word(0) == "which" || sentence.contains(" know which ");
    asks_which || (words.have(&CHOICES) && !sentence.contains("r would you prefer"))
}

/// It asks the user to try the work, or offers more of it, and so is about the outcome.
pub(crate) fn follows_up(sentence: &str) -> bool {
    static FOLLOW_UPS: Phrases = Phrases::new(
        "please|your approval|your explicit approval|any part|any specific|any particular|\
        any other|any additional|any adjustments|any further|anything specific|how does it look|\
        how's it looking|can you check",
    );
    let words = Words::of(sentence);
    let is_a_retry = ["now", "again"].contains(&words.word(words.len().saturating_sub(1)));
    words.have(&FOLLOW_UPS) || (is_a_retry && !is_an_offer(sentence))
}

/// It points at something that was said before it.
pub(crate) fn leans_on_context(sentence: &str) -> bool {
    static POINTERS: Phrases = Phrases::new(
        "this|that|these|those|it|them|proceed|continue|go ahead|the fix|the change|the changes|\
        the plan|you think|thoughts|sound good|look good|looks good|anyway|instead|both|do the|\
        it's|you confirm",
    );
    let words = Words::of(sentence);
    // "Want me to push?" ends on its verb.
    let has_no_object = ["to", "i", "we"].contains(&words.word(words.len().saturating_sub(2)));
    let is_fragment = words.len() <= 6 && is_question(sentence) && !opens_as_a_question(sentence);
    let is_short = (words.len() <= 3 || is_fragment) && sentence.chars().count() < 30;
    is_short || has_no_object || words.have(&POINTERS)
}

/// A question that the writer puts to nobody, and answers in the next breath.
pub(crate) fn is_rhetorical(question: &str, next: &str) -> bool {
    static ANSWERS: Phrases = Phrases::new("yes|no|because|not quite|it turns out|turns out");
    let is_answer = Words::of(next).begin_with(&ANSWERS);
    !is_personal(question) && (["why", "the"].contains(&Words::of(question).word(0)) || is_answer)
}
