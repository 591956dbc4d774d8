use super::*;
use crate::journal::Delivery::{Cut, Heard};

const WORD_MS: u32 = 300;

/// Words come as they are said, and the speaker plays `lag_ms` behind.
struct Call {
    turns: Turns,
    replies: Replies,
    start: Instant,
    ms: u32,
    lag_ms: u32,
    utterances: Vec<Utterance>,
}

fn time(ms: u32) -> Duration {
    Duration::from_millis(ms.into())
}

impl Call {
    fn new() -> Self {
        let (turns, replies, utterances) = Default::default();
        Self { turns, replies, start: Instant::now(), ms: 0, lag_ms: 0, utterances }
    }

    fn now(&self) -> Instant {
        self.start + time(self.ms)
    }

    fn wait(&mut self, ms: u32) {
        for _ in 0..ms / 50 {
            self.ms += 50;
            let (now, position) = (self.now(), time(self.ms.saturating_sub(self.lag_ms)));
            self.replies.hear(position);
            self.utterances.extend(self.turns.end_utterance_if_due(now));
            if self.turns.advance(&mut self.replies, now) {
                self.replies.stop(position, None);
            }
        }
    }

    fn words(&self, delta: &str) -> Words {
        Words { delta: delta.into(), start_ms: self.ms, end_ms: self.ms + WORD_MS }
    }

    fn user(&mut self, text: &str) {
        for word in text.split_inclusive(' ') {
            self.utterances.extend(self.turns.user_words(&self.words(word), self.now()));
            self.wait(WORD_MS);
        }
    }

    fn model(&mut self, text: &str) {
        for word in text.split_inclusive(' ') {
            let (words, now) = (self.words(word), self.now());
            self.turns.voice(&mut self.replies, now);
            self.replies.open().unwrap().add_audio(time(words.start_ms)..time(words.end_ms));
            self.turns.model_words(&mut self.replies, &words, now);
            self.wait(WORD_MS);
        }
    }
}

#[test]
fn a_short_pause_ends_neither_an_utterance_nor_a_reply() {
    let mut call = Call::new();
    call.user("Yes, ");
    call.wait(500);
    call.user("but not now.");
    call.model("All right. ");
    call.wait(1000);
    call.model("Later");
    call.wait(2000);
    assert_eq!(call.utterances, [Utterance { text: "Yes, but not now.".into(), start: time(0) }]);
    call.replies.assert_are(&[("All right. Later", true, Heard, "All right. Later")]);
}

#[test]
fn words_that_come_together_are_parted_by_their_times() {
    let (mut turns, now) = (Turns::default(), Instant::now());
    let words =
        |delta: &str, start_ms| Words { delta: delta.into(), start_ms, end_ms: start_ms + 200 };
    assert_eq!(turns.user_words(&words("One.", 0), now), None);
    assert_eq!(turns.user_words(&words(" Two.", 1200), now).unwrap().text, "One.");
    assert_eq!(turns.end_utterance(), Some(Utterance { text: "Two.".into(), start: time(1200) }));
}

#[test]
fn giving_way_in_mid_sentence_leaves_a_fragment_and_the_next_reply_is_its_own() {
    let mut call = Call::new();
    call.model("It retries when the");
    call.user("Wait, why?");
    call.model("It is flaky.");
    call.wait(2000);
    call.replies.assert_are(&[
        ("It retries when the", false, Cut, "It retries when the"),
        ("It is flaky.", true, Heard, "It is flaky."),
    ]);
}

#[test]
fn a_murmur_that_the_model_talks_through_cuts_nothing() {
    let mut call = Call::new();
    call.lag_ms = 2000;
    call.model("It retries ");
    call.turns.user_words(&call.words("Mm."), call.now());
    call.model("twice and then it fails.");
    call.wait(4000);
    call.replies.assert_are(&[(
        "It retries twice and then it fails.",
        true,
        Heard,
        "It retries twice and then it fails.",
    )]);
}

#[test]
fn a_long_queue_is_not_played_over_the_user() {
    let mut call = Call::new();
    call.lag_ms = 900;
    call.model("One two three four five.");
    call.user("Stop.");
    call.wait(2000);
    call.replies.assert_are(&[("One two three four five.", true, Cut, "One two")]);
}

#[test]
fn late_words_join_the_reply_whose_audio_they_were() {
    let mut call = Call::new();
    call.model("It is ");
    let late = call.words("done.");
    call.user("Good, thanks.");
    call.replies.assert_are(&[("It is", false, Cut, "It is")]);
    call.turns.model_words(&mut call.replies, &late, call.start + time(call.ms));
    call.replies.assert_are(&[("It is done.", true, Heard, "It is done.")]);
}

#[test]
fn a_reply_still_coming_when_the_call_ends_is_a_fragment() {
    let mut call = Call::new();
    call.model("First point.");
    call.turns.conclude(&mut call.replies, call.start + time(call.ms));
    call.replies.assert_are(&[("First point.", false, Cut, "First point.")]);
}

#[test]
fn fuzz_no_stream_of_events_has_more_heard_than_was_said() {
    use super::super::wire::Event;

    let samples = serde_json::json!([
        { "type": "session.output_audio.delta", "delta": "AAECAw==" },
        { "type": "session.input_transcript.delta", "delta": "Why is ", "start_ms": 900, "end_ms": 1300 },
        { "type": "session.output_transcript.delta", "delta": "Hé you. ", "start_ms": 400, "end_ms": 1000 },
        { "type": "session.output_transcript.delta", "delta": "More", "start_ms": 3000, "end_ms": 3200 },
        { "type": "session.closed", "reason": "expired" },
        { "type": "error", "error": { "code": "insufficient_quota", "message": "No credit." } },
    ]);
    vox_fuzz::check(vox_fuzz::events(serde_json::from_value(samples).unwrap()), |events| {
        let mut call = Call { lag_ms: 200, ..Call::new() };
        for event in events.into_iter().flat_map(Event::read) {
            let (now, ms) = (call.now(), call.ms);
            match event {
                Event::Audio { .. } => {
                    call.turns.voice(&mut call.replies, now);
                    call.replies.open().unwrap().add_audio(time(ms)..time(ms + WORD_MS));
                }
                Event::UserWords(words) => drop(call.turns.user_words(&words, now)),
                Event::ModelWords(words) => call.turns.model_words(&mut call.replies, &words, now),
                _ => call.wait(1500),
            }
            call.wait(WORD_MS);
            assert!(
                call.replies.all.iter().map(Reply::status).all(|it| it.text.starts_with(&it.heard))
            );
        }
    });
}
