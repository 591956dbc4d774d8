//! The microphone, as `status` and `doctor` show it.

use serde::Serialize;
use vox_proto::playback::{CheckMicrophoneRequest, GetStatusResponse, MicrophoneHolder};
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use super::filled;
use super::report::Report;
use crate::clients::Clients;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct Microphone {
    /// The name of the input. Null while it is closed.
    pub(crate) device: Option<String>,
    pub(crate) holders: Vec<Holder>,
}

#[derive(Serialize)]
pub(crate) struct Holder {
    /// Null if it is another machine's, and this one may not know.
    purpose: Option<String>,
    /// Null for the machine with the microphone.
    r#box: Option<String>,
    /// `opening`, `listening` or `paused`.
    state: &'static str,
}

impl Microphone {
    pub(super) fn of(status: &GetStatusResponse) -> Self {
        let holder = |holder: &MicrophoneHolder| Holder {
            purpose: filled(holder.purpose.clone()),
            r#box: filled(holder.r#box.clone()),
            state: match (holder.live, holder.paused) {
                (true, _) => "listening",
                (_, true) => "paused",
                _ => "opening",
            },
        };
        Self {
            device: status.microphone.as_ref().map(|device| device.name.clone()),
            holders: status.microphone_holders.iter().map(holder).collect(),
        }
    }
}

impl Holder {
    pub(crate) fn summary(&self) -> String {
        let purpose = self.purpose.as_deref().unwrap_or("another listener");
        let place = self.r#box.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
        format!("held for {purpose}{place} ({})", self.state)
    }
}

/// Whether the user has turned on something that opens the microphone with no command.
pub(super) fn listens_by_itself(workspace: &Workspace) -> bool {
    workspace.settings.get(&keys::ANSWER_BY_VOICE)
        || workspace.settings.get(&keys::HANDS_FREE)
        || workspace.settings.get(&keys::CALL_WAKE_PHRASE).is_some()
}

pub(super) async fn check(clients: &Clients, report: &mut Report) {
    if !listens_by_itself(clients) {
        return;
    }
    match try_microphone(clients).await {
        Ok(message) => report.pass("microphone", message),
        // A noise gate does the same, and works.
        Err(fault) if fault.reason() == Reason::MicrophoneSilent => {
            report.warn("microphone", fault);
        }
        Err(fault) => report.fail("microphone", fault),
    }
}

pub(super) async fn try_microphone(clients: &Clients) -> Result<String, Fault> {
    let checked = clients.playback().await?.check_microphone(CheckMicrophoneRequest {}).await?;
    let device = checked.into_inner().device.unwrap_or_default();
    Ok(format!("{} ({}) opened and gave sound.", device.name, device.host))
}
