use crate::search::length_before_loop;
use crate::{Transcript, Verdict};

#[test]
fn a_text_is_trusted_only_if_it_is_likely_speech_and_no_guess() {
    for (text, no_speech_probability, mean_log_probability, is_runaway, verdict) in [
        ("Yes.", 0.1, -0.4, false, Verdict::Speech),
        ("Yes.", 0.1, -1.2, false, Verdict::Unclear),
        ("The big The big", 0.1, -0.2, true, Verdict::Unclear),
        ("...", 0.1, -0.1, false, Verdict::NoSpeech),
        ("you", 0.9, -0.3, false, Verdict::NoSpeech),
        ("Thank you for watching.", 0.7, -0.8, false, Verdict::NoSpeech),
        ("Run the tests again.", 0.7, -0.2, false, Verdict::Speech),
    ] {
        let text = text.to_owned();
        let heard = Transcript { text, no_speech_probability, mean_log_probability, is_runaway };
        assert_eq!(heard.verdict(), verdict, "{heard:?}");
    }
}

#[test]
fn a_loop_is_cut_after_its_first_round_but_a_person_may_repeat_a_word() {
    let after_opening = |round: &[u32], times| [vec![90, 91], round.repeat(times)].concat();
    assert_eq!(length_before_loop(&after_opening(&[1, 2], 5), 1), None);
    assert_eq!(length_before_loop(&after_opening(&[1, 2], 20), 1), Some(4));
    let sentence: Vec<u32> = (1..=9).collect();
    assert_eq!(length_before_loop(&after_opening(&sentence, 2), 1), None);
    assert_eq!(length_before_loop(&after_opening(&sentence, 3), 1), Some(11));
    assert_eq!(length_before_loop(&after_opening(&sentence, 3), 8), None);
}
