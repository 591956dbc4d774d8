//! The part of a Speak that turns text into speech, or else into a chime.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::SemaphorePermit;
use tokio::time::timeout;
use vox_models::CatalogEntry;
use vox_proto::playback::v1::Clip;
use vox_proto::playback::v1::ticket::Content as Sound;
use vox_runtime::{Fault, Reason};

use super::Job;
use super::marks::Marks;
use super::request::Request;
use super::ticket::Feed;
use crate::cast::{Cast, Casting, Manner};
use crate::models::Retry;
use crate::narration::{self, Narration};
use crate::synth::Synth;
use crate::wish::Wish;

/// A vendor's voice that takes longer than this to find is waiting for the network.
const TO_FIND_A_VOICE: Duration = Duration::from_millis(100);

impl Job {
    pub(super) async fn voice(
        &mut self,
        request: &Request,
        text: String,
        wish: &Wish,
        manner: Manner,
    ) -> Result<(), Fault> {
        let synth = self.synth.clone();
        let mut casting = pin!(synth.cast(wish, manner));
        let in_time = async {
            if synth.providers.is_vendor(wish) {
                timeout(TO_FIND_A_VOICE, &mut casting).await.ok()
            } else {
                Some(casting.as_mut().await)
            }
        };
        let (passage, in_time, playback) =
            tokio::join!(synth.prepare(text), in_time, self.connect(request));
        let passage = passage?;
        self.record.text = passage.text.clone();
        self.is_voiced = true;
        let casting = match in_time {
            Some(casting) => casting,
            None => self.wait_for_vendor(request, casting).await,
        };
        let mut cast = match casting? {
            Casting::Ready(cast) => cast,
            Casting::Awaits(entry) => self.wait_for_download(wish, entry).await?,
        };

        let opening = cast.opening(&passage.lines[0].spoken).await;
        self.record.fallback = cast.fallback.clone();
        let speechless = match opening {
            None => narration::no_voice(&cast),
            Some(voice) => {
                let (provider, voice) = (voice.profile().provider, voice.profile().name.clone());
                self.record.name_voice(provider, &voice);
                let clip =
                    Clip { text: passage.text.to_string(), provider: provider.into(), voice };
                let narration = Narration::new(&synth.pieces, &passage, cast);
                let mut feed = Feed::new(narration, request.pause);
                let ticket = request.ticket(Sound::Speech(clip));
                let played = self.play(playback, ticket, Some(&mut feed), Marks::default()).await;
                self.record.credit(feed.credits());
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
        casting: impl Future<Output = Result<Casting, Fault>>,
    ) -> Result<Casting, Fault> {
        let synth = self.synth.clone();
        let _seat = seat(&synth)?;
        self.place = None;
        // Anything else may yet be refused for its voice.
        if request.notice.is_some() && !request.wish.is_strict {
            self.accept();
            self.caller.tell_of_slow_vendor();
        }
        let casting = casting.await;
        self.place = Some(synth.order.join());
        casting
    }

    async fn wait_for_download(
        &mut self,
        wish: &Wish,
        entry: &'static CatalogEntry,
    ) -> Result<Cast, Fault> {
        let synth = self.synth.clone();
        let _seat = seat(&synth)?;
        self.place = None;
        self.record.name_voice(crate::provider::LOCAL, entry.name);
        self.accept();
        let mut download = synth.models.fetch(entry, Retry::AfterPause);
        let ended = loop {
            match download.next().await {
                Ok(Some(progress)) => self.caller.tell_progress(progress),
                ended => break ended.map(drop),
            }
        };
        self.place = Some(synth.order.join());
        Ok(Cast::after_download(&synth.providers, wish, entry, ended).await)
    }
}

fn seat(synth: &Synth) -> Result<SemaphorePermit<'_>, Fault> {
    synth.waiting_room.try_acquire().map_err(|_| {
        Reason::QueueFull.because(
            "The limit of 256 waiting utterances is reached. Wait for the voice to download, or \
             for its vendor to answer.",
        )
    })
}
