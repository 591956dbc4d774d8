//! The seven tools of a call, for every engine.

mod aloud;
mod cache;
mod confirmation;
mod outcome;
mod search;
mod sessions;
mod spec;
mod state;
#[cfg(test)]
mod tests;
mod work;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::sync::{broadcast, oneshot};
use vox_hosts::Environment;
use vox_redact::{Redactor, Secret};
use vox_runtime::{Caller, Context, Fault, Scope, Service};

use self::confirmation::{Answer, Launch};
pub(crate) use self::confirmation::{Question, QuestionId};
pub(crate) use self::outcome::{Kind, Outcome, Pending};
pub(crate) use self::spec::Spec;
use self::state::State;
use self::work::{Target, Work};
use crate::agent::repo::Repo;
use crate::agent::secrets;

const LAUNCH: &str = "launch_session";

/// What a call is about.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subject {
    /// An agent session's id, or empty.
    pub session: String,
    /// In the repo that it may read.
    pub folder: Option<PathBuf>,
}

pub(crate) struct Setup {
    pub context: Context,
    pub caller: Caller,
    pub store: vox_context::Store,
    /// The variables to choose an agent's from, in place of the daemon's own. They need `admin`.
    pub variables: HashMap<String, String>,
    pub redactor: Redactor,
}

impl Setup {
    pub(crate) fn failed(&self, tool: &str, fault: Fault) -> Outcome {
        let fault = self.caller.with_paths_hidden(fault);
        Outcome::new(tool, &format!("Failed: {fault}"), Kind::Failed(fault), &self.redactor)
    }
}

/// One call's tools. While they live, the values in the repo's secret files are redacted everywhere.
#[derive(Clone)]
pub(crate) struct Tools {
    pub(crate) setup: Arc<Setup>,
    state: Arc<Mutex<State>>,
}

impl Tools {
    pub(crate) async fn open(mut setup: Setup, subject: Subject) -> Self {
        if !setup.caller.has(Scope::Admin) {
            setup.variables.clear();
        }
        let setup = Arc::new(setup);
        let tools = Self { state: Arc::new(Mutex::new(State::new(setup.clone()))), setup };
        tools.point_at(subject).await;
        tools
    }

    /// Those that this call's caller may use.
    pub(crate) fn specs(&self) -> Vec<Spec> {
        let may_launch = self.setup.caller.has(Scope::Launch);
        let mut specs = Spec::all();
        specs.retain(|spec| may_launch || !Spec::needs_launch_scope(&spec.name));
        specs
    }

    /// Each tool that really runs from now on, once, whether or not anyone waited for it.
    pub(crate) fn outcomes(&self) -> broadcast::Receiver<Outcome> {
        self.state().outcomes.subscribe()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        self.state().notes.clone()
    }

    /// Points the tools at another session and folder. An open question lapses.
    pub(crate) async fn transfer(&self, subject: Subject) {
        self.point_at(subject).await;
        let mut state = self.state();
        let place = state.target.repo.as_ref().map_or("no folder".into(), Repo::name);
        state.remark(format!(
            "The call has moved to another session, in {place}. The snapshot is still the old one's, \
             so use search_code and read_recent_conversation."
        ));
    }

    /// Playback has said that the question's words were heard to their end, which came at `ended`.
    pub(crate) fn question_heard(&self, id: QuestionId, ended: Instant) {
        self.state().confirmation.heard(id, ended);
    }

    /// Whether a launch's question is being put, or a yes would now answer it.
    pub(crate) fn awaits_answer(&self) -> bool {
        self.state().confirmation.is_awaited(Instant::now())
    }

    /// Says how far the user's latest words can be acted on.
    pub(crate) fn note_assurance(&self, heard: vox_listening::Assurance) {
        self.state().heard = heard;
    }

    /// Takes each of the user's utterances, before any model does. Returns the launch that it has
    /// approved. Otherwise any open question lapses.
    pub(crate) fn user_said(&self, words: &str) -> Option<Pending> {
        let mut state = self.state();
        let why = match state.confirmation.answer(words, Instant::now())? {
            Answer::Yes(_) if !state.heard.may_act() => {
                "was not known by their voice, for which it takes the words \"yes, go ahead, and allow it this time\""
            }
            Answer::Yes(_) if !state.heard.is_clear() && !vox_speakable::is_a_phrase(words) => {
                "was hard to hear, for which it takes the words \"yes, go ahead\""
            }
            Answer::Yes(launch) => return Some(state.launch(launch)),
            Answer::Unheard => "had not just heard the whole question",
            Answer::NotYes => "gave no clear yes",
        };
        state.remark(format!(
            "Nothing was launched, as the user {why}. If they want it, use launch_session again."
        ));
        None
    }

    /// Starts a tool at once, or joins the same request's earlier run.
    pub(crate) fn run(&self, name: &str, arguments: Value) -> Pending {
        let mut state = self.state();
        match state.check(name, arguments) {
            Ok(Work::Launch(launch)) => {
                let earlier = state.earlier_run(&Work::Launch(launch.clone()));
                earlier.unwrap_or_else(|| self.ask_if_possible(launch))
            }
            Ok(work) => state.run_once(name, work),
            Err(fault) => at_once(self.setup.failed(name, fault)),
        }
    }

    /// The user is not asked to agree to what the launcher would refuse.
    fn ask_if_possible(&self, launch: Launch) -> Pending {
        let tools = self.clone();
        in_background(&self.setup, LAUNCH, async move {
            match sessions::check(&tools.setup, launch.clone()).await {
                Ok(()) => tools.state().propose(launch),
                Err(fault) => tools.setup.failed(LAUNCH, fault),
            }
        })
    }

    async fn point_at(&self, Subject { session, folder }: Subject) {
        let setup = self.setup.clone();
        let look = move || {
            let home = setup.context.home();
            let environment =
                Environment::for_agent(home, "", &setup.variables).unwrap_or_default();
            let repo = folder.and_then(|it| Repo::around(&it, home, &environment.user_home()));
            let values = repo.iter().flat_map(|repo| secrets::values(&repo.root));
            let held: Vec<Secret> = values.map(|value| Secret::new(&value)).collect();
            (repo, held, vox_hosts::agent_names().find(|name| environment.find(name).is_ok()))
        };
        let (repo, held, agent) = tokio::task::spawn_blocking(look).await.unwrap_or_default();
        let mut state = self.state();
        state.usual_agent = agent;
        state.point_at(Target { session, repo }, held);
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

/// Does `work` to its end, whether or not anyone waits for it.
fn in_background(
    setup: &Setup,
    tool: &str,
    work: impl Future<Output = Outcome> + Send + 'static,
) -> Pending {
    let (done, result) = oneshot::channel();
    let stopped = setup.failed(tool, Service::Conversation.stopping());
    let pending = result.map(|result| result.unwrap_or(stopped)).boxed().shared();
    let own = pending.clone();
    setup.context.spawn_until_stopped(async move {
        let _ = done.send(work.await);
        // The cache sees only a result that someone has taken.
        own.await;
    });
    pending
}

/// An outcome that needed no work.
pub(crate) fn at_once(outcome: Outcome) -> Pending {
    std::future::ready(outcome).boxed().shared()
}
