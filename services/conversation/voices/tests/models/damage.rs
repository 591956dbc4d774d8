//! Model files that are missing, damaged or of the wrong kind.

use std::fs;
use std::path::Path;

use vox_voices::{Embedder, Error, Silero};

use crate::{SILERO_FILE, SPEAKER_FILE, file};

fn assert_refuses_bad_files<T>(load: fn(&Path) -> Result<T, Error>, own: &str, other: &str) {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("model.onnx");
    assert!(matches!(load(&path), Err(Error::Unreadable { .. })));

    let read = |variable| fs::read(file(variable)).expect("a model");
    let whole = read(own);
    let cases = [
        ("empty", Vec::new()),
        ("a web page", b"<html>Not found</html>".into()),
        ("cut short", whole[..whole.len() / 2].into()),
        ("another model", read(other)),
    ];
    for (name, bytes) in cases {
        fs::write(&path, bytes).expect("room for the file");
        assert!(matches!(load(&path), Err(Error::Damaged { .. })), "{name}");
    }
}

#[test]
fn silero_refuses_bad_files() {
    assert_refuses_bad_files(Silero::load, SILERO_FILE, SPEAKER_FILE);
}

#[test]
fn the_embedder_refuses_bad_files() {
    assert_refuses_bad_files(Embedder::load, SPEAKER_FILE, SILERO_FILE);
}

#[test]
fn weights_that_are_not_numbers_are_found_on_loading() {
    let mut bytes = fs::read(file(SPEAKER_FILE)).unwrap();
    // These lie in the last layer's weights.
    let end = bytes.len() - 100_000;
    bytes[end - 64..end].fill(0xff);
    let damaged = tempfile::NamedTempFile::new().unwrap();
    fs::write(&damaged, bytes).unwrap();
    let error = Embedder::load(damaged.path()).err().unwrap();
    assert!(error.to_string().contains("not a number"), "{error}");
}
