//! Every open connection, so that those that have shown no token cannot crowd out those that have.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Caller, Context};

pub(super) const MOST_ANONYMOUS: usize = 512;
const MOST_PER_BOX: usize = 64;
/// For the handshakes and the first call together.
const FIRST_CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// A revoked caller's streams get this long to say why they end.
const CLOSE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Who {
    /// From this address, or on a Unix socket.
    Anonymous(Option<IpAddr>),
    Box(String),
    Owner,
}

#[derive(Default)]
struct OpenConnections {
    /// Oldest first.
    open: BTreeMap<u64, (Who, CancellationToken)>,
    latest_id: u64,
}

impl OpenConnections {
    /// Past `most` of those that are `counted`, closes the oldest of whoever has most of them.
    fn limit(&mut self, most: usize, counted: impl Fn(&Who) -> bool) {
        let mut counts = HashMap::<&Who, usize>::new();
        for (who, _) in self.open.values().filter(|(who, _)| counted(who)) {
            *counts.entry(who).or_default() += 1;
        }
        if counts.values().sum::<usize>() <= most {
            return;
        }
        let greatest = counts.values().max();
        let oldest = self.open.iter().find(|(_, (who, _))| counts.get(who) == greatest);
        if let Some((_, closed)) = oldest.map(|(id, _)| *id).and_then(|id| self.open.remove(&id)) {
            closed.cancel();
        }
    }
}

#[derive(Clone)]
pub(super) struct ConnectionLimiter {
    context: Context,
    connections: Arc<Mutex<OpenConnections>>,
}

impl ConnectionLimiter {
    pub(super) fn new(context: &Context) -> Self {
        Self { context: context.clone(), connections: Arc::default() }
    }

    pub(super) fn enter(&self, from: Option<IpAddr>) -> Peer {
        let (closed, called) = (CancellationToken::new(), CancellationToken::new());
        let mut connections = self.connections.lock();
        connections.latest_id += 1;
        let id = connections.latest_id;
        connections.open.insert(id, (Who::Anonymous(from), closed.clone()));
        connections.limit(MOST_ANONYMOUS, is_anonymous);
        let peer = Peer { limiter: self.clone(), id, closed, called: called.clone() };
        peer.close_after(async move {
            if tokio::time::timeout(FIRST_CALL_TIMEOUT, called.cancelled()).await.is_ok() {
                std::future::pending().await
            }
        });
        peer
    }

    /// For when the process can open no more files.
    pub(super) fn make_room(&self) {
        self.connections.lock().limit(0, is_anonymous);
    }
}

fn is_anonymous(who: &Who) -> bool {
    matches!(who, Who::Anonymous(_))
}

/// One connection. Each of its requests carries this.
#[derive(Clone)]
pub(crate) struct Peer {
    limiter: ConnectionLimiter,
    id: u64,
    pub(super) closed: CancellationToken,
    called: CancellationToken,
}

impl Peer {
    pub(crate) fn note_call(&self) {
        self.called.cancel();
    }

    /// The first good token on a connection decides whose it is.
    pub(crate) fn belongs_to(&self, caller: &Caller) {
        let mut connections = self.limiter.connections.lock();
        let Some((who, _)) =
            connections.open.get_mut(&self.id).filter(|(who, _)| is_anonymous(who))
        else {
            return;
        };
        if caller.party().is_owner() {
            *who = Who::Owner;
            return;
        }
        let this_box = Who::Box(caller.party().box_name().into());
        who.clone_from(&this_box);
        connections.limit(MOST_PER_BOX, |who| *who == this_box);
        let revoked = caller.revoked();
        self.close_after(async move {
            revoked.await;
            tokio::time::sleep(CLOSE_DELAY).await;
        });
    }

    pub(super) fn leave(&self) {
        self.closed.cancel();
        self.limiter.connections.lock().open.remove(&self.id);
    }

    fn close_after(&self, event: impl Future<Output = ()> + Send + 'static) {
        let peer = self.clone();
        self.limiter.context.spawn_until_stopped(async move {
            peer.closed.run_until_cancelled(event).await;
            peer.leave();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Home;

    fn limiter() -> ConnectionLimiter {
        ConnectionLimiter::new(&Context::new(Home::at("unused".into())))
    }

    #[tokio::test]
    async fn a_crowd_from_one_address_evicts_only_its_own() {
        let limiter = limiter();
        let [crowded, other] = [1, 2].map(|last| Some(IpAddr::from([127, 0, 0, last])));
        let (owner, newcomer) = (limiter.enter(crowded), limiter.enter(other));
        owner.belongs_to(&Caller::owner());
        let crowd: Vec<Peer> = (0..2 * MOST_ANONYMOUS).map(|_| limiter.enter(crowded)).collect();
        assert!(!owner.closed.is_cancelled() && !newcomer.closed.is_cancelled());
        let left = crowd.iter().filter(|peer| !peer.closed.is_cancelled());
        assert_eq!(left.count(), MOST_ANONYMOUS - 1);
    }

    #[tokio::test(start_paused = true)]
    async fn a_connection_that_says_nothing_is_closed() {
        let limiter = limiter();
        let (silent, talker) = (limiter.enter(None), limiter.enter(None));
        talker.note_call();
        tokio::time::sleep(2 * FIRST_CALL_TIMEOUT).await;
        assert_eq!((silent.closed.is_cancelled(), talker.closed.is_cancelled()), (true, false));
    }
}
