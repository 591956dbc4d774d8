//! A show's script: a voice for each speaker, and the words in parts.

use prost::Message;
use serde::{Deserialize, Serialize};
use vox_proto::programs::{Chapter, CreateShowRequest, Segment, Speaker};
use vox_proto::synth::Voicing;
use vox_redact::Redactor;
use vox_runtime::{Fault, Party, Reason, limits};

use super::markdown;
use crate::store::{self, Format, alike};

/// In bytes of text. The first part is short so that it is heard soon, and each may be twice the
/// last, which any voice makes in the time that the last takes to play.
const FIRST_PART: usize = 400;
const LARGEST_PART: usize = 6400;
const MOST_PARTS: usize = 999;
const MOST_SPEAKERS: usize = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct Script {
    version: u32,
    pub(crate) title: String,
    /// The box that asked for it. Empty for the owner.
    party: String,
    /// Each speaker's `Voicing`, as its protobuf encoding in hex.
    voices: Vec<String>,
    parts: Vec<ScriptPart>,
}

#[derive(Serialize, Deserialize)]
struct ScriptPart {
    title: String,
    /// A speaker's number, and their words.
    lines: Vec<(usize, String)>,
}

impl Script {
    pub(crate) fn new(
        request: CreateShowRequest,
        party: &Party,
        redactor: &Redactor,
    ) -> Result<Self, Fault> {
        let format = Format::from(request.format());
        let CreateShowRequest { title, mut speakers, chapters, markdown, voicing, .. } = request;
        let voicing = voicing.unwrap_or_default();
        let bad = |message: &str| Err(Reason::BadRequest.because(message));
        if format == Format::Playlist {
            return bad("Give a format, podcast or audiobook.");
        } else if !voicing.api_key.is_empty() {
            return bad("A show cannot take a key of its own. Set it with `vox config set`.");
        } else if !markdown.is_empty() && !chapters.is_empty() {
            return bad("Give either Markdown or lines and chapters, not both.");
        }
        let lines = chapters.iter().flat_map(|chapter| &chapter.lines);
        limits::check_text(markdown.len() + lines.map(|line| line.text.len()).sum::<usize>())?;
        let (own_title, more) = markdown::chapters(&redactor.redact(&markdown));
        let title = Some(title).filter(|it| !it.trim().is_empty()).or(own_title);
        let title = store::label("title", &title.unwrap_or(request.fallback_title), redactor)?;
        if title.is_empty() {
            return bad("The show has no title. Give it one.");
        }

        let mut parts = Vec::new();
        for chapter in chapters.iter().chain(&more) {
            add_chapter(chapter, format == Format::Audiobook, &mut speakers, &mut parts, redactor)?;
        }
        if parts.is_empty() {
            return Err(Reason::NothingToSay.because("The script has no words. Write some lines."));
        }
        let voicings = speakers.iter().enumerate();
        let voicings = voicings.map(|(at, speaker)| voicing_of(&voicing, at, speaker, redactor));
        let voices = voicings.map(|voicing| hex::encode(voicing.encode_to_vec())).collect();
        Ok(Self { version: 1, title, party: party.to_string(), voices, parts })
    }

    pub(crate) fn total(&self) -> u32 {
        self.parts.len() as u32
    }

    pub(super) fn party(&self) -> Party {
        Party::named(&self.party)
    }

    pub(crate) fn voices(&self) -> Vec<Voicing> {
        let read = |hex: &String| Voicing::decode(hex::decode(hex).ok()?.as_slice()).ok();
        self.voices.iter().map(|hex| read(hex).unwrap_or_default()).collect()
    }

    /// What a part says, and its title.
    pub(super) fn part(&self, index: u32) -> (Vec<Segment>, String) {
        let Some(part) = self.parts.get(index as usize - 1) else { return Default::default() };
        let voices = self.voices();
        let segment = |(speaker, text): &(usize, String)| Segment {
            text: text.clone(),
            voicing: voices.get(*speaker).cloned(),
        };
        (part.lines.iter().map(segment).collect(), part.title.clone())
    }
}

/// The first speaker has the usual voice, and each other one a sound of their own.
fn voicing_of(usual: &Voicing, at: usize, speaker: &Speaker, redactor: &Redactor) -> Voicing {
    let (voice, variant) = match speaker.voice.trim() {
        "" if at == 0 => (usual.voice.as_str(), 0),
        "" => ("", at as u32),
        named => (named, 0),
    };
    // A passing mood is no part of something that is kept.
    let (vibe, vibe_tags) = Default::default();
    let (voice, voice_required) = (redactor.redact(voice).into(), !speaker.voice.trim().is_empty());
    Voicing { voice, variant, voice_required, vibe, vibe_tags, ..usual.clone() }
}

/// Adds a chapter's parts, and any speakers that are new.
fn add_chapter(
    chapter: &Chapter,
    reads_title: bool,
    speakers: &mut Vec<Speaker>,
    parts: &mut Vec<ScriptPart>,
    redactor: &Redactor,
) -> Result<(), Fault> {
    let heading = store::opening(&redactor.redact(&chapter.title));
    let (first, mut speaker, mut size) = (parts.len(), 0, 0);
    for line in &chapter.lines {
        speaker = number(speakers, &line.speaker).unwrap_or(speaker);
        for paragraph in markdown::paragraphs(&redactor.redact(&line.text)) {
            let room = (FIRST_PART << parts.len().saturating_sub(1).min(8)).min(LARGEST_PART);
            if parts.len() == first || size >= room {
                let title = match parts.len() - first {
                    _ if heading.is_empty() => format!("Part {}", parts.len() + 1),
                    0 => heading.clone(),
                    before => format!("{heading} ({})", before + 1),
                };
                let read = (reads_title && parts.len() == first && !heading.is_empty())
                    .then(|| (0, redactor.redact(&chapter.title).into()));
                parts.push(ScriptPart { title, lines: read.into_iter().collect() });
                size = 0;
            }
            size += paragraph.len();
            parts.last_mut().into_iter().for_each(|it| it.lines.push((speaker, paragraph.into())));
        }
        if parts.len() > MOST_PARTS || speakers.len() > MOST_SPEAKERS {
            return Err(Reason::BadRequest
                .because("The script is over the limit of 999 parts or 16 speakers. Split it."));
        }
    }
    Ok(())
}

/// `None` for a line that names nobody.
fn number(speakers: &mut Vec<Speaker>, name: &str) -> Option<usize> {
    let is_named = !name.trim().is_empty();
    let known = speakers.iter().position(|speaker| alike(&speaker.name, name));
    if speakers.is_empty() || (is_named && known.is_none()) {
        speakers.push(Speaker { name: name.into(), voice: String::new() });
    }
    is_named.then(|| known.unwrap_or(speakers.len() - 1))
}

#[cfg(test)]
mod tests {
    use vox_proto::programs::{self as wire, Line};

    use super::*;

    #[test]
    fn parts_grow_and_lose_no_line_and_each_speaker_keeps_a_voice() {
        let line = |n: usize| Line {
            speaker: ["Host", "guest", "HOST", "Guest"][n % 4].into(),
            text: format!("{n} {}", "word ".repeat(20).trim()),
        };
        let request = CreateShowRequest {
            format: wire::Format::Podcast.into(),
            title: "Talk".into(),
            chapters: vec![Chapter { title: String::new(), lines: (0..28).map(line).collect() }],
            ..CreateShowRequest::default()
        };
        let script = Script::new(request, &Party::default(), &Redactor::new([])).unwrap();
        let parts: Vec<_> = (1..=script.total()).map(|index| script.part(index).0).collect();
        assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [4, 8, 16]);
        for (n, segment) in parts.concat().into_iter().enumerate() {
            assert_eq!(segment.text, line(n).text);
            assert_eq!(segment.voicing.unwrap().variant as usize, n % 2);
        }
    }
}
