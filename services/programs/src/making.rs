//! Making an album's missing parts, one at a time and in order.

mod composer;
mod markdown;
mod prompts;
mod script;
mod voicing;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use vox_runtime::{Context, Fault, Reason, blocking};
use vox_vendor::Vendor;

pub(crate) use self::composer::{CREDITS_A_TRACK, music_account, single};
pub(crate) use self::prompts::Prompts;
pub(crate) use self::script::Script;
pub(crate) use self::voicing::{check_voice, voice};
use crate::audio::{self, Label};
use crate::player::Making;
use crate::store::{self, Album, Format, Library, Part};

const MOST_RETRIES: u32 = 8;
const FIRST_DELAY: Duration = Duration::from_secs(2);
const MAX_DELAY: Duration = Duration::from_secs(60);
/// What a part is called in its draft folder.
const DRAFT: &str = "part.mp3";

/// Whoever has albums made.
#[tonic::async_trait]
pub(crate) trait Owner: Send + Sync {
    /// With no `news`, the album is finished.
    async fn report(&self, album: &Album, news: Option<Making>, failure: Option<Fault>);

    /// Counts a track against the day's cap.
    async fn claim_track(&self) -> Result<(), Fault>;

    /// The vendor refused the order.
    async fn refund_track(&self) -> Result<(), Fault>;
}

/// What it takes to make albums.
#[derive(Clone)]
pub(crate) struct AlbumMaker {
    pub(crate) context: Context,
    owner: Arc<dyn Owner>,
    pub(crate) library: Library,
    vendor: Vendor,
    /// Shows take turns at synth, so that they leave it time for notices.
    synth_turn: Arc<Semaphore>,
}

impl AlbumMaker {
    pub(crate) fn new(context: Context, owner: Arc<dyn Owner>) -> Self {
        let library = Library::at(context.home().music_folder());
        let vendor = Vendor::new(composer::MOST_AT_ONCE, composer::CODES);
        Self { context, owner, library, vendor, synth_turn: Semaphore::new(1).into() }
    }

    /// Runs `work` off the runtime's threads.
    pub(crate) async fn with_library<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Library) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let library = self.library.clone();
        blocking(move || work(&library)).await
    }
}

/// Why a part was not made.
struct PartFailure {
    fault: Fault,
    /// The least wait before another attempt, if one could go better.
    retry_after: Option<Duration>,
}

impl From<Fault> for PartFailure {
    fn from(fault: Fault) -> Self {
        use Reason::{RateLimited, ServiceUnavailable, ShuttingDown, VendorUnavailable};
        let passes = [RateLimited, ServiceUnavailable, ShuttingDown, VendorUnavailable];
        Self { retry_after: passes.contains(&fault.reason()).then_some(Duration::ZERO), fault }
    }
}

impl PartFailure {
    /// How long to wait after this many failures in a row, unless it is time to give up.
    fn delay(&self, failures: u32) -> Option<Duration> {
        let asked = self.retry_after.filter(|_| failures <= MOST_RETRIES)?;
        let backoff = (FIRST_DELAY * 2_u32.pow(failures - 1)).min(MAX_DELAY);
        Some(backoff.max(asked.min(MAX_DELAY * 60)))
    }
}

/// Dropping it cancels the request that is under way.
pub(crate) async fn make(maker: AlbumMaker, mut album: Album) {
    for index in album.missing() {
        for failures in 1.. {
            let failure = match make_part(&maker, &album, index).await {
                Ok(grown) => {
                    album = grown;
                    maker.owner.report(&album, Some(Making::Working), None).await;
                    break;
                }
                Err(failure) => failure,
            };
            let (delay, fault) = (failure.delay(failures), failure.fault);
            tracing::warn!(album = album.id().0, index, reason = fault.reason().name(), "no part");
            if let Some(delay) = delay {
                maker.owner.report(&album, Some(Making::Retrying(failures)), Some(fault)).await;
                tokio::time::sleep(delay).await;
            } else if fault.reason() == Reason::PromptRefused && album.ready().next().is_some() {
                // Others were taken, so it is this variation and not the base prompt.
                let (old, part) = (album.clone(), Part::failed(index, fault.to_string()));
                let marked = maker.with_library(move |library| library.put(&old, part, None));
                album = marked.await.unwrap_or(album);
                maker.owner.report(&album, Some(Making::Working), Some(fault)).await;
                break;
            } else {
                return maker.owner.report(&album, Some(Making::Failed), Some(fault)).await;
            }
        }
    }
    maker.owner.report(&album, None, None).await;
}

async fn make_part(maker: &AlbumMaker, album: &Album, index: u32) -> Result<Album, PartFailure> {
    let draft = maker.with_library(Library::draft).await?;
    let file = draft.path().join(DRAFT);
    let title = if album.manifest.format == Format::Playlist {
        let (prompt, title) = recipe::<Prompts>(album).await?.track(index);
        composer::compose(maker, &prompt, true, &file).await?;
        title
    } else {
        let script: Script = recipe(album).await?;
        let _turn = maker.synth_turn.acquire().await;
        let (segments, title) = script.part(index);
        voice(&maker.context, &script.party(), segments, &file).await?;
        title
    };
    let album = album.clone();
    let keep = move |library: &Library| {
        let (name, genre) = (album.name(), &album.manifest.tags.style);
        let label =
            Label { album: &name, genre, title: &title, track: Some((index, album.total())) };
        library.put(&album, finish(draft.path(), &label)?, Some(&file))
    };
    Ok(maker.with_library(keep).await?)
}

async fn recipe<T: DeserializeOwned + Send + 'static>(album: &Album) -> Result<T, Fault> {
    let (album, name) = (album.clone(), album.name());
    blocking(move || Ok(album.recipe())).await?.map_err(|error| {
        Reason::AlbumDamaged.because(format!(
            "The rest of {name} cannot be made, as its recipe.json cannot be used: {error}. Make it anew."
        ))
    })
}

/// Measures and tags the part in a draft folder.
fn finish(draft: &Path, label: &Label) -> Result<Part, Fault> {
    let measure = audio::measure(store::open(draft, DRAFT)?).map_err(|error| {
        Reason::AudioDamaged.because(format!("What was made cannot be played: {error}. Try again."))
    })?;
    let title = audio::tag(&draft.join(DRAFT), label)?;
    Ok(Part::ready(label.track.map_or(1, |(index, _)| index), "mp3", title, measure))
}
