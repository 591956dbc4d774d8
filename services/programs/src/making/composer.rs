//! Ordering a track from ElevenLabs.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use vox_runtime::{Fault, Reason};
use vox_settings::Settings;
use vox_vendor::{Account, Reply, VendorError};

use super::{AlbumMaker, DRAFT, PartFailure, finish, prompts};
use crate::audio::Label;
use crate::store::{self, Album, Format, Library, Manifest, Tags};

/// For a track of the middle length. The vendor's price depends on the plan.
pub(crate) const CREDITS_A_TRACK: u32 = 2000;
const LENGTH_MS: RangeInclusive<u32> = 90_000..=210_000;
const COMPOSE_TIMEOUT: Duration = Duration::from_secs(600);
const LARGEST_TRACK: usize = 64 << 20;
/// Someone is waiting for a single track, so it is given up sooner than one of a pool.
const SINGLE_RETRIES: u32 = 2;
/// The style and the vibe of a single track.
const CUSTOM: &str = "custom";

/// A pool that is being filled, and one single track beside it.
pub(super) const MOST_AT_ONCE: usize = 2;
pub(super) const CODES: &[(&str, Reason)] = &[
    ("bad_prompt", Reason::PromptRefused),
    ("quota_exceeded", Reason::QuotaSpent),
    ("missing_permissions", Reason::VendorRefused),
    ("subscription_required", Reason::VendorRefused),
    ("paid_plan_required", Reason::VendorRefused),
];

pub(crate) fn music_account(settings: &Settings) -> Result<Account, Fault> {
    Account::elevenlabs(settings).map_err(|fault| match fault.reason() {
        Reason::NoKey => Reason::NoKey.because(
            "Making music needs an ElevenLabs key. Run `vox config set ELEVENLABS_API_KEY`, \
             or play your own files with `vox music add`.",
        ),
        _ => fault,
    })
}

/// Makes an album of one track.
pub(crate) async fn single(maker: &AlbumMaker, prompt: &str, title: &str) -> Result<Album, Fault> {
    let settings = maker.context.settings().await;
    let prompt = prompts::checked(prompt, &settings.redactor)?;
    let title = store::label("title", title, &settings.redactor)?;
    let title = if title.is_empty() { store::opening(&prompt) } else { title };
    music_account(&settings)?;
    let draft = maker.with_library(Library::draft).await?;
    let file = draft.path().join(DRAFT);
    for failures in 1.. {
        let Err(failure) = compose(maker, &prompt, false, &file).await else { break };
        let delay = failure.delay(failures).filter(|_| failures <= SINGLE_RETRIES);
        tokio::time::sleep(delay.ok_or(failure.fault)?).await;
    }
    let keep = move |library: &Library| {
        let label = Label { album: &title, genre: CUSTOM, title: &title, track: Some((1, 1)) };
        let part = finish(draft.path(), &label)?;
        fs_err::rename(file, draft.path().join(&part.file))?;
        let tags = Tags { style: CUSTOM.into(), vibe: CUSTOM.into(), name: Some(title) };
        let mut manifest = Manifest::new(Format::Playlist, tags, Some(1));
        manifest.prompt_fingerprint = prompts::fingerprint(&prompt);
        manifest.put(part);
        library.create(draft, manifest, None::<&()>)
    };
    maker.with_library(keep).await
}

/// One attempt, which counts against the day's cap unless the vendor refuses it.
pub(super) async fn compose(
    maker: &AlbumMaker,
    prompt: &str,
    is_instrumental: bool,
    file: &Path,
) -> Result<(), PartFailure> {
    let account = music_account(&*maker.context.settings().await)?;
    let explained = |trouble| failure(&account, trouble);
    let order = json!({
        "prompt": prompt,
        "music_length_ms": fastrand::u32(LENGTH_MS),
        "force_instrumental": is_instrumental,
    });
    let (path, query) = (["v1", "music", "stream"], [("output_format", "mp3_44100_128")]);
    let request = account.request(&path, &query, Some(&order)).map_err(explained)?;

    maker.owner.claim_track().await?;
    let fetch = async {
        let answer = maker.vendor.send(request).await;
        if answer.is_err() {
            maker.owner.refund_track().await?;
        }
        download(&account, answer.map_err(explained)?, file).await
    };
    let late = |_| explained(VendorError::unavailable(format!("no track in {COMPOSE_TIMEOUT:?}")));
    tokio::time::timeout(COMPOSE_TIMEOUT, fetch).await.map_err(late)?
}

async fn download(account: &Account, mut reply: Reply, file: &Path) -> Result<(), PartFailure> {
    let mut file = tokio::fs::File::create(file).await.map_err(Fault::from)?;
    let mut size = 0;
    while let Some(chunk) = reply.chunk().await.map_err(|trouble| failure(account, trouble))? {
        size += chunk.len();
        if size > LARGEST_TRACK {
            let trouble = VendorError::unavailable("it sent far too much audio").lasting();
            return Err(failure(account, trouble));
        }
        file.write_all(&chunk).await.map_err(Fault::from)?;
    }
    Ok(file.flush().await.map_err(Fault::from)?)
}

fn failure(account: &Account, trouble: VendorError) -> PartFailure {
    PartFailure { retry_after: trouble.retry(), fault: account.explain(trouble) }
}
