use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use id3::TagLike;

use super::*;

/// Three seconds of a tone, as an MP3 file.
fn tone(folder: &Path, level: f32) -> PathBuf {
    let path = folder.join(format!("{level}.mp3"));
    let wave = |at| level * (at as f32 * 0.2).cos();
    let samples: Vec<f32> = (0..3 * SPEECH_RATE).map(wave).collect();
    let mut encoder = Encoder::create(&path).unwrap();
    vox_audio::to_pcm(&samples).chunks(5000).for_each(|pcm| encoder.push(pcm).unwrap());
    encoder.finish().unwrap();
    path
}

fn played(path: &Path, from: Duration) -> Vec<f32> {
    let Measure { lufs, peak, .. } = measure(File::open(path).unwrap()).unwrap();
    let mut reader = Reader::open(File::open(path).unwrap(), from, gain(lufs, peak)).unwrap();
    let runs = std::iter::from_fn(|| reader.next().unwrap());
    runs.flat_map(|run| vox_audio::to_floats(&run.pcm)).collect()
}

#[test]
fn loud_and_quiet_play_alike_and_end_without_a_click() {
    let folder = tempfile::tempdir().unwrap();
    let [loud, quiet] = [0.8, 0.03].map(|it| played(&tone(folder.path(), it), Duration::ZERO));
    let power = |samples: &[f32]| samples.iter().map(|sample| sample * sample).sum::<f32>();
    assert!((power(&loud) / power(&quiet) - 1.0).abs() < 0.1);
    assert_eq!((loud.len(), loud[0], loud[loud.len() - 1]), (3 * SPEECH_RATE as usize, 0.0, 0.0));
}

#[test]
fn a_tagged_file_is_read_from_any_position() {
    let folder = tempfile::tempdir().unwrap();
    let path = tone(folder.path(), 0.5);
    tag(&path, &Label { album: "夜", genre: "jazz", title: "Été", track: Some((2, 12)) }).unwrap();
    let read = id3::Tag::read_from_path(&path).unwrap();
    assert_eq!((read.album(), read.title(), read.track()), (Some("夜"), Some("Été"), Some(2)));
    assert_eq!(played(&path, Duration::from_secs(2)).len(), SPEECH_RATE as usize);
    assert!(played(&path, Duration::from_secs(9)).is_empty());
}

#[test]
fn a_wav_file_of_no_stated_length_is_left_untagged() {
    let (file, piped) = (tempfile::NamedTempFile::new().unwrap(), b"RIFF\xff\xff\xff\xffWAVE");
    fs_err::write(file.path(), piped).unwrap();
    let label = Label { album: "a", genre: "", title: "t", track: None };
    assert_eq!(tag(file.path(), &label).unwrap(), "t");
    assert_eq!(fs_err::read(file.path()).unwrap(), piped);
}

#[test]
fn what_is_not_audio_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for content in [&b""[..], b"<html>no</html>", b"RIFF\0\0\0\0WAVE", &[0xff; 9000]] {
        fs_err::write(folder.path().join("x"), content).unwrap();
        assert!(measure(File::open(folder.path().join("x")).unwrap()).is_err());
    }
}
