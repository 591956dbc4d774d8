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
use crate::narration::{self, Narration};
use crate::synth::Synth;
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

/// A vendor's voice that takes longer than this to find is waiting for the network.
const TO_FIND_A_VOICE: Duration = Duration::from_millis(100);

impl Job {
    pub(super) async fn voice(
        &mut self,
        request: &Request,
        text: String,
        wanted: &VoiceRequest,
        manner: Fallback,
    ) -> Result<(), Fault> {
        let synth = self.synth.clone();
        let mut voice_choice = pin!(synth.voice_chain(wanted, manner));
        let in_time = async {
            if synth.providers.is_vendor(wanted) {
                timeout(TO_FIND_A_VOICE, &mut voice_choice).await.ok()
            } else {
                Some(voice_choice.as_mut().await)
            }
        };
        let (passage, in_time, playback) =
            tokio::join!(synth.prepare(text, &wanted.redactor), in_time, self.connect(request));
        let passage = passage?;
        self.record.text = passage.text.clone();
        self.is_voiced = true;
        let voice_choice = match in_time {
            Some(voice_choice) => voice_choice,
            None => self.wait_for_vendor(request, voice_choice).await,
        };
        let mut chain = match voice_choice? {
            VoiceChoice::Ready(chain) => chain,
            VoiceChoice::Awaits(entry) => self.wait_for_download(wanted, entry).await?,
        };

        let opening = chain.opening(&passage.lines[0].spoken).await;
        self.record.fallback = chain.fallback.clone();
        let speechless = match opening {
            None => narration::no_voice(&chain),
            Some(voice) => {
                let (provider, voice) = (voice.profile().provider, voice.profile().name.clone());
                self.record.name_voice(provider, &voice, &self.redactor);
                let clip =
                    Clip { text: passage.text.to_string(), provider: provider.into(), voice };
                let narration = Narration::new(&synth.pieces, &passage, chain);
                let mut feed = Feed::new(narration, request.pause);
                let ticket = request.ticket(Sound::Speech(clip));
                let played =
                    self.play(playback, ticket, Some(&mut feed), WordTimeline::default()).await;
                self.record.credit(feed.credits(), &self.redactor);
                match played {
                    Err(why) if feed.is_speechless => why,
                    played => return played,
                }
            }
        };

        self.accept();
        match request.chime_for(&speechless) {
            Some(chime) => self.chime(request, chime).await,
            None => Err(speechless),
        }
    }

    /// Lets other calls pass meanwhile.
    async fn wait_for_vendor(
        &mut self,
        request: &Request,
        voice_choice: impl Future<Output = Result<VoiceChoice, Fault>>,
    ) -> Result<VoiceChoice, Fault> {
        let synth = self.synth.clone();
        let _permit = permit(&synth)?;
        self.place = None;
        // Anything else may yet be refused for its voice.
        if request.notice.is_some() && !request.wanted.is_strict {
            self.accept();
            self.caller.tell_of_slow_vendor();
        }
        let voice_choice = voice_choice.await;
        self.place = Some(synth.order.join());
        voice_choice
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
        let mut download = synth.models.fetch(entry, Retry::AfterPause);
        let ended = loop {
            match download.next().await {
                Ok(Some(progress)) => self.caller.tell_progress(progress),
                ended => break ended.map(drop),
            }
        };
        self.place = Some(synth.order.join());
        Ok(VoiceChain::after_download(&synth.providers, wanted, entry, ended).await)
    }
}

fn permit(synth: &Synth) -> Result<SemaphorePermit<'_>, Fault> {
    synth.waiting_room.try_acquire().map_err(|_| {
        Reason::QueueFull.because(
            "The limit of 256 waiting utterances is reached. Wait for the voice to download, or \
             for its vendor to answer.",
        )
    })
}
