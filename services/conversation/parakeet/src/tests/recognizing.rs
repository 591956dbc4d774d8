use std::cell::Cell;

use super::sound;
use super::tiny_model::TinyModel;
use crate::config::Config;
use crate::mel::Mel;
use crate::network::Network;
use crate::search::Scorer;
use crate::{Error, MAX_SAMPLES, Parakeet, Transcript};

/// A token to add, a frame, and the logits there. They were worked out in NumPy, in 64 bits, by the
/// steps that Transformers takes.
const LOGITS: [(u32, usize, [f32; 11]); 3] = [
    (7, 0, [0.95, -0.50, 0.03, -0.84, -0.26, -0.45, 0.57, 0.52, -0.58, -0.44, -1.22]),
    (2, 6, [1.06, -0.70, -0.12, -0.92, 0.02, -0.80, 0.49, 0.76, -0.74, -0.37, -1.21]),
    (4, 12, [1.31, -0.72, -0.08, -1.02, -0.00, -0.75, 0.48, 0.98, -0.70, -0.41, -1.35]),
];

/// It says "it" at every frame.
fn talkative() -> Parakeet {
    let mut model = TinyModel::new();
    model.values("joint.head.bias")[3] = 6.0;
    model.values("joint.head.bias")[9] = 20.0;
    Parakeet::load(model.write().path()).unwrap()
}

#[test]
fn the_network_agrees_with_exact_arithmetic() {
    let folder = TinyModel::new().write();
    let config = Config::load(folder.path()).unwrap();
    let network = Network::load(&folder.path().join("model.safetensors"), &config).unwrap();
    let mut decoding = network.hear(&Mel::new().spectrogram(&sound(16_100)), &|| false).unwrap();
    for (token, frame, expected) in LOGITS {
        decoding.push(token).unwrap();
        let logits = decoding.logits(frame).unwrap();
        let errors = logits.iter().zip(expected).map(|(logit, expected)| (logit - expected).abs());
        assert!(errors.fold(0.0, f32::max) < 0.06, "frame {frame}: {logits:?}");
    }
}

#[test]
fn sound_of_any_length_up_to_30_seconds_is_heard_to_its_end() {
    let parakeet = talkative();
    for (samples, frames) in [(320, 1), (1_439, 1), (1_440, 2), (16_100, 13), (MAX_SAMPLES, 375)] {
        let heard = parakeet.transcribe(&sound(samples), &|| false).unwrap();
        assert_eq!(heard.text, vec!["it"; frames].join(" "));
        assert!(heard.least_log_probability <= heard.mean_log_probability);
        assert!(heard.mean_log_probability < 0.0);
    }
    let too_long = parakeet.transcribe(&vec![0.1; MAX_SAMPLES + 1], &|| false);
    assert!(matches!(too_long, Err(Error::TooLong)));
}

#[test]
fn what_holds_no_sound_is_silence() {
    let parakeet = talkative();
    for samples in [&[][..], &[0.5; 319], &[0.0; 999], &[f32::NAN; 999], &[f32::INFINITY; 999]] {
        assert_eq!(parakeet.transcribe(samples, &|| false).unwrap(), Transcript::SILENCE);
    }
}

#[test]
fn it_can_be_cancelled_at_each_layer_and_each_token() {
    let (parakeet, samples) = (talkative(), sound(3_840));
    let cancel_at = |check| {
        let checks = Cell::new(0);
        parakeet.transcribe(&samples, &|| checks.replace(checks.get() + 1) == check)
    };
    let (layers, tokens) = (2, 3);
    assert!((0..layers + tokens).all(|check| matches!(cancel_at(check), Err(Error::Cancelled))));
    assert_eq!(cancel_at(layers + tokens).unwrap().text, "it it it");
}

#[test]
fn threads_can_share_a_model() {
    let parakeet = std::sync::Arc::new(talkative());
    let threads = [(); 3].map(|()| {
        let parakeet = parakeet.clone();
        std::thread::spawn(move || parakeet.transcribe(&sound(16_000), &|| false).unwrap())
    });
    let [first, second, third] = threads.map(|thread| thread.join().unwrap());
    assert_eq!([&first, &first], [&second, &third]);
}
