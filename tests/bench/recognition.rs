//! Local recognition of human speech, with the default model: how right, and how soon.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;
use vox_rig::Run;

use crate::report::{Row, Samples};
use crate::stage::Stage;

const RECORDINGS: &str = include_str!("recordings.tsv");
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

fn text(reply: &Value) -> &str {
    reply["text"].as_str().unwrap_or_default()
}

pub(crate) fn word_errors(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let recordings = RECORDINGS.lines().filter_map(|line| line.split_once('\t'));
    let scores: Vec<_> = recordings
        .map(|(name, said)| {
            let path = Path::new("/usr/share").join(name);
            assert!(path.is_file(), "{name} is missing; tests/bench.sh installs it");
            // A refusal has no text, so all its words count as missed.
            let reply = stage.vox(&["--json", "transcribe"]).arg(path).run().json();
            let (said, heard) = (words(said), words(text(&reply)));
            let errors = strsim::generic_levenshtein(&said, &heard);
            if errors > 0 {
                eprintln!("said:  {}\nheard: {reply}", said.join(" "));
            }
            (name, errors, said.len())
        })
        .collect();
    let rate = |part: &str, what: &str| {
        let scores = scores.iter().filter(|(name, ..)| name.contains(part));
        let (errors, said) = scores.fold((0, 0), |sum, it| (sum.0 + it.1, sum.1 + it.2));
        let rate = Samples::new("%", [100.0 * errors as f64 / said as f64]);
        (rate, format!("Word errors, {what} ({errors} in {said})"))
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
