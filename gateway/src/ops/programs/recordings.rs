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
use super::{Answer, broke_off, outcome};
use crate::clients::Clients;
use crate::ops;
use crate::ops::speech::Script;

pub(crate) enum Rec {
    New { script: Box<Script>, name: Option<String> },
    List,
    Play(String),
    Get { id: String, dest: Option<PathBuf> },
    Remove(String),
}

pub(crate) async fn rec(clients: &Clients, verb: Rec) -> Result<Answer, Fault> {
    let mut programs = ops::programs::programs(clients).await?;
    Ok(match verb {
        Rec::New { script, name } => {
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
            Answer::bare(
                id.clone(),
                json!({ "id": id, "bytes": size_bytes, "cached": made.cached }),
            )
        }
        Rec::List => {
            let all = programs.list_recordings(ListRecordingsRequest {}).await?.into_inner();
            let ids: Vec<&str> = all.recordings.iter().map(|it| it.id.as_str()).collect();
            let rows =
                all.recordings.iter().map(|it| json!({ "id": it.id, "bytes": it.size_bytes }));
            Answer::bare(ids.join("\n"), json!({ "recordings": Vec::from_iter(rows) }))
        }
        Rec::Play(id) => {
            let request =
                PlayRecordingRequest { id, playback: ops::programs::speakers(clients).await? };
            let played = outcome(programs.play_recording(request).await?).await?;
            let text = format!("{} {}.", if played.heard { "Played" } else { "Hushed" }, played.id);
            Answer::bare(text, json!({ "played": played.id, "heard": played.heard }))
        }
        Rec::Get { id, dest } => {
            let steps = programs.export_recording(ExportRecordingRequest { id }).await?;
            let mut pieces = steps.into_inner().map(|next| next?.file.ok_or_else(broke_off));
            let landing = Destination::beside(clients.folder.join(dest.unwrap_or_default()))?;
            let (path, bytes) = landing.file(&mut pieces).await?;
            let path = path.display().to_string();
            Answer::bare(path.clone(), json!({ "path": path, "bytes": bytes }))
        }
        Rec::Remove(id) => {
            let id =
                programs.remove_recording(RemoveRecordingRequest { id }).await?.into_inner().id;
            Answer::bare(format!("Deleted {id}."), json!({ "removed": id }))
        }
    })
}
