//! opencode: two plugins for this run, the second of which sets its permissions and is its inbox.

use std::process::Command;

use serde_json::{Map, Value, json};
use vox_runtime::{Fault, Reason};

use super::{Opencode, SECOND_FOLDER, SECOND_SHIM, SHIM};
use crate::Environment;
use crate::launch::{Launch, Rule, Setup, text};

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const TERMINAL_CONFIG: &str = "OPENCODE_CLI_CONFIG_CONTENT";
const SHIMS: [&str; 2] = [SHIM, include_str!("../../shims/opencode.js")];
const SECOND_PROFILE: [(&str, &str); 2] = [
    ("server.js", include_str!("../../shims/opencode2/server.js")),
    ("tui.js", include_str!("../../shims/opencode2/tui.js")),
];

impl Launch for Opencode {
    fn variables(&self) -> &'static str {
        "OPENCODE_CONFIG* OPENCODE_DISABLE_* OPENCODE_API_KEY ANTHROPIC_* GEMINI_API_KEY \
         OPENROUTER_API_KEY npm_config_registry"
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let mut command = Command::new(environment.find("opencode")?);
        command.env_clear().envs(&environment.0);
        if crate::version::served(self, command)?.is_some_and(|version| version.major >= 2) {
            return prepare_second(setup, environment);
        }
        add_plugins(environment, "plugin", setup.write_shims(SHIMS, permissions(setup))?)?;
        Ok(Vec::new())
    }

    /// Until then it ignores being told which session to show.
    fn has_drawn(&self, screen: &str) -> bool {
        screen.contains("Ask anything")
    }
}

fn prepare_second(setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
    let (profile, hidden) =
        (setup.profile, Value::from_iter(setup.hidden.iter().map(|it| text(it))));
    setup.write_shim_helpers(json!({
        "folder": text(setup.folder), "hidden": hidden,
        "edit": profile.edit, "run": profile.run, "web": profile.web,
    }))?;
    let write = |folder: &str, files: &[(&str, &str)]| {
        for (name, content) in files {
            setup.write(&format!("{folder}/{name}"), content)?;
        }
        Ok::<_, Fault>(setup.files.join(folder).display().to_string())
    };
    let plugins = [write(SECOND_FOLDER, &SECOND_SHIM)?, write("profile", &SECOND_PROFILE)?];
    add_plugins(environment, "plugins", plugins)?;
    // The user's own terminal may be set to approve whatever is asked.
    environment.set(TERMINAL_CONFIG, json!({ "session": { "permissions": "prompt" } }));
    // The shared server would have none of this, and would outlive the launch.
    Ok(vec!["--standalone".into()])
}

fn add_plugins(environment: &mut Environment, key: &str, ours: [String; 2]) -> Result<(), Fault> {
    let theirs = environment.get(CONFIG).unwrap_or("{}");
    let mut config: Map<String, Value> = serde_json::from_str(theirs).map_err(|_| {
        Reason::BadRequest.because(format!("{CONFIG} is not plain JSON. Mend it, or unset it."))
    })?;
    let mut plugins = config.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
    plugins.extend(ours.map(Value::from));
    config.insert(key.into(), plugins.into());
    environment.set(CONFIG, Value::from(config));
    Ok(())
}

/// For version 1. The last rule that fits decides. Paths are matched from the top of the repo, so each hidden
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
