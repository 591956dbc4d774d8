use super::*;
use crate::journal::Delivery::{Cut, Dropped, Heard};

/// Each character takes a tenth of a second.
const TENTH: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Call {
    turns: Turns,
    replies: Replies,
    end: Duration,
    is_untimed: bool,
}

impl Call {
    fn audio(&mut self, id: u64, words: &str) -> bool {
        let count = words.chars().count();
        let timing = Alignment {
            chars: words.chars().map(String::from).collect(),
            char_start_times_ms: (0..count).map(|at| at as f64 * 100.0).collect(),
            char_durations_ms: vec![100.0; count],
        };
        let is_taken =
            self.turns.audio(&mut self.replies, id, (!self.is_untimed).then_some(timing));
        if let Some(reply) = self.replies.open().filter(|it| is_taken && !it.is_stopped) {
            let start = self.end;
            self.end += TENTH * count as u32;
            reply.add_audio(start..self.end);
        }
        is_taken
    }

    fn words(&mut self, id: u64, words: &str) {
        self.turns.response(&mut self.replies, Some(id), words);
    }

    fn interrupt(&mut self, id: u64, tenths: u32) {
        self.turns.interruption(&mut self.replies, id);
        self.replies.stop(TENTH * tenths, None);
    }

    fn play_out(&mut self) {
        self.replies.hear(self.end);
        close(&mut self.replies);
    }
}

#[test]
fn words_may_come_before_amid_or_after_their_audio() {
    for place in 0..3 {
        let mut call = Call::default();
        for (at, piece) in ["One two ", "three.", ""].into_iter().enumerate() {
            if at == place {
                call.words(1, "One two three.");
            }
            call.audio(1, piece);
        }
        call.play_out();
        call.replies.assert_are(&[("One two three.", true, Heard, "One two three.")]);
    }
}

#[test]
fn only_audio_with_a_lesser_id_than_the_interruption_is_dropped() {
    let mut call = Call::default();
    call.words(4, "One two three.");
    call.audio(4, "One two ");
    call.interrupt(5, 6);
    assert!(!call.audio(4, "three.") && call.audio(5, "Yes?"));
    call.words(5, "Yes?");
    call.play_out();
    call.replies.assert_are(&[("One two three.", true, Cut, "One"), ("Yes?", true, Heard, "Yes?")]);
}

#[test]
fn a_reply_that_is_cut_before_its_words_come_is_a_fragment_unless_they_do() {
    let mut call = Call::default();
    call.audio(1, "One two ");
    call.interrupt(2, 8);
    call.replies.assert_are(&[("One two", false, Cut, "One two")]);
    call.words(1, "One two three.");
    call.replies.assert_are(&[("One two three.", true, Cut, "One two")]);
}

#[test]
fn an_interruption_after_the_last_word_cuts_nothing() {
    let mut call = Call::default();
    call.audio(1, "Done.");
    call.words(1, "Done.");
    call.interrupt(2, 5);
    call.replies.assert_are(&[("Done.", true, Heard, "Done.")]);
}

#[test]
fn a_reply_whose_audio_stops_halfway_was_not_heard() {
    let mut call = Call::default();
    call.words(1, "One two three four.");
    call.audio(1, "One two ");
    call.words(2, "Never voiced.");
    call.play_out();
    call.replies.assert_are(&[
        ("One two three four.", true, Cut, "One two"),
        ("Never voiced.", true, Dropped, ""),
    ]);
}

#[test]
fn the_message_after_a_tool_is_a_reply_of_its_own_once_the_first_is_over() {
    let mut call = Call::default();
    for words in ["Let me look.", "Found it."] {
        call.audio(1, words);
        call.words(1, words);
        call.play_out();
    }
    call.replies.assert_are(&[
        ("Let me look.", true, Heard, "Let me look."),
        ("Found it.", true, Heard, "Found it."),
    ]);
}

#[test]
fn a_correction_lessens_an_estimate_but_not_what_was_timed() {
    for (is_untimed, heard) in [(true, "Look. One"), (false, "Look. One two")] {
        let mut call = Call { is_untimed, ..Call::default() };
        for words in ["Look. ", "One two three."] {
            call.audio(1, words);
            call.words(1, words);
        }
        call.interrupt(2, 15);
        let [original_agent_response, corrected_agent_response] =
            ["One two three.", "One tw..."].map(Into::into);
        correct(
            &mut call.replies,
            &Correction { original_agent_response, corrected_agent_response },
        );
        call.replies.assert_are(&[("Look. One two three.", true, Cut, heard)]);
    }
}

#[test]
fn a_muted_reply_is_dropped_whole() {
    let mut call = Call::default();
    call.replies.is_muted = true;
    call.audio(1, "Shall ");
    call.replies.is_muted = false;
    call.audio(1, "I?");
    call.words(1, "Shall I?");
    call.play_out();
    call.replies.assert_are(&[("Shall I?", true, Dropped, "")]);
}

#[test]
fn fuzz_no_stream_of_events_has_more_heard_than_was_said() {
    use super::super::wire::Event;
    use crate::engine::cloud::Format;

    let timing = serde_json::json!({ "chars": ["H", "é", " ", "y"], "char_start_times_ms": [0, 80, 160, 200], "char_durations_ms": [80, 80, 40, 90] });
    let samples = serde_json::json!([
        { "type": "conversation_initiation_metadata", "conversation_initiation_metadata_event": { "agent_output_audio_format": "pcm_16000" } },
        { "type": "audio", "audio_event": { "audio_base_64": "AAECAwQFBg==", "event_id": 1, "alignment": timing } },
        { "type": "audio", "audio_event": { "audio_base_64": "AAECAwQF", "event_id": 2 } },
        { "type": "agent_response", "agent_response_event": { "agent_response": "Hé you. More.", "event_id": 1 } },
        { "type": "agent_response_correction", "agent_response_correction_event": { "original_agent_response": "Hé you. More.", "corrected_agent_response": "Hé..." } },
        { "type": "interruption", "interruption_event": { "event_id": 2 } },
        { "type": "agent_response_complete", "agent_response_complete_event": { "event_id": 2 } },
        { "type": "client_error", "error_event": { "message": "No credit." } },
    ]);
    vox_fuzz::check(vox_fuzz::events(serde_json::from_value(samples).unwrap()), |events| {
        let (Call { mut turns, mut replies, mut end, .. }, mut half) = (Call::default(), None);
        for event in events.into_iter().flat_map(Event::read) {
            match event {
                Event::Metadata(formats) => drop(formats.output()),
                Event::Audio(it) => {
                    let pcm = Format::Pcm(16_000).decode(&it.audio_base_64, &mut half);
                    assert!(pcm.unwrap_or_default().len().is_multiple_of(2));
                    if turns.audio(&mut replies, it.event_id, it.alignment) {
                        replies.open().unwrap().add_audio(end..end + TENTH * 3);
                        end += TENTH * 3;
                    }
                }
                Event::Response(it) => {
                    turns.response(&mut replies, it.event_id, &it.agent_response)
                }
                Event::Correction(it) => correct(&mut replies, &it),
                Event::Complete(id) => complete(&mut replies, id),
                Event::Interruption(id) => {
                    turns.interruption(&mut replies, id);
                    replies.stop(end.saturating_sub(TENTH), None);
                }
                _ => {}
            }
            replies.hear(end.saturating_sub(TENTH));
            assert!(replies.all.iter().map(Reply::status).all(|it| it.text.starts_with(&it.heard)));
        }
    });
}
