//! A small disk in memory, mounted in a namespace of its own.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::machine::{bare_command, scratch_folder};
use crate::network::Machine;
use crate::{Home, Run};

const MEBIBYTES: usize = 8;

/// It has to outlast the homes that are on it.
pub struct Disk {
    machine: Machine,
    folder: TempDir,
}

impl Disk {
    pub fn mount() -> Self {
        let disk = Self { machine: Machine::with_own_mounts(), folder: scratch_folder() };
        for side in ["disk", "view"] {
            fs_err::create_dir(disk.folder.path().join(side)).expect("a scratch folder");
        }
        disk.run(&format!("mount -t tmpfs -o size={MEBIBYTES}m small disk"));
        disk.run("mount -o bind,ro disk view");
        disk
    }

    /// Moves the home's Vox files and albums here. No daemon may be running.
    pub fn take_in(&self, home: &Home) {
        for name in [".punt-labs", "Music"] {
            fs_err::create_dir_all(home.path(name)).expect("a scratch folder");
            home.command("mv").arg(name).arg(self.path("disk")).run().ok();
            fs_err::os::unix::fs::symlink(self.path("disk").join(name), home.path(name))
                .expect("a link");
        }
    }

    /// The same Vox home, as a sandbox that allows no writing shows it.
    pub fn read_only_home(&self) -> PathBuf {
        self.path("view/.punt-labs/vox")
    }

    #[track_caller]
    pub fn fill(&self) {
        let written = fs_err::write(self.path("disk/filler"), vec![1; (MEBIBYTES << 20) + 1]);
        assert_eq!(written.map_err(|error| error.kind()), Err(ErrorKind::StorageFull));
    }

    pub fn make_room(&self) {
        fs_err::remove_file(self.path("disk/filler")).expect("the filler");
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.machine.reach(&self.folder.path().join(name))
    }

    #[track_caller]
    fn run(&self, line: &str) {
        let mut shell = bare_command("sh", self.folder.path());
        self.machine.runs(shell.args(["-c", &format!("cd && {line}")])).run().ok();
    }
}
