//! An event with its text already read: what the policy decides on.

use vox_gist::Gist;
use vox_proto::conversation::{
    Activity, NotificationKind, dialog_opened::Ask, handle_event_request::Event as Wire,
};
use vox_redact::Redactor;

use crate::request::Kind;
use crate::session::{LONGEST_UNSAID, Spoken};
use crate::wording;

const LONGEST_KEY: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Started {
        takes_over: bool,
    },
    Ended {
        handing_over: bool,
    },
    Prompted {
        by_machine: bool,
        takes_context: bool,
    },
    Interrupted,
    TurnEnded(Ending),
    /// Its words follow the session's name.
    TurnFailed(String),
    /// `want` follows the project's name, as in " wants to push the branch."
    DialogOpened {
        kind: Kind,
        key: String,
        want: String,
    },
    DialogClosed {
        key: String,
        spoke: bool,
    },
    /// The host says that something waits for the user, which another event may have said already.
    Attention {
        want: String,
    },
    /// The host says that the agent has been idle for a while.
    IdleForAWhile,
    Spoke(Spoken),
    /// The agent has put this question in its own words, in an utterance that has not ended.
    IsAsking {
        question: String,
        utterance: String,
    },
    /// The agent would have spoken these words, but for a snooze or the quiet hours.
    Unsaid(Spoken, Option<String>),
    Activity(Activity),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    pub(crate) gist: Gist,
    pub(crate) has_bad_news: bool,
    pub(crate) continued: bool,
    pub(crate) subagents_at_work: bool,
    pub(crate) takes_context: bool,
}

impl Event {
    /// The words that come out are speakable, free of secrets and short, whatever went in.
    pub(crate) fn read(
        wire: Wire,
        max_chars: usize,
        language: Option<&str>,
        redactor: &Redactor,
    ) -> Self {
        let short = |key: String| key.chars().take(LONGEST_KEY).collect();
        match wire {
            Wire::Started(started) => Self::Started { takes_over: started.takes_over },
            Wire::Ended(ended) => Self::Ended { handing_over: ended.handing_over },
            Wire::Prompted(prompt) => Self::Prompted {
                by_machine: prompt.by_machine,
                takes_context: prompt.takes_context,
            },
            Wire::Interrupted(_) => Self::Interrupted,
            Wire::TurnEnded(turn) => {
                let gist =
                    Gist::of_in(&turn.reply.unwrap_or_default(), language, max_chars, redactor);
                Self::TurnEnded(Ending {
                    has_bad_news: matches!(&gist, Gist::Summary(it) if vox_gist::is_bad_news(it, redactor)),
                    gist,
                    continued: turn.continued,
                    subagents_at_work: turn.subagents > 0,
                    takes_context: turn.takes_context,
                })
            }
            Wire::TurnFailed(failed) => {
                Self::TurnFailed(wording::failure(failed.kind(), &failed.message, redactor))
            }
            Wire::DialogOpened(dialog) => Self::DialogOpened {
                kind: match dialog.ask {
                    Some(Ask::Questions(_)) => Kind::Choice,
                    Some(Ask::Plan(_)) => Kind::Plan,
                    Some(Ask::Permission(_)) | None => Kind::Permission,
                },
                key: short(dialog.key),
                want: match dialog.ask {
                    Some(Ask::Permission(permission)) => {
                        wording::permission(&permission, max_chars, redactor)
                    }
                    Some(Ask::Questions(asked)) => {
                        wording::questions(&asked.questions, max_chars, redactor)
                    }
                    Some(Ask::Plan(_)) => wording::plan(&dialog.text, redactor),
                    None => wording::WAITING.into(),
                },
            },
            Wire::DialogClosed(dialog) => {
                Self::DialogClosed { key: short(dialog.key), spoke: dialog.spoke }
            }
            Wire::Notified(note) => match note.kind() {
                NotificationKind::Idle => Self::IdleForAWhile,
                NotificationKind::Permission => {
                    Self::Attention { want: wording::PERMISSION.into() }
                }
                NotificationKind::Unspecified => Self::Attention {
                    want: vox_gist::start_of(&note.message, max_chars, redactor)
                        .map_or(wording::WAITING.into(), |words| format!(": {words}")),
                },
            },
            Wire::Spoke(spoke) => {
                let (spoken, question) =
                    match Gist::of_in(&spoke.text, language, max_chars, redactor) {
                        Gist::Question(question) => (Spoken::Question, Some(question)),
                        _ => (Spoken::Statement, None),
                    };
                if !spoke.held {
                    let utterance = spoke.utterance_id;
                    let is_open = (1..=LONGEST_KEY).contains(&utterance.len());
                    return (question.filter(|_| is_open)).map_or(
                        Self::Spoke(spoken),
                        |question| Self::IsAsking { question, utterance },
                    );
                }
                // A question that did not fit is still to be asked.
                let words = vox_gist::start_of(&spoke.text, LONGEST_UNSAID, redactor);
                let is_asked = question
                    .zip(words.as_ref())
                    .is_some_and(|(it, all)| all.contains(it.rsplit(". ").next().unwrap_or(&it)));
                Self::Unsaid(if is_asked { spoken } else { Spoken::Statement }, words)
            }
            Wire::Activity(activity) => Self::Activity(activity.try_into().unwrap_or_default()),
        }
    }
}
