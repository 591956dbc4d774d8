//! One Synthesize call: speech that is returned and not played.

use std::sync::Arc;

use vox_proto::playback::Delivery;
use vox_proto::synth::{SynthesizeRequest, SynthesizeResponse, synthesize_response::Part};
use vox_redact::Redactor;
use vox_runtime::{Caller, Fault, Party, Replies, Service};

use crate::models::Retry;
use crate::narration::Narration;
use crate::one_rate::OneRate;
use crate::record::Record;
use crate::synth::Synth;
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

pub(crate) async fn synthesize(
    synth: &Arc<Synth>,
    caller: Caller,
    request: SynthesizeRequest,
    redactor: &Redactor,
) -> Result<Replies<SynthesizeResponse>, Fault> {
    vox_runtime::limits::check_text(request.text.len())?;
    let mut one_rate = OneRate::at(request.sample_rate)?;
    let wanted = VoiceRequest {
        is_aloud: request.for_speaking,
        ..VoiceRequest::new(request.voicing.unwrap_or_default(), redactor)?
    };
    let (passage, choice) = tokio::join!(
        synth.prepare(request.text, &wanted),
        synth.voice_chain(&wanted, Fallback::Exact)
    );
    let (passage, choice) = (passage?, choice?);
    let (context, synth) = (&synth.context, synth.clone());
    Ok(Service::Synth.reply(context, Caller::owner(), 1, |out| async move {
        let send = |part| out.send(SynthesizeResponse { part: Some(part) });
        let mut chain = match choice {
            VoiceChoice::Ready(chain) => chain,
            VoiceChoice::Awaits(entry) => {
                let report = |progress| send(Part::Download(progress));
                let ended = synth.models.download(entry, Retry::AfterPause, report).await;
                VoiceChain::after_download(&synth.providers, &wanted, entry, ended).await
            }
        };
        chain.follow_language_of(&passage.text).await;
        let mut record = Record::new(&Party::default(), "", &wanted.redactor);
        (record.text, record.delivery) = (passage.text.clone(), Delivery::Unspecified);
        let mut narration = Narration::new(&synth.pieces, &passage, chain);
        while let Some(chunk) = narration.next().await? {
            if let Some(audio) = one_rate.convert(chunk)? {
                send(Part::Audio(audio)).await;
            }
        }
        if let Some(audio) = one_rate.finish() {
            send(Part::Audio(audio)).await;
        }

        record.attribute(narration.attribution(), &wanted.redactor);
        synth.note_fallback(record.fallback.clone());
        let fallback = record.fallback.as_ref().map(|fault| fault.reason().name());
        tracing::info!(id = %record.id, provider = record.provider, fallback, "speech was synthesized");
        send(Part::Utterance(record.shown_to(&caller))).await;
        Ok(())
    }))
}
