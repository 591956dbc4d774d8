//! Keeps a hook that waits connected through a restart or an upgrade of the daemon.

use std::time::Duration;

use tokio::time::sleep;
use vox_platform::process;
use vox_runtime::{Fault, Reason};

/// A new daemon waits for those that come back for longer than this.
const RETRY_DELAY: Duration = Duration::from_millis(500);
const HOST_POLL: Duration = Duration::from_secs(60);

/// A host that is killed ends none of its children, and would leave them waiting for ever.
pub(super) fn parent_lives() -> impl Fn() -> bool {
    let host = process::parent();
    move || process::parent() == host
}

/// Runs `call` again whenever the daemon has gone, for as long as the host lives.
/// It starts no daemon, as the user may have stopped it.
pub(super) async fn while_host_lives<T>(
    host_lives: impl Fn() -> bool,
    mut call: impl AsyncFnMut() -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    let host_gone = async {
        while host_lives() {
            sleep(HOST_POLL).await;
        }
    };
    let calling = async {
        while host_lives() {
            match call().await {
                Err(fault)
                    if matches!(
                        fault.reason(),
                        Reason::ServiceUnavailable | Reason::ShuttingDown
                    ) => {}
                ended => return ended.map(Some),
            }
            sleep(RETRY_DELAY).await;
        }
        Ok(None)
    };
    tokio::select! {
        ended = calling => ended,
        () = host_gone => Ok(None),
    }
}
