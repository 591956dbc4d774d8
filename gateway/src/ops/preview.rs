//! Playing an entry of the history again, or a sample of a voice.

use std::time::Duration;

use vox_proto::playback::Delivery;
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason};

use super::speech::{self, Script, Segment, Until};
use crate::clients::Clients;

const SAMPLE: &str = "The tests pass. Shall I push the branch?";

/// Says the whole of a history entry again, in the voice that it had.
pub(crate) async fn replay(clients: &Clients, id: &str) -> Result<(), Fault> {
    let entry = speech::history(clients, 0).await?.into_iter().find(|entry| entry.id == id);
    let entry = entry.filter(|entry| !entry.text.is_empty()).ok_or_else(|| {
        Reason::NothingToRepeat.because("Those words are no longer in the history.")
    })?;
    let mut voicing = clients.voicing();
    if let Some(provider) = entry.provider {
        if provider != voicing.provider {
            voicing.model.clear();
        }
        (voicing.provider, voicing.voice) = (provider, entry.voice.unwrap_or_default());
    }
    begin_saying(clients, entry.text, voicing).await
}

/// Says a sample in the voice that is in force.
pub(crate) async fn sample(clients: &Clients) -> Result<(), Fault> {
    begin_saying(clients, SAMPLE.into(), clients.voicing()).await
}

async fn begin_saying(clients: &Clients, text: String, voicing: Voicing) -> Result<(), Fault> {
    let segments = vec![Segment { text, ..Segment::default() }];
    let script = Script { segments, voicing, pause: Duration::ZERO };
    let once = Some(Duration::ZERO);
    for said in speech::say(clients, None, &script, once, Until::Underway, &|_| {}).await? {
        if let Some(fault) = said.failure() {
            return Err(fault);
        }
        if let (Delivery::Dropped, Some(why)) = (said.delivery, said.detail) {
            return Err(Reason::Cancelled.because(why));
        }
    }
    Ok(())
}
