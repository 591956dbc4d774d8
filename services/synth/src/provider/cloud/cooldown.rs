//! Leaving a vendor alone for a while, once it has asked for that or has stalled.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use vox_runtime::Fault;
use vox_vendor::Trouble;

use super::account::Party;

/// However long it asked for, as its answer may change.
const LONGEST: Duration = Duration::from_secs(60);

/// For the account that last had trouble.
#[derive(Default)]
pub(super) struct Cooldown(Mutex<Option<Rest>>);

struct Rest {
    identity: [u8; 32],
    until: Instant,
    why: Fault,
}

impl Cooldown {
    /// Fails as the last request did, if it is too soon for another.
    pub(super) fn check(&self, party: &Party) -> Result<(), Fault> {
        match &*self.0.lock() {
            Some(rest) if Some(rest.identity) == party.identity && Instant::now() < rest.until => {
                Err(rest.why.clone())
            }
            _ => Ok(()),
        }
    }

    /// Explains the trouble, and begins the rest that it calls for.
    pub(super) fn after(&self, party: &Party, trouble: &Trouble) -> Fault {
        let why = party.explain(trouble);
        if let (Some(identity), Some(length)) = (party.identity, trouble.rest()) {
            let until = Instant::now() + length.min(LONGEST);
            *self.0.lock() = Some(Rest { identity, until, why: why.clone() });
        }
        why
    }

    pub(super) fn end(&self, party: &Party) {
        self.0.lock().take_if(|rest| Some(rest.identity) == party.identity);
    }
}

#[cfg(test)]
mod tests {
    use vox_vendor::Address;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_stall_is_remembered_for_a_short_while() {
        let party = Party {
            title: "Acme".into(),
            address: Address::parse("http://localhost", "a").unwrap(),
            identity: Some([0; 32]),
            key_advice: String::new(),
            secrets: Vec::new(),
        };
        let cooldown = Cooldown::default();
        cooldown.after(&party, &Trouble::unavailable("broken"));
        assert!(cooldown.check(&party).is_ok());
        cooldown.after(&party, &Trouble::stalled("silent"));
        assert!(cooldown.check(&party).is_err());
        tokio::time::sleep(LONGEST).await;
        assert!(cooldown.check(&party).is_ok());
    }
}
