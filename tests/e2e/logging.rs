//! What is written down, and what never is.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use vox_rig::{Home, Rig, Run, built, claude, wait};

use crate::{SHORT, text};

on_a_steady_rig!(a_secret_is_neither_heard_nor_stored);
both_ways!(one_trace_runs_through_every_process);

/// In two parts, so that no scanner takes this file for a leak.
const SECRET_PREFIX: &str = "ghp_";
const SECRET_BODY: &str = "Zq8Xv3Lm7Tk2Rw9Ny4Hb6Jd1Fs5Gc0PaUe7W";

fn reply_with_secret() -> String {
    format!("Use {SECRET_PREFIX}{SECRET_BODY} now.")
}

#[track_caller]
fn assert_stored_nowhere(home: &Home) {
    for file in home.vox_files("") {
        let content = fs_err::read(&file).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains(SECRET_BODY), "{file:?}");
    }
}

/// The text between `before` and the next `after`.
fn between<'a>(line: &'a str, before: &str, after: char) -> &'a str {
    line.split_once(before).and_then(|(_, rest)| rest.split(after).next()).expect(line)
}

fn one_trace_runs_through_every_process(rig: Rig) {
    let payload = claude::stop(&rig.enabled_repo("shop"), SHORT);
    rig.history();
    assert!(!rig.log().contains("DEBUG"));
    rig.run(&["log", "debug"]).ok();
    let mut hook = rig.vox(&["hook"]).start();
    let on_its_way = ["conversation", "synth", "playback"];
    let mut expected: BTreeSet<u32> = on_its_way.map(|name| rig.pid_of(name).unwrap()).into();
    expected.insert(hook.id());
    serde_json::to_writer(hook.stdin(), &payload).unwrap();
    hook.finish().ok();
    rig.ended_history(1);

    let log = rig.log();
    let first = log.lines().find(|line| line.contains(r#"name="hook""#)).expect(&log);
    let trace = between(first, "trace=", '}');
    assert!(trace.len() == 32 && trace.contains(|digit| digit != '0'), "{first}");
    let traced: Vec<&str> = log.lines().filter(|line| line.contains(trace)).collect();
    let writers: BTreeSet<u32> =
        traced.iter().map(|line| between(line, "[", ']').parse().unwrap()).collect();
    assert_eq!(writers, expected);
    for method in ["/HandleEvent", "/Speak", "/Play"] {
        assert!(traced.iter().any(|line| line.contains(method)), "{method} is not in {traced:#?}");
    }
    let mode = rig.vox_path("logs/vox.log").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    rig.run(&["log", "info"]).ok();
    let before = rig.log().matches("DEBUG").count();
    rig.history();
    assert_eq!(rig.log().matches("DEBUG").count(), before);
}

fn a_secret_is_neither_heard_nor_stored(rig: Rig) {
    rig.run(&["log", "debug"]).ok();
    assert_eq!(rig.json(&["say", &reply_with_secret()])["text"], "Use a secret now.");
    rig.assert_heard("Use a secret now.");

    let payload = claude::stop(&rig.enabled_repo("shop"), &reply_with_secret());
    rig.hook(&payload);
    assert!(text(&rig.ended_history(2)[1]["text"]).contains("Use a secret now."));
    rig.run(&["say", "--voice", &format!("{SECRET_PREFIX}{SECRET_BODY}"), SHORT]).exits(1);

    assert_stored_nowhere(&rig);
    assert!(!rig.log().contains(&rig.token()));
}

#[test]
fn an_event_that_waits_for_the_daemon_holds_no_secret() {
    let mut home = Home::without_speaker();
    let payload = claude::stop(&home.enabled_repo("shop"), &reply_with_secret());
    home.run(&["daemon", "stop"]).ok();
    // A `vox` with no `voxd` to start, so that the event stays where it was left.
    home.command("cp").args([built("vox"), home.path("")]).run().ok();
    home.set("PATH", home.path("no-programs"));
    home.command(home.path("vox")).arg("hook").feed(payload.to_string()).ok();
    wait::until("status to show it", || home.run(&["status"]).stdout.contains("was not heard"));

    let [event] = &home.vox_files("run/events")[..] else { panic!("one event should wait") };
    assert!(String::from_utf8_lossy(&fs_err::read(event).unwrap()).contains("Use a secret now."));
    assert_stored_nowhere(&home);
}
