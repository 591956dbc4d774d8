//! A request that is put aloud: it is heard, listened for, and asked again if it is crowded out.

use jiff::{SignedDuration, Timestamp};
use vox_listening::{Claim, Hold, Options};
use vox_proto::conversation::ListenHints;
use vox_proto::synth::Utterance;
use vox_settings::{Settings, keys};

use super::{Effect, Inbox, Now, Task};
use crate::answering::{self, Lost, Outcome, Script, Step};
use crate::notice::{Notice, Route, Serial, Topic, Unheard};
use crate::request::RequestId;
use crate::wording;

/// Less than the hook's own wait, which is less than its timeout in the plugin.
const LONGEST: SignedDuration = SignedDuration::from_secs(280);
/// No hook waits for a reply, and one that reaches the limit of an utterance keeps what it had.
const LONGEST_FOR_A_REPLY: SignedDuration = SignedDuration::from_mins(15);
/// How often one step is asked again after others have come between.
const MOST_REPEATS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// `is_overtaken` once its session has announced anything more.
    Asking {
        is_overtaken: bool,
    },
    OpeningMicrophone,
    Listening,
    /// It waits to ask again.
    Aside,
}

pub(super) struct VoicePrompt {
    pub(super) request: RequestId,
    /// That of the notice or task that it waits for.
    pub(super) serial: Serial,
    pub(super) deadline: Timestamp,
    pub(super) route: Route,
    /// Those of the event that opened it.
    pub(super) settings: Settings,
    script: Script,
    stage: Stage,
    repeats: usize,
    /// The session has had another dialog beside it, whose tool may finish at any time.
    has_company: bool,
    /// The policy wants it told again, so a hush was not meant for it.
    is_due: bool,
}

impl Inbox {
    /// Adds the cue to `notice`, which tells of the session's latest request.
    pub(super) fn open_prompt(
        &mut self,
        serial: Serial,
        script: Script,
        notice: &mut Notice,
        route: &Route,
        settings: Settings,
        now: &Now,
    ) -> Option<()> {
        let (session, is_reply) = (self.sessions.labelled(&route.source)?, script == Script::Reply);
        let asked = if is_reply { session.question() } else { session.latest_dialog() };
        let request = asked.filter(|asked| session.requests.last() == Some(asked))?.id;
        notice.words.as_mut()?.push_str(script.cue());
        self.effects.extend((!is_reply).then_some(Effect::KeepHook(request)));
        // A reminder asks anew.
        self.prompts.retain(|prompt| prompt.request != request);
        self.prompts.push(VoicePrompt {
            request,
            serial,
            deadline: now
                .time
                .checked_add(if is_reply { LONGEST_FOR_A_REPLY } else { LONGEST })
                .ok()?,
            route: route.clone(),
            settings,
            script,
            stage: Stage::Asking { is_overtaken: false },
            repeats: 0,
            has_company: false,
            is_due: false,
        });
        Some(())
    }

    pub(super) fn end_stale_prompts(&mut self, now: &Now) {
        self.prompts.retain_mut(|prompt| {
            let Some(session) = self.sessions.labelled(&prompt.route.source) else { return false };
            prompt.has_company |= session.requests.iter().filter(|it| it.is_dialog()).count() > 1;
            let is_wanted = match prompt.script {
                Script::Reply => now.settings.get(&keys::HANDS_FREE),
                _ => now.settings.get(&keys::ANSWER_BY_VOICE) && (now.has_hook)(prompt.request),
            };
            let is_open = session.request(prompt.request).is_some();
            is_wanted && is_open && now.quiet_until.is_none() && now.time < prompt.deadline
        });
    }

    /// A keyboard's Yes sends no word of its own, so any sign of progress closes the microphone.
    pub(super) fn stop_listening_for(&mut self, source: &str) {
        self.prompts.retain(|prompt| {
            let listens = matches!(prompt.stage, Stage::OpeningMicrophone | Stage::Listening);
            prompt.route.source != source || !listens || prompt.has_company
        });
    }

    /// What the session has asked so far is no longer the last thing that its user will have heard.
    ///
    /// playback ends a claim when speech begins, but grants a late one to the session that spoke
    /// last, whichever of its requests that speech was for.
    pub(super) fn overtake_prompts(&mut self, source: &str, now: &Now) {
        let mut too_late = Vec::new();
        for prompt in self.prompts.iter_mut().filter(|prompt| prompt.route.source == source) {
            match &mut prompt.stage {
                Stage::Asking { is_overtaken } => *is_overtaken = true,
                Stage::OpeningMicrophone => too_late.push(prompt.serial),
                Stage::Listening | Stage::Aside => {}
            }
        }
        for serial in too_late {
            self.take_step(serial, Step::Lost(Lost::ToAnother), now);
        }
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
        let Some(prompt) = self.prompts.iter_mut().find(|it| it.serial == serial) else { return };
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        let is_reply = prompt.script == Script::Reply;
        let step = match said {
            None => Step::Over(Outcome::Left),
            Some(said) if !prompt.script.was_heard_in(said) => answering::unheard(said),
            _ if is_reply && !(now.has_waiter)(&session.id) => {
                session.lacks_relay = true;
                Step::Over(Outcome::Left)
            }
            _ if prompt.stage == (Stage::Asking { is_overtaken: true }) => {
                Step::Lost(Lost::ToAnother)
            }
            _ => {
                let name = wording::name(&session.project, &session.worktree);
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
                let mut options =
                    Options { expected: prompt.script.expected(), ..Options::default() };
                // A recognizer leans towards its hints, and a repo or a branch can be called "yes".
                if is_reply {
                    let (project, branch) = (session.project.clone(), session.worktree.clone());
                    options.hints = ListenHints { project, branch };
                }
                (prompt.serial, prompt.stage) = (next, Stage::OpeningMicrophone);
                let listen = Task::Listen(Box::new((prompt.script.clone(), claim, options)));
                return self.effects.push(Effect::Start(next, listen));
            }
        };
        self.take_step(serial, step, now);
    }

    pub(super) fn microphone_opened(&mut self, serial: Serial) {
        let prompt = self.prompts.iter_mut().find(|prompt| prompt.serial == serial);
        prompt.into_iter().for_each(|prompt| prompt.stage = Stage::Listening);
    }

    /// If an event has ended the voice prompt meanwhile, whatever was said counts for nothing.
    pub(super) fn take_step(&mut self, serial: Serial, step: Step, now: &Now) {
        let Some(at) = self.prompts.iter().position(|it| it.serial == serial) else { return };
        let prompt = &mut self.prompts[at];
        let outcome = match step {
            Step::Over(outcome) => outcome,
            Step::Said(words) => match prompt.script.take(&words, &now.settings.redactor) {
                Some(outcome) => outcome,
                None => {
                    prompt.repeats = 0;
                    return self.ask_again(serial, now);
                }
            },
            Step::Lost(Lost::Hushed) if !prompt.is_due => Outcome::Left,
            Step::Lost(_) if prompt.repeats == MOST_REPEATS => Outcome::Left,
            Step::Lost(_) => {
                (prompt.repeats, prompt.is_due) = (prompt.repeats + 1, false);
                return self.stand_aside(at);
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

    /// Puts the script's present step. Those that stood aside take turns.
    pub(super) fn ask_again(&mut self, serial: Serial, now: &Now) {
        let Some(at) = self.prompts.iter().position(|it| it.serial == serial) else { return };
        if self.prompts.iter().any(|other| other.serial != serial && other.stage != Stage::Aside) {
            return self.stand_aside(at);
        }
        let serial = self.next_serial();
        let prompt = &mut self.prompts[at];
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        let Some(summary) = session.request(prompt.request).map(|it| it.summary.clone()) else {
            return;
        };
        let name = wording::name(&session.project, &session.worktree);
        let step = prompt.script.want(&now.settings.redactor);
        let words =
            step.map_or(summary.clone(), |want| format!("{name}{want}{}", prompt.script.cue()));
        let words = if prompt.stage == Stage::Aside { wording::reminder(&words) } else { words };
        (prompt.serial, prompt.stage) = (serial, Stage::Asking { is_overtaken: false });
        prompt.is_due = false;
        // If this is not heard either, the voice prompt ends, and the need is told with no cue.
        let need = |words| Notice { topic: Topic::Need, words: Some(words) };
        session.unheard = Some(Unheard::new(need(summary), now.time, serial));
        let route = prompt.route.clone();
        self.effects.push(Effect::Say { serial, notice: need(words), happened: now.time, route });
    }
}
