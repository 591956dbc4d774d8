//! How soon a need reaches a banner, a press its hook, and a meeting silence. And what presence costs.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use vox_rig::{Desktop, Layout, Ntfy, Rig, Run, claude, wait};

use crate::inbox::request;
use crate::report::{Row, Samples};
use crate::stage::{Stage, sentence};

const REST: Duration = Duration::from_secs(60);

fn at_a_desktop() -> (Rig, Desktop, PathBuf) {
    let mut rig = Rig::fresh(Layout::Together);
    rig.install_voices();
    let desktop = Desktop::start(&mut rig);
    rig.restart_daemons();
    let repo = rig.enabled_repo("shop");
    rig.hook(&claude::event("UserPromptSubmit", &repo, "bench", json!({})));
    rig.run(&["say", "The voice is warming up."]).ok();
    (rig, desktop, repo)
}

pub(crate) fn reach(_: &Stage) -> Vec<Row> {
    let ((rig, desktop, repo), ntfy) = (at_a_desktop(), Ntfy::start());
    let phone = ntfy.subscribe(&ntfy.pair(&rig, &["--answers"]));
    rig.configure("phone.when", "always");
    let mut presses = Vec::new();
    let to_banner = Samples::timed(|run| {
        let (start, command) = (Instant::now(), format!("make step{run}x"));
        let hook = request(&rig, &repo, "bench", &command);
        desktop.banner(&command);
        let (time, push) = (start.elapsed(), phone.push(&command));
        rig.ear.take();
        let start = Instant::now();
        ntfy.press(&push, "Approve");
        assert!(
            String::from_utf8_lossy(&hook.wait_with_output().expect("its end").stdout)
                .contains("allow")
        );
        presses.push(start.elapsed());
        time
    });

    let microphone = rig.server.plug_in_microphone();
    let to_silence = Samples::timed(|run| {
        wait::until("the desk", || rig.json(&["status"])["presence"]["state"] == "at_desk");
        rig.ear.take();
        let _speech = rig
            .vox(&["say", &(0..4).map(|it| sentence(run + it) + " ").collect::<String>()])
            .start();
        rig.ear.wait_for(0.3);
        let start = Instant::now();
        let _meeting = microphone.recorded_by("Meeting", &[]);
        rig.ear.take_timed().1.expect("the speech").1.saturating_duration_since(start)
    });
    vec![
        to_banner.at_most("A hook starting, to its banner", 100.0, "fixed"),
        Samples::timed(|run| presses[run]).at_most(
            "A phone button's request starting, to the hook's exit",
            300.0,
            "fixed",
        ),
        to_silence.at_most("Another program starting to record, to silence", 1000.0, "fixed"),
    ]
}

pub(crate) fn presence(_: &Stage) -> Vec<Row> {
    let (rig, _desktop, repo) = at_a_desktop();
    // The kernel's own count of nanoseconds, as a clock tick is a sixth of the target.
    let busy = || -> f64 {
        let threads = fs_err::read_dir(format!("/proc/{}/task", rig.daemons[0].id()))
            .expect("a daemon")
            .flatten();
        let ran = |it: fs_err::DirEntry| {
            std::fs::read_to_string(it.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        };
        threads.filter_map(ran).sum::<f64>() / 1e9
    };
    let load = |rest: Duration| {
        // Threads that are no longer needed end after 10 s, and take their count with them.
        std::thread::sleep(Duration::from_secs(12));
        let before = busy();
        std::thread::sleep(rest);
        Samples::new("% of a core", [100.0 * (busy() - before).max(0.0) / rest.as_secs_f64()])
    };
    let at_desk = load(REST / 2);
    rig.configure("presence.idle_seconds", "1");
    let away = load(REST / 2);
    rig.hook(&claude::event("SessionEnd.other", &repo, "bench", json!({})));
    vec![
        at_desk.at_most("The daemon with a session, at the desk", 0.1, "fixed"),
        away.at_most("The same, away", 0.1, "fixed"),
        load(REST / 4).at_most("The same, with no session", 0.005, "nothing"),
    ]
}
