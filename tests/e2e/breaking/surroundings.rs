//! A full disk, a home that cannot be written or lies too deep, and a clock that jumps.

use serde_json::json;
use vox_rig::agents::Agent;
use vox_rig::breaking::{Clock, Disk};
use vox_rig::network::{Network, Sshd};
use vox_rig::{Home, Layout, Rig, Run, claude, wait};

use super::prompt;
use crate::launcher::{Setup, quiet_reply};
use crate::{OTHER, SHORT, column, music, text};

fn on(disk: &Disk) -> Rig {
    let mut rig = Rig::steady(Layout::Together);
    rig.daemons.clear();
    disk.take_in(&rig);
    rig
}

#[test]
fn with_a_full_disk_it_still_sounds_says_what_it_cannot_keep_and_loses_nothing() {
    let disk = Disk::mount();
    let rig = on(&disk);
    let repo = rig.enabled_repo("shop");
    music::add(&rig, "Tones", &[(400, 0.3, 5.0)]);
    prompt(&rig, &repo, "a", "before");
    rig.wait_for_events();
    rig.run(&["context", "show"]).ok();
    disk.fill();

    for refused in [
        &["config", "set", "--user", "rate", "200"][..],
        &["music", "add", "Tones"],
        &["rec", "new", OTHER],
    ] {
        rig.run(&[&["--json"], refused].concat()).exits(1).mentions("STORAGE").mentions("space");
    }
    rig.assert_speaks(SHORT);
    assert_eq!(prompt(&rig, &repo, "b", "The disk is full.").stdout, "");
    rig.run(&["status"]).ok().mentions("No space left");
    rig.run(&["doctor"]).exits(1).mentions("✗ home");
    rig.ear.take();
    rig.run(&["music", "play", "Tones"]).ok();
    rig.ear.wait_for(0.3);
    rig.run(&["music", "stop"]).ok();

    disk.make_room();
    rig.run(&["daemon", "restart"]).ok();
    assert_eq!(column(&rig.history(), "heard_text"), [SHORT]);
    assert_eq!(rig.json(&["music", "list"])["programs"].as_array().unwrap().len(), 1);
    rig.run(&["context", "show", "a"]).ok().mentions("before");
    let status = rig.json(&["status"]);
    assert_eq!((&status["provider"], &status["problems"]), (&json!("espeak"), &json!([])));
}

#[test]
fn a_daemon_that_a_full_disk_keeps_from_starting_says_so() {
    let disk = Disk::mount();
    let rig = on(&disk);
    let repo = rig.enabled_repo("shop");
    rig.run(&["daemon", "stop"]).ok();
    fs_err::remove_file(rig.vox_path("run/synth.lock")).unwrap();
    disk.fill();
    rig.run(&["say", SHORT]).exits(1).mentions("No space left");

    disk.make_room();
    rig.run(&["daemon", "start"]).ok();
    rig.run(&["daemon", "stop"]).ok();
    disk.fill();
    rig.hook(&claude::stop(&repo, SHORT)).mentions("No space left");
    wait::until("a daemon for the event", || rig.run(&["daemon", "status"]).code == Some(0));
    assert!(text(&rig.ended_history(1)[0]["heard_text"]).contains(SHORT));
}

#[test]
fn a_read_only_home_is_named_and_can_still_use_a_daemon_that_runs_outside_the_sandbox() {
    let disk = Disk::mount();
    let mut rig = on(&disk);
    let repo = rig.enabled_repo("shop");
    rig.run(&["daemon", "stop"]).ok();
    rig.set("VOX_HOME", disk.read_only_home());
    for command in [&["say", SHORT][..], &["config", "set", "--user", "rate", "200"], &["doctor"]] {
        rig.run(command).exits(1).mentions("Read-only file system").mentions("VOX_HOME");
    }
    assert_eq!(prompt(&rig, &repo, "a", "lost").mentions("Read-only file system").stdout, "");
    rig.run(&["status"]).ok();

    rig.vox(&["daemon", "start"]).env_remove("VOX_HOME").run().ok();
    rig.assert_speaks(SHORT);
    rig.hook(&claude::stop(&repo, OTHER));
    assert!(text(&rig.ended_history(2)[1]["heard_text"]).contains(OTHER));
}

/// The usual path leads there too, for the rig.
fn bury(home: &mut Home) {
    let deep = home.path(&"a-rather-long-name/".repeat(8));
    fs_err::create_dir_all(&deep).unwrap();
    fs_err::rename(home.vox_path(""), deep.join("vox")).unwrap();
    std::os::unix::fs::symlink(deep.join("vox"), home.path(".punt-labs/vox")).unwrap();
    home.set("VOX_HOME", deep.join("vox"));
}

#[test]
fn a_home_too_deep_for_a_socket_speaks_and_launches() {
    let mut setup = Setup::with(Agent::Pi, Layout::Together);
    setup.rig.daemons.clear();
    bury(&mut setup.rig);
    setup.rig.assert_speaks(SHORT);
    setup.model.script([quiet_reply(), quiet_reply()]);
    setup.rig.run(&["launch", "pi", "Look around."]).ok();

    // As a cleaner of /tmp would.
    let synth = || setup.rig.json(&["status"])["services"]["synth"].take();
    let before = synth();
    let socket = text(&before["endpoint"]).strip_prefix("unix://").unwrap();
    fs_err::remove_file(std::path::Path::new(socket).parent().unwrap()).unwrap();
    setup.rig.run(&["sessions", "steer", "pi", "Now stop."]).ok();
    wait::until("the steer", || setup.model.was_told("Now stop."));
    assert_eq!(synth()["pid"], before["pid"]);
}

#[test]
fn homes_too_deep_for_a_socket_can_be_linked() {
    let [mut laptop, mut dev_box] = [(); 2].map(|()| Rig::steady(Layout::Together));
    for rig in [&mut laptop, &mut dev_box] {
        rig.daemons.clear();
        bury(rig);
    }
    // sshd passes no variable on.
    let deep = dev_box.vox_path("").canonicalize().unwrap();
    let wrapper = format!("VOX_HOME={deep:?} exec {:?} \"$@\"", vox_rig::built("vox"));
    dev_box.script(".cargo/bin/vox", &wrapper);
    let network = Network::start();
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let _link = network.laptop.runs(&laptop.vox(&sshd.link(&[]))).start();
    wait::until("the link", || laptop.json(&["link"])["boxes"][0]["state"] == "up");
    dev_box.run(&["say", SHORT]).ok();
    laptop.assert_heard(SHORT);
}

#[test]
fn a_clock_that_jumps_disturbs_no_sound_and_stretches_no_snooze() {
    let mut rig = Rig::steady(Layout::Together);
    rig.configure("rate", "200");
    let clock = Clock::of(&mut rig);
    rig.restart_daemons();
    let repo = rig.enabled_repo("shop");
    let words = "This sentence goes on while the clock is set forward, and then a long way back.";
    let caller = rig.vox(&["--json", "say", words]).start();
    for (days, seconds) in [(400, 0.3), (0, 0.6)] {
        rig.ear.wait_for(seconds);
        clock.set_days(days);
    }
    assert_eq!(caller.finish().ok().json()["delivery"], "heard");
    rig.assert_heard(words);

    let fail = || rig.hook(&claude::payload("StopFailure", &repo));
    fail();
    rig.ended_history(2);
    prompt(&rig, &repo, "earlier", "first");
    rig.wait_for_events();
    rig.run(&["context", "show"]).ok();
    let sessions = || rig.json(&["status"])["sessions"].as_array().unwrap().len();
    let known = sessions();
    clock.set_days(400);
    assert_eq!((sessions(), known > 0), (known, true));
    assert_eq!(rig.ended_history(3)[2]["heard_text"], "shop is still waiting for you.");
    clock.set_days(-400);
    fail();
    assert_eq!(column(&rig.ended_history(4), "delivery"), ["heard"; 4]);
    prompt(&rig, &repo, "later", "second");
    rig.wait_for_events();
    rig.run(&["context", "show"]).ok().mentions("second");

    let quiet_until = || {
        rig.json(&["status"])["quiet_until"]
            .as_str()
            .map(|it| it.parse::<jiff::Timestamp>().unwrap())
    };
    rig.run(&["snooze", "30m"]).ok();
    let end = quiet_until().unwrap();
    clock.set_days(-800);
    assert!(end.duration_since(quiet_until().unwrap()).as_hours() >= 399 * 24);
    clock.set_days(0);
    assert_eq!(quiet_until(), None);
}
