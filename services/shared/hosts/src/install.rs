//! What Vox puts in a host's own files.

pub(crate) mod entries;
mod file;
pub(crate) mod json;
pub mod receipt;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

pub use self::file::{Direction, Edits, HostFile, Part};

/// These change only how a session sounds. `enablement` writes in the repo and `talk` opens the
/// microphone, so they ask.
pub(crate) const HARMLESS_TOOLS: [&str; 8] =
    ["unmute", "vibe", "notify", "speak", "model", "provider", "voice", "status"];

pub(crate) const HOOK_JS: &str = include_str!("../../../../plugin/shims/vox/hook.js");

/// A program that Vox can be installed in.
pub trait Host: Sync {
    /// What `--host` takes.
    fn name(&self) -> &'static str;

    fn title(&self) -> &'static str {
        self.name()
    }

    /// Its own folder, given the user's home.
    fn folder(&self, home: &Path) -> PathBuf;

    /// The files that it reads, with our part in each. A shim's are [`shim_files`].
    fn files(&self, target: &Target) -> Vec<HostFile>;

    /// What the user has to do after an install.
    fn next_step(&self) -> &'static str;

    /// Folders that hold nothing but what is ours. Open sessions need them, so only a purge removes them.
    fn own_folders(&self, _: &Target) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Removes what it has written in the Vox home that nothing will read.
    fn remove_unread_files(&self, _vox_home: &Path) {}

    /// What punt-vox has left that gets in the way, a sentence each.
    fn leftovers(&self, _: &Target) -> Vec<String> {
        Vec::new()
    }

    /// If the user has switched Vox off there, a sentence that says so. An install leaves it off.
    fn switched_off(&self, _: &Target) -> Option<String> {
        None
    }
}

/// One host on this machine.
pub struct Target {
    pub folder: PathBuf,
    /// The full path of `vox`.
    pub program: String,
    pub vox_home: PathBuf,
    pub repo: Option<PathBuf>,
    /// For a host that starts the server outside any shell of the user's.
    pub variables: BTreeMap<&'static str, String>,
}

/// Whether `vox install` would have written this, wherever `vox` was then.
pub(crate) fn is_our_program(program: &str) -> bool {
    let program = Path::new(program);
    program.is_absolute() && program == vox_platform::program_beside(program, "vox")
}

pub(crate) fn folder_from(variable: &str, usual: PathBuf) -> PathBuf {
    env::var_os(variable).and_then(|path| std::path::absolute(path).ok()).unwrap_or(usual)
}

pub(crate) fn config_folder(home: &Path) -> PathBuf {
    folder_from("XDG_CONFIG_HOME", home.join(".config"))
}

/// The host loads whatever is in `folder`, and the shim registers the server, so no settings change.
pub(crate) fn shim_files(target: &Target, folder: &str, text: &str) -> Vec<HostFile> {
    let file = |(name, text)| HostFile {
        path: target.folder.join(folder).join::<&str>(name),
        part: Part::Marked(crate::running(&target.program, text)),
    };
    [("vox/hook.js", HOOK_JS), ("vox.js", text)].map(file).into()
}
