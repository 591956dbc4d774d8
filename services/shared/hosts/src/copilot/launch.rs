//! Copilot: a plugin for this run, whose extension tells its events, guards its tools and takes its prompts.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};
use vox_settings::{Repo, file};

use super::{Copilot, FEATURE, HOME, USUAL_FOLDER, server, shim};
use crate::Environment;
use crate::launch::{Launch, Rule, Setup, text};

const PLUGIN: &str = "vox-launch";
const FEATURES: &str = "COPILOT_CLI_ENABLED_FEATURE_FLAGS";

impl Launch for Copilot {
    /// Not `COPILOT_ALLOW_ALL`, and not `GH_TOKEN`, which would let the agent's commands act on GitHub.
    fn variables(&self) -> &'static str {
        "COPILOT_HOME COPILOT_GITHUB_TOKEN COPILOT_GH_HOST GH_HOST COPILOT_MODEL COPILOT_PROVIDER_* \
         COPILOT_OFFLINE COPILOT_AUTO_UPDATE DBUS_SESSION_BUS_ADDRESS"
    }

    fn check_program(&self, program: &Path, environment: &Environment) -> Result<(), Fault> {
        let mut command = std::process::Command::new(program);
        command.env_clear().envs(&environment.0);
        crate::check_version(self, command)
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let profile = setup.profile;
        let rules = json!({
            "folder": text(setup.folder),
            "hidden": Value::from_iter(setup.hidden.iter().map(|path| text(path))),
            "edit": profile.edit, "run": profile.run, "web": profile.web,
        });
        setup.write_shims([&shim(), include_str!("../../shims/copilot.js")], rules)?;
        setup.write("plugin/plugin.json", json!({ "name": PLUGIN }))?;
        setup.write("plugin/extensions/vox/extension.mjs", r#"import "../../../launched.js";"#)?;
        for grant in grants(setup.folder, environment) {
            grant.set(true)?;
        }
        let theirs = environment.get(FEATURES).into_iter();
        environment.set(FEATURES, Vec::from_iter(theirs.chain([FEATURE])).join(","));

        let servers = json!({ "mcpServers": { "mic": server(&setup.vox.to_string_lossy()) } });
        let mut arguments = vec![
            format!("--plugin-dir={}", setup.files.join("plugin").display()),
            format!("--additional-mcp-config={servers}"),
            // The user's usual mode may be autopilot, which asks nobody.
            "--mode=interactive".into(),
        ];
        // These hold even if the extension should die.
        let kinds = [(profile.edit, "write"), (profile.run, "shell"), (profile.web, "url")];
        let denied = kinds.into_iter().filter(|(rule, _)| *rule == Rule::Deny);
        arguments.extend(denied.map(|(_, kind)| format!("--deny-tool={kind}")));
        Ok(arguments)
    }

    /// Its login is usually in a keychain.
    fn shows_login(&self, environment: &Environment) -> bool {
        let names = ["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL"];
        names.iter().any(|name| environment.get(name).is_some())
    }

    fn trust_in(&self, folder: &Path, environment: &Environment) -> Option<Value> {
        Some(grants(folder, environment).iter().map(Grant::is_given).collect())
    }

    fn restore_trust(&self, folder: &Path, before: Option<Value>, environment: &Environment) {
        let before = before.unwrap_or_default();
        for (at, grant) in grants(folder, environment).iter().enumerate() {
            if before[at] == false
                && let Err(fault) = grant.set(false)
            {
                tracing::warn!("the trust that a failed launch gave was not taken back: {fault}");
            }
        }
    }
}

/// An item in a list of one of Copilot's own files, without which it stops at a dialog.
struct Grant {
    file: PathBuf,
    /// The keys that lead to the list.
    within: Vec<String>,
    item: Value,
}

/// Trust in the folder, and leave for the launcher's extension, which Copilot keeps by repo.
fn grants(folder: &Path, environment: &Environment) -> [Grant; 2] {
    let home = environment.get(HOME).map_or(environment.user_home().join(USUAL_FOLDER), Into::into);
    let repo = Repo::find(folder);
    let location = repo.as_ref().map_or(folder, Repo::main_folder).display().to_string();
    let extension = format!("plugin:{PLUGIN}:vox");
    [
        Grant {
            file: home.join("config.json"),
            within: vec!["trustedFolders".into()],
            item: text(folder),
        },
        Grant {
            file: home.join("permissions-config.json"),
            within: vec!["locations".into(), location, "tool_approvals".into()],
            item: json!({ "kind": "extension-permission-access", "extensionName": extension }),
        },
    ]
}

impl Grant {
    fn is_given(&self) -> bool {
        let text = file::read(&self.file).ok().flatten().unwrap_or_default();
        // A file that cannot be read is not changed either.
        self.changed(&text, true).is_none_or(|changed| changed == text)
    }

    fn set(&self, is_given: bool) -> Result<(), Fault> {
        let damaged = || {
            let file = self.file.display();
            Reason::Storage.because(format!("{file} is damaged. Run `copilot` by hand to mend it."))
        };
        let change = |text: &str| self.changed(text, is_given).ok_or_else(damaged);
        file::update(&self.file, file::PRIVATE, change).map(drop)
    }

    /// Copilot writes these files itself, with some lines of comment at the top.
    fn changed(&self, text: &str, is_given: bool) -> Option<String> {
        let comments = text.split_inclusive('\n').take_while(|line| line.starts_with("//"));
        let (heading, body) = text.split_at(comments.map(str::len).sum());
        let mut root = if body.trim().is_empty() {
            json!({})
        } else {
            crate::read_json(body.as_bytes()).ok()?
        };
        let (last, outer) = self.within.split_last()?;
        let holder = outer.iter().try_fold(&mut root, |at, key| {
            Some(at.as_object_mut()?.entry(key).or_insert(json!({})))
        })?;
        let list = holder.as_object_mut()?.entry(last).or_insert(json!([])).as_array_mut()?;
        match (list.contains(&self.item), is_given) {
            (false, true) => list.push(self.item.clone()),
            (true, false) => list.retain(|item| *item != self.item),
            _ => return Some(text.into()),
        }
        Some(format!("{heading}{root:#}\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_trust_that_a_launch_gave_is_taken_back() {
        let (home, mut environment) = (tempfile::tempdir().unwrap(), Environment::default());
        environment.set(HOME, home.path().display());
        let config = home.path().join("config.json");
        let theirs =
            format!("// Managed.\n{:#}\n", json!({ "user": "u", "trustedFolders": ["/old"] }));
        fs_err::write(&config, &theirs).unwrap();
        for folder in ["/old", "/new"].map(Path::new) {
            let before = Copilot.trust_in(folder, &environment);
            grants(folder, &environment).iter().for_each(|grant| grant.set(true).unwrap());
            assert_eq!(Copilot.trust_in(folder, &environment), Some(json!([true, true])));
            Copilot.restore_trust(folder, before.clone(), &environment);
            assert_eq!(Copilot.trust_in(folder, &environment), before);
            assert_eq!(fs_err::read_to_string(&config).unwrap(), theirs);
        }

        fs_err::write(&config, "{\"user").unwrap();
        let [trust, _] = grants(Path::new("/new"), &environment);
        assert_eq!(trust.set(true).unwrap_err().reason(), Reason::Storage);
        assert_eq!(fs_err::read_to_string(&config).unwrap(), "{\"user");
    }
}
