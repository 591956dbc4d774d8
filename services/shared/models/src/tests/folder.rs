use tempfile::tempdir;

use super::*;
use crate::partial::Lock;
use crate::{Error, Store, catalog, find};

fn add_voice(dir: &Path, stem: &str, config: &str) {
    let model = dir.join(format!("{stem}.onnx"));
    fs::create_dir_all(model.parent().unwrap()).unwrap();
    fs::write(&model, "weights").unwrap();
    fs::write(dir.join(format!("{stem}.onnx.json")), config).unwrap();
}

#[test]
fn the_catalog_is_searched_by_short_name_or_stem_in_any_case() {
    let defaults = catalog().filter(|entry| entry.default);
    assert_eq!(
        defaults.map(|entry| entry.name).collect::<Vec<_>>(),
        ["ljspeech", "whisper-base.en"]
    );
    assert_eq!(find("JOHN").unwrap().name, "john");
    assert_eq!(find("en_gb-cori-high").unwrap().name, "cori");
    assert_eq!(find("joh"), None);
}

#[test]
fn the_pinned_hashes_match_the_real_models() {
    let folder = std::env::var_os("VOX_TEST_MODELS")
        .expect("set VOX_TEST_MODELS to the folder that tests/run.sh fills");
    let store = Store::new(folder.into());
    for name in ["ljspeech", "john", "whisper-base.en", "whisper-tiny"] {
        assert!(store.is_present(find(name).unwrap()));
        store.verify(find(name).unwrap()).unwrap();
    }
}

#[test]
fn voices_are_found_at_any_depth_once_each() {
    let dir = tempdir().unwrap();
    let root = dir.path();
    add_voice(root, "en/us/en_US-john-medium", "damaged");
    add_voice(root, "mine.v2", "\u{feff}{\"language\": {\"code\": \"de_DE\"}}");
    add_voice(root, "a/mine.v2", "{}");
    add_voice(root, "a/old", r#"{"espeak": {"voice": "fr"}}"#);
    add_voice(root, ".trash/gone", "{}");
    fs::write(root.join("lonely.onnx"), "").unwrap();
    vox_platform::fs::symlink(root, root.join("loop")).unwrap();

    let voices = Store::new(root.to_owned()).voices();
    let found: Vec<_> = voices.iter().map(|it| (&*it.name, &*it.language, it.catalog)).collect();
    assert_eq!(
        found,
        [("john", "en_US", find("john")), ("mine.v2", "de_DE", None), ("old", "fr", None)]
    );
    assert_eq!(voices[2].config, root.join("a/old.onnx.json"));
    assert_eq!(Store::new(root.join("absent")).voices(), []);
}

#[test]
fn a_catalog_voice_in_a_subfolder_is_checked_there() {
    let dir = tempdir().unwrap();
    add_voice(dir.path(), "en/en_US-john-medium", "{}");
    let result = Store::new(dir.path().to_owned()).verify(find("john").unwrap());
    let model = dir.path().join("en/en_US-john-medium.onnx");
    assert!(matches!(result, Err(Error::Damaged { path, .. }) if path == model));
}

#[test]
fn remove_takes_bare_names_and_deletes_only_that_voice() {
    let dir = tempdir().unwrap();
    let root = dir.path().join("models");
    for stem in ["en_US-john-medium", "Mine", "kept", "../outside"] {
        add_voice(&root, stem, "{}");
    }
    let store = Store::new(root.clone());
    for name in ["../outside", "..", "", "a/b"] {
        assert!(matches!(store.remove(name), Err(Error::InvalidName { .. })));
    }
    let download = Lock::try_take(&root, find("john").unwrap()).unwrap();
    assert!(matches!(store.remove("john"), Err(Error::Busy { .. })));
    drop(download);

    store.remove("john").unwrap();
    store.remove("mine").unwrap();
    assert!(matches!(store.remove("john"), Err(Error::NotInstalled { .. })));
    assert_eq!(listing(&root), ["kept.onnx", "kept.onnx.json"]);
    assert!(dir.path().join("outside.onnx").exists());
}
