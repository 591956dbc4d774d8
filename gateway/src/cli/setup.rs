//! `vox setup`.

use std::collections::BTreeMap;
use std::io::{IsTerminal, stderr, stdin};

use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use super::output::{Output, Reply, warn};
use super::voiceprint::Voiceprint;
use super::{install, question, repo, speech};
use crate::clients::Clients;
use crate::ops::setup::{self, Greeting};
use crate::ops::{self, listen};

#[derive(clap::Args)]
pub(super) struct Setup {
    /// Leave the agent hosts as they are
    #[arg(long)]
    no_plugin: bool,
}

/// Something that stays off until the user agrees to it.
struct Offer {
    question: &'static str,
    when_on: &'static str,
    when_off: &'static str,
}

const EVERY_REPO: Offer = Offer {
    question: "Let agents speak in every repo?",
    when_on: "Agents speak in every repo.",
    when_off: "To hear agents, run `vox enable` in a repo, or `vox enable --global` for every repo.",
};
const MICROPHONE: Offer = Offer {
    question: "Answer agents by voice? The microphone then opens after each request. \
               The usual recognizer is a 290 MB download.",
    when_on: "You can answer agents by voice.",
    when_off: "To answer by voice, run `vox models pull` and `vox config set answer_by_voice y`.",
};
const VOICEPRINT: Offer = Offer {
    question: "Anyone in the room can answer. Let only your voice? You read aloud for 15 s.",
    when_on: "Only your voice can approve.",
    when_off: "To let only your voice approve, run `vox voiceprint add`.",
};

impl Setup {
    pub(super) async fn run(self, clients: Clients, output: Output) -> Result<Reply, Fault> {
        // It sets up the user, whichever repo it is run in.
        let clients = &Clients::new(clients.workspace.outside_any_repo());
        let mut steps = Steps { output, faults: Vec::new() };

        let voice = steps.keep(setup::fetch_voice(clients, &output.downloads()).await).flatten();
        let greeting = steps.keep(setup::greet(clients, &output.downloads()).await);
        greeting.iter().for_each(|greeting| steps.show(&greeted(greeting)));
        let hosts = if self.no_plugin { json!([]) } else { steps.set_up_hosts(clients) };

        let is_on = clients.settings.get(&keys::EVERY_REPO);
        let every_repo = steps.offer(&EVERY_REPO, is_on, true, repo::enable(clients, true)).await;

        let is_on = clients.settings.get(&keys::ANSWER_BY_VOICE);
        let turn_on = async {
            let checked = setup::use_microphone(clients, &output.downloads()).await?;
            Ok(lines(&format!("{checked}\n{}", MICROPHONE.when_on)))
        };
        let microphone = steps.offer(&MICROPHONE, is_on, true, turn_on).await;

        let is_on = listen::recognition(clients).await.has_voiceprint;
        let is_needed = microphone || clients.settings.get(&keys::HANDS_FREE);
        let turn_on = Voiceprint::Add { files: Vec::new() }.run(clients, output);
        let voiceprint = steps.offer(&VOICEPRINT, is_on, is_needed, turn_on).await;

        Ok(steps.end(json!({
            "voice": voice, "greeting": greeting, "hosts": hosts,
            "every_repo": every_repo, "microphone": microphone, "voiceprint": voiceprint,
        })))
    }
}

/// A step that fails does not hold up the others.
struct Steps {
    output: Output,
    faults: Vec<Fault>,
}

impl Steps {
    fn show(&self, reply: &Reply) {
        if !self.output.json {
            self.output.print(reply);
        }
    }

    fn keep<T>(&mut self, outcome: Result<T, Fault>) -> Option<T> {
        let fault = match outcome {
            Ok(done) => return Some(done),
            Err(fault) => fault,
        };
        if !self.output.json {
            warn(&fault.to_string());
        }
        self.faults.push(fault);
        None
    }

    fn set_up_hosts(&mut self, clients: &Clients) -> Value {
        let Some(outcomes) = self.keep(ops::install::install(clients, &[], &BTreeMap::new()))
        else {
            return json!([]);
        };
        self.show(&install::installed(&outcomes));
        let errors = outcomes.iter().filter_map(|outcome| outcome.error.clone());
        self.faults.extend(errors.map(|error| Reason::InstallFailed.because(error)));
        json!(outcomes)
    }

    /// Returns whether it is on now. `turn_on` runs only after a yes.
    async fn offer(
        &mut self,
        offer: &Offer,
        is_on: bool,
        is_worth_asking: bool,
        turn_on: impl Future<Output = Result<Reply, Fault>>,
    ) -> bool {
        let can_ask =
            self.output.is_for_a_person() && stdin().is_terminal() && stderr().is_terminal();
        let asks = can_ask && is_worth_asking && !is_on;
        if asks && self.keep(question::agrees(&format!("\n{}", offer.question)).await) == Some(true)
        {
            return self.keep(turn_on.await).inspect(|reply| self.show(reply)).is_some();
        }
        self.show(&lines(if is_on { offer.when_on } else { offer.when_off }));
        is_on
    }

    fn end(self, mut result: Value) -> Reply {
        let Some(first) = self.faults.first() else {
            return Reply::new(&result, "Vox is set up.");
        };
        result["reason"] = first.reason().name().into();
        result["error"] = Vec::from_iter(self.faults.iter().map(Fault::to_string)).join(" ").into();
        let advice = "Part of the setup failed. Mend it, and run `vox setup` again.";
        Reply::new(&result, "").remark([advice.into()]).failed_if(true)
    }
}

fn lines(text: &str) -> Reply {
    Reply::new(&Value::Null, text)
}

fn greeted(greeting: &Greeting) -> Reply {
    match greeting {
        Greeting::Said(said) => speech::spoken(said, std::slice::from_ref(said)),
        Greeting::Written(written) => lines(&format!(
            "This machine has no speaker, so the greeting is in {}. `vox doctor` says what was \
             tried.\nTo hear this machine on a laptop, install Vox there too and run `vox link HOST` \
             on it.",
            written.path.display()
        ))
        .remark(written.fallback.clone()),
    }
}
