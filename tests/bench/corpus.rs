//! Recordings of human speech, in the folder that the benchmark is given.

use std::path::{Path, PathBuf};

use vox_rig::{Run, Sound};

use crate::stage::Stage;

fn folder() -> PathBuf {
    let given = std::env::args().skip(1).find(|it| it.contains('/'));
    let given = given.expect("a folder of speech among the arguments: see docs/benchmarks.md");
    fs_err::canonicalize(given).expect("the folder of speech")
}

fn decoded(stage: &Stage, file: &Path) -> Sound {
    let to_wav = ["-ar", "16000", "-ac", "1", "-y", "decoded.wav"];
    stage.command("ffmpeg").args(["-v", "error", "-i"]).arg(file).args(to_wav).run().ok();
    Sound::from_wav(&stage.path("decoded.wav"))
}

/// Those in a subfolder, each with its words.
pub(crate) fn clips(stage: &Stage, part: &str) -> Vec<(Sound, String)> {
    let table = fs_err::read_to_string(folder().join("texts.tsv")).expect("a list of clips");
    let rows = table.lines().map(|line| Vec::from_iter(line.split('\t')));
    let rows = rows.filter(|row| row[0].starts_with(part));
    let clips =
        Vec::from_iter(rows.map(|row| (decoded(stage, &folder().join(row[0])), row[2].into())));
    assert!(!clips.is_empty(), "texts.tsv lists nothing in {part}");
    clips
}

pub(crate) fn babble(stage: &Stage) -> Sound {
    decoded(stage, &folder().join("babble.opus"))
}
