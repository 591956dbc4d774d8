//! Music, shows and recordings, heard at the speaker. Every track is a tone of its own.

mod albums;
mod linked;
mod pools;
mod shows;
mod stores;

use std::f32::consts::TAU;
use std::path::PathBuf;

use serde_json::Value;
use vox_rig::vendors::tone;
use vox_rig::{Home, Rig, Sound, wait};

/// 50 ms, in which any multiple of 20 Hz has whole waves.
const WINDOW: usize = 2400;

/// The amplitude of one pitch in each window.
pub(crate) fn levels(sound: &Sound, hertz: u32) -> Vec<f32> {
    let turns: Vec<_> =
        (0..WINDOW).map(|at| (TAU * hertz as f32 * at as f32 / 48e3).sin_cos()).collect();
    let level = |window: &[f32]| {
        let add = |(x, y), (sample, (sin, cos)): (&f32, &(f32, f32))| {
            (x + sample * sin, y + sample * cos)
        };
        let (x, y) = window.iter().zip(&turns).fold((0.0_f32, 0.0_f32), add);
        x.hypot(y) * 2.0 / WINDOW as f32
    };
    sound.samples().chunks_exact(WINDOW).map(level).collect()
}

/// Which of the pitches were heard, in order.
pub(crate) fn melody(sound: &Sound, pitches: &[u32]) -> Vec<u32> {
    let all: Vec<Vec<f32>> = pitches.iter().map(|hertz| levels(sound, *hertz)).collect();
    let clear = |at: usize| pitches.iter().zip(&all).find(|(_, it)| it[at] > 0.1).map(|it| *it.0);
    let mut heard: Vec<u32> = (0..all[0].len()).filter_map(clear).collect();
    heard.dedup();
    heard
}

/// Adds an album with a track for each pitch, level and length, and returns its folder.
pub(crate) fn add(home: &Home, title: &str, tracks: &[(u32, f32, f32)]) -> PathBuf {
    fs_err::create_dir_all(home.path(title)).unwrap();
    for (at, (hertz, level, seconds)) in tracks.iter().enumerate() {
        home.write(&format!("{title}/{}.mp3", at + 9), tone(*hertz, *level, *seconds));
    }
    let added = home.json(&["music", "add", title, "--style", "tones"]);
    home.path(&format!("Music/vox/{}-{}", title.to_lowercase(), crate::text(&added["album_id"])))
}

pub(crate) fn program(home: &Home) -> Value {
    home.json(&["music", "status"])["program"].take()
}

#[track_caller]
pub(crate) fn program_when(home: &Home, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
    wait::for_value(what, || Some(program(home)).filter(&holds))
}

/// Listens until this much has been heard, and then stops the player.
#[track_caller]
fn listen(rig: &Rig, seconds: f32) -> Sound {
    rig.ear.wait_for(seconds);
    rig.run(&["music", "stop"]).ok();
    rig.ear.take()
}

#[track_caller]
fn refusal(home: &Home, arguments: &[&str]) -> String {
    crate::text(&home.run(&[&["--json"], arguments].concat()).exits(1).json()["reason"]).into()
}
