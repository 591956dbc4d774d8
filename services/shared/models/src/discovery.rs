//! Finds the Piper voices in a folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::CatalogEntry;

/// Deep enough for a clone of the hub's voice repository.
const MAX_DEPTH: usize = 8;

/// A Piper voice on disk. Its files have not been checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VoiceFiles {
    /// The catalog's short name, or else the file stem.
    pub name: String,
    /// A locale such as `en_US`; empty if the voice does not say.
    pub language: String,
    pub model: PathBuf,
    pub config: PathBuf,
    pub catalog: Option<&'static CatalogEntry>,
}

/// Lists the voices by name. Of two with one name, the one nearer the top hides the other.
pub(crate) fn voices_in(dir: &Path) -> Vec<VoiceFiles> {
    let mut voices: Vec<_> = WalkDir::new(dir)
        .follow_links(true)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
        .flatten()
        .filter_map(|entry| voice_at(entry.path()))
        .collect();
    voices.sort_by_cached_key(|voice| {
        let depth = voice.model.components().count();
        (voice.name.to_lowercase(), voice.catalog.is_none(), depth)
    });
    voices.dedup_by_key(|voice| voice.name.to_lowercase());
    voices
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn voice_at(model: &Path) -> Option<VoiceFiles> {
    let stem = model.file_name()?.to_str()?.strip_suffix(".onnx")?;
    let config = model.with_extension("onnx.json");
    if !model.is_file() || !config.is_file() {
        return None;
    }
    let catalog = crate::find(stem).filter(|entry| entry.stem() == Some(stem));
    Some(VoiceFiles {
        name: catalog.map_or(stem, |entry| entry.name).to_owned(),
        language: match catalog {
            Some(entry) => entry.language.to_owned(),
            None => declared_language(&config).unwrap_or_default(),
        },
        model: model.to_owned(),
        config,
        catalog,
    })
}

fn declared_language(config: &Path) -> Option<String> {
    let text = vox_settings::file::read(config).ok()??;
    let json: serde_json::Value = serde_json::from_str(&text).ok()?;
    ["/language/code", "/espeak/voice"]
        .iter()
        .find_map(|field| json.pointer(field)?.as_str())
        .map(str::to_owned)
}
