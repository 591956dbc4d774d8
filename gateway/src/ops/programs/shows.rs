//! Podcasts and audiobooks, from their scripts.

use std::path::Path;

use serde::Deserialize;
use vox_proto::programs::{self as wire, CreateShowRequest, Format, WatchRequest};
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason, Service, limits};

use super::player::applied;
use super::{Answer, Player, broke_off, speakers};
use crate::clients::Clients;

#[derive(Default, Deserialize)]
pub(crate) struct ShowScript {
    pub(crate) title: Option<String>,
    speakers: Option<Vec<Speaker>>,
    lines: Option<Vec<ScriptLine>>,
    chapters: Option<Vec<Chapter>>,
    markdown: Option<String>,
    #[serde(skip)]
    untitled: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a speaker is a name, or an object with a name and a voice")]
enum Speaker {
    Name(String),
    Voiced { name: String, voice: Option<String> },
}

#[derive(Deserialize)]
struct ScriptLine {
    speaker: Option<String>,
    text: String,
}

#[derive(Deserialize)]
struct Item {
    title: Option<String>,
    #[serde(flatten)]
    line: ScriptLine,
}

#[derive(Deserialize)]
struct Chapter {
    title: Option<String>,
    text: Option<String>,
    lines: Option<Vec<ScriptLine>>,
}

impl ShowScript {
    /// A file's text, which is JSON or else Markdown.
    pub(crate) fn read(text: String) -> Result<Self, Fault> {
        limits::check_text(text.len())?;
        let is_wrapping = |line: &&str| line.starts_with("```") || line.starts_with("//");
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        // Markdown may open with a link.
        let is_list = |text: &str| {
            let inside = text.strip_prefix('[').map(str::trim_start);
            inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['{', '"', '[', ']']))
        };
        let is_json = |text: &str| text.starts_with('{') || is_list(text);
        if !is_json(text.trim_start()) {
            // It would be read aloud as Markdown, perhaps at a price.
            if lines.find(|line| !is_wrapping(line)).is_some_and(is_json) {
                return Err(Reason::BadRequest
                    .because("The script is JSON under a code fence or comment. Take that off."));
            }
            return Ok(Self { markdown: Some(text), ..Self::default() });
        }
        let read = match is_list(text.trim_start()) {
            true => serde_json::from_str(&text).map(Self::of_list),
            false => serde_json::from_str(&text),
        };
        read.map_err(|error| {
            Reason::BadRequest.because(format!("The script {}.", vox_hosts::json_problem(&error)))
        })
    }

    /// Its items are lines, and one with a title begins a chapter.
    fn of_list(items: Vec<Item>) -> Self {
        let mut chapters: Vec<Chapter> = Vec::new();
        for Item { title, line } in items {
            match chapters.last_mut().filter(|_| title.is_none()) {
                Some(chapter) => chapter.lines.get_or_insert_default().push(line),
                None => chapters.push(Chapter { title, text: None, lines: Some(vec![line]) }),
            }
        }
        Self { chapters: Some(chapters), ..Self::default() }
    }

    /// A script with no title of its own takes its file's name.
    pub(crate) fn named_after(self, file: Option<&Path>) -> Self {
        let stem = file.and_then(Path::file_stem).filter(|stem| *stem != "-");
        Self { untitled: stem.unwrap_or_default().to_string_lossy().into(), ..self }
    }

    fn into_request(self) -> Result<CreateShowRequest, Fault> {
        let speaker = |speaker| match speaker {
            Speaker::Name(name) => wire::Speaker { name, voice: String::new() },
            Speaker::Voiced { name, voice } => {
                wire::Speaker { name, voice: voice.unwrap_or_default() }
            }
        };
        let opening =
            self.lines.map(|lines| Chapter { title: None, text: None, lines: Some(lines) });
        let chapters = opening.into_iter().chain(self.chapters.into_iter().flatten());
        Ok(CreateShowRequest {
            title: self.title.unwrap_or_default(),
            fallback_title: self.untitled,
            speakers: self.speakers.into_iter().flatten().map(speaker).collect(),
            chapters: chapters.map(Chapter::into_wire).collect::<Result<_, _>>()?,
            markdown: self.markdown.unwrap_or_default(),
            ..CreateShowRequest::default()
        })
    }
}

impl Chapter {
    fn into_wire(self) -> Result<wire::Chapter, Fault> {
        let title = self.title.unwrap_or_default();
        if self.text.is_none() && self.lines.is_none() {
            return Err(Reason::BadRequest.because(format!(
                "The chapter {title:?} has no `text` or `lines`. Give it some."
            )));
        }
        let prose = self.text.map(|text| ScriptLine { speaker: None, text });
        let line = |ScriptLine { speaker, text }| wire::Line {
            speaker: speaker.unwrap_or_default(),
            text,
        };
        let lines = prose.into_iter().chain(self.lines.into_iter().flatten()).map(line).collect();
        Ok(wire::Chapter { title, lines })
    }
}

/// With `progress`, it follows the making for as long as the show is on the player.
pub(crate) async fn create(
    clients: &Clients,
    format: Format,
    script: ShowScript,
    voicing: Voicing,
    progress: Option<&(dyn Fn(u32, u32) + Sync)>,
) -> Result<Answer, Fault> {
    let request = CreateShowRequest {
        format: format.into(),
        voicing: Some(voicing),
        playback: speakers(clients).await?,
        ..script.into_request()?
    };
    clients.need(&[Service::Synth]).await?;
    let mut programs = clients.programs().await?;
    let mut player = Player::from(programs.create_show(request).await?.into_inner().status);
    let id = player.0.album.as_ref().map(|album| album.id.clone());
    if let Some(progress) = progress {
        let mut changes = programs.watch(WatchRequest {}).await?.into_inner();
        let mut shown = None;
        while player.0.filling && player.0.album.as_ref().map(|it| &it.id) == id.as_ref() {
            let made = player.0.album.as_ref().map(|album| (album.ready, album.total));
            if let Some((ready, total)) = made.filter(|_| made != shown) {
                progress(ready, total);
            }
            shown = made;
            player = changes.message().await?.ok_or_else(broke_off)?.status.into();
        }
    }
    let answer = applied(format, "new", "", &player).with("album_id", id);
    Ok(Answer { failed: player.0.state() == wire::State::Failed, ..answer })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(text: &str) -> Result<CreateShowRequest, Fault> {
        ShowScript::read(text.into())?.into_request()
    }

    #[test]
    fn a_list_is_read_as_its_lines_or_chapters_and_never_as_prose() {
        let lines = r#"[{"speaker": "Host", "text": "Why twice?"}, {"text": "For luck."}]"#;
        assert_eq!(request(lines), request(&format!(r#"{{"lines": {lines}}}"#)));
        let chapters = r#"[{"title": "One", "text": "A."}, {"title": "Two", "text": "B."}]"#;
        assert_eq!(request(chapters), request(&format!(r#"{{"chapters": {chapters}}}"#)));
        for text in [r#"["Why twice?"]"#, "[\n  {\"text\": ", &format!("```json\n{lines}\n```")] {
            assert_eq!(request(text).unwrap_err().reason(), Reason::BadRequest, "{text}");
        }
        let prose = "[The manual](manual.md) says so.";
        assert_eq!(request(prose).unwrap().markdown, prose);
    }
}
