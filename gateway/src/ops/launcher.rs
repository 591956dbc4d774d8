//! Starting, steering and stopping agents, here or on a registered dev box.

pub(crate) mod hosts;
pub(crate) mod pane;
pub(crate) mod tunnel;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use serde::Serialize;
use vox_proto::launcher::{
    self as wire, InterruptRequest, LaunchRequest, LauncherServiceClient, ListProfilesRequest,
    ListSessionsRequest, Receipt, State, SteerRequest, StopRequest,
};
use vox_proto::time::from_timestamp;
use vox_runtime::{Connection, Endpoint, Fault, Reason, Service};
use vox_settings::keys;

use self::hosts::DevBox;
use self::tunnel::Tunnel;
use super::{filled, word};
use crate::clients::Clients;

#[derive(Serialize)]
pub(crate) struct Launched {
    pub(crate) id: String,
    agent: String,
    pub(crate) state: String,
    pub(crate) waiting_for: Option<String>,
    pub(crate) task: String,
    pub(crate) folder: String,
    pub(crate) branch: Option<String>,
    pub(crate) profile: String,
    started: Option<jiff::Timestamp>,
    last_steer: Option<String>,
    pid: Option<u32>,
    /// At its launch: the repo has uncommitted changes, which its worktree lacks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lacks_changes: bool,
}

impl From<wire::Session> for Launched {
    fn from(session: wire::Session) -> Self {
        Self {
            state: word(filled(session.state()).unwrap_or(State::Idle)),
            last_steer: (session.last_steer != 0).then(|| word_for(session.last_steer())),
            id: session.id,
            agent: session.agent,
            waiting_for: filled(session.waiting_for),
            task: session.task,
            folder: session.folder,
            branch: filled(session.branch),
            profile: session.profile,
            started: session.start_time.and_then(from_timestamp),
            pid: filled(session.pid),
            lacks_changes: false,
        }
    }
}

fn word_for(receipt: Receipt) -> String {
    word(filled(receipt).unwrap_or(Receipt::Unconfirmed))
}

/// An agent that ran and did not take its task.
pub(crate) struct Stalled {
    pub(crate) fault: Fault,
    pub(crate) screen: String,
}

#[derive(Serialize)]
pub(crate) struct Interrupted {
    #[serde(flatten)]
    pub(crate) session: Launched,
    pub(crate) dropped_steers: u32,
    pub(crate) dropped_texts: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Profile {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) agents: Vec<String>,
}

/// The way to one machine's launcher.
pub(crate) struct Launcher {
    client: LauncherServiceClient<Connection>,
    is_local: bool,
    host: Option<DevBox>,
    _tunnel: Option<Tunnel>,
}

pub(crate) async fn connect(clients: &Clients, host: Option<&str>) -> Result<Launcher, Fault> {
    let host = host.map(|name| DevBox::named(&clients.home, name)).transpose()?;
    let mut tunnel = None;
    let endpoint = if let Some(host) = &host {
        let url = match &host.url {
            Some(url) => url.clone(),
            None => tunnel.insert(Tunnel::open(&clients.home, &host.target()?).await?).url(),
        };
        Endpoint::given(Service::Launcher, &clients.home, &host.at(url))?
    } else {
        clients.need(&[Service::Launcher]).await?;
        clients.endpoint(Service::Launcher)?
    };
    let client = LauncherServiceClient::new(Connection::new(&endpoint)?);
    Ok(Launcher { client, is_local: endpoint.is_local(), host, _tunnel: tunnel })
}

impl Launcher {
    fn as_typed_here(&self, mut request: LaunchRequest) -> Result<LaunchRequest, Fault> {
        if self.is_local {
            // The user's login and PATH are in this shell, however the daemon was started.
            request.environment = this_environment();
            if !request.dir.is_empty() && !Path::new(&request.dir).starts_with("~") {
                request.dir = std::path::absolute(&request.dir)?.display().to_string();
            }
        }
        Ok(request)
    }

    pub(crate) async fn check(mut self, request: LaunchRequest) -> Result<(), Fault> {
        let launch = Some(self.as_typed_here(request)?);
        Ok(self.client.check_launch(wire::CheckLaunchRequest { launch }).await.map(drop)?)
    }

    pub(crate) async fn prune(mut self) -> Result<Vec<wire::Worktree>, Fault> {
        Ok(self.client.prune(wire::PruneRequest {}).await?.into_inner().worktrees)
    }

    pub(crate) async fn launch(
        mut self,
        request: LaunchRequest,
    ) -> Result<Result<Launched, Stalled>, Fault> {
        let request = self.as_typed_here(request)?;
        let reply = self.client.launch(request).await?.into_inner().message().await?;
        let reply = reply.ok_or_else(|| {
            Reason::ServiceUnavailable.because("The launch broke off. Run `vox sessions list`.")
        })?;
        Ok(match reply.failure {
            Some(failure) => Err(Stalled { fault: failure.into(), screen: reply.screen }),
            None => Ok(Launched {
                lacks_changes: reply.lacks_changes,
                ..reply.session.unwrap_or_default().into()
            }),
        })
    }

    pub(crate) async fn list(mut self) -> Result<Vec<Launched>, Fault> {
        let listed = self.client.list_sessions(ListSessionsRequest::default()).await?;
        Ok(listed.into_inner().sessions.into_iter().map(Into::into).collect())
    }

    pub(crate) async fn profiles(mut self) -> Result<Vec<Profile>, Fault> {
        let profiles =
            self.client.list_profiles(ListProfilesRequest {}).await?.into_inner().profiles;
        let shown =
            |wire::Profile { name, description, agents }| Profile { name, description, agents };
        Ok(profiles.into_iter().map(shown).collect())
    }

    /// Returns the receipt.
    pub(crate) async fn steer(mut self, request: SteerRequest) -> Result<String, Fault> {
        Ok(word_for(self.client.steer(request).await?.into_inner().receipt()))
    }

    pub(crate) async fn interrupt(mut self, id: String) -> Result<Interrupted, Fault> {
        let reply = self.client.interrupt(InterruptRequest { id }).await?.into_inner();
        let session = reply.session.unwrap_or_default().into();
        Ok(Interrupted {
            session,
            dropped_steers: reply.dropped_steers,
            dropped_texts: reply.dropped_texts,
        })
    }

    pub(crate) async fn stop(mut self, id: String) -> Result<Launched, Fault> {
        let reply = self.client.stop(StopRequest { id }).await?.into_inner();
        Ok(reply.session.unwrap_or_default().into())
    }

    /// The command that puts an agent on this terminal.
    pub(crate) async fn attachment(mut self, id: String) -> Result<Command, Fault> {
        let listed = self.client.list_sessions(ListSessionsRequest { id }).await?.into_inner();
        let wire::Session { id, terminal, .. } =
            listed.sessions.last().cloned().unwrap_or_default();
        if terminal.is_empty() {
            return Err(
                Reason::AgentEnded.because("That agent has ended. Run `vox sessions list`.")
            );
        }
        if let Some(host) = &self.host {
            // It goes into a command for the shell there.
            vox_runtime::Party::check_name(&id)?;
            let words = format!("sessions attach {id}");
            return Ok(host.target()?.running_vox(&["-t"], &words, false)?.into_std());
        }
        let tmux = which::which("tmux").map_err(|_| {
            let advice = vox_platform::how_to_install("tmux");
            Reason::NotInstalled.because(format!("There is no `tmux` on the PATH. {advice}"))
        })?;
        let mut command = crate::command(tmux).into_std();
        // With -E none of this shell's variables are copied into the session.
        command.args(["-u", "-S", &terminal, "attach", "-E"]).env_remove("TMUX");
        Ok(command)
    }
}

pub(super) fn this_environment() -> HashMap<String, String> {
    let all = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    all.filter(|(name, _)| keys::secret_variables().all(|secret| secret != name)).collect()
}
