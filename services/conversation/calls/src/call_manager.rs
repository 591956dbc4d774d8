//! Starts calls, one at a time, and knows the latest.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{OnceCell, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use vox_context::{Place, Store, deletable_before};
use vox_listening::Listener;
use vox_proto::conversation::StartCallRequest;
use vox_runtime::{Caller, Context, Fault, Reason, Source};
use vox_settings::{Repo, keys};

use crate::agent::{Briefing, Setup, Subject, Tools};
use crate::call::{Call, Transfer};
use crate::call_files::CallFiles;
use crate::engine::{Engine, EngineInputs};
use crate::journal::{Journal, Phase};
use crate::record::{Head, Record, Stage};
use crate::voice::Voice;

const BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);

/// A call as those outside it hold it.
#[derive(Clone)]
pub(crate) struct Handle {
    pub(crate) journal: Journal,
    pub(crate) hanging_up: CancellationToken,
    transfers: mpsc::Sender<Transfer>,
}

#[derive(Clone)]
pub(crate) struct CallManager {
    pub(crate) context: Context,
    pub(crate) listener: Listener,
    store: Store,
    latest: watch::Sender<Option<Handle>>,
    /// Held while a call is being set up.
    starting: std::sync::Arc<tokio::sync::Mutex<()>>,
}

impl CallManager {
    pub(crate) fn open(context: Context, listener: Listener, store: Store) -> Self {
        let (latest, starting) = Default::default();
        let manager = Self { context, listener, store, latest, starting };
        let own = manager.clone();
        manager.context.spawn_until_stopped(async move {
            loop {
                own.sweep().await;
                tokio::time::sleep(BETWEEN_SWEEPS).await;
            }
        });
        manager
    }

    pub(crate) fn latest(&self) -> watch::Receiver<Option<Handle>> {
        self.latest.subscribe()
    }

    /// The call that has not ended, though it may be past hanging up.
    pub(crate) fn unfinished(&self) -> Option<Handle> {
        let latest = self.latest.borrow().clone();
        latest.filter(|call| call.journal.read(|record| record.head.stage != Stage::Ended))
    }

    pub(crate) fn live(&self) -> Result<Handle, Fault> {
        self.unfinished().filter(|call| call.journal.read(Record::is_live)).ok_or_else(no_call)
    }

    /// The request has been checked against its caller's scopes.
    pub(crate) async fn start(
        &self,
        caller: Caller,
        asked: StartCallRequest,
    ) -> Result<Handle, Fault> {
        let _alone = self.starting.lock().await;
        if self.live().is_ok() {
            return Err(Reason::CallInProgress
                .because("A call is in progress. Hang up with `vox call stop` first."));
        }
        let (context, settings) = (self.context.clone(), self.context.settings().await);
        let redactor = &settings.redactor;
        let engine = Engine::chosen(&settings)?;
        let (subject, project) = self.subject(&asked).await?;
        let session = subject.session.clone();
        let setup = Setup {
            context: context.clone(),
            caller: caller.clone(),
            store: self.store.clone(),
            variables: asked.environment,
            is_the_users: asked.by_user && caller.has(vox_runtime::Scope::Admin),
            redactor: redactor.clone(),
        };
        let tools = Tools::open(setup, subject).await;
        let start_time = Timestamp::now();
        // Only now are the values in the repo's secret files known.
        let briefing = Briefing::new(&asked.topic, &asked.snapshot, redactor);
        let record = Record::new(Head {
            id: self.files().with(move |files| Ok(files.next_id(start_time))).await?,
            engine: settings.lookup(&keys::CALL_ENGINE.setting).0.into(),
            topic: briefing.topic.clone(),
            session,
            project: project.clone(),
            start_time,
            end_time: None,
            stage: Stage::Live(Phase::Connecting),
            ending: None,
            summary_failure: None,
        });
        let journal = Journal::new(record.clone(), redactor.clone());
        // Not the session's own label, or its next prompt would hush the call.
        let source = Source { session: format!("call-{}", record.head.id), project };
        let voice = Voice {
            context: context.clone(),
            journal: journal.clone(),
            voicing: asked.voicing.unwrap_or_else(|| vox_runtime::voicing(&settings)),
            playback: asked.playback,
            party: caller.view(),
            source: source.label(),
        };
        self.files().with(move |files| files.write(&record)).await?;

        let (hanging_up, project) = (CancellationToken::new(), watch::Sender::new(source.project));
        let (to_transfer, transfers) = mpsc::channel(1);
        let handle = Handle {
            journal: journal.clone(),
            hanging_up: hanging_up.clone(),
            transfers: to_transfer,
        };
        let inputs = EngineInputs {
            context,
            settings,
            briefing,
            tools,
            journal,
            voice,
            hanging_up,
            project: project.subscribe(),
            listener: self.listener.clone(),
            agent: OnceCell::new(),
        };
        self.latest.send_replace(Some(handle.clone()));
        self.context.spawn(Call { engine, inputs, transfers, project }.run());
        Ok(handle)
    }

    /// What the call is about, and the name of its project.
    async fn subject(&self, asked: &StartCallRequest) -> Result<(Subject, String), Fault> {
        let of = |Place { session, project, folder }| {
            (Subject { session, folder: Some(folder) }, project)
        };
        if asked.folder.is_empty() {
            return Ok(match asked.session.as_str() {
                "" => self.store.latest(None).await.map(of).unwrap_or_default(),
                session => of(self.store.place(session).await?),
            });
        }
        let folder = PathBuf::from(&asked.folder);
        let (folder, project) = tokio::task::spawn_blocking(|| top_of(folder)).await??;
        let session = match asked.session.as_str() {
            "" => {
                let latest = self.store.latest(Some(folder.clone())).await;
                latest.filter(|it| it.folder == folder).map(|it| it.session).unwrap_or_default()
            }
            session => session.into(),
        };
        Ok((Subject { session, folder: Some(folder) }, project))
    }

    pub(crate) async fn transfer(&self, to: &str) -> Result<Handle, Fault> {
        let call = self.live()?;
        let own = call.journal.read(|record| record.head.session.clone());
        let mut others = self.store.places().await.into_iter().filter(|it| it.session != own);
        let place = match others.find(|place| to.is_empty() || place.project == to) {
            Some(place) => place,
            None if to.is_empty() => {
                return Err(Reason::UnknownSession.because(
                    "No other session is known. Start an agent in a repo where Vox is enabled.",
                ));
            }
            None => self.store.place(to).await?,
        };
        let (done, is_done) = oneshot::channel();
        call.transfers.send((place, done)).await.map_err(|_| no_call())?;
        is_done.await.map_err(|_| no_call())?;
        Ok(call)
    }

    pub(crate) async fn log(&self) -> Result<Record, Fault> {
        if let Some(call) = self.unfinished() {
            return Ok(call.journal.read(Clone::clone));
        }
        self.sweep().await;
        self.files().with(CallFiles::latest).await?.ok_or_else(|| {
            Reason::NoCall.because("No call is kept. Start one with `vox call start`.")
        })
    }

    async fn sweep(&self) {
        let days = self.context.settings().await.get(&keys::CALL_DAYS);
        let forget = move |files: &CallFiles| files.forget_before(deletable_before(&files.0, days));
        if let Err(fault) = self.files().with(forget).await {
            tracing::warn!(reason = fault.reason().name(), "{fault}");
        }
    }

    fn files(&self) -> CallFiles {
        CallFiles(self.context.home().clone())
    }
}

pub(crate) fn no_call() -> Fault {
    Reason::NoCall.because("There is no call. Start one with `vox call start`.")
}

/// The top of the repo that holds `folder`, or else that folder, and its project's name.
fn top_of(folder: PathBuf) -> Result<(PathBuf, String), Fault> {
    if !folder.is_absolute() || !folder.is_dir() {
        let why = format!("{} is no folder here. Give an absolute path.", folder.display());
        return Err(Reason::BadRequest.because(why));
    }
    Ok(match Repo::find(&folder) {
        Some(repo) => (repo.root().into(), repo.project()),
        None => (folder.clone(), folder.file_name().unwrap_or_default().to_string_lossy().into()),
    })
}
