//! Knows when the speakers are on a machine that cannot be reached, and waits for it to be back.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};
use vox_proto::playback::{GetStatusRequest, PlaybackServiceClient};
use vox_runtime::{Context, Fault, Home, Link, Reason, Service};

use crate::inbox::Input;
use crate::notice::Speakers;

const BETWEEN_TRIES: Duration = Duration::from_secs(1);
const SPEAKER_CHECK_TIMEOUT: Duration = Duration::from_secs(4);

struct Away {
    speakers: Speakers,
    why: Fault,
    _stop_trying: DropGuard,
}

#[derive(Clone)]
pub(crate) struct Outage {
    context: Context,
    away: Arc<Mutex<Option<Away>>>,
}

impl Outage {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), away: Arc::default() }
    }

    /// Whether `fault` means that `speakers` are away. If so, `inputs` is told of their return.
    pub(crate) async fn note(
        &self,
        speakers: &Speakers,
        fault: &Fault,
        inputs: &mpsc::Sender<Input>,
    ) -> bool {
        let is_away = self.explains(speakers, fault).await;
        if is_away && !self.is_of(speakers) {
            tracing::info!("notices are held until the speakers are back: {fault}");
            let inputs = inputs.clone();
            self.begin(
                speakers.clone(),
                fault.clone(),
                async move { inputs.send(Input::Tick).await },
            );
        }
        is_away
    }

    /// Whether `fault`, met on the way to `speakers`, is the kind that passes when a machine comes back.
    async fn explains(&self, speakers: &Speakers, fault: &Fault) -> bool {
        use Reason::{BadToken, DeadlineExceeded, ServiceUnavailable, ShuttingDown};
        let connection = self.context.connect(Service::Playback, speakers.as_ref()).await;
        matches!(fault.reason(), ServiceUnavailable | DeadlineExceeded | ShuttingDown | BadToken)
            && connection.is_ok_and(|connection| !connection.endpoint().is_local())
    }

    /// The speakers that are known to be out of reach just now, and why.
    pub(crate) fn any(&self) -> Option<(Speakers, Fault)> {
        self.away().as_ref().map(|away| (away.speakers.clone(), away.why.clone()))
    }

    pub(crate) fn is_of(&self, speakers: &Speakers) -> bool {
        self.away().as_ref().is_some_and(|away| away.speakers == *speakers)
    }

    /// Tries `speakers` until they answer, and then runs `on_return`.
    fn begin(&self, speakers: Speakers, why: Fault, on_return: impl Future + Send + 'static) {
        let (outage, replaced) = (self.clone(), CancellationToken::new());
        let _stop_trying = replaced.clone().drop_guard();
        *self.away() = Some(Away { speakers: speakers.clone(), why, _stop_trying });
        self.context.spawn_until_stopped(async move {
            let returned = async {
                tokio::time::sleep(BETWEEN_TRIES).await;
                while outage.try_once(speakers.clone()).await.is_err() {
                    tokio::time::sleep(BETWEEN_TRIES).await;
                }
            };
            if replaced.run_until_cancelled(returned).await.is_some() {
                outage.away().take_if(|away| away.speakers == speakers);
                on_return.await;
            }
        });
    }

    async fn try_once(&self, speakers: Speakers) -> Result<(), Fault> {
        let connection = self.context.connect_afresh(speakers).await?;
        if !connection.endpoint().is_local() {
            let mut playback =
                PlaybackServiceClient::new(connection.with_deadline(SPEAKER_CHECK_TIMEOUT));
            playback.get_status(GetStatusRequest {}).await?;
        }
        Ok(())
    }

    fn away(&self) -> MutexGuard<'_, Option<Away>> {
        self.away.lock()
    }
}

/// This box's name, if `speakers` are on a link, and other boxes use them as well.
pub(crate) fn name_among_others(speakers: &Speakers, home: &Home) -> Option<String> {
    Link::is_at(speakers.as_ref(), home).then_some(())?;
    Link::read(home).ok()?.filter(|link| link.shared).map(|link| link.name)
}
