//! Local recognition with the default model: how right and how soon, and how clear it finds Vox.

use std::path::Path;
use std::time::Instant;

use vox_rig::Run;

use crate::peers;
use crate::report::{Row, Samples};
use crate::stage::Stage;

const RECORDINGS: &str = include_str!("recordings.tsv");
const NOTICES: &str = include_str!("notices.txt");
const CLIP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/amiable.wav");
const NUMBERS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Case and punctuation do not count, nor whether "Mr" or a number up to ten is spelled out.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('\'', "");
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let spelled =
        words.map(|word| match word.parse::<usize>().ok().and_then(|it| NUMBERS.get(it)) {
            Some(number) => number,
            None if word == "mr" => "mister",
            None => word,
        });
    spelled.map(Into::into).collect()
}

/// The word errors in what is recognized of a recording, and the words that were said.
fn score(stage: &Stage, recording: &Path, said: &str) -> (usize, usize) {
    // A refusal has no text, so all its words count as missed.
    let reply = stage.vox(&["--json", "transcribe"]).arg(recording).run().json();
    let (said, heard) = (words(said), words(reply["text"].as_str().unwrap_or_default()));
    let errors = strsim::generic_levenshtein(&said, &heard);
    if errors > 0 {
        eprintln!("said:  {}\nheard: {reply}", said.join(" "));
    }
    (errors, said.len())
}

fn error_rate(what: &str, scores: impl Iterator<Item = (usize, usize)>) -> (Samples, String) {
    let (errors, said) = scores.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let rate = Samples::new("%", [100.0 * errors as f64 / said as f64]);
    (rate, format!("Word errors, {what} ({errors} in {said})"))
}

/// Vox computes a sentence in pieces, so that it can begin sooner. piper-tts computes it whole.
pub(crate) fn clarity(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let notices: Vec<&str> = NOTICES.lines().collect();
    let recordings = peers::piper_recordings(stage, &notices);
    let whole = recordings.iter().zip(&notices).map(|(path, said)| score(stage, path, said));
    let (whole, what_whole) = error_rate("piper-tts's speech", whole);
    let ours = notices.iter().map(|said| {
        stage.run(&["say", "--out", "ours.wav", said]).ok();
        score(stage, &stage.path("ours.wav"), said)
    });
    let (ours, what_ours) = error_rate("Vox's speech", ours);
    vec![
        whole.row(&what_whole),
        ours.at_most(&what_ours, whole.median() + 2.0, "that and 2 points of noise"),
    ]
}

pub(crate) fn word_errors(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let recordings = RECORDINGS.lines().filter_map(|line| line.split_once('\t'));
    let scores: Vec<_> = recordings
        .map(|(name, said)| {
            let path = Path::new("/usr/share").join(name);
            assert!(path.is_file(), "{name} is missing; tests/bench.sh installs it");
            (name, score(stage, &path, said))
        })
        .collect();
    let rate = |part: &str, what: &str| {
        error_rate(what, scores.iter().filter(|(name, _)| name.contains(part)).map(|it| it.1))
    };
    let parts =
        [("librivox", "a novel"), ("cards", "playing cards"), ("asterisk", "telephone prompts")];
    let mut rows = Vec::from(parts.map(|(part, what)| rate(part, what)).map(|it| it.0.row(&it.1)));
    let (all, what) = rate("", "all three speakers");
    rows.push(all.at_most(&what, 15.0, "fixed"));
    rows
}

pub(crate) fn transcribe(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let transcribe = || {
        let start = Instant::now();
        stage.run(&["transcribe", CLIP]).ok().mentions("himself");
        start.elapsed()
    };
    let cold = Samples::new("ms", [transcribe().as_secs_f64() * 1000.0]);
    let warm = Samples::timed(|_| transcribe());
    vec![
        cold.row("`vox transcribe` of a 3 s utterance, loading the model"),
        warm.row("`vox transcribe` of a 3 s utterance"),
    ]
}
