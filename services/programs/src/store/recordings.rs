//! The flat folder of recordings. A file's name is its id.

use std::fs::File;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vox_platform::RealPath;
use vox_proto::programs::Recording;
use vox_runtime::transfer::bare;
use vox_runtime::{Fault, Home, Reason};
use vox_settings::file::PRIVATE;

use super::disk;

pub(crate) struct Recordings(PathBuf);

impl Recordings {
    pub(crate) fn of(home: &Home) -> Result<Self, Fault> {
        // The folder itself may be the user's own link to another disk.
        Ok(Self(home.folder("recordings")?.real_path()?))
    }

    /// The id that a recording of this name gets.
    pub(crate) fn id_for(name: &str) -> Result<String, Fault> {
        let ending = if bare(name)?.to_lowercase().ends_with(".mp3") { "" } else { ".mp3" };
        Ok(bare(&format!("{name}{ending}"))?.into())
    }

    pub(crate) fn list(&self) -> Result<Vec<Recording>, Fault> {
        let describe = |entry: fs_err::DirEntry| {
            let found = entry.metadata().ok().filter(|found| found.is_file())?;
            let id = bare(entry.file_name().to_str()?).ok()?.into();
            Some(Recording { id, size_bytes: found.len() })
        };
        let mut all: Vec<_> = fs_err::read_dir(&self.0)?.flatten().filter_map(describe).collect();
        all.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(all)
    }

    pub(crate) fn open(&self, name: &str) -> Result<(Recording, File), Fault> {
        for id in [bare(name)?.into(), Self::id_for(name)?] {
            if let Ok(file) = disk::open(&self.0, &id) {
                return Ok((Recording { id, size_bytes: file.metadata()?.len() }, file));
            }
        }
        Err(Reason::UnknownRecording
            .because(format!("There is no recording {name:?}. See `vox rec list`.")))
    }

    pub(crate) fn draft(&self) -> Result<TempDir, Fault> {
        disk::draft(&self.0)
    }

    pub(crate) fn keep(&self, draft: &Path, id: &str) -> Result<Recording, Fault> {
        vox_platform::fs::set_mode(draft, PRIVATE)?;
        fs_err::rename(draft, self.0.join(bare(id)?))?;
        Ok(self.open(id)?.0)
    }

    /// Returns its whole id.
    pub(crate) fn remove(&self, name: &str) -> Result<String, Fault> {
        let id = self.open(name)?.0.id;
        fs_err::remove_file(self.0.join(&id))?;
        Ok(id)
    }
}
