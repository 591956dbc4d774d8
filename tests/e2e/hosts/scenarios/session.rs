//! One real program with Vox installed in it, and what a user does there.

use std::cell::Cell;
use std::path::PathBuf;

use serde_json::Value;
use vox_hosts::Abilities;
use vox_rig::agents::{self, CodexDaemon, Model, Reply, Terminal};
use vox_rig::{Layout, Rig, Run, wait};

use super::facts::Facts;
use crate::{column, text};

/// The fields are in the order in which they have to end.
pub(super) struct Session {
    pub facts: &'static Facts,
    pub can: Abilities,
    /// How many utterances there should have been.
    heard: Cell<usize>,
    daemon: Option<CodexDaemon>,
    pub model: Model,
    pub repo: PathBuf,
    pub rig: Rig,
}

impl Session {
    /// The user's own set-up, with an enabled repo called shop. Vox is not installed yet.
    pub(super) fn prepare(facts: &'static Facts) -> Self {
        let mut rig = Rig::steady(Layout::Together);
        rig.configure("rate", "200");
        let repo = rig.enabled_repo("shop");
        let model = agents::provide(&mut rig, &[facts.agent], &[&repo]);
        (facts.prepare)(&mut rig);
        let daemon = facts.has_daemon.then(|| CodexDaemon::allow(&rig));
        let can = (facts.limits)(vox_hosts::agent(facts.agent.name()).unwrap().abilities());
        Self { facts, can, heard: Cell::new(0), daemon, model, repo, rig }
    }

    #[track_caller]
    pub(super) fn install(&self) {
        let hosts = self.rig.json(&["install"])["hosts"].take();
        assert_eq!(column(hosts.as_array().unwrap(), "host"), [self.facts.agent.name()]);
    }

    #[track_caller]
    pub(super) fn open(&self) -> Terminal {
        let (agent, rig, repo) = (self.facts.agent, &self.rig, &self.repo);
        let terminal = Terminal::open(&match self.daemon {
            Some(_) => agent.command(rig, repo),
            None => agent.interactive(rig, repo),
        });
        (self.facts.start)(&terminal);
        terminal.wait_for(self.facts.ready);
        terminal
    }

    /// One run with no terminal, which has to use every reply and no more.
    #[track_caller]
    pub(super) fn headless(&self, prompt: &str, replies: &[Reply]) {
        let before = self.model.requests().len();
        self.model.script(replies.to_vec());
        let finished = self.facts.agent.headless(&self.rig, &self.repo, prompt).run().ok();
        assert_eq!(self.model.requests().len() - before, replies.len(), "{}", finished.output());
    }

    pub(super) fn touch(&self, file: &str) -> Reply {
        (self.facts.shell)(&format!("touch {file}"))
    }

    /// Asserts that there has been one more utterance, which held `words` and came out of the speaker.
    #[track_caller]
    pub(super) fn hears(&self, words: &str) {
        self.heard.set(self.heard.get() + 1);
        let said = self.hears_no_more().pop().unwrap();
        assert!(said["delivery"] == "heard" && text(&said["heard_text"]).contains(words), "{said}");
        assert!(self.rig.ear.take().voiced_seconds() > 0.2);
    }

    #[track_caller]
    pub(super) fn hears_no_more(&self) -> Vec<Value> {
        let history = self.rig.ended_history(self.heard.get());
        assert_eq!(history.len(), self.heard.get(), "{:?}", column(&history, "text"));
        history
    }

    pub(super) fn listed(&self, command: &str, field: &str) -> Vec<Value> {
        self.rig.json(&[command])[field].as_array().unwrap().clone()
    }

    /// Waits until the only session is in this state.
    #[track_caller]
    pub(super) fn is(&self, state: &str) {
        wait::until(state, || column(&self.listed("status", "sessions"), "state") == [state]);
    }

    /// Waits for the one request, which has to be of `kind` and hold `words`.
    #[track_caller]
    pub(super) fn request(&self, kind: &str, words: &str) -> Value {
        wait::for_value(&format!("only a {kind} that holds {words:?}"), || {
            let [request] = <[Value; 1]>::try_from(self.listed("inbox", "requests")).ok()?;
            (request["kind"] == kind && text(&request["text"]).contains(words)).then_some(request)
        })
    }

    /// Waits until the turn that ends on [`quiet`] words is over.
    #[track_caller]
    pub(super) fn ends_on(&self, terminal: &Terminal, words: &str) {
        terminal.wait_for(words);
        self.is("idle");
    }

    /// Allows `touch FILE` in the program's own dialog.
    #[track_caller]
    pub(super) fn says_yes(&self, terminal: &Terminal, file: &str) {
        terminal.wait_for(self.facts.dialog);
        // Some take no key for a moment after a dialog has opened.
        wait::until("the keyboard's yes", || {
            if terminal.screen().contains(self.facts.dialog) {
                terminal.press(self.facts.yes);
            }
            self.repo.join(file).exists()
        });
    }
}

/// A last reply that gives no notice.
pub(super) fn quiet(words: &str) -> Reply {
    Reply::Text(format!("{words}\n\n<!-- vox: skip -->"))
}
