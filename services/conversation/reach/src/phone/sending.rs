//! Keeps the phone's pushes in step with the inbox, and takes the presses of their buttons.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use tokio::time::{Instant, sleep, sleep_until};
use vox_runtime::Fault;

use super::pairing::Pairing;
use super::{ntfy, push};
use crate::told::Told;
use crate::{Channels, Part};

/// ntfy allows 60 calls at once and then one in 5 s. Half of the 60 are left for the phone itself.
const BURST: u32 = 30;
const REFILL: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// When all the calls so far will have been paid for.
struct Pace(Instant);

impl Pace {
    /// When the next may be made.
    fn take(&mut self, now: Instant) -> Instant {
        self.0 = self.0.max(now) + REFILL;
        now + (self.0 - now).saturating_sub(REFILL * BURST)
    }
}

pub(super) async fn push_all(mut channels: Channels, pairing: &Pairing, pushed: &Told) {
    let (mut pace, mut delay) = (Pace(Instant::now()), FIRST_RETRY);
    loop {
        let requests = channels.now().await.requests;
        let new = requests.iter().find(|it| it.for_phone && !pushed.has(&it.id));
        let gone =
            pushed.ids.borrow().iter().find(|id| !requests.iter().any(|it| it.id == **id)).cloned();
        let (id, sent) = match (new, gone) {
            (Some(request), _) => (
                request.id.clone(),
                ntfy::publish(pairing, &push::of(request, pairing, Timestamp::now())).await,
            ),
            (None, Some(id)) => (id.clone(), ntfy::clear(pairing, &id).await),
            (None, None) => {
                channels.changed().await;
                continue;
            }
        };
        let is_over = sent.as_ref().map_or_else(ntfy::Trouble::is_of_this_call, |()| true);
        if is_over {
            pushed
                .change(|ids| _ = if new.is_some() { ids.insert(id) } else { ids.remove(&id) })
                .await;
        }
        // A push that was lost stays in `vox status`, though its clearing works.
        if new.is_some() || sent.is_err() || delay > FIRST_RETRY {
            channels.note(Part::Pushes, sent.err().map(Into::into));
        }
        let wait = if is_over { Duration::ZERO } else { delay };
        delay = if is_over { FIRST_RETRY } else { (2 * delay).min(LONGEST_RETRY) };
        sleep_until(pace.take(Instant::now()).max(Instant::now() + wait)).await;
    }
}

/// It listens only while a push is out. Old presses come again with each connection, and do nothing.
pub(super) async fn take_presses(mut channels: Channels, pairing: &Pairing, pushed: &Told) {
    let Some(secrets) = &pairing.buttons else { return };
    let (mut out, mut delay) = (pushed.ids.subscribe(), FIRST_RETRY);
    while out.wait_for(|ids| !ids.is_empty()).await.is_ok() {
        let began = Instant::now();
        let listening = async {
            let mut presses = ntfy::follow(pairing, &secrets.topic).await?.boxed();
            channels.note(Part::Buttons, None);
            while let Some(value) = presses.try_next().await? {
                let requests = channels.now().await.requests;
                if let Some((request, answer)) =
                    push::pressed(&value, secrets, &requests, Timestamp::now())
                    && let Err(fault) = channels.answer(request, answer).await
                {
                    tracing::info!(
                        reason = fault.reason().name(),
                        "a press on the phone did nothing"
                    );
                }
            }
            Ok::<_, Fault>(())
        };
        let failure = tokio::select! {
            ended = listening => ended.err(),
            _ = out.wait_for(BTreeSet::is_empty) => None,
        };
        channels.note(Part::Buttons, failure.clone());
        if failure.is_none() || began.elapsed() > LONGEST_RETRY {
            delay = FIRST_RETRY;
        }
        if failure.is_some() {
            sleep(delay).await;
            delay = (2 * delay).min(LONGEST_RETRY);
            if out.borrow().is_empty() {
                channels.note(Part::Buttons, None);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_go_at_once_up_to_the_burst_and_then_as_slowly_as_the_server_wants() {
        let start = Instant::now();
        let mut pace = Pace(start);
        let waits = Vec::from_iter((0..BURST + 2).map(|_| pace.take(start) - start));
        assert_eq!(waits[BURST as usize - 1..], [Duration::ZERO, REFILL, 2 * REFILL]);
        let rested = start + Duration::from_secs(3600);
        assert_eq!(pace.take(rested), rested);
    }
}
