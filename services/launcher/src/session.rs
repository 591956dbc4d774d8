//! One launched agent: its record, kept in `run/launches/ID/`, and its terminal.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::{Mutex, watch};
use vox_hosts::Agent;
use vox_platform::Replacement;
use vox_platform::socket::short_path;
use vox_proto::launcher as wire;
use vox_proto::time::{Timestamp, to_timestamp};
use vox_runtime::{Fault, Reason, blocking};

use crate::processes;
use crate::record::{Phase, Record, VERSION};
use crate::terminal::Terminal;

const RECORD: &str = "launch.json";
/// In the launch's folder: what the agent was given to start with.
const AGENT_FILES: &str = "kit";

pub(crate) struct Session {
    pub(crate) agent: &'static dyn Agent,
    pub(crate) terminal: Terminal,
    pub(crate) record: watch::Sender<Record>,
    /// Held by whoever is sending it something.
    pub(crate) sending: Mutex<()>,
    saving: Mutex<()>,
    pub(crate) folder: PathBuf,
}

impl Session {
    pub(crate) fn new(folder: PathBuf, record: Record) -> Result<Self, Fault> {
        Ok(Self {
            agent: agent_named(&record.agent)?,
            terminal: Terminal { tmux: record.tmux.clone(), folder: folder.clone() },
            record: watch::Sender::new(record),
            sending: Mutex::default(),
            saving: Mutex::default(),
            folder,
        })
    }

    pub(crate) fn load(folder: PathBuf) -> Option<Self> {
        let mut record: Record =
            serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()?;
        // Its launch broke off, so nothing more is on its way to it.
        if record.phase == Phase::Starting {
            record.phase = Phase::Idle;
        }
        (record.version == VERSION).then(|| Self::new(folder, record).ok())?
    }

    pub(crate) fn files(&self) -> PathBuf {
        self.folder.join(AGENT_FILES)
    }

    /// Where the agent's end of its native channel listens.
    pub(crate) fn inbox(&self) -> PathBuf {
        short_path(&self.folder.join("inbox"))
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Record) -> T) -> T {
        read(&self.record.borrow())
    }

    pub(crate) async fn change(&self, change: impl FnOnce(&mut Record)) -> Result<(), Fault> {
        self.record.send_modify(change);
        let _saving = self.saving.lock().await;
        let (folder, record) = (self.folder.clone(), self.read(Record::clone));
        blocking(move || Ok(replace(&folder.join(RECORD), &record)?)).await
    }

    /// Whether `holds` comes true in time.
    pub(crate) async fn wait_until(
        &self,
        time_limit: Duration,
        holds: impl FnMut(&Record) -> bool,
    ) -> bool {
        let mut changes = self.record.subscribe();
        tokio::time::timeout(time_limit, changes.wait_for(holds)).await.is_ok()
    }

    /// Whether it still runs. Nothing watches it, so this is when an end is noticed.
    pub(crate) async fn is_alive(&self) -> Result<bool, Fault> {
        match self.read(|record| record.phase) {
            Phase::Ended => Ok(false),
            Phase::Starting => Ok(true),
            _ if self.terminal.pid().await?.is_some() => Ok(true),
            _ => self.stop().await.map(|()| false),
        }
    }

    pub(crate) async fn require_alive(&self) -> Result<(), Fault> {
        self.is_alive().await?.then_some(()).ok_or_else(|| {
            let id = self.read(|record| record.id.clone());
            Reason::AgentEnded.because(format!("{id} has ended. Start another with `vox launch`."))
        })
    }

    pub(crate) async fn stop(&self) -> Result<(), Fault> {
        // The id comes from tmux, as a stored one may have passed to another process.
        if let Some(leader) = self.terminal.pid().await? {
            processes::end(leader).await;
        }
        self.terminal.close().await;
        let _ = tokio::fs::remove_dir_all(self.files()).await;
        for socket in [self.terminal.socket(), self.inbox()] {
            let _ = tokio::fs::remove_file(socket).await;
        }
        self.change(Record::end).await
    }

    pub(crate) fn to_wire(&self) -> wire::Session {
        let record = self.record.borrow();
        let terminal = (record.phase != Phase::Ended).then(|| self.terminal.socket());
        wire::Session {
            id: record.id.clone(),
            agent: record.agent.clone(),
            task: record.task.clone(),
            folder: record.folder.display().to_string(),
            branch: record.branch.clone(),
            profile: record.profile.clone(),
            state: record.state().into(),
            waiting_for: record.waiting_for().unwrap_or_default().into(),
            start_time: Some(Timestamp { nanos: 0, ..to_timestamp(record.started) }),
            last_steer: record.last_steer.as_ref().map_or(0, |sent| sent.receipt),
            terminal: terminal.map(|path| path.display().to_string()).unwrap_or_default(),
            pid: record.pid,
            was_stopped: record.was_stopped,
        }
    }
}

pub(crate) fn agent_named(typed: &str) -> Result<&'static dyn Agent, Fault> {
    vox_hosts::agent(typed).ok_or_else(|| {
        let hint = vox_settings::did_you_mean(typed, vox_hosts::agent_names());
        Reason::UnknownAgent.because(format!("There is no agent {typed:?}. {hint}"))
    })
}

pub(crate) fn replace(path: &Path, content: &impl Serialize) -> io::Result<()> {
    Replacement::default().write(path, &serde_json::to_vec_pretty(content)?)
}
