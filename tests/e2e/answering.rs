//! Answering by voice, and hands-free replies.

mod commands;
mod dialogs;
mod hands_free;
mod hearing;
pub(crate) mod hosts;
mod limits;
mod linked;
mod looking_back;
mod typing;
mod voiceprint;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_rig::vendors::Vendors;
use vox_rig::{Home, Layout, Microphone, Process, Rig, Run, Sound, claude, wait};

use crate::text;

const QUESTION: &str = "Shall I push the branch?";

/// A user within earshot of the repo `shop`, whose words a scripted recognizer knows.
struct Room {
    microphone: Microphone,
    vendors: Vendors,
    repo: PathBuf,
    rig: Rig,
}

impl Room {
    fn with(setting: &str) -> Self {
        Self::laid_out(Layout::Together, setting)
    }

    fn laid_out(layout: Layout, setting: &str) -> Self {
        let (rig, vendors) = (Rig::steady(layout), Vendors::start());
        let room = Self {
            microphone: rig.server.plug_in_microphone().in_a_quiet_room(),
            repo: rig.enabled_repo("shop"),
            vendors,
            rig,
        };
        room.rig.configure("openai.base_url", &room.vendors.compatible_url());
        let settings =
            [("listen.provider", "openai"), ("listen.seconds", "60"), ("listen.pause_ms", "500")];
        for (name, value) in settings.into_iter().chain([("rate", "200"), (setting, "y")]) {
            room.rig.configure(name, value);
        }
        room
    }

    fn use_real_recognizer(&self) {
        self.rig.install_recognizer();
        self.rig.configure("listen.provider", "local");
    }

    /// Says `words` once Vox listens.
    #[track_caller]
    fn say(&self, words: &str) {
        self.say_as(words, &Sound::spoken(words));
    }

    /// Makes `sound` once Vox listens, and has it recognized as `words`.
    #[track_caller]
    fn say_as(&self, words: &str, sound: &Sound) {
        self.rig.wait_until_listening();
        self.vendors.transcripts(&[words]);
        // What is under way as the tone ends may lack its start, and is asked for again.
        self.microphone.feed(&Sound::joined(&[&Sound::silence(0.4), sound]));
    }

    fn send(&self, session: &str, name: &str, changes: Value) -> Process {
        hook(&self.rig, &self.repo, session, name, changes)
    }

    fn request(&self, session: &str, command: &str) -> Process {
        request(&self.rig, &self.repo, session, command)
    }

    #[track_caller]
    fn hears(&self, words: &str) {
        hears(&self.rig, words);
    }

    /// Checks that a yes now counts for nothing, and that a screen can still answer the only dialog.
    #[track_caller]
    fn leaves_to_screens(&self, hook: Process) {
        let id = wait::for_value("the request", || {
            self.rig.json(&["inbox"])["requests"][0]["id"].as_str().map(str::to_owned)
        });
        // This takes what has been dictated so far.
        self.vendors.dictated();
        let parts = [&Sound::silence(0.4), &Sound::spoken("yes"), &Sound::silence(1.0)];
        self.microphone.feed(&Sound::joined(&parts));
        assert!(!self.microphone.is_open());
        assert!(self.vendors.dictated().is_empty());
        self.rig.run(&["deny", &id]).ok();
        assert_eq!(decision(hook)["behavior"], "deny");
    }

    /// Waits for the microphone to open, and to close again.
    #[track_caller]
    fn gives_up(&self) {
        // It can open and close between two looks, and then only the server's events tell of it.
        let events = self.rig.command("pactl").arg("subscribe").start();
        let has_closed = || events.stdout_so_far().contains("'remove' on source-output");
        wait::until("the microphone to open", || self.microphone.is_open() || has_closed());
        self.microphone.wait_until_closed();
    }

    /// Waits until an answer is listened for just after `words`.
    #[track_caller]
    fn listens_after(&self, words: &str) {
        self.hears(words);
        self.rig.wait_until_listening();
    }
}

/// Starts the hook of a captured payload.
pub(crate) fn hook(home: &Home, repo: &Path, session: &str, name: &str, changes: Value) -> Process {
    let payload = claude::event(name, repo, session, changes);
    let mut hook = home.vox(&["hook"]).start();
    hook.stdin().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

pub(crate) fn request(home: &Home, repo: &Path, session: &str, command: &str) -> Process {
    hook(
        home,
        repo,
        session,
        "PermissionRequest.Bash",
        json!({ "tool_input": { "command": command } }),
    )
}

/// Null if the hook left the dialog alone.
#[track_caller]
pub(crate) fn decision(hook: Process) -> Value {
    let ended = hook.finish().ok();
    assert_eq!(ended.stderr, "");
    if ended.stdout.is_empty() {
        Value::Null
    } else {
        ended.json()["hookSpecificOutput"]["decision"].take()
    }
}

pub(crate) fn allowed() -> Value {
    json!({ "behavior": "allow" })
}

/// Waits until the latest speech has held `words` and been heard to its end.
#[track_caller]
pub(crate) fn hears(home: &Home, words: &str) {
    let is_it = |said: &Value| said["delivery"] == "heard" && text(&said["text"]).contains(words);
    wait::until(&format!("{words:?} to be heard"), || home.history().last().is_some_and(is_it));
}
