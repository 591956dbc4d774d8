//! `manifest.json`. It is punt-vox's format with fields added, and keeps those it does not know.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use vox_proto::programs as wire;

use crate::audio::Measure;

pub(crate) const POOL_SIZE: u32 = 12;
pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct AlbumId(pub(crate) String);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    #[default]
    Playlist,
    Podcast,
    Audiobook,
}

impl Format {
    /// The command that deals in it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Playlist => "music",
            Self::Podcast => "podcast",
            Self::Audiobook => "audiobook",
        }
    }

    pub(super) fn to_wire(self) -> wire::Format {
        match self {
            Self::Playlist => wire::Format::Music,
            Self::Podcast => wire::Format::Podcast,
            Self::Audiobook => wire::Format::Audiobook,
        }
    }
}

impl From<wire::Format> for Format {
    fn from(format: wire::Format) -> Self {
        match format {
            wire::Format::Unspecified | wire::Format::Music => Self::Playlist,
            wire::Format::Podcast => Self::Podcast,
            wire::Format::Audiobook => Self::Audiobook,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tags {
    pub(crate) style: String,
    pub(crate) vibe: String,
    pub(crate) name: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// punt-vox's have none, which reads as 0.
    #[serde(default)]
    pub(super) version: u32,
    /// Empty in the legacy albums that punt-vox skips.
    #[serde(default)]
    pub(crate) id: AlbumId,
    pub(crate) format: Format,
    #[serde(default)]
    pub(crate) tags: Tags,
    #[serde(default)]
    pub(super) created: String,
    #[serde(default)]
    pub(crate) prompt_fingerprint: String,
    /// How many parts it is meant to have. A pool says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) total: Option<u32>,
    pub(crate) parts: Vec<Part>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Manifest {
    pub(crate) fn new(format: Format, tags: Tags, total: Option<u32>) -> Self {
        let created = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string();
        Self { version: VERSION, format, tags, created, total, ..Self::default() }
    }

    pub(crate) fn put(&mut self, part: Part) {
        self.parts.retain(|other| other.index != part.index);
        self.parts.push(part);
        self.parts.sort_by_key(|part| part.index);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    #[default]
    Pending,
    Generating,
    Ready,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) index: u32,
    pub(crate) file: String,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    /// This and `album` are what a user's file was tagged with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) artist: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) album: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loudness_lufs: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    peak: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Part {
    pub(crate) fn ready(index: u32, ending: &str, title: String, measure: Measure) -> Self {
        let (file, title) = (format!("{index:03}.{ending}"), Some(title));
        Self { index, file, status: Status::Ready, title, ..Self::default() }.measured(measure)
    }

    pub(crate) fn failed(index: u32, reason: String) -> Self {
        let (file, reason) = (format!("{index:03}.mp3"), Some(reason));
        Self { index, file, status: Status::Failed, reason, ..Self::default() }
    }

    pub(crate) fn measured(self, Measure { length, lufs, peak }: Measure) -> Self {
        let duration_ms = Some(length.as_millis() as u64);
        Self { duration_ms, loudness_lufs: Some(lufs), peak: Some(peak), ..self }
    }

    pub(crate) fn to_wire(&self) -> wire::AlbumPart {
        wire::AlbumPart {
            index: self.index,
            title: self.title.clone().unwrap_or_default(),
            artist: self.artist.clone().unwrap_or_default(),
            album: self.album.clone().unwrap_or_default(),
            length: self.duration_ms.map(Duration::from_millis).map(vox_proto::time::to_wire),
        }
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.status == Status::Ready
    }

    pub(crate) fn failure(&self) -> Option<&str> {
        (self.status == Status::Failed).then(|| self.reason.as_deref().unwrap_or("It failed."))
    }

    /// What levels it, once it has been measured.
    pub(crate) fn gain(&self) -> Option<f32> {
        Some(crate::audio::gain(self.loudness_lufs?, self.peak?))
    }
}
