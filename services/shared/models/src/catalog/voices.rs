//! The Piper voices. Their training data, LJ Speech and LibriVox, is in the public domain.

use super::{CatalogEntry, HubFolder, Kind, ModelFile};

const LJSPEECH: HubFolder = folder("en/en_US/ljspeech/medium/");
const JOHN: HubFolder = folder("en/en_US/john/medium/");
const CORI: HubFolder = folder("en/en_GB/cori/high/");

const fn folder(path: &'static str) -> HubFolder {
    let commit = "787e2bde51f316fdd6727dbe37b765f37c766413";
    HubFolder { repository: "rhasspy/piper-voices", commit, path }
}

pub(super) static VOICES: [CatalogEntry; 3] = [
    CatalogEntry {
        name: "ljspeech",
        kind: Kind::Voice,
        description: "US English, female",
        language: "en_US",
        default: true,
        files: &[
            ModelFile {
                name: "en_US-ljspeech-medium.onnx",
                hub_folder: LJSPEECH,
                size_bytes: 63_531_379,
                sha256: "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
            },
            ModelFile {
                name: "en_US-ljspeech-medium.onnx.json",
                hub_folder: LJSPEECH,
                size_bytes: 4_972,
                sha256: "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
            },
        ],
    },
    CatalogEntry {
        name: "john",
        kind: Kind::Voice,
        description: "US English, male",
        language: "en_US",
        default: false,
        files: &[
            ModelFile {
                name: "en_US-john-medium.onnx",
                hub_folder: JOHN,
                size_bytes: 63_531_379,
                sha256: "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
            },
            ModelFile {
                name: "en_US-john-medium.onnx.json",
                hub_folder: JOHN,
                size_bytes: 4_965,
                sha256: "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
            },
        ],
    },
    CatalogEntry {
        name: "cori",
        kind: Kind::Voice,
        description: "British English, female; high quality, but slow: needs a fast processor",
        language: "en_GB",
        default: false,
        files: &[
            ModelFile {
                name: "en_GB-cori-high.onnx",
                hub_folder: CORI,
                size_bytes: 114_219_352,
                sha256: "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
            },
            ModelFile {
                name: "en_GB-cori-high.onnx.json",
                hub_folder: CORI,
                size_bytes: 4_963,
                sha256: "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec",
            },
        ],
    },
];
