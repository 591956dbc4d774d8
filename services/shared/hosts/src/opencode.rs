//! opencode, whose events come through a shim.

mod answers;
mod hooks;
mod launch;

use std::path::{Path, PathBuf};

use semver::Version;

use crate::Agent;
use crate::install::{Host, HostFile, Target, config_folder, shim_files};
use crate::version::Versions;

const SHIM: &str = include_str!("../../../../plugin/shims/opencode.js");

pub(crate) struct Opencode;

impl Host for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        config_folder(home).join("opencode")
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        shim_files(target, "plugins", SHIM)
    }

    fn next_step(&self) -> &'static str {
        "Restart it."
    }
}

impl Agent for Opencode {
    fn versions(&self) -> Versions {
        // It put the session's id in every event.
        Versions { oldest: Version::new(1, 3, 3), end: Some(2) }
    }

    fn login_file(&self) -> &'static str {
        ".local/share/opencode/auth.json"
    }

    fn program_folder(&self) -> Option<&'static str> {
        Some(".opencode/bin")
    }
}
