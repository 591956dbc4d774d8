//! A launch by voice: how it is read back, checked and made.

use std::path::Path;

use vox_proto::launcher::{CheckLaunchRequest, LaunchRequest, LauncherServiceClient};
use vox_runtime::{Connection, Context, Fault, Reason, Service};

use crate::aloud;
use vox_runtime::own_program::{Variables, run_vox};

/// All but the first two may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub agent: &'static str,
    pub task: String,
    /// A path, or the name of a folder under the roots.
    pub folder: String,
    pub profile: String,
    pub dev_box: String,
}

impl Launch {
    /// All that a yes would allow.
    pub fn read_back(&self) -> String {
        let name = Path::new(&self.folder).file_name();
        let place =
            name.map_or("a new folder".into(), |name| aloud::in_full(&name.to_string_lossy()));
        let given = |lead, name: &str| {
            if name.is_empty() { String::new() } else { format!("{lead} {}", aloud::in_full(name)) }
        };
        let (on_box, profile) =
            (given(" on", &self.dev_box), given(", with the profile", &self.profile));
        let task = aloud::in_full(&self.task);
        format!(
            "I would start {} in {place}{on_box}{profile}, on this task: {}.",
            self.agent,
            task.trim_end_matches(['.', ' '])
        )
    }

    /// Refuses what the launcher would, so that nobody is asked to agree to that.
    pub async fn check(&self, context: &Context, variables: &Variables) -> Result<(), Fault> {
        if !self.dev_box.is_empty() {
            return run_vox(context, variables, &self.on_its_box(&["--check"])).await.map(drop);
        }
        let launch = Some(self.request(variables));
        Ok(launcher(context).await?.check_launch(CheckLaunchRequest { launch }).await.map(drop)?)
    }

    /// Returns the agent's id, and whether its worktree lacks uncommitted changes.
    pub async fn start(
        &self,
        context: &Context,
        variables: &Variables,
    ) -> Result<(String, bool), Fault> {
        if !self.dev_box.is_empty() {
            let launched = run_vox(context, variables, &self.on_its_box(&[])).await?;
            return Ok((
                launched["id"].as_str().unwrap_or_default().into(),
                launched["lacks_changes"] == true,
            ));
        }
        let mut replies =
            launcher(context).await?.launch(self.request(variables)).await?.into_inner();
        let reply = replies.message().await?.unwrap_or_default();
        match (reply.session, reply.failure) {
            (Some(session), _) => Ok((session.id, reply.lacks_changes)),
            (None, Some(failure)) => Err(failure.into()),
            (None, None) => Err(Reason::ServiceUnavailable.because(
                "The launcher gave no answer. Run `vox sessions list` before trying again.",
            )),
        }
    }

    /// What Vox says once it has started.
    pub fn started(&self, lacks_changes: bool) -> String {
        let lack = if lacks_changes {
            " Its copy of the repo lacks your uncommitted changes."
        } else {
            ""
        };
        format!("I have started {}.{lack}", self.agent)
    }

    fn request(&self, variables: &Variables) -> LaunchRequest {
        let Self { agent, task, folder: dir, profile, .. } = self.clone();
        LaunchRequest {
            agent: agent.into(),
            task,
            dir,
            in_place: false,
            profile,
            environment: variables.clone(),
        }
    }

    fn on_its_box(&self, flags: &[&str]) -> Vec<String> {
        let options = [("host", &self.dev_box), ("dir", &self.folder), ("profile", &self.profile)];
        let options = options
            .iter()
            .filter(|(_, it)| !it.is_empty())
            .map(|(name, it)| format!("--{name}={it}"));
        let last = [flags, &["--", self.agent, &self.task]].concat().into_iter().map(String::from);
        ["launch".into()].into_iter().chain(options).chain(last).collect()
    }
}

pub(crate) async fn launcher(
    context: &Context,
) -> Result<LauncherServiceClient<Connection>, Fault> {
    Ok(LauncherServiceClient::new(context.connect(Service::Launcher, None).await?))
}

/// For the ear, so with no path, flag or command.
pub fn obstacle(fault: &Fault) -> String {
    match fault.reason() {
        Reason::OutsideRoots => {
            "This folder is not one where you have allowed agents. Add it to the launcher's roots."
        }
        Reason::NotInstalled => {
            let message = fault.to_string();
            let program = message.split('`').nth(1).unwrap_or("A coding agent");
            return format!("{program} is not installed.");
        }
        Reason::UnknownAgent => "I know no agent of that name.",
        Reason::HostUnsupported => "Vox does not work with the installed version of that agent.",
        Reason::TooManyAgents => "Too many agents are running. Stop one first.",
        Reason::WorktreeFailed => "The repo needs a commit before an agent can have a copy of it.",
        Reason::AgentLoggedOut => "That agent is not logged in.",
        Reason::AgentNotReady => "That agent did not take the task. Run it by hand to see why.",
        Reason::MissingScope => "This machine is not allowed to start agents.",
        Reason::ServiceUnavailable => "The launcher is not answering.",
        Reason::UnknownBox => "I know no dev box of that name.",
        Reason::UnknownProfile => "I know no profile of that name.",
        Reason::AmbiguousName => "More than one folder has that name.",
        _ => return fault.to_string(),
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_read_back_states_all_of_a_launch() {
        let plain = Launch {
            agent: "pi",
            task: "Fix it.".into(),
            folder: "/src/shop".into(),
            ..Launch::default()
        };
        assert_eq!(plain.read_back(), "I would start pi in shop, on this task: Fix it.");
        let full = Launch {
            task: "Run a.sh".into(),
            profile: "read-only".into(),
            dev_box: "big".into(),
            ..plain
        };
        assert_eq!(
            full.read_back(),
            "I would start pi in shop on big, with the profile read-only, on this task: Run a dot sh."
        );
    }
}
