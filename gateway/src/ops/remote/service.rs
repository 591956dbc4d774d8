//! A link that the user's service manager keeps running.

use std::env;
use std::path::PathBuf;

use vox_platform::manager::{Manager, Unit};
use vox_runtime::{Fault, Home};

use super::link::{LinkOptions, probe};
use crate::lasting;
use crate::workspace::Workspace;

const PREFIX: &str = "vox-link-";

/// Tries the host first, as nobody is watching when a service fails. Returns the unit's file.
pub(crate) async fn keep_linked(
    workspace: &Workspace,
    options: &LinkOptions,
) -> Result<(String, PathBuf), Fault> {
    let name = options.name()?;
    Manager::HERE.check().await?;
    probe(&options.target).await?;
    super::end_link(workspace, &name).await?;
    let has_lasting_agent =
        env::var("SSH_AUTH_SOCK").is_ok_and(|path| lasting::is_ssh_agent(&path));
    let vox = lasting::program(&env::current_exe()?)?;
    let unit = Unit::new(&unit_name(&name), &format!("Vox link to {name}"), &vox)?
        .arguments(["link", "--patient", "--name", &name])?
        .arguments(options.mic.then_some("--mic"))?
        .arguments([&options.target.host, "--"])?
        .arguments(&options.target.arguments)?
        .paths(workspace.home.variables())?
        .environment(|name| name == "PATH" || (name == "SSH_AUTH_SOCK" && has_lasting_agent))?;
    Ok((name, Manager::HERE.install(&unit).await?))
}

/// Another home's link of that name is left alone.
pub(super) async fn remove(home: &Home, name: &str) -> Result<(), Fault> {
    let unit = unit_name(name);
    if Manager::HERE.serves(&unit, home.root()) {
        Manager::HERE.remove(&unit).await?;
    }
    Ok(())
}

/// The names of this home's links that are installed, running or not.
pub(super) fn installed(home: &Home) -> Vec<String> {
    let sample = Manager::HERE.file(PREFIX);
    let files = sample.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    files
        .filter_map(|file| {
            Some(file.path().file_stem()?.to_str()?.split_once(PREFIX)?.1.to_owned())
        })
        .filter(|name| Manager::HERE.serves(&unit_name(name), home.root()))
        .collect()
}

fn unit_name(name: &str) -> String {
    format!("{PREFIX}{name}")
}
