//! Leaving a vendor alone for a while, once it has asked for that or has stalled.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use vox_runtime::Fault;
use vox_vendor::VendorError;

use super::account::AccountInfo;

/// However long it asked for, as its answer may change.
const LONGEST: Duration = Duration::from_secs(60);

/// For the account that last had trouble.
#[derive(Default)]
pub(super) struct Cooldown(Mutex<Option<Pause>>);

struct Pause {
    identity: [u8; 32],
    until: Instant,
    why: Fault,
}

impl Cooldown {
    /// Fails as the last request did, if it is too soon for another.
    pub(super) fn check(&self, info: &AccountInfo) -> Result<(), Fault> {
        let latest = self.0.lock();
        let own = latest.as_ref().filter(|pause| Some(pause.identity) == info.identity);
        own.filter(|pause| Instant::now() < pause.until).map_or(Ok(()), |it| Err(it.why.clone()))
    }

    /// Explains the trouble, and begins the pause that it calls for.
    pub(super) fn after(&self, info: &AccountInfo, trouble: &VendorError) -> Fault {
        let why = info.explain(trouble);
        if let (Some(identity), Some(length)) = (info.identity, trouble.rest()) {
            let until = Instant::now() + length.min(LONGEST);
            *self.0.lock() = Some(Pause { identity, until, why: why.clone() });
        }
        why
    }

    pub(super) fn end(&self, info: &AccountInfo) {
        self.0.lock().take_if(|pause| Some(pause.identity) == info.identity);
    }
}

#[cfg(test)]
mod tests {
    use vox_vendor::Address;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_stall_is_remembered_for_a_short_while() {
        let info = AccountInfo {
            title: "Acme".into(),
            address: Address::parse("http://localhost", "a").unwrap(),
            identity: Some([0; 32]),
            key_advice: String::new(),
            secrets: Vec::new(),
        };
        let cooldown = Cooldown::default();
        cooldown.after(&info, &VendorError::unavailable("broken"));
        assert!(cooldown.check(&info).is_ok());
        cooldown.after(&info, &VendorError::stalled("silent"));
        assert!(cooldown.check(&info).is_err());
        tokio::time::sleep(LONGEST).await;
        assert!(cooldown.check(&info).is_ok());
    }
}
