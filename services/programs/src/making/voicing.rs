//! Text through synth into an MP3 file.

use std::path::Path;

use vox_proto::programs::Segment;
use vox_proto::synth::{
    GetStatusRequest, SynthServiceClient, SynthesizeRequest, Voicing, synthesize_response::Part,
};
use vox_runtime::{Connection, Context, Fault, Party, Reason, Service, blocking};

use crate::audio::{Encoder, SPEECH_RATE};

/// 0.35 s of 16-bit samples, after each segment.
const PAUSE_BYTES: usize = SPEECH_RATE as usize * 7 / 10;

async fn synth(context: &Context, party: &Party) -> Result<SynthServiceClient<Connection>, Fault> {
    Ok(SynthServiceClient::new(context.connect(Service::Synth, None).await?.on_behalf_of(party)))
}

/// Fails if the voice could never speak. One that has yet to be downloaded passes.
pub(crate) async fn check_voice(
    context: &Context,
    party: &Party,
    voicing: Voicing,
) -> Result<(), Fault> {
    let request = GetStatusRequest { voicing: Some(voicing), ..GetStatusRequest::default() };
    let status = synth(context, party).await?.get_status(request).await?.into_inner();
    let fault = status.failure.map(Fault::from);
    fault.filter(|fault| fault.reason() != Reason::ModelMissing).map_or(Ok(()), Err)
}

/// Says whether there were any words. Without them the file holds a moment of silence.
pub(crate) async fn voice(
    context: &Context,
    party: &Party,
    segments: Vec<Segment>,
    file: &Path,
) -> Result<bool, Fault> {
    let (mut synth, file) = (synth(context, party).await?, file.to_owned());
    let mut encoder = blocking(move || Ok(Encoder::create(&file)?)).await?;
    let mut has_words = false;
    for Segment { text, voicing } in segments {
        let request =
            SynthesizeRequest { for_speaking: false, text, voicing, sample_rate: SPEECH_RATE };
        let mut parts = match synth.synthesize(request).await.map_err(Fault::from) {
            Err(fault) if fault.reason() == Reason::NothingToSay => continue,
            answer => answer?.into_inner(),
        };
        if std::mem::replace(&mut has_words, true) {
            encoder = push(encoder, vec![0; PAUSE_BYTES]).await?;
        }
        while let Some(response) = parts.message().await? {
            match response.part {
                Some(Part::Audio(audio)) => encoder = push(encoder, audio.pcm).await?,
                // What is kept is in the voice that was asked for, unless that cannot read the script.
                Some(Part::Utterance(said)) => match said.fallback.map(Fault::from) {
                    Some(why) if why.reason() != Reason::UnreadableScript => return Err(why),
                    _ => {}
                },
                _ => {}
            }
        }
    }
    let encoder = push(encoder, vec![0; PAUSE_BYTES]).await?;
    blocking(move || Ok(encoder.finish()?)).await?;
    Ok(has_words)
}

async fn push(
    mut encoder: Encoder,
    pcm: impl AsRef<[u8]> + Send + 'static,
) -> Result<Encoder, Fault> {
    blocking(move || Ok(encoder.push(pcm.as_ref()).map(|()| encoder)?)).await
}
