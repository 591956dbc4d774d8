//! Each service and the sound server, killed or frozen.

use vox_rig::breaking::{Blow, CallHavoc, Havoc, SERVER, VICTIMS};
use vox_rig::{Home, Layout, Rig, Run, Signal, signal, wait};

use super::prompt;
use crate::{SHORT, long_text};

#[test]
fn each_is_killed_amid_speech_music_and_writes() {
    let mut havoc = Havoc::new(1);
    VICTIMS.iter().for_each(|victim| havoc.round(victim, Blow::Kill));
}

#[test]
fn each_is_frozen_amid_speech_music_and_writes() {
    let mut havoc = Havoc::new(2);
    VICTIMS.iter().for_each(|victim| havoc.round(victim, Blow::Freeze));
}

#[test]
fn what_a_call_needs_is_killed() {
    let mut havoc = CallHavoc::new(3);
    for victim in ["synth", "playback", "conversation", SERVER] {
        havoc.round(victim, Blow::Kill);
    }
}

#[test]
fn what_a_call_needs_is_frozen() {
    let mut havoc = CallHavoc::new(4);
    for victim in ["playback", "conversation"] {
        havoc.round(victim, Blow::Freeze);
    }
}

#[test]
fn a_frozen_synth_can_be_hushed_and_restarted() {
    let rig = Rig::steady(Layout::Apart);
    let caller = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(0.3);
    signal(rig.pid_of("synth").unwrap(), Signal::STOP);
    assert_eq!(rig.json(&["hush"])["cut"], true);
    rig.ear.take();

    rig.run(&["daemon", "restart"]).ok();
    caller.finish().exits(1);
    assert_eq!(rig.history()[0]["delivery"], "failed");
    rig.assert_speaks(SHORT);
}

#[test]
fn events_that_waited_outlive_a_daemon_that_dies_as_it_is_given_them() {
    let home = Home::without_speaker();
    let repo = home.enabled_repo("shop");
    home.run(&["log", "debug"]).ok();
    home.run(&["daemon", "stop"]).ok();
    fs_err::create_dir_all(home.vox_path("run/events")).unwrap();
    let forwarder = std::fs::File::open(home.vox_path("run/events")).unwrap();
    forwarder.lock().unwrap();
    for words in ["crimson", "green"] {
        prompt(&home, &repo, "a", words);
    }
    let mut daemon = home.voxd(&[]);
    daemon.signal(Signal::STOP);
    drop(forwarder);
    prompt(&home, &repo, "a", "blue");
    wait::until("a courier", || home.log().contains("handing over"));
    daemon.signal(Signal::KILL);

    home.wait_for_events();
    home.run(&["context", "show"]).ok().mentions("crimson").mentions("green").mentions("blue");
}
