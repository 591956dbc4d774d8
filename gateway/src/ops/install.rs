//! Putting Vox in the agent hosts, taking it out again, and seeing how it stands there.

pub(crate) mod leftovers;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use vox_hosts::install::receipt::{self, Before};
use vox_hosts::install::{Direction, Host, HostFile, Part, Target};
use vox_runtime::{Fault, Reason};

use super::report::Report;
use crate::workspace::Workspace;

/// What became of one host.
#[derive(Serialize)]
pub(crate) struct Outcome {
    host: &'static str,
    #[serde(skip)]
    pub(crate) title: &'static str,
    pub(crate) changed: bool,
    /// What is left for the user to do.
    pub(crate) notes: Vec<String>,
    pub(crate) error: Option<String>,
}

impl Outcome {
    fn new(host: &dyn Host, changed: Result<bool, Fault>) -> Self {
        Self {
            host: host.name(),
            title: host.title(),
            changed: matches!(changed, Ok(true)),
            notes: Vec::new(),
            error: changed.err().map(|fault| fault.to_string()),
        }
    }
}

/// With no host `named`, in all that are present. `variables` are for Claude Desktop's server.
pub(crate) fn install(
    workspace: &Workspace,
    named: &[String],
    variables: &BTreeMap<&'static str, String>,
) -> Result<Vec<Outcome>, Fault> {
    let install = |(host, target): (&dyn Host, Target)| {
        let target = Target { variables: variables.clone(), ..target };
        let changed = check_version(host).and_then(|()| put(workspace, &host.files(&target)));
        let mut outcome = Outcome::new(host, changed);
        let next_step = outcome.changed.then(|| host.next_step().into());
        outcome.notes.extend(host.switched_off(&target).or(next_step));
        outcome.notes.extend(host.leftovers(&target));
        outcome
    };
    Ok(targets(workspace, named)?.into_iter().map(install).collect())
}

pub(crate) fn uninstall(workspace: &Workspace, named: &[String]) -> Result<Vec<Outcome>, Fault> {
    let uninstall = |(host, target)| Outcome::new(host, take_out(workspace, host, &target));
    // The last first, so that a folder which two hosts share is empty when its maker's turn comes.
    let mut outcomes: Vec<_> =
        targets(workspace, named)?.into_iter().rev().map(uninstall).collect();
    outcomes.reverse();
    Ok(outcomes)
}

/// Adds to `report`. It blocks.
pub(super) fn check_hosts(workspace: &Workspace, mut report: Report) -> Report {
    let targets = targets(workspace, &[]).inspect_err(|fault| report.warn("hosts", fault));
    for (host, target) in targets.unwrap_or_default() {
        if let Err(fault) = check_version(host) {
            // It is no fault of an install that has never been made.
            match installed(&host.files(&target)) {
                Ok(Installed::Absent) => report.warn(host.name(), fault),
                _ => report.fail(host.name(), fault),
            }
            continue;
        }
        let (name, title) = (host.name(), host.title());
        let mend = format!("Run `vox install --host {name}`.");
        match installed(&host.files(&target)) {
            Ok(Installed::Current) => match host.switched_off(&target) {
                Some(advice) => report.warn(name, advice),
                None => report.pass(name, format!("Vox is installed in {title}.")),
            },
            Ok(Installed::Different) => report
                .warn(name, format!("{title} has another install of Vox, or part of one. {mend}")),
            Ok(Installed::Absent) => {
                report.warn(name, format!("Vox is not installed in {title}. {mend}"))
            }
            Err(fault) => report.warn(name, fault),
        }
        for leftover in host.leftovers(&target) {
            report.warn("punt-vox", leftover);
        }
    }
    report
}

/// Every file is checked first, so that one that is refused leaves the whole host as it was.
fn put(workspace: &Workspace, files: &[HostFile]) -> Result<bool, Fault> {
    let (mut due, mut firsts) = (Vec::new(), Vec::new());
    for file in files {
        if file.would_change(Direction::Install)? {
            due.push(file);
            if !file.is_installed()? && !matches!(file.part, Part::Own(_)) {
                firsts.push((file.path.clone(), file.before()?));
            }
        }
    }
    // A host may write there before any hook has run.
    workspace.home.folder("run")?;
    receipt::update(&workspace.home, |receipt| receipt.extend(firsts))?;
    due.iter().try_for_each(|file| file.change(Direction::Install))?;
    Ok(!due.is_empty())
}

fn take_out(workspace: &Workspace, host: &dyn Host, target: &Target) -> Result<bool, Fault> {
    let (files, receipt) = (host.files(target), receipt::load(&workspace.home));
    host.remove_unread_files(&target.vox_home);
    let unknown = Before::default();
    let mut due = Vec::new();
    // Backwards, so that nothing is left naming a file that has gone. Open sessions still run
    // the files in our own folders.
    for file in files.iter().rev().filter(|file| !matches!(file.part, Part::Own(_))) {
        let aim = Direction::Uninstall(receipt.get(&file.path).unwrap_or(&unknown));
        if file.would_change(aim)? && file.was_installed(receipt.contains_key(&file.path))? {
            due.push((file, aim));
        }
    }
    if due.is_empty() {
        return Ok(false);
    }
    due.iter().try_for_each(|(file, aim)| file.change(*aim))?;
    receipt::update(&workspace.home, |receipt| {
        receipt.retain(|path, _| !files.iter().any(|file| file.path == *path))
    })?;
    Ok(true)
}

fn targets(
    workspace: &Workspace,
    named: &[String],
) -> Result<Vec<(&'static dyn Host, Target)>, Fault> {
    let no_home = || Reason::InstallFailed.because("There is no home folder. Set HOME.");
    let (home, program) = (std::env::home_dir().ok_or_else(no_home)?, own_path()?);
    let chosen: Vec<&dyn Host> =
        named.iter().map(|name| host_named(name)).collect::<Result<_, _>>()?;
    let is_wanted = |host: &&dyn Host| match named {
        [] => host.folder(&home).is_dir() || program_of(*host).is_some(),
        _ => chosen.iter().any(|chosen| chosen.name() == host.name()),
    };
    let target = |host: &dyn Host| Target {
        folder: host.folder(&home),
        program: program.clone(),
        vox_home: workspace.home.root().into(),
        repo: workspace.repo().map(|repo| repo.root().into()),
        variables: BTreeMap::new(),
    };
    Ok(vox_hosts::hosts().filter(is_wanted).map(|host| (host, target(host))).collect())
}

fn host_named(name: &str) -> Result<&'static dyn Host, Fault> {
    vox_hosts::hosts().find(|host| host.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = Vec::from_iter(vox_hosts::hosts().map(Host::name)).join(", ");
        Reason::UnknownHost.because(format!("There is no host {name:?}. Choose from {names}."))
    })
}

fn program_of(host: &dyn Host) -> Option<(&'static dyn vox_hosts::Agent, PathBuf)> {
    Some((vox_hosts::agent(host.name())?, which::which(host.name()).ok()?))
}

fn check_version(host: &dyn Host) -> Result<(), Fault> {
    let Some((agent, program)) = program_of(host) else { return Ok(()) };
    vox_hosts::check_version(agent, crate::command(program).into_std())
}

enum Installed {
    Absent,
    Current,
    Different,
}

fn installed(files: &[HostFile]) -> Result<Installed, Fault> {
    let (mut is_there, mut differs) = (false, false);
    for file in files {
        is_there |= file.is_installed()?;
        differs |= file.would_change(Direction::Install)?;
    }
    Ok(match (is_there, differs) {
        (false, _) => Installed::Absent,
        (true, false) => Installed::Current,
        (true, true) => Installed::Different,
    })
}

fn own_path() -> Result<String, Fault> {
    crate::lasting::program(&std::env::current_exe()?)?.into_os_string().into_string().map_err(
        |path| {
            Reason::InstallFailed.because(format!(
                "No host can name {}, which is not UTF-8. Move it.",
                path.display()
            ))
        },
    )
}
