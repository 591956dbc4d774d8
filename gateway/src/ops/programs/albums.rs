//! Making, listing, fetching and deleting albums.

use std::path::PathBuf;

use futures::{SinkExt, StreamExt, TryStreamExt};
use serde_json::{Value, json};
use vox_proto::programs::{
    Album, AlbumLabel, AlbumPart, CreateTrackRequest, ExportAlbumRequest, Format,
    ImportAlbumRequest, ListAlbumsRequest, RemoveAlbumRequest, export_album_response::Step as Sent,
    import_album_request::Step,
};
use vox_proto::time::from_wire;
use vox_runtime::Fault;

use super::files::{self, Destination};
use super::{Answer, broke_off, dj, noun, outcome};
use crate::clients::Clients;

/// Some half a million tracks.
const LARGEST_LISTING: usize = 64 << 20;

/// What to call an album of the user's own files.
#[derive(clap::Args)]
pub(crate) struct Label {
    /// [default: the folder's name, or the first file's]
    #[arg(long)]
    pub(crate) title: Option<String>,
    /// Its genre, for `play --style`
    #[arg(long)]
    pub(crate) style: Option<String>,
    /// Its mood, for `play --vibe`
    #[arg(long)]
    pub(crate) vibe: Option<String>,
}

/// As a manifest has it.
pub(super) fn format_word(format: Format) -> &'static str {
    if format == Format::Music { "playlist" } else { noun(format) }
}

fn listing(album: &Album) -> Value {
    let Album { id, name, style, vibe, ready, total, .. } = album;
    json!({
        "id": id, "style": style, "vibe": vibe, "name": name,
        "format": noun(album.format()), "ready": ready, "total": total,
    })
}

/// `more` follows the name.
fn about(album: Option<Album>, verb: &str, more: &str) -> Answer {
    let album = album.unwrap_or_default();
    let text = format!("{} {} ({}) {more}", dj::line(album.format(), verb), album.name, album.id);
    Answer::saying(text, json!({ "album_id": album.id, "name": album.name, "parts": album.ready }))
}

fn named(left_out: &[String]) -> String {
    if left_out.is_empty() {
        return String::new();
    }
    let names: Vec<String> = left_out.iter().map(|name| format!("{name:?}")).collect();
    format!(" Left out, as no audio that Vox knows: {}.", names.join(", "))
}

pub(crate) async fn generate(
    clients: &Clients,
    prompt: String,
    title: Option<String>,
) -> Result<Answer, Fault> {
    let request = CreateTrackRequest { prompt, title: title.unwrap_or_default() };
    let made = outcome(clients.programs().await?.create_track(request).await?).await?;
    let cost = format!("cost about {} credits.", made.credits);
    Ok(about(made.album, "new", &cost).with("credits", made.credits))
}

pub(crate) async fn add(
    clients: &Clients,
    paths: &[PathBuf],
    label: Label,
) -> Result<Answer, Fault> {
    let paths: Vec<PathBuf> = paths.iter().map(|path| clients.folder.join(path)).collect();
    let files::Found { audio: found, left_out } = files::audio_in(&paths)?;
    let label = AlbumLabel {
        title: label.title.unwrap_or_else(|| files::title_of(&paths)),
        style: label.style.unwrap_or_default(),
        vibe: label.vibe.unwrap_or_default(),
        files: found.len().try_into().unwrap_or(u32::MAX),
    };
    let mut programs = clients.programs().await?;
    let (mut steps, outgoing) = futures::channel::mpsc::channel(1);
    let upload = async move {
        // If the call has ended, its answer says why.
        let request = |step| ImportAlbumRequest { step: Some(step) };
        steps.send(request(Step::Label(label))).await.ok();
        for path in found {
            let mut pieces = Box::pin(files::pieces(path)?);
            while let Some(piece) = pieces.try_next().await? {
                if steps.send(request(Step::File(piece))).await.is_err() {
                    return Ok(());
                }
            }
        }
        Ok(())
    };
    let answer = async { outcome(programs.import_album(outgoing).await?).await };
    let ((), added) = tokio::try_join!(upload, answer)?;
    let more = format!("is ready to play.{}", named(&left_out));
    Ok(about(added.album, "add", &more).with("left_out", left_out))
}

pub(crate) async fn list(clients: &Clients, format: Format) -> Result<Answer, Fault> {
    let request = ListAlbumsRequest { format: format.into(), ..ListAlbumsRequest::default() };
    let listed = clients.programs().await?.list_albums(request).await?.into_inner();
    let mut text = format!("{} {} saved.", dj::line(format, "list"), listed.albums.len());
    let mut programs = Vec::new();
    for album in &listed.albums {
        let Album { id, name, style, vibe, ready, total, .. } = album;
        let tags = [style.as_str(), vibe.as_str()].join(" ");
        text += format!("\n{id}  {ready:>2}/{total:<2}  {name}  [{}]", tags.trim())
            .trim_end_matches("  []");
        programs.push(listing(album));
    }
    if !listed.problems.is_empty() {
        text += &format!("\n{} cannot be read. Run `vox doctor`.", listed.problems.len());
    }
    Ok(Answer::saying(text, json!({ "programs": programs })))
}

/// Of every format and with their parts, newest first, and why any others cannot be read.
pub(crate) async fn list_all(clients: &Clients) -> Result<Value, Fault> {
    let request = ListAlbumsRequest { every_format: true, with_parts: true, ..Default::default() };
    let mut programs = clients.programs().await?.max_decoding_message_size(LARGEST_LISTING);
    let listed = programs.list_albums(request).await?.into_inner();
    let albums = listed.albums.iter().map(|album| {
        let parts = album.parts.iter().map(|AlbumPart { index, title, artist, album, length }| {
            let seconds = length.map(|it| from_wire(it).as_secs());
            json!({ "index": index, "title": title, "artist": artist, "album": album, "seconds": seconds })
        });
        let mut shown = listing(album);
        shown["parts"] = parts.collect();
        shown
    });
    let problems = Vec::from_iter(listed.problems.iter().map(|it| &it.message));
    Ok(json!({
        "albums": Vec::from_iter(albums), "last_played": listed.last_played, "problems": problems,
    }))
}

pub(crate) async fn get(
    clients: &Clients,
    format: Format,
    album: String,
    dest: Option<PathBuf>,
) -> Result<Answer, Fault> {
    let request = ExportAlbumRequest { format: format.into(), album };
    let mut steps = clients.programs().await?.export_album(request).await?.into_inner();
    let Some(Sent::Folder(name)) = steps.message().await?.and_then(|first| first.step) else {
        return Err(broke_off());
    };
    let mut pieces = steps.map(|next| match next?.step {
        Some(Sent::File(piece)) => Ok(piece),
        _ => Err(broke_off()),
    });
    let destination = Destination::inside(clients.folder.join(dest.unwrap_or_default()))?;
    let path = destination.folder(&name, &mut pieces).await?;
    let id = files::album_id(&path);
    let text = format!("{} Saved in {}.", dj::line(format, "get"), path.display());
    Ok(Answer::saying(text, json!({ "album_id": id, "path": path.to_string_lossy() })))
}

pub(crate) async fn remove(
    clients: &Clients,
    format: Format,
    album: String,
) -> Result<Answer, Fault> {
    let request = RemoveAlbumRequest { format: format.into(), album };
    let removed = clients.programs().await?.remove_album(request).await?.into_inner();
    let answer = about(removed.album, "remove", "is deleted.");
    let id = answer.json["album_id"].clone();
    Ok(answer.with("removed", id))
}
