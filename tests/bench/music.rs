//! What music costs: the wait for it, the processor, memory, and a large library.

use std::time::{Duration, Instant};

use serde_json::json;
use vox_rig::vendors::tone;
use vox_rig::wait;

use crate::report::{RUNS, Row, Samples};
use crate::stage::Stage;

const TRACK_SECONDS: f32 = 180.0;
/// Each reading of the processor and of memory covers this long.
const STRETCH: Duration = Duration::from_secs(10);

pub(crate) fn music(stage: &Stage) -> Vec<Row> {
    stage.write("drone.mp3", tone(400, 0.3, TRACK_SECONDS));
    stage.run(&["music", "add", "drone.mp3"]).ok();
    let stop = || drop(stage.run(&["music", "stop"]).ok());
    let play = || stage.vox(&["music", "play", "drone"]);
    let to_sound = Samples::timed(|_| stage.time_to_sound(&mut play(), stop));

    stage.run(&["music", "play", "drone"]).ok();
    wait::until("the player to settle", || {
        let now = &stage.json(&["music", "status"])["program"]["now_playing"];
        now["position_seconds"].as_f64() > Some(5.0)
    });
    let reading = |_| {
        let (start, before) = (Instant::now(), stage.busy_seconds());
        std::thread::sleep(STRETCH);
        (100.0 * (stage.busy_seconds() - before) / start.elapsed().as_secs_f64(), stage.megabytes())
    };
    let (load, memory): (Vec<f64>, Vec<f64>) = (0..RUNS).map(reading).unzip();
    stop();
    stage.ear.take();
    let first = Samples::new("MB", memory.iter().copied().take(3));
    let last = Samples::new("MB", memory.iter().copied().rev().take(3));
    vec![
        to_sound.at_most("A saved album, to first sound", 100.0, "fixed"),
        Samples::new("% of a core", load).at_most("Playing an MP3, the whole daemon", 3.0, "fixed"),
        first.row("A long track, memory at its start"),
        last.at_most("A long track, memory later", first.median() * 1.1, "the start and 10% noise"),
    ]
}

/// With 1,000 albums, which have manifests and no audio.
pub(crate) fn fill_library(stage: &Stage) {
    let part = |n: u32| json!({ "index": n, "file": format!("{n:03}.mp3"), "status": "ready" });
    for album in 0..1000 {
        let manifest = json!({
            "id": format!("{album:06x}"), "format": "playlist", "created": "2026-01-01T00:00:00+00:00",
            "tags": { "style": "drone", "vibe": "calm", "name": format!("Album {album}") },
            "parts": (1..=12).map(part).collect::<Vec<_>>(),
        });
        fs_err::create_dir_all(stage.path(&format!("Music/vox/{album}"))).expect("a folder");
        stage.write(&format!("Music/vox/{album}/manifest.json"), format!("{manifest:#}"));
    }
    assert!(stage.json(&["music", "list"])["programs"][999].is_object());
}

pub(crate) fn library(stage: &Stage) -> Vec<Row> {
    fill_library(stage);
    let to_list = Samples::timed(|_| stage.time_to_exit(&mut stage.vox(&["music", "list"]), ""));
    fs_err::remove_dir_all(stage.path("Music/vox")).expect("the albums");
    vec![to_list.at_most("`vox music list` of 1,000 albums", 100.0, "fixed")]
}
