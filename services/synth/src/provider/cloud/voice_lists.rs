//! A vendor's voices, kept so that speech need not wait for the list.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use vox_runtime::{Fault, Reason};
use vox_vendor::VendorError;

use super::account::{Account, AccountInfo};
use super::cooldown::Cooldown;
use super::listed::{Listed, find};

const FRESH_FOR: Duration = Duration::from_secs(3600);
/// A voice that was added a moment ago should be found.
const FRESH_FOR_A_MISS: Duration = Duration::from_secs(10);
/// For all of its pages.
const LIST_TIMEOUT: Duration = Duration::from_secs(8);

/// The list of the account that was last used.
#[derive(Default)]
pub(super) struct VoiceLists {
    latest: Mutex<Option<Kept>>,
    cooldown: Cooldown,
}

#[derive(Clone)]
struct Kept {
    identity: [u8; 32],
    fetched: Instant,
    voices: Vec<Listed>,
}

impl Kept {
    /// With no name, any voice will do.
    fn has(&self, sought: Option<&str>) -> bool {
        sought.map_or(!self.voices.is_empty(), |name| find(&self.voices, name).is_some())
    }
}

impl VoiceLists {
    fn kept(&self, info: &AccountInfo) -> Option<Kept> {
        self.latest.lock().clone().filter(|it| Some(it.identity) == info.identity)
    }

    /// The last list, however old, if it has the voice.
    pub(super) fn kept_with(&self, info: &AccountInfo, name: Option<&str>) -> Option<Vec<Listed>> {
        self.kept(info).filter(|kept| kept.has(name)).map(|kept| kept.voices)
    }

    /// An old list serves while the vendor is out of reach, so that cached speech still plays.
    pub(super) async fn get(
        &self,
        account: &dyn Account,
        sought: Option<&str>,
        is_strict: bool,
    ) -> Result<Vec<Listed>, Fault> {
        let fetch = async {
            if !is_strict {
                self.cooldown.check(account.info())?;
            }
            self.fetch(account).await
        };
        let Some(kept) = self.kept(account.info()) else { return fetch.await };
        if kept.fetched.elapsed() < if kept.has(sought) { FRESH_FOR } else { FRESH_FOR_A_MISS } {
            return Ok(kept.voices);
        }
        match fetch.await {
            Err(why) if matches!(why.reason(), Reason::VendorUnavailable | Reason::RateLimited) => {
                Ok(kept.voices)
            }
            fresh => fresh,
        }
    }

    pub(super) async fn fetch(&self, account: &dyn Account) -> Result<Vec<Listed>, Fault> {
        let late = |_| VendorError::stalled("its list of voices took too long");
        let voices = timeout(LIST_TIMEOUT, account.voice_list()).await.map_err(late).flatten();
        let voices = voices.map_err(|trouble| self.cooldown.after(account.info(), &trouble))?;
        self.cooldown.end(account.info());
        if let Some(identity) = account.info().identity {
            *self.latest.lock() =
                Some(Kept { identity, fetched: Instant::now(), voices: voices.clone() });
        }
        Ok(voices)
    }

    /// For a voice that is listed and yet turns out to be gone.
    pub(super) fn forget_voice(&self, account: &dyn Account, id: &str) {
        if let Some(kept) = self.latest.lock().as_mut()
            && Some(kept.identity) == account.info().identity
        {
            kept.voices.retain(|voice| voice.id != id);
        }
    }
}
