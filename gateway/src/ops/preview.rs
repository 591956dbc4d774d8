//! Playing an entry of the history again, or a sample of a voice.

use vox_proto::playback::Delivery;
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason};
use vox_settings::Repo;

use super::sessions;
use super::speech::{self, Until};
use super::utterance::Utterance;
use crate::clients::Clients;

const SAMPLE: &str = "The tests pass. Shall I push the branch?";

/// Says the whole of a history entry again, for its project and in the voice that it had.
/// Returns why another voice stood in, if one did.
pub(crate) async fn replay(clients: &Clients, id: &str) -> Result<Option<String>, Fault> {
    let entry = speech::history(clients, 0).await?.into_iter().find(|entry| entry.id == id);
    let entry = entry.filter(|entry| !entry.text.is_empty()).ok_or_else(|| {
        Reason::NothingToRepeat.because("Those words are no longer in the history.")
    })?;
    // Only its session knows the pitch and the pace.
    let sessions = sessions::list(clients).await.unwrap_or_default().sessions;
    let own = sessions.into_iter().find(|session| Some(&session.id) == entry.session.as_ref());
    let mut voicing = own.map_or_else(|| clients.voicing(), |session| session.voicing);
    let now = super::library::synth_status(clients, Some(voicing.clone())).await?;
    // Naming the voice would drop what the session's variant does to it.
    let is_same =
        (entry.provider.as_ref(), entry.voice.as_ref()) == (Some(&now.provider), Some(&now.voice));
    if let Some(provider) = entry.provider.filter(|_| !is_same) {
        if provider != now.provider {
            voicing.model.clear();
        }
        (voicing.provider, voicing.voice) = (provider, entry.voice.unwrap_or_default());
    }
    let (project, words) = (entry.project.unwrap_or_default(), (entry.text, entry.written));
    let said = speech::say_for(clients, project, words, voicing, Until::Underway).await?;
    Ok(sounded(said)?.fallback)
}

/// Says a sample in the voice that is in force, or fails: no other stands in.
pub(crate) async fn sample(clients: &Clients) -> Result<(), Fault> {
    let voicing = Voicing { strict: true, voice_required: true, ..clients.voicing() };
    let project = clients.repo().map(Repo::project).unwrap_or_default();
    let words = (SAMPLE.into(), String::new());
    sounded(speech::say_for(clients, project, words, voicing, Until::Ended).await?).map(drop)
}

fn sounded(said: Utterance) -> Result<Utterance, Fault> {
    match (said.failure(), said.delivery, &said.detail) {
        (Some(fault), ..) => Err(fault),
        (None, Delivery::Dropped, Some(why)) => Err(Reason::Cancelled.because(why.clone())),
        _ => Ok(said),
    }
}
