//! The little that the rig takes from the machine that it runs on.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A program of this build: `vox` or `voxd`.
pub fn built(program: &str) -> PathBuf {
    env::var_os(format!("CARGO_BIN_EXE_{program}")).expect("run this through cargo").into()
}

/// The folder that holds the ljspeech and john voices.
pub fn test_models() -> PathBuf {
    installed("VOX_TEST_MODELS")
}

/// The file or folder that `tests/run.sh` names in a variable.
pub(crate) fn installed(variable: &str) -> PathBuf {
    env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set: use tests/run.sh"))
        .into()
}

pub(crate) fn on_path(tool: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join(tool)).find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{tool} is not installed"))
}

/// Not under `$TMPDIR`, as a socket's whole path has to fit in about 100 bytes.
pub(crate) fn scratch_folder() -> TempDir {
    tempfile::Builder::new().prefix("vox-rig-").tempdir_in("/tmp").expect("a scratch folder")
}

/// A command that inherits no variable but `PATH`.
pub(crate) fn bare_command(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
    command.env("HOME", home).env("LANG", "C.UTF-8").current_dir(home);
    command
}
