//! Whose turn it is. It does no I/O and reads no clock.

use std::collections::VecDeque;

use vox_listening::{Assurance, Event, Heard, Utterance};

use crate::phrases::{is_echo, is_interjection, is_murmur};

/// After this many in a row it is the room that speaks, and the call is left to go idle.
const MOST_REPEAT_REQUESTS: u32 = 3;
const UNCLEAR: &str = "(unclear words)";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Fall silent, until it is known whether there were words.
    Pause,
    /// There were, so the reply is over.
    Yield {
        words: String,
        is_whole: bool,
    },
    /// The user may have finished, so an answer can be begun.
    Guess(String),
    /// They had not.
    DropGuess,
    /// The user has finished.
    Answer {
        words: String,
        was_over_speech: bool,
        assurance: Assurance,
    },
    AskAgain,
}

/// An utterance that has begun and is yet to be recognized.
struct Sound {
    is_over_speech: bool,
    is_sustained: bool,
}

impl Sound {
    fn is_meant(&self, words: &str, played: impl Fn() -> String) -> bool {
        match (self.is_over_speech, self.is_sustained) {
            (false, _) => true,
            _ if is_echo(words, &played()) => false,
            (true, true) => !is_murmur(words),
            (true, false) => is_interjection(words),
        }
    }
}

#[derive(Default)]
pub(super) struct Turns {
    sounds: VecDeque<Sound>,
    /// What the user has said in this turn, in as many breaths as they took. `None` was unclear.
    said: Vec<Option<String>>,
    was_over_speech: bool,
    assurance: Assurance,
    is_interrupted: bool,
    repeat_requests: u32,
}

impl Turns {
    pub(super) fn is_users(&self) -> bool {
        !self.sounds.is_empty()
    }

    /// Speech goes on over a short sound, but does not begin over one.
    pub(super) fn may_speak(&self, is_sounding: bool) -> bool {
        !self.is_users() || (is_sounding && !self.is_interrupted)
    }

    /// `played` gives what Vox itself has just said.
    pub(super) fn hear(
        &mut self,
        event: Event,
        is_sounding: bool,
        played: impl Fn() -> String,
    ) -> Vec<Action> {
        match event {
            Event::Began => {
                self.sounds.push_back(Sound { is_over_speech: is_sounding, is_sustained: false });
                Vec::new()
            }
            Event::Sustained => {
                self.sounds.back_mut().into_iter().for_each(|sound| sound.is_sustained = true);
                self.is_interrupted = true;
                vec![Action::Pause]
            }
            // Only of a turn that is one breath in the quiet.
            Event::Guessed(words)
                if self.said.is_empty()
                    && self.sounds.len() == 1
                    && !self.sounds[0].is_over_speech =>
            {
                vec![Action::Guess(words)]
            }
            Event::WentOn => vec![Action::DropGuess],
            Event::Recognized(utterance) => {
                let yielded =
                    self.sounds.pop_front().and_then(|sound| self.take(&sound, utterance, played));
                yielded.into_iter().chain(self.finish()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn take(
        &mut self,
        sound: &Sound,
        utterance: Utterance,
        played: impl Fn() -> String,
    ) -> Option<Action> {
        match utterance.heard {
            Heard::Words(words) if sound.is_meant(&words, played) => {
                self.assurance = std::mem::take(&mut self.assurance).and(utterance.assurance);
                self.said.push(Some(words.clone()));
                // What it went on to say might have been "but".
                self.said.extend(utterance.cut_short.as_ref().map(|_| None));
                self.was_over_speech |= sound.is_over_speech;
                self.is_interrupted = true;
                return Some(Action::Yield { words, is_whole: utterance.cut_short.is_none() });
            }
            // A moment of that over speech is more likely what is left of its echo.
            Heard::Unclear if sound.is_sustained || !sound.is_over_speech => self.said.push(None),
            _ => {}
        }
        None
    }

    fn finish(&mut self) -> Option<Action> {
        if self.is_users() {
            return None;
        }
        let Self { said, was_over_speech, assurance, repeat_requests, .. } = std::mem::take(self);
        if said.iter().any(Option::is_some) {
            let words: Vec<&str> = said.iter().map(|it| it.as_deref().unwrap_or(UNCLEAR)).collect();
            return Some(Action::Answer { words: words.join(" "), was_over_speech, assurance });
        }
        self.repeat_requests = repeat_requests.saturating_add((!said.is_empty()).into());
        (!said.is_empty() && self.repeat_requests <= MOST_REPEAT_REQUESTS)
            .then_some(Action::AskAgain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Event::{Began, Ended, Sustained};

    fn heard(heard: Heard) -> Event {
        Event::Recognized(heard.into())
    }

    fn words(words: &str) -> Event {
        heard(Heard::Words(words.into()))
    }

    fn actions(turns: &mut Turns, is_sounding: bool, events: &[Event]) -> Vec<Action> {
        events
            .iter()
            .flat_map(|event| turns.hear(event.clone(), is_sounding, || "I will go on.".into()))
            .collect()
    }

    fn answer(words: &str, was_over_speech: bool) -> Action {
        Action::Answer { words: words.into(), was_over_speech, assurance: Assurance::default() }
    }

    #[test]
    fn a_false_interruption_pauses_and_then_lets_the_reply_go_on() {
        for nothing in [heard(Heard::Noise), words("Mm-hmm."), words("I will go")] {
            let mut turns = Turns::default();
            assert_eq!(actions(&mut turns, true, &[Began, Sustained, Ended]), [Action::Pause]);
            assert!(!turns.may_speak(true));
            assert_eq!(actions(&mut turns, false, &[nothing]), []);
            assert!(turns.may_speak(false));
        }
    }

    #[test]
    fn a_short_word_does_not_pause_the_reply_and_is_not_lost() {
        let mut turns = Turns::default();
        assert_eq!(actions(&mut turns, true, &[Began, Ended]), []);
        assert!(turns.may_speak(true) && !turns.may_speak(false));
        let yielded = Action::Yield { words: "Stop.".into(), is_whole: true };
        assert_eq!(actions(&mut turns, true, &[words("Stop.")]), [yielded, answer("Stop.", true)]);
    }

    #[test]
    fn a_scrap_of_echo_that_passes_for_a_word_ends_nothing() {
        assert_eq!(actions(&mut Turns::default(), true, &[Began, Ended, words("Bye.")]), []);
    }

    #[test]
    fn a_user_who_goes_on_is_answered_once_and_what_was_unclear_is_not_left_out() {
        let events = [Began, Ended, Began, words("Yes,"), Ended, heard(Heard::Unclear)];
        let made = actions(&mut Turns::default(), false, &events);
        assert_eq!(made[1..], [answer("Yes, (unclear words)", false)]);
    }

    #[test]
    fn unclear_speech_is_asked_for_again_but_not_for_ever() {
        let (mut turns, mumble) = (Turns::default(), [Began, Ended, heard(Heard::Unclear)]);
        assert_eq!(actions(&mut turns, true, &mumble), []);
        let asked = [(); 5].map(|()| actions(&mut turns, false, &mumble) == [Action::AskAgain]);
        assert_eq!(asked, [true, true, true, false, false]);
        actions(&mut turns, false, &[Began, Ended, words("Hello")]);
        assert_eq!(actions(&mut turns, false, &mumble), [Action::AskAgain]);
    }
}
