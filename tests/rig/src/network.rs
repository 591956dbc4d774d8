//! Machines and the wires between them, in namespaces that a test makes for itself.

mod machine;
mod relay;
mod sshd;

pub use self::machine::{Machine, Network};
pub use self::relay::Relay;
pub use self::sshd::Sshd;
use crate::{Home, Process, Run, built, wait};

/// Starts `voxd` with `arguments` on `machine`, and returns it with the port that it listens on.
#[track_caller]
pub fn listening_voxd(machine: &Machine, home: &Home, arguments: &[&str]) -> (Process, u16) {
    let ports = || -> Vec<u16> {
        let log = home.log();
        let addresses = log.lines().filter_map(|line| line.split_once("listening on "));
        addresses
            .filter_map(|(_, at)| at.split(' ').next()?.rsplit(':').next()?.parse().ok())
            .collect()
    };
    let earlier = ports().len();
    let mut daemon =
        machine.runs(home.command(built("voxd")).args(arguments)).in_own_session().start();
    let port = wait::for_value("voxd to listen", || {
        assert!(daemon.is_running(), "voxd ended");
        ports().get(earlier).copied().filter(|_| home.socket("playback").exists())
    });
    (daemon, port)
}
