//! Answers by voice: how soon a clear one counts, and that a misheard one never does.

use std::time::{Duration, Instant};

use vox_rig::{Run, Sound, wait};
use vox_speakable::{Verdict, is_a_phrase, verdict};

use crate::report::{Row, Samples};
use crate::stage::Stage;
use crate::{corpus, inbox};

/// By then Vox has asked again, and that run does not count.
const MISHEARD_AFTER: Duration = Duration::from_secs(5);
const TRIALS: usize = 1000;
const DECIBELS_OVER_BABBLE: [f32; 7] = [0.0, 5.0, 10.0, 15.0, 20.0, 25.0, 30.0];

pub(crate) fn answer(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    stage.configure("answer_by_voice", "y");
    let (repo, mic) = (stage.enabled_repo("shop"), stage.server.plug_in_microphone());
    let room = stage.server.record("mic_feed");
    let yes = Sound::joined(&[&Sound::silence(0.4), &Sound::spoken("Yes, go ahead.")]);
    let once = |run| {
        let mut hook = inbox::request(stage, &repo, "bench", &format!("make step{run}"));
        stage.wait_until_listening();
        let (_feeding, start) = (mic.start_feeding(&yes), Instant::now());
        while hook.try_wait().expect("a hook").is_none() && start.elapsed() < MISHEARD_AFTER {
            std::thread::sleep(Duration::from_millis(1));
        }
        let ended = Instant::now();
        if start.elapsed() >= MISHEARD_AFTER {
            stage.run(&["deny", "shop"]).ok();
        }
        let printed = hook.wait_with_output().expect("its end").stdout;
        let spoken = room.take_timed().1.expect("the answer").1;
        stage.ended_history(1);
        String::from_utf8_lossy(&printed).contains("allow").then(|| ended - spoken)
    };
    let measure = |run| wait::for_value("a yes that is understood", || once(run));
    let what = "The end of a clear yes, to the hook's exit";
    vec![Samples::timed(measure).at_most(what, 700.0, "fixed")]
}

/// Whether the rule for an ordinary request takes it for a yes: by its words alone, and in the end.
fn approves(stage: &Stage, sound: &Sound) -> [bool; 2] {
    sound.save(&stage.path("clip.wav"));
    let heard = stage.vox(&["--json", "transcribe", "clip.wav"]).run().json();
    let words = heard["text"].as_str().unwrap_or_default();
    let is_yes = verdict(words) == Verdict::Yes;
    [is_yes, is_yes && (heard["is_clear"] == true || is_a_phrase(words))]
}

pub(crate) fn noisy_no(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let babble = corpus::babble(stage);
    let (noes, yeses) = (corpus::clips(stage, "words/no"), corpus::clips(stage, "words/yes"));
    let trials = Vec::from_iter((0..TRIALS).map(|trial| {
        let decibels = DECIBELS_OVER_BABBLE[trial % DECIBELS_OVER_BABBLE.len()];
        approves(stage, &noes[trial % noes.len()].0.over(&babble, trial * 7919, decibels))
    }));
    let count =
        |at: usize| Samples::new("times", [trials.iter().filter(|it| it[at]).count() as f64]);
    let is_taken =
        |(yes, _): &&(Sound, String)| approves(stage, &yes.over(&Sound::hiss(1.0), 0, 45.0))[1];
    let taken = 100.0 * yeses.iter().filter(is_taken).count() as f64 / yeses.len() as f64;
    vec![
        count(0).row("A no in babble was recognized as a yes, of 1,000"),
        count(1).at_most("It approved", 0.0, "never"),
        Samples::new("%", [taken]).row("A yes in a quiet room approved with no more asked"),
    ]
}
