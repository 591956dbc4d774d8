//! `vox daemon install` and `uninstall`.

use std::path::PathBuf;

use serde::Serialize;
use vox_platform::manager::Unit;
use vox_proto::runtime::{GetInfoRequest, RuntimeServiceClient};
use vox_runtime::{Fault, Home, LockHolder, Reason, Service};

use super::{MANAGER, Part, daemons, keys, punt_vox};
use crate::daemon::port::{BIND, tls_variables};
use crate::daemon::{self, spawn, stop_these, take_start_lock};

/// What the daemon takes from the installer's environment, besides the `OTEL_` and TLS variables.
const INHERITED: [&str; 9] = [
    "PATH",
    BIND,
    "VOX_OUTPUT_DIR",
    "PULSE_SERVER",
    "HF_ENDPOINT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "AWS_CONFIG_FILE",
    "AWS_SHARED_CREDENTIALS_FILE",
];

#[derive(Serialize)]
pub(crate) struct Installed {
    pub(crate) units: Vec<PathBuf>,
    /// The names that were added to `keys.env`.
    pub(crate) keys: Vec<&'static str>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Uninstalled {
    pub(crate) removed: Vec<PathBuf>,
    pub(crate) stopped: Vec<u32>,
    pub(crate) warnings: Vec<String>,
}

/// Replaces whatever runs this home's services. If the new units do not answer, none is left.
pub(crate) async fn install(home: &Home, split: bool) -> Result<Installed, Fault> {
    MANAGER.check().await?;
    let units = plan(home, split)?;
    let _lock = take_start_lock(home).await?;
    refuse_other_homes(home)?;
    refuse_unmanaged(home).await?;
    let keys = keys::copy_from_shell(home)?;

    remove(home).await?;
    for (part, unit) in &units {
        if let Err(fault) = bring_up(home, *part, unit).await {
            let _ = remove(home).await;
            return Err(Reason::InstallFailed.because(format!("Nothing is installed. {fault}")));
        }
    }
    let units = units.iter().map(|(_, unit)| MANAGER.file(unit.name())).collect();
    Ok(Installed { units, keys, warnings: punt_vox::warnings(home).await })
}

pub(crate) async fn uninstall(home: &Home) -> Result<Uninstalled, Fault> {
    MANAGER.refuse_sudo()?;
    let _lock = take_start_lock(home).await?;
    let stopped = daemons(home).into_iter().collect();
    let removed = remove(home).await?;
    Ok(Uninstalled { removed, stopped, warnings: punt_vox::warnings(home).await })
}

fn plan(home: &Home, split: bool) -> Result<Vec<(Part, Unit)>, Fault> {
    if split && std::env::var_os(BIND).is_some_and(|address| !address.is_empty()) {
        return Err(Reason::InstallFailed.because(format!(
            "Separate services cannot share the one port in {BIND}. Unset it, or leave out --split."
        )));
    }
    let voxd = crate::lasting::program(&spawn::voxd()?)?;
    let parts = Part::every().filter(|part| (*part == Part::All) != split);
    let unit = |part: Part| {
        let unit = part.unit(&voxd)?.paths(tls_variables())?.paths(home.variables())?;
        Ok((part, unit.environment(is_inherited)?))
    };
    parts.map(unit).collect()
}

fn is_inherited(variable: &str) -> bool {
    INHERITED.contains(&variable)
        || variable.starts_with("OTEL_")
        || ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]
            .iter()
            .any(|proxy| variable.eq_ignore_ascii_case(proxy))
}

fn refuse_other_homes(home: &Home) -> Result<(), Fault> {
    let mut names = Part::every().map(Part::name);
    match names.find(|name| MANAGER.file(name).exists() && !MANAGER.serves(name, home.root())) {
        Some(name) => Err(Reason::InstallFailed.because(format!(
            "{} is for another Vox home. Set VOX_HOME as it is set there, run `vox daemon uninstall`, then try again.",
            MANAGER.file(&name).display()
        ))),
        None => Ok(()),
    }
}

/// A daemon that neither `vox` nor one of these units started is not ours to end unasked.
async fn refuse_unmanaged(home: &Home) -> Result<(), Fault> {
    let mut managed = Vec::new();
    for part in Part::installed(home) {
        managed.extend(MANAGER.pid(&part.name()).await);
    }
    let mut running = Service::ALL.iter().filter_map(|service| LockHolder::of(*service, home));
    match running.find(|daemon| !daemon.started_by_vox && !managed.contains(&daemon.pid)) {
        Some(LockHolder { pid, .. }) => Err(Reason::AlreadyRunning.because(format!(
            "A voxd that vox did not start is running as process {pid}. End it with `vox daemon stop`, then try again."
        ))),
        None => Ok(()),
    }
}

async fn bring_up(home: &Home, part: Part, unit: &Unit) -> Result<(), Fault> {
    MANAGER.install(unit).await?;
    part.until_up(home).await?;
    for service in part.services() {
        let connection = daemon::connection(home, service)?;
        RuntimeServiceClient::new(connection).get_info(GetInfoRequest {}).await?;
    }
    Ok(())
}

/// Leaves this home with no unit and no daemon, and returns the files that it deleted.
async fn remove(home: &Home) -> Result<Vec<PathBuf>, Fault> {
    let mut removed = Vec::new();
    for name in Part::installed(home).map(Part::name) {
        MANAGER.remove(&name).await?;
        removed.push(MANAGER.file(&name));
    }
    stop_these(home, &Service::ALL).await?;
    Ok(removed)
}
