//! punt-vox's daemon would speak over ours. It is pointed out, and never touched.

use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use tokio::net::TcpStream;
use vox_runtime::Home;
use vox_settings::file;

const SYSTEM_UNIT: &str = "/etc/systemd/system/voxd.service";
const AGENT: &str = "Library/LaunchAgents/com.punt-labs.voxd.plist";
const CONNECT_TIMEOUT: Duration = Duration::from_millis(500);

/// A sentence for each sign of it, which says how to end it.
pub(super) async fn warnings(home: &Home) -> Vec<String> {
    let mut found = Vec::new();
    if Path::new(SYSTEM_UNIT).exists() {
        found.push(format!(
            "punt-vox's daemon is still installed. Remove it with `sudo systemctl disable --now voxd && sudo rm {SYSTEM_UNIT}`."
        ));
    }
    if std::env::home_dir().is_some_and(|user| user.join(AGENT).exists()) {
        found.push(format!(
            "punt-vox's daemon is still installed. Remove it with `launchctl bootout gui/$(id -u)/com.punt-labs.voxd; rm ~/{AGENT}`."
        ));
    }
    if let Some(port) = open_port(home).await {
        found.push(format!(
            "punt-vox's daemon seems to be running on port {port}. `lsof -i :{port}` shows its process, for you to end."
        ));
    }
    found
}

/// The file outlives a daemon that was killed, so it counts only if the port is open.
async fn open_port(home: &Home) -> Option<u16> {
    let port = file::read(&home.run_file("serve.port")).ok()??.trim().parse().ok()?;
    let connecting = TcpStream::connect((Ipv4Addr::LOCALHOST, port));
    tokio::time::timeout(CONNECT_TIMEOUT, connecting).await.ok()?.ok().map(|_| port)
}
