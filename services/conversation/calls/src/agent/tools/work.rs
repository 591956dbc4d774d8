//! A request that has been checked, and how it is run.

use vox_context::{Part, Reader};
use vox_proto::conversation::ContextEntry;
use vox_runtime::{Fault, Reason};

use super::confirmation::Launch;
use super::outcome::{LONGEST, Pending};
use super::search::Search;
use super::{Kind, Outcome, Setup, sessions};
use crate::agent::repo::Repo;

pub(super) const RECENT_TURNS: usize = 3;

/// Two that are equal are one piece of work.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Work {
    Search(Search),
    Read {
        session: Option<String>,
        extent: Extent,
    },
    Note(String),
    /// It is confirmed.
    Launch(Launch),
    List,
    Steer {
        agent: Addressee,
        text: String,
    },
}

/// Whom a steer is for. A launch that has ended equals the id that it gave.
#[derive(Clone, Debug)]
pub(super) enum Addressee {
    Id(String),
    Launched(Pending),
}

impl Addressee {
    /// `None` until its launch has succeeded.
    fn id(&self) -> Option<&str> {
        match self {
            Self::Id(id) => Some(id),
            Self::Launched(launch) => launched_id(launch.peek()?),
        }
    }
}

impl PartialEq for Addressee {
    fn eq(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Launched(one), Self::Launched(other)) if one.ptr_eq(other))
            || self.id().is_some_and(|id| other.id() == Some(id))
    }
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
        matches!(self, Self::Note(_) | Self::Launch(_) | Self::Steer { .. })
    }

    pub(super) async fn run(self, setup: &Setup, target: Target) -> Result<(String, Kind), Fault> {
        let text = match self {
            Self::Note(note) => return Ok(("The note is saved.".into(), Kind::Noted(note))),
            Self::Launch(launch) => {
                let (agent, task) = (launch.agent, launch.task.clone());
                let id = sessions::launch(setup, launch).await?;
                let text =
                    format!("The user said yes. {agent} has started, with id {id}, on: {task}");
                return Ok((text, Kind::Launched { id, agent: agent.into() }));
            }
            Self::Search(search) => {
                let repo = target.repo.ok_or_else(|| {
                    Reason::NotARepo.because("This call is about no folder. Start one in a repo.")
                })?;
                let redactor = setup.redactor.clone();
                tokio::task::spawn_blocking(move || search.run(&repo, &redactor)).await??
            }
            Self::Read { session, extent } => read(setup, target.session, session, extent).await?,
            Self::List => sessions::list(setup, &target.session).await?,
            Self::Steer { agent, text } => {
                let id = match agent {
                    Addressee::Id(id) => id,
                    Addressee::Launched(launch) => {
                        launched_id(&launch.await).ok_or_else(none_launched)?.into()
                    }
                };
                sessions::steer(setup, id, text).await?.into()
            }
        };
        Ok((text, Kind::Answered))
    }
}

pub(super) fn none_launched() -> Fault {
    Reason::BadRequest.because("This call has launched no agent. Give an id from list_sessions.")
}

fn launched_id(outcome: &Outcome) -> Option<&str> {
    if let Kind::Launched { id, .. } = &outcome.kind { Some(id) } else { None }
}

async fn read(
    setup: &Setup,
    own: String,
    named: Option<String>,
    extent: Extent,
) -> Result<String, Fault> {
    let session = named.unwrap_or_else(|| own.clone());
    if session.is_empty() {
        return Ok("This call is about no agent session, so there is nothing to read.".into());
    }
    let part = match &extent {
        Extent::Recent(turns) => Part::Recent(*turns),
        Extent::Digest => Part::Recent(RECENT_TURNS),
        Extent::Search(query) => Part::Search(query.clone()),
    };
    let excerpt = setup.store.read(Reader::Session(own), &session, part).await?;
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
