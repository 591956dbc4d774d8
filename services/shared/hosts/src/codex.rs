//! Codex.

mod config;
mod daemon;
mod hooks;
mod install;
mod launch;
mod requests;

use std::path::{Path, PathBuf};

use semver::Version;

use crate::install::{Host, HostFile, Target, folder_from};
use crate::version::Versions;
use crate::{Abilities, Agent};

pub(crate) struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        folder_from("CODEX_HOME", home.join(".codex"))
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        install::files(target)
    }

    fn next_step(&self) -> &'static str {
        "Start `codex` and trust the new hooks when it asks. Until then it skips them without a word."
    }
}

impl Agent for Codex {
    /// With its shared daemon, as it runs by default.
    fn abilities(&self) -> Abilities {
        Abilities::ALL
    }

    fn versions(&self) -> Versions {
        // It brought the last of the events. Before 0.148 permission requests are not told either.
        Versions { oldest: Version::new(0, 150, 0), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".codex/auth.json"
    }
}
