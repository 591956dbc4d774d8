//! Passes the events of launched agents on to the launcher, in order.

use std::time::Duration;

use tokio::sync::mpsc;
use vox_proto::conversation::{
    FailureKind, HandleEventRequest, dialog_opened::Ask, handle_event_request::Event,
};
use vox_proto::launcher::{
    EventKind, LauncherServiceClient, ListSessionsRequest, ReportEventRequest,
};
use vox_runtime::{Context, Fault, Service};

const MOST_WAITING: usize = 256;
const LIST_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Relay(mpsc::Sender<ReportEventRequest>);

impl Relay {
    pub(crate) fn start(context: &Context) -> Self {
        let ((events, mut waiting), own) = (mpsc::channel(MOST_WAITING), context.clone());
        context.spawn_until_stopped(async move {
            while let Some(event) = waiting.recv().await {
                if let Err(fault) = report(&own, event).await {
                    tracing::warn!(reason = fault.reason().name(), "{fault}");
                }
            }
        });
        Self(events)
    }

    /// A launcher that misses an event gives no receipt for it, which is how that shows.
    pub(crate) fn pass_on(&self, request: &HandleEventRequest) {
        if translate(request).is_some_and(|event| self.0.try_send(event).is_err()) {
            tracing::warn!("the launcher is not taking events");
        }
    }

    /// What to call if the dialog of `opened` is answered through Vox. No hook tells of a denial.
    pub(crate) fn closer(&self, opened: &HandleEventRequest) -> impl Fn() + use<> {
        let closed = |event| ReportEventRequest { kind: EventKind::DialogClosed.into(), ..event };
        let (events, closed) = (self.0.clone(), translate(opened).map(closed));
        move || drop(closed.clone().map(|closed| events.try_send(closed)))
    }
}

async fn report(context: &Context, event: ReportEventRequest) -> Result<(), Fault> {
    let connection = context.connect(Service::Launcher, None).await?;
    LauncherServiceClient::new(connection).report_event(event).await?;
    Ok(())
}

/// Whether the end of a launched agent was asked for. One that the launcher has forgotten never got going.
pub(crate) async fn was_stopped(context: &Context, id: String) -> bool {
    let listed = async {
        let connection = context.connect(Service::Launcher, None).await?;
        let mut launcher = LauncherServiceClient::new(connection.with_deadline(LIST_TIMEOUT));
        Ok::<_, Fault>(launcher.list_sessions(ListSessionsRequest::default()).await?.into_inner())
    };
    listed.await.is_ok_and(|listed| listed.sessions.iter().all(|it| it.id != id || it.was_stopped))
}

fn translate(request: &HandleEventRequest) -> Option<ReportEventRequest> {
    let launch = request.launch.as_ref()?;
    let (kind, key) = match request.event.as_ref()? {
        Event::Started(_) => (EventKind::Started, ""),
        Event::Prompted(_) => (EventKind::Prompted, &*launch.prompt_fingerprint),
        Event::Interrupted(_) => (EventKind::Interrupted, ""),
        Event::TurnFailed(it) if it.kind() == FailureKind::Auth => (EventKind::LoginRefused, ""),
        Event::TurnFailed(_) => (EventKind::TurnEnded, ""),
        Event::TurnEnded(turn) if turn.subagents == 0 => (EventKind::TurnEnded, ""),
        Event::DialogOpened(dialog) => match dialog.ask {
            Some(Ask::Permission(_)) => (EventKind::PermissionAsked, &*dialog.key),
            _ => (EventKind::QuestionAsked, &*dialog.key),
        },
        Event::DialogClosed(dialog) => (EventKind::DialogClosed, &*dialog.key),
        _ => return None,
    };
    Some(ReportEventRequest { id: launch.id.clone(), kind: kind.into(), key: key.into() })
}
