//! What is measured. To add a figure, write a function and list it in [`FIGURES`].

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use vox_rig::{Home, Run, claude, wait};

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
    ("notice", notice),
    ("kokoro", kokoro),
    ("every-hook", crate::agents::every_hook),
    ("context", crate::agents::context),
    ("inbox", crate::inbox::inbox),
    ("five-agents", crate::inbox::five_agents),
    ("mcp", crate::agents::mcp),
    ("hush", hush),
    ("word-errors", crate::recognition::word_errors),
    ("clarity", crate::recognition::clarity),
    ("transcribe", crate::recognition::transcribe),
    ("listening", crate::listening::listening),
    ("answer", crate::answering::answer),
    ("noisy-no", crate::answering::noisy_no),
    ("commands", crate::commands::understood),
    ("command-reply", crate::commands::reply),
    ("call-echo", crate::calls::echo),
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
    ("reach", crate::reach::reach),
    ("presence", crate::reach::presence),
    ("day", crate::day::day),
    ("day-spoiled", crate::day::spoiled),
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
        vox.at_most(what, piper.median() * 0.3, "0.3 of piper-tts"),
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
    let mut empty = Vec::new();
    let mut time_hook = |home: &Home, repo: &Path, run| {
        let payload = claude::stop(repo, &sentence(run)).to_string();
        empty.push(stage.time_to_exit(&mut home.command("true"), &payload));
        let time = stage.time_to_exit(&mut home.vox(&["hook"]), &payload);
        // It counts only if it did its job, and the next one should find the daemon at rest.
        stage.ear.wait_for(0.01);
        home.run(&["hush"]).ok();
        stage.ear.take();
        time
    };
    let vox = Samples::timed(|run| time_hook(stage, &repo, run));
    let other = Home::with_speaker(&stage.server);
    other.install_voices();
    let its_repo = other.enabled_repo("shop");
    let fresh = Samples::timed(|run| {
        other.run(&["daemon", "restart"]).ok();
        time_hook(&other, &its_repo, run)
    });
    let (empty, peer) = (Samples::timed(|run| empty[run]), PuntVox::start(stage));
    let punt_vox = Samples::timed(|run| peer.time_stop_hook(&sentence(run)));
    let (most, basis) = (2.5 * empty.median(), "2.5 times an empty process");
    vec![
        punt_vox.row("punt-vox's Stop hook, start to exit"),
        empty.row("An empty process, start to exit"),
        vox.at_most("`vox hook`, start to exit", most, basis),
        fresh.at_most("The same, just after the daemon starts", most, basis),
    ]
}

fn notice(stage: &Stage) -> Vec<Row> {
    let repo = stage.enabled_repo("shop");
    let event = |name, changes| claude::event(name, &repo, "bench", changes);
    stage.hook(&event("SessionStart.startup", json!({})));
    let underruns = || stage.json(&["status"])["underruns"].as_f64().expect("underruns");
    let (before, mut pauses) = (underruns(), Vec::new());
    let to_sound = Samples::timed(|run| {
        stage.hook(&event("UserPromptSubmit", json!({})));
        // An agent works for a while, and the device is released meanwhile.
        std::thread::sleep(Duration::from_secs(1));
        wait::until("the device to be released", || stage.server.streams() == 0);
        let (said, stop) = (
            stage.history().len(),
            event("Stop", json!({ "last_assistant_message": sentence(run) })),
        );
        let start = Instant::now();
        stage.time_to_exit(&mut stage.vox(&["hook"]), &stop.to_string());
        stage.ear.wait_for(0.01);
        stage.ended_history(said + 1);
        let (sound, times) = stage.ear.take_timed();
        pauses.push(f64::from(sound.longest_pause()) * 1000.0);
        times.expect("sound").0 - start
    });
    vec![
        to_sound.at_most("A hook's start, to the first sound of a new notice", 30.0, "fixed"),
        Samples::new("ms", pauses).row("The longest pause in it"),
        Samples::new("times", [underruns() - before]).at_most("It ran dry", 0.0, "no gap"),
    ]
}

fn kokoro(stage: &Stage) -> Vec<Row> {
    stage.install_kokoro();
    stage.configure("model", "kokoro");
    let ratio = |run| {
        let start = Instant::now();
        let written = stage.json(&["say", "--strict", "--out", "a.wav", &sentence(run)]);
        100.0 * start.elapsed().as_secs_f64() / written["seconds"].as_f64().expect("a length")
    };
    let cost = Samples::new("%", (0..RUNS).map(ratio));
    let said =
        stage.json(&["say", &(RUNS..RUNS + 3).map(|it| sentence(it) + " ").collect::<String>()]);
    let speaker = if said["fallback"].is_null() { "Kokoro" } else { "Piper, standing in," };
    let underruns = stage.json(&["status"])["underruns"].as_f64().expect("underruns");
    vec![
        cost.row("Kokoro's time to make a sentence, against its length"),
        Samples::new("times", [underruns]).at_most(&format!("{speaker} ran dry"), 0.0, "no gap"),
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
