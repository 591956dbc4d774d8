//! What albums are called, and which one a user means.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason};

use super::{Album, AlbumId, Format, Manifest, Tags};

const LONGEST_LABEL: usize = 200;
const LONGEST_SLUG_BYTES: usize = 100;
const OPENING_CHARS: usize = 60;

/// A title, style or vibe as it is stored: one line, free of secrets.
pub(crate) fn label(what: &str, typed: &str, redactor: &Redactor) -> Result<String, Fault> {
    if typed.chars().count() > LONGEST_LABEL {
        return Err(Reason::BadName
            .because(format!("The {what} is over the limit of 200 characters. Shorten it.")));
    }
    Ok(one_line(&redactor.redact(typed)))
}

/// A title made of the start of a text that is already free of secrets.
pub(crate) fn opening(text: &str) -> String {
    let line = one_line(text);
    match line.char_indices().nth(OPENING_CHARS) {
        Some((end, _)) => line[..line[..end].rfind(' ').unwrap_or(end)].into(),
        None => line,
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").nfc().collect()
}

fn folded(text: &str) -> String {
    one_line(text).nfkc().flat_map(char::to_lowercase).collect()
}

/// Whether they differ only in case, spacing or how their accents are encoded.
pub(crate) fn alike(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

fn slug(text: &str) -> String {
    let text = folded(text);
    let words = text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match slug[..slug.floor_char_boundary(LONGEST_SLUG_BYTES)].trim_end_matches('-') {
        "" => "album".into(),
        slug => slug.into(),
    }
}

pub(super) fn folder(Manifest { id: AlbumId(id), tags, .. }: &Manifest) -> String {
    match &tags.name {
        Some(name) => format!("{}-{id}", slug(name)),
        None => format!("{}--{}-{id}", slug(&tags.style), slug(&tags.vibe)),
    }
}

pub(super) fn ensure_name(Tags { style, vibe, name }: &mut Tags) {
    name.get_or_insert_with(|| {
        let now = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now());
        format!("{}-{}-{}", slug(vibe), slug(style), now.strftime("%Y%m%d-%H%M"))
    });
}

/// How nearly a name must be typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    Whole,
    Partial,
}

/// The one album that `typed` names: by id, else by name or folder, else by part of a name.
pub(crate) fn find(
    albums: &[Album],
    format: Format,
    typed: &str,
    how: Match,
) -> Result<Album, Fault> {
    let wanted = folded(typed);
    let tests: [&dyn Fn(&Album) -> bool; 3] = [
        &|album| album.id().0 == wanted,
        &|album| folded(&album.name()) == wanted || folded(&album.folder_name()) == wanted,
        &|album| how == Match::Partial && folded(&album.name()).contains(&wanted),
    ];
    for test in tests.into_iter().filter(|_| !wanted.is_empty()) {
        match albums.iter().filter(|album| test(album)).collect::<Vec<_>>().as_slice() {
            [] => {}
            [only] => return Ok((*only).clone()),
            several => return Err(ambiguous(typed, several)),
        }
    }
    let noun = format.noun();
    Err(Reason::UnknownAlbum
        .because(format!("No album has the id or name {typed:?}. See `vox {noun} list`.")))
}

fn ambiguous(typed: &str, albums: &[&Album]) -> Fault {
    // Copies of a folder share their id.
    let are_copies = albums.iter().all(|album| album.id() == albums[0].id());
    let describe = |album: &&Album| match are_copies {
        true => album.folder_name(),
        false => format!("{} ({})", album.id().0, album.name()),
    };
    let choices: Vec<String> = albums.iter().take(8).map(describe).collect();
    let (count, choices) = (albums.len(), choices.join(", "));
    Reason::AmbiguousName.because(format!("{typed:?} fits {count} albums. Give one of: {choices}."))
}
