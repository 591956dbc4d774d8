//! `vox transcribe`.

use std::path::Path;

use vox_rig::{Home, Run, Sound};

use super::{WORDS, YOUNG_MAN, assert_is_the_young_man, fails, scripted, young_man};
use crate::text;

const FORMATS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/formats");

fn encoded(ending: &str) -> Vec<u8> {
    fs_err::read(Path::new(FORMATS).join(format!("young-man.{ending}"))).unwrap()
}

/// 32-bit floats, with a channel for each gain.
fn wav(sound: &Sound, gains: &[f32]) -> Vec<u8> {
    let channels = gains.len() as u16;
    let (rate, block) = (sound.rate() as u32, 4 * channels);
    let frame = |&sample: &f32| gains.iter().flat_map(move |gain| (sample * gain).to_le_bytes());
    let data: Vec<u8> = sound.samples().iter().flat_map(frame).collect();
    let parts: [&[u8]; 11] = [
        b"RIFF",
        &(data.len() as u32 + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x03\0",
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(block)).to_le_bytes(),
        &block.to_le_bytes(),
        b"\x20\0",
        b"data",
        &(data.len() as u32).to_le_bytes(),
        &data,
    ];
    parts.concat()
}

#[test]
fn every_ordinary_format_gives_the_words_whatever_it_is_called() {
    let home = Home::without_speaker();
    home.install_recognizer();
    let fast = young_man().samples().iter().flat_map(|sample| [*sample; 24]).collect();
    let mut piped = fs_err::read(YOUNG_MAN).unwrap();
    // A writer to a pipe cannot go back to put the lengths in.
    [4..8, 40..44].into_iter().for_each(|length| piped[length].fill(0xff));
    let made = [
        wav(&young_man(), &[0.0, 0.0, 0.0, 0.0, 0.0, 0.125]),
        wav(&young_man(), &[1.0, -1.0]),
        wav(&Sound::new(fast, 384_000), &[1.0]),
    ];
    let formats = ["mp3", "flac", "ogg", "opus", "webm", "m4a", "aiff"].map(encoded);
    for bytes in formats.into_iter().chain(made) {
        home.write("Zoë's memo.txt", bytes);
        assert_is_the_young_man(text(&home.json(&["transcribe", "Zoë's memo.txt"])["text"]));
    }
    for bytes in [encoded("m4a"), piped] {
        assert_is_the_young_man(&home.vox(&["transcribe", "-"]).feed(bytes).ok().stdout);
    }
    assert!(home.vox_files("scratch").is_empty());
}

#[test]
fn a_long_file_goes_in_passages_and_loses_none_of_its_speech() {
    let home = Home::without_speaker();
    let vendors = scripted(&home);
    vendors.transcripts(&["One.", "[inaudible]", "(coughs)", "Four."]);
    let (words, breath) = (Sound::spoken(WORDS), Sound::silence(0.3));
    let breath = Sound::new(breath.samples()[..words.rate() * 3 / 10].into(), words.rate());
    let speech = Sound::joined(&[&words, &breath].repeat(30));
    home.write("long.wav", wav(&speech, &[1.0]));

    assert_eq!(home.run(&["transcribe", "long.wav"]).ok().stdout, "One.\n[unclear]\nFour.\n");
    let seconds: Vec<f32> = vendors.dictated().iter().map(|it| it.seconds()).collect();
    assert!(seconds.iter().all(|it| *it < 30.0), "{seconds:?}");
    assert!((seconds.iter().sum::<f32>() - speech.seconds()).abs() < 1.0, "{seconds:?}");
}

#[test]
fn a_file_that_is_cut_off_is_named_and_keeps_its_words() {
    let home = Home::without_speaker();
    let vendors = scripted(&home);
    let formats = ["mp3", "flac", "ogg", "opus"].map(encoded);
    for whole in formats.into_iter().chain([fs_err::read(YOUNG_MAN).unwrap()]) {
        vendors.transcripts(&["He was"]);
        let half = &whole[..whole.len() * 2 / 3];
        let cut = fails(home.vox(&["--json", "transcribe", "-"]).feed(half), "NOT_AUDIO");
        assert_eq!(cut.mentions("cut off").json()["text"], "He was");
    }
}

#[test]
fn what_holds_no_speech_is_named() {
    let home = Home::without_speaker();
    let vendors = scripted(&home);
    let quiet = Sound::joined(&[&Sound::silence(1.0), &Sound::hiss(2.0), &Sound::click()]);
    let ac3 = fs_err::read(Path::new(FORMATS).join("ac3.mka")).unwrap();
    for (bytes, reason, words) in [
        (Vec::new(), "NOT_AUDIO", "empty"),
        (WORDS.repeat(999).into(), "NOT_AUDIO", "not audio"),
        (encoded("m4a")[..6000].into(), "NOT_AUDIO", "cut off"),
        (ac3, "NOT_AUDIO", "AC-3"),
        (wav(&quiet, &[0.0, 1.0]), "NOTHING_HEARD", "no speech"),
    ] {
        home.write("memo.wav", bytes);
        fails(home.run(&["--json", "transcribe", "memo.wav"]), reason).mentions(words);
    }
    home.run(&["transcribe", "absent.wav"]).exits(1).mentions("absent.wav");
    home.run(&["transcribe", "."]).exits(1).mentions("is a folder");
    assert!(vendors.dictated().is_empty());

    vendors.transcripts(&["[unintelligible]"]);
    let unclear = home.run(&["transcribe", YOUNG_MAN]).exits(1).mentions("unclear");
    assert_eq!(unclear.stdout, "");
}

#[test]
fn recordings_that_were_joined_or_never_closed_lose_no_words() {
    let home = Home::without_speaker();
    home.install_recognizer();
    let mut killed = wav(&Sound::spoken(WORDS), &[1.0]);
    [4..8, 40..44].into_iter().for_each(|length| killed[length].fill(0));
    home.write("joined", [encoded("ogg"), encoded("opus"), killed].concat());
    let words = home.run(&["transcribe", "joined"]).ok().stdout.to_lowercase();
    assert!(words.matches("young man").count() == 2 && words.contains("branch"), "{words}");
}

#[test]
fn a_chord_is_no_word_and_a_faint_voice_is_not_lost() {
    let home = Home::without_speaker();
    home.install_recognizer();
    let chord = Sound::joined(&[&Sound::silence(0.3), &Sound::chord(), &Sound::silence(0.5)]);
    chord.save(&home.path("chord.wav"));
    home.run(&["--json", "transcribe", "chord.wav"]).exits(1).mentions("NOTHING_HEARD");

    home.write("faint.wav", wav(&young_man(), &[0.1]));
    assert_is_the_young_man(text(&home.json(&["transcribe", "faint.wav"])["text"]));
}
