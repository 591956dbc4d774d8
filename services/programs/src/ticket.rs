//! One Play call. Dropping it stops the sound at once.

use std::time::Duration;

use vox_proto::playback::ticket::Content;
use vox_proto::playback::{self as wire, Outcome, play_request::Step, play_response::Update};
use vox_proto::time::from_wire;
use vox_runtime::{Connection, Fault, PlayNews, PlaySteps, Reason, blocking};

use crate::audio::Reader;

/// Less than playback always takes, so that a pause waits behind little on a slow link.
const AHEAD: Duration = Duration::from_secs(4);

pub(crate) struct Ticket {
    /// First, so that a hang-up is not taken for the end of the audio.
    news: PlayNews,
    pub(crate) steps: PlaySteps,
    pub(crate) sent: Duration,
    pub(crate) heard: Duration,
}

impl Ticket {
    pub(crate) async fn take(playback: Connection, content: Content) -> Result<Self, Fault> {
        let ticket = wire::Ticket { content: Some(content), ..wire::Ticket::default() };
        let (steps, news) = vox_runtime::play(playback, ticket);
        Ok(Self { news: news.await?, steps, sent: Duration::ZERO, heard: Duration::ZERO })
    }

    pub(crate) fn has_room(&self) -> bool {
        self.sent < self.heard + AHEAD
    }

    /// Sends the reader's next run, and gives it back unless it has ended. An error is the file's.
    pub(crate) async fn feed(&mut self, mut reader: Reader) -> Result<Option<Reader>, Fault> {
        let read = blocking(move || Ok(reader.next().map_err(damaged)?.map(|run| (run, reader))));
        let Some((audio, reader)) = read.await? else { return Ok(None) };
        let frames = audio.pcm.len() as u64 / 2 / u64::from(audio.channels);
        self.sent += Duration::from_secs(frames) / audio.sample_rate;
        self.steps.send(Step::Audio(audio)).await;
        Ok(Some(reader))
    }

    /// Waits for news, and returns the outcome if that is what it was. It is cancel safe.
    pub(crate) async fn next(&mut self) -> Result<Option<Outcome>, Fault> {
        match self.news.next().await? {
            Update::Heard(heard) => self.heard = from_wire(heard),
            Update::Outcome(outcome) => return Ok(Some(outcome)),
            _ => {}
        }
        Ok(None)
    }
}

pub(crate) fn damaged(error: std::io::Error) -> Fault {
    Reason::AudioDamaged.because(format!("The file cannot be played: {error}."))
}
