//! The engine that needs no voice vendor: recognition, the call agent, and synth.

mod dialogue;
mod turns;

use std::time::Duration;

use vox_listening::{Ending, Options};
use vox_proto::conversation::ListenHints;
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use self::dialogue::Dialogue;
use super::{EngineInputs, GREETING};
use crate::record::hung_up;

/// A longer topic was written for the model.
const LONGEST_SPOKEN_TOPIC: usize = 80;

pub(super) async fn run(inputs: &EngineInputs) -> Result<(), Fault> {
    let opening = async {
        let agent = inputs.agent().await?.ok_or_else(|| {
            Reason::BadSetting
                .because("A local call needs a call agent. Run `vox config unset call.agent`.")
        })?;
        // The recognizer loads while the voice does.
        inputs.listener.check().await?;
        // A vendor has nothing to load, and a voice that cannot speak may have a stand-in.
        if inputs.voice.is_local() {
            drop(inputs.voice.warm_up().await);
        }
        Ok::<_, Fault>((agent, inputs.listener.listen(inputs.claim(), options(inputs)).await?))
    };
    let Some(opened) = inputs.hanging_up.run_until_cancelled(opening).await else {
        return Ok(());
    };
    let (agent, listening) = opened?;
    let mut dialogue = Dialogue::new(inputs, agent, &greeting(&inputs.briefing.topic));
    let held = dialogue.hold(listening).await;
    dialogue.give_up_reply(held.as_ref().err().unwrap_or(&hung_up())).await;
    held
}

fn options(inputs: &EngineInputs) -> Options {
    let pause = Duration::from_millis(inputs.settings.get(&keys::CALL_PAUSE_MS).into());
    let project = inputs.project.borrow().clone();
    Options {
        ending: Ending::Pause(pause),
        hints: ListenHints { project, ..ListenHints::default() },
        leave_floor: true,
        checks_speaker: true,
        ..Options::default()
    }
}

fn greeting(topic: &str) -> String {
    match topic.trim() {
        topic if topic.is_empty() || topic.len() > LONGEST_SPOKEN_TOPIC => GREETING.into(),
        topic => format!("Let's talk about {topic}"),
    }
}
