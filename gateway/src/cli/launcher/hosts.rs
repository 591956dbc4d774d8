//! `vox sessions hosts`.

use std::io::{self, BufRead, IsTerminal, Read};

use serde_json::json;
use vox_runtime::Fault;

use crate::cli::output::{Reply, table_or};
use crate::clients::Clients;
use crate::ops::launcher::hosts::{self, DevBox};

const LONGEST_TOKEN: u64 = 4096;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Hosts {
    /// Show each and how it is reached
    List,
    /// Register one, which is reached through ssh unless --url is given
    Add {
        name: String,
        /// What ssh calls it [default: the host in --url, or NAME]
        #[arg(long, value_name = "HOST")]
        ssh: Option<String>,
        /// Its `voxd --listen`, as https://HOST:PORT; the token from `vox pair --scope launch` is read from stdin
        #[arg(long)]
        url: Option<String>,
        /// Options for ssh
        #[arg(last = true, value_name = "SSH_ARGS")]
        options: Vec<String>,
    },
    /// Forget one; its agents go on running
    Remove { name: String },
}

impl Hosts {
    pub(super) async fn run(self, clients: &Clients) -> Result<Reply, Fault> {
        Ok(match self {
            Self::List => {
                let hosts = DevBox::all(&clients.home)?;
                let way =
                    |it: &DevBox| it.url.clone().unwrap_or(format!("ssh {}", it.ssh.join(" ")));
                let rows = hosts.iter().map(|it| [it.name.clone(), way(it)]);
                let text =
                    table_or("There are none. Add one with `vox sessions hosts add NAME`.", rows);
                Reply::new(&json!({ "hosts": hosts }), text)
            }
            Self::Add { name, ssh, url, options } => {
                let tls = match url {
                    Some(url) => Some((url, tokio::task::spawn_blocking(read_token).await??)),
                    None => None,
                };
                let host = hosts::add(clients, name, ssh, options, tls).await?;
                Reply::new(&host, format!("`vox launch --host {}` now works.", host.name))
            }
            Self::Remove { name } => {
                hosts::remove(clients, &name)?;
                let text = format!("{name} is forgotten. `vox tokens` there can revoke its token.");
                Reply::new(&json!({ "removed": name }), text)
            }
        })
    }
}

fn read_token() -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password("The token from `vox pair --scope launch`: ");
    }
    io::stdin().lock().take(LONGEST_TOKEN).lines().next().unwrap_or(Ok(String::new()))
}
