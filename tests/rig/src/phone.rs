//! A user on open laptop speakers, with a real call agent on a scripted model.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::agents::{self, Agent, Model};
use crate::vendors::Vendors;
use crate::{Layout, Microphone, Rig, Run};

/// It acts as its [`Rig`], whose microphone hears its speaker.
pub struct Phone {
    pub mic: Microphone,
    pub model: Model,
    /// The recognizer, unless the real one is used.
    pub vendors: Vendors,
    /// An enabled repo called shop.
    pub repo: PathBuf,
    rig: Rig,
}

impl Phone {
    /// With a scripted recognizer, and the first of `agents` as the call agent.
    pub fn with(agents: &[Agent]) -> Self {
        Self::on(Rig::steady(Layout::Together), agents)
    }

    pub fn on(rig: Rig, agents: &[Agent]) -> Self {
        let phone = Self::with_headphones(rig, agents);
        Self { mic: phone.mic.beside_the_speaker(), ..phone }
    }

    pub fn in_a_live_room(rig: Rig, agents: &[Agent]) -> Self {
        let phone = Self::with_headphones(rig, agents);
        Self { mic: phone.mic.in_a_live_room(), ..phone }
    }

    fn with_headphones(mut rig: Rig, agents: &[Agent]) -> Self {
        let (repo, vendors) = (rig.enabled_repo("shop"), Vendors::start());
        let model = agents::provide(&mut rig, agents, &[&repo]);
        vendors.direct(&mut rig);
        vendors.give_keys(&rig);
        rig.configure("listen.provider", "openai");
        rig.install_detector();
        rig.configure("call.agent", agents.first().map_or("none", |agent| agent.name()));
        rig.restart_daemons();
        let mic = rig.server.plug_in_microphone().in_a_quiet_room();
        Self { mic, model, vendors, repo, rig }
    }

    pub fn use_real_recognizer(&self) {
        self.install_recognizer();
        self.run(&["config", "unset", "--user", "listen.provider"]).ok();
    }

    /// `vox`, run in the repo.
    pub fn in_repo(&self, arguments: &[&str]) -> Command {
        let mut command = self.vox(arguments);
        command.current_dir(&self.repo);
        command
    }

    /// Starts a call in the repo, and returns once it is the user's turn.
    #[track_caller]
    pub fn dial(&self) {
        self.in_repo(&["call", "start", "--no-wait"]).run().ok();
        self.wait_for_the_users_turn();
    }

    /// Says `words` into the microphone, and has the scripted recognizer hear just those.
    #[track_caller]
    pub fn say(&self, words: &str) {
        self.vendors.transcripts(&[words]);
        self.mic.say(words);
    }

    /// Says `words`, waits until all that follows has been spoken, and returns the last turn.
    #[track_caller]
    pub fn ask(&self, words: &str) -> Value {
        let before = self.call_turns().len();
        self.say(words);
        self.call_turn(before + 2);
        self.wait_for_the_users_turn();
        self.call_turns().pop().expect("a turn")
    }

    /// Hangs up, waits for the summary, and returns the log. The model needs a reply for that.
    #[track_caller]
    pub fn hang_up(&self) -> Value {
        self.run(&["call", "stop"]).ok();
        self.mic.wait_until_closed();
        self.ended_call()
    }
}

impl Deref for Phone {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl DerefMut for Phone {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
