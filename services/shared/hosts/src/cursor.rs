//! Cursor, both the editor and its command line. It is written from Cursor's documentation.

mod hooks;
mod install;

use std::path::{Path, PathBuf};

use semver::Version;
use vox_runtime::Fault;

use crate::install::{Host, HostFile, Target};
use crate::launch::{Launch, Profile, not_launched};
use crate::version::Versions;
use crate::{Abilities, Agent, Dialogs, NextPrompt};

pub(crate) struct Cursor;

impl Host for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        home.join(".cursor")
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        install::files(target)
    }

    fn next_step(&self) -> &'static str {
        "Restart it. It tells no hook when it waits for an approval, so that is not announced."
    }
}

impl Agent for Cursor {
    fn abilities(&self) -> Abilities {
        Abilities {
            permissions: Dialogs::Untold,
            choices: Dialogs::Untold,
            next_prompt: NextPrompt::AtTurnEnd,
            interrupting: false,
            // Its chats share one `mic` server, which cannot tell whose summary it has spoken.
            own_summary: false,
            nudge: false,
            tool_line: false,
            launching: false,
            ..Abilities::ALL
        }
    }

    fn versions(&self) -> Versions {
        // It brought the events of sessions and of tools.
        Versions { oldest: Version::new(2, 4, 0), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".config/cursor/auth.json"
    }
}

impl Launch for Cursor {
    fn check(&self, _: &Profile) -> Result<(), Fault> {
        Err(not_launched())
    }
}
