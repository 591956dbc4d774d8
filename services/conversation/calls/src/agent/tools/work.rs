//! A request that has been checked, and how it is run.

use vox_context::{Part, Reader};
use vox_proto::conversation::ContextEntry;
use vox_runtime::{Fault, Reason};

use super::confirmation::Proposal;
use super::outcome::LONGEST;
use super::search::Search;
use super::{Kind, Setup, sessions};
use crate::agent::repo::Repo;

pub(super) const RECENT_TURNS: usize = 3;

/// Two that are equal are one piece of work.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Work {
    Search(Search),
    Read { session: Option<String>, extent: Extent },
    Note(String),
    Confirmed(Proposal),
    List,
    Interrupt(String),
}

/// Which part of a conversation to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    Recent(usize),
    Digest,
    Search(String),
}

/// What a call was about when a piece of work began.
#[derive(Clone, Default)]
pub(super) struct Target {
    pub(super) session: String,
    pub(super) repo: Option<Repo>,
}

impl Work {
    pub(super) fn has_effect(&self) -> bool {
        matches!(self, Self::Note(_) | Self::Confirmed(_) | Self::Interrupt(_))
    }

    pub(super) async fn run(self, setup: &Setup, target: Target) -> Result<(String, Kind), Fault> {
        let text = match self {
            Self::Note(note) => return Ok(("The note is saved.".into(), Kind::Noted(note))),
            Self::Confirmed(Proposal::Launch(launch)) => {
                let (id, lacks_changes) = launch.start(&setup.context, &setup.variables).await?;
                let (agent, task, words) =
                    (launch.agent, &launch.task, launch.started(lacks_changes));
                let text =
                    format!("The user said yes. {agent} has started, with id {id}, on: {task}");
                let id =
                    if launch.dev_box.is_empty() { id } else { format!("{id}@{}", launch.dev_box) };
                return Ok((text, Kind::Launched { id, words }));
            }
            Self::Confirmed(Proposal::Steer(steer)) => {
                let words = sessions::steer(setup, steer).await?;
                return Ok((format!("The user said yes. {words}"), Kind::Told(words)));
            }
            Self::Confirmed(Proposal::Request { words, .. }) => words,
            Self::Search(search) => {
                let repo = target.repo.ok_or_else(|| {
                    Reason::NotARepo.because("This call is about no folder. Start one in a repo.")
                })?;
                let redactor = setup.redactor.clone();
                tokio::task::spawn_blocking(move || search.run(&repo, &redactor)).await??
            }
            Self::Read { session, extent } => read(setup, target.session, session, extent).await?,
            Self::List => sessions::list(setup, &target.session).await?,
            Self::Interrupt(id) => sessions::interrupt(setup, id).await?.into(),
        };
        Ok((text, Kind::Answered))
    }
}

async fn read(
    setup: &Setup,
    own: String,
    named: Option<String>,
    extent: Extent,
) -> Result<String, Fault> {
    let found = match &named {
        Some(named) if setup.is_the_users || !named.contains('@') => {
            sessions::in_the_inbox(setup, named).await
        }
        _ => None,
    };
    if let Some(agent) = found.as_ref().filter(|agent| agent.on_box.is_some()) {
        return sessions::latest_on_a_box(agent).await;
    }
    let session = found.map(|agent| agent.who()).or(named).unwrap_or_else(|| own.clone());
    if session.is_empty() {
        return Ok("This call is about no agent session, so there is nothing to read.".into());
    }
    let part = match &extent {
        Extent::Recent(turns) => Part::Recent(*turns),
        Extent::Digest => Part::Recent(RECENT_TURNS),
        Extent::Search(query) => Part::Search(query.clone()),
    };
    let excerpt = setup
        .store
        .read(if setup.is_the_users { Reader::User } else { Reader::Session(own) }, &session, part)
        .await?;
    let digest = |bytes: usize| {
        let all = excerpt.digest.join("\n");
        all[all.ceil_char_boundary(all.len().saturating_sub(bytes))..].to_owned()
    };
    let entries = |bytes| latest_as_text(&excerpt.entries, bytes);
    let text = match extent {
        Extent::Recent(_) => entries(LONGEST),
        Extent::Digest => digest(LONGEST),
        Extent::Search(_) => [digest(LONGEST / 3), entries(LONGEST / 2)].join("\n"),
    };
    Ok(Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or("Nothing was found.").into())
}

/// As many of the latest entries as fit in `room` bytes, oldest first.
fn latest_as_text(entries: &[ContextEntry], mut room: usize) -> String {
    let mut told: Vec<String> = Vec::new();
    for mut text in entries.iter().rev().map(vox_proto::context::told) {
        if text.len() >= room {
            text.truncate(text.floor_char_boundary(room));
            told.extend(told.is_empty().then_some(text));
            break;
        }
        room -= text.len() + 1;
        told.push(text);
    }
    told.reverse();
    told.join("\n")
}
