//! Vox in the real agent programs, which talk to a scripted model.

mod claude;
mod claude_commands;
mod copilot;
mod cursor;
mod followed;
mod generic;
mod install;
mod opencode2;
mod packaging;
mod particular;
mod scenarios;
mod table;

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Model, Reply, Terminal};
use vox_rig::{Finished, Layout, Rig, Run, wait};

use crate::{SHORT, column, text};

const QUESTION: &str = "I rewrote the parser.\n\nShall I push the branch?";
const ASKED: &str = "shop asks: Shall I push the branch?";

/// One agent with Vox installed in it, and an enabled repo called shop.
struct Setup {
    agent: Agent,
    model: Model,
    repo: PathBuf,
    rig: Rig,
}

impl Setup {
    fn with(agent: Agent) -> Self {
        let mut rig = Rig::steady(Layout::Together);
        rig.configure("rate", "200");
        let repo = rig.enabled_repo("shop");
        let model = agents::provide(&mut rig, &[agent], &[&repo]);
        assert_eq!(rig.json(&["install"])["hosts"][0]["host"], agent.name());
        Self { agent, model, repo, rig }
    }

    /// One headless run, which has to use every reply and no more.
    #[track_caller]
    fn turn(&self, prompt: &str, replies: &[Reply]) -> Finished {
        let before = self.model.requests().len();
        self.model.script(replies.to_vec());
        let finished = self.agent.headless(&self.rig, &self.repo, prompt).run().ok();
        assert_eq!(self.model.requests().len() - before, replies.len(), "{}", finished.output());
        finished
    }

    /// A quick headless run that only reports, and then one that asks. Only the second is heard.
    #[track_caller]
    fn assert_only_a_scripts_question_is_heard(&self) {
        self.turn("tidy up", &[Reply::text("I tidied the module.")]);
        self.turn("fix the parser", &[Reply::text(QUESTION)]);
        assert_eq!(self.said(1)["heard_text"], ASKED);
        self.rig.assert_heard(ASKED);
    }

    /// Had the server found another session than the hooks', the first reply would be spoken too.
    #[track_caller]
    fn assert_gives_its_own_summary(&self, terminal: &Terminal, unmute: &str, count: usize) {
        self.rig.configure("summary", "agent");
        let summary = Reply::tool(unmute, json!({ "text": SHORT }));
        self.model.script([Reply::text("I did many things."), summary, Reply::text("Spoken.")]);
        terminal.enter("build it");
        terminal.wait_for("Spoken.");
        self.wait_for_state("idle");
        self.hears(count, SHORT);
        self.rig.configure("summary", "local");
    }

    /// Opens the agent's own interface, and waits until it shows `ready`.
    #[track_caller]
    fn terminal(&self, ready: &str) -> Terminal {
        let terminal = Terminal::open(&self.agent.interactive(&self.rig, &self.repo));
        terminal.wait_for(ready);
        terminal
    }

    /// Waits for the end of utterance number `count`, and asserts that there is no later one.
    #[track_caller]
    fn said(&self, count: usize) -> Value {
        let mut history = self.rig.ended_history(count);
        assert_eq!(history.len(), count, "{:?}", column(&history, "text"));
        history.remove(count - 1)
    }

    /// Asserts that utterance number `count` held `words` and came out of the speaker.
    #[track_caller]
    fn hears(&self, count: usize, words: &str) {
        let said = self.said(count);
        assert!(said["delivery"] == "heard" && text(&said["heard_text"]).contains(words), "{said}");
        assert!(self.rig.ear.take().voiced_seconds() > 0.2);
    }

    fn sessions(&self) -> Vec<Value> {
        self.rig.json(&["status"])["sessions"].as_array().expect("sessions").clone()
    }

    /// Waits until the only session is in this state.
    #[track_caller]
    fn wait_for_state(&self, state: &str) {
        wait::until(state, || column(&self.sessions(), "state") == [state]);
    }

    /// Types a prompt that the model never answers, and stops that turn.
    #[track_caller]
    fn interrupt_a_turn(&self, terminal: &Terminal) {
        let before = self.model.requests().len();
        self.model.script([Reply::Hang]);
        terminal.enter("think hard");
        wait::until("the request", || self.model.requests().len() > before);
        self.wait_for_state("working");
        terminal.press("Escape");
        if self.agent.name() == "opencode" {
            terminal.wait_for("again to interrupt");
            terminal.press("Escape");
        }
        self.wait_for_state("idle");
    }

    /// Goes on to the session's fifth prompt, each answered in silence, of which only the last is nudged.
    #[track_caller]
    fn assert_fifth_prompt_is_nudged(&self, terminal: &Terminal, typed: usize) {
        for number in typed + 1..=5 {
            self.model.script([Reply::Text(format!("Answer {number}.\n\n<!-- vox: skip -->"))]);
            terminal.enter(&format!("step {number}"));
            terminal.wait_for(&format!("Answer {number}."));
            self.wait_for_state("idle");
            assert_eq!(
                self.model.was_told("if the mood of this session"),
                number == 5,
                "prompt {number}"
            );
        }
    }
}
