//! The Piper voices. Their training data, LJ Speech and LibriVox, is in the public domain.

use super::{CatalogEntry, HubFolder, Kind, file};

const COMMIT: &str = "787e2bde51f316fdd6727dbe37b765f37c766413";

/// A voice's model and its config, each with its size and SHA-256.
macro_rules! files {
    ($path:literal, $stem:literal, $model:expr, $config:expr $(,)?) => {{
        const FOLDER: HubFolder =
            HubFolder { repository: "rhasspy/piper-voices", commit: COMMIT, path: $path };
        &[
            file(concat!($stem, ".onnx"), FOLDER, $model),
            file(concat!($stem, ".onnx.json"), FOLDER, $config),
        ]
    }};
}

pub(super) static VOICES: [CatalogEntry; 3] = [
    CatalogEntry {
        name: "ljspeech",
        kind: Kind::Voice,
        description: "US English, female",
        language: "en_US",
        default: true,
        files: files!(
            "en/en_US/ljspeech/medium/",
            "en_US-ljspeech-medium",
            (63_531_379, "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22"),
            (4_972, "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860"),
        ),
    },
    CatalogEntry {
        name: "john",
        kind: Kind::Voice,
        description: "US English, male",
        language: "en_US",
        default: false,
        files: files!(
            "en/en_US/john/medium/",
            "en_US-john-medium",
            (63_531_379, "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988"),
            (4_965, "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a"),
        ),
    },
    CatalogEntry {
        name: "cori",
        kind: Kind::Voice,
        description: "British English, female; high quality, but slow: needs a fast processor",
        language: "en_GB",
        default: false,
        files: files!(
            "en/en_GB/cori/high/",
            "en_GB-cori-high",
            (114_219_352, "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903"),
            (4_963, "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec"),
        ),
    },
];
