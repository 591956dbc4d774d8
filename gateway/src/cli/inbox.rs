//! `vox inbox`, `approve`, `deny`, `reply`, `jump`, `next` and `rename`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::json;
use vox_proto::conversation::{Allowed, Denied, answer_request::Answer};
use vox_runtime::{Fault, Reason};

use super::output::{Output, Reply, clock};
use crate::clients::Clients;
use crate::ops::inbox::boxes::Listed;
use crate::ops::inbox::{self, Answered, Request, visible};

/// Of a request's text in the list. A finished turn gets fewer.
const SHOWN_LINES: usize = 20;
const SHOWN_LINES_OF_A_REPLY: usize = 4;
const NAMES_IN_THE_LINE: usize = 3;
const RETRY_DELAY: Duration = Duration::from_millis(250);

#[derive(clap::Subcommand)]
pub(super) enum Inbox {
    /// List what agents wait on: needs first, oldest first
    #[command(name = "inbox")]
    List {
        /// Show only this request, or this session's, whole
        who: Option<String>,
        /// Show it again whenever it changes
        #[arg(long, conflicts_with = "who")]
        watch: bool,
    },
    /// Allow one permission request, or accept a plan
    Approve {
        /// A request's id, or a session's name or its start
        #[arg(required = true)]
        who: Vec<String>,
    },
    /// Refuse a permission request or a plan
    Deny {
        /// A request's id, or a session's name or its start
        who: String,
        /// Why, for the agent
        #[arg(allow_hyphen_values = true)]
        reason: Option<String>,
    },
    /// Answer a choice by label or number, or give a session its next prompt
    Reply {
        /// A request's id, or a session's name or its start
        who: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Go to a session's pane
    Jump {
        /// [default: the one that has waited longest]
        who: Vec<String>,
    },
    /// Hear the need that has waited longest, and answer it by voice
    Next,
    /// Give a session another name
    Rename { who: String, name: String },
}

impl Inbox {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let answer = async |who, answer, done| {
            Ok(receipt(&inbox::answer(clients, who, answer).await?, done))
        };
        match self {
            Self::List { watch: true, .. } => watch(clients, output).await,
            Self::List { who: Some(who), .. } => Ok(listing(
                Listed { requests: inbox::list(clients, who).await?, problems: Vec::new() },
                true,
            )),
            Self::List { who: None, .. } => {
                let local = inbox::list(clients, String::new()).await?;
                Ok(listing(inbox::with_boxes(clients, local).await, false))
            }
            Self::Approve { who } => {
                answer(who.join(" "), Answer::Approve(Allowed {}), "Approved").await
            }
            Self::Deny { who, reason } => {
                answer(who, Answer::Deny(Denied { words: reason.unwrap_or_default() }), "Denied")
                    .await
            }
            Self::Reply { who, text } => answer(who, Answer::Reply(text), "Answered").await,
            Self::Jump { who } => {
                let jumped = inbox::jump(clients, who.join(" ")).await?;
                Ok(Reply::new(&jumped, jumped.note.clone().unwrap_or_default()))
            }
            Self::Next => {
                let asked = inbox::ask(clients, String::new()).await?;
                let text =
                    asked.as_ref().map_or("No agent needs you.".into(), |it| entry(it, false));
                Ok(Reply::new(&json!({ "request": asked }), text))
            }
            Self::Rename { who, name } if name.trim().is_empty() => {
                Err(Reason::BadName.because(format!("Give {who} a name.")))
            }
            Self::Rename { who, name } => {
                let name = inbox::find(clients, who, name).await?.name;
                Ok(Reply::new(&json!({ "name": name }), format!("It is now {name}.")))
            }
        }
    }
}

/// `done` says what became of a dialog.
pub(super) fn receipt(answered: &Answered, done: &str) -> Reply {
    let Answered { receipt, name, request } = answered;
    let text = match (request, receipt.as_str()) {
        (Some(request), _) => format!("{done}, for {name}:\n{}", quoted(request, false)),
        (_, "delivered") => format!("{name} has it."),
        (_, "queued") => format!("Queued. {name} is at work, and has not read it yet."),
        _ => format!(
            "Sent, but {name} has not said that it has it. Look at its terminal before you send it again."
        ),
    };
    Reply::new(answered, text)
}

fn listing(Listed { requests, problems }: Listed, is_whole: bool) -> Reply {
    let entries = Vec::from_iter(requests.iter().map(|request| entry(request, is_whole)));
    let text = if entries.is_empty() { "Nothing is waiting.".into() } else { entries.join("\n\n") };
    let remark = (!problems.is_empty()).then(|| problems.join("\n"));
    Reply::new(&json!({ "requests": requests, "problems": problems }), text).remark(remark)
}

fn entry(request: &Request, is_whole: bool) -> String {
    let (Request { id, kind, host, answers, time, .. }, name) = (request, request.full_name());
    let (since, answers) = (time.map(clock).unwrap_or_default(), answers.join(", "));
    format!(
        "{id}  {name} ({host})  {kind} since {since}  [{answers}]\n{}",
        quoted(request, is_whole)
    )
    .replacen("  []\n", "\n", 1)
}

/// Each line is behind a bar, so that none can pass for another request's heading.
fn quoted(request: &Request, is_whole: bool) -> String {
    let lines = Vec::from_iter(request.text.split('\n'));
    let shown = match request.kind.as_str() {
        _ if is_whole => &lines[..],
        "done" => &lines[..lines.len().min(SHOWN_LINES_OF_A_REPLY)],
        "question" => &lines[lines.len().saturating_sub(SHOWN_LINES)..],
        _ => &lines[..lines.len().min(SHOWN_LINES)],
    };
    let is_cut = !is_whole && (request.is_cut || shown.len() < lines.len());
    let cut = is_cut.then(|| format!("  [cut: `vox inbox {}` shows it whole]", request.id));
    Vec::from_iter(shown.iter().map(|line| format!("  │ {}", visible(line))).chain(cut)).join("\n")
}

async fn watch(clients: &Clients, output: Output) -> Result<Reply, Fault> {
    let mut lists = inbox::watch(clients).await?.boxed();
    let mut boxes = inbox::boxes::changes(&clients.home);
    // The first list is ready before any news of the boxes.
    let mut lists = stream::iter(lists.next().await).chain(lists).boxed();
    let (mut local, mut shown) = (Vec::new(), None);
    loop {
        tokio::select! {
            biased;
            list = lists.next() => match list {
                Some(Ok(list)) => local = list,
                // The daemon may be restarting, or the user may have stopped it.
                _ => {
                    tokio::time::sleep(RETRY_DELAY).await;
                    if let Ok(again) = inbox::watch(&clients.clone().passive()).await {
                        lists = again.boxed();
                    }
                }
            },
            _ = boxes.next() => {}
        }
        let all = inbox::with_boxes(clients, local.clone()).await;
        let now = Some(json!([all.requests, all.problems]));
        if std::mem::replace(&mut shown, now.clone()) != now {
            if !output.json {
                write!(
                    io::stdout(),
                    "{}",
                    if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "\n" }
                )?;
            }
            output.print(&listing(all, false));
        }
    }
}

/// For a status bar. It starts nothing, and is empty while no agent needs its user.
pub(super) async fn line(clients: Clients) -> Reply {
    let clients = clients.passive();
    let local = inbox::list(&clients, String::new()).await.unwrap_or_default();
    let requests = inbox::with_boxes(&clients, local).await.requests;
    let mut names = Vec::new();
    for request in requests.iter().filter(|request| request.is_need()) {
        // tmux would read a `#` as the start of a format.
        let name = request.full_name().replace('#', "♯");
        names.extend((!names.contains(&name)).then_some(name));
    }
    let (count, more) = (names.len(), if names.len() > NAMES_IN_THE_LINE { "…" } else { "" });
    names.truncate(NAMES_IN_THE_LINE);
    let line = if count == 0 {
        String::new()
    } else {
        format!("{count} waiting: {}{more}", names.join(", "))
    };
    Reply::new(&json!({ "waiting": count, "line": line }), line)
}
