//! Speaking, repeating and looking back.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use futures::TryStreamExt;
use serde::Deserialize;
use tonic::Streaming;
use vox_hosts::hooks::clipped;
use vox_proto::conversation::{Spoke, handle_event_request::Event};
use vox_proto::playback::{Delivery, Queueing};
use vox_proto::synth::{
    Again, ListHistoryRequest, ModelProgress, PrepareRequest, SpeakRequest, SpeakResponse,
    SynthServiceClient, Voicing, speak_request::Content,
};
use vox_proto::time::to_wire;
use vox_runtime::{Connection, Fault, Reason, Service, Source, limits};
use vox_settings::Repo;

use super::utterance::{Utterance, held, muted};
use crate::agent_session::{self, AgentSession};
use crate::clients::Clients;
use crate::workspace::Workspace;

/// Segments in the queue at once: enough for no gap, and few enough to leave room for others.
const SEGMENTS_AHEAD: usize = 3;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const START_WAIT: Duration = Duration::from_millis(300);

/// Told of a voice's download while speech waits for it.
pub(crate) type Progress<'a> = &'a (dyn Fn(&ModelProgress) + Sync);

// A stretch of text that may have a voice of its own.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
pub(crate) struct Segment {
    pub(crate) text: String,
    pub(crate) voice: Option<String>,
    pub(crate) language: Option<String>,
    pub(crate) vibe_tags: Option<String>,
}

impl Segment {
    /// As much as synth looks at for the history.
    fn opening(&self) -> String {
        self.text[..self.text.floor_char_boundary(16_000)].into()
    }
}

/// What to say, and how.
pub(crate) struct Script {
    pub(crate) segments: Vec<Segment>,
    pub(crate) voicing: Voicing,
    /// Between segments.
    pub(crate) pause: Duration,
}

impl Script {
    pub(crate) fn check(&self) -> Result<(), Fault> {
        if self.segments.is_empty() {
            return Err(Reason::NothingToSay.because("There is nothing to say. Give some text."));
        }
        if self.pause > LONGEST_PAUSE {
            let limit = "The limit of a pause between segments is 10 s.";
            return Err(Reason::BadRequest.because(limit));
        }
        limits::check_text(self.segments.iter().map(|segment| segment.text.len()).sum())
    }

    pub(super) fn voicing_of(&self, segment: &Segment) -> Voicing {
        let own_or =
            |own: &Option<String>, shared: &String| own.clone().unwrap_or_else(|| shared.clone());
        Voicing {
            voice: own_or(&segment.voice, &self.voicing.voice),
            language: own_or(&segment.language, &self.voicing.language),
            vibe_tags: own_or(&segment.vibe_tags, &self.voicing.vibe_tags),
            ..self.voicing.clone()
        }
    }
}

/// When a call to speak returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    Queued,
    /// Queued, and given a moment in which to begin or to fail, as it does with no speaker.
    Underway,
    Ended,
}

/// Speaks the segments in order, and stops at the first that is hushed or fails.
pub(crate) async fn say(
    clients: &Clients,
    session: Option<&AgentSession>,
    script: &Script,
    once: Option<Duration>,
    until: Until,
    progress: Progress<'_>,
) -> Result<Vec<Utterance>, Fault> {
    script.check()?;
    let texts = script.segments.iter().map(|segment| segment.text.as_str());
    if clients.is_muted() {
        return Ok(texts.map(|text| muted(text, &clients.settings.redactor)).collect());
    }
    // conversation says it with the notices, once the quiet ends.
    if let Some(session) = session.filter(|session| session.is_quiet) {
        let text = clipped(&Vec::from_iter(texts.clone()).join("\n\n"));
        let event =
            session.event(clients, Event::Spoke(Spoke { text, held: true, ..Spoke::default() }));
        agent_session::send_event(clients, event, Duration::from_secs(10)).await?;
        return Ok(texts.map(|text| held(text, &clients.settings.redactor)).collect());
    }
    clients.need(&[Service::Synth, Service::Playback]).await?;
    let mut synth = clients.synth().await?;
    let base = speak_request(clients, session, until)?;
    let mut seen = HashSet::new();
    let mut segments = script.segments.iter().enumerate();
    let (mut ahead, mut said) = (VecDeque::new(), Vec::new());
    loop {
        while ahead.len() < SEGMENTS_AHEAD
            && !ahead.iter().any(|it: &Speaking| has_stopped(&it.latest))
            && let Some((index, segment)) = segments.next()
        {
            // A script that says the same thing twice means to.
            let once = if seen.insert(&segment.text) { once } else { Some(Duration::ZERO) };
            let request = SpeakRequest {
                content: Some(Content::Text(segment.text.clone())),
                written: session.map(|_| segment.opening()).unwrap_or_default(),
                voicing: Some(script.voicing_of(segment)),
                queueing: Some(Queueing { once: once.map(to_wire), ..Queueing::default() }),
                pause_before: (index > 0).then(|| to_wire(script.pause)),
                ..base.clone()
            };
            ahead.push_back(Speaking::queued(&mut synth, request, progress).await?);
        }
        let Some(speaking) = ahead.pop_front() else {
            let open = said.last().filter(|_| until != Until::Ended);
            if let Some((session, last)) = session.zip(script.segments.last()) {
                let utterance_id = open.map(|it: &Utterance| it.id.clone()).unwrap_or_default();
                let spoke = Spoke { text: clipped(&last.text), held: false, utterance_id };
                note_speech(clients, session, spoke).await;
            }
            return Ok(said);
        };
        let is_behind_another = until == Until::Underway && !said.is_empty();
        let mut utterance =
            speaking.follow(if is_behind_another { Until::Queued } else { until }).await?;
        let stopped = has_stopped(&utterance);
        // Its caller knows what it wrote.
        utterance.written.clear();
        said.push(utterance);
        if stopped {
            return Ok(said);
        }
    }
}

pub(crate) async fn again(
    clients: &Clients,
    until: Until,
    progress: Progress<'_>,
) -> Result<Utterance, Fault> {
    if clients.is_muted() {
        return Ok(muted("", &clients.settings.redactor));
    }
    if AgentSession::join_this_shell(&mut clients.clone()).await?.is_some_and(|it| it.is_quiet) {
        return Err(Reason::Held.because("Speech is being held, so nothing is repeated now."));
    }
    clients.need(&[Service::Synth, Service::Playback]).await?;
    let request = SpeakRequest {
        content: Some(Content::Again(Again {})),
        voicing: Some(clients.voicing()),
        ..speak_request(clients, None, until)?
    };
    Speaking::queued(&mut clients.synth().await?, request, progress).await?.follow(until).await
}

/// Says one text in `project`'s name, however lately it was said before.
pub(super) async fn say_for(
    clients: &Clients,
    project: String,
    (text, written): (String, String),
    voicing: Voicing,
    until: Until,
) -> Result<Utterance, Fault> {
    if clients.is_muted() {
        return Ok(muted(&text, &clients.settings.redactor));
    }
    clients.need(&[Service::Synth, Service::Playback]).await?;
    let request = SpeakRequest {
        content: Some(Content::Text(text)),
        written,
        voicing: Some(voicing),
        source: Source { project, ..Source::default() }.label(),
        queueing: Some(Queueing { once: Some(to_wire(Duration::ZERO)), ..Queueing::default() }),
        ..speak_request(clients, None, until)?
    };
    Speaking::queued(&mut clients.synth().await?, request, &|_| {}).await?.follow(until).await
}

fn speak_request(
    workspace: &Workspace,
    session: Option<&AgentSession>,
    until: Until,
) -> Result<SpeakRequest, Fault> {
    let project = workspace.repo().map(Repo::project).unwrap_or_default();
    let shell = Source { project, ..Source::default() }.label();
    Ok(SpeakRequest {
        source: session.map_or(shell, |session| session.status.source.clone()),
        detach: until != Until::Ended,
        playback: workspace.playback_for(Service::Synth)?,
        ..SpeakRequest::default()
    })
}

/// The sentences that would be spoken.
pub(crate) async fn words(clients: &Clients, script: &Script) -> Result<Vec<String>, Fault> {
    script.check()?;
    let mut synth = clients.synth().await?;
    let mut sentences = Vec::new();
    for segment in &script.segments {
        let mut parts = synth
            .prepare(PrepareRequest {
                text: segment.text.clone(),
                voicing: Some(script.voicing_of(segment)),
            })
            .await?
            .into_inner();
        while let Some(part) = parts.message().await? {
            sentences.extend(part.sentences);
        }
    }
    Ok(sentences)
}

pub(crate) async fn history(clients: &Clients, limit: u32) -> Result<Vec<Utterance>, Fault> {
    let request = ListHistoryRequest { limit, ..ListHistoryRequest::default() };
    let entries = clients.synth().await?.list_history(request).await?.into_inner();
    Ok(entries.map_ok(|entry| entry.utterance.unwrap_or_default().into()).try_collect().await?)
}

/// Tells conversation that the agent has spoken, so that its turn is not spoken again.
async fn note_speech(clients: &Clients, session: &AgentSession, spoke: Spoke) {
    let event = session.event(clients, Event::Spoke(spoke));
    // The speech itself went well, and the worst that follows is a summary too many.
    if let Err(fault) = agent_session::send_event(clients, event, Duration::from_secs(2)).await {
        tracing::warn!(reason = fault.reason().name(), "{fault}");
    }
}

fn has_stopped(utterance: &Utterance) -> bool {
    matches!(utterance.delivery, Delivery::Cut | Delivery::Dropped | Delivery::Failed)
}

/// An utterance that has its place in the queue. Dropping it stops speech that is not detached.
struct Speaking {
    updates: Streaming<SpeakResponse>,
    latest: Utterance,
}

impl Speaking {
    async fn queued(
        synth: &mut SynthServiceClient<Connection>,
        request: SpeakRequest,
        progress: Progress<'_>,
    ) -> Result<Self, Fault> {
        let mut updates = synth.speak(request).await?.into_inner();
        let latest = next(&mut updates, progress).await?;
        Ok(Self { updates, latest })
    }

    async fn follow(mut self, until: Until) -> Result<Utterance, Fault> {
        if until == Until::Underway
            && self.latest.delivery == Delivery::Queued
            && let Ok(news) =
                tokio::time::timeout(START_WAIT, next(&mut self.updates, &|_| {})).await
        {
            self.latest = news?;
        }
        while until == Until::Ended && !self.latest.is_final() {
            self.latest = next(&mut self.updates, &|_| {}).await?;
        }
        Ok(self.latest)
    }
}

async fn next(
    updates: &mut Streaming<SpeakResponse>,
    progress: Progress<'_>,
) -> Result<Utterance, Fault> {
    while let Some(update) = updates.message().await? {
        update.download.iter().for_each(progress);
        if let Some(utterance) = update.utterance {
            return Ok(utterance.into());
        }
    }
    Err(Reason::ServiceUnavailable
        .because("synth stopped before the speech ended. Run `vox history` to see what was heard."))
}
