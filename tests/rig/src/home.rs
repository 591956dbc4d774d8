//! One user on one machine: a scratch home, its environment, and the daemons that run in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::machine::{bare_command, built, installed, scratch_folder, test_models};
use crate::{Finished, Hub, Process, Run, Signal, Sound, SoundServer, signal, wait};

pub const SERVICES: [&str; 5] = ["synth", "playback", "conversation", "launcher", "programs"];
const RECOGNIZER: &str = "whisper-base.en";
const TO_CLEAN_UP: Duration = Duration::from_secs(10);

pub struct Home {
    pub hub: Hub,
    variables: BTreeMap<String, OsString>,
    folder: TempDir,
}

impl Home {
    /// A home with no voices and no speaker, in which nothing runs yet.
    pub fn without_speaker() -> Self {
        let mut home =
            Self { hub: Hub::start(), variables: BTreeMap::new(), folder: scratch_folder() };
        home.set("HF_ENDPOINT", home.hub.url());
        home.set("AWS_EC2_METADATA_DISABLED", "true");
        home.set("XDG_RUNTIME_DIR", home.path(""));
        home.set("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}", home.path("no-bus").display()));
        // With no definitions ALSA can open no device, so it cannot fall back to a real one.
        home.set("ALSA_CONFIG_PATH", home.write("alsa.conf", ""));
        home.set("PULSE_SERVER", format!("unix:{}", home.path("no-server").display()));
        home
    }

    pub fn with_speaker(server: &SoundServer) -> Self {
        let mut home = Self::without_speaker();
        server.variables().into_iter().for_each(|(name, value)| home.set(name, value));
        home
    }

    /// Sets a variable for the commands that follow.
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    /// Its commands then find programs in `folder` before any other.
    pub fn put_first_on_path(&mut self, folder: &Path) {
        let rest = self.variables.get("PATH").cloned().or_else(|| std::env::var_os("PATH"));
        self.set("PATH", [folder.into(), rest.unwrap_or_default()].join(OsStr::new(":")));
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// A path under `$HOME`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A path under the Vox home.
    pub fn vox_path(&self, name: &str) -> PathBuf {
        self.path(".punt-labs/vox").join(name)
    }

    /// Writes a file under `$HOME`, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs_err::create_dir_all(path.parent().expect("a folder")).expect("a scratch folder");
        fs_err::write(&path, content).expect("a scratch file");
        path
    }

    /// Writes a shell script under `$HOME`. A link that is there is replaced, not written through.
    pub fn script(&self, name: &str, body: &str) {
        let _ = fs_err::remove_file(self.path(name));
        let path = self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs_err::set_permissions(path, PermissionsExt::from_mode(0o755)).expect("a program");
    }

    /// Every file in a folder of the Vox home, or below it.
    pub fn vox_files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.vox_path(folder)).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
    }

    /// Links the test voices into the models folder.
    pub fn install_voices(&self) {
        fs_err::create_dir_all(self.vox_path("models")).expect("a models folder");
        for voice in ["ljspeech", "john"] {
            for extension in ["onnx", "onnx.json"] {
                let name = format!("en_US-{voice}-medium.{extension}");
                let file = fs_err::canonicalize(test_models().join(&name)).expect("a test voice");
                fs_err::os::unix::fs::symlink(file, self.vox_path("models").join(name))
                    .expect("a link");
            }
        }
    }

    /// Links the default models for listening into the models folder.
    pub fn install_recognizer(&self) {
        self.link_model(RECOGNIZER);
        self.install_detector();
    }

    /// What tells speech from other sound, whichever the recognizer.
    pub fn install_detector(&self) {
        self.link_model_file("silero", &installed("VOX_TEST_SILERO"));
    }

    /// The hub's file cannot be had everywhere, so this is a copy, named as a user's own would be.
    pub fn install_speaker_model(&self) {
        let model = installed("VOX_TEST_SPEAKER_MODEL");
        self.configure(
            "voiceprint.model_dir",
            &model.parent().expect("a folder").to_string_lossy(),
        );
    }

    /// Makes a voiceprint of the voice of [`Sound::spoken`].
    pub fn enrol_the_user(&self) {
        self.install_speaker_model();
        Sound::reading().save(&self.path("reading.wav"));
        self.run(&["voiceprint", "add", "reading.wav"]).ok();
    }

    pub fn install_kokoro(&self) {
        self.link_folder("kokoro", &installed("VOX_TEST_KOKORO"));
    }

    /// Links one of the test models that has a folder of its own.
    pub fn link_model(&self, name: &str) {
        self.link_folder(name, &test_models().join(name));
    }

    /// File by file, so that removing or replacing the model leaves the shared one alone.
    fn link_folder(&self, model: &str, folder: &Path) {
        for file in fs_err::read_dir(folder).expect("a test model") {
            self.link_model_file(model, &file.expect("a file").path());
        }
    }

    fn link_model_file(&self, model: &str, file: &Path) {
        let folder = self.vox_path("models").join(model);
        fs_err::create_dir_all(&folder).expect("a model's folder");
        let link = folder.join(file.file_name().expect("a name"));
        let _ = std::fs::remove_file(&link);
        fs_err::os::unix::fs::symlink(fs_err::canonicalize(file).expect("a model"), link)
            .expect("a link");
    }

    /// Makes a git repo under `$HOME`.
    pub fn repo(&self, name: &str) -> PathBuf {
        self.command("git").args(["init", name]).run().ok();
        self.path(name)
    }

    /// Gives a repo its first commit, which a worktree needs.
    pub fn commit(&self, repo: &Path) {
        let words =
            "-c user.name=Test -c user.email=test@example.com commit --allow-empty -m Start";
        self.command("git").current_dir(repo).args(words.split(' ')).run().ok();
    }

    pub fn enabled_repo(&self, name: &str) -> PathBuf {
        let repo = self.repo(name);
        self.vox(&["enable"]).current_dir(&repo).run().ok();
        repo
    }

    /// A command that knows of nothing but this home.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = bare_command(program, self.folder.path());
        command.envs(&self.variables);
        command
    }

    pub fn vox(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(built("vox"));
        command.args(arguments);
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.vox(arguments).run()
    }

    /// The result of a `vox` command that has to succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[&["--json"], arguments].concat()).ok().json()
    }

    #[track_caller]
    pub fn configure(&self, setting: &str, value: &str) {
        self.run(&["config", "set", "--user", setting, value]).ok();
    }

    /// Sends an agent's event, as its host would. Nobody attends the host, so a hook that asks
    /// does not wait for an answer.
    #[track_caller]
    pub fn hook(&self, payload: &Value) -> Finished {
        self.vox(&["hook"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0").feed(payload.to_string()).ok()
    }

    /// A hook that meets a slow daemon leaves its event for later.
    #[track_caller]
    pub fn wait_for_events(&self) {
        let waiting = || self.vox_files("run/events").len();
        while let before @ 1.. = waiting() {
            wait::until("an event to be delivered", || waiting() < before);
        }
    }

    #[track_caller]
    pub fn history(&self) -> Vec<Value> {
        self.json(&["history"])["entries"].as_array().expect("entries").clone()
    }

    /// Waits until the history has `count` entries or more, all of them ended.
    #[track_caller]
    pub fn ended_history(&self, count: usize) -> Vec<Value> {
        let is_open =
            |entry: &Value| entry["delivery"] == "queued" || entry["delivery"] == "playing";
        wait::for_value("speech to end", || {
            Some(self.history()).filter(|all| all.len() >= count && !all.iter().any(is_open))
        })
    }

    pub fn log(&self) -> String {
        fs_err::read_to_string(self.vox_path("logs/vox.log")).unwrap_or_default()
    }

    pub fn token(&self) -> String {
        fs_err::read_to_string(self.vox_path("run/serve.token")).expect("a token").trim().into()
    }

    pub fn socket(&self, service: &str) -> PathBuf {
        self.vox_path(&format!("run/{service}.sock"))
    }

    pub fn url(&self, service: &str) -> String {
        format!("unix://{}", self.socket(service).display())
    }

    /// Starts `voxd` as a user would by hand, and waits until it listens.
    #[track_caller]
    pub fn voxd(&self, services: &[&str]) -> Process {
        let mut daemon = self.command(built("voxd")).args(services).in_own_session().start();
        for service in if services.is_empty() { &SERVICES } else { services } {
            wait::until(service, || {
                assert!(daemon.is_running(), "voxd ended");
                UnixStream::connect(self.socket(service)).is_ok()
            });
        }
        daemon
    }

    /// The process that holds the service's lock now.
    pub fn pid_of(&self, service: &str) -> Option<u32> {
        let lock = File::open(self.vox_path(&format!("run/{service}.lock"))).ok()?;
        let Err(TryLockError::WouldBlock) = lock.try_lock_shared() else { return None };
        serde_json::from_reader::<_, Value>(lock).ok()?["pid"].as_u64()?.try_into().ok()
    }

    /// The processes that host a service here.
    pub fn daemons(&self) -> BTreeSet<u32> {
        SERVICES.iter().filter_map(|service| self.pid_of(service)).collect()
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        crate::opencode_service::end(self.folder.path());
        // A hook's forwarder may be about to start a daemon. It holds this lock until it has.
        let events = File::open(self.vox_path("run/events"));
        if let Ok(events) = &events {
            wait::at_most(TO_CLEAN_UP, || events.try_lock().ok());
        }
        wait::at_most(TO_CLEAN_UP, || {
            let daemons = self.daemons();
            daemons.iter().for_each(|pid| signal(*pid, Signal::KILL));
            daemons.is_empty().then_some(())
        });
        if std::thread::panicking() {
            let log = self.log();
            let last: Vec<&str> = log.lines().rev().take(30).collect();
            last.iter().rev().for_each(|line| eprintln!("log: {line}"));
        }
    }
}
