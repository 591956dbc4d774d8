//! A dev box with no speaker and a laptop with one, each on a network of its own.

mod bad_input;
mod boxes;
mod link;
mod ports;
mod scopes;
mod tls;

use std::path::{Path, PathBuf};

use serde_json::Value;
use vox_rig::network::Network;
use vox_rig::{Home, Layout, Process, Rig, Run, built, claude, wait};

use crate::{SHORT, column, long_text, text};

/// The fields are in the order in which they have to end.
struct Pair {
    box_daemon: Option<Process>,
    dev_box: Home,
    laptop: Rig,
    network: Network,
    repo: PathBuf,
}

fn headless() -> Home {
    let mut dev_box = Home::without_speaker();
    dev_box.set("TTS_PROVIDER", "espeak");
    dev_box
}

fn token(laptop: &Home, flags: &[&str]) -> String {
    text(&laptop.json(&[&["pair"], flags].concat())["token"]).into()
}

fn finishes(dev_box: &Home, repo: &Path, session: &str, reply: &str) {
    let mut payload = claude::stop(repo, reply);
    payload["session_id"] = session.into();
    assert_eq!(dev_box.hook(&payload).output(), "");
}

fn wait_for_link(laptop: &Home, name: &str, state: &str) {
    wait::until(&format!("{name} to be {state}"), || {
        let links = laptop.json(&["link"]);
        links["boxes"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == name && it["state"] == state)
    });
}

impl Pair {
    fn new() -> Self {
        let (laptop, dev_box) = (Rig::steady(Layout::Together), headless());
        let repo = dev_box.enabled_repo("shop");
        let mut pair = Self { box_daemon: None, dev_box, laptop, network: Network::start(), repo };
        pair.start_box_daemon();
        pair
    }

    /// It is the daemon that uses the network, so it must not be left to `vox` to start.
    fn start_box_daemon(&mut self) {
        self.box_daemon = None;
        self.box_daemon =
            Some(self.network.dev_box.runs(&self.dev_box.command(built("voxd"))).start());
        wait::until("the box's daemon", || {
            std::os::unix::net::UnixStream::connect(self.dev_box.socket("conversation")).is_ok()
        });
    }

    fn on_box(&self, arguments: &[&str]) -> std::process::Command {
        self.network.dev_box.runs(&self.dev_box.vox(arguments))
    }

    /// Waits for entry `number` of the box's history to end, counting from one.
    fn entry(&self, number: usize) -> Value {
        self.dev_box.ended_history(number).swap_remove(number - 1)
    }

    fn assert_hook_is_heard(&self) {
        let number = self.dev_box.history().len() + 1;
        finishes(&self.dev_box, &self.repo, "first", &format!("Merged change {number}."));
        let entry = self.entry(number);
        assert_eq!(entry["delivery"], "heard", "{entry}");
        self.laptop.assert_heard(text(&entry["text"]));
    }

    /// Starts a long `vox say`, and returns once the box knows that some of it was heard.
    fn begin_long_speech(&self) -> Process {
        let say = self.on_box(&["--json", "say", "--once", "0", &long_text()]).start();
        wait::until("words to be heard", || {
            let history = self.dev_box.history();
            history
                .last()
                .is_some_and(|last| last["delivery"] == "playing" && last["heard_text"] != "")
        });
        say
    }

    /// The speech that `say` began stops at the speaker, and the history claims no more than was heard.
    fn assert_breaks_off(&self, say: Process) {
        say.finish().exits(1);
        let sound = self.laptop.ear.take();
        let entry = self.dev_box.ended_history(1).pop().unwrap();
        assert_eq!(entry["delivery"], "failed", "{entry}");
        let claimed = text(&entry["heard_text"]);
        assert!(long_text().starts_with(claimed), "{entry}");
        if !claimed.is_empty() {
            let least = self.laptop.rendering(claimed).voiced_seconds() - 0.5;
            assert!(sound.voiced_seconds() > least, "{entry}");
        }
    }

    /// Cuts the cable in mid-sentence, goes on working, and plugs it in again.
    fn assert_rides_out_an_absence(&self) {
        let say = self.begin_long_speech();
        self.network.cut();
        self.assert_breaks_off(say);

        finishes(&self.dev_box, &self.repo, "first", "The old news is done.");
        finishes(&self.dev_box, &self.repo, "first", "Shall I deploy it?");
        finishes(&self.dev_box, &self.repo, "second", "Shall I revert it?");
        let mut answer = claude::payload("UserPromptSubmit", &self.repo);
        answer["session_id"] = "second".into();
        self.dev_box.hook(&answer);
        self.dev_box.wait_for_events();
        self.on_box(&["say", SHORT]).run().exits(1).mentions("playback");
        let status = wait::for_value("a notice to be held", || {
            let status = self.on_box(&["--json", "status"]).run().json();
            status["sessions"].as_array()?.iter().any(|it| it["held"] == true).then_some(status)
        });
        assert_eq!(status["services"]["playback"]["up"], false);
        assert!(status["problems"].to_string().contains("playback"), "{status}");
        self.laptop.assert_silent();

        let before = self.dev_box.ended_history(1).len();
        self.network.restore();
        let account = self.entry(before + 1);
        assert_eq!(account["text"], "While you were away. shop asks: Shall I deploy it?");
        self.laptop.assert_heard(text(&account["text"]));
        assert_eq!(column(&self.dev_box.history()[before..], "delivery"), ["heard"]);
    }
}
