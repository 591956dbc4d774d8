//! Tickets are taken in the order of their calls, though the calls get ready side by side.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};
use vox_runtime::Context;

/// How long the call at the front may keep the rest waiting. After that they pass it.
const TURN_TIMEOUT: Duration = Duration::from_millis(500);

pub(crate) struct CallOrder {
    context: Context,
    /// Cancelled once the latest call, and so every call before it, is out of the way.
    clear: Mutex<CancellationToken>,
    tickets: Arc<()>,
}

/// Dropping it lets the next call go.
pub(super) struct Place {
    turn: CancellationToken,
    _leave: DropGuard,
}

impl CallOrder {
    pub(crate) fn new(context: &Context) -> Self {
        let clear = CancellationToken::new();
        clear.cancel();
        Self { context: context.clone(), clear: Mutex::new(clear), tickets: Arc::default() }
    }

    /// A mark to hold for as long as a ticket is open, and whether no other is.
    pub(super) fn open_ticket(&self) -> (Arc<()>, bool) {
        (self.tickets.clone(), Arc::strong_count(&self.tickets) == 2)
    }

    pub(super) fn join(&self) -> Place {
        let (clear, left) = (CancellationToken::new(), CancellationToken::new());
        let turn = std::mem::replace(&mut *self.clear.lock(), clear.clone());
        let place = Place { turn: turn.clone(), _leave: left.clone().drop_guard() };
        self.context.spawn(async move {
            turn.cancelled().await;
            let _ = tokio::time::timeout(TURN_TIMEOUT, left.cancelled()).await;
            clear.cancel();
        });
        place
    }
}

impl Place {
    pub(super) async fn turn(&self) {
        self.turn.cancelled().await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;
    use vox_runtime::Home;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_call_waits_for_all_before_it_but_not_for_long() {
        let order = CallOrder::new(&Context::new(Home::at("unused".into())));
        let start = Instant::now();
        let (_stuck, gone, third, fourth) =
            (order.join(), order.join(), order.join(), order.join());
        drop(gone);
        third.turn().await;
        assert_eq!(start.elapsed(), TURN_TIMEOUT);
        assert!(!fourth.turn.is_cancelled());
        drop(third);
        fourth.turn().await;
        assert_eq!(start.elapsed(), TURN_TIMEOUT);
    }
}
