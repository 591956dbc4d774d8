//! Whether speech can be recognized, and who waits for some.

use serde::Serialize;
use vox_proto::conversation::{GetListeningStatusRequest, ListenWaiter, ListeningServiceClient};
use vox_proto::time::from_timestamp;
use vox_runtime::{Reason, Service};
use vox_settings::keys::{self, Recognizer};

use crate::clients::Clients;
use crate::ops::report::Report;
use crate::ops::{filled, microphone};
use crate::workspace::Workspace;

#[derive(Default, Serialize)]
pub(crate) struct Recognition {
    pub(crate) provider: String,
    pub(crate) model: Option<String>,
    /// Null while conversation cannot be asked.
    pub(crate) ready: Option<bool>,
    pub(crate) reason: Option<String>,
    pub(crate) detail: Option<String>,
    /// Oldest first.
    pub(crate) waiters: Vec<Waiter>,
    pub(crate) has_voiceprint: bool,
    /// What to read aloud for one.
    #[serde(skip)]
    pub(crate) voiceprint_text: String,
}

/// A `vox listen --wait`.
#[derive(Serialize)]
pub(crate) struct Waiter {
    pub(crate) id: u64,
    pub(crate) session: Option<String>,
    pub(crate) project: Option<String>,
    pub(crate) since: Option<jiff::Timestamp>,
}

impl From<ListenWaiter> for Waiter {
    fn from(ListenWaiter { id, session, project, since }: ListenWaiter) -> Self {
        let since = since.and_then(from_timestamp);
        Self { id, session: filled(session), project: filled(project), since }
    }
}

/// It starts nothing. A conversation that is down shows among the services, and not here.
pub(crate) async fn recognition(clients: &Clients) -> Recognition {
    let asked = async {
        let connection = clients.if_running(Service::Conversation).await.ok()??;
        let mut client = ListeningServiceClient::new(connection);
        client.get_listening_status(GetListeningStatusRequest {}).await.ok()
    };
    let Some(status) = asked.await.map(tonic::Response::into_inner) else {
        let provider = clients.value(&keys::LISTEN_PROVIDER.setting);
        return Recognition { provider, ..Recognition::default() };
    };
    let (reason, detail) = status.failure.map(|it| (it.reason, it.message)).unzip();
    Recognition {
        provider: status.provider,
        model: filled(status.model),
        ready: Some(reason.is_none()),
        reason,
        detail,
        waiters: status.waiters.into_iter().map(Into::into).collect(),
        has_voiceprint: status.has_voiceprint,
        voiceprint_text: status.voiceprint_text,
    }
}

impl Recognition {
    /// Why speech would not be recognized, unless nothing shows that this user wants it to be.
    pub(crate) fn problem(&self, workspace: &Workspace) -> Option<String> {
        let is_wanted = workspace.settings.get(&keys::LISTEN_PROVIDER) != Recognizer::Local
            || microphone::listens_by_itself(workspace);
        let absences = [Reason::ModelMissing, Reason::ProviderUnavailable].map(Reason::name);
        let is_absent = absences.contains(&self.reason.as_deref()?);
        self.detail.clone().filter(|_| is_wanted || !is_absent)
    }
}

pub(crate) async fn check_recognition(clients: &Clients, report: &mut Report) {
    let recognition = recognition(clients).await;
    let Recognition { provider, model, ready: Some(_), detail, .. } = &recognition else {
        return;
    };
    match (recognition.problem(clients), detail) {
        (Some(problem), _) => report.fail("recognition", problem),
        (None, Some(absence)) => report.warn("recognition", absence),
        (None, None) => {
            let model = model.as_deref().unwrap_or_default();
            let privacy = if provider == "local" { "" } else { " It is sent what you say." };
            report.pass("recognition", format!("{model} ({provider}) is set up.{privacy}"));
        }
    }
}
