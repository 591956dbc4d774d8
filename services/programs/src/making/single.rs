//! An album of one generated track.

use vox_runtime::{Fault, blocking};

use super::{AlbumMaker, DRAFT, composer, finish, prompts};
use crate::audio::Label;
use crate::store::{self, Album, Format, Manifest, Tags};

/// Someone is waiting, so it gives up sooner than a fill does.
const MOST_RETRIES: u32 = 2;
const STYLE: &str = "custom";

pub(crate) async fn single(maker: &AlbumMaker, prompt: &str, title: &str) -> Result<Album, Fault> {
    let settings = maker.context.settings().await;
    let prompt = prompts::checked(prompt, &settings.redactor)?;
    let title =
        Some(store::label("title", title, &settings.redactor)?).filter(|title| !title.is_empty());
    let title = title.unwrap_or_else(|| store::opening(&prompt));
    composer::check_key(&settings)?;
    let draft = maker.draft().await?;
    let file = draft.path().join(DRAFT);
    for failures in 1.. {
        let Err(failure) = composer::compose(maker, &prompt, false, &file).await else { break };
        let rest = failure.rest(failures).filter(|_| failures <= MOST_RETRIES);
        tokio::time::sleep(rest.ok_or(failure.fault)?).await;
    }
    let library = maker.library.clone();
    blocking(move || {
        let label = Label { album: &title, genre: STYLE, title: &title, track: Some((1, 1)) };
        let part = finish(draft.path(), &label)?;
        fs_err::rename(file, draft.path().join(&part.file))?;
        let tags = Tags { style: STYLE.into(), vibe: STYLE.into(), name: Some(title) };
        let mut manifest = Manifest::new(Format::Playlist, tags, Some(1));
        manifest.prompt_fingerprint = prompts::fingerprint(&prompt);
        manifest.put(part);
        library.create(draft, manifest, None::<&()>)
    })
    .await
}
