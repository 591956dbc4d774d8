//! Turns a token into a caller, and watches it for as long as it is in use.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use super::{Caller, Grant, Kind, Party, Tokens, owner, tokens};
use crate::{Context, Fault, Reason};

/// How soon a revocation ends what is under way. New calls are refused at once.
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub(crate) struct Gate {
    context: Context,
    owner: SecretString,
    /// By the token's hash.
    watched: Mutex<HashMap<String, Weak<CancellationToken>>>,
}

impl Gate {
    pub(crate) fn new(context: &Context) -> Result<Self, Fault> {
        let owner = owner(context.home())?;
        Ok(Self { context: context.clone(), owner, watched: Mutex::default() })
    }

    pub(crate) async fn admit(&self, shown: &str) -> Result<Caller, Fault> {
        let is =
            |token: SecretString| shown.as_bytes().ct_eq(token.expose_secret().as_bytes()).into();
        if is(self.owner.clone()) {
            return Ok(Caller::owner());
        }
        if Kind::of(shown) == Kind::Owner {
            // The file may have been damaged, and made anew, since this process read it.
            let home = self.context.home().clone();
            if crate::blocking(move || Ok(owner(&home)?)).await.is_ok_and(is) {
                return Ok(Caller::owner());
            }
            return Err(Reason::BadToken.because(
                "The call has no token, or a wrong one. Send one from `vox pair`, or the one in the service's run/serve.token, as a bearer token.",
            ));
        }
        let token = SecretString::from(shown);
        let grant = look_up(&self.context, &token).await.ok_or_else(|| {
            Reason::BadToken.because(
                "The token is wrong, or has been revoked. Run `vox link` or `vox pair` again on the machine with the speakers.",
            )
        })?;
        Ok(Caller::new(Party::named(&grant.name), grant.scopes, self.watch(token)))
    }

    fn watch(&self, token: SecretString) -> Arc<CancellationToken> {
        let mut watched = self.watched.lock();
        watched.retain(|_, revoked| revoked.upgrade().is_some_and(|it| !it.is_cancelled()));
        let entry = watched.entry(tokens::hash(token.expose_secret())).or_default();
        if let Some(revoked) = entry.upgrade() {
            return revoked;
        }
        let revoked = Arc::<CancellationToken>::default();
        *entry = Arc::downgrade(&revoked);
        let (context, in_use) = (self.context.clone(), entry.clone());
        self.context.spawn_until_stopped(async move {
            loop {
                tokio::time::sleep(LOOK_EVERY).await;
                let Some(revoked) = in_use.upgrade() else { return };
                if look_up(&context, &token).await.is_none() {
                    return revoked.cancel();
                }
            }
        });
        revoked
    }
}

/// A file that cannot be read grants nothing.
async fn look_up(context: &Context, token: &SecretString) -> Option<Grant> {
    let (tokens, token) = (Tokens::of(context.home()), token.clone());
    let found = tokio::task::spawn_blocking(move || tokens.grant_of(&token)).await.ok()?;
    found.inspect_err(|fault| tracing::debug!("{fault}")).ok()?
}
