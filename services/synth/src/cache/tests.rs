use std::time::Duration;

use super::*;
use crate::provider::Profile;

fn cache(config: &str) -> (Cache, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    fs_err::write(home.path().join("config.toml"), config).unwrap();
    (Cache::new(&Home::at(home.path().into())), home)
}

fn key(model: &str, spoken: &str) -> Key {
    let [name, language, settings] = Default::default();
    Key::new(&Profile { provider: "local", name, language, model: model.into(), settings }, spoken)
}

fn speech(samples: usize) -> Vec<Chunk> {
    vec![Chunk::new(&vec![5; samples], 8_000, 2), Chunk::new(&[6], 16_000, 9)]
}

#[test]
fn a_piece_comes_back_whole_from_a_private_file() {
    let (cache, _home) = cache("");
    cache.put(&key("m", "a"), &speech(9), || true);
    assert_eq!(cache.get(&key("m", "a")), Some(speech(9)));
    let file = cache.folder().join(key("m", "a").file_name());
    assert_eq!(vox_platform::fs::mode(&file).unwrap(), 0o600);
}

#[test]
fn any_damage_is_a_miss() {
    let key = key("m", "a");
    let whole = format::encode(&key, &speech(3));
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        assert_eq!(format::decode(&key, flipped.into()), None);
        assert_eq!(format::decode(&key, whole[..at].to_vec().into()), None);
    }
}

#[test]
fn the_least_recently_used_goes_first() {
    let (cache, _home) = cache("cache_mb = 1");
    let [a, b, c] = ["a", "b", "c"].map(|spoken| key("m", spoken));
    for (key, seconds) in [(&a, 1), (&b, 2)] {
        cache.put(key, &speech(200_000), || true);
        let file = std::fs::File::open(cache.folder().join(key.file_name())).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }
    cache.get(&a).unwrap();
    cache.put(&c, &speech(200_000), || true);
    assert_eq!([a, b, c].map(|key| cache.get(&key).is_some()), [true, false, true]);
}

#[test]
fn a_size_of_zero_keeps_nothing() {
    let (cache, _home) = cache("cache_mb = 0");
    cache.put(&key("m", "a"), &speech(9), || true);
    assert_eq!(cache.status().0.entries, 0);
}

#[test]
fn one_model_can_be_forgotten_and_what_is_unfit_is_not_kept() {
    let (cache, _home) = cache("");
    let keys = [key("bad", "a"), key("good", "a"), key("bad", "b")];
    cache.put(&keys[0], &speech(9), || true);
    cache.put(&keys[1], &speech(9), || true);
    cache.forget("local", "bad");
    cache.put(&keys[2], &speech(9), || false);
    assert_eq!(keys.map(|key| cache.get(&key).is_some()), [false, true, false]);
}

#[test]
fn old_files_are_not_counted_but_are_cleared() {
    let (cache, _home) = cache("");
    cache.put(&key("m", "a"), &speech(9), || true);
    fs_err::write(cache.folder().join("old.mp3"), "x").unwrap();
    fs_err::write(cache.folder().join("notes.txt"), "x").unwrap();
    assert_eq!(cache.status().0.entries, 1);
    assert_eq!(cache.clear().unwrap().entries, 2);
    assert_eq!(fs_err::read_dir(cache.folder()).unwrap().count(), 1);
}
