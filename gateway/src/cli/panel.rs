//! `vox panel`.

use serde_json::json;
use vox_runtime::{Fault, Service};

use super::output::{Output, Reply};
use crate::clients::Clients;
use crate::panel::{self, Address, Claim};

#[derive(clap::Args)]
pub(super) struct Panel {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// The port on 127.0.0.1, or 0 for any that is free [default: the last one used, at first 8422]
    #[arg(long)]
    port: Option<u16>,
}

impl Panel {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let folder = std::env::current_dir()?;
        let panel_lock = match Claim::make(&clients.home, self.port, &folder).await? {
            Claim::Ours(panel_lock) => panel_lock,
            Claim::Taken(address, theirs) => {
                let remark = format!("It is already being served, from {}.", theirs.display());
                return Ok(self.offer(clients, &address).remark([remark]));
            }
        };
        // The page itself shows a service that would not start.
        let trouble = clients.need(&Service::ALL).await.err().map(|fault| fault.to_string());
        let offer = self.offer(clients, &panel_lock.address).remark(trouble);
        let warning = "Whoever has this link can use Vox as you. Ctrl-C ends the panel.";
        output.print(&offer.remark([warning.into()]));
        panel::serve(panel_lock, &folder).await.map(|()| Reply::nothing())
    }

    fn offer(&self, clients: &Clients, address: &Address) -> Reply {
        let is_stuck =
            !self.no_open && !panel::open_browser(&clients.home, address).unwrap_or(false);
        let advice = format!(
            "There is no browser to open here. On the machine that has one, run \
             `ssh -L {port}:127.0.0.1:{port} THIS_MACHINE`, and open the link there.",
            port = address.port
        );
        Reply::new(&json!({ "url": address.url() }), address.url())
            .remark(is_stuck.then_some(advice))
    }
}
