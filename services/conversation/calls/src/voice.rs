//! The way from a call to synth and to the speaker.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use vox_proto::playback::{
    Chime, GetStatusRequest, HushRequest, PlaybackServiceClient, Queueing, Ticket, ticket,
};
use vox_proto::runtime::Endpoint;
use vox_proto::synth::{
    SpeakRequest, SynthServiceClient, SynthesizeRequest, Utterance, Voicing, speak_request::Content,
};
use vox_proto::time::to_wire;
use vox_runtime::{Connection, Context, Fault, Party, Service};

use crate::journal::Journal;

/// One utterance as it changes. Dropping it stops the speech.
pub(crate) type Speech = BoxStream<'static, Result<Utterance, Fault>>;

#[derive(Clone)]
pub(crate) struct Voice {
    pub(crate) context: Context,
    pub(crate) journal: Journal,
    pub(crate) voicing: Voicing,
    pub(crate) playback: Option<Endpoint>,
    pub(crate) party: Party,
    /// The label of all the call's tickets.
    pub(crate) source: String,
}

impl Voice {
    pub(crate) async fn playback(&self) -> Result<Connection, Fault> {
        let connection = self.context.connect(Service::Playback, self.playback.as_ref()).await?;
        Ok(connection.on_behalf_of(&self.party))
    }

    async fn synth(&self) -> Result<Connection, Fault> {
        Ok(self.context.connect(Service::Synth, None).await?.on_behalf_of(&self.party))
    }

    /// Stops all of the call's sound.
    pub(crate) async fn hush(&self) -> Result<(), Fault> {
        let request = HushRequest { source: self.source.clone(), program: false };
        PlaybackServiceClient::new(self.playback().await?).hush(request).await?;
        Ok(())
    }

    /// Says something that comes too late for the journal, and perhaps over a new link.
    pub(crate) async fn remark(mut self, words: &str) -> Result<(), Fault> {
        let playback = self.context.connect_afresh(self.playback.take()).await?;
        self.playback = Some(playback.endpoint().to_wire());
        // synth would record every try.
        PlaybackServiceClient::new(playback).get_status(GetStatusRequest {}).await?;
        let last = self.speak(words, true).try_fold(None, async |_, news| Ok(news.failure)).await?;
        last.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// A notice sounds whatever is wrong with the voice, if only as a chime.
    pub(crate) fn speak(&self, text: &str, is_notice: bool) -> Speech {
        let mut request = SpeakRequest {
            content: Some(Content::Text(text.into())),
            voicing: Some(self.voicing.clone()),
            source: self.source.clone(),
            queueing: Some(queueing()),
            playback: self.playback.clone(),
            notice: if is_notice { Chime::Error } else { Chime::Unspecified }.into(),
            ..SpeakRequest::default()
        };
        let voice = self.clone();
        let opening = async move {
            let synth = voice.synth().await?;
            request.playback.take_if(|_| !synth.endpoint().is_owners());
            let news = SynthServiceClient::new(synth).speak(request).await?.into_inner();
            Ok::<_, Fault>(news.map_err(Fault::from))
        };
        let news = futures::stream::once(opening).try_flatten();
        news.try_filter_map(|news| std::future::ready(Ok(news.utterance))).boxed()
    }

    /// Has the voice loaded, and downloaded if need be, so that the first reply does not wait.
    pub(crate) async fn warm_up(&self) -> Result<(), Fault> {
        // The cache would answer without the voice.
        let voicing = Voicing { strict: true, ..self.voicing.clone() };
        let request = SynthesizeRequest {
            for_speaking: false,
            text: "Hi.".into(),
            voicing: Some(voicing),
            sample_rate: 0,
        };
        let mut parts = SynthServiceClient::new(self.synth().await?).synthesize(request).await?;
        while parts.get_mut().message().await?.is_some() {}
        Ok(())
    }

    /// Has the sound of `sentence` made and kept, unless a vendor would have to be paid for it.
    pub(crate) async fn prepare(&self, sentence: String) -> Result<(), Fault> {
        if self.is_local() {
            let request = SynthesizeRequest {
                text: sentence,
                voicing: Some(self.voicing.clone()),
                sample_rate: 0,
                for_speaking: true,
            };
            let mut parts =
                SynthServiceClient::new(self.synth().await?).synthesize(request).await?;
            while parts.get_mut().message().await?.is_some() {}
        }
        Ok(())
    }

    pub(crate) fn is_local(&self) -> bool {
        ["", "local"].contains(&self.voicing.provider.as_str())
    }

    /// A soft sound that says the call is still there. If it fails, so will the reply, which tells.
    pub(crate) async fn cue(&self) {
        let ticket = Ticket {
            source: self.source.clone(),
            queueing: Some(Queueing {
                max_wait: Some(to_wire(Duration::from_secs(2))),
                ..queueing()
            }),
            content: Some(ticket::Content::Chime(Chime::Working.into())),
        };
        let Ok(playback) = self.playback().await else { return };
        let (_, news) = vox_runtime::play(playback, ticket);
        let Ok(mut news) = news.await else { return };
        while news.next().await.is_ok() {}
    }
}

/// A call may well say the same thing twice.
pub(crate) fn queueing() -> Queueing {
    Queueing { urgent: true, once: Some(to_wire(Duration::ZERO)), ..Queueing::default() }
}
