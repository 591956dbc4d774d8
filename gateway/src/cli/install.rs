//! `vox install` and `vox uninstall`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use super::output::{Reply, printable};
use super::question;
use crate::clients::Clients;
use crate::ops::install::leftovers::{self, Leftover, Leftovers};
use crate::ops::install::{self, Outcome};

const SERVICE: &str = "  the service that starts the daemon";
const KEPT: &str = "Yours to keep or delete:";

#[derive(clap::Subcommand)]
pub(super) enum Install {
    /// Set Vox up in the agent hosts on this machine, or bring it up to date
    #[command(name = "install")]
    Add(Hosts),
    /// Take Vox out of the agent hosts
    #[command(name = "uninstall")]
    Remove {
        #[command(flatten)]
        hosts: Hosts,
        /// Also remove what that leaves: settings, keys, models, history and the service
        #[arg(long)]
        purge: bool,
        /// Purge without asking
        #[arg(short, long, requires = "purge")]
        yes: bool,
    },
    /// Install or uninstall with `--host desktop`
    #[command(subcommand)]
    Desktop(Desktop),
}

#[derive(clap::Args)]
pub(super) struct Hosts {
    #[arg(long, value_delimiter = ',', help = hosts_help())]
    host: Vec<String>,
}

#[derive(clap::Subcommand)]
pub(super) enum Desktop {
    /// Give Claude Desktop the `mic` server
    Install {
        /// Where its albums go
        #[arg(short = 'd', long, value_name = "FOLDER")]
        output_dir: Option<PathBuf>,
        /// Its speech provider
        #[arg(long)]
        provider: Option<String>,
    },
    /// Take it out again
    Uninstall,
}

impl Install {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        let desktop = ["desktop".into()];
        Ok(match self {
            Self::Add(Hosts { host }) => {
                installed(&install::install(clients, &host, &BTreeMap::new())?)
            }
            Self::Remove { hosts, purge: true, yes } => purge(clients, &hosts.host, yes).await?,
            Self::Remove { hosts: Hosts { host }, .. } => {
                let outcomes = install::uninstall(clients, &host)?;
                let remains = leftovers::find(clients, &host)?;
                let mut lines = removable("Left, until `vox uninstall --purge`:", &remains);
                lines.extend(listed(KEPT, &remains.kept));
                if outcomes.is_empty() && lines.is_empty() {
                    lines.push("There is nothing to remove.".into());
                }
                uninstalled(&outcomes).and(&remains, &lines)
            }
            Self::Desktop(Desktop::Install { output_dir, provider }) => {
                installed(&install::install(clients, &desktop, &variables(output_dir, provider)?)?)
            }
            Self::Desktop(Desktop::Uninstall) => {
                uninstalled(&install::uninstall(clients, &desktop)?)
            }
        })
    }
}

fn hosts_help() -> String {
    super::one_of(vox_hosts::hosts().map(|host| host.name())) + " [default: all that are present]"
}

async fn purge(clients: &Clients, hosts: &[String], is_agreed: bool) -> Result<Reply, Fault> {
    if hosts.is_empty() {
        leftovers::refuse_while_in_use(clients)?;
    }
    let remains = leftovers::find(clients, hosts)?;
    if !is_agreed && !remains.left.is_empty() {
        let list = printable(&removable("This deletes, for good:", &remains).join("\n"));
        let question = format!("{list}\nClose your agents' sessions first. Go on?");
        if !question::agrees(&question).await? {
            return Err(Reason::Cancelled.because("Nothing was changed. Answer y, or give --yes."));
        }
    }
    let outcomes = install::uninstall(clients, hosts)?;
    // A host that still names the plugin needs it, and a later try needs the receipt.
    if outcomes.iter().any(|outcome| outcome.error.is_some()) {
        return Ok(uninstalled(&outcomes));
    }
    leftovers::purge(clients, &remains).await?;
    let lines = [removable("Deleted:", &remains), listed(KEPT, &remains.kept)].concat();
    let result = json!({ "purged": remains.left, "kept": remains.kept });
    Ok(uninstalled(&outcomes).and(&result, &lines))
}

fn removable(heading: &str, remains: &Leftovers) -> Vec<String> {
    let service = remains.has_service.then(|| SERVICE.into());
    listed(heading, &remains.left).into_iter().chain(service).collect()
}

fn listed(heading: &str, leftovers: &[Leftover]) -> Vec<String> {
    let lines = leftovers.iter().map(|it| format!("  {}: {}", it.path.display(), it.holds));
    leftovers.first().map(|_| heading.into()).into_iter().chain(lines).collect()
}

fn variables(
    output_dir: Option<PathBuf>,
    provider: Option<String>,
) -> Result<BTreeMap<&'static str, String>, Fault> {
    let mut variables = BTreeMap::new();
    if let Some(folder) = output_dir {
        variables.insert("VOX_OUTPUT_DIR", std::path::absolute(folder)?.display().to_string());
    }
    variables.extend(keys::PROVIDER.setting.variable.zip(provider));
    Ok(variables)
}

pub(super) fn installed(outcomes: &[Outcome]) -> Reply {
    let worked = !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.error.is_none());
    reply(outcomes, ("installed", worked), ["already up to date", "installed"])
}

fn uninstalled(outcomes: &[Outcome]) -> Reply {
    let worked = outcomes.iter().all(|outcome| outcome.error.is_none());
    reply(outcomes, ("uninstalled", worked), ["was not installed", "removed"])
}

fn reply(outcomes: &[Outcome], (field, worked): (&str, bool), [same, changed]: [&str; 2]) -> Reply {
    let mut lines = Vec::new();
    for outcome in outcomes {
        let state = match outcome {
            Outcome { error: Some(_), .. } => "failed",
            Outcome { changed: true, .. } => changed,
            _ => same,
        };
        lines.push(format!("{}: {state}.", outcome.title));
        lines.extend(outcome.notes.iter().map(|note| format!("  {note}")));
    }
    if outcomes.is_empty() && !worked {
        let advice = "Install one and run this again, or name it with --host.";
        lines.push(format!("No agent host was found. {advice}"));
    }
    let mut result = json!({ field: worked, "hosts": outcomes });
    let errors: Vec<&str> =
        outcomes.iter().filter_map(|outcome| outcome.error.as_deref()).collect();
    if errors.is_empty() {
        return Reply::new(&result, lines.join("\n"));
    }
    result["reason"] = Reason::InstallFailed.name().into();
    Reply::new(&result, lines.join("\n")).error(errors.join(" "))
}
