//! `vox models`, `vox cache` and `vox devices`.

use serde_json::json;
use vox_runtime::Fault;

use super::output::{Output, Reply, megabytes, table};
use crate::clients::Clients;
use crate::ops;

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
            Self::List => {
                let models = ops::library::models(clients).await?;
                let rows = models.iter().map(|model| {
                    let state = marks([(model.installed, "installed"), (model.default, "default")]);
                    [
                        model.name.clone(),
                        model.language.clone(),
                        megabytes(model.size_bytes),
                        state,
                        model.description.clone(),
                    ]
                });
                Ok(Reply::new(&json!({ "models": models }), table(rows)))
            }
            Self::Pull { names } => {
                let pulled = ops::library::pull_models(clients, names, &output.downloads()).await?;
                Ok(Reply::new(
                    &json!({ "pulled": pulled }),
                    format!("Installed and checked: {}.", pulled.join(", ")),
                ))
            }
            Self::Remove { name } => {
                ops::library::remove_model(clients, &name).await?;
                Ok(Reply::new(&json!({ "removed": name }), format!("Removed {name}.")))
            }
        }
    }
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
                let cache = ops::library::cache(clients).await?;
                let (size, limit) = (megabytes(cache.size_bytes), megabytes(cache.limit_bytes));
                Ok(Reply::new(
                    &cache,
                    format!("Entries: {}. {size} of {limit}, in {}", cache.entries, cache.path),
                ))
            }
            Self::Clear => {
                let cleared = ops::library::clear_cache(clients).await?;
                Ok(Reply::new(
                    &cleared,
                    format!(
                        "Entries removed: {} ({}).",
                        cleared.cleared,
                        megabytes(cleared.size_bytes)
                    ),
                ))
            }
        }
    }
}

pub(super) async fn devices(clients: &Clients) -> Result<Reply, Fault> {
    let listed = ops::library::devices(clients).await?;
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
