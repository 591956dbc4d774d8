//! Knows when the speakers are on a machine that cannot be reached, and waits for it to be back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio_util::sync::{CancellationToken, DropGuard};
use vox_proto::playback::v1::GetStatusRequest;
use vox_proto::playback::v1::playback_service_client::PlaybackServiceClient;
use vox_proto::runtime::v1 as wire;
use vox_runtime::{Context, Fault, Home, Link, Reason, Service};

const BETWEEN_TRIES: Duration = Duration::from_secs(1);
const SPEAKER_CHECK_TIMEOUT: Duration = Duration::from_secs(4);

/// A playback service. `None` is the one that this process finds for itself.
pub(crate) type Way = Option<wire::Endpoint>;

struct Away {
    way: Way,
    why: Fault,
    _stop_trying: DropGuard,
}

#[derive(Clone)]
pub(crate) struct Absence {
    context: Context,
    away: Arc<Mutex<Option<Away>>>,
}

impl Absence {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), away: Arc::default() }
    }

    /// Whether `fault`, met on `way`, is the kind that passes when a machine comes back.
    pub(crate) async fn explains(&self, way: &Way, fault: &Fault) -> bool {
        use Reason::{BadToken, DeadlineExceeded, ServiceUnavailable, ShuttingDown};
        let connection = self.context.connect(Service::Playback, way.as_ref()).await;
        matches!(fault.reason(), ServiceUnavailable | DeadlineExceeded | ShuttingDown | BadToken)
            && connection.is_ok_and(|connection| !connection.endpoint().is_local())
    }

    /// Why `way` is known to lead nowhere just now.
    pub(crate) fn of(&self, way: &Way) -> Option<Fault> {
        self.away().as_ref().filter(|away| away.way == *way).map(|away| away.why.clone())
    }

    pub(crate) fn any(&self) -> Option<Fault> {
        self.away().as_ref().map(|away| away.why.clone())
    }

    /// Tries `way` until it answers, and then runs `on_return`.
    pub(crate) fn begin(&self, way: Way, why: Fault, on_return: impl Future + Send + 'static) {
        let (absence, replaced) = (self.clone(), CancellationToken::new());
        let _stop_trying = replaced.clone().drop_guard();
        *self.away() = Some(Away { way: way.clone(), why, _stop_trying });
        self.context.spawn_until_stopped(async move {
            let returned = async {
                tokio::time::sleep(BETWEEN_TRIES).await;
                while absence.try_once(way.clone()).await.is_err() {
                    tokio::time::sleep(BETWEEN_TRIES).await;
                }
            };
            if replaced.run_until_cancelled(returned).await.is_some() {
                absence.away().take_if(|away| away.way == way);
                on_return.await;
            }
        });
    }

    async fn try_once(&self, way: Way) -> Result<(), Fault> {
        let connection = self.context.connect_afresh(way).await?;
        if !connection.endpoint().is_local() {
            let mut playback =
                PlaybackServiceClient::new(connection.with_deadline(SPEAKER_CHECK_TIMEOUT));
            playback.get_status(GetStatusRequest {}).await?;
        }
        Ok(())
    }

    fn away(&self) -> MutexGuard<'_, Option<Away>> {
        self.away.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// This box's name, if `way` is a link to speakers that other boxes use as well.
pub(crate) fn name_among_others(way: &Way, home: &Home) -> Option<String> {
    Link::is_at(way.as_ref(), home).then_some(())?;
    Link::read(home).ok()?.filter(|link| link.shared).map(|link| link.name)
}
