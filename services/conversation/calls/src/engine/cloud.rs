//! What the cloud engines share. The vendor hears the microphone and takes the turns; Vox plays
//! its voice, does its tasks and keeps the journal.

mod announcements;
mod call_state;
mod format;
mod link;
mod reply;
mod speaker;

use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};
use vox_listening::Sound;
use vox_runtime::Fault;
use vox_vendor::VendorError;

pub(super) use self::call_state::CallState;
pub(super) use self::format::{Encoder, Format};
pub(super) use self::link::{Link, Received, explain, malformed, read};
pub(super) use self::reply::{Replies, Reply, letters};
use super::EngineInputs;
use crate::journal::Phase;

/// For one request to a vendor, retries included.
pub(super) const VENDOR_TIMEOUT: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(50);
/// For the last words of a vendor that has hung up.
const TO_PLAY_OUT: Duration = Duration::from_secs(30);

/// `Break` when the vendor has hung up in good order.
pub(super) type Flow = Result<ControlFlow<()>, VendorError>;

pub(super) type Connected<P> = Result<(Link, CallState, P), Fault>;

/// One vendor's side of a call that is connected.
pub(crate) trait Protocol: Send {
    /// The vendor's name in the journal.
    const PROVIDER: &str;

    /// What has come of a task.
    type Task: Send;

    /// The message that carries the microphone's audio, if there is enough for one.
    fn audio(&mut self, samples: &[i16]) -> Option<Value>;

    /// The messages that give the model `text` to know, and not to say.
    fn context(text: &str) -> Vec<Value>;

    fn receive(&mut self, received: Received, state: &mut CallState, now: Instant) -> Flow;

    /// Cancel-safe. `None` if no task is under way.
    fn task(&mut self) -> impl Future<Output = Option<Self::Task>> + Send;

    fn finish_task(&mut self, task: Self::Task, state: &mut CallState) -> Result<(), Fault>;

    /// Does what has fallen due, and says who is waited for if nothing is sounding.
    fn advance(&mut self, state: &mut CallState, now: Instant) -> Phase;

    /// Nothing more will be received.
    fn conclude(&mut self, state: &mut CallState, now: Instant);

    /// The message that asks to hang up, if closing the socket is not enough.
    fn farewell() -> Option<Value> {
        None
    }
}

/// Holds the call until either end hangs up or it breaks.
pub(super) async fn converse<P: Protocol>(
    inputs: &EngineInputs,
    connecting: impl Future<Output = Connected<P>>,
) -> Result<(), Fault> {
    let connected = inputs.hanging_up.run_until_cancelled(connecting).await.transpose()?;
    let Some((mut link, mut state, mut protocol)) = connected else { return Ok(()) };
    let talking = talk(inputs, &mut link, &mut state, &mut protocol);
    let ended = inputs.hanging_up.run_until_cancelled(talking).await.unwrap_or(Ok(()));
    protocol.conclude(&mut state, Instant::now());
    if ended.is_ok() {
        inputs.hanging_up.run_until_cancelled(timeout(TO_PLAY_OUT, state.play_out())).await;
    }
    state.cut(ended.as_ref().err());
    state.record();
    drop(state);
    link.close(P::farewell()).await;
    ended
}

/// The microphone is open for as long as this runs.
async fn talk<P: Protocol>(
    inputs: &EngineInputs,
    link: &mut Link,
    state: &mut CallState,
    protocol: &mut P,
) -> Result<(), Fault> {
    let mut microphone = inputs.listener.microphone(inputs.claim()).await?;
    let floor = microphone.floor();
    let mut transfers = inputs.project.clone();
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        tokio::select! {
            // What has arrived is read before anything is made of a silence.
            biased;
            sound = microphone.next() => {
                if let Sound::Audio(samples) = sound?
                    && let Some(message) = protocol.audio(&samples)
                {
                    link.send(&message).await?;
                }
                continue;
            }
            news = state.next() => news?,
            Some(task) = protocol.task() => protocol.finish_task(task, state)?,
            Ok(()) = transfers.changed() => state.transfer(&transfers.borrow_and_update()),
            received = link.next() => {
                let flow = protocol.receive(received?, state, Instant::now());
                let flow = flow.and_then(|flow| state.replies.check_size().map(|()| flow));
                if flow.map_err(|trouble| link.explain(trouble))?.is_break() {
                    return Ok(());
                }
            }
            _ = ticks.tick() => {
                let now = Instant::now();
                let waited_for = protocol.advance(state, now);
                let phase = state.enter(waited_for, now);
                let is_asking = inputs.tools.awaits_answer();
                floor.hold(is_asking || matches!(phase, Phase::Hearing | Phase::Speaking));
                floor.ask_for_silence(is_asking);
                link.keep_alive(now).await?;
            }
        }
        state.record();
        for message in std::mem::take(&mut state.outbox) {
            link.send(&message).await?;
        }
    }
}
