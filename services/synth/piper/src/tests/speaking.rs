use super::*;

const MILLISECOND: usize = 22;

#[test]
fn progress_moves_word_by_word_to_the_end() {
    let sentence = "Café builds passed, all 42 of them.";
    let chunks = chunks(ljspeech(), sentence, &REPEATABLE);
    let mut said: Vec<_> = chunks.iter().map(|it| &sentence[..it.spoken_bytes]).collect();
    said.dedup();
    assert_eq!(
        said,
        [
            "",
            "Café",
            "Café builds",
            "Café builds passed,",
            "Café builds passed, all",
            "Café builds passed, all 42",
            "Café builds passed, all 42 of",
            sentence
        ]
    );
    assert!(chunks.iter().all(|chunk| !chunk.samples.is_empty()));
}

#[test]
fn a_sentence_starts_at_once_is_loud_enough_and_ends_in_a_pause() {
    let scratch = tempfile::tempdir().unwrap();
    for voice in [ljspeech(), &load(JOHN, scratch.path())] {
        let samples = samples(voice, "The build passed.", &REPEATABLE);
        assert!(peak(&samples[..15 * MILLISECOND]) > 250);
        assert!((8_000..i16::MAX).contains(&peak(&samples)));
        let pause = samples.iter().rev().position(|sample| sample.abs() > 300);
        assert!((240..400).contains(&(pause.unwrap() / MILLISECOND)));
    }
}

#[test]
fn pace_sets_the_length_and_liveliness_the_variation() {
    let say = |pace, liveliness| {
        let style = Style { pace, liveliness, speaker: None };
        samples(ljspeech(), "All done.", &style)
    };
    let natural = say(1.0, 0.0);
    assert!(say(1.5, 0.0).len() < natural.len() * 9 / 10);
    assert_eq!(say(f32::NAN, -3.0), natural);
    assert_ne!(say(1.0, 1.0), say(1.0, 1.0));
}

#[test]
fn a_long_sentence_begins_with_only_its_first_clause() {
    let clause = "The build passed,";
    let long = format!("{clause} {}", "then more words follow ".repeat(12));
    let first_chunk = |text| ljspeech().speak(text, &REPEATABLE).unwrap().next().unwrap();
    assert_eq!(first_chunk(&long).unwrap(), first_chunk(clause).unwrap());
}

#[test]
fn any_text_ends_with_all_of_it_spoken() {
    let copy = VoiceCopy::new(|_| {});
    let voice = copy.load().unwrap();
    let long = ["one, two and three ", "x", "語", "9", ". ", " "].map(|text| text.repeat(300));
    let odd = ["", "...", "_^$", "[[", "a\0b\u{1}9S", "🎉", " é\u{301} ", "—，"];
    for sentence in long.iter().map(String::as_str).chain(odd) {
        let chunks = chunks(&voice, sentence, &REPEATABLE);
        let offsets: Vec<_> = chunks.iter().map(|chunk| chunk.spoken_bytes).collect();
        assert!(offsets.is_sorted(), "{sentence:?}");
        assert!(offsets.iter().all(|&at| sentence.is_char_boundary(at)));
        assert_eq!(offsets.last(), Some(&sentence.len()), "{sentence:?}");
    }
}

#[test]
fn threads_can_share_a_voice() {
    let say = || samples(ljspeech(), "Done.", &REPEATABLE);
    let alone = say();
    std::thread::scope(|scope| {
        for thread in [scope.spawn(say), scope.spawn(say)] {
            assert_eq!(thread.join().unwrap(), alone);
        }
    });
}

#[test]
fn the_chosen_speaker_reaches_the_model() {
    let copy = VoiceCopy::new(|json| {
        json["num_speakers"] = 3.into();
    });
    let voice = copy.load().unwrap();

    let style = |speaker| Style { speaker, ..REPEATABLE };
    let say = |speaker| samples(&voice, "Hello.", &style(speaker));
    assert_eq!(say(None), say(Some(0)));
    assert_ne!(say(Some(2)), say(Some(0)));
    let refusal = voice.speak("Hello.", &style(Some(3))).err();
    assert!(matches!(refusal, Some(Error::UnknownSpeaker { last: 2, .. })));
}

#[test]
fn the_configuration_may_name_the_default_speaker() {
    let copy = VoiceCopy::new(|json| {
        (json["num_speakers"], json["default_speaker_id"]) = (3.into(), 2.into());
    });
    let voice = copy.load().unwrap();
    let say = |speaker| samples(&voice, "Hello.", &Style { speaker, ..REPEATABLE });
    assert_eq!(say(None), say(Some(2)));
}
