//! opencode: two plugins for this run, the second of which sets its permissions and is its inbox.

use std::path::Path;
use std::process::Command;

use serde_json::{Map, Value, json};
use vox_runtime::{Fault, Reason};

use super::{Opencode, SHIM};
use crate::Environment;
use crate::launch::{Launch, Rule, Setup};

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const SHIMS: [&str; 2] = [SHIM, include_str!("../../shims/opencode.js")];

impl Launch for Opencode {
    fn variables(&self) -> &'static str {
        "OPENCODE_CONFIG* OPENCODE_DISABLE_* OPENCODE_API_KEY ANTHROPIC_* GEMINI_API_KEY \
         OPENROUTER_API_KEY npm_config_registry"
    }

    fn check_program(&self, program: &Path, environment: &Environment) -> Result<(), Fault> {
        let mut command = Command::new(program);
        command.env_clear().envs(&environment.0);
        crate::check_version(self, command)
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let theirs = environment.get(CONFIG).unwrap_or("{}");
        let mut config: Map<String, Value> = serde_json::from_str(theirs).map_err(|_| {
            Reason::BadRequest.because(format!("{CONFIG} is not plain JSON. Mend it, or unset it."))
        })?;
        let mut plugins =
            config.get("plugin").and_then(Value::as_array).cloned().unwrap_or_default();
        plugins.extend(setup.write_shims(SHIMS, permissions(setup))?.map(Value::from));
        config.insert("plugin".into(), plugins.into());
        environment.set(CONFIG, Value::from(config));
        Ok(Vec::new())
    }

    /// Until then it ignores being told which session to show.
    fn has_drawn(&self, screen: &str) -> bool {
        screen.contains("Ask anything")
    }
}

/// The last rule that fits decides. Paths are matched from the top of the repo, so each hidden
/// one is known by its last two parts.
fn permissions(setup: &Setup) -> Value {
    let hiding = |otherwise: Rule| {
        let mut rules = json!({ "*": otherwise });
        for path in &setup.hidden {
            let above = path.ancestors().nth(2).unwrap_or(path);
            let tail = path.strip_prefix(above).unwrap_or(path).display();
            rules[format!("*{tail}")] = "deny".into();
            rules[format!("*{tail}/*")] = "deny".into();
        }
        rules
    };
    let outside = hiding(Rule::Ask);
    json!({
        "*": "ask",
        "glob": "allow", "grep": "allow", "list": "allow", "question": "allow", "skill": "allow",
        "task": "allow", "todowrite": "allow", "mic_unmute": "allow", "mic_vibe": "allow",
        "read": hiding(Rule::Allow),
        "edit": hiding(setup.profile.edit),
        "external_directory": outside,
        "bash": setup.profile.run,
        "webfetch": setup.profile.web,
        "websearch": setup.profile.web,
    })
}
