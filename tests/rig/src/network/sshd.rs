//! A real sshd, whose one user lives in a test's home and has throwaway keys.

use std::path::PathBuf;

use super::Machine;
use crate::{Home, Process, Run, Signal, built, wait};

const USER_ID: u32 = 1000;

pub struct Sshd {
    server: Process,
    /// For `ssh -F`. It knows this server as `devbox`, and no other.
    pub config: PathBuf,
}

impl Sshd {
    /// Listens on `machine` at `port`. Clients dial `dialled`, which a relay may stand at.
    ///
    /// As on a real box, `vox` is in `~/.cargo/bin`, which is not on the PATH, and logins are noisy.
    pub fn start(machine: &Machine, home: &Home, port: u16, dialled: u16) -> Self {
        let (root, address) = (home.path("").display().to_string(), machine.address);
        for key in ["host_key", "user_key"].into_iter().filter(|key| !home.path(key).exists()) {
            home.command("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", key])
                .run()
                .ok();
        }
        fs_err::create_dir_all(home.path(".cargo/bin")).expect("a folder");
        let _ = std::os::unix::fs::symlink(built("vox"), home.path(".cargo/bin/vox"));
        let host_key = fs_err::read_to_string(home.path("host_key.pub")).expect("a key");
        home.write("known_hosts", format!("devbox {host_key}"));
        // With a `tty` group it would try to give terminals to that, which is not in its namespace.
        home.write("group", format!("dev:*:{USER_ID}:\n"));
        home.write("passwd", format!("dev:*:{USER_ID}:{USER_ID}::{root}:/bin/sh\n"));
        home.write(
            "sshd_config",
            format!(
                "ListenAddress {address}:{port}\nHostKey {root}host_key\nPidFile {root}sshd.pid\n\
                 AuthorizedKeysFile {root}user_key.pub\nStrictModes no\nUsePAM no\n\
                 PasswordAuthentication no\nPermitUserRC no\nSetEnv PATH=/usr/bin:/bin XDG_RUNTIME_DIR={root}\n\
                 ForceCommand printf Welcome; eval \"$SSH_ORIGINAL_COMMAND\"\n"
            ),
        );
        let config = home.write(
            "ssh_config",
            format!(
                "HostName {address}\nPort {dialled}\nUser dev\nHostKeyAlias devbox\nBatchMode yes\n\
                 IdentityFile {root}user_key\nIdentitiesOnly yes\nIdentityAgent none\n\
                 UserKnownHostsFile {root}known_hosts\nGlobalKnownHostsFile /dev/null\n\
                 ControlMaster auto\nControlPath {root}master\nRequestTTY force\n\
                 ClearAllForwardings yes\nSessionType none\nStdinNull yes\nForkAfterAuthentication yes\n"
            ),
        );
        let _ = std::fs::remove_file(home.path("sshd.pid"));
        // It sees no real user, and its sessions end with it, as they share its process namespace.
        let script = format!(
            r#"mount --bind passwd /etc/passwd && mount --bind group /etc/group && exec unshare --map-user={USER_ID} --map-group={USER_ID} "$(PATH=$PATH:/usr/sbin command -v sshd)" -D -e -f {root}sshd_config"#
        );
        let mut unshare = home.command("unshare");
        unshare.args(["--mount", "--pid", "--fork", "--kill-child", "sh", "-c", &script]);
        let mut server = machine.runs(&unshare).start();
        wait::until("sshd to listen", || {
            assert!(server.is_running(), "sshd ended");
            home.path("sshd.pid").exists()
        });
        Self { server, config }
    }

    /// The arguments of `vox` that link to it, with `flags` among them.
    pub fn link<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        [&["link", "devbox"], flags, &["--", "-F", self.config.to_str().expect("UTF-8")]].concat()
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        // `unshare` passes on no other.
        self.server.signal(Signal::KILL);
    }
}
