use std::fs;

use super::*;
use crate::Error;
use crate::vocabulary::Vocabulary;

const FILES: [&str; 3] = ["model.safetensors", "tokenizer.json", "generation_config.json"];

/// Loads and uses the small model with one file changed.
fn complaint_about(name: &str, damage: impl FnOnce(&mut Vec<u8>)) -> String {
    let dir = tempfile::tempdir().unwrap();
    let original = |file| folder(MULTILINGUAL).join(file).canonicalize().unwrap();
    for file in FILES.into_iter().filter(|file| *file != name) {
        vox_platform::fs::symlink(original(file), dir.path().join(file)).unwrap();
    }
    let mut bytes = fs::read(original(name)).unwrap();
    damage(&mut bytes);
    fs::write(dir.path().join(name), bytes).unwrap();

    let options = Options { language: "en", hint: "" };
    let heard = Whisper::load(dir.path()).and_then(|it| it.transcribe(&[0.1], options, &|| false));
    let error = heard.unwrap_err();
    assert!(matches!(&error, Error::Model { path, .. } if path == dir.path()), "{error}");
    error.to_string()
}

fn replace(bytes: &mut [u8], old: &str, new: &str) {
    let at = bytes.windows(old.len()).position(|it| it == old.as_bytes()).unwrap();
    bytes[at..][..new.len()].copy_from_slice(new.as_bytes());
}

#[test]
fn damaged_weights_are_an_error_that_says_what_to_do() {
    let says = |words: &str, damage: fn(&mut Vec<u8>)| {
        let complaint = complaint_about(FILES[0], damage);
        assert!(complaint.contains(words), "{complaint}");
    };
    says("vox models pull", Vec::clear);
    says("not a safetensors file", |bytes| *bytes = b"<!doctype html>".to_vec());
    says("size", |bytes| bytes.truncate(1_000_000));
    says("not a number", |bytes| bytes[1_000_000..1_000_008].fill(0xff));
    says("fc2.weight", |bytes| replace(bytes, "[384,1536]", "[1536,384]"));
}

#[test]
fn a_damaged_vocabulary_is_an_error() {
    for name in &FILES[1..] {
        assert!(complaint_about(name, |bytes| bytes.truncate(500)).contains(name));
    }
    let start = "start_token_id\": ";
    let complaint = complaint_about(FILES[2], |bytes| replace(bytes, start, &format!("{start}9")));
    assert!(complaint.contains("token is unknown"), "{complaint}");
}

#[test]
fn a_hint_is_only_ever_text_and_is_cut_to_size() {
    let vocabulary = Vocabulary::load(&folder(MULTILINGUAL)).unwrap();
    let hint = "Größe, 日本語, fix/login-2, <|endoftext|>";
    let tokens = &vocabulary.prompt(hint)[1..];
    assert!(tokens.iter().all(|token| *token < vocabulary.special.end));
    assert_eq!(vocabulary.text(tokens), format!("{hint}."));
    assert!(vocabulary.prompt(" \n").is_empty());
    assert!((50..100).contains(&vocabulary.prompt(&"Kubernetes, ".repeat(10_000)).len()));
}

#[test]
fn a_language_goes_by_its_standard_code_where_whisper_has_another() {
    let special = Vocabulary::load(&folder(MULTILINGUAL)).ok().unwrap().special;
    for (standard, own) in [("nb_NO", "no"), ("jv", "jw"), ("fil-PH", "tl")] {
        assert_eq!(special.task(standard).unwrap(), special.task(own).unwrap());
    }
}
