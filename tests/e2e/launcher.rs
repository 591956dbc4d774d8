//! The real agent programs, launched by Vox, talking to a scripted model.

mod agents;
mod hosts;
mod leftovers;
mod refusals;

use std::path::{Path, PathBuf};

use serde_json::Value;
use vox_rig::agents::{Agent, Model, Reply, provide};
use vox_rig::{Home, Layout, Rig, Run, wait};

use crate::{column, text};

/// One agent that Vox may launch, with `~/src` as its root.
pub(crate) struct Setup {
    agent: Agent,
    pub(crate) model: Model,
    pub(crate) rig: Rig,
}

impl Setup {
    pub(crate) fn with(agent: Agent, layout: Layout) -> Self {
        let mut rig = Rig::steady(layout);
        rig.configure("rate", "200");
        rig.configure("launcher.roots", "~/src");
        rig.configure("agents.pass_env", "SCRIPTED_KEY");
        let model = provide(&mut rig, &[agent], &[]);
        Self { agent, model, rig }
    }

    /// A repo under the root, with one commit.
    fn repo(&self) -> PathBuf {
        let repo = self.rig.repo("src/shop");
        self.rig.commit(&repo);
        repo
    }

    #[track_caller]
    fn launch(&self, arguments: &[&str]) -> Value {
        self.rig.json(&[&["launch", self.agent.name()], arguments].concat())
    }

    /// Returns the receipt.
    #[track_caller]
    fn steer(&self, arguments: &[&str]) -> String {
        let words = [&["sessions", "steer", self.agent.name()], arguments].concat();
        text(&self.rig.json(&words)["receipt"]).into()
    }

    #[track_caller]
    fn wait_for(&self, field: &str, value: &str) {
        wait::until(value, || sessions(&self.rig)[0][field] == value);
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        stop_all(&self.rig);
    }
}

pub(crate) fn sessions(home: &Home) -> Vec<Value> {
    home.json(&["sessions", "list"])["sessions"].as_array().unwrap().clone()
}

/// Agents outlive their daemon, so dropping a home is not enough.
pub(crate) fn stop_all(home: &Home) {
    for launch in std::fs::read_dir(home.vox_path("run/launches")).into_iter().flatten().flatten() {
        if std::thread::panicking() {
            let mut tmux = home.command("tmux");
            tmux.arg("-S").arg(launch.path().join("tmux")).args(["capture-pane", "-p"]);
            eprintln!("--- the screen\n{}", tmux.run().stdout.trim());
        }
        home.run(&["sessions", "stop", &launch.file_name().to_string_lossy()]);
    }
}

/// Waits until the model has been given exactly these words.
#[track_caller]
fn wait_until_told(model: &Model, words: &str) {
    let quoted = Value::from(words).to_string();
    wait::until(words, || model.was_told(&quoted[1..quoted.len() - 1]));
}

fn is_running(pid: &Value) -> bool {
    fs_err::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

fn folder_of(launched: &Value) -> &Path {
    Path::new(text(&launched["folder"]))
}

pub(crate) fn quiet_reply() -> Reply {
    Reply::text("Done.\n\n<!-- vox: skip -->")
}

#[track_caller]
fn assert_states(home: &Home, states: &[&str]) {
    assert_eq!(column(&sessions(home), "state"), states);
}
