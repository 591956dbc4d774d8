use std::cell::Cell;
use std::sync::LazyLock;

use super::*;
use crate::{Error, MAX_SAMPLES, Verdict};

const HINT: &str = "shop, main, Kubernetes, rebase";
const PLAIN: Options = Options { language: "en", hint: "" };

static WHISPER: LazyLock<Whisper> = LazyLock::new(|| Whisper::load(&folder(ENGLISH)).unwrap());

fn spoken(samples: &[f32], hint: &str) -> String {
    let heard = hear(&WHISPER, samples, hint);
    assert_eq!(heard.verdict(), Verdict::Speech, "{heard:?}");
    heard.text
}

#[test]
fn human_speech_becomes_its_words_once_whatever_the_hint() {
    for hint in ["", HINT] {
        let text = spoken(&clip("amiable"), hint);
        assert_eq!(text.to_lowercase(), "he might even have been made amiable himself.");
    }
}

#[test]
fn speech_at_the_very_end_of_30_seconds_is_heard() {
    let mut samples = clip("young-man");
    samples.resize(MAX_SAMPLES - clip("amiable").len(), 0.0);
    samples.extend(clip("amiable"));
    let text = spoken(&samples, "");
    assert!(text.contains("young man") && text.contains("himself"), "{text}");

    samples.push(0.0);
    assert!(matches!(WHISPER.transcribe(&samples, PLAIN, &|| false), Err(Error::TooLong)));
}

#[test]
fn a_hint_changes_the_spelling() {
    // A hint only sways it, and processors round a close call differently.
    let cases = [
        ("young-man", "shop, YoungMan, Amiable", "YoungMan"),
        ("amiable", "shop, Amiabel", "Amiabel"),
        ("amiable", "shop, Ameable", "Ameable"),
    ];
    let texts = cases.map(|(name, hint, spelling)| (spoken(&clip(name), hint), spelling));
    assert!(texts.iter().any(|(text, spelling)| text.contains(spelling)), "{texts:?}");
}

#[test]
fn a_short_yes_does_not_become_the_hint() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut espeak = std::process::Command::new("espeak-ng");
    assert!(espeak.args(["-v", "en-us", "yes", "-w"]).arg(file.path()).status().unwrap().success());
    let text = spoken(&[vec![0.0; 4_000], samples_in(file.path())].concat(), HINT);
    assert_eq!(text, "Yes.");
}

#[test]
fn silence_hiss_and_a_click_are_not_words_nor_the_hint() {
    let mut random = fastrand::Rng::with_seed(1);
    let hiss: Vec<f32> = (0..32_000).map(|_| (random.f32() - 0.5) / 10.0).collect();
    let click = [&[0.0; 6_000][..], &[0.9, -0.9], &[0.0; 8_000]].concat();
    for samples in [&hiss[..], &click, &[0.0; 16_000], &[], &[f32::NAN, f32::INFINITY, 1e30]] {
        let heard = hear(&WHISPER, samples, HINT);
        assert_eq!(heard.verdict(), Verdict::NoSpeech, "{heard:?}");
        assert!(!heard.text.contains("shop"), "{heard:?}");
    }
}

#[test]
fn work_stops_at_the_first_check_after_it_is_cancelled() {
    // In the encoder, and then in the decoder.
    for last in [2, 9] {
        let checks = Cell::new(0);
        let is_cancelled = || checks.replace(checks.get() + 1) + 1 >= last;
        let heard = WHISPER.transcribe(&clip("amiable"), PLAIN, &is_cancelled);
        assert!(matches!(heard, Err(Error::Cancelled)));
        assert_eq!(checks.get(), last);
    }
}

#[test]
fn a_model_takes_only_the_languages_that_it_knows() {
    let many = Whisper::load(&folder(MULTILINGUAL)).unwrap();
    let hear_in = |whisper: &Whisper, language| {
        whisper.transcribe(&clip("young-man"), Options { language, hint: "" }, &|| false)
    };
    assert!(hear_in(&many, " EN-gb").unwrap().text.contains("young man"));
    assert!(matches!(hear_in(&many, "english"), Err(Error::Language { .. })));
    assert!(matches!(hear_in(&WHISPER, "de"), Err(Error::Language { .. })));
}
