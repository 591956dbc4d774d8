//! Local recognition with the default model: how right and how soon, and how clear it finds Vox.

use std::path::Path;
use std::time::Instant;

use vox_rig::{Run, Sound};

use crate::report::{Row, Samples};
use crate::stage::Stage;
use crate::{corpus, peers};

const PARAKEET: &str = "parakeet-tdt-0.6b-v3";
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
    let errors = strsim::generic_levenshtein::<Vec<String>, Vec<String>, _, _>(&said, &heard);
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
    stage.link_model(PARAKEET);
    let (readers, babble) = (corpus::clips(stage, "readers/"), corpus::babble(stage));
    let mixed = |(at, (sound, said)): (usize, &(Sound, String))| {
        (sound.over(&babble, at * sound.rate(), 10.0), said.clone())
    };
    let noisy = Vec::from_iter(readers.iter().enumerate().map(mixed));
    let sets = [
        ("readers", readers),
        ("accented", corpus::clips(stage, "accented/")),
        ("in babble", noisy),
    ];
    let mut rows = Vec::new();
    for model in ["whisper-base.en", PARAKEET] {
        stage.configure("listen.model", model);
        stage.run(&["transcribe", CLIP]).ok();
        for (set, clips) in &sets {
            let before = stage.busy_seconds();
            let scores = clips.iter().map(|(sound, said)| {
                sound.save(&stage.path("clip.wav"));
                score(stage, &stage.path("clip.wav"), said)
            });
            let (rate, what) = error_rate(&format!("{model}, {set}"), scores);
            let seconds: f64 =
                clips.iter().map(|(it, _)| it.samples().len() as f64 / it.rate() as f64).sum();
            let cost = Samples::new("ms", [1000.0 * (stage.busy_seconds() - before) / seconds]);
            let its_cost = "The processor's time for each second of that";
            rows.extend(match (model, *set) {
                (PARAKEET, "readers") => {
                    [rate.at_most(&what, 4.0, "fixed"), cost.at_most(its_cost, 200.0, "fixed")]
                }
                _ => [rate.row(&what), cost.row(its_cost)],
            });
        }
        rows.push(Samples::new("MB", [stage.megabytes()]).row("The daemon's memory after those"));
    }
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
