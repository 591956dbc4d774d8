//! `vox` never waits for a collector. It starts another `vox` to export its span, and goes on.

use vox_platform::process::in_own_group;
use vox_runtime::{Home, telemetry};

use crate::daemon;

const FLAG: &str = "--export-span";

/// If this process is a forwarder, sends its span and returns true. If not, it is set to use them.
pub(crate) fn run() -> bool {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == FLAG) {
        telemetry::deliver(&words.next().unwrap_or_default().to_string_lossy());
        return true;
    }
    telemetry::hand_spans_to(send);
    false
}

/// The forwarder ends itself within seconds, whatever the collector does.
fn send(home: &Home, span: &str) {
    let forwarder = std::env::current_exe().and_then(|vox| {
        // A group of its own, as hosts end a hook by ending its group.
        in_own_group(&mut daemon::detached(&vox, home)).args([FLAG, span]).spawn()
    });
    if let Ok(mut forwarder) = forwarder {
        // `vox mcp` lives on, and would collect zombies.
        let _ = std::thread::Builder::new().spawn(move || forwarder.wait());
    }
}
