//! Keeps a hook that waits connected through a restart or an upgrade of the daemon.

use std::time::Duration;

use tokio::time::sleep;
use vox_platform::process;
use vox_runtime::{Fault, Reason};

/// A new daemon waits for those that come back for longer than this.
const RETRY_DELAY: Duration = Duration::from_millis(500);
const HOST_POLL: Duration = Duration::from_secs(30);

/// Runs `call` again whenever the daemon has gone, for as long as the host lives.
/// It starts no daemon, as the user may have stopped it.
pub(super) async fn while_host_lives<T>(
    mut call: impl AsyncFnMut() -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    // A host that is killed ends none of its children, and would leave this waiting for ever.
    let host = process::parent();
    let host_gone = async {
        while process::parent() == host {
            sleep(HOST_POLL).await;
        }
    };
    let calling = async {
        loop {
            match call().await {
                Err(fault)
                    if matches!(
                        fault.reason(),
                        Reason::ServiceUnavailable | Reason::ShuttingDown
                    ) => {}
                ended => return ended.map(Some),
            }
            sleep(RETRY_DELAY).await;
            if process::parent() != host {
                return Ok(None);
            }
        }
    };
    tokio::select! {
        ended = calling => ended,
        () = host_gone => Ok(None),
    }
}
