//! A private PipeWire server, with a virtual output named `speaker` and a virtual microphone.

use std::os::unix::net::UnixStream;

use tempfile::TempDir;

use crate::machine::scratch_folder;
use crate::pulse::Client;
use crate::{Home, Microphone, Process, Recorder, Run, wait};

const CONFIG: &str = include_str!("../../pipewire/pipewire.conf");

pub struct PipeWire {
    _session_manager: Process,
    _server: Process,
    client: Client,
    _folder: TempDir,
}

impl PipeWire {
    pub fn start() -> Self {
        let folder = scratch_folder();
        let client = Client::of(folder.path());
        let socket = client.file("native");
        let config = CONFIG.replace("unix:native", &format!("unix:{}", socket.display()));
        fs_err::write(client.file("pipewire.conf"), config).expect("the server's files");
        let server = command(&client, "pipewire")
            .arg("-c")
            .arg(client.file("pipewire.conf"))
            .in_own_session()
            .start();
        wait::until("PipeWire", || UnixStream::connect(&socket).is_ok());

        // Only its policy, since the rest of it would look for real devices.
        let version = command(&client, "wireplumber").arg("--help").run().ok().stdout;
        let policy =
            if version.contains("--profile") { ["-p", "policy"] } else { ["-c", "policy.conf"] };
        let session_manager = command(&client, "wireplumber").args(policy).start();
        client.load("module-null-sink", &["sink_name=speaker", "rate=48000", "channels=2"]);
        let this =
            Self { _session_manager: session_manager, _server: server, client, _folder: folder };
        this.make_default("sink", "speaker");
        this
    }

    /// A home whose speaker is this one.
    pub fn home(&self) -> Home {
        let mut home = Home::without_speaker();
        self.client.variables().into_iter().for_each(|(name, value)| home.set(name, value));
        home
    }

    pub fn record(&self) -> Recorder {
        Recorder::start(self.client.command("parec"), "speaker")
    }

    pub fn plug_in_microphone(&self) -> Microphone {
        let microphone = Microphone::plug_in(self.client.clone());
        self.make_default("source", "mic");
        microphone
    }

    /// How many playback streams are open.
    pub fn streams(&self) -> usize {
        self.client.rows("sink-inputs").len()
    }

    fn make_default(&self, kind: &str, name: &str) {
        let entry = [format!("default.audio.{kind}"), format!(r#"{{"name":"{name}"}}"#)];
        command(&self.client, "pw-metadata").arg("0").args(entry).arg("Spa:String:JSON").run().ok();
        wait::until("the default to change", || {
            self.client.pactl(&[&format!("get-default-{kind}")]).trim() == name
        });
    }
}

fn command(client: &Client, program: &str) -> std::process::Command {
    let mut command = client.command(program);
    command.env("XDG_RUNTIME_DIR", client.file(""));
    command.envs(
        ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|bus| (bus, "disabled:")),
    );
    command
}
