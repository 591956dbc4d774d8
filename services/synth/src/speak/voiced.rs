//! The part of a Speak that turns text into speech, or else into a chime.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::SemaphorePermit;
use tokio::time::timeout;
use vox_audio::WordTimeline;
use vox_models::CatalogEntry;
use vox_proto::playback::{Clip, ticket::Content as Sound};
use vox_runtime::{Fault, Reason};

use super::Job;
use super::request::Request;
use super::ticket::Feed;
use crate::models::Retry;
use crate::narration::Narration;
use crate::synth::Synth;
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

/// A vendor's voice that takes longer than this to find is waiting for the network.
const SLOW_VOICE_LOOKUP: Duration = Duration::from_millis(100);

impl Job {
    pub(super) async fn voice(
        &mut self,
        request: &Request,
        text: String,
        wanted: &VoiceRequest,
        mode: Fallback,
    ) -> Result<(), Fault> {
        let synth = self.synth.clone();
        let mut choice = pin!(synth.voice_chain(wanted, mode));
        let in_time = async {
            if synth.providers.is_vendor(wanted) {
                timeout(SLOW_VOICE_LOOKUP, &mut choice).await.ok()
            } else {
                Some(choice.as_mut().await)
            }
        };
        let (passage, in_time, playback) =
            tokio::join!(synth.prepare(text, wanted), in_time, self.connect(request));
        let passage = passage?;
        self.record.text = passage.text.clone();
        self.record.keep_written(&request.written, &wanted.redactor);
        self.is_voiced = true;
        let choice = match in_time {
            Some(choice) => choice,
            None => self.wait_for_vendor(request, choice).await,
        };
        let mut chain = match choice? {
            VoiceChoice::Ready(chain) => chain,
            VoiceChoice::Awaits(entry) => self.wait_for_download(wanted, entry).await?,
        };

        chain.follow_language_of(&passage.text).await;
        let opening = chain.opening(&passage.lines[0].spoken).await;
        self.record.fallback = chain.fallback.clone();
        let failure = match opening {
            None => chain.why_none(),
            Some(voice) => {
                let (provider, voice) = (voice.profile().provider, voice.profile().name.clone());
                self.record.name_voice(provider, &voice, &self.redactor);
                let clip =
                    Clip { text: passage.text.to_string(), provider: provider.into(), voice };
                let mut narration = Narration::new(&synth.pieces, &passage, chain);
                narration.opening = request.notice.and(synth.openings.of(&passage.lines[0].spoken));
                let mut feed = Feed { narration, pause: request.pause, failed_at_start: false };
                let ticket = request.ticket(Sound::Speech(clip));
                let played =
                    self.play(playback, ticket, Some(&mut feed), WordTimeline::default()).await;
                self.record.attribute(feed.narration.attribution(), &self.redactor);
                match played {
                    Err(why) if feed.failed_at_start => why,
                    played => return played,
                }
            }
        };

        self.accept();
        match request.chime_for(&failure) {
            Some(chime) => self.chime(request, chime).await,
            None => Err(failure),
        }
    }

    /// Lets other calls pass meanwhile.
    async fn wait_for_vendor(
        &mut self,
        request: &Request,
        choice: impl Future<Output = Result<VoiceChoice, Fault>>,
    ) -> Result<VoiceChoice, Fault> {
        let synth = self.synth.clone();
        let _permit = permit(&synth)?;
        self.place = None;
        // Anything else may yet be refused for its voice.
        if request.notice.is_some() && !request.wanted.is_strict {
            self.accept();
            self.reply.tell_of_slow_vendor();
        }
        let choice = choice.await;
        self.place = Some(synth.order.join());
        choice
    }

    async fn wait_for_download(
        &mut self,
        wanted: &VoiceRequest,
        entry: &'static CatalogEntry,
    ) -> Result<VoiceChain, Fault> {
        let synth = self.synth.clone();
        let _permit = permit(&synth)?;
        self.place = None;
        self.record.name_voice(crate::provider::LOCAL, entry.name, &self.redactor);
        self.accept();
        let report = |progress| async { self.reply.tell_progress(progress) };
        let ended = synth.models.download(entry, Retry::AfterPause, report).await;
        self.place = Some(synth.order.join());
        Ok(VoiceChain::after_download(&synth.providers, wanted, entry, ended).await)
    }
}

fn permit(synth: &Synth) -> Result<SemaphorePermit<'_>, Fault> {
    synth.wait_permits.try_acquire().map_err(|_| {
        Reason::QueueFull.because(
            "The limit of 256 waiting utterances is reached. Wait for the voice to download, or \
             for its vendor to answer.",
        )
    })
}
