//! opencode 2's background server, which its first client starts and which outlives them all.

use std::net::TcpListener;
use std::path::Path;

use rustix::process::{Pid, kill_process_group};
use serde_json::{Value, json};

/// Its usual port is the same for every home.
pub(crate) fn settings() -> String {
    let free = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr()).expect("a port");
    json!({ "port": free.port() }).to_string()
}

/// Ends the one that has registered in this home, with what it has started.
pub(crate) fn end(home: &Path) {
    let registered = fs_err::read(home.join(".local/state/opencode/service.json"));
    let service: Value =
        serde_json::from_slice(&registered.unwrap_or_default()).unwrap_or_default();
    let pid = service["pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
    if let Some(group) = pid {
        let _ = kill_process_group(group, rustix::process::Signal::KILL);
    }
}
