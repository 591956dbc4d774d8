//! Albums that come from a caller's files, and go to them.

use std::path::Path;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use tonic::Streaming;
use vox_proto::programs::{AlbumLabel, FilePiece, ImportAlbumRequest, import_album_request::Step};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason, blocking, transfer};

use crate::audio::{self, Label};
use crate::making::AlbumMaker;
use crate::store::{self, Album, Format, Library, Manifest, Part, Tags};

const LARGEST_FILE: u64 = 4 << 30;
const MOST_FILES: u32 = 999;
const ARRIVING: &str = "arriving";

pub(crate) async fn import(
    maker: &AlbumMaker,
    mut steps: Streaming<ImportAlbumRequest>,
    redactor: Redactor,
) -> Result<Album, Fault> {
    let out_of_place = || Reason::BadRequest.because("Send one label, and then its files.");
    let Some(Step::Label(label)) = steps.message().await?.and_then(|first| first.step) else {
        return Err(out_of_place());
    };
    let (total, tags) = (label.files, tags(&label, &redactor)?);
    let mut pieces = steps.map(|next| match next?.step {
        Some(Step::File(piece)) => Ok(piece),
        _ => Err(out_of_place()),
    });
    let draft = maker.with_library(Library::draft).await?;
    let mut manifest = Manifest::new(Format::Playlist, tags.clone(), Some(total));
    for index in 1..=total {
        let (folder, tags, redactor) = (draft.path().to_owned(), tags.clone(), redactor.clone());
        let file = transfer::receive(&mut pieces, &folder.join(ARRIVING), LARGEST_FILE).await?;
        let name = file.ok_or_else(out_of_place)?.name;
        let part = blocking(move || to_part(&folder, &name, &tags, (index, total), &redactor));
        manifest.put(part.await?);
    }
    maker.with_library(move |library| library.create(draft, manifest, None::<&()>)).await
}

fn tags(label: &AlbumLabel, redactor: &Redactor) -> Result<Tags, Fault> {
    let title = store::label("title", &label.title, redactor)?;
    if title.is_empty() || !(1..=MOST_FILES).contains(&label.files) {
        return Err(Reason::BadRequest.because("An album takes a title, and 1 to 999 files."));
    }
    let style = store::label("style", &label.style, redactor)?;
    let vibe = store::label("vibe", &label.vibe, redactor)?;
    Ok(Tags { style, vibe, name: Some(title) })
}

/// Makes a part of the file that has just arrived in `folder`.
fn to_part(
    folder: &Path,
    name: &str,
    tags: &Tags,
    track: (u32, u32),
    redactor: &Redactor,
) -> Result<Part, Fault> {
    let refuse = |why: &dyn std::fmt::Display| {
        Reason::AudioDamaged
            .because(format!("{name} cannot be played: {why}. Nothing was added; leave it out."))
    };
    let (name, file) = (Path::new(name), folder.join(ARRIVING));
    let ending = transfer::audio_ending(name)
        .ok_or_else(|| refuse(&"its name does not end as an audio file's does"))?;
    let measure = audio::measure(store::open(folder, ARRIVING)?).map_err(|why| refuse(&why))?;
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let kept = |text: &str| store::opening(&redactor.redact(text));
    let own = vox_audio::Tags::of(store::open(folder, ARRIVING)?);
    let title = kept(own.title.as_deref().unwrap_or(&stem));
    let album = tags.name.as_deref().unwrap_or_default();
    let label = Label { album, genre: &tags.style, title: &title, track: Some(track) };
    let mut part = Part::ready(track.0, ending, kept(&audio::tag(&file, &label)?), measure);
    (part.artist, part.album) = (own.artist.as_deref().map(kept), own.album.as_deref().map(kept));
    fs_err::rename(file, folder.join(&part.file))?;
    Ok(part)
}

/// Each file is opened only when its turn comes.
pub(crate) fn export(album: Album) -> impl Stream<Item = Result<FilePiece, Fault>> {
    let open = move |folder: std::path::PathBuf, name: String| match store::open(&folder, &name) {
        Ok(file) => Ok(transfer::send(name, file)),
        Err(error) => Err(Reason::AlbumDamaged.because(format!(
            "The album's file {name:?} cannot be sent: {error}. Take it out of the manifest."
        ))),
    };
    let each = move |(folder, name)| blocking(move || open(folder, name));
    let names = album.files().into_iter().map(move |name| (album.folder.clone(), name));
    stream::iter(names).then(each).try_flatten()
}
