//! Tests on the real model. `VOX_TEST_KOKORO` names a folder that holds it and its voices.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{Chunk, Error, Kokoro, SAMPLE_RATE, Speaker};

fn file(name: &str) -> PathBuf {
    let folder = std::env::var_os("VOX_TEST_KOKORO")
        .expect("set VOX_TEST_KOKORO to a folder with Kokoro's model.onnx and voices");
    Path::new(&folder).join(name)
}

/// Loaded once. A static is never dropped, so its scratch folder is kept beside the test binary.
fn kokoro() -> &'static Kokoro {
    static MODEL: LazyLock<Kokoro> = LazyLock::new(|| {
        let scratch_dir = std::env::current_exe().unwrap().with_file_name("vox-kokoro-scratch");
        Kokoro::load(&file("model.onnx"), &scratch_dir).unwrap()
    });
    &MODEL
}

fn speaker(name: &str) -> Speaker {
    Speaker::load(&file(&format!("{name}.bin")), name.starts_with('b')).unwrap()
}

#[test]
fn a_sentence_comes_a_piece_at_a_time_and_a_word_to_a_chunk() {
    // The spaces make it long enough to cut, with little to say.
    let sentence = &format!("The build passed,{:30}again.", "");
    let speaker = speaker("af_heart");
    let mut speech = kokoro().speak(sentence, &speaker, 1.0);
    assert_eq!(speech.costs(), []);

    let first_piece: Vec<Chunk> = speech.by_ref().take(4).map(Result::unwrap).collect();
    let said: Vec<_> = first_piece.iter().map(|chunk| &sentence[..chunk.spoken_bytes]).collect();
    assert_eq!(said, ["The", "The build", "The build passed,", "The build passed,"]);
    assert_eq!(speech.costs().len(), 1);

    let samples: Vec<_> = first_piece.into_iter().flat_map(|chunk| chunk.samples).collect();
    let seconds = samples.len() as f32 / SAMPLE_RATE as f32;
    assert!((0.8..1.4).contains(&seconds), "{seconds}");
    let silence = samples.iter().position(|sample| sample.abs() > 250).unwrap();
    assert!(silence < SAMPLE_RATE as usize / 50, "{silence}");
    let energy: f32 = samples.iter().map(|&sample| (f32::from(sample) / 32768.0).powi(2)).sum();
    let level = (energy / samples.len() as f32).sqrt();
    assert!((0.05..0.12).contains(&level), "{level}");

    let rest: Vec<_> = speech.by_ref().map(|chunk| chunk.unwrap().spoken_bytes).collect();
    assert_eq!(rest, [sentence.len(); 2]);
    assert_eq!(speech.costs().len(), 2);
}

#[test]
fn a_british_voice_is_measured() {
    let cost = kokoro().measure(&speaker("bm_george")).unwrap();
    assert!((1.0..2.5).contains(&cost.sound.as_secs_f32()), "{cost:?}");
    assert!(cost.ratio() > 0.0 && cost.ratio().is_finite(), "{cost:?}");
}

#[test]
fn text_with_nothing_to_pronounce_is_a_pause() {
    let speaker = speaker("af_heart");
    for text in ["", " \n", "\0[[]]", "…", &"( ".repeat(100)] {
        let mut speech = kokoro().speak(text, &speaker, f32::NAN);
        let chunks: Vec<_> = speech.by_ref().map(Result::unwrap).collect();
        assert!(chunks.iter().all(|chunk| chunk.samples.iter().max() == Some(&0)), "{text:?}");
        assert_eq!(chunks.last().unwrap().spoken_bytes, text.len());
        assert_eq!(speech.costs(), []);
    }
}

#[test]
fn a_damaged_or_missing_model_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("model.onnx");
    let is_refused = || matches!(Kokoro::load(&path, dir.path()), Err(Error::Model { .. }));
    assert!(is_refused());
    let mut cut_short = Vec::new();
    File::open(file("model.onnx")).unwrap().take(1 << 20).read_to_end(&mut cut_short).unwrap();
    for content in [&b""[..], b"<html>", &cut_short] {
        fs::write(&path, content).unwrap();
        assert!(is_refused(), "{} bytes", content.len());
    }
}

#[test]
fn a_damaged_or_missing_voice_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("voice.bin");
    let is_refused = || matches!(Speaker::load(&path, false), Err(Error::Voice { .. }));
    assert!(is_refused());
    let whole = fs::read(file("af_heart.bin")).unwrap();
    let with_nan = [&f32::NAN.to_le_bytes(), &whole[4..]].concat();
    for content in [&[][..], &whole[4..], &whole.repeat(2), &with_nan] {
        fs::write(&path, content).unwrap();
        assert!(is_refused(), "{} bytes", content.len());
    }
}
