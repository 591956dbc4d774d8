//! What differs for the hooks of an agent that the launcher started.

use serde_json::Value;
use vox_proto::conversation::Launch;
use vox_runtime::Service;

/// The hooks that the launcher supplies carry this, and an installed plugin's do not.
const FLAG: &str = "--launched";

pub(super) fn id() -> Option<String> {
    std::env::var("VOX_LAUNCH").ok().filter(|id| !id.is_empty())
}

/// Whether another hook reports the same event.
pub(super) fn is_duplicate(words: &[String]) -> bool {
    id().is_some() && !words.iter().any(|word| word == FLAG)
}

pub(super) fn of(payload: &Value) -> Option<Launch> {
    let prompt = payload["prompt"].as_str().map(vox_proto::prompt::fingerprint);
    Some(Launch { id: id()?, prompt_fingerprint: prompt.unwrap_or_default() })
}

/// What has to be up for an event from this process to be dealt with.
pub(super) fn services() -> Vec<Service> {
    let always = [Service::Conversation, Service::Synth, Service::Playback];
    always.into_iter().chain(id().map(|_| Service::Launcher)).collect()
}
