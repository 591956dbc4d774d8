//! Each notice until it is heard. It outlives a quiet, a lost speaker and this process.

use jiff::Timestamp;
use vox_proto::playback::Delivery;
use vox_proto::synth::Utterance;
use vox_runtime::{Fault, Reason, Source};

use super::voice::{Stage, VoicePrompt};
use super::{Effect, Inbox, Now, Progress, Task};
use crate::answering::Script;
use crate::notice::{Notice, Route, Serial, Speakers, Topic, Unheard};
use crate::request::Kind;
use crate::session::Session;
use crate::{quiet, wording};

impl Inbox {
    pub(super) fn announce(
        &mut self,
        notice: Notice,
        route: &Route,
        happened: Timestamp,
        listen: Option<Script>,
        now: &Now,
    ) {
        if listen.is_none() && self.leaves_to_prompt(&notice, &route.source) {
            return;
        }
        let (serial, is_asking) = (self.next_serial(), self.is_asking());
        let Some(session) = self.sessions.labelled(&route.source) else {
            // The farewell of one that has ended.
            let say = Effect::Say { serial, notice, happened, route: route.clone() };
            return self.effects.extend((!is_asking).then_some(say));
        };
        if notice.topic != Topic::Chatter {
            // With no serial, it is sent once the question that is being asked is over.
            let serial = (!is_asking).then_some(serial);
            (session.held, session.unheard) =
                (None, Some(Unheard { notice: notice.clone(), at: happened, serial, misses: 0 }));
        }
        let mut route = route.clone();
        if let Some(words) = &notice.words {
            route.written = as_written(session, words).unwrap_or_default().into();
            route.has_opening =
                wording::openings(&session.name()).iter().any(|it| words.starts_with(it));
        }
        let latest = session.requests.last();
        let asked =
            listen.filter(|_| notice.words.is_some()).zip(latest).filter(|(script, request)| {
                match script {
                    Script::Reply => matches!(request.kind, Kind::Question | Kind::Done),
                    _ => request.is_dialog(),
                }
            });
        let mut notice = notice;
        if let Some((script, request)) = asked.map(|(script, request)| (script, request.id)) {
            let is_optional = notice.topic == Topic::Done;
            notice.words.iter_mut().for_each(|words| words.push_str(script.cue()));
            let stage = if is_asking { Stage::Queued } else { Stage::Asking };
            let mut prompt = VoicePrompt::new(request, serial, script, route.clone(), stage, now);
            prompt.is_optional = is_optional;
            self.open_prompt(prompt);
        }
        if !is_asking {
            self.effects.push(Effect::Say { serial, notice, happened, route });
        }
    }

    pub(super) fn take_progress(
        &mut self,
        serial: Serial,
        route: Route,
        progress: Progress,
        now: &Now,
    ) {
        if let Progress::Settled(Some(said)) = &progress {
            self.note_what_was_heard(serial, said, now);
        }
        let mut forget = |is_done: fn(&Notice) -> bool| {
            for session in &mut self.sessions.all {
                session.unheard.take_if(|it| it.serial == Some(serial) && is_done(&it.notice));
            }
        };
        let said = match progress {
            // Only what holds an agent up is worth hearing twice.
            Progress::Begun => return forget(|notice| !notice.topic.is_pressing()),
            Progress::Settled(said) => {
                forget(|_| true);
                let lacking = said.as_deref().and_then(language_of_stand_in);
                if let Some(code) =
                    lacking.filter(|code| !self.sessions.languages_told.contains(code))
                {
                    self.lacks_neural_voice = Some((code, route));
                }
                said
            }
            Progress::Missed(said) => {
                let retry = |misses| Effect::Start(serial, Task::AwaitSpeaker { misses, route });
                self.effects.extend(self.misses_of(serial).map(retry));
                said
            }
            Progress::SpeakersAway { has_begun } => {
                self.hold_for(route.playback, serial, has_begun, now);
                None
            }
        };
        self.question_ended(serial, said.as_deref(), now);
    }

    /// Once for each language, and not over a question.
    pub(super) fn tell_of_neural_voice(&mut self, now: &Now) {
        let Some((code, Route { playback, .. })) =
            self.lacks_neural_voice.take_if(|_| !now.is_quiet())
        else {
            return;
        };
        let notice = Notice { topic: Topic::Done, words: Some(wording::neural_voice(&code)) };
        let (serial, route) = (
            self.next_serial(),
            Route { playback, source: Source::default().label(), ..usual_route(now) },
        );
        self.sessions.languages_told.push(code);
        self.effects.push(Effect::Say { serial, notice, happened: now.time, route });
    }

    /// How often the notice of `serial` had missed before, if it is still to be heard.
    pub(super) fn misses_of(&self, serial: Serial) -> Option<u32> {
        let unheard = self.sessions.all.iter().flat_map(|session| &session.unheard);
        unheard.filter(|it| it.serial == Some(serial)).map(|it| it.misses).max()
    }

    /// Sends again what is still news of `serial`, or with `None` of those that no try is under way for.
    ///
    /// Each goes in its session's name, even if it was part of a recap, so that typing hushes it.
    pub(super) fn tell_again(&mut self, serial: Option<Serial>, before: &Route, now: &Now) {
        let mut due = Vec::new();
        for session in &mut self.sessions.all {
            let Some(unheard) = session.unheard.take_if(|it| it.serial == serial) else { continue };
            let topic = unheard.notice.topic;
            let is_news = (topic.is_pressing() && session.waiting_for().is_some())
                || now.time.duration_since(unheard.at) < topic.fresh_for();
            if is_news && now.is_quiet() {
                session.held.get_or_insert(unheard.notice);
            } else if is_news {
                let mut route = Route { source: session.label(), is_old: true, ..before.clone() };
                if route.source != before.source {
                    route.voicing = session.voicing(usual_route(now).voicing);
                }
                due.push((unheard, route));
            }
        }
        due.sort_by_key(|(unheard, _)| (unheard.notice.topic, unheard.at));
        for (Unheard { notice, at, misses, .. }, route) in due {
            // It is this try that may wait for its turn, however old the news is.
            self.announce(notice, &route, now.time, None, now);
            let session = self.sessions.labelled(&route.source);
            if let Some(again) = session.and_then(|session| session.unheard.as_mut()) {
                (again.at, again.misses) = (at, misses.saturating_add(1));
            }
        }
    }

    /// What is still news in the notice of `serial` waits for `speakers` to come back.
    fn hold_for(&mut self, speakers: Speakers, serial: Serial, has_begun: bool, now: &Now) {
        for session in &mut self.sessions.all {
            // The rest may have played from the buffer, so only what needs an answer is told again.
            if let Some(unheard) = session.unheard.take_if(|it| it.serial == Some(serial))
                && (!has_begun || session.waiting_for().is_some())
            {
                session.held.get_or_insert(unheard.notice);
                self.held_route.get_or_insert_with(|| usual_route(now)).playback = speakers.clone();
                self.was_away = true;
            }
        }
    }

    pub(super) fn is_holding(&self) -> bool {
        self.sessions.all.iter().any(Session::is_holding)
    }

    /// Gives one account of all that is held, once nothing holds it.
    pub(super) fn release_held(&mut self, now: &Now) {
        self.was_away &= self.is_holding();
        if !self.is_holding() || now.is_quiet() {
            return;
        }
        let mut route = self.held_route.clone().unwrap_or_else(|| usual_route(now));
        if now.away.as_ref() == Some(&route.playback) {
            return;
        }
        let serial = self.next_serial();
        let mut written = Vec::new();
        let held = self.sessions.all.iter_mut().filter_map(|session| {
            let notice = session.take_held()?;
            written.extend(notice.words.as_ref().map(|words| match as_written(session, words) {
                Some(text) => format!("{}: {text}", session.name()),
                None => words.clone(),
            }));
            session.unheard = Some(Unheard::new(notice.clone(), now.time, serial));
            Some(notice)
        });
        let was_away = std::mem::take(&mut self.was_away);
        let opening = if was_away { quiet::AFTER_ABSENCE } else { quiet::AFTER_QUIET };
        let Some(notice) = quiet::recap(opening, held.collect()) else { return };
        (route.source, route.voicing.variant, route.is_old) = (Source::default().label(), 0, true);
        let written = format!("{opening}\n{}", written.join("\n"));
        route.written = notice.words.as_ref().map_or_else(String::new, |_| written);
        self.effects.push(Effect::Say { serial, notice, happened: now.time, route });
        self.queue_all_answerable(serial, now);
        self.put_off_reminders(now);
    }
}

/// The text of the request that these words tell of.
fn as_written<'a>(session: &'a Session, words: &str) -> Option<&'a str> {
    let told = session.requests.iter().rfind(|it| words.ends_with(&it.summary))?;
    Some(&told.details.text)
}

/// If it was heard in the system's voice for want of a neural one.
fn language_of_stand_in(said: &Utterance) -> Option<String> {
    let reason = Fault::from(said.fallback.clone()?).reason();
    let stood_in = matches!(reason, Reason::NoNeuralVoice | Reason::UnreadableScript)
        && !["", "local"].contains(&said.provider.as_str());
    let code = vox_speakable::language(&said.text).or(said
        .voice
        .split(['-', '+'])
        .next()
        .filter(|it| it.len() == 2));
    code.filter(|_| stood_in && said.delivery() == Delivery::Heard).map(Into::into)
}

fn usual_route(now: &Now) -> Route {
    Route { voicing: vox_runtime::voicing(now.settings), ..Route::default() }
}
