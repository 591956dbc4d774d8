//! What the daemon costs between notices, and whether speech holds up on a busy machine.

use std::time::{Duration, Instant};

use vox_rig::{Process, Run, wait};

use crate::peers::PuntVox;
use crate::report::{Row, Samples};
use crate::stage::{Stage, sentence};

const REST: Duration = Duration::from_secs(60);
const COMPILERS: usize = 2;

pub(crate) fn resting(stage: &Stage) -> Vec<Row> {
    let speaking = (0..5).map(|run| {
        let caller = stage.vox(&["say", &sentence(run)]).start();
        stage.ear.wait_for(1.0);
        let memory = stage.megabytes();
        caller.finish().ok();
        stage.ear.take();
        memory
    });
    let speaking = Samples::new("MB", speaking);
    let peer = PuntVox::start(stage);
    let punt_vox =
        Samples::new("MB", (0..5).map(|run| peer.megabytes_while_saying(&sentence(run))));
    drop(peer);

    stage.configure("model_idle_seconds", "5");
    stage.run(&["say", "--out", "heard.wav", &sentence(5)]).ok();
    stage.install_recognizer();
    stage.run(&["transcribe", "heard.wav"]).ok().mentions("fixed");
    let listening = Samples::new("MB", [stage.megabytes()]);
    std::thread::sleep(Duration::from_secs(20));
    let (start, before) = (Instant::now(), stage.busy_seconds());
    std::thread::sleep(REST);
    let load = 100.0 * (stage.busy_seconds() - before) / start.elapsed().as_secs_f64();
    vec![
        punt_vox.row("punt-vox's daemon and player, speaking"),
        speaking.at_most("`voxd`, speaking", punt_vox.median() * 0.6, "0.6 of punt-vox"),
        listening.row("`voxd`, with the recognizer loaded too"),
        Samples::new("MB", [stage.megabytes()]).at_most("`voxd`, models unloaded", 40.0, "fixed"),
        Samples::new("% of a core", [load]).at_most("`voxd`, idle for a minute", 0.1, "fixed"),
        Samples::new("streams", [stage.server.streams() as f64]).at_most(
            "Open when idle",
            0.0,
            "released",
        ),
    ]
}

/// A gap anywhere between the voice and the speaker makes the recording longer than the audio.
pub(crate) fn busy(stage: &Stage) -> Vec<Row> {
    let text: String = (0..20).map(|run| sentence(run) + " ").collect();
    let mut compilers = compilers(stage);
    let mut said = stage.vox(&["--json", "say", &text]).start();
    while said.is_running() {
        std::thread::sleep(Duration::from_millis(500));
    }
    assert_eq!(said.finish().ok().json()["delivery"], "heard");
    let heard = stage.ear.take();
    assert!(compilers.iter_mut().all(Process::is_running), "the compilers ended too soon");
    drop(compilers);
    // From the cache, so it is the very audio that was played.
    let made = stage.rendering(&text);
    let underruns = stage.json(&["status"])["underruns"].as_f64().expect("underruns");
    let gaps = f64::from(heard.seconds() - made.seconds()).abs() * 1000.0;
    vec![
        Samples::new("s", [f64::from(made.seconds())]).row("Speech beside two compilers"),
        Samples::new("times", [underruns]).at_most("It ran dry", 0.0, "no gap"),
        Samples::new("ms", [gaps]).at_most("Its length at the speaker differed by", 5.0, "no gap"),
    ]
}

/// Each optimises one generated C file over and over, until it is dropped.
fn compilers(stage: &Stage) -> Vec<Process> {
    let function =
        |n| format!("int f{n}(int*a,int b){{int s={n};while(b--)s=s*31+a[b]/{n};return s;}}\n");
    stage.write("load.c", (1..1000).map(function).collect::<String>());
    let forever = "trap exit TERM; while cc -O3 -S -o /dev/null load.c; do : >compiled; done";
    let compilers = (0..COMPILERS)
        .map(|_| stage.command("sh").args(["-c", forever]).in_own_session().start())
        .collect();
    wait::until("the compilers to get going", || stage.path("compiled").exists());
    compilers
}
