//! The Whisper models, which are under Apache-2.0, and Parakeet, which is under CC-BY-4.0.

use super::{CatalogEntry, HubFolder, Kind, file};

/// The three files of one of OpenAI's repositories at a commit, each with its size and SHA-256.
macro_rules! files {
    ($name:literal, $commit:literal, $weights:expr, $tokenizer:expr, $generation:expr $(,)?) => {{
        const FOLDER: HubFolder =
            HubFolder { repository: concat!("openai/", $name), commit: $commit, path: "" };
        &[
            file("model.safetensors", FOLDER, $weights),
            file("tokenizer.json", FOLDER, $tokenizer),
            file("generation_config.json", FOLDER, $generation),
        ]
    }};
}

const ENGLISH_TOKENIZER: (u64, &str) =
    (2_405_679, "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0");
const TOKENIZER: (u64, &str) =
    (2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566");

const PARAKEET: HubFolder = HubFolder {
    repository: "nvidia/parakeet-tdt-0.6b-v3",
    commit: "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
    path: "",
};

/// Of those that know a language, the first is its usual one.
pub(super) static RECOGNIZERS: [CatalogEntry; 7] = [
    CatalogEntry {
        name: "whisper-base.en",
        kind: Kind::Recognizer,
        description: "Recognizes English, in 125 MB of memory",
        language: "en",
        default: true,
        files: files!(
            "whisper-base.en",
            "911407f4214e0e1d82085af863093ec0b66f9cd6",
            (290_401_888, "d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5"),
            ENGLISH_TOKENIZER,
            (1_531, "c5750f05d94777579e00ce26ef65e5d87c108439f90e3ac519df2587b9d5d41f"),
        ),
    },
    CatalogEntry {
        name: "whisper-base",
        kind: Kind::Recognizer,
        description: "Recognizes 99 languages",
        language: "",
        default: false,
        files: files!(
            "whisper-base",
            "e37978b90ca9030d5170a5c07aadb050351a65bb",
            (290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
            TOKENIZER,
            (3_807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        ),
    },
    CatalogEntry {
        name: "whisper-tiny.en",
        kind: Kind::Recognizer,
        description: "Recognizes English; faster, with more errors",
        language: "en",
        default: false,
        files: files!(
            "whisper-tiny.en",
            "87c7102498dcde7456f24cfd30239ca606ed9063",
            (151_060_136, "db59695928ded6043adaef491a53ef4e12da9611184d77c53baa691a60b958ad"),
            ENGLISH_TOKENIZER,
            (1_621, "38744c19d5cede6ff4dab5079c6d6ddc02ca726960bbef208fb602ad5a030eab"),
        ),
    },
    CatalogEntry {
        name: "whisper-tiny",
        kind: Kind::Recognizer,
        description: "Recognizes 99 languages; faster, with more errors",
        language: "",
        default: false,
        files: files!(
            "whisper-tiny",
            "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
            (151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
            TOKENIZER,
            (3_747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
        ),
    },
    CatalogEntry {
        name: "whisper-small.en",
        kind: Kind::Recognizer,
        description: "Recognizes English; half of base's errors, for four times the work and 310 MB of memory",
        language: "en",
        default: false,
        files: files!(
            "whisper-small.en",
            "e8727524f962ee844a7319d92be39ac1bd25655a",
            (966_992_008, "6014ac49b506df900f66f4aca6b0801eed7245594ace97bcaf73e0ae5b863066"),
            ENGLISH_TOKENIZER,
            (1_931, "aad4e18c0fb1d063c5b38b4080cec3c4c8cdfff95e1de4797013470654a5a72a"),
        ),
    },
    CatalogEntry {
        name: "whisper-small",
        kind: Kind::Recognizer,
        description: "Recognizes 99 languages; fewer errors, for four times the work and 310 MB of memory",
        language: "",
        default: false,
        files: files!(
            "whisper-small",
            "973afd24965f72e36ca33b3055d56a652f456b4d",
            (966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
            TOKENIZER,
            (3_868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        ),
    },
    CatalogEntry {
        name: "parakeet-tdt-0.6b-v3",
        kind: Kind::Recognizer,
        description: "Recognizes 25 European languages; a third of base's errors, for three times the work and 900 MB of memory",
        language: "",
        default: false,
        files: &[
            file(
                "model.safetensors",
                PARAKEET,
                (2_508_311_120, "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11"),
            ),
            file(
                "tokenizer.json",
                PARAKEET,
                (1_159_960, "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91"),
            ),
            file(
                "config.json",
                PARAKEET,
                (1_153, "e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e"),
            ),
        ],
    },
];
