//! Putting Vox in the agent hosts, taking it out again, and seeing how it stands there.

mod bundle;
mod claude;
mod codex;
mod hosts;
mod json;
mod leftovers;
mod piece;
mod receipt;
mod remains;
mod toml;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use vox_runtime::{Fault, Reason};

use self::hosts::{HOSTS, Host, Site};
use self::piece::{Aim, Part, Piece};
use self::receipt::Before;
pub(crate) use self::remains::Leftover;
use super::Vox;
use super::doctor::{Report, Verdict};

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
    fn new(host: &Host, changed: Result<bool, Fault>) -> Self {
        Self {
            host: host.name,
            title: host.title,
            changed: matches!(changed, Ok(true)),
            notes: Vec::new(),
            error: changed.err().map(|fault| fault.to_string()),
        }
    }
}

impl Vox {
    /// With no host `named`, in all that are present. `variables` are for Claude Desktop's server.
    pub(crate) fn install(
        &self,
        named: &[String],
        variables: &BTreeMap<&'static str, String>,
    ) -> Result<Vec<Outcome>, Fault> {
        let install = |(host, site): (&Host, Site)| {
            let site = Site { variables: variables.clone(), ..site };
            let changed = check_version(host).and_then(|()| self.put(&(host.pieces)(&site)));
            let mut outcome = Outcome::new(host, changed);
            let next_step = outcome.changed.then(|| host.next_step.into());
            outcome.notes.extend((host.switched_off)(&site).or(next_step));
            outcome.notes.extend((host.leftovers)(&site));
            outcome
        };
        Ok(self.sites(named)?.into_iter().map(install).collect())
    }

    pub(crate) fn uninstall(&self, named: &[String]) -> Result<Vec<Outcome>, Fault> {
        let uninstall = |(host, site)| Outcome::new(host, self.take_out(host, &site));
        // The last first, so that a folder which two hosts share is empty when its maker's turn comes.
        let mut outcomes: Vec<_> = self.sites(named)?.into_iter().rev().map(uninstall).collect();
        outcomes.reverse();
        Ok(outcomes)
    }

    /// Adds to `report`. It blocks.
    pub(super) fn check_hosts(&self, mut report: Report) -> Report {
        let sites = self.sites(&[]).inspect_err(|fault| report.add(Verdict::Warn, "hosts", fault));
        for (host, site) in sites.unwrap_or_default() {
            if let Err(fault) = check_version(host) {
                // It is no fault of an install that has never been made.
                let is_absent = matches!(standing(&(host.pieces)(&site)), Ok(Standing::Absent));
                report.add(if is_absent { Verdict::Warn } else { Verdict::Fail }, host.name, fault);
                continue;
            }
            let (title, mend) = (host.title, format!("Run `vox install --host {}`.", host.name));
            let (verdict, message) = match standing(&(host.pieces)(&site)) {
                Ok(Standing::Current) => match (host.switched_off)(&site) {
                    Some(advice) => (Verdict::Warn, advice),
                    None => (Verdict::Pass, format!("Vox is installed in {title}.")),
                },
                Ok(Standing::Different) => (
                    Verdict::Warn,
                    format!("{title} has another install of Vox, or part of one. {mend}"),
                ),
                Ok(Standing::Absent) => {
                    (Verdict::Warn, format!("Vox is not installed in {title}. {mend}"))
                }
                Err(fault) => (Verdict::Warn, fault.to_string()),
            };
            report.add(verdict, host.name, message);
            for leftover in (host.leftovers)(&site) {
                report.add(Verdict::Warn, "punt-vox", leftover);
            }
        }
        report
    }

    /// Every file is tried on paper first, so that one that is refused leaves the whole host as it was.
    fn put(&self, pieces: &[Piece]) -> Result<bool, Fault> {
        let (mut due, mut firsts) = (Vec::new(), Vec::new());
        for piece in pieces {
            if piece.would_change(Aim::Install)? {
                due.push(piece);
                if !piece.is_installed()? && !matches!(piece.part, Part::Own(_)) {
                    firsts.push((piece.path.clone(), piece.before()?));
                }
            }
        }
        receipt::update(&self.home, |receipt| receipt.extend(firsts))?;
        due.iter().try_for_each(|piece| piece.change(Aim::Install))?;
        Ok(!due.is_empty())
    }

    fn take_out(&self, host: &Host, site: &Site) -> Result<bool, Fault> {
        let (pieces, receipt) = ((host.pieces)(site), receipt::load(&self.home));
        let unknown = Before::default();
        let mut due = Vec::new();
        // Backwards, so that nothing is left naming a file that has gone. Open sessions still run
        // the files in our own folders.
        for piece in pieces.iter().rev().filter(|piece| !matches!(piece.part, Part::Own(_))) {
            let aim = Aim::Uninstall(receipt.get(&piece.path).unwrap_or(&unknown));
            if piece.would_change(aim)? && piece.was_installed(receipt.contains_key(&piece.path))? {
                due.push((piece, aim));
            }
        }
        if due.is_empty() {
            return Ok(false);
        }
        due.iter().try_for_each(|(piece, aim)| piece.change(*aim))?;
        receipt::update(&self.home, |receipt| {
            receipt.retain(|path, _| !pieces.iter().any(|piece| piece.path == *path))
        })?;
        Ok(true)
    }

    fn sites(&self, named: &[String]) -> Result<Vec<(&'static Host, Site)>, Fault> {
        let no_home = || Reason::InstallFailed.because("There is no home folder. Set HOME.");
        let (home, program) = (std::env::home_dir().ok_or_else(no_home)?, own_path()?);
        let chosen: Vec<&Host> =
            named.iter().map(|name| hosts::named(name)).collect::<Result<_, _>>()?;
        let is_wanted = |host: &&Host| match named {
            [] => {
                (host.folder)(&home).is_dir()
                    || host.program.is_some_and(|name| which::which(name).is_ok())
            }
            _ => chosen.iter().any(|chosen| chosen.name == host.name),
        };
        let site = |host: &Host| Site {
            folder: (host.folder)(&home),
            program: program.clone(),
            vox_home: self.home.root().into(),
            repo: self.store.repo.as_ref().map(|repo| repo.root().into()),
            variables: BTreeMap::new(),
        };
        Ok(HOSTS.iter().filter(is_wanted).map(|host| (host, site(host))).collect())
    }
}

fn check_version(host: &Host) -> Result<(), Fault> {
    let Some(program) = host.program.and_then(|name| which::which(name).ok()) else {
        return Ok(());
    };
    vox_agents::check_version(host.name, crate::command(program).into_std())
}

enum Standing {
    Absent,
    Current,
    Different,
}

fn standing(pieces: &[Piece]) -> Result<Standing, Fault> {
    let (mut is_there, mut differs) = (false, false);
    for piece in pieces {
        is_there |= piece.is_installed()?;
        differs |= piece.would_change(Aim::Install)?;
    }
    Ok(match (is_there, differs) {
        (false, _) => Standing::Absent,
        (true, false) => Standing::Current,
        (true, true) => Standing::Different,
    })
}

/// A link on PATH is preferred to its target, which a package manager moves with each release.
fn own_path() -> Result<String, Fault> {
    let real = std::env::current_exe()?.canonicalize()?;
    let is_this =
        |path: &PathBuf| path.is_absolute() && path.canonicalize().is_ok_and(|found| found == real);
    let linked = which::which("vox").ok().filter(is_this);
    linked.unwrap_or(real).into_os_string().into_string().map_err(|path| {
        Reason::InstallFailed
            .because(format!("No host can name {}, which is not UTF-8. Move it.", path.display()))
    })
}
