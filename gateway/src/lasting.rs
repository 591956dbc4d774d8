//! Paths for settings and units, which have to hold after an upgrade or the next login.

use std::path::{Path, PathBuf};

use vox_platform::RealPath;

/// A link on PATH is preferred to its target, which a package manager moves with each release.
pub(crate) fn program(path: &Path) -> std::io::Result<PathBuf> {
    let real = path.real_path()?;
    let on_path = real.file_name().and_then(|name| which::which(name).ok());
    Ok(link_or_target(on_path, real))
}

fn link_or_target(link: Option<PathBuf>, real: PathBuf) -> PathBuf {
    let leads_there =
        |link: &PathBuf| link.is_absolute() && link.real_path().is_ok_and(|found| found == real);
    link.filter(leads_there).unwrap_or(real)
}

/// Whether an ssh agent's socket will be there at the next login. launchd gives its agents the new one.
pub(crate) fn is_ssh_agent(socket: &str) -> bool {
    !["/tmp/", "/var/folders/", "/com.apple.launchd."]
        .iter()
        .any(|passing| socket.contains(passing))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_link_is_kept_only_if_it_leads_to_this_program() {
        let folder = tempfile::tempdir().unwrap();
        let [real, other, link, wrong] = ["0.2.0", "0.1.0", "link", "wrong"]
            .map(|name| folder.path().real_path().unwrap().join(name));
        for (target, link) in [(&real, &link), (&other, &wrong)] {
            fs_err::write(target, "").unwrap();
            vox_platform::fs::symlink(target, link).unwrap();
        }
        for (on_path, expected) in [(Some(&link), &link), (Some(&wrong), &real), (None, &real)] {
            assert_eq!(&link_or_target(on_path.cloned(), real.clone()), expected);
        }
    }

    #[test]
    fn an_ssh_agent_of_this_login_does_not_last() {
        for (socket, lasts) in [
            ("/run/user/1000/keyring/ssh", true),
            ("/Users/ann/Library/Group Containers/x.com.1password/t/agent.sock", true),
            ("/tmp/ssh-abc/agent.7", false),
            ("/private/tmp/com.apple.launchd.abc/Listeners", false),
            ("/var/run/com.apple.launchd.abc/Listeners", false),
            ("/var/folders/ab/cd/T//ssh-abc/agent.7", false),
        ] {
            assert_eq!(is_ssh_agent(socket), lasts, "{socket}");
        }
    }
}
