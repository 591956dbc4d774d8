use std::io::Write;

use super::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures");
const ENDINGS: [&str; 8] = ["wav", "mp3", "flac", "ogg", "opus", "webm", "m4a", "aiff"];
const RATE: usize = 16_000;

/// Three seconds of speech.
fn clip(ending: &str) -> Vec<u8> {
    let folder = if ending == "wav" { "speech" } else { "formats" };
    std::fs::read(format!("{FIXTURES}/{folder}/young-man.{ending}")).unwrap()
}

fn file(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn decoder(bytes: &[u8]) -> Decoder {
    Decoder::mono(file(bytes), RATE as u32).unwrap()
}

fn all_of(decoder: &mut Decoder) -> Vec<f32> {
    std::iter::from_fn(|| decoder.read().unwrap()).flatten().collect()
}

#[track_caller]
fn whole(bytes: &[u8]) -> Vec<f32> {
    let mut decoder = decoder(bytes);
    let samples = all_of(&mut decoder);
    assert!(!decoder.is_cut_off());
    samples
}

fn with_sizes(mut wav: Vec<u8>, riff: u32, data: u32) -> Vec<u8> {
    wav[4..8].copy_from_slice(&riff.to_le_bytes());
    wav[40..44].copy_from_slice(&data.to_le_bytes());
    wav
}

#[test]
fn any_two_recordings_joined_give_the_one_and_then_the_other() {
    let mut clips = Vec::from(ENDINGS.map(|ending| (ending, clip(ending))));
    clips.push(("unfilled wav", with_sizes(clip("wav"), 36, 0)));
    let alone: Vec<Vec<f32>> = clips.iter().map(|(_, bytes)| whole(bytes)).collect();
    for ((first, one), head) in clips.iter().zip(&alone) {
        assert!(head.len().abs_diff(3 * RATE) < RATE / 5, "{first} has {}", head.len());
        for ((second, other), tail) in clips.iter().zip(&alone) {
            let joined = whole(&[&one[..], other].concat());
            assert!(joined == [&head[..], tail].concat(), "{first} and {second}");
        }
    }
}

#[test]
fn mp3_files_with_no_tag_between_them_are_both_read() {
    let mp3 = clip("mp3");
    let frames = &mp3[mp3.iter().position(|byte| *byte == 0xff).unwrap()..];
    // Forty silent frames of 72 ms, in mono at 8 kHz, with no header to give their number.
    let other = [&[0xff, 0xe3, 0x18, 0xc0][..], &[0; 68]].concat().repeat(40);
    let one = whole(frames).len();
    for (bytes, expected) in
        [(frames.repeat(3), 3 * one), ([frames, &other].concat(), one + 40 * 72 * 16)]
    {
        let length = whole(&bytes).len();
        assert!(length.abs_diff(expected) < RATE / 4, "{length} for {expected}");
    }
}

#[test]
fn a_seek_lands_in_either_recording_of_any_format() {
    for ending in ENDINGS {
        let joined = clip(ending).repeat(2);
        let length = whole(&joined).len();
        for seconds in [1, 4, 9] {
            let mut decoder = decoder(&joined);
            decoder.seek(Duration::from_secs(seconds as u64)).unwrap();
            let (left, expected) =
                (all_of(&mut decoder).len(), length.saturating_sub(seconds * RATE));
            assert!(left.abs_diff(expected) < RATE / 10, "{ending} at {seconds} s left {left}");
        }
    }
}

#[test]
fn sizes_that_were_never_filled_in_lose_nothing() {
    let (wav, max) = (clip("wav"), u32::MAX);
    let (expected, riff) = (whole(&wav), wav.len() as u32 - 8);
    assert!(takes_id3(file(&wav)).unwrap());
    for (riff, data) in [
        (0, 0),
        (8, 0),
        (36, 0),
        (riff, 0),
        (0, riff - 36),
        (4132, 4096),
        (0x7fff_f024, 0x7fff_f000),
        (0x8000_0024, 0x8000_0000),
        (0xffff_ffbf, 0xffff_ff9b),
        (max, max),
    ] {
        let unfilled = with_sizes(wav.clone(), riff, data);
        assert!(whole(&unfilled) == expected, "{riff:x} and {data:x}");
        assert!(!takes_id3(file(&unfilled)).unwrap(), "{riff:x} and {data:x}");
    }
    let mut aiff = clip("aiff");
    let (expected, at) = (whole(&aiff), aiff.windows(4).position(|it| it == b"SSND").unwrap());
    [4..8, at + 4..at + 8].into_iter().for_each(|size| aiff[size].fill(0));
    assert!(whole(&aiff) == expected);
}

#[test]
fn what_follows_the_samples_is_not_played() {
    let wav = clip("wav");
    let tag = [&b"ID3\x03\0\0\0\0\x10\0TIT2"[..], &[0x55; 2044]].concat();
    let chunk = [&b"id3 "[..], &(tag.len() as u32).to_le_bytes(), &tag].concat();
    let size = wav.len() as u32;
    let tagged = with_sizes([&wav[..], &chunk].concat(), size + chunk.len() as u32 - 8, size - 44);
    for bytes in [tagged, [&wav[..], &tag].concat(), [&wav[..], b"TAG", &[0x55; 125]].concat()] {
        assert!(whole(&bytes) == whole(&wav));
    }
}

#[test]
fn a_recording_that_is_cut_off_shows_and_the_next_is_still_read() {
    for ending in ["wav", "mp3", "flac", "ogg", "opus"] {
        let one = clip(ending);
        let mut decoder = decoder(&[&one[..one.len() * 2 / 3], &one].concat());
        assert!(all_of(&mut decoder).ends_with(&whole(&one)), "{ending}");
        assert!(decoder.is_cut_off(), "{ending}");
    }
}
