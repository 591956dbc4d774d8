//! What starting an agent takes, and typing at it.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use vox_runtime::{Fault, Reason};

use crate::Environment;
use crate::install::HOOK_JS;
use crate::typing::PromptBox;

/// Among a launched agent's files, for [`Launch::order_for`].
pub const ORDERS_FILE: &str = "orders.jsonl";

/// With none of this written, the agent is not launched.
pub trait Launch: Sync {
    /// The variables that hold the user's login to it and its own settings.
    fn variables(&self) -> &'static str {
        ""
    }

    /// Refuses a profile that it cannot honour.
    fn check(&self, _: &Profile) -> Result<(), Fault> {
        Ok(())
    }

    /// Refuses a version that would start, but run none of our plugins. It blocks.
    fn check_program(&self, _: &Path, _: &Environment) -> Result<(), Fault> {
        Ok(())
    }

    /// Gives it its hooks, its permissions and trust in its folder. Returns its arguments.
    fn prepare(&self, _: &Setup, _: &mut Environment) -> Result<Vec<String>, Fault> {
        Err(not_launched())
    }

    /// False if no login to it can be seen, so that its first call is worth waiting for.
    fn shows_login(&self, _: &Environment) -> bool {
        true
    }

    /// What it has stored about a folder, which [`Self::prepare`] may change.
    fn trust_in(&self, _folder: &Path, _: &Environment) -> Option<Value> {
        None
    }

    /// Puts back what [`Self::trust_in`] found.
    fn restore_trust(&self, _folder: &Path, _before: Option<Value>, _: &Environment) {}

    /// `text` as its inbox has to be given it, so that it is not taken for a command.
    fn as_words(&self, text: &str) -> String {
        text.into()
    }

    /// The line that gives it a prompt, if it reads those from [`ORDERS_FILE`].
    fn order_for(&self, _text: &str) -> Option<Value> {
        None
    }

    /// With one, it is typed at only while that is seen at rest, and not whenever no dialog is.
    fn prompt_box(&self) -> Option<PromptBox> {
        None
    }

    /// Without one it is only ever typed at.
    fn has_inbox(&self) -> bool {
        true
    }

    /// Whether its interface is far enough along to show a first prompt.
    fn has_drawn(&self, _screen: &str) -> bool {
        true
    }

    /// `None` if its inbox does everything, so that it is never typed at.
    fn keyboard(&self) -> Option<Keyboard> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub name: String,
    pub description: String,
    /// Changing files in the agent's own folder.
    pub edit: Rule,
    /// Running commands.
    pub run: Rule,
    /// Fetching and searching.
    pub web: Rule,
    pub deny_read: Vec<String>,
}

/// How one agent's prompt box has to be treated.
pub struct Keyboard {
    /// Put before a first character that would make the line a command.
    pub guard: char,
    /// The same, for a slash.
    pub slash_guard: char,
    /// It wraps a longer paste in tags, so one is made in pieces of this many characters.
    pub longest_paste: usize,
    /// It puts an interrupted prompt back in the box.
    pub restores_prompt: bool,
}

/// What an agent is prepared for.
pub struct Setup<'a> {
    pub folder: &'a Path,
    /// A folder for the files that it is given.
    pub files: PathBuf,
    pub inbox: PathBuf,
    pub vox: &'a Path,
    pub profile: &'a Profile,
    /// What it may neither read nor change.
    pub hidden: Vec<PathBuf>,
}

impl Setup<'_> {
    /// Writes a file for the agent, and returns its path.
    pub(crate) fn write(&self, name: &str, content: impl ToString) -> Result<String, Fault> {
        let path = self.files.join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(&self.files))?;
        fs_err::write(&path, content.to_string())?;
        Ok(path.display().to_string())
    }

    pub(crate) fn running_vox(&self, plugin_file: &str) -> String {
        crate::running(&self.vox.to_string_lossy(), plugin_file)
    }

    /// Writes the plugin's shim for an agent and ours beside it, and returns their paths.
    pub(crate) fn write_shims(
        &self,
        [hooks, own]: [&str; 2],
        rules: Value,
    ) -> Result<[String; 2], Fault> {
        self.write_shim_helpers(rules)?;
        Ok([self.write("hooks.js", hooks)?, self.write("launched.js", own)?])
    }

    /// Writes what shims import, with the rules that ours is to keep.
    pub(crate) fn write_shim_helpers(&self, rules: Value) -> Result<(), Fault> {
        let hook = self.running_vox(HOOK_JS).replace("LAUNCHED = false", "LAUNCHED = true");
        self.write("vox/hook.js", hook)?;
        self.write("inbox.js", include_str!("../shims/inbox.js"))?;
        self.write("paths.js", include_str!("../shims/paths.js"))?;
        self.write("package.json", r#"{"type":"module"}"#)?;
        self.write(
            "launch.json",
            serde_json::json!({ "inbox": text(&self.inbox), "rules": rules }),
        )?;
        Ok(())
    }
}

pub(crate) fn not_launched() -> Fault {
    Reason::HostUnsupported.because("Vox cannot launch that agent. Start it yourself.")
}

/// A path as a JSON string.
pub(crate) fn text(path: &Path) -> Value {
    path.to_string_lossy().into()
}
