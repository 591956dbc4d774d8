use super::*;
use crate::network::{Decoding, Network, Settings};

const NO_NOISE: Settings =
    Settings { noise_scale: 0.0, length_scale: 1.0, duration_noise_scale: 0.0, speaker: 0 };

fn read_all(mut decoding: Decoding, step_sizes: &[usize]) -> Vec<f32> {
    let steps = step_sizes.iter().cycle();
    let steps = steps.map(|&size| decoding.read(size).unwrap());
    let steps = steps.take_while(|samples| !samples.is_empty());
    steps.flatten().collect()
}

/// The file's own graph, run by rten, says what the layers have to give.
fn assert_chunked_equals_whole(voice: &Voice, stem: &str) {
    assert!(voice.network.is_staged());
    let phonemes = voice.phonemizer.phonemize("The build passed, so I pushed it.", '.');
    let ids = voice.symbols.sequence(&phonemes.unwrap()).ids;

    let graph = Network::load_whole(&model_file(stem, "onnx")).unwrap();
    let whole = read_all(graph.start(&ids, NO_NOISE).unwrap(), &[usize::MAX]);
    let chunked = voice.network.start(&ids, NO_NOISE).unwrap();
    assert_eq!(chunked.id_ends.last(), Some(&whole.len()));
    let chunked = read_all(chunked, &[3_969, 1, 700, 12_000]);

    assert_eq!(chunked.len(), whole.len());
    let errors = chunked.iter().zip(&whole).map(|(a, b)| (a - b).abs());
    let worst = errors.fold(0.0, f32::max);
    // Only rounding differs: a few steps of a 16-bit sample at most.
    assert!(worst < 1e-4, "off by {worst}");
}

#[test]
fn ljspeech_in_chunks_equals_a_whole_decode() {
    assert_chunked_equals_whole(ljspeech(), LJSPEECH);
}

#[test]
fn john_in_chunks_equals_a_whole_decode() {
    let scratch = tempfile::tempdir().unwrap();
    assert_chunked_equals_whole(&load(JOHN, scratch.path()), JOHN);
}

#[test]
fn an_export_with_other_inner_names_is_decoded_whole_and_sounds_the_same() {
    let copy = VoiceCopy::new(|_| {});
    let mut model = fs::read(model_file(LJSPEECH, "onnx")).unwrap();
    let name = b"/dec/ups.1/";
    for at in 0..model.len() - name.len() {
        if model[at] == b'/' && model[at..].starts_with(name) {
            model[at] = b'#';
        }
    }
    fs::write(&copy.model, model).unwrap();
    let voice = copy.load().unwrap();
    assert!(!voice.network.is_staged());

    let whole = samples(&voice, "It passed.", &REPEATABLE);
    let staged = samples(ljspeech(), "It passed.", &REPEATABLE);
    assert_eq!(whole.len(), staged.len());
    let worst = whole.iter().zip(staged).map(|(a, b)| a.abs_diff(b)).max().unwrap();
    // Rounding differs with the processor's vector width. This is the 1e-4 above, after the gain.
    assert!(worst <= 5, "off by {worst}");
}
