//! Speech that is kept.

use std::path::PathBuf;

use futures::StreamExt;
use serde_json::json;
use vox_proto::programs::{
    CreateRecordingRequest, ExportRecordingRequest, ListRecordingsRequest, PlayRecordingRequest,
    Recording, RemoveRecordingRequest, Segment,
};
use vox_runtime::{Fault, Service};

use super::files::Destination;
use super::{Answer, broke_off, outcome, speakers};
use crate::clients::Clients;
use crate::ops::speech::Script;

pub(crate) async fn create(
    clients: &Clients,
    script: &Script,
    name: Option<String>,
) -> Result<Answer, Fault> {
    let mut programs = clients.programs().await?;
    script.check()?;
    name.as_deref().map(vox_runtime::transfer::bare).transpose()?;
    clients.need(&[Service::Synth]).await?;
    let segments = script.segments.iter().map(|segment| Segment {
        text: segment.text.clone(),
        voicing: Some(script.voicing_of(segment)),
    });
    let (segments, name) = (segments.collect(), name.unwrap_or_default());
    let request = CreateRecordingRequest { segments, name };
    let made = outcome(programs.create_recording(request).await?).await?;
    let Recording { id, size_bytes } = made.recording.unwrap_or_default();
    Ok(Answer::bare(id.clone(), json!({ "id": id, "bytes": size_bytes, "cached": made.cached })))
}

pub(crate) async fn list(clients: &Clients) -> Result<Answer, Fault> {
    let listed = clients.programs().await?.list_recordings(ListRecordingsRequest {}).await?;
    let all = listed.into_inner().recordings;
    let ids: Vec<&str> = all.iter().map(|it| it.id.as_str()).collect();
    let rows = all.iter().map(|it| json!({ "id": it.id, "bytes": it.size_bytes }));
    Ok(Answer::bare(ids.join("\n"), json!({ "recordings": Vec::from_iter(rows) })))
}

pub(crate) async fn play(clients: &Clients, id: String) -> Result<Answer, Fault> {
    let mut programs = clients.programs().await?;
    let request = PlayRecordingRequest { id, playback: speakers(clients).await? };
    let played = outcome(programs.play_recording(request).await?).await?;
    let text = format!("{} {}.", if played.heard { "Played" } else { "Hushed" }, played.id);
    Ok(Answer::bare(text, json!({ "played": played.id, "heard": played.heard })))
}

pub(crate) async fn get(
    clients: &Clients,
    id: String,
    dest: Option<PathBuf>,
) -> Result<Answer, Fault> {
    let steps = clients.programs().await?.export_recording(ExportRecordingRequest { id }).await?;
    let mut pieces = steps.into_inner().map(|next| next?.file.ok_or_else(broke_off));
    let destination = Destination::inside(clients.folder.join(dest.unwrap_or_default()))?;
    let (path, bytes) = destination.file(&mut pieces).await?;
    let path = path.display().to_string();
    Ok(Answer::bare(path.clone(), json!({ "path": path, "bytes": bytes })))
}

pub(crate) async fn remove(clients: &Clients, id: String) -> Result<Answer, Fault> {
    let request = RemoveRecordingRequest { id };
    let id = clients.programs().await?.remove_recording(request).await?.into_inner().id;
    Ok(Answer::bare(format!("Deleted {id}."), json!({ "removed": id })))
}
