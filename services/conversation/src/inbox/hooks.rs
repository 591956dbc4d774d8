//! What an agent's event does to the inbox.

use jiff::Timestamp;
use vox_gist::Gist;
use vox_proto::conversation::{
    self as wire, FailureKind, dialog_opened::Ask, handle_event_request::Event as Wire,
};
use vox_proto::synth::Voicing;
use vox_runtime::Reason;
use vox_settings::{Origin, Settings, keys};

use super::{Effect, Hook, Inbox, Now, Task, Unsaved, reminders};
use crate::answering::Script;
use crate::event::Event;
use crate::notice::{Route, Unheard};
use crate::policy::{self, Action, Moment};
use crate::request::Details;
use crate::session::{Session, Sound, Spoken};
use crate::{naming, wording};

const LONGEST_ID: usize = 200;
/// Of the text that is listed and saved, in bytes.
const LONGEST_TEXT: usize = 4000;

impl Inbox {
    pub(super) fn take_hook(&mut self, Hook { request, pid, waits, resumes }: Hook, now: &Now) {
        let Some(wire) = request.event else { return };
        let redactor = &now.settings.redactor;
        let happened = request.event_time.and_then(vox_proto::time::from_timestamp);
        let mut settings = Settings::default();
        settings.add_wire(Origin::Repo, &request.settings);
        settings.add_wire(Origin::Environment, &request.overrides);
        let (most, language) = (
            settings.get(&keys::MAX_CHARS),
            vox_runtime::language_of(&vox_runtime::voicing(&settings)),
        );
        let mut event = Event::read(wire.clone(), most as usize, language.as_deref(), redactor);
        let ends = match event {
            Event::Ended { handing_over } => Some(handing_over),
            _ => None,
        };

        let mut moment = self.moment(happened.unwrap_or(now.time), now);
        let (named, takes_over) =
            (request.session.unwrap_or_default(), event == Event::Started { takes_over: true });
        let known = self.sessions.all.iter().find(|session| session.is_known_by(&named.id));
        let resumed = known.filter(|_| resumes).and_then(|session| {
            session
                .requests
                .iter()
                .find(|it| it.is_dialog() && it.opened == moment.now)
                .map(|it| it.id)
        });
        // If no daemon got as far as saving it, it is news after all.
        if resumes
            && resumed.is_none()
            && known.is_some_and(|session| session.latest_event >= Some(moment.now))
        {
            return;
        }
        let variant = self.sessions.admit(&named, pid, takes_over, now.time, redactor).variant;
        let at = self.sessions.all.iter().position(|it| it.variant == variant).unwrap_or_default();
        let task =
            request.prompt.filter(|_| matches!(event, Event::Prompted { by_machine: false, .. }));
        if matches!(&wire, Wire::Started(it) if it.follows_clear) {
            naming::take_from_cleared(&mut self.sessions.all, at);
        }
        naming::name(&mut self.sessions.all, at, &task.unwrap_or_default().opening);
        let session = &mut self.sessions.all[at];
        session.latest_event = session.latest_event.max(Some(moment.now));
        if let Some(launch) = request.launch {
            session.launch = launch.id.chars().take(LONGEST_ID).collect();
        }
        // Speech comes through a shell or the MCP server, which cannot tell.
        if !matches!(event, Event::Spoke(_) | Event::Unsaid(..)) {
            session.scripted = request.scripted;
        }
        match (&mut event, &wire) {
            (Event::TurnEnded(it), _) => it.takes_context &= session.gives_own_summary(),
            (Event::TurnFailed(why), Wire::TurnFailed(it)) if session.is_generic() => {
                let own = vox_gist::start_of(&it.message, most as usize, redactor);
                *why = own.map_or(why.clone(), |words| format!(" has failed: {words}"));
            }
            _ => {}
        }
        // It would be announced under the name of a repo that it has left. A generic session's
        // name is its own, and need not be given again.
        let is_well_named = session.is_generic() || session.project == named.project;
        let waits = waits.map(|effect| effect.filter(|_| is_well_named));
        let has_hook = waits.is_some();
        let (script, is_wanted) = script_for(&wire, &mut event, waits, now);
        let listen = script.clone().filter(|_| is_wanted && resumed.is_none());
        let (details, whole_text) = details_of(&wire, has_hook, now);
        // Another call of the same tool, within moments, is not the same dialog told twice.
        if let (Event::DialogOpened { key, .. }, None) = (&event, resumed) {
            session.requests.retain(|it| !it.is_closed_by(key) || it.details.text == details.text);
        }
        // Vox cannot tell when an agent's own speech has been heard, so it puts the question itself.
        let has_finished =
            matches!(&event, Event::TurnEnded(it) if !matches!(it.gist, Gist::Question(_)));
        if listen == Some(Script::Reply) && !has_finished {
            session.turn.spoken = Spoken::Nothing;
        }
        self.effects.extend(mind_waiters(&event, session, now));
        session.lacks_relay &= !matches!(&wire, Wire::Started(it) if it.takes_prompts);
        settings.add_wire(Origin::Session, &session.choices);
        session.sound = Sound::of(&settings, redactor);
        moment.request = resumed.unwrap_or(moment.request);
        let actions = if resumed.is_some() {
            Vec::new()
        } else {
            policy::decide(event, &settings, session, moment)
        };
        // Nothing but time would end them.
        let has_reminders = !session.has_left_its_outcome();
        if let Some(opened) = session.requests.iter_mut().find(|it| it.id == moment.request) {
            if resumed.is_none() {
                let (remind_at, is_muted) = (
                    reminders::first(opened, now).filter(|_| has_reminders),
                    opened.details.is_muted,
                );
                opened.details = Details { remind_at, is_muted, ..details };
            }
            self.unsaved.insert(opened.id, Unsaved { whole_text, script, heard: None });
            self.effects.extend(has_hook.then_some(Effect::KeepHook(opened.id)));
        }
        session.handing_over = ends == Some(true);

        let session = session.clone();
        if ends == Some(false) {
            self.sessions.forget(&session);
        }
        let voicing = Voicing { variant: session.variant, ..vox_runtime::voicing(&settings) };
        let route = Route {
            source: session.label(),
            voicing,
            playback: request.playback,
            ..Route::default()
        };
        // A prompt comes well before its notice, and may have brought a new name or mood.
        if matches!(wire, Wire::Started(_) | Wire::Prompted(_))
            && settings.get(&keys::SPEAK)
            && policy::is_audible(&settings)
        {
            self.effects.push(Effect::PrepareOpenings(
                wording::openings(&session.name()),
                route.voicing.clone(),
            ));
        }
        if shows_progress(&wire) {
            self.stop_listening_for(&route.source);
        }
        if session.is_holding() || !self.is_holding() {
            self.held_route = Some(route.clone());
        }
        self.latest.insert(route.source.clone(), (route.clone(), settings));
        let goes_on = matches!(&wire, Wire::TurnEnded(it) if it.takes_context)
            && self.give_steers_to_hook(&route.source, now);
        if !goes_on {
            self.carry_out(actions, &route, moment.now, listen, now);
        }
    }

    pub(super) fn take_death(&mut self, source: &str, now: &Now) {
        self.decide(
            source,
            Event::TurnFailed(wording::failure(FailureKind::Died, "", &now.settings.redactor)),
            now,
        );
        if let Some(session) = self.sessions.labelled(source) {
            (session.has_died, session.host_pid, session.seen) = (true, None, now.time);
        }
    }

    /// For an event that no hook tells of.
    pub(super) fn decide(&mut self, source: &str, event: Event, now: &Now) {
        let moment = self.moment(now.time, now);
        let Some(at) = self.sessions.all.iter().position(|it| it.label() == source) else { return };
        let (route, settings) = self.latest_of(&self.sessions.all[at], now);
        let actions = policy::decide(event, &settings, &mut self.sessions.all[at], moment);
        self.carry_out(actions, &route, now.time, None, now);
    }

    pub(super) fn moment(&mut self, happened: Timestamp, now: &Now) -> Moment {
        let request = self.sessions.latest_request.next(now.time);
        self.sessions.latest_request = request;
        Moment { now: happened, quiet: now.is_quiet(), request }
    }

    /// With `listen`, an answer to the first action's notice is listened for.
    pub(super) fn carry_out(
        &mut self,
        actions: Vec<Action>,
        route: &Route,
        happened: Timestamp,
        mut listen: Option<Script>,
        now: &Now,
    ) {
        for action in actions {
            match (action, listen.take()) {
                (Action::Hush, _) => self.effects.push(Effect::Hush(route.clone())),
                (Action::Announce(notice), _) if self.is_seen(&notice, &route.source, now) => {}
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

/// How a voice could answer, and whether the user wants it to. If so, the dialog is worded for that.
fn script_for(
    wire: &Wire,
    event: &mut Event,
    waits: Option<Option<wire::Effect>>,
    Now { settings, .. }: &Now,
) -> (Option<Script>, bool) {
    match (wire, event, waits) {
        (Wire::DialogOpened(dialog), Event::DialogOpened { want, .. }, Some(effect)) => {
            let (redactor, is_wanted) = (&settings.redactor, settings.get(&keys::ANSWER_BY_VOICE));
            let script = Script::of(dialog, want, effect.as_ref(), redactor);
            if is_wanted {
                let spoken = script.as_ref().and_then(|script| script.want(redactor));
                *want = spoken.unwrap_or_else(|| format!("{want}{}", wording::NEEDS_SCREEN));
            }
            (script, is_wanted)
        }
        (_, Event::TurnEnded(_) | Event::IdleForAWhile, _) => {
            (Some(Script::Reply), settings.get(&keys::HANDS_FREE))
        }
        _ => (None, false),
    }
}

/// Of the request that `wire` would open, with the whole of its text.
fn details_of(wire: &Wire, had_hook: bool, Now { settings, .. }: &Now) -> (Details, String) {
    let redacted = |text: &str| settings.redactor.redact(text).into_owned();
    let mut details = Details { had_hook, ..Details::default() };
    let whole = match wire {
        Wire::DialogOpened(dialog) => {
            details.state_file.clone_from(&dialog.state_file);
            details.options_only = dialog.options_only;
            // What is taken for a secret may hold a second command.
            details.is_partial = dialog.is_partial
                || matches!(dialog.ask, Some(Ask::Permission(_)))
                    && settings.redactor.hides_syntax_in(&dialog.text);
            if let Some(Ask::Questions(asked)) = &dialog.ask {
                let kept = |it: &wire::Question| {
                    (
                        redacted(&it.text),
                        it.options.iter().map(|label| redacted(label)).collect(),
                        it.multiple,
                    )
                };
                details.questions = asked.questions.iter().map(kept).collect();
            }
            redacted(&dialog.text)
        }
        // A user who keeps no context wants no reply on the disk.
        Wire::TurnEnded(turn) if settings.get(&keys::CONTEXT_KEEP) => redacted(turn.reply().trim()),
        _ => String::new(),
    };
    details.is_cut = whole.len() > LONGEST_TEXT;
    details.text = match wire {
        _ if !details.is_cut => return (Details { text: whole, ..details }, String::new()),
        // What a reply asks is at its end.
        Wire::TurnEnded(_) => {
            format!("…{}", &whole[whole.ceil_char_boundary(whole.len() - LONGEST_TEXT)..])
        }
        _ => format!("{}…", &whole[..whole.floor_char_boundary(LONGEST_TEXT)]),
    };
    (details, whole)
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
        vec![Effect::EndWait(session.id.clone(), why)]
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
