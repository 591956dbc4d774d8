//! A hold on playback's microphone.

use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use tokio::sync::watch;
use tonic::Streaming;
use vox_audio::opus;
use vox_proto::playback::{
    self as wire, CaptureRequest, CaptureResponse, PlaybackServiceClient, capture_request::Step,
    capture_response::Update,
};
use vox_runtime::{Context, Fault, Reason, Service};

use crate::{Claim, Hold, RATE};

/// playback lets a floor lapse after 30 s.
const FLOOR_RENEWAL: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sound {
    /// At [`RATE`], without gaps.
    Audio(Vec<i16>),
    /// Another listener has the microphone. Only for [`Hold::Background`].
    Paused,
    Resumed,
}

#[derive(Clone, Copy, Default)]
struct FloorState {
    floor: bool,
    silence: bool,
}

/// While it is held, only speech from the claim's own source begins.
#[derive(Clone, Default)]
pub struct Floor(watch::Sender<FloorState>);

impl Floor {
    pub fn hold(&self, is_held: bool) {
        self.0.send_if_modified(|it| std::mem::replace(&mut it.floor, is_held) != is_held);
    }

    /// Pauses music and other Vox homes during a call, so that neither can answer for the user.
    pub fn ask_for_silence(&self, is_asked: bool) {
        self.0.send_if_modified(|it| std::mem::replace(&mut it.silence, is_asked) != is_asked);
    }
}

/// Dropping it lets go.
pub struct Microphone {
    updates: Streaming<CaptureResponse>,
    floor: Floor,
    decoder: Option<opus::Decoder>,
    /// Whether the device has given anything but zeros.
    pub(crate) has_signal: watch::Sender<bool>,
    /// What ended the wait for it to open, if that is still to be told.
    first: Option<Sound>,
    _until_dropped: tokio_util::sync::DropGuard,
}

impl Microphone {
    pub(crate) async fn open(context: &Context, claim: Claim) -> Result<Self, Fault> {
        let connection = context.connect(Service::Playback, claim.playback.as_ref()).await?;
        let silence = claim.hold == Hold::Foreground;
        let (floor, changes) = watch::channel(FloorState { floor: false, silence });
        let dropped = tokio_util::sync::CancellationToken::new();
        let first = CaptureRequest { step: Some(Step::Hold(hold(claim))), silence };
        let requests = stream::iter([first])
            .chain(floor_steps(changes))
            .take_until(dropped.clone().cancelled_owned());
        let _until_dropped = dropped.drop_guard();
        let updates = PlaybackServiceClient::new(connection).capture(requests).await?.into_inner();
        let mut microphone = Self {
            updates,
            floor: Floor(floor),
            decoder: None,
            has_signal: watch::Sender::new(false),
            first: None,
            _until_dropped,
        };
        microphone.first = Some(microphone.next().await?).filter(|it| *it != Sound::Resumed);
        Ok(microphone)
    }

    /// Cancel-safe. An error is the end.
    pub async fn next(&mut self) -> Result<Sound, Fault> {
        if let Some(first) = self.first.take() {
            return Ok(first);
        }
        loop {
            let message = self.updates.message().await?.ok_or_else(|| lost("it was closed"))?;
            let pcm = match message.update {
                Some(Update::Live(_)) => return Ok(Sound::Resumed),
                Some(Update::Paused(_)) => return Ok(Sound::Paused),
                Some(Update::Audio(audio)) => audio.pcm.into(),
                Some(Update::Opus(coded)) => self.decode(&coded).map_err(lost)?,
                Some(Update::Signal(_)) => {
                    self.has_signal.send_replace(true);
                    continue;
                }
                None => continue,
            };
            return Ok(Sound::Audio(vox_audio::to_samples(&pcm)));
        }
    }

    pub fn floor(&self) -> Floor {
        self.floor.clone()
    }

    fn decode(&mut self, coded: &wire::Opus) -> Result<Vec<u8>, opus::Error> {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(opus::Decoder::at(RATE)?),
        };
        let runs = coded.packets.iter().map(|packet| decoder.decode(packet));
        Ok(runs.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn lost(why: impl std::fmt::Display) -> Fault {
    Reason::MicrophoneLost.because(format!("The microphone's audio stopped ({why}). Try again."))
}

fn hold(Claim { hold, purpose, source, party, .. }: Claim) -> wire::Hold {
    let claim = match hold {
        Hold::Foreground => wire::Claim::Foreground,
        Hold::UntilSpeech => wire::Claim::UntilSpeech,
        Hold::Exclusive => wire::Claim::Exclusive,
        Hold::Background => wire::Claim::Background,
    };
    // A call that is made on a box's behalf could have no microphone.
    let purpose = if party.is_owner() { purpose } else { format!("{purpose} for {party}") };
    wire::Hold { claim: claim.into(), purpose, source, takes_opus: true }
}

fn floor_steps(changes: watch::Receiver<FloorState>) -> impl Stream<Item = CaptureRequest> {
    stream::unfold(changes, async |mut changes| {
        let is_held = changes.borrow().floor;
        tokio::select! {
            changed = changes.changed() => changed.ok()?,
            () = tokio::time::sleep(FLOOR_RENEWAL), if is_held => {}
        }
        let FloorState { floor, silence } = *changes.borrow_and_update();
        Some((CaptureRequest { step: Some(Step::Floor(floor)), silence }, changes))
    })
}
