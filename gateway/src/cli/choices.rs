//! `vox notify`, `speak`, `vibe`, `provider`, `model` and `voice`.

use serde_json::{Map, Value, json};
use vox_runtime::Fault;
use vox_settings::{Origin, Setting, keys};

use super::output::Reply;
use crate::clients::Clients;
use crate::ops::choices::{self, Menu};
use crate::workspace::Workspace;

#[derive(clap::Subcommand)]
pub(super) enum Choice {
    /// Choose how much agents say
    Notify {
        /// normal, continuous or off
        #[arg(value_parser = |typed: &str| valid(&keys::NOTIFY.setting, typed))]
        level: String,
    },
    /// Choose between words (y) and chimes (n)
    Speak {
        #[arg(value_name = "y|n", value_parser = |typed: &str| valid(&keys::SPEAK.setting, typed))]
        choice: String,
    },
    /// Show or pin the mood of the voice
    Vibe {
        /// A mood, or auto, or off
        mood: Vec<String>,
    },
    /// List the providers, or choose one
    Provider { name: Option<String> },
    /// List the provider's models, or choose one
    Model { name: Option<String> },
    /// List the provider's voices, or choose one
    Voice {
        name: Option<String>,
        /// Another provider's; with a name, that provider is chosen too
        #[arg(long)]
        provider: Option<String>,
    },
}

fn valid(setting: &Setting, typed: &str) -> Result<String, String> {
    setting.normalize(typed).map_err(|error| error.to_string())?.ok_or_else(|| "it is empty".into())
}

impl Choice {
    pub(super) async fn run(self, mut clients: Clients) -> Result<Reply, Fault> {
        let (notify, speak) = (&keys::NOTIFY.setting, &keys::SPEAK.setting);
        let (provider, model, voice) =
            (&keys::PROVIDER.setting, &keys::MODEL.setting, &keys::VOICE.setting);
        let clients = &mut clients;
        let (notes, shown): (_, &[_]) = match self {
            Self::Notify { level } => {
                let notes = choices::set_notify(clients, None, &level).await?;
                (notes, if level == "c" { &[notify, speak] } else { &[notify] })
            }
            Self::Speak { choice } => {
                (choices::set(clients, None, &[(speak, &choice)]).await?, &[speak])
            }
            Self::Vibe { mood } => return vibe(clients, &mood.join(" ")).await,
            Self::Provider { name: None } => {
                return Ok(menu(&choices::provider_menu(clients).await?));
            }
            Self::Provider { name: Some(name) } => {
                (choices::set_provider(clients, None, &name).await?, &[provider])
            }
            Self::Model { name: None } => return Ok(menu(&choices::model_menu(clients).await?)),
            Self::Model { name: Some(name) } => {
                (choices::set(clients, None, &[(model, &name)]).await?, &[model])
            }
            Self::Voice { name, provider: other } => {
                let given = other.as_deref().unwrap_or_default();
                clients.settings.put(Origin::Argument, provider, given)?;
                match (name, other) {
                    (None, _) => return Ok(menu(&choices::voice_menu(clients).await?)),
                    (Some(name), None) => {
                        (choices::set(clients, None, &[(voice, &name)]).await?, &[voice])
                    }
                    (Some(name), Some(other)) => {
                        let changes = [(provider, other.as_str()), (model, ""), (voice, &name)];
                        (choices::set(clients, None, &changes).await?, &[provider, voice])
                    }
                }
            }
        };
        Ok(values(clients, shown).remark(notes))
    }
}

async fn vibe(clients: &mut Clients, mood: &str) -> Result<Reply, Fault> {
    let notes = match mood.to_lowercase().as_str() {
        "" => Vec::new(),
        mode @ ("auto" | "manual" | "off") => {
            choices::set_vibe(clients, None, None, None, Some(mode)).await?
        }
        _ => choices::set_vibe(clients, None, Some(mood), None, Some("manual")).await?,
    };
    let vibe = choices::vibe(clients);
    let text = format!("vibe: {} ({})", vibe.vibe.as_deref().unwrap_or("none"), vibe.vibe_mode);
    Ok(Reply::new(&vibe, text).remark(notes))
}

fn values(workspace: &Workspace, shown: &[&Setting]) -> Reply {
    let values = shown.iter().map(|setting| (setting.name, workspace.value(setting)));
    let text: Vec<String> =
        values.clone().map(|(name, value)| format!("{name}: {value}")).collect();
    let fields: Map<String, Value> =
        values.map(|(name, value)| (name.into(), value.into())).collect();
    Reply::new(&fields, text.join("\n"))
}

fn menu(menu: &Menu) -> Reply {
    let is_current = |name: &str| {
        menu.current.as_ref().is_some_and(|current| current.eq_ignore_ascii_case(name))
    };
    let lines: Vec<String> = menu
        .available
        .iter()
        .map(|name| format!("{} {name}", if is_current(name) { '*' } else { ' ' }))
        .collect();
    let text = if lines.is_empty() {
        format!("{} offers no choice here.", menu.provider)
    } else {
        lines.join("\n")
    };
    Reply::new(&json!({ "names": menu.available, "current": menu.current }), text)
}
