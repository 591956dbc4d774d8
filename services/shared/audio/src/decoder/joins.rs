//! Where each recording begins, in a file that may be several put end to end.
//!
//! Each is known by its format's opening bytes, of which enough are compared that audio does not
//! pass for them by chance.

use std::io;

use super::sizes::Sizes;
use super::slice::Slice;

/// Enough to know any format by.
const OPENING: usize = 64;
const BLOCK: usize = 64 << 10;
const MATROSKA_CLUSTER: &[u8] = b"\x1f\x43\xb6\x75";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    Aiff,
    Flac,
    Ogg,
    Mp4,
    Matroska,
    Caf,
    Id3,
}

/// Takes the first recording off `rest`, without its leading tags. Its kind is `None` for a format
/// with no opening of its own, such as MP3, and for what is not audio.
pub(super) fn take(rest: &mut Slice) -> io::Result<(Option<Kind>, Slice)> {
    let kind = skip_tags(rest)?;
    let sizes = match kind {
        Some(Kind::Wav | Kind::Aiff) => Sizes::of(rest, kind == Some(Kind::Wav))?,
        _ => None,
    };
    // A file may hold another format's opening among its own headers and tags.
    let own = match (kind, &sizes) {
        (_, Some(sizes)) if sizes.end > sizes.data && is_join(rest, sizes.end)? => sizes.end,
        (_, Some(sizes)) => sizes.data,
        (Some(Kind::Ogg), _) => past_first_pages(rest)?,
        (Some(Kind::Mp4), _) => past_boxes(rest)?,
        (Some(Kind::Matroska), _) => find(rest, 0, |it| it.starts_with(MATROSKA_CLUSTER))?,
        (Some(Kind::Caf), _) => find(rest, 0, |it| it.starts_with(b"data"))?,
        _ => 0,
    };
    let end = find(rest, own.max(1), |it| kind_of(it).is_some())?;
    let mut bytes = rest.part(0..end);
    if let Some(sizes) = sizes {
        bytes.patches = sizes.patches(&bytes)?;
    }
    *rest = rest.part(end..u64::MAX);
    Ok((kind, bytes))
}

/// Returns the kind of what follows them.
pub(super) fn skip_tags(rest: &mut Slice) -> io::Result<Option<Kind>> {
    loop {
        let opening = rest.bytes(0, OPENING)?;
        let kind = kind_of(&opening);
        if kind != Some(Kind::Id3) {
            return Ok(kind);
        }
        let size = opening[6..10].iter().fold(0, |size, byte| (size << 7) | u64::from(*byte));
        let footer = if opening[5] & 0x10 == 0 { 0 } else { 10 };
        *rest = rest.part(10 + size + footer..u64::MAX);
    }
}

#[inline]
fn kind_of(bytes: &[u8]) -> Option<Kind> {
    let has = |at: usize, expected: &[u8]| bytes.get(at..at + expected.len()) == Some(expected);
    let holds = |word: &[u8]| bytes.windows(word.len()).take(OPENING - 8).any(|it| it == word);
    Some(match bytes.first_chunk::<4>()? {
        b"RIFF" if has(8, b"WAVE") => Kind::Wav,
        b"FORM" if has(8, b"AIFF") || has(8, b"AIFC") => Kind::Aiff,
        b"fLaC" if has(4, b"\0\0\0\x22") || has(4, b"\x80\0\0\x22") => Kind::Flac,
        b"OggS" if has(4, b"\0\x02\0\0\0\0\0\0\0\0") => Kind::Ogg,
        b"caff" if has(4, b"\0\x01\0\0desc") => Kind::Caf,
        b"\x1a\x45\xdf\xa3" if holds(b"webm") || holds(b"matroska") => Kind::Matroska,
        [0, 0, 0, 8..=255] if has(4, b"ftyp") => Kind::Mp4,
        [b'I', b'D', b'3', 2..=4] if is_tag(bytes) => Kind::Id3,
        _ => return None,
    })
}

/// No revision or unknown flag, a size in 7-bit bytes, and then a frame's name or zeros.
fn is_tag(bytes: &[u8]) -> bool {
    let is_of_a_name = |it: &u8| *it == 0 || it.is_ascii_uppercase() || it.is_ascii_digit();
    bytes.len() >= 13
        && (bytes[4], bytes[5] & 0x0f) == (0, 0)
        && bytes[6..10].is_ascii()
        && bytes[10..13].iter().all(is_of_a_name)
}

fn is_join(file: &Slice, at: u64) -> io::Result<bool> {
    Ok(at == file.length || kind_of(&file.bytes(at, OPENING)?).is_some())
}

/// The first offset from `from` on whose bytes pass `test`, or else the end.
fn find(file: &Slice, from: u64, test: impl Fn(&[u8]) -> bool) -> io::Result<u64> {
    for start in (from..file.length).step_by(BLOCK) {
        let block = file.bytes(start, BLOCK + OPENING)?;
        if let Some(at) = (0..block.len().min(BLOCK)).find(|at| test(&block[*at..])) {
            return Ok(start + at as u64);
        }
    }
    Ok(file.length)
}

/// An Ogg file opens with a first page for each of its streams.
fn past_first_pages(file: &Slice) -> io::Result<u64> {
    let mut at = 0;
    loop {
        let page = file.bytes(at, 27 + 255)?;
        let Some(&count) = page.get(26).filter(|_| kind_of(&page) == Some(Kind::Ogg)) else {
            return Ok(at);
        };
        let segments = page[27..].iter().take(count.into());
        at += 27 + segments.map(|size| 1 + u64::from(*size)).sum::<u64>();
    }
}

/// The start of the next file, or of the first box that does not fit.
fn past_boxes(file: &Slice) -> io::Result<u64> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |all, byte| (all << 8) | u64::from(*byte));
    let mut at = 0;
    loop {
        let header = file.bytes(at, OPENING)?;
        if header.len() < 16 || (at > 0 && kind_of(&header).is_some()) {
            return Ok(at);
        }
        let size = match number(&header[..4]) {
            1 => number(&header[8..16]),
            size => size,
        };
        if !(8..=file.length - at).contains(&size) {
            return Ok(at);
        }
        at += size;
    }
}
