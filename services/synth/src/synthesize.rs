//! One Synthesize call: speech that is returned and not played.

use std::sync::Arc;

use vox_proto::playback::Delivery;
use vox_proto::synth::{SynthesizeRequest, SynthesizeResponse, synthesize_response::Part};
use vox_redact::Redactor;
use vox_runtime::{Fault, Replies, ReplySender, Service};

use crate::models::Retry;
use crate::narration::Narration;
use crate::one_rate::OneRate;
use crate::passage::Passage;
use crate::record::Record;
use crate::synth::Synth;
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

pub(crate) async fn synthesize(
    synth: &Arc<Synth>,
    request: SynthesizeRequest,
    redactor: &Redactor,
) -> Result<Replies<SynthesizeResponse>, Fault> {
    vox_runtime::limits::check_text(request.text.len())?;
    let one_rate = OneRate::at(request.sample_rate)?;
    let wanted = VoiceRequest::new(request.voicing.unwrap_or_default(), redactor)?;
    let (passage, voice_choice) = tokio::join!(
        synth.prepare(request.text, redactor),
        synth.voice_chain(&wanted, Fallback::Exact)
    );
    let (passage, voice_choice, owned) = (passage?, voice_choice?, synth.clone());
    Ok(Service::Synth.reply(&synth.context, vox_runtime::Caller::owner(), 1, |out| async move {
        let chain = when_ready(&owned, &wanted, voice_choice, &out).await;
        narrate(&owned, &passage, chain, one_rate, &out).await
    }))
}

async fn send(out: &ReplySender<SynthesizeResponse>, part: Part) {
    out.send(SynthesizeResponse { part: Some(part) }).await;
}

async fn when_ready(
    synth: &Synth,
    wanted: &VoiceRequest,
    voice_choice: VoiceChoice,
    out: &ReplySender<SynthesizeResponse>,
) -> VoiceChain {
    let entry = match voice_choice {
        VoiceChoice::Ready(chain) => return chain,
        VoiceChoice::Awaits(entry) => entry,
    };
    let mut download = synth.models.fetch(entry, Retry::AfterPause);
    let ended = loop {
        match download.next().await {
            Ok(Some(progress)) => send(out, Part::Download(progress)).await,
            ended => break ended.map(drop),
        }
    };
    VoiceChain::after_download(&synth.providers, wanted, entry, ended).await
}

async fn narrate(
    synth: &Synth,
    passage: &Passage,
    chain: VoiceChain,
    mut one_rate: OneRate,
    out: &ReplySender<SynthesizeResponse>,
) -> Result<(), Fault> {
    let redactor = chain.wanted.redactor.clone();
    let mut record = Record {
        text: passage.text.clone(),
        delivery: Delivery::Unspecified,
        ..Record::new("", &redactor)
    };
    let mut narration = Narration::new(&synth.pieces, passage, chain);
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
