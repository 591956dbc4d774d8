//! Starting, replacing and stopping the daemon.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use vox_rig::{Home, Layout, Rig, Run, SERVICES, Signal, SoundServer, built, signal, wait};

use crate::long_text;

both_ways!(sigterm_in_mid_speech_is_a_clean_end, status_names_the_process_of_each_service);

fn sigterm_in_mid_speech_is_a_clean_end(mut rig: Rig) {
    let caller = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(0.5);
    for mut daemon in std::mem::take(&mut rig.daemons) {
        daemon.signal(Signal::TERM);
        assert_eq!(daemon.finish().ok().output(), "");
    }
    caller.finish();
    assert!(SERVICES.iter().all(|service| !rig.socket(service).exists()));
    rig.ear.take();

    rig.restart_daemons();
    let entry = &rig.history()[0];
    assert!(entry["delivery"] == "cut" || entry["delivery"] == "failed", "{entry}");
    rig.assert_silent();
}

fn status_names_the_process_of_each_service(rig: Rig) {
    let status = rig.json(&["status"]);
    for service in SERVICES {
        let shown = &status["services"][service];
        assert_eq!(shown["up"], true);
        assert_eq!(shown["pid"], rig.pid_of(service).unwrap());
        assert_eq!(shown["endpoint"], rig.url(service));
        assert_eq!(shown["version"], env!("CARGO_PKG_VERSION"));
    }
    assert_eq!(rig.daemons(), rig.daemons.iter().map(|daemon| daemon.id()).collect());
}

#[test]
fn start_status_restart_and_stop() {
    let home = Home::without_speaker();
    home.run(&["daemon", "status"]).exits(1).mentions("not running");
    home.run(&["status"]).ok();
    home.run(&["hush"]).ok();
    assert!(home.daemons().is_empty());

    let first = home.json(&["daemon", "start"])["pid"].clone();
    assert_eq!(first, home.pid_of("synth").unwrap());
    assert_eq!(home.json(&["daemon", "start"])["pid"], first);
    assert_eq!(home.json(&["daemon", "status"])["status"], "ok");
    let token = home.token();

    assert_ne!(home.json(&["daemon", "restart"])["pid"], first);
    assert_eq!((home.daemons().len(), home.token()), (1, token));
    for (name, mode) in [("", 0o700), ("run/serve.token", 0o600)] {
        assert_eq!(home.vox_path(name).metadata().unwrap().permissions().mode() & 0o777, mode);
    }

    home.run(&["daemon", "stop"]).ok();
    assert!(home.daemons().is_empty());
    home.run(&["daemon", "stop"]).ok().mentions("not running");
}

#[test]
fn twenty_racing_clients_start_one() {
    let home = Home::without_speaker();
    let clients: Vec<_> = (0..20).map(|_| home.vox(&["history"]).start()).collect();
    for client in clients {
        client.finish().ok();
    }
    assert_eq!(home.daemons().len(), 1);
    let log = home.log();
    assert_eq!((log.matches("hosting").count(), log.matches("ERROR").count()), (1, 0), "{log}");
}

#[test]
fn the_sockets_of_a_killed_daemon_are_cleared() {
    let home = Home::without_speaker();
    home.run(&["daemon", "start"]).ok();
    signal(home.pid_of("synth").unwrap(), Signal::KILL);
    wait::until("the daemon to die", || home.daemons().is_empty());
    assert!(home.socket("synth").exists());
    home.run(&["history"]).ok();
    home.run(&["daemon", "status"]).ok();
}

#[test]
fn only_what_is_missing_is_started() {
    let home = Home::without_speaker();
    let playback = home.voxd(&["playback"]);
    home.run(&["history"]).ok();
    assert_eq!((home.pid_of("playback"), home.daemons().len()), (Some(playback.id()), 2));
    home.command(built("voxd")).arg("playback").run().exits(1).mentions("already running");
}

/// Runs `vox daemon start` from an installation that is newer than this build.
pub(crate) fn start_after_upgrade(home: &Home) {
    // By `cp`, as a file that any thread here has open for writing cannot be run.
    home.command("cp").args([built("vox"), built("voxd"), home.path("")]).run().ok();
    let later = SystemTime::now() + Duration::from_secs(60);
    fs_err::File::open(home.path("voxd")).unwrap().file().set_modified(later).unwrap();
    home.command(home.path("vox")).args(["daemon", "start"]).run().ok();
}

#[test]
fn an_older_daemon_that_vox_started_is_replaced() {
    let home = Home::without_speaker();
    home.run(&["daemon", "start"]).ok();
    let older = home.daemons();
    start_after_upgrade(&home);
    let newer = home.daemons();
    assert!(newer.len() == 1 && newer != older);

    home.run(&["history"]).ok();
    assert_eq!(home.daemons(), newer);
}

#[test]
fn an_older_daemon_that_the_user_started_is_left_alone() {
    let home = Home::without_speaker();
    let by_hand = home.voxd(&[]);
    start_after_upgrade(&home);
    assert_eq!(home.daemons(), [by_hand.id()].into());
}

#[test]
fn a_daemon_whose_home_is_deleted_ends_and_leaves_the_next_one_alone() {
    let mut rig = Rig::steady(Layout::Together);
    crate::music::add(&rig, "Tones", &[(440, 0.3, 90.0)]);
    rig.run(&["music", "play", "Tones"]).ok();
    rig.ear.wait_for(0.2);
    fs_err::rename(rig.vox_path(""), rig.path("trash")).unwrap();
    rig.run(&["daemon", "start"]).ok();
    wait::until("the old one to end", || !rig.daemons[0].is_running());
    wait::until("silence", || rig.ear.listen_for(0.3).voiced_seconds() == 0.0);
    assert_eq!(rig.json(&["daemon", "status"])["status"], "ok");
}

#[test]
fn a_damaged_token_heals_while_the_daemon_runs() {
    let rig = Rig::steady(Layout::Together);
    fs_err::write(rig.vox_path("run/serve.token"), [0; 65]).unwrap();
    rig.assert_speaks(crate::SHORT);
}

#[test]
fn a_daemon_that_cannot_find_the_speakers_gives_way_to_a_shell_that_can() {
    let server = SoundServer::start();
    let mut home = Home::without_speaker();
    let say = ["say", "--provider", "espeak", crate::SHORT];
    home.run(&say).exits(1);
    home.set("PULSE_SERVER", format!("unix:{}", server.socket().display()));
    assert_eq!(home.json(&say)["delivery"], "heard");

    let sounding = home.daemons();
    home.unset("PULSE_SERVER");
    home.set("TZ", "Asia/Tokyo");
    assert_eq!(home.json(&["say", "--provider", "espeak", crate::OTHER])["delivery"], "heard");
    assert_eq!(home.daemons(), sounding);
    home.run(&["status"]).mentions("without this shell's TZ");
}
