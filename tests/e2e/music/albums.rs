//! The player and the mix, on the user's own files.

use vox_rig::{Layout, Rig, Signal};

use super::{add, levels, listen, melody, program, program_when, refusal};
use crate::text;

on_a_steady_rig!(tracks_follow_one_another_level_and_with_no_click);

fn tracks_follow_one_another_level_and_with_no_click(rig: Rig) {
    add(&rig, "Tones", &[(400, 0.8, 1.0), (500, 0.05, 1.0), (600, 0.3, 1.0)]);
    rig.run(&["music", "play"]).exits(1).mentions("Tones");
    rig.run(&["music", "play", "ton"]).ok();
    let sound = listen(&rig, 3.5);
    assert_eq!(melody(&sound, &[400, 500, 600])[..4], [400, 500, 600, 400]);
    let [loud, quiet] = [400, 500].map(|it| levels(&sound, it).into_iter().fold(0.0, f32::max));
    assert!((loud / quiet - 1.0).abs() < 0.1, "{loud} and {quiet}");
    // No step is steeper than the tones' own. A busy machine may put in a gap or two.
    let steps = sound.samples().windows(2).filter(|pair| (pair[1] - pair[0]).abs() > 0.03);
    assert!(steps.count() < 3);

    rig.run(&["music", "play", "Tones:2"]).ok();
    program_when(&rig, "the one part to end", |it| it["state"] == "off");
    assert_eq!(melody(&rig.ear.take(), &[400, 500, 600]), [500]);
    assert_eq!(rig.json(&["music", "play"])["program"]["name"], "Tones");
}

#[test]
fn flac_ogg_and_wav_play_and_a_radio_takes_in_every_album_that_fits() {
    let rig = Rig::steady(Layout::Together);
    add(&rig, "Tones", &[(400, 0.3, 1.0)]);
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
    assert_eq!(rig.json(&["music", "add", samples, "--style", "TONES"])["parts"], 2);
    rig.run(&["music", "play", "--style", "tones"]).ok();
    let mut heard = melody(&listen(&rig, 3.0), &[400, 900, 1000]);
    heard[..3].sort_unstable();
    assert_eq!(heard[..3], [400, 900, 1000]);

    let spoken = rig.rendering(crate::SHORT);
    rig.run(&["music", "add", "rendering.wav"]).ok();
    rig.run(&["music", "play", "rendering:1"]).ok();
    // The command may return before the first sound.
    program_when(&rig, "the one part to end", |it| it["state"] == "off");
    rig.ear.take().assert_like(&spoken);
}

#[test]
fn a_pause_is_silent_and_holds_its_place_through_skips() {
    let rig = Rig::steady(Layout::Together);
    add(&rig, "Tones", &[(400, 0.3, 20.0), (500, 0.3, 20.0)]);
    rig.run(&["music", "play", "Tones"]).ok();
    rig.ear.wait_for(1.0);
    let place = rig.json(&["music", "pause"])["program"]["now_playing"].take();
    let (heard, at) = (rig.ear.take(), place["position_seconds"].as_f64().unwrap() as f32);
    // Seconds of audio were waiting in playback, and none of them came out.
    assert!((heard.voiced_seconds() - at).abs() < 1.0, "{} s for {at}", heard.voiced_seconds());
    assert!(heard.final_level() < 0.02);
    assert_eq!(program(&rig)["now_playing"], place);

    assert_eq!(refusal(&rig, &["music", "prev"]), "NO_SUCH_PART");
    assert_eq!(rig.json(&["music", "next"])["program"]["paused"], true);
    assert_eq!(refusal(&rig, &["music", "next"]), "NO_SUCH_PART");
    assert_eq!(refusal(&rig, &["music", "remove", "Tones"]), "IN_USE");
    rig.run(&["music", "seek", "0:20"]).exits(1);
    rig.run(&["music", "seek", "19.5"]).ok();
    rig.assert_silent();
    rig.run(&["music", "resume"]).ok();
    assert_eq!(melody(&listen(&rig, 1.0), &[400, 500]), [500, 400]);
}

#[test]
fn music_ducks_under_speech_and_follows_its_volume() {
    let rig = Rig::steady(Layout::Together);
    // Above the voice, so that it can be measured under it.
    add(&rig, "High", &[(14_000, 0.3, 30.0)]);
    rig.run(&["music", "play", "High"]).ok();
    rig.ear.wait_for(0.5);
    rig.run(&["say", crate::OTHER]).ok();
    let go_on = || {
        let at = |it: &serde_json::Value| it["now_playing"]["position_seconds"].as_f64().unwrap();
        let from = at(&program(&rig));
        program_when(&rig, "more music", |it| at(it) > from + 1.6);
    };
    go_on();
    rig.run(&["music", "volume", "71"]).ok();
    go_on();
    let levels = levels(&listen(&rig, 0.1), 14_000);
    let full = levels.iter().copied().fold(0.0, f32::max);
    let decibels: Vec<i32> =
        levels.iter().map(|it| (20.0 * (it / full).log10()).round() as i32).collect();
    let steady = decibels.chunk_by(|a, b| a == b).filter(|run| run.len() >= 5).map(|run| run[0]);
    let mut steady: Vec<i32> = steady.filter(|level| *level > -40).collect();
    steady.dedup();
    assert_eq!(steady, [0, -12, 0, -6], "{decibels:?}");
}

#[test]
fn the_music_goes_on_when_playback_comes_back() {
    let mut rig = Rig::steady(Layout::Apart);
    add(&rig, "Tones", &[(400, 0.3, 30.0)]);
    rig.run(&["music", "play", "Tones"]).ok();
    rig.ear.wait_for(1.0);
    // The player knows only the place that playback has reported.
    program_when(&rig, "the place", |it| {
        it["now_playing"]["position_seconds"].as_f64() > Some(0.5)
    });
    let playback = rig.pid_of("playback").unwrap();
    rig.daemons.iter_mut().find(|it| it.id() == playback).unwrap().signal(Signal::KILL);
    let cut_off = program_when(&rig, "the loss to show", |it| it["state"] == "retrying");
    assert!(text(&cut_off["playback_error"]).contains("playback"), "{cut_off}");
    rig.ear.take();

    let _playback = rig.voxd(&["playback"]);
    let back = program_when(&rig, "sound", |it| it["audible"] == true);
    assert!(back["now_playing"]["position_seconds"].as_f64() > Some(0.5), "{back}");
    assert_eq!(melody(&listen(&rig, 0.5), &[400]), [400]);
}

#[test]
fn a_damaged_track_is_skipped_and_reported() {
    let rig = Rig::steady(Layout::Together);
    let folder = add(&rig, "Tones", &[(400, 0.3, 1.0), (500, 0.3, 1.0), (600, 0.3, 1.0)]);
    fs_err::write(folder.join("002.mp3"), "not music").unwrap();
    rig.run(&["music", "play", "Tones"]).ok();
    program_when(&rig, "the report", |it| it["failed_parts"][0]["index"] == 2);
    rig.run(&["status"]).ok().mentions("Part 2 of Tones is skipped");
    assert_eq!(melody(&listen(&rig, 2.5), &[400, 500, 600])[..3], [400, 600, 400]);
}
