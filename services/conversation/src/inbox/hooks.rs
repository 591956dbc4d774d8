//! What an agent's event does to the inbox.

use jiff::Timestamp;
use vox_proto::conversation::{self as wire, DialogOpened, handle_event_request::Event as Wire};
use vox_proto::synth::Voicing;
use vox_runtime::Reason;
use vox_settings::{Origin, Settings, keys};

use super::{Effect, Hook, Inbox, Now, Task};
use crate::answering::Script;
use crate::event::Event;
use crate::gist::Gist;
use crate::notice::{Route, Unheard};
use crate::policy::{self, Action, Moment};
use crate::session::{Session, Sound, Spoken};
use crate::wording;

impl Inbox {
    pub(super) fn take_hook(&mut self, Hook { request, pid, waits }: Hook, now: &Now) {
        let Some(wire) = request.event else { return };
        let redactor = &now.settings.redactor;
        let happened = request.event_time.and_then(vox_proto::time::from_timestamp);
        let mut settings = Settings::default();
        settings.add_wire(Origin::Repo, &request.settings);
        settings.add_wire(Origin::Environment, &request.overrides);
        let mut event =
            Event::read(wire.clone(), settings.get(&keys::MAX_CHARS) as usize, redactor);
        let ends = match event {
            Event::Ended { handing_over } => Some(handing_over),
            _ => None,
        };

        let moment = self.moment(happened.unwrap_or(now.time), now);
        let (named, takes_over) =
            (request.session.unwrap_or_default(), event == Event::Started { takes_over: true });
        let session = self.sessions.admit(&named, pid, takes_over, now.time, redactor);
        // Speech comes through a shell or the MCP server, which cannot tell.
        if !matches!(event, Event::Spoke(_) | Event::Unsaid(..)) {
            session.scripted = request.scripted;
        }
        // It would be announced under the name of a repo that it has left.
        let waits = waits.map(|effect| effect.filter(|_| session.project == named.project));
        let script = script_for(&wire, &mut event, waits, now);
        // Vox cannot tell when an agent's own speech has been heard, so it puts the question itself.
        if script == Some(Script::Reply) {
            session.turn.spoken = Spoken::Nothing;
        }
        self.effects.extend(mind_waiters(&event, session, now));
        settings.add_wire(Origin::Session, &session.choices);
        session.sound = Sound::of(&settings, redactor);
        let actions = policy::decide(event, &settings, session, moment);
        session.handing_over = ends == Some(true);

        let session = session.clone();
        if ends == Some(false) {
            self.sessions.forget(&session);
        }
        let voicing = Voicing { variant: session.variant, ..vox_runtime::voicing(&settings) };
        let route =
            Route { source: session.label(), voicing, playback: request.playback, is_old: false };
        if shows_progress(&wire) {
            self.stop_listening_for(&route.source);
        }
        if session.is_holding() || !self.is_holding() {
            self.held_route = Some(route.clone());
        }
        self.carry_out(actions, &route, moment.now, script.map(|it| (it, settings)), now);
    }

    pub(super) fn moment(&mut self, happened: Timestamp, now: &Now) -> Moment {
        let request = self.sessions.latest_request.next(now.time);
        self.sessions.latest_request = request;
        Moment { now: happened, quiet: now.quiet_until.is_some(), request }
    }

    /// With `listen`, an answer to the first action's notice is listened for.
    pub(super) fn carry_out(
        &mut self,
        actions: Vec<Action>,
        route: &Route,
        happened: Timestamp,
        mut listen: Option<(Script, Settings)>,
        now: &Now,
    ) {
        for action in actions {
            match (action, listen.take()) {
                (Action::Hush, _) => self.effects.push(Effect::Hush(route.clone())),
                (Action::Announce(notice), listen) => {
                    self.announce(notice, route, happened, listen, now);
                }
                (Action::StandBy(notice, utterance), _) => {
                    let serial = self.next_serial();
                    // A notice that is still to be heard matters as much, and there is room for one.
                    let Some(session) = self.sessions.labelled(&route.source) else { continue };
                    session.unheard.get_or_insert(Unheard::new(notice, happened, serial));
                    self.effects
                        .push(Effect::Start(serial, Task::Follow(utterance, route.clone())));
                }
                (Action::AskForSummary(phrase), _) => {
                    self.effects.push(Effect::TellAgent(phrase.into()))
                }
                (Action::Nudge, _) => {
                    tracing::info!(source = route.source, "[vibe-trace] nudge sent");
                    self.effects.push(Effect::TellAgent(wording::NUDGE.into()));
                }
            }
        }
    }
}

/// What to listen for, if anything. It words a dialog for that, or says that it needs the keyboard.
fn script_for(
    wire: &Wire,
    event: &mut Event,
    waits: Option<Option<wire::Effect>>,
    Now { settings, .. }: &Now,
) -> Option<Script> {
    match (wire, event, waits) {
        (
            Wire::DialogOpened(DialogOpened { ask, .. }),
            Event::DialogOpened { want, .. },
            Some(effect),
        ) if settings.get(&keys::ANSWER_BY_VOICE) => {
            let redactor = &settings.redactor;
            let script = ask.as_ref().and_then(|ask| Script::of(ask, effect.as_ref(), redactor));
            let spoken = script.as_ref().and_then(|script| script.want(redactor));
            *want = spoken.unwrap_or_else(|| format!("{want}{}", wording::KEYBOARD));
            script
        }
        (_, Event::TurnEnded(ending), _) if !matches!(ending.gist, Gist::Question(_)) => None,
        (_, Event::TurnEnded(_) | Event::IdleForAWhile, _) => {
            settings.get(&keys::HANDS_FREE).then_some(Script::Reply)
        }
        _ => None,
    }
}

/// Whether the event shows that the session's own agent is no longer held up by a dialog.
fn shows_progress(event: &Wire) -> bool {
    match event {
        Wire::DialogClosed(closed) => !closed.by_subagent,
        Wire::Prompted(_) | Wire::TurnEnded(_) => true,
        _ => false,
    }
}

/// Ends a wait for a reply that the event has made stale, and tells an agent how to wait for one.
fn mind_waiters(event: &Event, session: &mut Session, now: &Now) -> Vec<Effect> {
    let stale = |why: &str| {
        let why = Reason::Stale.because(format!("{why}, so no spoken reply is wanted."));
        vec![Effect::Reply(session.id.clone(), Err(why))]
    };
    match event {
        Event::Prompted { by_machine: false, takes_context } => {
            let mut effects = stale("A prompt has been typed");
            if session.lacks_relay && *takes_context && now.settings.get(&keys::HANDS_FREE) {
                session.lacks_relay = false;
                effects.extend(wording::how_to_wait(&session.id).map(Effect::TellAgent));
            }
            effects
        }
        Event::Ended { .. } => stale("The session has ended"),
        Event::Started { .. } => {
            session.lacks_relay |=
                vox_hosts::agent(&session.host).is_some_and(|host| !host.takes_replies());
            Vec::new()
        }
        _ => Vec::new(),
    }
}
