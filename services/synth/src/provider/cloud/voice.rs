//! One of a vendor's voices speaking.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::{StreamExt, stream};
use vox_runtime::{Fault, Reason};
use vox_vendor::{Download, Pcm, VendorError, at_least};

use super::Shared;
use super::account::{Account, SpeechParams};
use super::listed::Listed;
use super::pacing::Pacing;
use crate::chunk::Chunk;
use crate::language;
use crate::provider::{Chunks, Profile, Voice};
use crate::voice_request::VoiceRequest;

/// Short enough for a stand-in to load and take over before playback gives the ticket up.
const FIRST_AUDIO_TIMEOUT: Duration = Duration::from_secs(6);
/// A chunk has one word mark, so it is about as long as a short word.
const CHUNKS_A_SECOND: usize = 5;
/// More audio than this many times the expected, and this much over, is not our text.
const MOST_OVERRUN: usize = 8;
const SPARE_SECONDS: usize = 60;

pub(super) struct CloudVoice {
    profile: Profile,
    shared: Arc<Shared>,
    account: Arc<dyn Account>,
    listed: Listed,
    params: SpeechParams,
    is_strict: bool,
    /// Set once any audio has come that would look no different if it were cut.
    may_be_cut: AtomicBool,
}

impl CloudVoice {
    pub(super) fn new(
        shared: Arc<Shared>,
        account: Arc<dyn Account>,
        model: String,
        listed: Listed,
        wanted: &VoiceRequest,
    ) -> Self {
        let params = account.params(&model, &listed, wanted);
        let address = account.info().address.as_str();
        let profile = Profile {
            provider: shared.api.name(),
            name: listed.short_name().into(),
            language: match listed.language.as_str() {
                "" => wanted.language.clone().unwrap_or_else(|| "en".into()),
                own => own.into(),
            },
            model: params.model.clone(),
            settings: format!("{address} {} {} {}", params.voice, params.speed, params.options),
        };
        let (is_strict, may_be_cut) = (wanted.is_strict, AtomicBool::new(false));
        Self { profile, shared, account, listed, params, is_strict, may_be_cut }
    }

    async fn attempt(
        self: Arc<Self>,
        text: Arc<str>,
        least_bytes: usize,
    ) -> Result<Pcm, VendorError> {
        let speech = self.account.speak(&self.params, &text).await?;
        self.may_be_cut.fetch_or(!speech.has_marked_end, Ordering::Relaxed);
        self.shared.cooldown.end(self.account.info());
        let characters = text.chars().count() as u64;
        self.shared.characters.fetch_add(characters, Ordering::Relaxed);
        tracing::debug!(provider = self.profile.provider, characters, "a vendor took a request");
        Ok(at_least(least_bytes, speech.audio))
    }

    fn fault(&self, trouble: &VendorError) -> Fault {
        if trouble.reason == Reason::UnknownVoice {
            self.shared.voice_lists.forget_voice(self.account.as_ref(), &self.listed.id);
        }
        self.shared.cooldown.after(self.account.info(), trouble)
    }
}

impl Voice for CloudVoice {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn longest_request(&self) -> Option<usize> {
        Some(self.params.longest)
    }

    fn is_damaged(&self) -> bool {
        self.may_be_cut.load(Ordering::Relaxed)
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        if !self.listed.language.is_empty() && !language::reads(&self.listed.language, &spoken) {
            return stream::iter([Err(self.profile.cannot_read())]).boxed();
        }
        if !self.is_strict
            && let Err(why) = self.shared.cooldown.check(self.account.info())
        {
            return stream::iter([Err(why)]).boxed();
        }
        let sample_rate = self.params.sample_rate;
        let second = 2 * sample_rate as usize;
        let pacing = Pacing::new(&spoken, sample_rate, self.params.speed);
        let most_bytes = pacing.expected_bytes * MOST_OVERRUN + second * SPARE_SECONDS;
        let (voice, text) = (self.clone(), Arc::<str>::from(spoken));
        let least_bytes = pacing.least_bytes;
        let download = Download::start(FIRST_AUDIO_TIMEOUT, most_bytes, move || {
            voice.clone().attempt(text.clone(), least_bytes)
        });
        let next = move |(voice, mut download, mut pacing): (Arc<Self>, Download, Pacing)| async move {
            let run = download.next(second / CHUNKS_A_SECOND).await;
            let Some(run) = run.map_err(|trouble| voice.fault(&trouble))? else { return Ok(None) };
            let said_bytes = pacing.said_bytes(run.end_bytes, run.total_bytes);
            Ok(Some((Chunk { pcm: run.pcm, sample_rate, said_bytes }, (voice, download, pacing))))
        };
        stream::try_unfold((self, download, pacing), next).boxed()
    }
}
