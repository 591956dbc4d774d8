//! The user's own music, in real players.

use vox_rig::{Process, Run, Signal, Sound, wait};

use super::Desk;
use crate::long_text;

struct Player<'a> {
    desk: &'a Desk,
    name: String,
    _process: Process,
}

impl<'a> Player<'a> {
    /// The first to start has the plain name.
    fn start(desk: &'a Desk, is_first: bool, flags: &[&str]) -> Self {
        Sound::silence(1.0).save(&desk.rig.path(&format!("{is_first}.wav")));
        let mut mpv = desk.rig.command("mpv");
        let mpv = mpv
            .args(["--no-terminal", "--ao=null", "--loop-file", &format!("{is_first}.wav")])
            .args(flags)
            .start();
        let instance = if is_first { String::new() } else { format!(".instance{}", mpv.id()) };
        Self { desk, name: format!("--dest=org.mpris.MediaPlayer2.mpv{instance}"), _process: mpv }
    }

    fn is(&self, status: &str) -> bool {
        let mut ask = self.desk.rig.command("dbus-send");
        ask.args([
            "--print-reply",
            &self.name,
            "/org/mpris/MediaPlayer2",
            "org.freedesktop.DBus.Properties.Get",
        ]);
        ask.args(["string:org.mpris.MediaPlayer2.Player", "string:PlaybackStatus"])
            .run()
            .stdout
            .contains(status)
    }

    #[track_caller]
    fn becomes(&self, status: &str) {
        wait::until(status, || self.is(status));
    }
}

#[test]
fn only_what_was_playing_is_paused_for_listening_and_is_resumed_even_after_a_crash() {
    let desk = Desk::new();
    let (rig, microphone) = (&desk.rig, desk.rig.server.plug_in_microphone().in_a_quiet_room());
    rig.install_recognizer();
    rig.configure("listen.seconds", "60");
    let playing = Player::start(&desk, true, &[]);
    playing.becomes("Playing");
    let paused = Player::start(&desk, false, &["--pause"]);
    paused.becomes("Paused");

    // A program that was recording already keeps no music paused.
    let recorder = microphone.recorded_by("OBS", &[]);
    let listening = rig.vox(&["listen"]).start();
    playing.becomes("Paused");
    drop(listening);
    playing.becomes("Playing");
    drop(recorder);

    rig.ear.take();
    let speaking = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(1.0);
    assert!(playing.is("Playing"));
    drop(speaking);

    rig.configure("pause_players", "speaking");
    wait::until("quiet", || rig.json(&["status"])["playing"] == false);
    let _speaking = rig.vox(&["say", "--once", "0", &long_text()]).start();
    playing.becomes("Paused");
    vox_rig::signal(rig.daemons[0].id(), Signal::KILL);
    wait::until("its end", || rig.pid_of("playback").is_none());
    assert!(playing.is("Paused"));
    rig.run(&["inbox"]).ok();
    playing.becomes("Playing");
    assert!(paused.is("Paused"));
}
