//! PipeWire answers in PulseAudio's place, with timing and habits of its own.

use vox_rig::{Home, PipeWire, Run, Sound, wait};

use crate::listening::{assert_is_the_young_man, young_man};
use crate::reach::is_seen;
use crate::{SHORT, long_text};

fn steady_home(server: &PipeWire) -> Home {
    let home = server.home();
    home.configure("provider", "espeak");
    home.configure("buffer_frames", "4800");
    home
}

#[test]
fn speech_is_heard_whole_is_hushed_and_lets_the_device_go() {
    let server = PipeWire::start();
    let (ear, home) = (server.record(), steady_home(&server));
    home.run(&["say", "--out", "rendering.wav", SHORT]).ok();
    // First on a new stream, then on one that replaces it.
    for _ in 0..2 {
        assert_eq!(home.json(&["say", "--once", "0", SHORT])["delivery"], "heard");
        ear.take().assert_like(&Sound::from_wav(&home.path("rendering.wav")));
    }

    let say = home.vox(&["--json", "say", &long_text()]).start();
    ear.wait_for(1.0);
    home.run(&["hush"]).ok();
    assert_eq!(say.finish().json()["delivery"], "cut");
    wait::until("the device to be released", || server.streams() == 0);
}

#[test]
fn the_default_buffer_is_enough_to_be_heard() {
    let server = PipeWire::start();
    let (ear, home) = (server.record(), server.home());
    assert_eq!(home.json(&["say", "--provider", "espeak", SHORT])["delivery"], "heard");
    assert!(ear.take().voiced_seconds() > 0.3);
}

#[test]
fn speech_fails_when_the_server_goes() {
    let server = PipeWire::start();
    let (ear, home) = (server.record(), steady_home(&server));
    let say = home.vox(&["say", &long_text()]).start();
    ear.wait_for(0.2);
    drop(server);
    say.finish().exits(1).mentions("There is no speaker");
}

#[test]
fn the_microphone_is_heard_and_missed_when_unplugged() {
    let server = PipeWire::start();
    let (mic, home) = (server.plug_in_microphone(), steady_home(&server));
    home.install_recognizer();
    home.configure("listen.seconds", "200");
    let listen = || {
        let listening = home.vox(&["--json", "listen"]).start();
        home.wait_until_listening();
        listening
    };

    let listening = listen();
    mic.feed(&young_man());
    assert_is_the_young_man(crate::text(&listening.finish().ok().json()["text"]));

    let listening = listen();
    mic.unplug();
    assert_eq!(listening.finish().exits(1).json()["reason"], "MICROPHONE_LOST");
}

#[test]
fn another_program_that_records_is_a_meeting_and_ends_the_listening() {
    let server = PipeWire::start();
    let (mic, home) = (server.plug_in_microphone(), steady_home(&server));
    home.install_recognizer();
    home.configure("listen.seconds", "200");
    let listening = home.vox(&["listen"]).start();
    home.wait_until_listening();
    is_seen(&home, "at_desk");

    let _meeting = mic.recorded_by("Zoom", &[]);
    listening.finish().exits(1).mentions("Another program has begun to record");
}
