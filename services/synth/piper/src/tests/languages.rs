use super::*;

fn speaking(language: &str) -> VoiceCopy {
    VoiceCopy::new(|json| json["espeak"]["voice"] = language.into())
}

fn phonemes(language: &str, text: &str) -> String {
    let copy = speaking(language);
    let voice = copy.load().unwrap();
    voice.phonemizer.phonemize(text, '.').unwrap()
}

#[test]
fn english_follows_the_declared_accent_and_keeps_its_clause_marks() {
    assert_eq!(phonemes("en", "Fast, or far?"), "fˈast, ɔː fˈɑː?");
    assert_eq!(phonemes("en-us", "Fast, or far?"), "fˈæst, ɔːɹ fˈɑːɹ?");
    assert_eq!(phonemes("en", "Fast — \"far\""), "fˈast, fˈɑː.");
}

#[test]
fn text_cannot_give_phonemes_or_markers_directly() {
    assert_eq!(phonemes("en", "[[fast]] snake_case"), phonemes("en", "fast snake case"));
    let symbols = &ljspeech().symbols;
    assert_eq!(symbols.sequence("a_^$b").ids, [1, 0, 14, 0, 15, 0, 2]);
}

#[test]
fn german_goes_to_the_system_program_and_keeps_its_clause_marks() {
    assert_eq!(phonemes("de", "Ja, ich weiß!"), "jˈɑː, ɪç vˈaɪs!");
    assert!(!phonemes("de", "--version").contains("eSpeak"));
    // Here the program sees one clause, and we see two.
    assert!(phonemes("de", "Nimm usw. das, ja?").ends_with(", jˈɑː?"));
    assert!(!phonemes("ru", "Да, build").contains('('));
}

#[test]
fn a_real_model_speaks_the_language_that_its_configuration_declares() {
    let mut copy = speaking("de");
    copy.model = model_file(LJSPEECH, "onnx");
    let german = samples(&copy.load().unwrap(), "Ich weiß.", &REPEATABLE);
    assert!(peak(&german) > 8_000);
    assert_ne!(german, samples(ljspeech(), "Ich weiß.", &REPEATABLE));
}

#[test]
fn an_unknown_language_is_refused_at_load() {
    let error = speaking("zzz").load().err().unwrap();
    assert!(matches!(error, Error::Phonemizer { .. }), "{error}");
}

#[test]
fn a_voice_reads_the_script_of_its_language() {
    let only_russian = |language: &str, _: &str| language == "ru";
    assert!(!ljspeech().can_read("Сборка прошла", only_russian));
    assert!(speaking("ru").load().unwrap().can_read("Сборка прошла", only_russian));
}

#[test]
fn a_text_voice_is_given_letters() {
    let copy = VoiceCopy::new(|json| {
        json["phoneme_type"] = "text".into();
        json["espeak"] = Value::Null;
        json["phoneme_map"] = serde_json::json!({"я": ["и", "а"]});
        json["phoneme_id_map"] = serde_json::json!({
            "_": [0], "^": [1], "$": [2], ".": [4], "а": [5], "и": [6], "\u{306}": [7],
        });
    });
    let voice = copy.load().unwrap();
    let letters = voice.phonemizer.phonemize("Айя", '.').unwrap();
    let ids = voice.symbols.sequence(&letters).ids;
    assert_eq!(ids, [1, 0, 5, 0, 6, 0, 7, 0, 6, 0, 5, 0, 4, 0, 2]);
    assert!(voice.can_read("Айя", |_, _| false) && !voice.can_read("Hello", |_, _| true));
    assert!(peak(&samples(&voice, "Айя", &REPEATABLE)) > 0);
}

#[test]
fn vowels_that_the_voice_takes_as_one_get_one_id() {
    let copy = VoiceCopy::new(|json| {
        json["vowel_clusters"] = serde_json::json!([["a", "ɪ"], ["a", "ɪ", "ə"], []]);
        (json["phoneme_id_map"]["aɪ"], json["phoneme_id_map"]["aɪə"]) =
            ([161].into(), [162].into());
    });
    let ids = copy.load().unwrap().symbols.sequence("aaɪbaɪə").ids;
    assert_eq!(ids, [1, 0, 14, 0, 161, 0, 15, 0, 162, 0, 2]);
}
