//! `vox link`, `vox unlink`, `vox pair` and `vox tokens`.

pub(super) mod link;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use vox_runtime::{DEFAULT_PORT, Fault, Scope, Service};

use super::output::{Output, Reply, table_or};
use crate::clients::Clients;
use crate::daemon::port;
use crate::ops::remote::{self, peer, tokens};

#[derive(clap::Subcommand)]
pub(super) enum Remote {
    /// Hear a dev box on these speakers, over ssh; with no host, show the links
    Link(link::Link),
    /// End a link, so that the dev box goes back to its own speakers
    Unlink {
        /// [default: every link of this machine]
        host: Option<String>,
    },
    /// Print a token with which another machine can reach `voxd --listen` here
    Pair {
        /// What it may do
        #[arg(long = "scope", value_name = "SCOPE", default_value = "audio,desktop")]
        #[arg(value_delimiter = ',', ignore_case = true, value_parser = scope_names())]
        scopes: Vec<Scope>,
        /// What to call that machine
        #[arg(long)]
        name: Option<String>,
    },
    /// List or revoke the tokens of other machines
    Tokens {
        #[command(subcommand)]
        action: Option<Tokens>,
    },
    /// The dev box's end of a link, which ssh runs
    #[command(hide = true)]
    LinkPeer { session: Option<String> },
}

#[derive(clap::Subcommand)]
pub(super) enum Tokens {
    /// Show each box's name and scopes
    List,
    /// Shut a box out, and end what it is doing
    Revoke { name: String },
}

fn scope_names() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new(Scope::ALL.map(Scope::name))
        .try_map(|name| Scope::named(&name).ok_or("unknown"))
}

impl Remote {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        match self {
            Self::Link(link) => link.run(clients, output).await,
            Self::Unlink { host } => {
                let ended = remote::unlink(clients, host.as_deref()).await?;
                let text = match ended.as_slice() {
                    [] => "There was no link.".into(),
                    names => format!("Unlinked {}.", names.join(", ")),
                };
                Ok(Reply::new(&json!({ "unlinked": ended }), text))
            }
            Self::Pair { scopes, name } => {
                let paired = tokens::pair(clients, name, scopes)?;
                let advice = format!(
                    "This is {}'s token, for {}, and is shown only now. {}",
                    paired.name,
                    listed(&paired.scopes),
                    how_to_connect(clients, &paired.scopes)
                );
                Ok(Reply::new(&paired, &paired.token).remark([advice]))
            }
            Self::Tokens { action: None | Some(Tokens::List) } => list_tokens(clients),
            Self::Tokens { action: Some(Tokens::Revoke { name }) } => {
                tokens::revoke(clients, name.trim())?;
                Ok(Reply::new(&json!({ "revoked": name.trim() }), format!("Revoked {name}.")))
            }
            Self::LinkPeer { session } => {
                peer::serve(&clients.home, session).await;
                Ok(Reply::nothing())
            }
        }
    }
}

/// How another machine reaches what a token with `scopes` is for.
fn how_to_connect(clients: &Clients, scopes: &[Scope]) -> String {
    let wanted: &[Service] = match scopes.first() {
        Some(Scope::Programs) => &[Service::Programs],
        Some(Scope::Launch) => &[Service::Launcher],
        Some(Scope::Admin) => &[Service::Conversation, Service::Playback, Service::Synth],
        _ => &[Service::Playback, Service::Synth],
    };
    let listeners = port::listeners(&clients.home);
    let open = wanted.iter().find_map(|service| {
        let listener = listeners.iter().find(|listener| listener.services.contains(service))?;
        Some((*service, listener.listening.address))
    });
    let (first, service, address) = match open {
        Some((service, at)) if at.ip().is_unspecified() => {
            ("", service, format!("THIS-HOST:{}", at.port()))
        }
        Some((service, at)) => ("", service, at.to_string()),
        None => {
            let first = "Run `VOXD_BIND=0.0.0.0 vox daemon restart` here. ";
            (first, wanted[0], format!("THIS-HOST:{DEFAULT_PORT}"))
        }
    };
    let name = service.name().to_uppercase();
    format!("{first}There, set VOX_{name}_URL to https://{address} and VOX_{name}_TOKEN to it.")
}

fn list_tokens(clients: &Clients) -> Result<Reply, Fault> {
    let grants = tokens::list(clients)?;
    let rows = grants.iter().map(|grant| {
        let how = if grant.link { "linked" } else { "paired" };
        let day = jiff::tz::TimeZone::system().to_datetime(grant.created).date();
        [grant.name.clone(), listed(&grant.scopes), format!("{how} on {day}")]
    });
    let text = table_or("No other machine has a token.", rows);
    Ok(Reply::new(&json!({ "tokens": grants }), text))
}

fn listed(scopes: &[Scope]) -> String {
    scopes.iter().map(|scope| scope.name()).collect::<Vec<_>>().join(", ")
}
