//! The caller's side of a transfer.

use std::path::{Path, PathBuf};

use futures::Stream;
use serde_json::Value;
use tempfile::TempDir;
use vox_platform::RealPath;
use vox_proto::programs::FilePiece;
use vox_runtime::transfer::{Received, audio_ending, bare, receive};
use vox_runtime::{Fault, Reason};

#[derive(Default)]
pub(super) struct Found {
    pub(super) audio: Vec<PathBuf>,
    /// All else that is not hidden, by its path within its folder.
    pub(super) left_out: Vec<String>,
}

/// The files that were named, and the audio in the folders that were, in the order of their names.
pub(super) fn audio_in(paths: &[PathBuf]) -> Result<Found, Fault> {
    let mut found = Found::default();
    for path in paths {
        std::fs::metadata(path).map_err(|error| {
            Reason::Storage
                .because(format!("Cannot read {}: {error}. Check the path.", path.display()))
        })?;
        let before = found.audio.len();
        let walk = walkdir::WalkDir::new(path).sort_by_key(|it| in_order(it.path())).into_iter();
        let is_shown =
            |it: &walkdir::DirEntry| it.depth() == 0 || !name_of(it.path()).starts_with('.');
        for entry in walk.filter_entry(is_shown) {
            let entry = entry.map_err(std::io::Error::other)?;
            let file = entry.path();
            if file.is_file() && audio_ending(file).is_some() {
                found.audio.push(file.into());
            } else if entry.depth() > 0 && !entry.file_type().is_dir() {
                found.left_out.push(file.strip_prefix(path).unwrap_or(file).display().to_string());
            }
        }
        if found.audio.len() == before {
            return Err(Reason::BadRequest.because(format!(
                "{} is not named as an MP3, FLAC, Ogg, Opus, M4A, WebM, AIFF or WAV file, and holds none. Leave it out.",
                path.display()
            )));
        }
    }
    Ok(found)
}

/// Track 2 comes before track 10.
fn in_order(path: &Path) -> String {
    let name: Vec<char> = name_of(path).to_lowercase().chars().collect();
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let width = |run: &[char]| if run[0].is_ascii_digit() { 10 } else { 0 };
    runs.map(|run| format!("{:0>1$}", String::from_iter(run), width(run))).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A lone file's name, or else that of the folder.
pub(super) fn title_of(paths: &[PathBuf]) -> String {
    let first = paths.first().and_then(|path| path.real_path().ok()).unwrap_or_default();
    match first.parent() {
        _ if first.is_dir() => name_of(&first),
        Some(folder) if paths.len() > 1 => name_of(folder),
        _ => name_of(&first.with_extension("")),
    }
}

pub(super) fn pieces(path: PathBuf) -> Result<impl Stream<Item = Result<FilePiece, Fault>>, Fault> {
    let name = name_of(&path).replace(|c: char| c.is_control() || c == '\\', " ");
    let file = fs_err::File::open(path)?.into_file();
    Ok(vox_runtime::transfer::send(name.trim_start_matches('.').into(), file))
}

pub(super) fn album_id(folder: &Path) -> Option<Value> {
    let manifest = vox_settings::file::read(&folder.join("manifest.json")).ok()??;
    Some(serde_json::from_str::<Value>(&manifest).ok()?.get_mut("id")?.take())
}

/// Where files arrive. They appear whole, by one rename, and replace nothing.
pub(super) struct Destination {
    dest: PathBuf,
    draft: TempDir,
}

impl Destination {
    pub(super) fn inside(dest: PathBuf) -> Result<Self, Fault> {
        fs_err::create_dir_all(&dest)?;
        Ok(Self { draft: tempfile::tempdir_in(&dest)?, dest })
    }

    pub(super) async fn file(
        self,
        pieces: &mut (impl Stream<Item = Result<FilePiece, Fault>> + Unpin),
    ) -> Result<(PathBuf, u64), Fault> {
        let arriving = self.draft.path().join("file");
        let received = receive(pieces, &arriving, u64::MAX).await?;
        let Received { name, bytes } = received.ok_or_else(super::broke_off)?;
        Ok((self.move_into_place(&arriving, &name)?, bytes))
    }

    pub(super) async fn folder(
        self,
        name: &str,
        pieces: &mut (impl Stream<Item = Result<FilePiece, Fault>> + Unpin),
    ) -> Result<PathBuf, Fault> {
        self.unused_path(name)?;
        let (arriving, folder) = (self.draft.path().join("file"), self.draft.path().join("folder"));
        fs_err::create_dir(&folder)?;
        while let Some(received) = receive(pieces, &arriving, u64::MAX).await? {
            fs_err::rename(&arriving, folder.join(received.name))?;
        }
        self.move_into_place(&folder, name)
    }

    fn unused_path(&self, name: &str) -> Result<PathBuf, Fault> {
        let path = self.dest.join(bare(name)?);
        if path.symlink_metadata().is_err() {
            return Ok(path);
        }
        Err(Reason::AlreadyExists.because(format!(
            "{} exists already. Move it, or give another `dest`.",
            path.display()
        )))
    }

    fn move_into_place(&self, draft: &Path, name: &str) -> Result<PathBuf, Fault> {
        let path = self.dest.join(bare(name)?);
        if vox_platform::fs::rename_without_replacing(draft, &path).is_err() {
            fs_err::rename(draft, self.unused_path(name)?)?;
        }
        Ok(path)
    }
}
