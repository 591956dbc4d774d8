//! What is measured. To add a figure, write a function and list it in [`FIGURES`].

use std::time::{Duration, Instant};

use vox_rig::{Run, claude, wait};

use crate::peers::{self, PuntVox};
use crate::report::{RUNS, Row, Samples};
use crate::stage::{Stage, sentence};

type Figure = fn(&Stage) -> Vec<Row>;

pub(crate) const FIGURES: &[(&str, Figure)] = &[
    ("first-sound", first_sound),
    ("cached", crate::starting::cached),
    ("cold", crate::starting::cold),
    ("resting", crate::resting::resting),
    ("busy", crate::resting::busy),
    ("long-start", long_start),
    ("long-play", long_play),
    ("hook", hook),
    ("every-hook", crate::agents::every_hook),
    ("context", crate::agents::context),
    ("inbox", crate::inbox::inbox),
    ("mcp", crate::agents::mcp),
    ("hush", hush),
    ("word-errors", crate::recognition::word_errors),
    ("clarity", crate::recognition::clarity),
    ("transcribe", crate::recognition::transcribe),
    ("listening", crate::listening::listening),
    ("call-reply", crate::calls::reply),
    ("call-interruption", crate::calls::interruption),
    ("launch", crate::launcher::launch),
    ("call-tools", crate::call_tools::round_trip),
    ("music", crate::music::music),
    ("library", crate::music::library),
    ("panel", crate::panel::panel),
    ("vendor-first-byte", crate::cloud::first_byte),
    ("vendor-stall", crate::cloud::stall),
    ("network", crate::network::network),
    ("network-long-play", crate::network::network_long_play),
    ("many-hooks", crate::breaking::hooks),
    ("blows", crate::breaking::blows),
    ("call-blows", crate::breaking::call_blows),
    ("scaling", crate::breaking::scaling),
];

/// 10 KB that opens with `sentence(run)`. No sentence in it comes twice.
fn long_text(run: usize) -> String {
    let mut text = sentence(run);
    for step in 1.. {
        if text.len() >= 10_000 {
            break;
        }
        text += &format!(" Step {step} of run {run} moved the rows and then checked them all.");
    }
    text
}

fn time_to_first_word(stage: &Stage, text: &str) -> Duration {
    stage.run(&["cache", "clear"]).ok();
    stage.time_to_sound(&mut stage.vox(&["say", "--once", "0", text]), || stage.hush())
}

fn first_sound(stage: &Stage) -> Vec<Row> {
    let vox = Samples::timed(|run| time_to_first_word(stage, &sentence(run)));
    let piper = peers::piper_compute_times(stage);
    let peer = PuntVox::start(stage);
    let punt_vox = Samples::timed(|run| peer.time_to_sound(&sentence(run)));
    let what = "A new 12-word sentence, to first sound";
    vec![
        piper.row("piper-tts, only computing that sentence"),
        punt_vox.row("punt-vox with espeak, to first sound"),
        vox.at_most(what, piper.median() * 0.6, "0.6 of piper-tts"),
        vox.at_most(what, punt_vox.median() / 2.0, "half of punt-vox"),
    ]
}

fn long_start(stage: &Stage) -> Vec<Row> {
    // In turn, as a shared machine's speed drifts by more than the difference between them.
    let times: Vec<_> = (0..RUNS)
        .map(|run| [sentence(run), long_text(run)].map(|text| time_to_first_word(stage, &text)))
        .collect();
    let [short, long] = [0, 1].map(|which| Samples::timed(|run| times[run][which]));
    vec![
        short.row("One sentence, to first sound"),
        long.at_most("10 KB, to first sound", short.median() * 1.1, "one sentence and 10% noise"),
    ]
}

/// Plays the whole text, which takes about ten minutes.
fn long_play(stage: &Stage) -> Vec<Row> {
    let underruns = || stage.json(&["status"])["underruns"].as_f64().expect("underruns");
    let before = underruns();
    let mut caller = stage.vox(&["--json", "say", &long_text(0)]).start();
    let mut memory = Vec::new();
    while caller.is_running() {
        memory.push(stage.megabytes());
        std::thread::sleep(Duration::from_millis(500));
    }
    assert_eq!(caller.finish().ok().json()["delivery"], "heard");

    let pause = f64::from(stage.ear.take().longest_pause()) * 1000.0;
    let quarter = memory.len().div_ceil(4);
    let first = Samples::new("MB", memory.iter().copied().take(quarter));
    let last = Samples::new("MB", memory.iter().copied().rev().take(quarter));
    vec![
        Samples::new("times", [underruns() - before]).at_most("10 KB, ran dry", 0.0, "no gap"),
        Samples::new("ms", [pause]).at_most("10 KB, longest pause", 1000.0, "a sentence break"),
        first.row("10 KB, memory in the first quarter"),
        last.at_most("10 KB, memory in the last", first.median() * 1.1, "the first and 10% noise"),
    ]
}

fn hook(stage: &Stage) -> Vec<Row> {
    let repo = stage.enabled_repo("shop");
    let vox = Samples::timed(|run| {
        let payload = claude::stop(&repo, &sentence(run)).to_string();
        let time = stage.time_to_exit(&mut stage.vox(&["hook"]), &payload);
        // It counts only if it did its job, and the next one should find the daemon at rest.
        stage.ear.wait_for(0.01);
        stage.hush();
        stage.ear.take();
        time
    });
    let peer = PuntVox::start(stage);
    let punt_vox = Samples::timed(|run| peer.time_stop_hook(&sentence(run)));
    vec![
        punt_vox.row("punt-vox's Stop hook, start to exit"),
        vox.at_most("`vox hook`, start to exit", punt_vox.median() / 100.0, "a hundredth of it"),
    ]
}

fn hush(stage: &Stage) -> Vec<Row> {
    // Unbroken vowels: a hush that fell in a pause would seem instant.
    let text = "all our oil ".repeat(20);
    let to_silence = Samples::timed(|_| {
        wait::for_value("a hush that falls on sound", || {
            stage.run(&["say", "--no-wait", "--once", "0", &text]).ok();
            stage.ear.wait_for(1.0);
            let start = Instant::now();
            stage.hush();
            stage.ear.take_timed().1?.1.checked_duration_since(start)
        })
    });
    vec![to_silence.at_most("`vox hush`, to silence", 100.0, "fixed")]
}
