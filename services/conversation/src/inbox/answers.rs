//! Acts on an answer, and tells the user what was done.

use vox_proto::conversation::{
    self as wire, AnswerKind, AnswerRequest, Denied, answer_request::Answer as Given,
    await_answer_response::Answer, await_prompts_response::Order,
};
use vox_runtime::{Fault, Reason, Source};

use super::voice::VoicePrompt;
use super::{Effect, Inbox, Now};
use crate::answering::{Outcome, typed_choice};
use crate::event::Event;
use crate::notice::{Notice, Route, Topic};
use crate::request::{Kind, RequestId};
use crate::session::Session;

pub(crate) struct Answered {
    pub(crate) name: String,
    pub(crate) request: Option<wire::Request>,
    pub(crate) awaited: Awaited,
}

/// What has to happen before the agent can be said to have an answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Awaited {
    Nothing,
    /// Its hook or relay has yet to come back to this daemon, so nothing was done. Try again.
    Host,
    /// The launcher has to give this to its agent of this id, now or after its turn.
    Launcher {
        id: String,
        order: Order,
        after: bool,
    },
    /// It is held until the agent can take it.
    Later,
    /// A prompt of the session of this label. One that is at work reads it only at its next step,
    /// so then its host's word is enough.
    Prompt {
        source: String,
        fingerprint: String,
        is_at_work: bool,
    },
    /// The end of the turn of the session of this label.
    Rest(String),
}

impl Inbox {
    pub(super) fn settle(&mut self, prompt: &VoicePrompt, outcome: Outcome, now: &Now) {
        let last_failure = self.listening_failure.take();
        outcome.words().into_iter().for_each(|words| self.acknowledge(prompt, words, now));
        match outcome {
            Outcome::Answered(answer) => self.answer_by_voice(prompt.request, answer, now),
            Outcome::Prompt(text) => {
                let was_sent = self.give_prompt(&prompt.route.source, text, now);
                self.acknowledge(
                    prompt,
                    if was_sent { "Sent." } else { "That could not be sent." },
                    now,
                );
            }
            Outcome::Cancelled
            | Outcome::Doubt
            | Outcome::Later
            | Outcome::NotTheOwner
            | Outcome::Silence => {}
            Outcome::Left => self.listening_failure = last_failure,
            Outcome::Failed(fault) => {
                tracing::warn!(reason = fault.reason().name(), "no answer could be heard: {fault}");
                if last_failure.is_none_or(|last| last.reason() != fault.reason()) {
                    self.acknowledge(prompt, &format!("I cannot listen. {fault}"), now);
                }
                self.listening_failure = Some(fault);
            }
        }
    }

    pub(super) fn answer_by_voice(&mut self, request: RequestId, answer: Answer, now: &Now) {
        tracing::info!(%request, is_allowed = matches!(answer, Answer::Allowed(_)), "a dialog was answered by voice");
        self.effects.push(Effect::Answer(request, answer));
        self.close(request, true, now);
    }

    /// A host says nothing of a denial, and of an approval only when the tool has finished.
    pub(super) fn close(&mut self, id: RequestId, spoke: bool, now: &Now) {
        let found =
            self.sessions.all.iter().find_map(|it| Some((it.label(), it.request(id)?.key.clone())));
        if let Some((source, key)) = found {
            self.prompts.retain(|prompt| prompt.request != id);
            self.decide(&source, Event::DialogClosed { key, spoke }, now);
        }
    }

    /// Only the user approves, so nothing that an agent runs may.
    pub(crate) fn check_is_user(&self, ancestors: &[u32]) -> Result<(), Fault> {
        let is_above =
            |session: &&Session| session.host_pid.is_some_and(|pid| ancestors.contains(&pid));
        self.sessions.all.iter().find(is_above).map_or(Ok(()), |session| {
            let name = session.name();
            Err(Reason::NotTheUser.because(format!("This runs under the agent {name}, and only the user may answer. Use another terminal.")))
        })
    }

    /// Takes an answer from a screen.
    pub(crate) fn answer(&mut self, asked: AnswerRequest, now: &Now) -> Result<Answered, Fault> {
        let given = asked.answer.ok_or_else(|| Reason::BadRequest.because("Give an answer."))?;
        // A reason reaches the agent as the user's own words.
        if !matches!(&given, Given::Deny(it) if it.words.is_empty()) {
            self.check_is_user(&asked.ancestors)?;
        }
        if let Given::Steer(steer) = given {
            return self.steer(&asked.who, steer, now);
        }
        let (session, named) = self.find(&asked.who)?;
        let name = session.name();
        let dialogs = Vec::from_iter(session.requests.iter().filter(|it| it.is_dialog()));
        let dialog = match (named, &dialogs[..], &given) {
            (.., Given::Interrupt(_)) => None,
            (Some(request), ..) if request.is_dialog() => Some(request),
            (_, [], _) => None,
            (None, [only], _) => Some(*only),
            _ => {
                return Err(Reason::AmbiguousName.because(format!(
                    "{name} waits on more than one thing. Give an id from `vox inbox`."
                )));
            }
        };
        let Some(dialog) = dialog else {
            let order = match given {
                Given::Reply(text) if text.trim().is_empty() => {
                    return Err(Reason::BadRequest.because("There is no text to send. Give some."));
                }
                Given::Reply(text) if session.takes_prompts_at_turn_end() => {
                    return self.steer(&asked.who, wire::Steer { text, after_turn: true }, now);
                }
                Given::Reply(text) => Order::Prompt(text),
                Given::Interrupt(it) => Order::Interrupt(it),
                _ => {
                    return Err(Reason::Stale.because(format!(
                        "{name} does not wait for an approval. It may have been answered already."
                    )));
                }
            };
            let (awaited, effect) = send(session, order, false, now)?;
            self.effects.extend(effect);
            return Ok(Answered { name, request: None, awaited });
        };
        let listed = self.to_wire(session, dialog, now);
        let (kind, answer) = match given {
            Given::Approve(it) => (AnswerKind::Approve, Answer::Allowed(it)),
            Given::Deny(it) => {
                let words = now.settings.redactor.redact(it.words.trim()).into_owned();
                (AnswerKind::Deny, Answer::Denied(Denied { words }))
            }
            Given::Reply(text) if dialog.kind == Kind::Choice => {
                let chosen = typed_choice(&listed.questions, &text)?;
                if dialog.details.options_only
                    && chosen.choices.iter().any(|it| it.options.is_empty())
                {
                    return Err(Reason::BadRequest
                        .because("Choose one of its options, by label or number."));
                }
                (AnswerKind::Reply, Answer::Chosen(chosen))
            }
            _ => {
                return Err(Reason::BadRequest.because(format!(
                    "{name} waits for an approval. Run `vox approve` or `vox deny` first."
                )));
            }
        };
        if !listed.answers().any(|it| it == kind) {
            return Err(match dialog.kind {
                Kind::Choice if listed.answers().any(|it| it == AnswerKind::Reply) => {
                    Reason::BadRequest
                        .because(format!("{name} asks for a choice. Answer it with `vox reply`."))
                }
                _ => needs_terminal(&name),
            });
        }
        if !(now.has_hook)(dialog.id) {
            return Ok(Answered { name, request: None, awaited: Awaited::Host });
        }
        let id = dialog.id;
        tracing::info!(source = session.label(), "a dialog was answered from a screen: {kind:?}");
        self.effects.push(Effect::Answer(id, answer));
        self.close(id, false, now);
        Ok(Answered { name, request: Some(listed), awaited: Awaited::Nothing })
    }

    /// Not in the session's name, as the event that follows an answer would hush it.
    fn acknowledge(&mut self, prompt: &VoicePrompt, words: &str, now: &Now) {
        let source = Source { session: String::new(), ..Source::from_label(&prompt.route.source) };
        let route = Route {
            source: source.label(),
            written: String::new(),
            has_opening: false,
            ..prompt.route.clone()
        };
        let (serial, notice) =
            (self.next_serial(), Notice { topic: Topic::Need, words: Some(words.into()) });
        self.effects.push(Effect::Say { serial, notice, happened: now.time, route });
    }
}

/// What is left to do for a prompt or an interruption.
pub(super) fn send(
    session: &Session,
    order: Order,
    after: bool,
    now: &Now,
) -> Result<(Awaited, Option<Effect>), Fault> {
    let (source, is_at_work) = (session.label(), session.is_at_work());
    let awaited = match &order {
        _ if session.has_died => {
            return Err(Reason::AgentEnded.because(format!("{} has ended.", session.name())));
        }
        _ if !session.launch.is_empty() => {
            return Ok((Awaited::Launcher { id: session.launch.clone(), order, after }, None));
        }
        _ if !(now.takes_prompts)(session) && now.is_starting => return Ok((Awaited::Host, None)),
        _ if !(now.takes_prompts)(session) => return Err(needs_terminal(&session.name())),
        Order::Prompt(text) => {
            let fingerprint = vox_proto::prompt::fingerprint(text);
            Awaited::Prompt { source: source.clone(), fingerprint, is_at_work }
        }
        Order::Interrupt(_) if is_at_work => Awaited::Rest(source.clone()),
        Order::Interrupt(_) => return Ok((Awaited::Nothing, None)),
    };
    Ok((awaited, Some(Effect::Order(source, order))))
}

fn needs_terminal(name: &str) -> Fault {
    Reason::NeedsTerminal
        .because(format!("{name} cannot take that from here. `vox jump` goes to its terminal."))
}
