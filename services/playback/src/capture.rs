//! One Capture call, and the check of the microphone, which is a short hold too.

use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::Streaming;
use vox_audio::opus::Encoder;
use vox_proto::playback::{
    CaptureRequest, CaptureResponse, Claim, Hold, Opus, capture_request::Step,
    capture_response::Update,
};
use vox_runtime::{Caller, Fault, Reason, Replies};

use crate::engine::{Engine, Handle};
use crate::microphone::{HolderId, HolderInbox};

const LONGEST_PURPOSE: usize = 200;
/// How long a check waits for anything but zeros.
const CHECK: Duration = Duration::from_secs(1);

pub(crate) fn check_hold(hold: &Hold) -> Result<(), Fault> {
    crate::ticket::check_labels(&[&hold.source])?;
    let problem = if Claim::try_from(hold.claim).is_err() {
        "There is no such claim. Choose one of those in `Claim`."
    } else if hold.purpose.len() > LONGEST_PURPOSE || hold.purpose.contains(char::is_control) {
        "The purpose is not one line of at most 200 bytes. Give a few plain words."
    } else {
        return Ok(());
    };
    Err(Reason::BadRequest.because(problem))
}

pub(crate) struct Capture {
    pub(crate) id: HolderId,
    pub(crate) caller: Caller,
    pub(crate) engine: Handle,
    /// Cancelled when the responses are dropped.
    pub(crate) over: CancellationToken,
}

impl Capture {
    pub(crate) fn responses(
        &self,
        inbox: HolderInbox,
        takes_opus: bool,
    ) -> Replies<CaptureResponse> {
        let caller = self.caller.clone();
        let is_far = takes_opus && !caller.party().is_owner();
        let encoder = is_far.then(Encoder::new).and_then(Result::ok);
        let responses = Responses { inbox, encoder, _over: self.over.clone().drop_guard() };
        let updates = stream::try_unfold(responses, |mut responses| async {
            let update = Some(responses.next().await?);
            Ok(Some((CaptureResponse { update }, responses)))
        });
        updates.map_err(move |fault| caller.with_paths_hidden(fault).into()).boxed()
    }

    /// Serves the call's requests until it is over.
    pub(crate) async fn follow(self, requests: Streaming<CaptureRequest>) {
        let why = tokio::select! {
            () = self.over.cancelled() => Reason::Cancelled.because("Its holder let go."),
            revoked = self.caller.revoked() => revoked,
            Err(fault) = self.forward(requests) => fault,
        };
        let id = self.id;
        self.engine.tell(move |engine| engine.microphone.holders.end(id, &why)).await.ok();
    }

    async fn forward(&self, mut requests: Streaming<CaptureRequest>) -> Result<(), Fault> {
        let id = self.id;
        while let Some(request) = requests.message().await? {
            let Some(Step::Floor(taken)) = request.step else {
                return Err(Reason::BadRequest
                    .because("That step is out of place. Send one hold, then only the floor."));
            };
            let job = move |engine: &mut Engine| {
                engine.microphone.holders.set_floor(id, taken, request.silence, Instant::now());
            };
            self.engine.tell(job).await?;
        }
        Ok(())
    }
}

struct Responses {
    inbox: HolderInbox,
    encoder: Option<Encoder>,
    _over: DropGuard,
}

impl Responses {
    async fn next(&mut self) -> Result<Update, Fault> {
        loop {
            let update = self.inbox.next().await?;
            let (Update::Audio(audio), Some(encoder)) = (&update, &mut self.encoder) else {
                return Ok(update);
            };
            let packets = encoder.push(&audio.pcm, audio.sample_rate).map_err(|error| {
                Reason::Internal.because(format!("Opus failed ({error}). Report this as a bug."))
            })?;
            if !packets.is_empty() {
                return Ok(Update::Opus(Opus { packets }));
            }
        }
    }
}

/// Succeeds as soon as the device gives anything but zeros.
pub(crate) async fn await_signal(inbox: &mut HolderInbox) -> Result<(), Fault> {
    // The first news is that the input runs, or why it does not.
    let mut update = inbox.next().await?;
    let signal = async {
        while !matches!(update, Update::Signal(_)) {
            update = inbox.next().await?;
        }
        Ok(())
    };
    tokio::time::timeout(CHECK, signal).await.map_err(|_| Fault::silent_microphone())?
}
