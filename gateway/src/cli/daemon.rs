//! `vox daemon`.

use serde_json::json;
use vox_runtime::{Fault, Service};

use super::output::{Reply, table};
use super::remote::link::port_rows;
use super::status::service_rows;
use crate::clients::Clients;
use crate::daemon::{self, port, units};
use crate::ops::status;

#[derive(clap::Subcommand)]
pub(super) enum Daemon {
    /// Start every service that belongs here and is not running
    Start,
    /// Stop every service that runs here
    Stop,
    /// Stop them, then start them, on the port that they had
    Restart,
    /// Show each service's process; exits 1 unless all are up
    Status,
    /// Keep the daemon running from login on, as a systemd user unit or a LaunchAgent
    Install {
        /// Give each service a unit of its own
        #[arg(long)]
        split: bool,
    },
    /// Remove those units, and stop every service that runs here
    Uninstall,
}

impl Daemon {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        match self {
            Self::Stop => {
                let stopped = daemon::stop(&clients.home).await?;
                let text = if stopped.is_empty() { "It was not running." } else { "Stopped." };
                let result = json!({ "status": "not running", "stopped": stopped });
                return Ok(Reply::new(&result, text));
            }
            Self::Start => clients.need(&Service::ALL).await?,
            Self::Restart => {
                let before = port::addresses(&clients.home);
                daemon::stop_but_keep_ports(&clients.home).await?;
                clients.need(&Service::ALL).await?;
                let after = port::addresses(&clients.home);
                let closed = before.into_iter().filter(|address| !after.contains(address));
                let remarks = closed.map(|at| format!("The daemon no longer listens on {at}."));
                return Ok(status(clients).await.remark(remarks));
            }
            Self::Status => {}
            Self::Install { split } => return install(clients, split).await,
            Self::Uninstall => return uninstall(clients).await,
        }
        Ok(status(clients).await)
    }
}

async fn install(clients: &Clients, split: bool) -> Result<Reply, Fault> {
    let done = units::install(&clients.home, split).await?;
    let mut lines: Vec<String> =
        done.units.iter().map(|path| format!("Installed {}", path.display())).collect();
    if !done.keys.is_empty() {
        lines.push(format!("Copied {} to keys.env.", done.keys.join(", ")));
    }
    lines.push("The daemon is running, and starts when you log in.".into());
    Ok(Reply::new(&done, lines.join("\n")).remark(done.warnings))
}

async fn uninstall(clients: &Clients) -> Result<Reply, Fault> {
    let done = units::uninstall(&clients.home).await?;
    let mut lines: Vec<String> =
        done.removed.iter().map(|path| format!("Removed {}", path.display())).collect();
    if lines.is_empty() {
        lines.push("No service was installed.".into());
    }
    if !done.stopped.is_empty() {
        lines.push("Stopped the daemon.".into());
    }
    Ok(Reply::new(&done, lines.join("\n")).remark(done.warnings))
}

/// The field names are punt-vox's.
async fn status(clients: &Clients) -> Reply {
    let status = status::gather(clients).await;
    let services = &status.services;
    let all_up = services.values().all(|service| service.up);
    let first = services.values().find(|service| service.up);
    let result = json!({
        "status": if all_up { "ok" } else if first.is_some() { "partial" } else { "not running" },
        "port": status.link.ports.first().map(|address| address.port()),
        "pid": first.and_then(|service| service.pid),
        "daemon_version": first.and_then(|service| service.version.as_ref()),
        "uptime_seconds": first.and_then(|service| service.uptime_seconds),
        "queued": status.queued,
        "active_sessions": status.sessions.sessions.len(),
        "services": services,
    });
    let errors = services.values().filter_map(|service| service.error.clone());
    let unmet =
        first.and_then(|_| port::unmet_request(&clients.home, units::are_installed(&clients.home)));
    let rows = service_rows(services).chain(port_rows(&status.link));
    Reply::new(&result, table(rows)).remark(errors.chain(unmet)).failed_if(!all_up)
}
