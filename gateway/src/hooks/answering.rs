//! The one hook that waits: a dialog's, when the user has chosen to answer by voice.

pub(super) mod claude;
mod effect;
pub(super) mod opencode;

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use vox_proto::conversation::v1::await_answer_response::Answer as Spoken;
use vox_proto::conversation::v1::conversation_service_client::ConversationServiceClient;
use vox_proto::conversation::v1::{AwaitAnswerRequest, Chosen, Denied, Effect, HandleEventRequest};
use vox_runtime::{Fault, Service};

use self::effect::Call;
use super::{Answer, HANDOVER_TIMEOUT, hand_over, launch, spool};
use crate::ops::{Vox, hook_problem};

/// The word with which a shim runs the hook again, in the background.
pub(super) const WAIT: &str = "--wait";

/// Less than the timeout in `plugin/hooks/hooks.json`.
const LONGEST_WAIT: Duration = Duration::from_secs(285);
const FOR_THE_DAEMON: Duration = Duration::from_secs(5);

/// How a host whose dialog stays usable meanwhile takes an answer.
pub(super) struct Answering {
    /// Whether anybody can see the dialog of this payload while its hook waits.
    pub(super) shows_dialog: fn(&Value) -> bool,
    /// The tool call that a payload asks leave for, if it tells all of it.
    pub(super) call: fn(&Value) -> Option<Call<'_>>,
    /// What to print for the answer to a payload.
    pub(super) render: fn(&Value, Spoken) -> Option<Value>,
}

impl Answering {
    /// What a yes would let happen. `root` is the top of the repo.
    pub(super) fn effect(&self, payload: &Value, root: &Path) -> Option<Effect> {
        (self.call)(payload)?.effect(root)
    }

    /// Hands over the event of a dialog, and waits until it is answered or left to the keyboard.
    pub(super) async fn wait(
        &self,
        vox: &Vox,
        payload: &Value,
        mut event: HandleEventRequest,
    ) -> Result<Option<Answer>, Fault> {
        if !matches!(tokio::time::timeout(FOR_THE_DAEMON, catch_up(vox)).await, Ok(Ok(()))) {
            return hand_over(vox, event).await.map(|_| None);
        }
        event.playback = vox.playback_for(Service::Conversation)?;
        let effect = self.effect(payload, vox.root());
        let connection = vox.connection(Service::Conversation)?.with_deadline(5 * HANDOVER_TIMEOUT);
        let request = AwaitAnswerRequest { event: Some(event), effect };
        let mut answers =
            ConversationServiceClient::new(connection).await_answer(request).await?.into_inner();
        hook_problem::clear(&vox.home);
        // A daemon that goes away leaves the dialog to the keyboard, as silence does.
        let Ok(Ok(Some(response))) = tokio::time::timeout(LONGEST_WAIT, answers.message()).await
        else {
            return Ok(None);
        };
        Ok(response.answer.and_then(|answer| (self.render)(payload, answer)).map(Answer::Spoken))
    }
}

/// Earlier events go first, or one of them would close the dialog.
async fn catch_up(vox: &Vox) -> Result<(), Fault> {
    vox.need(&launch::services()).await?;
    while !spool::is_empty(&vox.home) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

fn reason(denied: &Denied) -> String {
    format!("The user refused this by voice, and said: {}", denied.words)
}

/// The labels that were chosen for each of `questions`. `None` unless the two agree.
fn labels<'a>(questions: &'a Value, chosen: &Chosen) -> Option<Vec<Vec<&'a str>>> {
    let questions = questions.as_array().filter(|all| all.len() == chosen.choices.len())?;
    let of_one = |(question, choice): (&'a Value, &vox_proto::conversation::v1::Choice)| {
        let options = question["options"].as_array()?.iter().map(|option| option["label"].as_str());
        let all: Vec<&str> = options.collect::<Option<_>>()?;
        choice.options.iter().map(|place| all.get(*place as usize).copied()).collect()
    };
    questions.iter().zip(&chosen.choices).map(of_one).collect()
}
