//! The calling side of one `Play` call.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;
use vox_proto::playback::{
    PlayRequest, PlayResponse, PlaybackServiceClient, Ticket, play_request::Step,
    play_response::Update,
};

use crate::{Connection, Fault, Reason};

/// Steps can be sent while the call opens, so that a first sound waits for no round trip.
pub fn play(
    playback: Connection,
    ticket: Ticket,
) -> (PlaySteps, impl Future<Output = Result<PlayNews, Fault>>) {
    let (steps, outgoing) = mpsc::channel(2);
    drop(steps.try_send(PlayRequest { step: Some(Step::Ticket(ticket)) }));
    (PlaySteps(steps), async move {
        let mut playback = PlaybackServiceClient::new(playback);
        Ok(PlayNews(playback.play(ReceiverStream::new(outgoing)).await?.into_inner()))
    })
}

/// Dropping it ends the audio, and what has been sent plays on.
pub struct PlaySteps(mpsc::Sender<PlayRequest>);

impl PlaySteps {
    /// A call that has broken shows in its news.
    pub async fn send(&self, step: Step) {
        drop(self.0.send(PlayRequest { step: Some(step) }).await);
    }
}

/// Dropping it stops the sound.
pub struct PlayNews(Streaming<PlayResponse>);

impl PlayNews {
    /// The outcome is the last. It is cancel safe.
    pub async fn next(&mut self) -> Result<Update, Fault> {
        while let Some(response) = self.0.message().await? {
            if let Some(update) = response.update {
                return Ok(update);
            }
        }
        Err(Reason::ServiceUnavailable.because("playback hung up in mid-sound. Run `vox doctor`."))
    }
}
