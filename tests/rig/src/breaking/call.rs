//! A blow to one process in the midst of a call.

use std::time::Duration;

use serde_json::Value;

use super::{Blow, SERVER};
use crate::agents::{Agent, Reply};
use crate::{Layout, Phone, Rig, Run, wait};

const QUESTION: &str = "Why does it retry?";
const FOR_WORD_OF_THE_END: Duration = Duration::from_secs(10);

pub struct CallHavoc {
    phone: Phone,
    random: fastrand::Rng,
}

impl CallHavoc {
    pub fn new(seed: u64) -> Self {
        let rig = Rig::steady(Layout::Apart);
        rig.configure("rate", "250");
        Self { phone: Phone::on(rig, &[Agent::Pi]), random: fastrand::Rng::with_seed(seed) }
    }

    /// Panics if the call cannot begin or be ended, leaves anything running, or its log loses
    /// the question or claims that a reply which was cut off was heard.
    pub fn round(&mut self, victim: &str, blow: Blow) {
        let phone = &mut self.phone;
        // It serves as the summary too, whichever is asked for next.
        let long: String = (1..=60).map(|step| format!("Step {step} moves the rows. ")).collect();
        phone.model.script([Reply::text(&long), Reply::text(&long)]);
        let caller = phone.in_repo(&["--json", "call", "start"]).start();
        phone.wait_until_listening_for("a call");
        phone.wait_for_the_users_turn();
        phone.say(QUESTION);
        phone.call_turn(2);
        let agents = phone.children_of_conversation();

        let pid = blow.strike(phone, victim, Duration::from_millis(self.random.u64(100..1500)));
        phone.run(&["status"]).ok();
        phone.run(&["call", "stop"]);
        caller.finish();
        blow.relent(phone, victim, pid);
        if (victim, blow) == (SERVER, Blow::Kill) {
            phone.mic = phone.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
        }

        phone.run(&["daemon", "start"]).ok();
        let log = phone.ended_call();
        assert_eq!(log["turns"][1]["text"], QUESTION, "{log:#}");
        let mut turns = log["turns"].as_array().into_iter().flatten();
        let is_the_reply = |text: &str| text.starts_with("Step 1");
        let is_claimed = turns
            .any(|it| it["delivery"] == "heard" && it["text"].as_str().is_some_and(is_the_reply));
        assert!(!is_claimed, "{log:#}");
        phone.mic.wait_until_closed();
        let has_ended =
            |pid| fs_err::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
        wait::until("the call agent to end", || agents.iter().all(has_ended));
        // Word of why it ended is offered again every few seconds, until the service is back.
        if blow == Blow::Kill
            && ["synth", "playback"].contains(&victim)
            && log["ending"] == "broken"
        {
            let is_word = |it: &Value| {
                it["delivery"] == "heard" && it["text"].to_string().contains("The call has ended")
            };
            wait::at_most(FOR_WORD_OF_THE_END, || phone.history().pop().filter(is_word));
        }
        phone.ear.take();
        phone.assert_speaks("It works.");
    }
}
