//! The agent programs, behind one trait.

mod claude;
mod codex;
mod opencode;
mod pi;

use std::path::{Path, PathBuf};

use serde_json::Value;
use vox_agents::Environment;
use vox_runtime::{Fault, Reason};

use crate::keyboard::Keyboard;
use crate::profile::Profile;

pub(crate) static ALL: [&dyn Agent; 4] =
    [&claude::Claude, &codex::Codex, &opencode::Opencode, &pi::Pi];

pub(crate) trait Agent: Sync {
    /// Its program's name, and ours for it.
    fn name(&self) -> &'static str;

    /// The variables that hold the user's login to it and its own settings.
    fn variables(&self) -> &'static str;

    /// Refuses a profile that it cannot honour.
    fn check(&self, _: &Profile) -> Result<(), Fault> {
        Ok(())
    }

    /// Refuses a version that would start, but run none of our plugins. It blocks.
    fn check_program(&self, _: &Path, _: &Environment) -> Result<(), Fault> {
        Ok(())
    }

    /// Gives it its hooks, its permissions and trust in its folder. Returns its arguments.
    fn prepare(&self, site: &Site, environment: &mut Environment) -> Result<Vec<String>, Fault>;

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

pub(crate) fn named(typed: &str) -> Result<&'static dyn Agent, Fault> {
    let found = ALL.iter().find(|agent| agent.name().eq_ignore_ascii_case(typed.trim()));
    found.copied().ok_or_else(|| {
        let hint = vox_settings::did_you_mean(typed, ALL.iter().map(|agent| agent.name()));
        Reason::UnknownAgent.because(format!("There is no agent {typed:?}. {hint}"))
    })
}

/// What an agent is prepared for.
pub(crate) struct Site<'a> {
    pub(crate) folder: &'a Path,
    /// A folder for the files that it is given.
    pub(crate) kit: PathBuf,
    pub(crate) inbox: PathBuf,
    pub(crate) vox: &'a Path,
    pub(crate) profile: &'a Profile,
    /// What it may neither read nor change.
    pub(crate) hidden: Vec<PathBuf>,
}

impl Site<'_> {
    /// Writes a file of the kit, and returns its path.
    fn write(&self, name: &str, content: impl ToString) -> Result<String, Fault> {
        let path = self.kit.join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(&self.kit))?;
        fs_err::write(&path, content.to_string())?;
        Ok(path.display().to_string())
    }

    fn running_vox(&self, plugin_file: &str) -> String {
        vox_agents::running(&self.vox.to_string_lossy(), plugin_file)
    }

    /// Writes the plugin's shim for an agent and ours beside it, and returns their paths.
    fn write_shims(&self, [hooks, own]: [&str; 2], rules: Value) -> Result<[String; 2], Fault> {
        let hook = self
            .running_vox(include_str!("../../../plugin/shims/vox/hook.js"))
            .replace("LAUNCHED = false", "LAUNCHED = true");
        self.write("vox/hook.js", hook)?;
        self.write("inbox.js", include_str!("../shims/inbox.js"))?;
        self.write("package.json", r#"{"type":"module"}"#)?;
        self.write("site.json", serde_json::json!({ "inbox": text(&self.inbox), "rules": rules }))?;
        Ok([self.write("hooks.js", hooks)?, self.write("launched.js", own)?])
    }
}

/// A path as a JSON string.
fn text(path: &Path) -> Value {
    path.to_string_lossy().into()
}
