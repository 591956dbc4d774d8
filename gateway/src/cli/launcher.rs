//! `vox launch` and `vox sessions`.

mod hosts;
mod sessions;

use std::path::PathBuf;

use serde_json::json;
use vox_proto::launcher::LaunchRequest;
use vox_runtime::Fault;

use super::output::Reply;
use crate::clients::Clients;
use crate::ops::launcher::{self, Stalled, pane, tunnel};

#[derive(clap::Subcommand)]
pub(super) enum Launcher {
    /// Start a coding agent on a task, in a terminal that you can attach to
    Launch(Launch),
    /// List, steer and interrupt agents; attach to and stop launched ones
    Sessions {
        #[command(subcommand)]
        action: Option<sessions::Action>,
        /// On this dev box, from `vox sessions hosts`
        #[arg(long, global = true)]
        host: Option<String>,
    },
    /// Become the agent that a file describes, or relay its inbox
    #[command(hide = true)]
    Launched {
        path: PathBuf,
        #[arg(long)]
        inbox: bool,
    },
    /// The dev box's end of `--host`, which ssh runs
    #[command(hide = true)]
    LaunchPeer,
}

#[derive(clap::Args)]
pub(super) struct Launch {
    #[arg(help = super::one_of(vox_hosts::agent_names()))]
    agent: String,
    /// Its first prompt
    #[arg(allow_hyphen_values = true)]
    task: String,
    /// A folder under `launcher.roots`; a repo gets a new worktree [default: a fresh folder]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    dir: Option<String>,
    /// Work in the repo itself
    #[arg(long, requires = "dir")]
    in_place: bool,
    /// What it may do without asking, from `vox sessions profiles` [default: edit]
    #[arg(long)]
    profile: Option<String>,
    /// On this dev box, from `vox sessions hosts`
    #[arg(long)]
    host: Option<String>,
    /// Start nothing, and fail if a launch would be refused
    #[arg(long)]
    check: bool,
}

impl Launcher {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        let served = match self {
            Self::Launch(launch) => return launch.run(clients).await,
            Self::Sessions { action, host } => {
                let action = action.unwrap_or(sessions::Action::List);
                return action.run(clients, host.as_deref()).await;
            }
            Self::Launched { path, inbox: true } => pane::relay_inbox(&path).await,
            Self::Launched { path, inbox: false } => pane::become_agent(&path),
            Self::LaunchPeer => tunnel::serve(clients).await,
        };
        served.map(|()| Reply::nothing())
    }
}

impl Launch {
    async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        let Self { agent, task, dir, in_place, profile, host, check } = self;
        let leaves_the_repo = dir.is_none() && host.is_none() && clients.repo().is_some();
        let (dir, profile) = (dir.unwrap_or_default(), profile.unwrap_or_default());
        let request = LaunchRequest { agent, task, dir, in_place, profile, ..Default::default() };
        let launcher = launcher::connect(clients, host.as_deref()).await?;
        if check {
            return launcher
                .check(request)
                .await
                .map(|()| Reply::new(&json!({ "ok": true }), "Nothing is against it."));
        }
        Ok(match launcher.launch(request).await? {
            Ok(it) => {
                let branch = it.branch.as_ref().map(|name| format!(", on the branch {name}"));
                let host = host.map(|name| format!(" --host {name}")).unwrap_or_default();
                let text = format!(
                    "{0} has its task, in {1}{2}, with the profile {3}.\n\
                     To watch: vox sessions attach {0}{host} (Ctrl-b d leaves it running)",
                    it.id,
                    it.folder,
                    branch.unwrap_or_default(),
                    it.profile,
                );
                let remarks = [
                    leaves_the_repo.then_some("It starts in an empty folder, and not in this repo. For this repo, give `--dir .`"),
                    it.lacks_changes.then_some("Its worktree lacks the repo's uncommitted changes. Commit them first, or give --in-place."),
                ];
                Reply::new(&it, text).remark(remarks.into_iter().flatten().map(String::from))
            }
            Err(Stalled { fault, screen }) => {
                Reply::new(&json!({ "reason": fault.reason().name(), "screen": screen }), screen)
                    .error(fault.to_string())
            }
        })
    }
}
