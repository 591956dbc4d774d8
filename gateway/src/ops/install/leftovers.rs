//! What an uninstall leaves behind, and removing that too.

use std::path::{Path, PathBuf};

use serde::Serialize;
use vox_platform::lock;
use vox_platform::socket::short_path;
use vox_runtime::{Fault, Reason};

use crate::daemon::units;
use crate::workspace::Workspace;

/// `VOX_HOME` may name a folder that holds other things, so only these go.
const IN_THE_HOME: &str = "cache calls config.toml context elevenlabs-agent.json hello.wav \
    history.jsonl hosts hosts.toml keys.env logs models phone.json profiles.toml programs \
    pronunciations.txt recordings run scratch spoken.jsonl tls tokens.json voiceprint.json";
const AGENTS_WORK: &str = "sessions";

#[derive(Serialize)]
pub(crate) struct Leftover {
    pub(crate) path: PathBuf,
    pub(crate) holds: &'static str,
}

#[derive(Default, Serialize)]
pub(crate) struct Leftovers {
    /// What a purge removes.
    pub(crate) left: Vec<Leftover>,
    /// What is the user's own work, or may be shared. Vox never removes it.
    pub(crate) kept: Vec<Leftover>,
    #[serde(skip)]
    pub(crate) has_service: bool,
}

/// With hosts `named`, only theirs: the others still need the rest.
pub(crate) fn find(workspace: &Workspace, named: &[String]) -> Result<Leftovers, Fault> {
    let there = |path: PathBuf, holds| {
        let has_content = path.read_dir().is_ok_and(|mut inside| inside.next().is_some());
        has_content.then_some(Leftover { path, holds })
    };
    let (root, is_all) = (workspace.home.root(), named.is_empty());
    let targets = super::targets(workspace, named)?;
    let folders = targets.iter().flat_map(|(host, target)| host.own_folders(target));
    let mut left: Vec<Leftover> = (folders.filter(|it| !(is_all && it.starts_with(root))))
        .filter_map(|folder| there(folder, "the plugin, which open sessions still run"))
        .collect();
    if !is_all {
        return Ok(Leftovers { left, ..Leftovers::default() });
    }
    left.extend(there(
        root.into(),
        "settings, keys, models, history, recordings, and the plugin that open sessions run",
    ));
    let models = Some(workspace.home.models()).filter(|it| *it != root.join("models"));
    let kept = [
        there(root.join(AGENTS_WORK), "launched agents' work"),
        models.and_then(|it| there(it.into(), "models")),
        there(workspace.home.music_folder(), "albums"),
    ];
    let kept = kept.into_iter().flatten().collect();
    Ok(Leftovers { left, kept, has_service: units::are_installed(&workspace.home) })
}

/// What runs apart from the daemon has its files in the home too.
pub(crate) fn refuse_while_in_use(workspace: &Workspace) -> Result<(), Fault> {
    if lock::held(&workspace.home.run_file("panel.lock")).is_some() {
        return Err(Reason::InUse.because("`vox panel` is running. End it first."));
    }
    let links = workspace.home.run_file("links").read_dir().into_iter().flatten().flatten();
    if links.into_iter().any(|link| lock::held(&link.path()).is_some()) {
        return Err(Reason::InUse.because("A link is running. Run `vox unlink` first."));
    }
    let launches = workspace.home.run_file("launches").read_dir().into_iter().flatten().flatten();
    let mut terminals = launches.map(|launch| short_path(&launch.path().join("tmux")));
    if terminals.any(|socket| vox_platform::socket::is_listening(&socket)) {
        return Err(Reason::InUse
            .because("Agents that Vox launched are running. Run `vox sessions stop` first."));
    }
    Ok(())
}

pub(crate) async fn purge(workspace: &Workspace, remains: &Leftovers) -> Result<(), Fault> {
    for Leftover { path, .. } in &remains.left {
        if path != workspace.home.root() {
            remove(path)?;
            continue;
        }
        if remains.has_service {
            units::uninstall(&workspace.home).await?;
        }
        crate::daemon::stop(&workspace.home).await?;
        let ours = IN_THE_HOME.split_whitespace().map(|name| path.join(name));
        let is_kept = |it: &PathBuf| remains.kept.iter().any(|kept| kept.path.starts_with(it));
        ours.filter(|it| !is_kept(it)).try_for_each(|it| remove(&it))?;
        // Each goes only if it is empty.
        let _ = [path.join(AGENTS_WORK), path.clone()].map(std::fs::remove_dir);
    }
    Ok(())
}

/// A link goes, and what it leads to stays.
fn remove(path: &Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs_err::remove_dir_all(path),
        Ok(_) => fs_err::remove_file(path),
        Err(_) => Ok(()),
    }
}
