//! Every launched agent, and the cap on how many live at once.

use std::sync::Arc;

use parking_lot::Mutex;
use vox_runtime::{Fault, Home, Reason};

use crate::record::{Phase, Record};
use crate::session::Session;

const FOLDER: &str = "run/launches";
const MOST_ENDED: usize = 20;

pub(crate) struct Agents {
    home: Home,
    /// Oldest first.
    sessions: Mutex<Vec<Arc<Session>>>,
}

impl Agents {
    pub(crate) fn load(home: Home) -> Self {
        let folders = std::fs::read_dir(home.root().join(FOLDER)).into_iter().flatten().flatten();
        let mut sessions: Vec<_> =
            folders.filter_map(|folder| Session::load(folder.path())).map(Arc::new).collect();
        sessions.sort_by_key(|session| session.read(|record| record.started));
        Self { home, sessions: Mutex::new(sessions) }
    }

    /// All of them, with those that have ended noticed and the oldest of these forgotten.
    pub(crate) async fn review(&self) -> Vec<Arc<Session>> {
        let (all, mut ended) = (self.sessions.lock().clone(), 0);
        for session in all.iter().rev() {
            // One whose tmux does not answer is still counted.
            if session.is_alive().await == Ok(false) {
                ended += 1;
                if ended > MOST_ENDED {
                    self.forget(session).await;
                }
            }
        }
        self.sessions.lock().clone()
    }

    /// By its id, or by a start of it that fits no other.
    pub(crate) fn find(&self, typed: &str) -> Result<Arc<Session>, Fault> {
        let (typed, sessions) = (typed.trim().to_lowercase(), self.sessions.lock());
        let fits = |record: &Record| !typed.is_empty() && record.id.starts_with(&typed);
        let mut found: Vec<_> = sessions.iter().filter(|session| session.read(fits)).collect();
        if found.iter().any(|session| session.read(is_live)) {
            found.retain(|session| session.read(is_live));
        }
        let how_many = match found[..] {
            [only] => return Ok(only.clone()),
            [] => "no",
            _ => "more than one",
        };
        Err(Reason::UnknownSession.because(format!(
            "There is {how_many} agent called {typed:?}. Run `vox sessions list` for their ids."
        )))
    }

    pub(crate) fn is_live(&self, id: &str) -> bool {
        self.sessions
            .lock()
            .iter()
            .any(|session| session.read(|record| record.id == id && is_live(record)))
    }

    pub(crate) fn check_room(&self, cap: u32) -> Result<(), Fault> {
        check_room(&self.sessions.lock(), cap)
    }

    /// Gives `record` an id and a place among the live, if there is one. It blocks.
    pub(crate) fn admit(&self, mut record: Record, cap: u32) -> Result<Arc<Session>, Fault> {
        let mut sessions = self.sessions.lock();
        check_room(&sessions, cap)?;
        let (launches, work) = (self.home.folder(FOLDER)?, self.home.root().join("sessions"));
        while record.id.is_empty()
            || [&launches, &work].iter().any(|it| it.join(&record.id).exists())
        {
            record.id = format!("{}-{:04x}", record.agent, fastrand::u16(..));
        }
        let folder = self.home.folder(&format!("{FOLDER}/{}", record.id))?;
        let session = Arc::new(Session::new(folder, record)?);
        sessions.push(session.clone());
        Ok(session)
    }

    pub(crate) async fn forget(&self, session: &Arc<Session>) {
        self.sessions.lock().retain(|other| !Arc::ptr_eq(other, session));
        let _ = tokio::fs::remove_dir_all(&session.folder).await;
    }
}

fn check_room(sessions: &[Arc<Session>], cap: u32) -> Result<(), Fault> {
    if sessions.iter().filter(|session| session.read(is_live)).count() < cap as usize {
        return Ok(());
    }
    Err(Reason::TooManyAgents.because(format!(
        "The limit of {cap} live agents is reached. Run `vox sessions stop`, or raise \
         `launcher.max_agents`."
    )))
}

fn is_live(record: &Record) -> bool {
    record.phase != Phase::Ended
}
