//! Whose voice it is.

use std::sync::LazyLock;

use serde_json::json;
use vox_voices::{Comparison, ENROLMENT_TEXT, Error, RATE, Verdict, Voiceprint};

use crate::EMBEDDER;
use crate::sounds::{MAN, WOMAN, speech, spoken};

const PHRASE: &str = "Please delete the old build folder and start the whole migration again.";

static OWNER: LazyLock<Voiceprint> =
    LazyLock::new(|| enrol(&spoken(MAN, ENROLMENT_TEXT)).expect("the text is long enough"));

fn enrol(recording: &[i16]) -> Result<Voiceprint, Error> {
    Voiceprint::enrol(&EMBEDDER, &speech(recording))
}

fn compare(recording: &[i16]) -> Comparison {
    OWNER.compare(&EMBEDDER, &speech(recording)).expect("CAM++ runs")
}

#[test]
fn the_owner_is_known() {
    for text in ["Yes", "Go ahead", PHRASE] {
        let found = compare(&spoken(MAN, text));
        assert_eq!(found.verdict, Verdict::Owner, "{text}: {found:?}");
    }
}

#[test]
fn another_voice_is_not_the_owner() {
    for text in ["Yes", "Go ahead", PHRASE] {
        let found = compare(&spoken(WOMAN, text));
        assert_ne!(found.verdict, Verdict::Owner, "{text}: {found:?}");
    }
}

#[test]
fn no_speech_is_doubtful() {
    for recording in [&[][..], &[0; RATE]] {
        assert_eq!(compare(recording), Comparison { verdict: Verdict::Doubtful, score: None });
    }
    assert!(matches!(EMBEDDER.embed(&[]), Err(Error::TooLittleSpeech { .. })));
}

#[test]
fn pauses_do_not_count_towards_enrolment() {
    let recording = [spoken(MAN, PHRASE), vec![0; 8 * RATE]].concat();
    assert!(matches!(enrol(&recording), Err(Error::TooLittleSpeech { .. })));
}

#[test]
fn two_people_cannot_enrol_as_one() {
    let recording = [spoken(MAN, PHRASE), spoken(WOMAN, PHRASE), spoken(WOMAN, PHRASE)].concat();
    let outcome = enrol(&recording);
    assert!(matches!(outcome, Err(Error::MixedVoices)), "{outcome:?}");
}

#[test]
fn a_voiceprint_is_stored_whole_and_never_logged() {
    let stored = serde_json::to_string(&*OWNER).unwrap();
    assert_eq!(serde_json::from_str::<Voiceprint>(&stored).unwrap(), *OWNER);
    assert!(!format!("{:?}", *OWNER).contains(|it: char| it.is_ascii_digit()));
}

#[test]
fn a_damaged_voiceprint_is_refused() {
    for values in [vec![], vec![1.0; 191], vec![0.0; 192], vec![1e38; 192], vec![f64::NAN; 192]] {
        assert!(serde_json::from_value::<Voiceprint>(json!({ "embedding": values })).is_err());
    }
}
