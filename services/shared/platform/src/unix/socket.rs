//! Local sockets.
//!
//! A socket's path has to fit in about 100 bytes, and a home may lie deeper than that. The socket
//! stays where it belongs, and is reached through a link to its folder in `/tmp/vox-UID/`. A link is
//! made whenever it is wanted, so clearing `/tmp` does no harm.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
pub use tokio::net::{UnixListener as Listener, UnixStream as Stream};

use super::fs::{self, symlink};

/// On macOS. Linux allows four more.
const LONGEST: usize = 103;

/// A path to `socket` that fits: its own, if that does or if no link can be made.
pub fn short_path(socket: &Path) -> PathBuf {
    if socket.as_os_str().len() <= LONGEST {
        return socket.into();
    }
    through(&fs::user_temp_folder(), socket).unwrap_or_else(|_| socket.into())
}

/// Whether anything takes connections there. It blocks.
pub fn is_listening(socket: &Path) -> bool {
    std::os::unix::net::UnixStream::connect(socket).is_ok()
}

/// The process at the other end.
pub fn peer_process(stream: &Stream) -> Option<u32> {
    stream.peer_cred().ok()?.pid()?.try_into().ok()
}

/// What lets ssh forward a socket. Here it needs nothing.
pub struct Bridge;

impl Bridge {
    /// For an ssh that connects to `socket`.
    pub async fn to(_socket: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    /// For an ssh that listens in the place of `socket`.
    pub async fn from(_socket: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    /// What to give ssh in place of the socket's path.
    pub fn port(&self) -> Option<SocketAddr> {
        None
    }
}

fn through(links: &Path, socket: &Path) -> io::Result<PathBuf> {
    let (folder, name) = socket.parent().zip(socket.file_name()).ok_or(ErrorKind::InvalidInput)?;
    let _ = fs::make_private_folder(links);
    // Anyone else who could change a link would be sent our token.
    (fs::is_own_folder(links)? && fs::is_private(links)?)
        .then_some(())
        .ok_or(ErrorKind::PermissionDenied)?;

    let link = links.join(hex::encode(&Sha256::digest(folder.as_os_str().as_encoded_bytes())[..8]));
    if symlink(folder, &link).is_ok() {
        let others = links.read_dir()?.flatten().map(|other| other.path());
        for dead in others.filter(|other| *other != link && !other.exists()) {
            let _ = std::fs::remove_file(dead);
        }
    }
    (link.read_link()? == folder).then(|| link.join(name)).ok_or(ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_made_again_and_one_to_a_folder_that_has_gone_is_cleared() {
        let scratch = tempfile::tempdir().unwrap();
        let (links, socket) = (scratch.path().join("links"), scratch.path().join("a.sock"));
        let short = through(&links, &socket).unwrap();
        fs_err::write(&socket, "").unwrap();
        fs_err::remove_dir_all(&links).unwrap();
        through(&links, &scratch.path().join("gone/b.sock")).unwrap();
        assert_eq!(through(&links, &socket).unwrap(), short);
        assert!(short.exists() && links.read_dir().unwrap().count() == 1);
    }

    #[test]
    fn a_folder_that_others_could_change_is_not_used() {
        let scratch = tempfile::tempdir().unwrap();
        let [links, alias, socket] = ["links", "alias", "a.sock"].map(|it| scratch.path().join(it));
        through(&links, &socket).unwrap();
        symlink(&links, &alias).unwrap();
        assert!(through(&alias, &socket).is_err());
        fs::set_mode(&links, 0o777).unwrap();
        assert!(through(&links, &socket).is_err());
    }
}
