//! The panel's port and secret.
//!
//! Whoever takes the port may be sent the link, so its secret ends with the process. An open page
//! works out the next one from a key that it holds in memory and never sends.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tokio::net::TcpListener;
use vox_platform::lock;
use vox_redact::Secret;
use vox_runtime::{Fault, Home, Reason};
use vox_settings::file;

use crate::daemon::wait_until;

const USUAL_PORT: u16 = 8422;
const VERSION: u32 = 2;
const KEY_DIGITS: usize = 64;
const SETTLE_TIMEOUT: Duration = Duration::from_secs(5);

/// `run/panel.json`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Address {
    version: u32,
    pub(crate) port: u16,
    /// It lasts for as long as the port does. Version 1 has none.
    #[serde(default)]
    pub(super) key: String,
    /// New at each start. It is no secret.
    #[serde(default)]
    pub(super) run: String,
}

/// The right to serve this home's panel.
pub(crate) struct PanelLock {
    pub(crate) address: Address,
    pub(super) listener: TcpListener,
    pub(super) lock: fs_err::File,
    /// Kept out of the log for as long as these are held.
    pub(super) secrets: [Secret; 2],
}

pub(crate) enum Claim {
    Ours(PanelLock),
    /// Another `vox panel` serves it, from this folder.
    Taken(Address, PathBuf),
}

impl Address {
    pub(crate) fn url(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.port, self.secret())
    }

    pub(super) fn secret(&self) -> String {
        sign(&self.key, "link", &self.run)
    }

    /// Keeps the key of the `last` one, if that is whole and had the same port.
    fn after(last: Option<Self>, port: u16) -> Self {
        let random = || uuid::Uuid::new_v4().simple().to_string();
        let is_whole = |key: &String| key.len() == KEY_DIGITS && hex::decode(key).is_ok();
        let kept = last.filter(|last| last.port == port).map(|last| last.key).filter(is_whole);
        let key = kept.unwrap_or_else(|| random() + &random());
        Self { version: VERSION, port, key, run: random() }
    }

    /// A damaged file only means a new link.
    fn read(home: &Home) -> Option<Self> {
        let kept: Self = serde_json::from_str(&file::read(&path(home)).ok()??).ok()?;
        (kept.version <= VERSION).then_some(kept)
    }

    fn write(&self, home: &Home) -> io::Result<()> {
        let text = serde_json::to_string(self)?;
        file::update(&path(home), file::PRIVATE, |_| io::Result::Ok(text + "\n")).map(drop)
    }
}

impl Claim {
    /// With no port `asked` for, it is the last one used, or else the usual one, or else any.
    pub(crate) async fn make(
        home: &Home,
        asked: Option<u16>,
        folder: &Path,
    ) -> Result<Self, Fault> {
        let lock_path = home.folder("run")?.join("panel.lock");
        let Some(mut lock) = lock::take(&lock_path).await? else {
            return Self::of_another(home, &lock_path, asked).await;
        };
        let kept = Address::read(home);
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let port = asked.or(kept.as_ref().map(|kept| kept.port)).unwrap_or(USUAL_PORT);
        let listener = match bind(port).await {
            Ok(listener) => listener,
            Err(_) if asked.is_none() => bind(0).await?,
            Err(error) => {
                return Err(Reason::PortTaken.because(format!(
                    "The panel cannot listen on port {port} ({error}). Give another with --port."
                )));
            }
        };
        let port = listener.local_addr()?.port();
        let address = Address::after(kept, port);
        let secrets = [&address.key, &address.secret()].map(|it| Secret::new(it));
        address.write(home)?;
        // The note also says that the address is there to be read.
        lock.write_all(folder.to_string_lossy().as_bytes())?;
        Ok(Self::Ours(PanelLock { address, listener, lock, secrets }))
    }

    async fn of_another(home: &Home, lock_path: &Path, asked: Option<u16>) -> Result<Self, Fault> {
        let folder = || lock::held(lock_path).filter(|note| !note.is_empty());
        wait_until(SETTLE_TIMEOUT, || folder().is_some()).await;
        let refuse = |how: &str| {
            Reason::AlreadyRunning.because(format!(
                "A panel is already running{how}. End that `vox panel`, and run this again."
            ))
        };
        let (folder, address) = folder()
            .zip(Address::read(home).filter(|it| !it.key.is_empty()))
            .ok_or_else(|| refuse(""))?;
        if asked.is_some_and(|asked| ![0, address.port].contains(&asked)) {
            return Err(refuse(&format!(" on port {}", address.port)));
        }
        Ok(Self::Taken(address, folder.into()))
    }
}

fn path(home: &Home) -> PathBuf {
    home.run_file("panel.json")
}

pub(super) fn sign(key: &str, signer: &str, nonce: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("a key of any length");
    hex::encode(mac.chain_update(format!("{signer} {nonce}")).finalize().into_bytes())
}
