mod fake_hub;
mod folder;
mod pulling;
mod recognizers;

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{CatalogEntry, HubFolder, Kind, ModelFile};

const COMMIT: &str = "c0ffee";
/// Its bytes differ, so that a piece in the wrong place shows.
static MODEL: &[u8] = &{
    let (mut bytes, mut at) = ([0; 100_000], 0);
    while at < bytes.len() {
        bytes[at] = (at % 251) as u8;
        at += 1;
    }
    bytes
};
const CONFIG: &[u8] = br#"{"language": {"code": "en_US"}}"#;

/// An entry whose files are `MODEL` and `CONFIG`.
fn tiny_entry() -> &'static CatalogEntry {
    let pin = |name, content: &[u8]| ModelFile {
        name,
        hub_folder: HubFolder { repository: "voices", commit: COMMIT, path: "" },
        size_bytes: content.len() as u64,
        checksum: hex::encode(Sha256::digest(content)).leak(),
    };
    Box::leak(Box::new(CatalogEntry {
        name: "tiny",
        kind: Kind::Voice,
        description: "",
        language: "en_US",
        default: false,
        files: vec![pin("tiny.onnx", MODEL), pin("tiny.onnx.json", CONFIG)].leak(),
    }))
}

/// The names in a folder, sorted, less the lock files.
fn listing(dir: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(dir)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| !name.ends_with(".lock"))
        .collect();
    names.sort();
    names
}

#[test]
fn the_settings_know_every_recognition_model() {
    let names = crate::catalog_of(crate::Kind::Recognizer).map(|entry| entry.name);
    assert_eq!(Vec::from_iter(names), vox_settings::RECOGNITION_MODELS);
}
