//! The files by which one user's Vox homes on one sound system know of each other.

use std::io;
use std::path::Path;

use vox_platform::fs;

use super::lock::Lock;

const LONGEST_NAME: usize = 100;

pub(crate) struct SharedFiles {
    /// Held alone by the home that speaks. It holds the id of the last one that did.
    pub(super) turn: Lock,
    /// Held alone by the home that needs silence.
    pub(super) listening: Lock,
    /// Shared by the homes that sound, and held alone once the listener has its silence.
    pub(super) sounding: Lock,
}

impl SharedFiles {
    /// `server` is the sound server's socket, or else a name for the sound system. It blocks.
    pub(crate) fn of(server: &Path) -> io::Result<Self> {
        let socket = server.is_absolute().then(|| server.canonicalize()).transpose()?;
        let server = socket.as_deref().unwrap_or(server);
        // Homes may differ in every variable, but all that use a socket can see its folder.
        let beside = socket.as_deref().and_then(|it| it.parent().zip(it.file_name()));
        if let Some(files) = beside.and_then(|(folder, name)| Self::at(folder, name.as_ref()).ok())
        {
            return Ok(files);
        }
        let folder = fs::user_temp_folder();
        fs::make_private_folder(&folder)?;
        Self::at(&folder, server)
    }

    fn at(folder: &Path, name: &Path) -> io::Result<Self> {
        if !fs::is_own_folder(folder)? {
            return Err(io::Error::other(format!("{} is not the user's own", folder.display())));
        }
        let name = name.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let name = &name[name.len().saturating_sub(LONGEST_NAME)..];
        let open =
            |ending| fs::open_shared(&folder.join(format!("vox-{name}.{ending}"))).map(Lock::new);
        Ok(Self { turn: open("turn")?, listening: open("listening")?, sounding: open("sounding")? })
    }
}
