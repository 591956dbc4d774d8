//! A request that is put aloud: it is heard, listened for, and asked again if it is crowded out.

use jiff::{SignedDuration, Timestamp};
use vox_listening::{Claim, Hold, Options};
use vox_proto::conversation::{self as wire, AskRequest, ListenHints};
use vox_proto::synth::Utterance;
use vox_runtime::Fault;
use vox_settings::keys;

use super::{Effect, Inbox, Now, Task};
use crate::answering::{self, Lost, MOST_DOUBTS, Next, Outcome, Script, Step};
use crate::notice::{Notice, Route, Serial, Topic, Unheard};
use crate::request::{Kind, Request, RequestId};
use crate::session::Session;
use crate::wording;

/// After this a request is left to the screens.
const LONGEST: SignedDuration = SignedDuration::from_secs(280);
/// No hook waits for a reply, and one that reaches the limit of an utterance keeps what it had.
const LONGEST_FOR_A_REPLY: SignedDuration = SignedDuration::from_mins(15);
/// How often one step is asked again after others have come between.
const MOST_REPEATS: usize = 3;
const MOST_NAMES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// It has not been put yet, as another is being.
    Queued,
    Asking,
    Listening,
    /// It was crowded out, and waits for a lull.
    Aside,
}

pub(super) struct VoicePrompt {
    pub(super) request: RequestId,
    /// That of the notice or task that it waits for.
    pub(super) serial: Serial,
    pub(super) deadline: Timestamp,
    pub(super) route: Route,
    script: Script,
    stage: Stage,
    repeats: usize,
    doubts: usize,
    /// What was last put was only a follow-up to the step.
    is_follow_up: bool,
    /// The user asked for it, and so it needs no setting.
    was_asked_for: bool,
    /// The session has had another dialog beside it, whose tool may finish at any time.
    has_company: bool,
    /// The policy wants it told again, so a hush was not meant for it.
    is_due: bool,
    /// Its turn is finished and asks nothing, so any other news may end the listening.
    pub(super) is_optional: bool,
}

impl VoicePrompt {
    pub(super) fn new(
        request: RequestId,
        serial: Serial,
        script: Script,
        route: Route,
        stage: Stage,
        now: &Now,
    ) -> Self {
        let longest = if script.is_reply() { LONGEST_FOR_A_REPLY } else { LONGEST };
        let deadline = now.time.saturating_add(longest).unwrap_or(now.time);
        Self {
            request,
            serial,
            deadline,
            route,
            script,
            stage,
            repeats: 0,
            doubts: 0,
            is_follow_up: false,
            was_asked_for: false,
            has_company: false,
            is_due: false,
            is_optional: false,
        }
    }

    fn is_active(&self) -> bool {
        self.stage == Stage::Asking || self.stage == Stage::Listening && !self.is_optional
    }
}

fn is_turned_on(script: &Script, now: &Now) -> bool {
    now.settings.get(if script.is_reply() { &keys::HANDS_FREE } else { &keys::ANSWER_BY_VOICE })
}

impl Inbox {
    /// It takes the place of any that the same request has.
    pub(super) fn open_prompt(&mut self, prompt: VoicePrompt) {
        self.prompts.retain(|other| other.request != prompt.request);
        self.prompts.push(prompt);
    }

    pub(super) fn is_asking(&self) -> bool {
        self.is_in_command || self.prompts.iter().any(VoicePrompt::is_active)
    }

    pub(super) fn script_of(&self, request: &Request) -> Option<Script> {
        let of_a_dialog = self.unsaved.get(&request.id).and_then(|it| it.script.clone());
        if matches!(request.kind, Kind::Question | Kind::Done) {
            Some(Script::Reply)
        } else {
            of_a_dialog.filter(|_| request.is_dialog())
        }
    }

    /// How to put `request` so that a voice can answer it now.
    fn answerable(&self, session: &Session, request: &Request, now: &Now) -> Option<Script> {
        let is_taken = if request.is_dialog() {
            (now.has_hook)(request.id)
        } else {
            (now.takes_prompts)(session)
        };
        self.script_of(request).filter(|_| is_taken)
    }

    /// The same, if the user has turned such answers on.
    pub(super) fn answerable_now(
        &self,
        session: &Session,
        request: &Request,
        now: &Now,
    ) -> Option<Script> {
        self.answerable(session, request, now).filter(|it| is_turned_on(it, now))
    }

    /// Puts the need that has waited longest or, given words that were spoken, the one that they told of.
    pub(crate) fn ask(
        &mut self,
        asked: &AskRequest,
        now: &Now,
    ) -> Result<Option<wire::Request>, Fault> {
        self.check_is_user(&asked.ancestors)?;
        self.end_stale_prompts(now);
        let (told, is_next) = (answering::squeezed(&asked.told_in), asked.told_in.is_empty());
        let is_meant = |(session, request): &(&Session, &Request)| {
            let is_on = self.answerable_now(session, request, now).is_some();
            request.is_need()
                && (is_next || is_on && told.contains(&answering::squeezed(&request.summary)))
        };
        let Some((session, request)) = self.waiting().into_iter().find(is_meant) else {
            return Ok(None);
        };
        let (listed, script) =
            (self.to_wire(session, request, now), self.answerable(session, request, now));
        let (id, words, (route, _)) =
            (request.id, request.summary.clone(), self.latest_of(session, now));
        let serial = self.next_serial();
        // The user's own wish comes before whatever was being asked.
        self.prompts
            .iter_mut()
            .filter(|it| it.is_active())
            .for_each(|it| (it.stage, it.serial) = (Stage::Queued, Serial::default()));
        match script {
            Some(script) => {
                self.open_prompt(VoicePrompt {
                    was_asked_for: true,
                    ..VoicePrompt::new(id, serial, script, route, Stage::Queued, now)
                });
                self.put(self.prompts.len() - 1, None, now);
            }
            None => {
                let notice = Notice { topic: Topic::Need, words: Some(words) };
                self.effects.push(Effect::Say { serial, notice, happened: now.time, route });
            }
        }
        Ok(Some(listed))
    }

    /// After the account of `serial`, each request that a voice may answer is put in turn.
    pub(super) fn queue_all_answerable(&mut self, serial: Serial, now: &Now) {
        let queued = |(session, request): (&Session, &Request)| {
            let was_told = session
                .unheard
                .as_ref()
                .is_some_and(|it| it.serial == Some(serial) && it.notice.words.is_some());
            let script = self
                .answerable_now(session, request, now)
                .filter(|_| was_told && request.is_need())?;
            let (route, _) = self.latest_of(session, now);
            Some(VoicePrompt::new(request.id, Serial::default(), script, route, Stage::Queued, now))
        };
        for prompt in Vec::from_iter(self.waiting().into_iter().filter_map(queued)) {
            self.open_prompt(prompt);
        }
        self.ask_the_next(now);
    }

    pub(super) fn ask_the_next(&mut self, now: &Now) {
        let next = self.prompts.iter().position(|prompt| prompt.stage == Stage::Queued);
        if let Some(at) = next.filter(|_| !self.is_asking()) {
            self.put(at, None, now);
        }
    }

    pub(super) fn end_stale_prompts(&mut self, now: &Now) {
        self.prompts.retain_mut(|prompt| {
            let Some(session) = self.sessions.labelled(&prompt.route.source) else { return false };
            prompt.has_company |= session.requests.iter().filter(|it| it.is_dialog()).count() > 1;
            let is_wanted =
                prompt.was_asked_for || is_turned_on(&prompt.script, now) && !now.is_quiet();
            let is_open = session.request(prompt.request).is_some()
                && (prompt.script.is_reply() || (now.has_hook)(prompt.request));
            is_wanted && is_open && now.time < prompt.deadline
        });
    }

    /// A keyboard's Yes sends no word of its own, so any sign of progress closes the microphone.
    pub(super) fn stop_listening_for(&mut self, source: &str) {
        self.prompts.retain(|prompt| {
            prompt.route.source != source || prompt.stage != Stage::Listening || prompt.has_company
        });
    }

    /// Whether a voice prompt will tell `notice` again by itself, and then listen.
    pub(super) fn leaves_to_prompt(&mut self, notice: &Notice, source: &str) -> bool {
        let Some(session) = self.sessions.labelled(source) else { return false };
        let is_it = |prompt: &&mut VoicePrompt| {
            session
                .request(prompt.request)
                .is_some_and(|it| Some(&it.summary) == notice.words.as_ref())
        };
        self.prompts.iter_mut().find(is_it).map(|prompt| prompt.is_due = true).is_some()
    }

    /// Listens, if the notice of `serial` put a question and all of it was heard.
    pub(super) fn question_ended(&mut self, serial: Serial, said: Option<&Utterance>, now: &Now) {
        let next = self.next_serial();
        let Some(prompt) =
            self.prompts.iter_mut().find(|it| it.serial == serial && it.stage == Stage::Asking)
        else {
            return;
        };
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        let is_reply = prompt.script.is_reply();
        let step = match said {
            None => Step::Over(Outcome::Left),
            Some(said) if !prompt.script.was_heard_in(said, prompt.is_follow_up) => {
                answering::unheard(said)
            }
            _ if is_reply && !(now.takes_prompts)(session) => {
                session.lacks_relay |= !prompt.is_optional;
                Step::Over(Outcome::Left)
            }
            _ => {
                let name = session.name();
                let claim = Claim {
                    hold: Hold::UntilSpeech,
                    purpose: format!(
                        "{} to {name}",
                        if is_reply { "a reply" } else { "an answer" }
                    ),
                    source: prompt.route.source.clone(),
                    playback: prompt.route.playback.clone(),
                    ..Claim::default()
                };
                let is_dictated = prompt.script == Script::Reply;
                let mut options = Options {
                    expected: prompt.script.expected(),
                    is_short: !is_dictated,
                    takes_several: prompt.script.takes_several(),
                    checks_speaker: true,
                    ..Options::default()
                };
                // A recognizer leans towards its hints, and a repo or a branch can be called "yes".
                if is_dictated {
                    let (project, branch) = (session.project.clone(), session.worktree.clone());
                    let asked = session
                        .request(prompt.request)
                        .map(|it| format!("{} {}", it.details.text, it.summary));
                    options.expected = answering::distinctive(&asked.unwrap_or_default());
                    options.hints = ListenHints { project, branch };
                    options.folder = session.folder.clone().into();
                    options
                        .expected
                        .extend(self.sessions.all.iter().take(MOST_NAMES).map(Session::name));
                }
                (prompt.serial, prompt.stage) = (next, Stage::Listening);
                let listen = Task::Listen(Box::new((prompt.script.clone(), claim, options)));
                return self.effects.push(Effect::Start(next, listen));
            }
        };
        self.take_step(serial, step, now);
    }

    /// If an event has ended the voice prompt meanwhile, whatever was said counts for nothing.
    pub(super) fn take_step(&mut self, serial: Serial, step: Step, now: &Now) {
        let Some(at) = self.prompts.iter().position(|it| it.serial == serial) else { return };
        let prompt = &mut self.prompts[at];
        let next = match step {
            Step::Over(outcome) => Next::Over(outcome),
            Step::Said(words, heard) => prompt.script.take(&words, &heard, &now.settings.redactor),
            Step::Unclear if prompt.is_optional && prompt.script == Script::Reply => {
                Next::Over(Outcome::Silence)
            }
            Step::Unclear => prompt.script.after_unclear(),
            Step::Lost(Lost::ToAnother) if prompt.is_optional => Next::Over(Outcome::Left),
            Step::Lost(Lost::Hushed) if !prompt.is_due => Next::Over(Outcome::Left),
            Step::Lost(_) if prompt.repeats == MOST_REPEATS => Next::Over(Outcome::Left),
            Step::Lost(_) => {
                (prompt.repeats, prompt.is_due) = (prompt.repeats + 1, false);
                return self.stand_aside(at);
            }
        };
        let outcome = match next {
            Next::Over(outcome) => outcome,
            Next::Step => {
                (prompt.repeats, prompt.doubts) = (0, 0);
                return self.ask_again(serial, None, now);
            }
            Next::Again => return self.ask_again(serial, None, now),
            Next::More => {
                let (prompt, redactor) = (&self.prompts[at], &now.settings.redactor);
                let request = self.sessions.all.iter().find_map(|it| it.request(prompt.request));
                let more = prompt.script.more(request, redactor);
                return self.ask_again(serial, Some(more), now);
            }
            Next::Unclear(_) if prompt.doubts == MOST_DOUBTS => Outcome::Doubt,
            Next::Unclear(words) => {
                prompt.doubts += 1;
                return self.ask_again(serial, Some(words), now);
            }
        };
        let prompt = self.prompts.remove(at);
        self.settle(&prompt, outcome, now);
    }

    fn stand_aside(&mut self, at: usize) {
        let serial = self.next_serial();
        let prompt = &mut self.prompts[at];
        (prompt.serial, prompt.stage) = (serial, Stage::Aside);
        self.effects.push(Effect::Start(serial, Task::AwaitLull(prompt.route.playback.clone())));
    }

    /// Puts the script's present step, or a follow-up to it. Those that stood aside take turns.
    pub(super) fn ask_again(&mut self, serial: Serial, follow_up: Option<String>, now: &Now) {
        let Some(at) = self.prompts.iter().position(|it| it.serial == serial) else { return };
        if self.is_in_command
            || self.prompts.iter().any(|other| other.serial != serial && other.is_active())
        {
            return self.stand_aside(at);
        }
        self.put(at, follow_up, now);
    }

    fn put(&mut self, at: usize, follow_up: Option<String>, now: &Now) {
        let serial = self.next_serial();
        let prompt = &mut self.prompts[at];
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        let Some(summary) = session.request(prompt.request).map(|it| it.summary.clone()) else {
            return;
        };
        let name = session.name();
        let step = prompt.script.want(&now.settings.redactor);
        let words =
            step.map_or(summary.clone(), |want| format!("{name}{want}{}", prompt.script.cue()));
        prompt.is_follow_up = follow_up.is_some();
        // With its name, as another box may have spoken in between.
        let words = follow_up.map_or(words, |words| format!("{name}: {words}"));
        let words = if prompt.stage == Stage::Aside { wording::reminder(&words) } else { words };
        (prompt.serial, prompt.stage) = (serial, Stage::Asking);
        prompt.is_due = false;
        // If this is not heard either, the voice prompt ends, and the need is told with no cue.
        let topic = if prompt.is_optional { Topic::Done } else { Topic::Need };
        let need = |words| Notice { topic, words: Some(words) };
        session.unheard = Some(Unheard::new(need(summary), now.time, serial));
        let route = prompt.route.clone();
        self.effects.push(Effect::Say { serial, notice: need(words), happened: now.time, route });
    }
}
