//! `run/links/NAME.lock`: held by a running `vox link`, which keeps its state in it.

use std::io::{self, Seek, Write};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_platform::lock;
use vox_runtime::{Fault, Home, Link, Reason, Tokens};

use super::target::Target;

pub(super) const FOLDER: &str = "run/links";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Connecting,
    Up,
    Reconnecting,
}

/// A link from this machine to a dev box.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outgoing {
    pub(crate) name: String,
    pub(crate) host: String,
    pub(crate) pid: u32,
    pub(crate) state: State,
    pub(crate) since: Timestamp,
    /// Why it is reconnecting.
    pub(crate) error: Option<String>,
    #[serde(skip)]
    pub(crate) inbox: Option<BoxInbox>,
}

/// The way to a linked box's inbox. Spoken commands read it too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct BoxInbox {
    /// On this machine.
    pub(crate) socket: String,
    pub(crate) token: String,
    pub(crate) target: Target,
}

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    #[serde(flatten)]
    link: Outgoing,
    #[serde(default)]
    inbox: Option<BoxInbox>,
}

impl Outgoing {
    /// Those that are running, by name.
    pub(crate) fn all(home: &Home) -> Vec<Self> {
        let notes = Link::notes(home).filter_map(|text| serde_json::from_str::<Note>(&text).ok());
        let mut links = Vec::from_iter(notes.map(|note| Self { inbox: note.inbox, ..note.link }));
        links.sort_by(|a, b| a.name.cmp(&b.name));
        links
    }
}

/// The right to link under one name. Dropping it revokes the link's token.
pub(super) struct LinkLock {
    pub(super) link: Outgoing,
    home: Home,
    lock: Option<fs_err::File>,
}

impl LinkLock {
    pub(super) async fn take(home: &Home, name: &str, host: &str) -> Result<Self, Fault> {
        home.folder(FOLDER)?;
        let lock = lock::take(&home.link_lock(name)).await?.ok_or_else(|| {
            Reason::AlreadyRunning.because(format!(
                "A link named {name} is already running. Run `vox unlink {name}`, or give this one another --name."
            ))
        })?;
        // It will hold a token.
        vox_platform::fs::set_mode(lock.path(), vox_platform::fs::PRIVATE)?;
        let (name, host, pid) = (name.into(), host.into(), std::process::id());
        let (state, since) = (State::Connecting, Timestamp::now());
        let link = Outgoing { name, host, pid, state, since, error: None, inbox: None };
        let mut claim = Self { link, home: home.clone(), lock: Some(lock) };
        claim.save()?;
        Ok(claim)
    }

    /// Returns whether this is news.
    pub(super) fn set(&mut self, state: State, error: Option<String>) -> io::Result<bool> {
        if self.link.state != state {
            self.link.since = Timestamp::now();
        } else if self.link.error == error {
            return Ok(false);
        }
        (self.link.state, self.link.error) = (state, error);
        self.save().map(|()| true)
    }

    pub(super) fn set_inbox(&mut self, inbox: Option<BoxInbox>) -> io::Result<()> {
        self.link.inbox = inbox;
        self.save()
    }

    fn save(&mut self) -> io::Result<()> {
        let (link, inbox) = (self.link.clone(), self.link.inbox.clone());
        let note = serde_json::to_vec(&Note { version: 1, link, inbox })?;
        self.lock.iter_mut().try_for_each(|lock| {
            lock.set_len(0).and(lock.rewind()).and_then(|()| lock.write_all(&note))
        })
    }
}

impl Drop for LinkLock {
    fn drop(&mut self) {
        // The token is void from here on, and what follows only clears it from the file.
        self.lock = None;
        let _ = Tokens::of(&self.home).tidy();
    }
}
