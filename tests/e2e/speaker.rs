//! Choosing the output, and treating it well.

use std::time::{Duration, Instant};

use vox_rig::{Rig, wait};

use crate::{SHORT, column};

on_a_steady_rig!(
    volume_scales_the_sound,
    the_device_setting_chooses_the_output,
    a_new_default_output_is_followed,
    the_device_is_released_when_idle,
    only_bluetooth_gets_a_lead_in,
    doctor_passes_when_all_is_well,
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
