//! `vox context`.

use clap::builder::NonEmptyStringValueParser;
use serde_json::json;
use vox_runtime::Fault;
use vox_settings::keys;

use super::output::{Reply, counted};
use crate::clients::Clients;
use crate::ops::context::{self, SessionContext};

#[derive(clap::Subcommand)]
pub(super) enum Context {
    /// Show a session's recent turns, and a digest of the older ones
    Show {
        /// Its id, or the start of it [default: the latest in this repo]
        session: Option<String>,
        /// How many turns to show in full
        #[arg(short = 'n', long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
        turns: u32,
        /// Show what holds all these words instead
        #[arg(long, value_name = "WORDS", conflicts_with = "turns")]
        search: Option<String>,
    },
    /// Forget what is kept
    Clear {
        /// Its id, or the start of it [default: every session]
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        session: Option<String>,
    },
}

impl Context {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        match self {
            Self::Show { session, turns, search } => {
                let nothing = match search {
                    Some(_) => "Nothing holds those words.",
                    None => "Nothing is kept.",
                };
                let context = context::read(clients, session, turns, search).await?;
                let is_off = !clients.settings.get(&keys::CONTEXT_KEEP);
                let remark = is_off.then(|| "context.keep is off, so nothing new is kept.".into());
                Ok(Reply::new(&context, told(&context, nothing)).remark(remark))
            }
            Self::Clear { session } => {
                let sessions = context::clear(clients, session).await?;
                let text = format!("Forgot the context of {}.", counted(sessions, "session"));
                Ok(Reply::new(&json!({ "sessions": sessions }), text))
            }
        }
    }
}

fn told(context: &SessionContext, nothing: &str) -> String {
    let SessionContext { project, session, missing, .. } = context;
    let state = if context.closed { ", ended" } else { "" };
    let losses = if *missing > 0 { format!(", events lost: {missing}") } else { String::new() };
    let mut parts = vec![format!("{project}, session {session}{state}{losses}")];
    parts.extend(Some(context.digest.join("\n")).filter(|digest| !digest.is_empty()));
    parts.extend(context.entries.iter().map(|entry| entry.told.clone()));
    if parts.len() == 1 {
        parts.push(nothing.into());
    }
    parts.join("\n\n")
}
