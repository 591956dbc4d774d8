//! How soon sound comes when there is nothing to compute, and when nothing is running.

use std::time::Instant;

use vox_rig::{Home, Run, claude, wait};

use crate::peers::PuntVox;
use crate::report::{Row, Samples};
use crate::stage::{Stage, sentence};

pub(crate) fn cached(stage: &Stage) -> Vec<Row> {
    let text = sentence(0);
    let say = || stage.vox(&["--json", "say", "--once", "0", &text]);
    say().run().ok();
    assert_eq!(say().run().ok().json()["cached"], true);
    stage.ear.take();
    let cached = Samples::timed(|_| stage.time_to_sound(&mut say(), || stage.hush()));

    stage.configure("speak", "n");
    let stop = claude::stop(&stage.enabled_repo("shop"), &text).to_string();
    let chime = Samples::timed(|_| {
        // The same chime within five seconds would be left out as a repeat.
        std::thread::sleep(std::time::Duration::from_secs(5));
        wait::until("the device to be released", || stage.server.streams() == 0);
        let start = Instant::now();
        stage.time_to_exit(&mut stage.vox(&["hook"]), &stop);
        stage.ear.wait_for(0.01);
        stage.ear.take_timed().1.expect("sound").0 - start
    });
    let espeak =
        Samples::timed(|_| stage.time_to_sound(stage.command("espeak-ng").arg(&text), || {}));
    vec![
        espeak.row("Bare espeak-ng, to first sound"),
        cached.at_most("A cached sentence, to first sound", espeak.median(), "espeak-ng"),
        chime.at_most("A hook's chime, to first sound", espeak.median(), "espeak-ng"),
    ]
}

pub(crate) fn cold(stage: &Stage) -> Vec<Row> {
    let home = Home::with_speaker(&stage.server);
    home.install_voices();
    home.run(&["say", "The voice has been used before."]).ok();
    stage.ear.take();
    let vox = Samples::timed(|run| {
        home.run(&["daemon", "stop"]).ok();
        stage.time_to_sound(&mut home.vox(&["say", &sentence(run)]), || drop(home.run(&["hush"])))
    });
    let peer = PuntVox::start(stage);
    let punt_vox = Samples::timed(|run| peer.time_to_sound(&sentence(run)));
    vec![
        punt_vox.row("punt-vox with its daemon warm, to first sound"),
        vox.at_most("A new sentence with no daemon, to first sound", punt_vox.median(), "punt-vox"),
    ]
}
