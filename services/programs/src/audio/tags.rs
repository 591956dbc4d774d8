//! ID3 tags, by which other players show our files.

use std::io;
use std::path::Path;

use id3::{Tag, TagLike, Version};

const ARTIST: &str = "vox";

pub(crate) struct Label<'a> {
    pub(crate) album: &'a str,
    pub(crate) genre: &'a str,
    pub(crate) title: &'a str,
    /// Its number, and how many there are.
    pub(crate) track: Option<(u32, u32)>,
}

/// Tags a file that can take it, and flushes it. Its own title, artist and genre stay. Returns its title.
pub(crate) fn tag(path: &Path, label: &Label) -> io::Result<String> {
    if !vox_audio::takes_id3(fs_err::File::open(path)?.into_file())? {
        return vox_platform::fs::flush(path).map(|()| label.title.into());
    }
    let mut tag = Tag::read_from_path(path).unwrap_or_default();
    tag.set_album(label.album);
    tag.set_album_artist(ARTIST);
    for (frame, text) in [("TIT2", label.title), ("TPE1", ARTIST), ("TCON", label.genre)] {
        if tag.get(frame).is_none() && !text.is_empty() {
            tag.set_text(frame, text);
        }
    }
    if let Some((number, total)) = label.track {
        tag.set_track(number);
        tag.set_total_tracks(total);
    }
    // More players read 2.3 than 2.4.
    tag.write_to_path(path, Version::Id3v23).map_err(io::Error::other)?;
    vox_platform::fs::flush(path)?;
    Ok(tag.title().unwrap_or(label.title).into())
}
