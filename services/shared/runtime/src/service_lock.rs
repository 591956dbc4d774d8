//! The right to serve one service in one home: a lock, a socket and a note of who holds them.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use vox_platform::{fs, lock, socket};

use crate::tls::Supplied;
use crate::{Fault, Home, Reason, Service, VERSION, Variables};

/// The process that holds a service lock, as `run/<service>.lock` records it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LockHolder {
    /// Of this record's format.
    version: u32,
    pub pid: u32,
    pub release: semver::Version,
    /// When its program file was last written, which tells two builds of one release apart.
    pub built: Option<SystemTime>,
    /// Only a daemon that `vox` started is replaced without being asked.
    pub started_by_vox: bool,
    pub listening: Option<Listening>,
    pub variables: Option<Variables>,
}

/// A process's port, with all that it takes to open it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listening {
    pub address: SocketAddr,
    /// As full paths.
    pub supplied: Option<Supplied>,
}

impl LockHolder {
    pub fn this_process(started_by_vox: bool) -> Self {
        Self {
            version: 1,
            pid: std::process::id(),
            release: Self::release(),
            built: std::env::current_exe().and_then(|program| program.metadata()?.modified()).ok(),
            started_by_vox,
            listening: None,
            variables: Some(Variables::here()),
        }
    }

    /// The release of this process.
    pub fn release() -> semver::Version {
        VERSION.parse().unwrap_or(semver::Version::new(0, 0, 0))
    }

    /// Who holds the service lock now. A record that a dead process left does not count.
    pub fn of(service: Service, home: &Home) -> Option<Self> {
        serde_json::from_str(&lock::held(&lock_file(service, home))?).ok()
    }
}

/// Held for as long as the service runs. Dropping it removes the socket.
#[derive(Debug)]
pub struct ServiceLock {
    pub(crate) service: Service,
    socket: PathBuf,
    lock: fs_err::File,
}

impl ServiceLock {
    pub async fn take(service: Service, home: &Home, holder: &LockHolder) -> Result<Self, Fault> {
        home.folder("run")?;
        if let Some(mut lock) = lock::take(&lock_file(service, home)).await? {
            // We hold the lock, so a socket that is here was left by a process that died.
            let _ = std::fs::remove_file(home.socket(service));
            lock.write_all(&serde_json::to_vec(holder).map_err(io::Error::from)?)?;
            return Ok(Self { service, socket: home.socket(service), lock });
        }
        let whose = LockHolder::of(service, home)
            .map(|other| format!(" as process {}", other.pid))
            .unwrap_or_default();
        Err(Reason::AlreadyRunning
            .because(format!("{service} is already running{whose}. Run `vox daemon stop` first.")))
    }

    /// False once its files have been deleted, when no `vox` can find this process any more.
    pub(crate) fn can_be_found(&self) -> bool {
        self.has_its_lock() && self.lock.path().with_extension("sock").exists()
    }

    fn has_its_lock(&self) -> bool {
        fs::identity_at(self.lock.path()).ok() == fs::identity(self.lock.file()).ok()
    }

    pub(crate) fn listen(&self) -> Result<socket::Listener, Fault> {
        let listener = socket::Listener::bind(&self.socket).map_err(|error| {
            let path = self.socket.display();
            Reason::Storage.because(format!(
                "Cannot listen on {path}: {error}. Set VOX_HOME to a short, writable path."
            ))
        })?;
        fs::set_mode(&self.socket, fs::PRIVATE)?;
        Ok(listener)
    }
}

impl Drop for ServiceLock {
    fn drop(&mut self) {
        // Or else the socket there may be a newer daemon's.
        if self.has_its_lock() {
            let _ = std::fs::remove_file(&self.socket);
        }
    }
}

fn lock_file(service: Service, home: &Home) -> PathBuf {
    home.run_file(&format!("{service}.lock"))
}
