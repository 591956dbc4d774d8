//! A private PulseAudio server, whose only output is a virtual one named `speaker`.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, getpriority_process, setpriority_process};
use tempfile::TempDir;

use crate::machine::{bare_command, scratch_folder};
use crate::{Microphone, Process, Recorder, Run, Signal, wait};

/// Without `norewinds` an idle null sink works in blocks of 2 s, and first sounds come late.
const SINK_FORMAT: [&str; 4] = ["rate=48000", "format=float32le", "channels=2", "norewinds=1"];

pub struct SoundServer {
    process: Option<Process>,
    client: Client,
    _folder: TempDir,
}

impl SoundServer {
    pub fn start() -> Self {
        let folder = scratch_folder();
        let mut server = Self { process: None, client: Client::of(folder.path()), _folder: folder };
        let script = format!(
            "load-module module-null-sink sink_name=speaker {}\n\
             load-module module-native-protocol-unix socket={} auth-anonymous=1 auth-cookie-enabled=0\n",
            SINK_FORMAT.join(" "),
            server.client.file("native").display(),
        );
        fs_err::write(server.client.file("server.pa"), script).expect("a scratch file");
        server.restart();
        server
    }

    /// Starts it at the same address, after a crash if it is running.
    pub fn restart(&mut self) {
        self.kill();
        let mut command = self.client.command("pulseaudio");
        command.args(["-n", "--daemonize=no", "--use-pid-file=no", "--exit-idle-time=-1"]);
        command.args(["--disable-shm=yes", "--realtime=no", "--high-priority=no"]);
        command.args(["--log-target=stderr", "--log-level=error", "-F"]);
        self.process = Some(command.arg(self.client.file("server.pa")).in_own_session().start());
        wait::until("the sound server", || UnixStream::connect(self.client.file("native")).is_ok());
        self.share_our_priority();
    }

    /// It resets its own, and a test that was given a higher one would then starve it.
    fn share_our_priority(&self) {
        let ours = getpriority_process(None).expect("a priority");
        for thread in fs_err::read_dir(format!("/proc/{}/task", self.id())).expect("its threads") {
            let id =
                thread.ok().and_then(|it| Pid::from_raw(it.file_name().to_str()?.parse().ok()?));
            let _ = id.map(|id| setpriority_process(Some(id), ours));
        }
    }

    /// Ends it as a crash would.
    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
        self.process = None;
        let _ = std::fs::remove_file(self.client.file("native"));
    }

    pub fn id(&self) -> u32 {
        self.process.as_ref().expect("it is running").id()
    }

    pub fn signal(&mut self, which: Signal) {
        if let Some(process) = &mut self.process {
            process.signal(which);
        }
    }

    /// Adds a virtual output.
    pub fn add_sink(&self, name: &str) {
        let name = format!("sink_name={name}");
        self.client.load("module-null-sink", &[&[name.as_str()], &SINK_FORMAT[..]].concat());
    }

    /// Adds an output that takes these formats, as a receiver on HDMI does.
    pub fn add_receiver(&self, name: &str, formats: &str) {
        let arguments = [format!("sink_name={name}"), format!("formats={formats}")];
        self.client.load("module-null-sink", &arguments.each_ref().map(String::as_str));
    }

    /// The delay that its streams have asked of the first output, in microseconds.
    pub fn configured_latency(&self) -> u32 {
        let sinks = self.client.pactl(&["list", "sinks"]);
        let figure = sinks.split("configured ").nth(1).and_then(|it| it.split(' ').next());
        figure.and_then(|it| it.parse().ok()).expect("a latency")
    }

    pub fn socket(&self) -> PathBuf {
        self.client.file("native")
    }

    pub fn set_default_sink(&self, name: &str) {
        self.client.pactl(&["set-default-sink", name]);
    }

    /// How many playback streams are open.
    pub fn streams(&self) -> usize {
        self.client.pactl(&["list", "short", "sink-inputs"]).lines().count()
    }

    /// Listens to an output from now on.
    pub fn record(&self, sink: &str) -> Recorder {
        Recorder::start(self.client.command("parec"), sink)
    }

    /// Adds a virtual microphone, and makes it the default input.
    pub fn plug_in_microphone(&self) -> Microphone {
        Microphone::plug_in(self.client.clone())
    }

    pub(crate) fn variables(&self) -> [(&'static str, String); 3] {
        self.client.variables()
    }
}

/// The way to a server, by its folder.
#[derive(Clone)]
pub(crate) struct Client(PathBuf);

impl Client {
    pub(crate) fn of(folder: &Path) -> Self {
        fs_err::write(folder.join("client.conf"), "autospawn = no\n").expect("a scratch file");
        Self(folder.into())
    }

    /// The variables that lead a client here. Like a new user, it is given no cookie.
    pub(crate) fn variables(&self) -> [(&'static str, String); 3] {
        let path = |name| self.file(name).display().to_string();
        [
            ("PULSE_SERVER", format!("unix:{}", path("native"))),
            ("PULSE_RUNTIME_PATH", path("run")),
            ("PULSE_CLIENTCONFIG", path("client.conf")),
        ]
    }

    /// Returns the module's index.
    pub(crate) fn load(&self, module: &str, arguments: &[&str]) -> String {
        self.pactl(&[&["load-module", module], arguments].concat()).trim().into()
    }

    /// The columns of one of `pactl`'s short lists.
    pub(crate) fn rows(&self, kind: &str) -> Vec<Vec<String>> {
        let listed = self.pactl(&["list", "short", kind]);
        listed.lines().map(|line| line.split('\t').map(Into::into).collect()).collect()
    }

    pub(crate) fn pactl(&self, arguments: &[&str]) -> String {
        self.command("pactl").args(arguments).run().ok().stdout
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = bare_command(program, &self.0);
        command.envs(self.variables());
        command
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}
