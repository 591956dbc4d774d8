//! A provider made of a speech program that the system has.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use vox_platform::Stamp;
use vox_proto::synth as wire;
use vox_runtime::{Fault, Reason, blocking};

use super::program::{self, Program};
use super::{Chunks, Profile, Provider, Unready, Voice, no_voice_speaks, unknown_voice};
use crate::chunk::Chunk;
use crate::language;
use crate::voice_request::VoiceRequest;

/// Asking the program takes longer than saying a sentence, but voices do get installed.
const LISTING_LIFETIME: Duration = Duration::from_secs(60);
pub(super) const NATURAL_WORDS_PER_MINUTE: u32 = 175;

/// What one such program does its own way.
#[async_trait]
pub(super) trait SpeechProgram: Sized + Send + Sync + 'static {
    const NAME: &'static str;
    /// The names that the program goes by, the best first.
    const PROGRAMS: &'static [&'static str];
    const STANDS_IN: bool;
    /// Otherwise it says "Chinese letter" for each.
    const READS_KANJI: bool;

    /// What to do when there is no such program.
    fn advice() -> String;

    /// Its voices, those to be preferred first.
    async fn list(program: &Program) -> Result<Vec<wire::Voice>, Fault>;

    /// A voice that goes by a name that is not in the list.
    fn unlisted(_name: &str, _voices: &[wire::Voice]) -> Option<wire::Voice> {
        None
    }

    /// The other sounds that a variant picks from, in the language of `plain`.
    fn variants(plain: &wire::Voice, all: &[wire::Voice]) -> Vec<wire::Voice>;

    /// Speaks `text` into a WAV.
    async fn record(voice: &SystemVoice<Self>, text: &str) -> Result<Vec<u8>, Fault>;
}

pub(super) struct System<D> {
    kind: PhantomData<D>,
    /// Where to look in place of `PATH`.
    folder: Option<std::path::PathBuf>,
    listing: Mutex<Option<Arc<Listing>>>,
}

struct Listing {
    program: Program,
    stamp: Option<Stamp>,
    voices: Vec<wire::Voice>,
    made: Instant,
}

impl<D: SpeechProgram> System<D> {
    pub(super) fn new() -> Self {
        Self { kind: PhantomData, folder: None, listing: Mutex::default() }
    }

    #[cfg(test)]
    pub(super) fn in_folder(folder: &std::path::Path) -> Self {
        Self { folder: Some(folder.into()), ..Self::new() }
    }

    async fn locate(&self) -> Result<(Program, Option<Stamp>), Fault> {
        let path = self.folder.clone().map(Into::into).or_else(|| std::env::var_os("PATH"));
        blocking(move || {
            let mut names = D::PROGRAMS.iter();
            let found = names.find_map(|name| which::which_in(name, path.as_ref(), "/").ok());
            let found = found.ok_or_else(|| {
                let (name, advice) = (D::NAME, D::advice());
                Reason::ProviderUnavailable
                    .because(format!("The {name} provider's program is not installed. {advice}"))
            })?;
            let stamp = Stamp::of(&found);
            Ok((Program(found), stamp))
        })
        .await
    }

    async fn listing(&self) -> Result<Arc<Listing>, Fault> {
        let kept = self.listing.lock().clone();
        if let Some(listing) = kept.filter(|listing| listing.made.elapsed() < LISTING_LIFETIME) {
            return Ok(listing);
        }
        let (program, stamp) = self.locate().await?;
        let mut voices = D::list(&program).await?;
        // Only listed names reach the command line, so none can act as an option.
        voices.retain(|voice| voice.name.starts_with(char::is_alphanumeric));
        let listing = Arc::new(Listing { program, stamp, voices, made: Instant::now() });
        Ok(self.listing.lock().insert(listing).clone())
    }

    fn choose(wanted: &VoiceRequest, voices: &[wire::Voice]) -> Result<wire::Voice, Fault> {
        if let Some(name) = &wanted.voice {
            let found = named(name, voices).cloned().or_else(|| D::unlisted(name, voices));
            let names = voices.iter().map(|voice| voice.name.as_str());
            return found.ok_or_else(|| unknown_voice(D::NAME, name, names));
        }
        let plain = match &wanted.language {
            Some(code) => speaking(code, voices).ok_or_else(|| {
                no_voice_speaks(D::NAME, code, voices.iter().map(|voice| voice.language.as_str()))
            })?,
            None => voices.first().ok_or_else(|| {
                let message = format!("The {} provider lists no voices. {}", D::NAME, D::advice());
                Reason::ProviderUnavailable.because(message)
            })?,
        };
        Ok(wanted.variant_in(&D::variants(plain, voices)).unwrap_or(plain).clone())
    }
}

pub(super) fn named<'a>(name: &str, voices: &'a [wire::Voice]) -> Option<&'a wire::Voice> {
    let name = name.to_lowercase();
    voices.iter().find(|voice| voice.name.to_lowercase() == name)
}

pub(super) fn speaking<'a>(code: &str, voices: &'a [wire::Voice]) -> Option<&'a wire::Voice> {
    let base = language::base(code);
    let exact = voices.iter().find(|voice| language::same_locale(&voice.language, code));
    exact.or_else(|| voices.iter().find(|voice| language::base(&voice.language) == base))
}

#[async_trait]
impl<D: SpeechProgram> Provider for System<D> {
    fn name(&self) -> &'static str {
        D::NAME
    }

    fn stands_in(&self) -> bool {
        D::STANDS_IN
    }

    async fn check(&self) -> Result<(), Fault> {
        self.locate().await.map(drop)
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        Ok(self.listing().await?.voices.clone())
    }

    async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        let listing = self.listing().await?;
        let wire::Voice { name, language, .. } = Self::choose(wanted, &listing.voices)?;
        let words_per_minute = NATURAL_WORDS_PER_MINUTE * wanted.rate / 100;
        let settings = format!("{words_per_minute} {:?}", listing.stamp);
        let profile = Profile { provider: D::NAME, name, language, model: String::new(), settings };
        let program = listing.program.clone();
        Ok(Arc::new(SystemVoice::<D> { kind: PhantomData, program, words_per_minute, profile }))
    }
}

pub(super) struct SystemVoice<D> {
    kind: PhantomData<D>,
    pub(super) program: Program,
    pub(super) words_per_minute: u32,
    pub(super) profile: Profile,
}

impl<D: SpeechProgram> SystemVoice<D> {
    /// These programs are far faster than speech, so a sentence is taken whole.
    async fn chunks(self: Arc<Self>, spoken: String) -> Result<Vec<Chunk>, Fault> {
        let code = &self.profile.language;
        if !language::reads(code, &spoken) || !D::READS_KANJI && language::has_kanji(code, &spoken)
        {
            return Err(self.profile.cannot_read());
        }
        let wav = D::record(&self, &program::without_commands(&spoken)).await?;
        blocking(move || {
            let (samples, rate) =
                program::decode_wav(&wav).map_err(|why| self.program.failure(why))?;
            Ok(Chunk::spread(&samples, rate, &spoken))
        })
        .await
    }
}

impl<D: SpeechProgram> Voice for SystemVoice<D> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        let whole = stream::once(self.chunks(spoken));
        whole.map_ok(|chunks| stream::iter(chunks).map(Ok)).try_flatten().boxed()
    }
}
