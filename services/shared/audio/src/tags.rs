//! What a file says of itself, in whichever kind of tag its format has.

use std::fs::File;

use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::StandardTag;

#[derive(Debug, Default)]
pub struct Tags {
    pub title: Option<String>,
    pub artist: Option<String>,
    pub album: Option<String>,
}

impl Tags {
    /// A file whose tags cannot be read has none.
    pub fn of(file: File) -> Self {
        let source = MediaSourceStream::new(Box::new(file), Default::default());
        let probe = symphonia::default::get_probe();
        let mut tags = Self::default();
        let Ok(mut format) =
            probe.probe(&Hint::new(), source, Default::default(), Default::default())
        else {
            return tags;
        };
        let mut revisions = format.metadata();
        while let Some(revision) = revisions.current() {
            let of_tracks = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
            let all = revision.media.tags.iter().chain(of_tracks);
            all.filter_map(|tag| tag.std.as_ref()).for_each(|tag| tags.take(tag));
            if revisions.pop().is_none() {
                break;
            }
        }
        tags
    }

    fn take(&mut self, tag: &StandardTag) {
        let (field, text) = match tag {
            StandardTag::TrackTitle(text) => (&mut self.title, text),
            StandardTag::Artist(text) => (&mut self.artist, text),
            StandardTag::Album(text) => (&mut self.album, text),
            _ => return,
        };
        if field.is_none() && !text.trim().is_empty() {
            *field = Some(text.trim().into());
        }
    }
}
