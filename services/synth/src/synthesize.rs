//! One Synthesize call: speech that is returned and not played.

use std::sync::Arc;

use vox_proto::playback::v1::Delivery;
use vox_proto::synth::v1::synthesize_response::Part;
use vox_proto::synth::v1::{SynthesizeRequest, SynthesizeResponse};
use vox_redact::Redactor;
use vox_runtime::Fault;

use crate::models::Retry;
use crate::narration::Narration;
use crate::one_rate::OneRate;
use crate::passage::Passage;
use crate::record::Record;
use crate::reply::{self, Outlet, Replies};
use crate::synth::Synth;
use crate::voice_chain::{Manner, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

pub(crate) async fn synthesize(
    synth: &Arc<Synth>,
    request: SynthesizeRequest,
    redactor: &Redactor,
) -> Result<Replies<SynthesizeResponse>, Fault> {
    vox_runtime::limits::check_text(request.text.len())?;
    let one_rate = OneRate::at(request.sample_rate)?;
    let voice_request = VoiceRequest::new(request.voicing.unwrap_or_default(), redactor)?;
    let (passage, voice_choice) = tokio::join!(
        synth.prepare(request.text, redactor),
        synth.voice_chain(&voice_request, Manner::Exact)
    );
    let (passage, voice_choice, owned) = (passage?, voice_choice?, synth.clone());
    Ok(reply::produce(&synth.context, |out| async move {
        let voice_chain = when_ready(&owned, &voice_request, voice_choice, &out).await;
        narrate(&owned, &passage, voice_chain, one_rate, &out).await
    }))
}

async fn send(out: &Outlet<SynthesizeResponse>, part: Part) {
    out.send(SynthesizeResponse { part: Some(part) }).await;
}

async fn when_ready(
    synth: &Synth,
    voice_request: &VoiceRequest,
    voice_choice: VoiceChoice,
    out: &Outlet<SynthesizeResponse>,
) -> VoiceChain {
    let entry = match voice_choice {
        VoiceChoice::Ready(voice_chain) => return voice_chain,
        VoiceChoice::Awaits(entry) => entry,
    };
    let mut download = synth.models.fetch(entry, Retry::AfterPause);
    let ended = loop {
        match download.next().await {
            Ok(Some(progress)) => send(out, Part::Download(progress)).await,
            ended => break ended.map(drop),
        }
    };
    VoiceChain::after_download(&synth.providers, voice_request, entry, ended).await
}

async fn narrate(
    synth: &Synth,
    passage: &Passage,
    voice_chain: VoiceChain,
    mut one_rate: OneRate,
    out: &Outlet<SynthesizeResponse>,
) -> Result<(), Fault> {
    let redactor = voice_chain.voice_request.redactor.clone();
    let mut record = Record {
        text: passage.text.clone(),
        delivery: Delivery::Unspecified,
        ..Record::new("", &redactor)
    };
    let mut narration = Narration::new(&synth.pieces, passage, voice_chain);
    while let Some(chunk) = narration.next().await? {
        if let Some(audio) = one_rate.convert(chunk)? {
            send(out, Part::Audio(audio)).await;
        }
    }
    if let Some(audio) = one_rate.finish() {
        send(out, Part::Audio(audio)).await;
    }
    record.credit(narration.credits(), &redactor);
    synth.note_fallback(record.fallback.clone());
    let fallback = record.fallback.as_ref().map(|fault| fault.reason().name());
    tracing::info!(id = %record.id, provider = record.provider, fallback, "speech was synthesized");
    send(out, Part::Utterance(record.to_wire())).await;
    Ok(())
}
