//! The tools of a call, for every engine.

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
use vox_proto::conversation::SpokenWords;
use vox_redact::{Redactor, Secret};
use vox_runtime::{Caller, Context, Fault, Scope, Service};

use self::confirmation::{Answer, Proposal};
pub(crate) use self::confirmation::{Question, QuestionId};
pub(crate) use self::outcome::{Kind, Outcome, Pending};
use self::sessions::Put;
pub(crate) use self::spec::Spec;
use self::state::{Checked, State};
use self::work::{Target, Work};
use crate::agent::repo::Repo;
use crate::agent::secrets;

const LAUNCH: &str = "launch_session";
const STEER: &str = "steer_session";
const BRING_UP: &str = "bring_up_request";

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
    /// The owner began it, and no agent did.
    pub is_the_users: bool,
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
        let mut specs = Spec::all();
        specs.retain(|spec| {
            Spec::scope_for(&spec.name).is_none_or(|scope| self.setup.caller.has(scope))
        });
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

    /// Whether a question of Vox's is being put, or a yes would now answer it.
    pub(crate) fn awaits_answer(&self) -> bool {
        self.state().confirmation.is_awaited(Instant::now())
    }

    /// Says how far the user's latest words can be acted on.
    pub(crate) fn note_assurance(&self, heard: vox_listening::Assurance) {
        let mut state = self.state();
        (state.heard, state.is_assessed) = (heard, true);
    }

    /// Takes each of the user's utterances, before any model does. Returns the work that it has
    /// set going. Otherwise any open question lapses.
    pub(crate) fn user_said(&self, words: &str) -> Option<Pending> {
        let mut state = self.state();
        let is_yes = vox_speakable::verdict(words) == vox_speakable::Verdict::Yes;
        let why = match state.confirmation.answer(Instant::now())? {
            Answer::Unheard => "had not just heard the whole question",
            Answer::To(Proposal::Request { address, mut said, is_dictated, .. }) => {
                let mut heard = state.heard.clone();
                // A vendor does not say how sure it is. Free speech may be meant for the call, so it is read back.
                heard.is_unsure |= !state.is_assessed || is_dictated;
                said.push(heard.to_wire(words));
                let pending = self.put_request(address, said);
                state.add_news(pending.clone());
                return Some(pending);
            }
            Answer::To(proposal) if state.heard.takes_for_a_yes(words) => {
                return Some(state.carry_out(proposal));
            }
            Answer::To(_) if !is_yes => "gave no clear yes",
            Answer::To(_) if !state.heard.may_act() => {
                "was not known by their voice, for which it takes the words \"yes, go ahead, and allow it this time\""
            }
            Answer::To(_) => "was hard to hear, for which it takes the words \"yes, go ahead\"",
        };
        state.remark(format!(
            "Nothing was done, as the user {why}. If they want it, use that tool again."
        ));
        None
    }

    /// Starts a tool at once, or joins the same request's earlier run.
    pub(crate) fn run(&self, name: &str, arguments: Value) -> Pending {
        let mut state = self.state();
        match state.check(name, arguments) {
            Ok(Checked::Work(work)) => state.run_once(name, work),
            Ok(Checked::Launch(launch)) => {
                let (setup, proposal) = (self.setup.clone(), Proposal::Launch(launch.clone()));
                // The user is not asked to agree to what the launcher would refuse.
                let check = async move {
                    launch
                        .check(&setup.context, &setup.variables)
                        .await
                        .map(|()| Proposal::Launch(launch))
                };
                state
                    .earlier_run(&Work::Confirmed(proposal))
                    .unwrap_or_else(|| self.propose(name, check))
            }
            Ok(Checked::Steer { to, text, after_turn }) => {
                let (setup, latest) = (self.setup.clone(), state.latest_launch.clone());
                self.propose(name, async move {
                    let (to, name) = sessions::addressee(&setup, to, latest).await?;
                    Ok(Proposal::Steer(confirmation::Steer { to, name, text, after_turn }))
                })
            }
            Ok(Checked::Request(address)) => self.put_request(address, Vec::new()),
            Err(fault) => at_once(self.setup.failed(name, fault)),
        }
    }

    fn propose(
        &self,
        tool: &str,
        checked: impl Future<Output = Result<Proposal, Fault>> + Send + 'static,
    ) -> Pending {
        let (tools, name) = (self.clone(), tool.to_owned());
        in_background(&self.setup, tool, async move {
            let proposal = match checked.await.and_then(|it| it.check_sayable().map(|()| it)) {
                Ok(proposal) => proposal,
                Err(fault) => return tools.setup.failed(&name, fault),
            };
            let earlier = tools.state().earlier_run(&Work::Confirmed(proposal.clone()));
            match earlier {
                Some(earlier) => earlier.await,
                None => tools.state().propose(&name, proposal),
            }
        })
    }

    /// Has the inbox say how the exchange about one of its requests goes on.
    fn put_request(&self, address: String, said: Vec<SpokenWords>) -> Pending {
        let tools = self.clone();
        in_background(&self.setup, BRING_UP, async move {
            match sessions::put(&tools.setup, &address, said).await {
                Ok(Put::Asks(proposal)) => tools.state().propose(BRING_UP, proposal),
                Ok(Put::Says(words)) => {
                    tools.state().forget_reads();
                    Outcome::new(
                        BRING_UP,
                        &format!("Vox told the user: {words}"),
                        Kind::Told(words),
                        &tools.setup.redactor,
                    )
                }
                Err(fault) => tools.setup.failed(BRING_UP, fault),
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
