//! One launch: everything is checked, then made, and rolled back if the agent does not start.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use vox_hosts::launch::{Profile, Setup};
use vox_hosts::{Agent, Environment};
use vox_proto::launcher::{LaunchRequest, LaunchResponse};
use vox_redact::Redactor;
use vox_runtime::{Fault, Home, Reason, blocking};
use vox_settings::keys;

use crate::agents::Agents;
use crate::place::Place;
use crate::record::{Record, VERSION};
use crate::session::{Session, agent_named, replace};
use crate::{profile, startup};

const TASK_SHOWN: usize = 200;
const COMMAND_FILE: &str = "command.json";

/// What a launch that nothing forbids would use.
pub(crate) struct Plan {
    agent: &'static dyn Agent,
    place: Place,
    profile: Profile,
    environment: Environment,
    tmux: PathBuf,
    program: PathBuf,
    vox: PathBuf,
    cap: u32,
    redactor: Redactor,
}

impl Plan {
    /// It blocks, and changes nothing.
    pub(crate) fn make(home: &Home, agents: &Agents, asked: &LaunchRequest) -> Result<Self, Fault> {
        if cfg!(windows) {
            return Err(Reason::NotInstalled.because(
                "Launching needs tmux, which Windows lacks. Run Vox in WSL, or launch on a dev box with --host.",
            ));
        }
        let (agent, settings) = (agent_named(&asked.agent)?, home.settings());
        let profile = profile::named(home, &asked.profile)?;
        agent.check(&profile)?;
        let environment = Environment::for_agent(home, agent.variables(), &asked.environment)?;
        let roots = settings.get(&keys::LAUNCHER_ROOTS).unwrap_or_default();
        let place = Place::choose(&asked.dir, asked.in_place, &roots, &environment.user_home())?;
        place.check(&environment)?;
        let (tmux, program) = (environment.find("tmux")?, environment.find(agent.name())?);
        agent.check_program(&program, &environment)?;
        let beside = std::env::current_exe()?.with_file_name("vox");
        let vox = if beside.is_file() { beside } else { environment.find("vox")? };
        let cap = settings.get(&keys::LAUNCHER_MAX_AGENTS);
        agents.check_room(cap)?;
        let redactor = settings.redactor;
        Ok(Self { agent, place, profile, environment, tmux, program, vox, cap, redactor })
    }
}

/// A launch that has its place among the live agents.
pub(crate) struct Launch {
    home: Home,
    session: Arc<Session>,
    task: String,
    plan: Plan,
    /// What the agent had stored about its folder before it was told to trust it.
    earlier_trust: OnceLock<Option<Value>>,
}

impl Launch {
    /// It blocks. If it fails, it has made nothing.
    pub(crate) fn admit(home: Home, agents: &Agents, asked: LaunchRequest) -> Result<Self, Fault> {
        let plan = Plan::make(&home, agents, &asked)?;
        let shown = plan.redactor.redact(&asked.task).replace(vox_redact::is_control, " ");
        let record = Record {
            version: VERSION,
            agent: plan.agent.name().into(),
            task: shown.chars().take(TASK_SHOWN).collect(),
            profile: plan.profile.name.clone(),
            started: jiff::Timestamp::now(),
            tmux: plan.tmux.clone(),
            ..Record::default()
        };
        let session = agents.admit(record, plan.cap)?;
        Ok(Self { home, session, task: asked.task, plan, earlier_trust: OnceLock::new() })
    }

    /// `abandoned` says why the launch is no longer wanted, when that comes to be so.
    pub(crate) async fn run(
        self,
        agents: &Agents,
        abandoned: impl Future<Output = Fault>,
    ) -> LaunchResponse {
        let this = Arc::new(self);
        let own = this.clone();
        let looking = blocking(move || Ok(own.plan.place.lacks_changes(&own.plan.environment)));
        let (started, lacks_changes) = tokio::join!(this.clone().start(abandoned), looking);
        let Err(fault) = started else {
            let (session, lacks_changes) =
                (Some(this.session.to_wire()), lacks_changes == Ok(true));
            return LaunchResponse { session, lacks_changes, ..Default::default() };
        };
        tracing::warn!(reason = fault.reason().name(), "{fault}");
        let screen = this.session.terminal.screen().await.unwrap_or_default();
        let screen = this.plan.redactor.redact(&screen).into();
        if let Err(fault) = this.session.stop().await {
            tracing::warn!("a failed launch could not be ended: {fault}");
        }
        agents.forget(&this.session).await;
        let _ = tokio::task::spawn_blocking(move || this.roll_back()).await;
        LaunchResponse { failure: Some(fault.into()), screen, ..Default::default() }
    }

    async fn start(self: Arc<Self>, abandoned: impl Future<Output = Fault>) -> Result<(), Fault> {
        let (this, session) = (self.clone(), &self.session);
        let (environment, shows_login) = blocking(move || this.prepare()).await?;
        // Saved first, so that no agent ever runs without a record.
        session.change(|_| {}).await?;
        let command_file = session.files().join(COMMAND_FILE);
        let pid = session.terminal.open(&self.plan.vox, &command_file, &environment).await?;
        session.change(|record| record.pid = pid).await?;
        tokio::select! {
            started = startup::wait_for_task_taken(session, &self.task, shows_login) => started,
            fault = abandoned => Err(fault),
        }
    }

    /// Makes the folder and the files. Returns the agent's variables, and whether they show a login.
    fn prepare(&self) -> Result<(Environment, bool), Fault> {
        let (session, id) = (&self.session, self.session.read(|record| record.id.clone()));
        let folder = self.plan.place.make(&self.home, &id, &self.plan.environment)?;
        session.record.send_modify(|record| {
            (record.folder, record.branch) = (folder.clone(), self.plan.place.branch(&id));
        });
        let mut environment = self.plan.environment.clone();
        environment.set("VOX_LAUNCH", &id);
        environment.set("PWD", folder.display());
        for (name, path) in self.home.variables() {
            environment.set(name, path.display());
        }
        let Plan { vox, profile, .. } = &self.plan;
        let hidden = vox_hosts::hidden(&self.home, &environment.user_home(), &profile.deny_read);
        let (files, inbox) = (session.files(), session.inbox());
        let setup = Setup { hidden, folder: &folder, files, inbox, vox, profile };
        fs_err::create_dir_all(&setup.files)?;
        self.earlier_trust.get_or_init(|| session.agent.trust_in(&folder, &environment));
        let arguments = session.agent.prepare(&setup, &mut environment)?;
        let shows_login = session.agent.shows_login(&environment);
        let command = json!({
            "program": self.plan.program.to_string_lossy(),
            "arguments": arguments,
            "folder": folder.to_string_lossy(),
        });
        replace(&setup.files.join(COMMAND_FILE), &command)?;
        Ok((environment, shows_login))
    }

    fn roll_back(&self) {
        let (id, folder) = self.session.read(|record| (record.id.clone(), record.folder.clone()));
        if let Some(earlier) = self.earlier_trust.get() {
            self.session.agent.restore_trust(&folder, earlier.clone(), &self.plan.environment);
        }
        self.plan.place.remove(&self.home, &id, &self.plan.environment);
    }
}
