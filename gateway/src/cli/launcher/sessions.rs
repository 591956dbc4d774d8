//! The verbs of `vox sessions`.

use std::io::IsTerminal;

use serde_json::json;
use vox_proto::conversation::{Steer, answer_request::Answer};
use vox_proto::launcher::{SteerRequest, Worktree};
use vox_runtime::{Fault, Reason};

use super::hosts::Hosts;
use crate::cli::inbox::receipt;
use crate::cli::output::{Reply, table, table_or};
use crate::clients::Clients;
use crate::ops::inbox;
use crate::ops::launcher::{self, Interrupted, Launched};
use crate::ops::sessions::{self, Session};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Action {
    /// Show each as working, waiting, idle or ended
    List,
    /// Pass words on to one, as your own
    Steer {
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Hold them until its turn is over
        #[arg(long)]
        after: bool,
    },
    /// Stop its turn, and leave it running
    Interrupt { id: String },
    /// Put it on this terminal; Ctrl-b d leaves it running
    Attach { id: String },
    /// End it and what it has started; its work stays
    Stop { id: String },
    /// Remove ended agents' worktrees and branches, but none that holds unmerged work
    Prune,
    /// List the permission profiles
    Profiles,
    /// List, add and remove the dev boxes that --host names
    Hosts {
        #[command(subcommand)]
        action: Option<Hosts>,
    },
}

impl Action {
    pub(super) async fn run(self, clients: &Clients, host: Option<&str>) -> Result<Reply, Fault> {
        let launcher = launcher::connect(clients, host);
        let is_own = async |who: &str| {
            let found = inbox::find(clients, who.into(), String::new());
            host.is_none()
                && !who.is_empty()
                && found.await.is_ok_and(|it| {
                    it.name.to_lowercase().starts_with(&who.to_lowercase()) || it.launch.is_empty()
                })
        };
        Ok(match self {
            Self::List if host.is_some() => listing(&launcher.await?.list().await?, &[]),
            Self::List => {
                let (launched, mut own) =
                    (launcher.await?.list().await?, sessions::list(clients).await?.sessions);
                own.retain(|session| session.launch.is_none());
                listing(&launched, &own)
            }
            Self::Steer { id, text, after: false } if is_own(&id).await => {
                receipt(&inbox::answer(clients, id, Answer::Reply(text)).await?, "Answered")
            }
            Self::Steer { id, text, after: true } if is_own(&id).await => {
                let steer = Answer::Steer(Steer { text, after_turn: true });
                receipt(&inbox::answer(clients, id, steer).await?, "Answered")
            }
            Self::Interrupt { id } if is_own(&id).await => {
                let answered =
                    inbox::answer(clients, id, Answer::Interrupt(Default::default())).await?;
                let how = if answered.receipt == "delivered" {
                    "has stopped"
                } else {
                    "was told to stop, but has not said that it has"
                };
                Reply::new(&answered, format!("{} {how}.", answered.name))
            }
            Self::Steer { id, text, after } => {
                let receipt = launcher.await?.steer(SteerRequest { id, text, after }).await?;
                let text = match receipt.as_str() {
                    "delivered" => "Delivered.",
                    "queued" => "Queued. It goes in when the agent can take it.",
                    _ => "Sent, but unconfirmed. Attach to see before you send it again.",
                };
                Reply::new(&json!({ "receipt": receipt }), text)
            }
            Self::Interrupt { id } => interruption(&launcher.await?.interrupt(id).await?),
            Self::Attach { id } => {
                let mut attachment = launcher.await?.attachment(id).await?;
                if !std::io::stdin().is_terminal() {
                    let why = "Attaching needs a terminal. Run it in one.";
                    return Err(Reason::BadRequest.because(why));
                }
                return Err(vox_platform::process::replace_with(&mut attachment).into());
            }
            Self::Stop { id } => {
                let it = launcher.await?.stop(id).await?;
                Reply::new(&it, format!("{} has ended. Its work is in {}.", it.id, it.folder))
            }
            Self::Prune => pruned(&launcher.await?.prune().await?),
            Self::Profiles => {
                let profiles = launcher.await?.profiles().await?;
                let rows = profiles
                    .iter()
                    .map(|it| [it.name.clone(), it.agents.join(", "), it.description.clone()]);
                Reply::new(&json!({ "profiles": profiles }), table(rows))
            }
            Self::Hosts { action } => action.unwrap_or(Hosts::List).run(clients).await?,
        })
    }
}

fn listing(sessions: &[Launched], own: &[Session]) -> Reply {
    let row = |it: &Launched| {
        let state =
            it.waiting_for.as_ref().map_or(it.state.clone(), |need| format!("waiting for {need}"));
        [it.id.clone(), state, it.folder.clone(), it.task.chars().take(60).collect()]
    };
    let own_row = |it: &Session| {
        [it.name.clone(), it.state.clone(), it.folder.clone(), format!("your own {}", it.host)]
    };
    let text = table_or(
        "No agent has been launched, and none of your own is at work.",
        sessions.iter().map(row).chain(own.iter().map(own_row)),
    );
    Reply::new(&json!({ "sessions": sessions, "own": own }), text)
}

fn interruption(interrupted: &Interrupted) -> Reply {
    let Interrupted { session: Launched { id, state, .. }, dropped_steers, dropped_texts } =
        interrupted;
    let text = match state.as_str() {
        "working" => format!("{id} was told to stop, but has not said that it has."),
        state => format!("{id} is {state}."),
    };
    let dropped = (*dropped_steers > 0)
        .then(|| format!("Held steers dropped: {dropped_steers}.\n{}", dropped_texts.join("\n")));
    Reply::new(interrupted, text).remark(dropped)
}

fn pruned(worktrees: &[Worktree]) -> Reply {
    let (gone, kept): (Vec<_>, Vec<_>) =
        worktrees.iter().partition(|it| it.kept_because.is_empty());
    let rows = gone.iter().map(|it| [it.id.clone(), "removed".into()]);
    let rows =
        rows.chain(kept.iter().map(|it| [it.id.clone(), format!("kept: {}", it.kept_because)]));
    let text = table_or("No ended agent has left a folder.", rows);
    let kept = Vec::from_iter(kept.iter().map(|it| json!({ "id": it.id, "why": it.kept_because })));
    Reply::new(
        &json!({ "removed": Vec::from_iter(gone.iter().map(|it| &it.id)), "kept": kept }),
        text,
    )
}
