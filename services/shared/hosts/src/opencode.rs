//! opencode, whose events come through a shim. One install holds a shim for each of versions 1 and 2.

mod answers;
mod hooks;
mod launch;
mod second;

use std::path::{Path, PathBuf};

use semver::Version;

use crate::install::{Host, HostFile, Part, Target, config_folder, shim_files};
use crate::version::Versions;
use crate::{Abilities, Agent};

const SHIM: &str = include_str!("../../../../plugin/shims/opencode.js");
/// Version 2's plugin, with a part for its server and one for each terminal. Version 1 looks in no folder.
const SECOND_SHIM: [(&str, &str); 4] = [
    ("terminals.js", include_str!("../../../../plugin/shims/opencode2/terminals.js")),
    ("sessions.js", include_str!("../../../../plugin/shims/opencode2/sessions.js")),
    ("server.js", include_str!("../../../../plugin/shims/opencode2/server.js")),
    ("tui.js", include_str!("../../../../plugin/shims/opencode2/tui.js")),
];
const SECOND_FOLDER: &str = "vox-2";

pub(crate) struct Opencode;

impl Host for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        config_folder(home).join("opencode")
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        let second = SECOND_SHIM.map(|(name, text)| HostFile {
            path: target.folder.join("plugins").join(SECOND_FOLDER).join(name),
            part: Part::Marked(text.into()),
        });
        shim_files(target, "plugins", SHIM).into_iter().chain(second).collect()
    }

    fn next_step(&self) -> &'static str {
        "Restart it."
    }
}

impl Agent for Opencode {
    fn abilities(&self) -> Abilities {
        Abilities { own_summary: false, tool_line: false, ..Abilities::ALL }
    }

    fn versions(&self) -> Versions {
        // It takes a plugin in the form that version 2 can load too.
        Versions { oldest: Version::new(1, 3, 6), end: Some(3) }
    }

    fn login_file(&self) -> &'static str {
        ".local/share/opencode/auth.json"
    }

    fn program_folder(&self) -> Option<&'static str> {
        Some(".opencode/bin")
    }
}
