//! The daemon as units of the service manager: one for all the services, or one for each.

mod install;
mod keys;
mod punt_vox;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use vox_platform::manager::{Manager, Unit};
use vox_runtime::{Fault, Home, LockHolder, Reason, Service};

pub(crate) use self::install::{install, uninstall};
use super::{POLL, START_TIMEOUT, is_listening};

const MANAGER: Manager = Manager::HERE;
/// Asking the manager takes a process, so it is done less often than looking at a socket.
const MANAGER_POLL: Duration = Duration::from_millis(250);

/// What one unit hosts.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    All,
    Only(Service),
}

impl Part {
    fn every() -> impl Iterator<Item = Self> {
        Service::ALL.map(Self::Only).into_iter().chain([Self::All])
    }

    fn installed(home: &Home) -> impl Iterator<Item = Self> {
        Self::every().filter(|part| MANAGER.serves(&part.name(), home.root()))
    }

    fn name(self) -> String {
        match self {
            Self::All => "voxd".into(),
            Self::Only(service) => format!("voxd-{service}"),
        }
    }

    fn services(self) -> Vec<Service> {
        match self {
            Self::All => Service::ALL.into(),
            Self::Only(service) => vec![service],
        }
    }

    fn unit(self, voxd: &Path) -> Result<Unit, Fault> {
        let unit = match self {
            Self::All => Unit::new(&self.name(), "Vox, the voice and ears of coding agents", voxd),
            Self::Only(service) => {
                Unit::new(&self.name(), &format!("Vox's {service} service"), voxd)?
                    .arguments([service.name()])
            }
        };
        // Launched agents outlive the daemon.
        Ok(unit?.leaving_children(self.services().contains(&Service::Launcher)))
    }

    /// Waits for its services to listen, and gives up as soon as the manager says that it ended.
    async fn until_up(self, home: &Home) -> Result<(), Fault> {
        let (began, name) = (Instant::now(), self.name());
        let mut asked = began;
        for service in self.services() {
            while !is_listening(home, service).await {
                if asked.elapsed() > MANAGER_POLL {
                    if began.elapsed() > START_TIMEOUT || MANAGER.pid(&name).await.is_none() {
                        return Err(Reason::ServiceUnavailable.because(format!(
                            "The service {name} did not come up. Run `voxd` by hand to see why. \
                             If Vox has moved, run `vox daemon install` again."
                        )));
                    }
                    asked = Instant::now();
                }
                sleep(POLL).await;
            }
        }
        Ok(())
    }
}

pub(crate) fn are_installed(home: &Home) -> bool {
    Part::installed(home).next().is_some()
}

/// Has the manager start those of `services` that have a unit, so that no other daemon hosts them.
pub(super) async fn start(home: &Home, services: &[Service]) -> Result<(), Fault> {
    for part in Part::installed(home) {
        let mut is_needed = false;
        for service in part.services().iter().filter(|service| services.contains(service)) {
            is_needed |= !is_listening(home, *service).await;
        }
        if is_needed {
            MANAGER.start(&part.name()).await?;
            part.until_up(home).await?;
        }
    }
    Ok(())
}

/// Has the manager stop the units, and returns the ids of the processes that ended.
pub(super) async fn stop(home: &Home) -> Vec<u32> {
    let before = daemons(home);
    for part in Part::installed(home) {
        // What is still running is then asked directly, and a unit that exits 0 stays stopped.
        if let Err(fault) = MANAGER.stop(&part.name()).await {
            tracing::warn!("{fault}");
        }
    }
    before.difference(&daemons(home)).copied().collect()
}

fn daemons(home: &Home) -> BTreeSet<u32> {
    Service::ALL.iter().filter_map(|service| Some(LockHolder::of(*service, home)?.pid)).collect()
}
