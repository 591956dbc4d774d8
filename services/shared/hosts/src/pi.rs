//! pi, whose events come through a shim.

mod hooks;

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::json;
use vox_runtime::Fault;

use crate::install::{Host, HostFile, Target, folder_from, shim_files};
use crate::launch::{Launch, Setup, text};
use crate::version::Versions;
use crate::{Abilities, Agent, Environment};

const SHIM: &str = include_str!("../../../../plugin/shims/pi.js");

pub struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        folder_from("PI_CODING_AGENT_DIR", home.join(".pi/agent"))
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        shim_files(target, "extensions", SHIM)
    }

    fn next_step(&self) -> &'static str {
        "Restart it, or type /reload."
    }
}

impl Agent for Pi {
    fn abilities(&self) -> Abilities {
        Abilities { tool_line: false, ..Abilities::ALL }
    }

    fn versions(&self) -> Versions {
        // It brought the event that ends a turn.
        Versions { oldest: Version::new(0, 87, 0), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".pi/agent/auth.json"
    }
}

/// Two extensions for this run, the second of which guards its tools and takes its prompts.
impl Launch for Pi {
    fn variables(&self) -> &'static str {
        "PI_CODING_AGENT_DIR PI_OFFLINE PI_SKIP_VERSION_CHECK PI_TELEMETRY \
    ANTHROPIC_* GEMINI_API_KEY OPENROUTER_API_KEY"
    }

    fn prepare(&self, setup: &Setup, _: &mut Environment) -> Result<Vec<String>, Fault> {
        let rules = json!({
            "folder": text(setup.folder),
            "hidden": setup.hidden.iter().map(|path| text(path)).collect::<Vec<_>>(),
            "edit": setup.profile.edit,
            "run": setup.profile.run,
        });
        let [hooks, own] = setup.write_shims([SHIM, include_str!("../shims/pi.js")], rules)?;
        // `--approve` trusts the folder for this run. It approves no tool.
        Ok(["--approve", "-e", &hooks, "-e", &own].map(String::from).into())
    }
}
