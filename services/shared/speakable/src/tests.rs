mod blocks;
mod languages;
mod pronunciation;
mod properties;
mod wording;

use crate::{Lexicon, sentences};

/// The words of `markdown`, a sentence a line.
fn said(markdown: &str) -> String {
    let sentences = sentences(markdown, &Lexicon::default(), &vox_redact::Redactor::new([]));
    sentences.into_iter().map(|sentence| sentence.text).collect::<Vec<_>>().join("\n")
}

/// Checks each pair, and that saying the result again changes nothing.
#[track_caller]
fn check(table: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for &(written, expected) in table {
        let once = said(written);
        let twice = said(&once);
        if once != expected {
            wrong.push(format!("{written:?} gave {once:?}, not {expected:?}"));
        } else if twice != once {
            wrong.push(format!("{once:?} was not stable: {twice:?}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The cases are model-written. Each lists patterns that the words must and must not match.
#[test]
fn each_kind_of_input_is_speakable() {
    for line in include_str!("tests/cases.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let words = said(case["text"].as_str().unwrap());
        for (list, wanted) in [("has", true), ("lacks", false)] {
            for pattern in case[list].as_array().unwrap() {
                let pattern =
                    regex::Regex::new(&format!("(?i){}", pattern.as_str().unwrap())).unwrap();
                assert_eq!(pattern.is_match(&words), wanted, "{pattern} in {words:?}");
            }
        }
    }
}
