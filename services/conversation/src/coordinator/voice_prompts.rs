//! The coordinator's record of each voice prompt. A voice prompt lasts only as long as its record does.

use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::Instrument;
use vox_listening::{Claim, Hold};
use vox_proto::conversation::v1::ListenHints;
use vox_proto::synth::v1::Utterance;
use vox_settings::{Settings, keys};

use super::Coordinator;
use super::asking::Offer;
use crate::announcer::Route;
use crate::answering::{Again, Asked, Lost, Script, VoicePrompt};
use crate::session::{Notice, Phase, Serial, Session, Topic, Unheard};
use crate::wording;

pub(super) enum About {
    Dialog {
        key: String,
        opened: Timestamp,
    },
    /// The words that a turn ended on.
    Question(String),
}

impl About {
    /// Its words, for as long as it waits.
    fn words_in<'a>(&self, session: &'a Session) -> Option<&'a str> {
        match (self, &session.phase) {
            (Self::Dialog { key, opened }, _) => {
                let dialog =
                    session.dialogs.iter().find(|it| (&it.key, &it.opened) == (key, opened));
                Some(&dialog?.words)
            }
            (Self::Question(asked), Phase::Asking(words)) if asked == words => Some(words),
            (Self::Question(_), _) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Asking,
    Listening,
    /// It waits to ask again.
    Aside,
}

pub(super) struct Open {
    pub(super) serial: Serial,
    pub(super) about: About,
    pub(super) stage: Stage,
    pub(super) route: Route,
    /// Those of the event that opened it.
    pub(super) settings: Settings,
    /// The session has had another dialog beside it, whose tool may finish at any time.
    pub(super) has_company: bool,
    /// The policy wants it told again, so a hush was not meant for it.
    is_due: bool,
    /// That of its latest [`Asked`].
    overtaken: CancellationToken,
    _end_voice_prompt: DropGuard,
}

impl Coordinator {
    /// Adds the cue to `notice`, and returns where to report how it ended.
    pub(super) fn open_voice_prompt(
        &mut self,
        offer: Offer,
        notice: &mut Notice,
        route: &Route,
        settings: &Settings,
    ) -> Option<oneshot::Sender<Utterance>> {
        let serial = self.next_serial();
        let session = self.sessions.labelled(&route.source)?;
        let about = offer.about(session)?;
        notice.words.as_mut()?.push_str(offer.script.cue());
        let purpose = if offer.script == Script::Reply { "a reply to" } else { "an answer to" };
        let voice_prompt = VoicePrompt {
            serial,
            claim: Claim {
                hold: Hold::UntilSpeech,
                purpose: format!(
                    "{purpose} {}",
                    wording::name(&session.project, &session.worktree)
                ),
                source: route.source.clone(),
                playback: route.playback.clone(),
                ..Claim::default()
            },
            hints: ListenHints {
                project: session.project.clone(),
                branch: session.worktree.clone(),
            },
            script: offer.script,
            answers: offer.answers,
            context: self.context.clone(),
            listener: self.listener.clone(),
            coordinator: self.weak_handle.clone(),
        };
        let (ended, (report, told)) = (CancellationToken::new(), oneshot::channel());
        let asked = Asked { told, overtaken: CancellationToken::new() };
        // A session has one closing question, which a reminder asks anew.
        self.voice_prompts.retain(|open| {
            open.route.source != route.source || matches!(open.about, About::Dialog { .. })
        });
        self.voice_prompts.push(Open {
            serial,
            about,
            stage: Stage::Asking,
            route: route.clone(),
            settings: settings.clone(),
            has_company: false,
            is_due: false,
            overtaken: asked.overtaken.clone(),
            _end_voice_prompt: ended.clone().drop_guard(),
        });
        self.context.spawn_until_stopped(
            async move {
                ended.run_until_cancelled(voice_prompt.run(asked)).await;
            }
            .in_current_span(),
        );
        Some(report)
    }

    /// What the session has asked so far is no longer the last thing that its user will have heard.
    pub(super) fn overtake_voice_prompts(&self, source: &str) {
        let own = self.voice_prompts.iter().filter(|open| open.route.source == source);
        own.for_each(|open| open.overtaken.cancel());
    }

    /// Ends each voice prompt that is no longer wanted.
    pub(super) fn sweep_voice_prompts(&mut self) {
        if self.voice_prompts.is_empty() {
            return;
        }
        let (own, is_quiet) = (self.context.home().settings(), self.quiet_until().is_some());
        self.voice_prompts.retain_mut(|open| {
            let Some(session) = self.sessions.labelled(&open.route.source) else { return false };
            open.has_company |= session.dialogs.len() > 1;
            let setting = match open.about {
                About::Dialog { .. } => &keys::ANSWER_BY_VOICE,
                About::Question(_) => &keys::HANDS_FREE,
            };
            own.get(setting) && !is_quiet && open.about.words_in(session).is_some()
        });
    }

    /// Whether a voice prompt will tell `notice` again by itself, and then listen.
    pub(super) fn leaves_to_voice_prompt(&mut self, notice: &Notice, source: &str) -> bool {
        let Some(session) = self.sessions.labelled(source) else { return false };
        let is_it = |open: &&mut Open| {
            let words = open.about.words_in(session).filter(|_| open.route.source == source);
            words.is_some() && words == notice.words.as_deref()
        };
        self.voice_prompts.iter_mut().find(is_it).map(|open| open.is_due = true).is_some()
    }

    /// Whether the microphone may open.
    pub(crate) fn begin_listening(&mut self, serial: Serial) -> bool {
        let Some(open) = self.voice_prompts.iter_mut().find(|open| open.serial == serial) else {
            return false;
        };
        let Some(session) = self.sessions.labelled(&open.route.source) else { return false };
        open.stage = Stage::Listening;
        let has_nobody =
            matches!(open.about, About::Question(_)) && !self.listener.has_waiter(&session.id);
        session.lacks_relay |= has_nobody;
        !has_nobody
    }

    /// Whether it is to ask again later.
    pub(crate) fn stand_aside(&mut self, serial: Serial, lost: Lost) -> bool {
        let Some(open) = self.voice_prompts.iter_mut().find(|open| open.serial == serial) else {
            return false;
        };
        open.stage = Stage::Aside;
        std::mem::take(&mut open.is_due) || lost != Lost::Hushed
    }

    /// Puts the script's present step. Those that stood aside take turns.
    pub(crate) fn ask_again(&mut self, serial: Serial, script: &Script) -> Option<Again> {
        let is_taken = self
            .voice_prompts
            .iter()
            .any(|open| open.serial != serial && open.stage != Stage::Aside);
        let open = self.voice_prompts.iter_mut().find(|open| open.serial == serial)?;
        let session = self.sessions.labelled(&open.route.source)?;
        let words = match script.want() {
            Some(want) => format!(
                "{}{want}{}",
                wording::name(&session.project, &session.worktree),
                script.cue()
            ),
            None => open.about.words_in(session)?.into(),
        };
        let words = if open.stage == Stage::Aside { wording::reminder(&words) } else { words };
        if is_taken {
            open.stage = Stage::Aside;
            return Some(Again::NotYet);
        }
        (open.stage, open.is_due) = (Stage::Asking, false);
        let (route, (report, told)) = (open.route.clone(), oneshot::channel());
        open.overtaken = CancellationToken::new();
        let asked = Asked { told, overtaken: open.overtaken.clone() };
        let notice = Notice { topic: Topic::Need, words: Some(words) };
        // If this is not heard either, the voice prompt ends, and the need is told with no cue.
        let plain =
            Notice { topic: Topic::Need, words: open.about.words_in(session).map(Into::into) };
        session.unheard = Some(Unheard::new(plain, Timestamp::now(), serial));
        self.announce(notice, Timestamp::now(), serial, route, Some(report));
        Some(Again::Asked(asked))
    }
}
