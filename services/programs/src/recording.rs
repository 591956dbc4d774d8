//! Making and playing recordings.

use std::time::Duration;

use prost::Message;
use sha2::{Digest, Sha256};
use vox_proto::playback::{Clip, Delivery, End, play_request::Step, ticket::Content};
use vox_proto::programs::{
    CreateRecordingRequest, CreateRecordingResponse, PlayRecordingRequest, PlayRecordingResponse,
    Segment,
};
use vox_proto::synth::Voicing;
use vox_redact::{Redactor, Secret};
use vox_runtime::{Context, Fault, Party, Reason, Service, blocking, limits};

use crate::audio::{self, Label, Reader};
use crate::making;
use crate::store::{self, Recordings};
use crate::ticket::{Ticket, damaged};

pub(crate) async fn with_store<T: Send + 'static>(
    context: &Context,
    work: impl FnOnce(Recordings) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let home = context.home().clone();
    blocking(move || work(Recordings::of(&home)?)).await
}

pub(crate) async fn create(
    context: Context,
    party: Party,
    CreateRecordingRequest { segments, name }: CreateRecordingRequest,
    redactor: Redactor,
) -> Result<CreateRecordingResponse, Fault> {
    limits::check_text(segments.iter().map(|segment| segment.text.len()).sum())?;
    let keys = segments.iter().filter_map(|segment| segment.voicing.as_ref());
    let _redacted_here_too: Vec<Secret> = keys.map(|it| Secret::new(&it.api_key)).collect();
    if redactor.finds_secret_in(&name) {
        return Err(Reason::BadName.because("That name looks like a secret. Choose another."));
    }
    let is_named = !name.is_empty();
    let id = Recordings::id_for(&if is_named { name } else { content_id(&segments, &redactor) })?;
    let known = id.clone();
    if !is_named && let Ok((found, _)) = with_store(&context, move |all| all.open(&known)).await {
        return Ok(CreateRecordingResponse { recording: Some(found), cached: true });
    }

    let opening = segments.first().map(|segment| segment.text.clone()).unwrap_or_default();
    let draft = with_store(&context, |all| all.draft()).await?;
    let file = draft.path().join("recording.mp3");
    if !making::voice(&context, &party, segments, &file).await? {
        return Err(Reason::NothingToSay.because("There is nothing to record. Give some text."));
    }
    let keep = move |all: Recordings| {
        let (_until_kept, title) = (draft, store::opening(&redactor.redact(&opening)));
        let label = Label { album: "Recordings", genre: "Speech", title: &title, track: None };
        audio::tag(&file, &label)?;
        all.keep(&file, &id)
    };
    let recording = with_store(&context, keep).await?;
    Ok(CreateRecordingResponse { recording: Some(recording), cached: false })
}

/// The same words in the same voices have the same id, whatever key paid for them.
fn content_id(segments: &[Segment], redactor: &Redactor) -> String {
    let mut hash = Sha256::new();
    for Segment { text, voicing } in segments {
        let voicing = voicing.clone().map(|voicing| Voicing { api_key: String::new(), ..voicing });
        let segment = Segment { text: redactor.redact(text).into(), voicing };
        hash.update(segment.encode_length_delimited_to_vec());
    }
    hex::encode(&hash.finalize()[..6])
}

pub(crate) async fn play(
    context: Context,
    party: Party,
    PlayRecordingRequest { id, playback }: PlayRecordingRequest,
) -> Result<PlayRecordingResponse, Fault> {
    let open = move |all: Recordings| {
        let (recording, file) = all.open(&id)?;
        Ok((recording.id, Some(Reader::open(file, Duration::ZERO, 1.0).map_err(damaged)?)))
    };
    let (id, mut reader) = with_store(&context, open).await?;
    let playback = context.connect(Service::Playback, playback.as_ref()).await?;
    let speech = Content::Speech(Clip::default());
    let mut ticket = Ticket::take(playback.on_behalf_of(&party), speech).await?;
    loop {
        while let Some(open) = reader.take_if(|_| ticket.has_room()) {
            reader = ticket.feed(open).await?;
            if reader.is_none() {
                ticket.steps.send(Step::End(End::default())).await;
            }
        }
        let Some(outcome) = ticket.next().await? else { continue };
        return match (outcome.delivery(), outcome.failure) {
            (Delivery::Failed, Some(failure)) => Err(failure.into()),
            (delivery, _) => Ok(PlayRecordingResponse { id, heard: delivery == Delivery::Heard }),
        };
    }
}
