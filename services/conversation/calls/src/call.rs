//! One call, from its engine's start to its summary.

use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use vox_context::Place;
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use crate::agent::{Kind, Subject};
use crate::call_files::CallFiles;
use crate::engine::{Engine, EngineInputs};
use crate::journal::{Entry, Phase, Role};
use crate::recap;
use crate::record::{Ending, Record, Stage, stopped};

/// For an engine to settle its turns and close its sockets.
const TO_HANG_UP: Duration = Duration::from_secs(5);
const FOR_LAST_WORDS: Duration = Duration::from_secs(30);
const FOR_THE_SUMMARY: Duration = Duration::from_secs(90);
/// How long, and how often, word of a broken call is offered to speakers that are away.
const FOR_THE_SPEAKERS: Duration = Duration::from_secs(300);
const BETWEEN_OFFERS: Duration = Duration::from_secs(3);
/// A link that ends takes its token with it.
const AWAY: [Reason; 3] = [Reason::ServiceUnavailable, Reason::DeadlineExceeded, Reason::BadToken];

/// A session to point the call at, and who waits for that to be done.
pub(crate) type Transfer = (Place, oneshot::Sender<()>);

pub(crate) struct Call {
    pub(crate) engine: Engine,
    pub(crate) inputs: EngineInputs,
    pub(crate) transfers: mpsc::Receiver<Transfer>,
    pub(crate) project: watch::Sender<String>,
}

impl Call {
    pub(crate) async fn run(mut self) {
        let (journal, files) =
            (self.inputs.journal.clone(), CallFiles(self.inputs.context.home().clone()));
        let id = journal.read(|record| record.head.id.clone());
        let (tools, mut outcomes) = (self.inputs.tools.clone(), self.inputs.tools.outcomes());
        let saving = async {
            if let Err(fault) = files.append_changes(&id, journal.follow()).await {
                tracing::warn!(reason = fault.reason().name(), "{fault}");
            }
            std::future::pending().await
        };
        let copy_notes = || journal.change(|record| record.notes = tools.notes());
        let noting = async {
            loop {
                // An error means that outcomes were missed, and a note may be among them.
                if outcomes.recv().await.ok().is_none_or(|it| matches!(it.kind, Kind::Noted(_))) {
                    copy_notes();
                }
            }
        };
        let summary = tokio::select! {
            summary = self.live() => summary,
            never = saving => never,
            never = noting => never,
        };
        if let Some(agent) = self.inputs.agent.take().flatten() {
            agent.close().await;
        }
        copy_notes();
        // Whoever learns that it has ended finds its files whole.
        let mut record = journal.read(Clone::clone);
        record.end(summary);
        let stored = record.clone();
        if let Err(fault) = files.with(move |files| files.write(&stored)).await {
            record.head.summary_failure = Some(fault.into());
        }
        tracing::info!(id, turns = record.turns.len(), ending = ?record.head.ending, "a call ended");
        journal.change(|current| *current = record);
    }

    /// Returns the summary.
    async fn live(&mut self) -> Result<Option<String>, Fault> {
        let ending = self.converse().await;
        self.transfers.close();
        let inputs = &self.inputs;
        inputs.journal.change(|record| record.close(ending.clone(), Timestamp::now()));
        let after = async { tokio::join!(explain(inputs, &ending), sum_up(inputs)).1 };
        inputs.context.stopping().run_until_cancelled(after).await.unwrap_or_else(|| Err(stopped()))
    }

    async fn converse(&mut self) -> Ending {
        let Self { engine, inputs, transfers, project } = self;
        let inputs = &*inputs;
        let broken = |fault: Fault| Ending::Broken(fault.into());
        let mut running = Box::pin(engine.run(inputs));
        let transferring = async {
            while let Some((place, done)) = transfers.recv().await {
                let subject =
                    Subject { session: place.session.clone(), folder: Some(place.folder) };
                inputs.tools.transfer(subject).await;
                inputs.journal.change(|record| {
                    record.head.session = place.session;
                    record.head.project = place.project.clone();
                });
                project.send_replace(place.project);
                let _ = done.send(());
            }
            std::future::pending().await
        };
        let ending = tokio::select! {
            biased;
            () = inputs.context.stopping().cancelled() => broken(stopped()),
            () = inputs.hanging_up.cancelled() => Ending::HungUp,
            fault = inputs.tools.setup.caller.revoked() => broken(fault),
            ending = until_due(inputs) => ending,
            never = transferring => never,
            ran = &mut running => return match ran {
                Err(fault) => broken(fault),
                // The engine can be the first to see that the user has hung up.
                Ok(()) if inputs.hanging_up.is_cancelled() => Ending::HungUp,
                Ok(()) => Ending::Goodbye,
            },
        };
        inputs.hanging_up.cancel();
        drop(timeout(TO_HANG_UP, running).await);
        ending
    }
}

async fn until_due(inputs: &EngineInputs) -> Ending {
    let idle = Duration::from_secs(inputs.settings.get(&keys::CALL_IDLE_SECONDS).into());
    let (mut follower, mut active_at) = (inputs.journal.follow(), Instant::now());
    loop {
        if let Some(ending) = inputs.journal.read(Record::due_ending) {
            return ending;
        }
        let (deadline, stage) =
            inputs.journal.read(|it| (it.idle_at(active_at, idle), it.head.stage));
        let news = tokio::select! {
            biased;
            Some(news) = follower.next() => news,
            () = sleep_until(deadline) => return Ending::Idle,
        };
        // A sound in the room is not speech until it has become a turn.
        let was_waiting = matches!(stage, Stage::Live(Phase::Listening | Phase::Hearing));
        if !was_waiting || news.iter().any(|entry| matches!(entry, Entry::Turn { .. })) {
            active_at = Instant::now();
        }
    }
}

/// Tells the user why the call is over, unless they hung up themselves.
async fn explain(inputs: &EngineInputs, ending: &Ending) {
    let words = match ending {
        Ending::HungUp => return,
        Ending::Broken(trouble) if trouble.reason == Reason::InMeeting.name() => return,
        Ending::Goodbye => "Goodbye.".into(),
        Ending::Idle => "Nobody has spoken for a while, so I have hung up.".into(),
        Ending::Broken(trouble) if AWAY.iter().any(|reason| reason.name() == trouble.reason) => {
            "The call has ended, because the connection was lost.".into()
        }
        Ending::Broken(trouble) => format!("The call has ended. {}", trouble.message),
    };
    let said = timeout(FOR_LAST_WORDS, inputs.voice.say(&words)).await;
    if matches!((said, ending), (Ok(Err(fault)), Ending::Broken(_)) if is_away(&fault)) {
        let voice = inputs.voice.clone();
        let offering = async move {
            while voice.clone().remark(&words).await.is_err_and(|fault| is_away(&fault)) {
                sleep(BETWEEN_OFFERS).await;
            }
        };
        inputs
            .context
            .spawn_until_stopped(async { drop(timeout(FOR_THE_SPEAKERS, offering).await) });
    }
}

fn is_away(fault: &Fault) -> bool {
    AWAY.contains(&fault.reason())
}

/// There is none if the user said nothing but goodbye, or has chosen to have no agent.
async fn sum_up(inputs: &EngineInputs) -> Result<Option<String>, Fault> {
    let turns = inputs.journal.turns();
    if !turns.iter().any(|it| it.role == Role::User && !crate::phrases::is_goodbye(&it.text)) {
        return Ok(None);
    }
    let writing = async {
        let Some(agent) = inputs.agent().await? else { return Ok(None) };
        agent.summarize(&recap::transcript(&turns)).await.map(Some)
    };
    timeout(FOR_THE_SUMMARY, writing).await.unwrap_or_else(|_| {
        Err(Reason::CallAgentFailed.because(format!(
            "The call agent wrote no summary within {} s. The transcript and notes are kept.",
            FOR_THE_SUMMARY.as_secs()
        )))
    })
}
