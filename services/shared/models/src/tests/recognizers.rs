use std::fs::File;

use tempfile::tempdir;
use vox_runtime::Reason;

use super::*;
use crate::{Store, find};

/// Files of the pinned sizes that take no space.
fn add_model(dir: &Path, name: &str) {
    fs::create_dir(dir.join(name)).unwrap();
    for file in find(name).unwrap().files {
        File::create(dir.join(name).join(file.name)).unwrap().set_len(file.size_bytes).unwrap();
    }
}

#[test]
fn the_language_chooses_the_model_unless_one_is_named() {
    let dir = tempdir().unwrap();
    let store = Store::new(dir.path().to_owned());
    for name in ["whisper-base.en", "whisper-base", "whisper-tiny"] {
        add_model(dir.path(), name);
    }
    for (name, language, chosen) in [
        (None, "en", "whisper-base.en"),
        (Some(" "), "EN-gb", "whisper-base.en"),
        (None, "de", "whisper-base"),
        (Some("Whisper-Tiny "), "en", "whisper-tiny"),
    ] {
        assert_eq!(store.recognizer(name, language).unwrap(), dir.path().join(chosen));
    }
    for name in ["john", "../whisper-tiny"] {
        assert_eq!(store.recognizer(Some(name), "en").unwrap_err().reason(), Reason::UnknownModel);
    }
}

#[test]
fn a_model_that_is_cut_short_or_removed_is_named_with_what_to_do() {
    let dir = tempdir().unwrap();
    let store = Store::new(dir.path().to_owned());
    add_model(dir.path(), "whisper-base.en");
    fs::write(dir.path().join("whisper-base.en/model.safetensors"), "").unwrap();
    assert_eq!(store.recognizer(None, "en").unwrap_err().reason(), Reason::ModelDamaged);

    store.remove("whisper-base.en").unwrap();
    assert!(listing(&dir.path().join("whisper-base.en")).is_empty());
    let fault = store.recognizer(None, "en").unwrap_err();
    assert_eq!(fault.reason(), Reason::ModelMissing);
    assert!(fault.to_string().contains("`vox models pull whisper-base.en`"), "{fault}");
}
