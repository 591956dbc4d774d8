//! Any voice of Piper's public catalogue, found by its name or its language.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde::Deserialize;
use vox_runtime::Fault;

use crate::hub::download_error;
use crate::{CatalogEntry, Error, HubFolder, Kind, ModelFile, Store, catalog, unknown_model};

const FOLDER: HubFolder =
    HubFolder { repository: "rhasspy/piper-voices", commit: "main", path: "" };
const INDEX: ModelFile =
    ModelFile { name: "voices.json", hub_folder: FOLDER, size_bytes: 8 << 20, checksum: "" };
/// The best balance of sound and speed comes first.
const QUALITIES: [&str; 4] = ["medium", "high", "low", "x_low"];

/// Downloads keep their entries for good, so each is made once.
static MADE: Mutex<Vec<&'static CatalogEntry>> = Mutex::new(Vec::new());

type Index = BTreeMap<String, Voice>;

#[derive(Deserialize)]
struct Voice {
    name: String,
    quality: String,
    language: Language,
    files: BTreeMap<String, File>,
}

#[derive(Deserialize)]
struct Language {
    code: String,
}

#[derive(Deserialize)]
struct File {
    size_bytes: u64,
    md5_digest: String,
}

impl Store {
    /// `typed` is a whole name such as `it_IT-paola-medium`, a speaker's, or a language's code.
    pub async fn piper_voice(&self, typed: &str) -> Result<&'static CatalogEntry, Fault> {
        let own = || catalog().map(|entry| entry.name);
        let index = self.piper_index().await.map_err(|error| {
            let unknown = unknown_model(typed, own());
            unknown.reason().because(format!(
                "{unknown} Piper's own list could not be read. {}",
                Fault::from(error)
            ))
        })?;
        let entry = choose(&index, typed).and_then(|key| entry(key, &index[key]));
        entry.ok_or_else(|| {
            unknown_model(
                typed,
                own().map(|it| -> &str { it }).chain(index.keys().map(String::as_str)),
            )
        })
    }

    async fn piper_index(&self) -> Result<Index, Error> {
        let failed = |error| self.hub.failure(&INDEX, error);
        let client = self
            .blocking(|store| store.hub.client().map_err(|error| store.hub.failure(&INDEX, error)))
            .await?;
        let (mut response, mut text) =
            (self.hub.get(&client, &INDEX, 0).await.map_err(failed)?, Vec::new());
        while text.len() as u64 <= INDEX.size_bytes
            && let Some(more) = response.chunk().await.map_err(failed)?
        {
            text.extend(more);
        }
        serde_json::from_slice(&text)
            .map_err(|_| download_error(&INDEX, "it is no list of voices".into()))
    }
}

fn choose<'a>(index: &'a Index, typed: &str) -> Option<&'a String> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    // Piper has Norwegian under its older code.
    let typed = plain(if typed == "nb" { "no" } else { typed });
    let fits = |(key, voice): &(&String, &Voice)| {
        plain(key) == typed
            || plain(&voice.name) == typed
            || plain(key).starts_with(&format!("{typed}-"))
    };
    let rank = |(key, voice): &(&String, &Voice)| {
        // For `pt`, the voices of `pt_PT`.
        let is_at_home = plain(key).starts_with(&format!("{typed}-{typed}-"));
        (
            QUALITIES.iter().position(|it| *it == voice.quality).unwrap_or(QUALITIES.len()),
            !is_at_home,
        )
    };
    index.iter().filter(fits).min_by_key(rank).map(|(key, _)| key)
}

/// `None` unless its files have the usual names, as those go into the models folder.
fn entry(key: &str, voice: &Voice) -> Option<&'static CatalogEntry> {
    let is_plain =
        |text: &str, marks: &str| text.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
    let file = |ending: &str| {
        let name = format!("{key}{ending}");
        let (path, file) =
            voice.files.iter().find_map(|(path, file)| Some((path.strip_suffix(&name)?, file)))?;
        let is_sound = is_plain(key, "_-")
            && is_plain(path, "_-/")
            && file.md5_digest.len() == 32
            && is_plain(&file.md5_digest, "");
        is_sound.then_some((name, path.to_owned(), file))
    };
    let files = [file(".onnx")?, file(".onnx.json")?];
    if let Some(known) = crate::find(key) {
        return Some(known);
    }
    let mut made = MADE.lock();
    let is_it = |it: &&&CatalogEntry| {
        it.name == key && it.files.iter().zip(&files).all(|(a, b)| a.checksum == b.2.md5_digest)
    };
    if let Some(known) = made.iter().find(is_it) {
        return Some(known);
    }
    let files = files.map(|(name, path, file)| ModelFile {
        name: name.leak(),
        hub_folder: HubFolder { path: path.leak(), ..FOLDER },
        size_bytes: file.size_bytes,
        checksum: file.md5_digest.clone().leak(),
    });
    let (name, language) = (key.to_owned().leak(), voice.language.code.clone().leak());
    let entry = CatalogEntry {
        name,
        kind: Kind::Voice,
        description: "",
        language,
        default: false,
        files: Vec::from(files).leak(),
    };
    Some(*made.push_mut(Box::leak(entry.into())))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn index(keys: &[&str]) -> Index {
        let voice = |key: &&str| {
            let [code, name, quality] = Vec::from_iter(key.splitn(3, '-'))[..] else {
                panic!("{key}")
            };
            let file = json!({ "size_bytes": 1, "md5_digest": "0".repeat(32) });
            let files =
                json!({ format!("a/{key}.onnx"): file, format!("a/{key}.onnx.json"): file });
            let voice = json!({ "name": name, "quality": quality, "language": { "code": code }, "files": files });
            (key.to_string(), serde_json::from_value(voice).unwrap())
        };
        keys.iter().map(voice).collect()
    }

    #[test]
    fn a_voice_is_found_by_its_name_its_speaker_or_its_language() {
        let index = index(&["pt_BR-a-medium", "pt_PT-b-low", "pt_PT-b-medium", "pt_PT-c-x_low"]);
        for (typed, wanted) in [
            ("pt_PT-b-low", Some("pt_PT-b-low")),
            ("pt_pt-B", Some("pt_PT-b-medium")),
            ("c", Some("pt_PT-c-x_low")),
            ("pt", Some("pt_PT-b-medium")),
            ("pt-BR", Some("pt_BR-a-medium")),
            ("p", None),
        ] {
            assert_eq!(choose(&index, typed).map(String::as_str), wanted, "{typed}");
        }
    }

    #[test]
    fn the_list_cannot_name_a_file_outside_the_folder() {
        let index = index(&["it_IT-../a-low", "it_IT-a-low"]);
        assert_eq!(
            Vec::from_iter(index.iter().map(|(key, it)| entry(key, it).is_some())),
            [false, true]
        );
    }
}
