//! Kokoro and CAM++, which are under Apache-2.0, and Silero, which is under MIT.

use super::{CatalogEntry, HubFolder, Kind, ModelFile, file};

const KOKORO_MODEL: HubFolder = HubFolder {
    repository: "onnx-community/Kokoro-82M-v1.0-ONNX",
    commit: "1939ad2a8e416c0acfeecc08a694d14ef25f2231",
    path: "onnx/",
};

const fn kokoro_voice(name: &'static str, checksum: &'static str) -> ModelFile {
    file(name, HubFolder { path: "voices/", ..KOKORO_MODEL }, (522_240, checksum))
}

/// The model, and then its voices in the order that sessions get them. Each is unlike the one before.
pub static KOKORO: CatalogEntry = CatalogEntry {
    name: "kokoro",
    kind: Kind::Other,
    description: "Ten English voices, more natural than Piper's for eight times the work and 450 MB of memory",
    language: "",
    default: false,
    files: &[
        file(
            "model.onnx",
            KOKORO_MODEL,
            (325_532_232, "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb"),
        ),
        kokoro_voice(
            "af_heart.bin",
            "d583ccff3cdca2f7fae535cb998ac07e9fcb90f09737b9a41fa2734ec44a8f0b",
        ),
        kokoro_voice(
            "am_michael.bin",
            "1d1f21dd8da39c30705cd4c75d039d265e9bc4a2a93ed09bc9e1b1225eb95ba1",
        ),
        kokoro_voice(
            "bf_isabella.bin",
            "3754352c4aaa46d17f27654ab7518d65b62ad6163a0f55a5f4330c2da2c4e94f",
        ),
        kokoro_voice(
            "bm_george.bin",
            "c4b235a4c1f2cd3b939fed08b899ce9385638b763f7b73a59616c4fc9bd6c9bc",
        ),
        kokoro_voice(
            "af_bella.bin",
            "f69d836209b78eb8c66e75e3cda491e26ea838a3674257e9d4e5703cbaf55c8b",
        ),
        kokoro_voice(
            "am_fenrir.bin",
            "c27989f741f7ee34d273a39d8a595cc0837d35f5ced9a29b7cc162614616df43",
        ),
        kokoro_voice(
            "af_aoede.bin",
            "4a004c33430762e2461eedb2013fad808ef4ab3121f5300f554476caf58d8361",
        ),
        kokoro_voice(
            "bm_fable.bin",
            "f889083196807b4adb15e9204252165f503b8d33d3982e681c52443c49d798f1",
        ),
        kokoro_voice(
            "af_nicole.bin",
            "cd2191ab31b914ed7b318416b0e4440fdf392ddad9106a060819aa600a64f59a",
        ),
        kokoro_voice(
            "am_puck.bin",
            "fcf73c989033e9233e0b98713eca600c8c74dcc1614b37009d5450ff4a2274a0",
        ),
    ],
};

/// It is the makers' release 6.2, byte for byte.
pub static SILERO: CatalogEntry = CatalogEntry {
    name: "silero",
    kind: Kind::Other,
    description: "Tells speech from music and noise; fetched when Vox first listens",
    language: "",
    default: false,
    files: &[file(
        "silero_vad.onnx",
        HubFolder {
            repository: "istupakov/silero-vad-onnx",
            commit: "b3e3ee3cce4c11ceb63b1a0b229d916069c1ddf6",
            path: "",
        },
        (2_327_524, "1a153a22f4509e292a94e67d6f9b85e8deb25b4988682b7e174c65279d8788e3"),
    )],
};

pub static SPEAKER_MODEL: CatalogEntry = CatalogEntry {
    name: "campplus",
    kind: Kind::Other,
    description: "Tells your voice from others; fetched by `vox voiceprint add`",
    language: "",
    default: false,
    files: &[file(
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        HubFolder {
            repository: "csukuangfj/speaker-embedding-models",
            commit: "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
            path: "",
        },
        (28_281_164, "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"),
    )],
};
