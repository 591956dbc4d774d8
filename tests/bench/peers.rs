//! The programs that Vox is measured beside, each given its best case.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use vox_rig::{Home, Process, Run, claude, test_models, wait};

use crate::report::{RUNS, Samples};
use crate::stage::{Stage, megabytes, sentence};

const MODEL: &str = "en_US-ljspeech-medium.onnx";

fn python() -> PathBuf {
    std::env::var_os("VOX_BENCH_PYTHON").expect("run this through tests/bench.sh").into()
}

fn script(home: &Home, name: &str) -> Command {
    let mut command = home.command(python());
    command.arg(format!("{}/tests/bench/{name}", env!("CARGO_MANIFEST_DIR")));
    command
}

/// How long piper-tts takes over each run's sentence, with the model loaded and warm.
pub(crate) fn piper_compute_times(home: &Home) -> Samples {
    let mut piper = script(home, "time_piper.py");
    piper.arg(test_models().join(MODEL)).args((0..RUNS).map(sentence));
    Samples::new("ms", piper.run().ok().stdout.lines().map(|ms| ms.parse().expect("a number")))
}

/// Each sentence as piper-tts says it, in a file of its own.
pub(crate) fn piper_recordings(home: &Home, sentences: &[&str]) -> Vec<PathBuf> {
    let mut piper = script(home, "record_piper.py");
    piper.arg(test_models().join(MODEL)).arg(home.path("")).args(sentences).run().ok();
    (0..sentences.len()).map(|number| home.path(&format!("{number}.wav"))).collect()
}

/// punt-vox, with its daemon warm, in a home of its own that shares the stage's speaker.
pub(crate) struct PuntVox<'a> {
    daemon: Process,
    home: Home,
    repo: PathBuf,
    stage: &'a Stage,
}

impl<'a> PuntVox<'a> {
    pub(crate) fn start(stage: &'a Stage) -> Self {
        let mut home = Home::with_speaker(&stage.server);
        home.set("TTS_PROVIDER", "espeak");
        let free = TcpListener::bind("127.0.0.1:0").and_then(|port| port.local_addr());
        let port = free.expect("a free port").port().to_string();
        let daemon = home.command(python().with_file_name("voxd")).args(["--port", &port]).start();
        wait::until("punt-vox's daemon", || home.vox_path("run/serve.port").exists());

        let peer = Self { daemon, repo: home.repo("shop"), home, stage };
        peer.vox(&["enable"]).run().ok();
        peer.time_to_sound("The voice is warming up.");
        peer
    }

    pub(crate) fn time_to_sound(&self, text: &str) -> Duration {
        self.stage.time_to_sound_now(&mut self.vox(&["say", text]), || {})
    }

    pub(crate) fn time_stop_hook(&self, reply: &str) -> Duration {
        let payload = claude::stop(&self.repo, reply).to_string();
        self.stage.time_to_exit(&mut self.vox(&["hook", "stop"]), &payload)
    }

    /// The resident memory of its daemon and of all that the daemon has started.
    pub(crate) fn megabytes_while_saying(&self, text: &str) -> f64 {
        let caller = self.vox(&["say", text]).start();
        self.stage.ear.wait_for(1.0);
        let threads =
            fs_err::read_dir(format!("/proc/{}/task", self.daemon.id())).expect("its threads");
        let children = threads
            .flatten()
            .filter_map(|it| fs_err::read_to_string(it.path().join("children")).ok());
        let children = children.collect::<Vec<_>>().join(" ");
        let players: Vec<u32> =
            children.split_whitespace().filter_map(|id| id.parse().ok()).collect();
        assert!(!players.is_empty(), "punt-vox has no player running");
        let memory = players.into_iter().chain([self.daemon.id()]).map(megabytes).sum();
        caller.finish().ok();
        self.stage.ear.take();
        memory
    }

    fn vox(&self, arguments: &[&str]) -> Command {
        let mut command = script(&self.home, "quick_punt_vox.py");
        command.args(arguments).current_dir(&self.repo);
        command
    }
}
