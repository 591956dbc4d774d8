//! Making, checking and removing the owner's voiceprint.

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use tonic::Streaming;
use vox_proto::conversation::{
    AddVoiceprintResponse, CheckVoiceprintResponse, VoiceRecording, transcribe_request,
    voice_recording::Part,
};
use vox_runtime::{Caller, Fault, Reason, blocking};
use vox_voices::{Comparison, Verdict};

use super::transcribe::receive;
use crate::detector::Detector;
use crate::segmenter::frames;
use crate::transcribing::samples_of;
use crate::voices::Judge;
use crate::{Claim, Listener, RATE, Sound};

const MOST_SAMPLES: usize = 60 * RATE as usize;
/// The microphone closes at a pause this long, once it has heard enough voice, or else after the longest.
const PAUSE: usize = frames(Duration::from_millis(1500));
const LONGEST_RECORDING: usize = 40 * RATE as usize;
const VOICE_TO_ADD: Duration = Duration::from_secs(9);
const VOICE_TO_CHECK: Duration = Duration::from_millis(200);

type Parts<'a> = futures::stream::BoxStream<'a, Result<Option<Part>, tonic::Status>>;

pub(super) fn parts<T: 'static>(
    requests: Streaming<T>,
    recording: fn(T) -> Option<VoiceRecording>,
) -> Parts<'static> {
    requests.map_ok(move |it| recording(it)?.part).boxed()
}

pub(super) async fn add(
    listener: &Listener,
    caller: &Caller,
    parts: Parts<'_>,
) -> Result<AddVoiceprintResponse, Fault> {
    let (voices, settings) =
        (listener.recognizers.voices.clone(), listener.context.settings().await);
    voices.fetch(&settings).await?;
    let recording = recording(listener, caller, parts, VOICE_TO_ADD).await?;
    Ok(AddVoiceprintResponse {
        seconds: blocking(move || voices.enrol(&recording, &settings)).await?,
    })
}

pub(super) async fn check(
    listener: &Listener,
    caller: &Caller,
    parts: Parts<'_>,
) -> Result<CheckVoiceprintResponse, Fault> {
    let (voices, settings) =
        (listener.recognizers.voices.clone(), listener.context.settings().await);
    let judge = Arc::new(Judge::new(voices, settings));
    let compare = async |recording: Vec<i16>| {
        let judge = judge.clone();
        let none =
            || Reason::BadRequest.because("There is no voiceprint. Run `vox voiceprint add`.");
        blocking(move || judge.compare(&recording)).await?.ok_or_else(none)
    };
    // The microphone is not opened for nothing.
    compare(Vec::new()).await?;
    let Comparison { verdict, score } =
        compare(recording(listener, caller, parts, VOICE_TO_CHECK).await?).await?;
    let score = score.ok_or_else(|| {
        Reason::NothingHeard.because("There was too little speech to tell by. Give a sentence.")
    })?;
    Ok(CheckVoiceprintResponse {
        is_owner: verdict == Verdict::Owner,
        is_doubtful: verdict == Verdict::Doubtful,
        score,
    })
}

async fn recording(
    listener: &Listener,
    caller: &Caller,
    parts: Parts<'_>,
    least_voice: Duration,
) -> Result<Vec<i16>, Fault> {
    let (mut parts, mut samples) = (parts.peekable(), Vec::new());
    while let Some(first) = std::pin::Pin::new(&mut parts).peek().await {
        if let Ok(Some(Part::Microphone(source))) = first {
            caller.may_name(source.playback.as_ref())?;
            let (purpose, playback) = ("a voiceprint".into(), source.playback.clone());
            // No speech has this label, so all of it waits.
            return record(
                listener,
                Claim { purpose, playback, source: "listening".into(), ..Claim::default() },
                least_voice,
            )
            .await;
        }
        let step = |part| match part? {
            Part::Data(data) => Some(transcribe_request::Step::Data(data)),
            Part::End(end) => Some(transcribe_request::Step::End(end)),
            Part::Microphone(_) => None,
        };
        let (file, room) = (
            receive(listener, &mut parts.by_ref().map_ok(step)).await?,
            MOST_SAMPLES.saturating_sub(samples.len()),
        );
        samples.extend(blocking(move || samples_of(file, room)).await?);
    }
    Ok(samples)
}

async fn record(
    listener: &Listener,
    claim: Claim,
    least_voice: Duration,
) -> Result<Vec<i16>, Fault> {
    let mut detector = Detector::new(listener.recognizers.silero().await.as_ref());
    let mut microphone = listener.microphone(claim).await?;
    microphone.floor().hold(true);
    let (mut samples, mut voice, mut quiet) = (Vec::new(), 0, 0);
    while samples.len() < LONGEST_RECORDING && (voice < frames(least_voice) || quiet < PAUSE) {
        let Sound::Audio(more) = microphone.next().await? else { continue };
        for frame in detector.push(&more) {
            (voice, quiet) = if frame.is_voice { (voice + 1, 0) } else { (voice, quiet + 1) };
        }
        samples.extend(more);
    }
    Ok(samples)
}
