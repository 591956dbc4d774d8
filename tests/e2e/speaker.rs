//! Choosing the output, and treating it well.

use std::time::{Duration, Instant};

use vox_rig::{Home, Rig, Run, SoundServer, wait};

use crate::{OTHER, SHORT, column};

on_a_steady_rig!(
    volume_scales_the_sound,
    the_device_setting_chooses_the_output,
    a_new_default_output_is_followed,
    the_device_is_released_when_idle,
    only_bluetooth_gets_a_lead_in,
    doctor_passes_when_all_is_well,
    a_receiver_with_newer_formats_takes_no_device_away,
    a_second_home_waits_its_turn,
);

const LEAD_IN: Duration = Duration::from_millis(500);

#[test]
fn a_pulse_cookie_that_a_full_disk_left_empty_does_no_harm() {
    let mut rig = Rig::steady(vox_rig::Layout::Together);
    rig.write(".config/pulse/cookie", "");
    rig.restart_daemons();
    rig.run(&["say", SHORT]).ok();
    rig.assert_heard(SHORT);
}

fn volume_scales_the_sound(rig: Rig) {
    let [full, half, none] = ["100", "50", "0"].map(|volume| {
        rig.configure("volume", volume);
        rig.run(&["say", "--once", "0", SHORT]).ok();
        rig.ear.take()
    });
    half.assert_like(&full);
    let ratio = half.peak() / full.peak();
    assert!((0.1..0.55).contains(&ratio), "{ratio}");
    assert!(none.is_silent());
}

fn the_device_setting_chooses_the_output(rig: Rig) {
    rig.server.add_sink("desk");
    let desk = rig.server.record("desk");
    rig.configure("device", "desk");
    let listed = rig.json(&["devices"]);
    let devices = listed["devices"].as_array().unwrap();
    assert_eq!(column(devices, "id"), ["speaker", "desk"]);
    assert_eq!([&devices[0]["default"], &devices[1]["chosen"]], [true, true]);

    rig.run(&["say", SHORT]).ok();
    desk.take().assert_like(&rig.rendering(SHORT));
    rig.assert_silent();

    rig.configure("device", "dsek");
    rig.assert_speaks(SHORT);
    rig.run(&["status"]).ok().mentions("dsek");
}

fn a_new_default_output_is_followed(mut rig: Rig) {
    rig.assert_speaks(SHORT);
    rig.server.add_sink("headphones");
    rig.server.set_default_sink("headphones");
    rig.ear = rig.server.record("headphones");
    rig.assert_speaks(SHORT);
}

fn the_device_is_released_when_idle(rig: Rig) {
    assert_eq!(rig.server.streams(), 0);
    rig.run(&["say", "--no-wait", &crate::long_text()]).ok();
    rig.ear.wait_for(0.1);
    assert_eq!(rig.server.streams(), 1);
    rig.run(&["hush"]).ok();
    wait::until("the device to be released", || rig.server.streams() == 0);
    rig.ear.take();
    rig.assert_speaks(SHORT);
}

/// From the start of a command to its first sound, on an output that has had a rest.
fn delay_after_rest(rig: &Rig) -> Duration {
    wait::until("the device to be released", || rig.server.streams() == 0);
    let start = Instant::now();
    rig.run(&["say", "--once", "0", "Go."]).ok();
    rig.ear.take_timed().1.expect("sound").0 - start
}

fn only_bluetooth_gets_a_lead_in(mut rig: Rig) {
    rig.rendering("Go.");
    // A busy machine can add to the delay but never take from it, so one quick start is proof.
    wait::until("a start with no lead-in", || delay_after_rest(&rig) < LEAD_IN);

    rig.server.add_sink("bluez_output.headset");
    rig.server.set_default_sink("bluez_output.headset");
    rig.ear = rig.server.record("bluez_output.headset");
    assert_eq!(rig.json(&["devices"])["devices"][1]["bluetooth"], true);
    assert!(delay_after_rest(&rig) >= LEAD_IN);

    rig.configure("lead_in", "never");
    wait::until("a start with no lead-in", || delay_after_rest(&rig) < LEAD_IN);
}

fn doctor_passes_when_all_is_well(rig: Rig) {
    rig.use_neural_voice();
    rig.install_recognizer();
    let report = rig.json(&["doctor"]);
    assert_eq!([&report["failed"], &report["warned"]], [0, 0], "{report}");
    assert!(column(report["checks"].as_array().unwrap(), "name").contains(&"speaker"));
    assert_eq!(rig.json(&["status"])["problems"], serde_json::json!([]));
}

fn a_receiver_with_newer_formats_takes_no_device_away(rig: Rig) {
    let _mic = rig.server.plug_in_microphone();
    rig.server.add_receiver("hdmi", "pcm;truehd-iec61937;dtshd-iec61937");
    rig.assert_speaks(SHORT);
    let listed = rig.json(&["devices"]);
    let ids = |kind: &str| column(listed[kind].as_array().unwrap(), "id");
    assert_eq!(ids("devices"), ["speaker", "mic_feed", "hdmi"]);
    assert_eq!(ids("microphones"), ["mic"]);
}

#[test]
fn the_card_is_left_a_workable_delay() {
    // With no ear, which would ask for a delay of its own.
    let server = SoundServer::start();
    let home = Home::with_speaker(&server);
    let _say = home.vox(&["say", "--provider", "espeak", &crate::long_text()]).start();
    wait::until("the stream", || server.streams() == 1);
    assert_eq!(server.configured_latency(), 15_000);
}

#[test]
fn the_usual_socket_is_found_when_the_one_named_is_dead_or_none_is() {
    let server = SoundServer::start();
    let refusing = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (named, folder) in [
        (Some("unix:/dev/null".into()), "pulse"),
        (Some(format!("tcp:{refusing}")), "pulse"),
        (None, "own"),
    ] {
        let mut home = Home::without_speaker();
        home.set("PULSE_RUNTIME_PATH", home.path("own"));
        home.set("PULSE_SERVER", named.unwrap_or_default());
        let say = ["say", "--provider", "espeak", SHORT];
        let failed = home.run(&say).exits(1).mentions("own/native").mentions("vox daemon restart");
        assert!(!failed.output().contains("not running"));

        fs_err::create_dir_all(home.path(folder)).unwrap();
        std::os::unix::fs::symlink(server.socket(), home.path(folder).join("native")).unwrap();
        assert_eq!(home.json(&say)["delivery"], "heard");
    }
}

fn a_second_home_waits_its_turn(rig: Rig) {
    let second = Home::with_speaker(&rig.server);
    second.configure("provider", "espeak");
    second.configure("buffer_frames", "4800");
    second.run(&["say", "--out", "warm.wav", OTHER]).ok();
    let first = [SHORT; 4].join(" ");
    rig.run(&["say", "--no-wait", &first]).ok();
    rig.ear.wait_for(0.1);
    second.run(&["say", OTHER]).ok();
    assert_eq!(rig.history()[0]["delivery"], "heard");
    let both = rig.rendering(&first).voiced_seconds() + rig.rendering(OTHER).voiced_seconds();
    let heard = rig.ear.take().voiced_seconds();
    assert!((heard - both).abs() < 0.4, "{heard} s of {both} s");
}
