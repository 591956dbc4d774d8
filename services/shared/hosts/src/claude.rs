//! Claude Code.

mod answers;
pub(crate) mod hooks;
mod install;
mod launch;
mod leftovers;
mod plugin;
mod trust;

use std::path::{Path, PathBuf};

use semver::Version;

use crate::install::{Host, HostFile, Target, folder_from};
use crate::version::Versions;
use crate::{Abilities, Agent};

pub use self::launch::rule;

pub struct Claude;

impl Host for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        folder_from("CLAUDE_CONFIG_DIR", home.join(".claude"))
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        install::files(target)
    }

    fn next_step(&self) -> &'static str {
        "Start a new session."
    }

    fn own_folders(&self, target: &Target) -> Vec<PathBuf> {
        install::own_folders(target)
    }

    fn leftovers(&self, target: &Target) -> Vec<String> {
        leftovers::find(target)
    }

    fn switched_off(&self, target: &Target) -> Option<String> {
        install::switched_off(target)
    }
}

impl Agent for Claude {
    fn abilities(&self) -> Abilities {
        Abilities::ALL
    }

    fn versions(&self) -> Versions {
        // Before it, one event that it does not know fails the whole file of hooks.
        Versions { oldest: Version::new(2, 1, 260), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".claude/.credentials.json"
    }

    fn program_folder(&self) -> Option<&'static str> {
        Some(".claude/local")
    }
}
