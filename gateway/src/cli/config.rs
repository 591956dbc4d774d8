//! `vox config`.

use std::io::{self, IsTerminal};

use serde_json::json;
use vox_runtime::{Fault, Reason};
use vox_settings::{Kind, Place, Setting, keys};

use super::output::{Reply, table, warn};
use super::reading::read_stdin;
use crate::clients::Clients;
use crate::ops::config::{self, Changed, Entry};
use crate::ops::word;

#[derive(clap::Subcommand)]
pub(super) enum Config {
    /// Show every setting, its value and where that comes from
    List,
    /// Print the value in force here
    Get { name: String },
    /// Store a value
    Set {
        name: String,
        /// With none, it is read from stdin; on a terminal, a key is asked for and not shown
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
        #[command(flatten)]
        place: Where,
    },
    /// Remove a stored value
    Unset {
        name: String,
        #[command(flatten)]
        place: Where,
    },
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct Where {
    /// In your own config.toml, for every repo
    #[arg(long, visible_alias = "global")]
    user: bool,
    /// In this repo
    #[arg(long)]
    repo: bool,
}

impl Where {
    fn place(&self) -> Option<Place> {
        self.user.then_some(Place::User).or(self.repo.then_some(Place::Repo))
    }
}

impl Config {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        match self {
            Self::List => {
                let entries = config::all(clients, &config::daemon_environment(clients).await);
                let rows = entries.iter().map(|entry| {
                    [entry.name.into(), shown(entry), word(entry.origin), entry.help.into()]
                });
                Ok(Reply::new(&json!({ "settings": entries }), table(rows))
                    .remark(clients.settings.all_problems())
                    .remark(clients.store.key_problems()))
            }
            Self::Get { name } => {
                let entry = config::get(clients, &name).await?;
                Ok(Reply::new(&entry, shown(&entry)))
            }
            Self::Set { name, value, place } => {
                let setting = keys::find(&name)?;
                let typed = value_for(setting, value).await?;
                let is_key = setting.kind == Kind::Secret;
                let value = if is_key { setting.pasted_key(&typed)? } else { &typed };
                if value.trim().is_empty() {
                    return Err(Reason::BadSetting.because(format!(
                        "The value is empty. To remove it, run `vox config unset {name}`."
                    )));
                }
                Ok(changed(&config::change(clients, &name, value, place.place()).await?))
            }
            Self::Unset { name, place } => {
                Ok(changed(&config::change(clients, &name, "", place.place()).await?))
            }
        }
    }
}

async fn value_for(setting: &Setting, argument: Option<String>) -> Result<String, Fault> {
    let is_secret = setting.kind == Kind::Secret;
    match argument.filter(|typed| !is_secret || typed != "-") {
        Some(typed) => {
            if is_secret {
                warn(
                    "An argument is seen by other programs and kept in your shell's history. \
                     Next time leave it out, to be asked for it, or pipe it in.",
                );
            }
            Ok(typed)
        }
        None if is_secret && io::stdin().is_terminal() => {
            let prompt = format!("{} (not shown): ", setting.variable.unwrap_or(setting.name));
            match tokio::task::spawn_blocking(move || rpassword::prompt_password(prompt)).await? {
                // It has raised Ctrl-C, which is about to end the command.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                    std::future::pending().await
                }
                typed => Ok(typed.unwrap_or_default()),
            }
        }
        None => read_stdin().await,
    }
}

fn changed(changed: &Changed) -> Reply {
    let Changed { entry, path, note } = changed;
    let value = Some(shown(entry)).filter(|it| !it.is_empty()).unwrap_or_else(|| "unset".into());
    Reply::new(changed, format!("{} is {value} here. Saved {}.", entry.name, path.display()))
        .remark(note.clone())
}

fn shown(entry: &Entry) -> String {
    match &entry.value {
        Some(value) => value.clone(),
        None if entry.is_set => "(set)".into(),
        None => String::new(),
    }
}
