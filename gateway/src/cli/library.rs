//! `vox models`, `vox cache` and `vox devices`.

use serde_json::json;
use vox_proto::synth::{CacheStatus, Model};
use vox_runtime::Fault;

use super::output::{Output, Reply, megabytes, table};
use crate::clients::Clients;
use crate::ops::library;

#[derive(clap::Subcommand)]
pub(super) enum Models {
    /// Show the catalog, and your own models
    List,
    /// Download models that are missing or damaged
    Pull {
        /// [default: every default model]
        #[arg(value_delimiter = ',')]
        names: Vec<String>,
    },
    /// Delete a model's files
    Remove { name: String },
}

impl Models {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        match self {
            Self::List => Ok(listing(&library::models(clients).await?)),
            Self::Pull { names } => {
                let pulled = library::pull_models(clients, names, &output.downloads()).await?;
                let text = format!("Installed and checked: {}.", pulled.join(", "));
                Ok(Reply::new(&json!({ "pulled": pulled }), text))
            }
            Self::Remove { name } => {
                library::remove_model(clients, &name).await?;
                Ok(Reply::new(&json!({ "removed": name }), format!("Removed {name}.")))
            }
        }
    }
}

fn listing(models: &[Model]) -> Reply {
    let (mut listed, mut rows) = (Vec::new(), Vec::new());
    for Model { name, description, language, size_bytes, installed, is_default } in models {
        listed.push(json!({
            "name": name, "description": description, "language": language,
            "size_bytes": size_bytes, "installed": installed, "default": is_default,
        }));
        let state = marks([(*installed, "installed"), (*is_default, "default")]);
        rows.push([
            name.into(),
            language.into(),
            megabytes(*size_bytes),
            state,
            description.into(),
        ]);
    }
    Reply::new(&json!({ "models": listed }), table(rows))
}

#[derive(clap::Subcommand)]
pub(super) enum Cache {
    /// Show its size and its folder
    Status,
    /// Empty it
    Clear,
}

impl Cache {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        match self {
            Self::Status => {
                let cache = library::synth_status(clients, None).await?.cache;
                let CacheStatus { entries, size_bytes, limit_bytes, path } =
                    cache.unwrap_or_default();
                let (size, limit) = (megabytes(size_bytes), megabytes(limit_bytes));
                let result = json!({
                    "entries": entries, "size_bytes": size_bytes,
                    "limit_bytes": limit_bytes, "path": path,
                });
                Ok(Reply::new(&result, format!("Entries: {entries}. {size} of {limit}, in {path}")))
            }
            Self::Clear => {
                let cleared = library::clear_cache(clients).await?;
                let (entries, bytes) = (cleared.entries, cleared.size_bytes);
                let text = format!("Entries removed: {entries} ({}).", megabytes(bytes));
                Ok(Reply::new(&json!({ "cleared": entries, "size_bytes": bytes }), text))
            }
        }
    }
}

pub(super) async fn devices(clients: &Clients) -> Result<Reply, Fault> {
    let listed = library::devices(clients).await?;
    let outputs = listed.devices.iter().map(|device| ("output", device));
    let inputs = listed.microphones.iter().map(|device| ("microphone", device));
    let rows = outputs.chain(inputs).map(|(kind, device)| {
        let state = marks([
            (device.chosen, "chosen"),
            (device.default, "default"),
            (device.bluetooth, "Bluetooth"),
        ]);
        [kind.into(), device.id.clone(), device.name.clone(), state]
    });
    Ok(Reply::new(&listed, table(rows)))
}

fn marks<const N: usize>(marks: [(bool, &str); N]) -> String {
    marks.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
}
