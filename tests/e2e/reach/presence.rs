//! Keeping quiet, and the account afterwards.

use std::io::Write;
use std::os::unix::net::UnixStream;

use serde_json::json;
use vox_rig::agents::Terminal;
use vox_rig::network::{Network, Sshd};
use vox_rig::{Home, Layout, Run, built, claude, wait};

use super::{Desk, is_seen};
use crate::answering::{allowed, decision, hears, request};
use crate::inbox::waiting;
use crate::{column, long_text, music};

#[test]
fn a_meeting_gets_a_banner_and_no_sound_even_over_a_restart_and_then_an_account() {
    let mut desk = Desk::with(Layout::Apart, &[]);
    desk.rig.configure("answer_by_voice", "y");
    let microphone = desk.rig.server.plug_in_microphone();
    let meeting = microphone.recorded_by("Zoom", &[]);
    // No session lived as it began.
    let _hook = desk.request("a", "make docs");
    desk.desktop.banner("make docs");
    desk.rig.run(&["status"]).ok().mentions("in a meeting").mentions("used by Zoom");

    let mut own = desk.rig.vox(&["--json", "say", "The tests pass."]);
    let own = own.current_dir(&desk.repo).env("CLAUDE_CODE_SESSION_ID", "b").run();
    assert_eq!(own.json()["reason"], "HELD");
    desk.rig.restart_daemons();
    waiting(&desk.rig, "permission", "make docs");
    wait::until("its banner again", || desk.desktop.banners().len() == 2);
    desk.rig.assert_silent();
    assert_eq!(desk.rig.json(&["status"])["microphone"]["holders"], json!([]));

    desk.rig.configure("answer_by_voice", "n");
    drop(meeting);
    hears(&desk.rig, "While it was quiet. shop wants to run make docs.");
    hears(&desk.rig, "The tests pass.");
}

#[test]
fn a_meeting_stops_speech_music_and_listening_and_the_need_and_the_music_come_back() {
    let Desk { rig, repo, .. } = &Desk::new();
    let microphone = rig.server.plug_in_microphone().in_a_quiet_room();
    rig.install_recognizer();
    let listening = rig.vox(&["listen"]).start();
    rig.wait_until_listening();
    is_seen(rig, "at_desk");
    let meeting = microphone.recorded_by("Zoom", &[]);
    listening.finish().exits(1).mentions("Another program has begun to record");
    drop(meeting);
    is_seen(rig, "at_desk");

    music::add(rig, "Rainy", &[(440, 0.3, 120.0)]);
    rig.run(&["music", "play", "rainy"]).ok();
    let _long = rig.vox(&["say", &long_text()]).start();
    wait::until("speech", || rig.json(&["status"])["playing"] == true);
    let _hook = request(rig, repo, "a", "make docs");
    wait::until("the notice", || rig.history().len() == 2);
    let meeting = microphone.recorded_by("Zoom", &[]);
    is_seen(rig, "meeting");
    rig.ear.take();
    rig.assert_silent();

    drop(meeting);
    hears(rig, "While it was quiet. shop wants to run make docs.");
    assert_eq!(music::melody(&rig.ear.listen_for(1.5), &[440]), [440]);
}

#[test]
fn meters_recorders_of_an_output_and_named_programs_are_no_meeting() {
    let desk = Desk::new();
    let microphone = desk.rig.server.plug_in_microphone();
    let _others = [
        microphone.recorded_by("Settings", &["--stream-name=Peak detect"]),
        microphone.recorded_by("Screen recorder", &["--device=speaker.monitor"]),
    ];
    desk.finishes("a", "The page loads.");
    hears(&desk.rig, "The page loads.");

    let _always = microphone.recorded_by("Talon", &[]);
    is_seen(&desk.rig, "meeting");
    assert_eq!(desk.rig.json(&["status"])["presence"]["recorders"], json!(["Talon"]));
    desk.finishes("a", "The cart works.");
    desk.rig.configure("presence.ignore", "talon");
    hears(&desk.rig, "The cart works.");
    desk.rig.run(&["status"]).ok().mentions("at the desk (ignoring Talon");
}

#[test]
fn do_not_disturb_holds_everything_under_dunst_and_gnome() {
    let desk = Desk::with(
        Layout::Together,
        &[("XDG_CURRENT_DESKTOP", "ubuntu:GNOME"), ("GSETTINGS_BACKEND", "keyfile")],
    );
    let gnome = |is_on: bool| {
        let words =
            ["set", "org.gnome.desktop.notifications", "show-banners", &(!is_on).to_string()];
        desk.rig.command("gsettings").args(words).run().ok();
    };
    let dunst =
        |is_on: bool| drop(desk.desktop.control(&desk.rig, &["set-paused", &is_on.to_string()]));
    for (switch, command) in [(&gnome as &dyn Fn(bool), "make docs"), (&dunst, "make site")] {
        switch(true);
        is_seen(&desk.rig, "do_not_disturb");
        let hook = desk.request("a", command);
        desk.rig.assert_silent();
        assert!(!desk.desktop.banners().iter().any(|it| it.body == command));

        switch(false);
        hears(&desk.rig, &format!("While it was quiet. shop wants to run {command}."));
        desk.desktop.banner(command);
        desk.rig.run(&["approve", "shop"]).ok();
        assert_eq!(decision(hook), allowed());
        desk.rig.ear.take();
    }
}

#[test]
fn nothing_is_said_of_the_pane_that_the_user_looks_at_until_a_need_has_waited() {
    let desk = Desk::new();
    desk.rig.configure("presence.wait_seconds", "10");
    let agents = Terminal::open(desk.rig.command("sleep").arg("600"));
    agents.tmux(&["set", "-s", "focus-events", "on"]).run().ok();
    let shown =
        |format: &str| agents.tmux(&["display", "-p", format]).run().ok().stdout.trim().to_owned();
    // The user's terminal is another tmux, which can report a loss of focus as one does.
    let user =
        Terminal::open(desk.rig.command("tmux").args(["-S", &shown("#{socket_path}"), "attach"]));
    let has_focus =
        || agents.tmux(&["list-clients", "-F", "#{client_flags}"]).run().stdout.contains("focused");
    wait::until("the user", has_focus);
    let send = |name, changes| {
        user.press("x");
        let mut hook = desk.rig.vox(&["hook"]);
        let mut hook = hook
            .env("TMUX", shown("#{socket_path},1,0"))
            .env("TMUX_PANE", shown("#{pane_id}"))
            .start();
        hook.stdin()
            .write_all(claude::event(name, &desk.repo, "a", changes).to_string().as_bytes())
            .unwrap();
        hook
    };
    send("Stop", json!({ "last_assistant_message": "The page loads." })).finish();
    let _hook = send("PermissionRequest.Bash", json!({ "tool_input": { "command": "make docs" } }));
    let opened = waiting(&desk.rig, "permission", "make docs")["time"].take();
    desk.rig.run(&["status"]).ok().mentions("you are looking at its pane");
    hears(&desk.rig, "make docs");
    desk.desktop.banner("make docs");
    let history = desk.rig.history();
    let [opened, said] = [&opened, &history[0]["time"]]
        .map(|it| crate::text(it).parse::<jiff::Timestamp>().unwrap());
    assert!(history.len() == 1 && said.as_second() - opened.as_second() >= 9, "{history:?}");

    user.tmux(&["send-keys", "-H", "1b", "5b", "4f"]).run().ok();
    wait::until("the focus to go", || !has_focus());
    send("Stop", json!({ "last_assistant_message": "The cart works." })).finish();
    hears(&desk.rig, "The cart works.");
    desk.rig.configure("min_turn_seconds", "30");
    desk.rig.run(&["status"]).ok().mentions("not for quick turns (min_turn_seconds 30)");
}

#[test]
fn a_linked_box_keeps_quiet_and_shows_its_banner_and_learns_no_name() {
    let (laptop, network) = (Desk::new(), Network::start());
    let mut dev_box = Home::without_speaker();
    dev_box.set("TTS_PROVIDER", "espeak");
    let repo = dev_box.enabled_repo("api");
    let _daemon = network.dev_box.runs(&dev_box.command(built("voxd"))).start();
    wait::until("the box's daemon", || UnixStream::connect(dev_box.socket("conversation")).is_ok());
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let _link = network.laptop.runs(&laptop.rig.vox(&sshd.link(&[]))).start();
    wait::until("the link", || laptop.rig.json(&["link"])["boxes"][0]["state"] == "up");

    let microphone = laptop.rig.server.plug_in_microphone();
    let meeting = microphone.recorded_by("Zoom", &[]);
    let first = request(&dev_box, &repo, "a", "make docs");
    assert_eq!(laptop.desktop.banner("make docs").title, "[devbox] api needs permission");
    let status = dev_box.json(&["status"]);
    assert!(
        status["presence"]["state"] == "meeting" && !status.to_string().contains("Zoom"),
        "{status}"
    );
    laptop.rig.assert_silent();

    drop(meeting);
    hears(&dev_box, "While it was quiet. api wants to run make docs.");
    laptop.desktop.press(&laptop.rig, "Approve", "[devbox] api");
    assert_eq!(decision(first), allowed());
    assert_eq!(column(&dev_box.history(), "delivery"), ["heard"]);
}
