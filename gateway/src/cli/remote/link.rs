//! `vox link`.

use std::cell::Cell;

use serde_json::json;
use vox_runtime::Fault;

use crate::cli::output::{Output, Reply, clock, table_or, warn};
use crate::clients::Clients;
use crate::ops::remote::{self, LinkOptions, Links, Outgoing, Target};
use crate::ops::word;

#[derive(clap::Args)]
pub(in crate::cli) struct Link {
    /// As you would give it to ssh
    #[arg(allow_hyphen_values = true)]
    host: Option<String>,
    /// Let it use the microphone too
    #[arg(long, requires = "host")]
    mic: bool,
    /// What to call it here [default: the host's name]
    #[arg(long, requires = "host")]
    name: Option<String>,
    /// Keep the link running in the background, now and after each login
    #[arg(long, requires = "host")]
    service: bool,
    /// Keep trying even if the first connection fails
    #[arg(long, hide = true)]
    patient: bool,
    /// More arguments for ssh
    #[arg(last = true)]
    ssh_args: Vec<String>,
}

impl Link {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let Some(host) = self.host.as_ref().or(self.ssh_args.first()) else {
            let links = remote::links(clients).await;
            let none = "There is no link. Run `vox link HOST` on the machine with the speakers.";
            return Ok(Reply::new(&links, table_or(none, rows(&links))));
        };
        let arguments = self.ssh_args[usize::from(self.host.is_none())..].to_vec();
        let target = Target::new(host, arguments)?;
        let options = LinkOptions { target, name: self.name, mic: self.mic, patient: self.patient };
        if !self.service {
            return stay(clients, &options, output).await;
        }
        let (name, unit) = remote::keep_linked(clients, &options).await?;
        let text = format!(
            "{name} will stay linked, until `vox unlink {name}`. `vox link` shows its state."
        );
        Ok(Reply::new(&json!({ "name": name, "unit": unit }), text))
    }
}

async fn stay(clients: &Clients, options: &LinkOptions, output: Output) -> Result<Reply, Fault> {
    let told_to_end = vox_platform::process::told_to_end(true)?;
    let (has_been_up, on_drop) = (Cell::new(false), WarnOnDrop::default());
    let remark = |words: String| output.print(&Reply::nothing().remark([words]));
    let report = |link: &Outgoing| {
        on_drop.box_left_waiting.set(link.error.as_ref().map(|_| link.host.clone()));
        let name = &link.name;
        match &link.error {
            Some(error) => remark(format!("{error} Reconnecting.")),
            None if has_been_up.replace(true) => remark(format!("{name} is linked again.")),
            None => output
                .print(&Reply::new(link, format!("{name} sounds here now. Ctrl-C ends the link."))),
        };
    };
    tokio::select! {
        why = remote::link(clients, options, &report) => {
            remark(format!("The link has ended: {}.", why?));
        }
        () = told_to_end => {}
    }
    Ok(Reply::nothing())
}

/// Warns when dropped, which is all that Ctrl-C leaves time for.
#[derive(Default)]
struct WarnOnDrop {
    box_left_waiting: Cell<Option<String>>,
}

impl Drop for WarnOnDrop {
    fn drop(&mut self) {
        if let Some(host) = self.box_left_waiting.take() {
            warn(&format!(
                "{host} could not be told. Run `vox unlink` there to give it back its own speakers."
            ));
        }
    }
}

/// A row for each link, as `vox status` has them too.
pub(in crate::cli) fn rows(links: &Links) -> impl Iterator<Item = [String; 2]> {
    let laptop = links.laptop.iter().map(|laptop| {
        let state = if laptop.up { "up" } else { "away" };
        format!("sound goes to {}, as {}: {state}", laptop.host, laptop.name)
    });
    let boxes = links.boxes.iter().map(|link| {
        let state = word(link.state);
        let why = link.error.as_ref().map(|why| format!(". {why}")).unwrap_or_default();
        format!("{} sounds here: {state} since {}{why}", link.name, clock(link.since))
    });
    let speaking = links.speaking.iter().map(|name| format!("{name} is speaking"));
    laptop.chain(boxes).chain(speaking).map(|words| ["link".into(), words]).chain(port_rows(links))
}

pub(in crate::cli) fn port_rows(links: &Links) -> impl Iterator<Item = [String; 2]> {
    links.ports.iter().map(|address| ["port".into(), format!("listening on {address}")])
}
