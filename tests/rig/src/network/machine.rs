//! A network namespace, and two of them joined by a cable.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::machine::bare_command;
use crate::{Process, Run, wait};

/// Files and Unix sockets are shared with the test. Only the network is its own.
pub struct Machine {
    /// It keeps the namespaces, and ends when the test does, as its stdin closes.
    holder: Process,
    entry: &'static [&'static str],
    pub address: &'static str,
}

impl Machine {
    /// The test's own network, of which it uses only loopback.
    pub fn here() -> Self {
        let holder = hold(tool("unshare").args(["--map-root-user", "cat"]));
        Self { holder, entry: &["--user"], address: "127.0.0.1" }
    }

    /// The test's own network, with mounts that nothing else has.
    pub(crate) fn with_own_mounts() -> Self {
        let holder = hold(tool("unshare").args(["--map-root-user", "--mount", "cat"]));
        Self { holder, entry: &["--user", "--mount"], address: "127.0.0.1" }
    }

    /// How a path that is on one of its mounts is reached from outside.
    pub(crate) fn reach(&self, path: &Path) -> PathBuf {
        format!("/proc/{}/root{}", self.holder.id(), path.display()).into()
    }

    fn apart(unshare: &mut Command, address: &'static str) -> Self {
        Self { holder: hold(unshare.args(["--net", "cat"])), entry: &["--user", "--net"], address }
    }

    /// `command`, to be run on this machine, with its own variables and no others.
    pub fn runs(&self, command: &Command) -> Command {
        let mut entered = tool("nsenter");
        entered.args(["--preserve-credentials", "--target", &self.holder.id().to_string()]);
        entered.args(self.entry).arg("--").arg(command.get_program()).args(command.get_args());
        entered.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        entered.current_dir(command.get_current_dir().unwrap_or("/".as_ref()));
        entered
    }

    #[track_caller]
    fn ip(&self, words: &str) {
        self.runs(tool("ip").args(words.split(' '))).run().ok();
    }
}

fn tool(name: &str) -> Command {
    bare_command(name, "/".as_ref())
}

fn hold(command: &mut Command) -> Process {
    let mut holder = command.start();
    wait::until("a namespace", || {
        assert!(holder.is_running(), "these tests need root, or user namespaces to be allowed");
        fs_err::read_to_string(format!("/proc/{}/comm", holder.id())).is_ok_and(|it| it == "cat\n")
    });
    holder
}

/// Two machines that can reach each other and nothing else.
pub struct Network {
    pub laptop: Machine,
    pub dev_box: Machine,
}

impl Network {
    pub fn start() -> Self {
        let laptop = Machine::apart(tool("unshare").arg("--map-root-user"), "192.0.2.1");
        let dev_box = Machine::apart(&mut laptop.runs(&tool("unshare")), "192.0.2.2");
        laptop.ip(&format!(
            "link add name cable type veth peer name cable netns {}",
            dev_box.holder.id()
        ));
        for machine in [&laptop, &dev_box] {
            machine.ip(&format!("address add {}/24 dev cable", machine.address));
            machine.ip("link set cable up");
            machine.ip("link set lo up");
        }
        Self { laptop, dev_box }
    }

    /// As when a lid is closed: neither end is told, and packets just stop.
    pub fn cut(&self) {
        self.laptop.ip("link set cable down");
    }

    pub fn restore(&self) {
        self.laptop.ip("link set cable up");
    }
}
