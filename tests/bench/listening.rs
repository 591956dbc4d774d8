//! How soon speech is text.

use std::io::Write;
use std::time::Instant;

use vox_rig::{Grpcurl, Sound, wait};

use crate::report::{RUNS, Row, Samples};
use crate::stage::Stage;

/// About three seconds.
const WORDS: &str = "Please run the tests, and then push the branch.";
const LISTEN: &str = "vox.conversation.v1.ListeningService/Listen";

pub(crate) fn listening(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let mic = stage.server.plug_in_microphone();
    let (room, speech) = (stage.server.record("mic_feed"), Sound::spoken(WORDS));
    // In milliseconds, from the detected end and from the last audible sample.
    let measure = |_| {
        let mut call = Grpcurl::owner(stage, "conversation").open(LISTEN);
        writeln!(call.stdin(), r#"{{"start": {{}}}}"#).expect("a running grpcurl");
        let when = |words| {
            wait::until(words, || call.stdout_so_far().contains(words));
            Instant::now()
        };
        when("PHASE_OPEN");
        let _feeding = mic.start_feeding(&speech);
        let (detected, done) = (when("PHASE_RECOGNIZING"), when("\"text\""));
        call.finish().ok();
        let (_, last_sound) = room.take_timed().1.expect("sound");
        [done - detected, done - last_sound].map(|time| time.as_secs_f64() * 1000.0)
    };
    let mut rows = Vec::new();
    // The shorter pause leaves no time to start early.
    for pause in ["1200", "200"] {
        stage.configure("listen.pause_ms", pause);
        let runs: Vec<[f64; 2]> = (0..RUNS).map(&measure).collect();
        let [detected, real] = [0, 1].map(|at| Samples::new("ms", runs.iter().map(|it| it[at])));
        let what = format!(
            "{:.1} s of speech with a pause of {pause} ms, its detected end to text",
            speech.seconds()
        );
        rows.push(detected.at_most(&what, 1000.0, "a second"));
        rows.push(real.row("The same, from its last sound"));
    }
    rows
}
