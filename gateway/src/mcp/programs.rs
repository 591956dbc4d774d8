//! The tools `music`, `rec`, `podcast` and `audiobook`.

use std::path::PathBuf;

use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_proto::programs::{Format, Play, Transport};
use vox_runtime::{Fault, Reason};
use vox_settings::file;

use super::arguments::{Unmute, read, tool};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::ops::programs::albums::{self, Label};
use crate::ops::programs::player::{self, Pool};
use crate::ops::programs::shows::{self, ShowScript};
use crate::ops::programs::{Answer, recordings};

pub(super) const NAMES: [&str; 4] = ["music", "rec", "podcast", "audiobook"];

/// Those that need no thought, and take one argument at most.
const PLAIN: [&str; 10] =
    ["play", "stop", "pause", "resume", "next", "prev", "seek", "volume", "status", "list"];

pub(super) fn tools() -> [Tool; 4] {
    let text = json!({ "type": "string" });
    let list = |items: &Value| json!({ "type": "array", "items": items });
    let objects =
        |a: &str, b: &str| list(&json!({ "type": "object", "properties": { a: text, b: text } }));
    let with = |name, description, verbs: Vec<&str>, mut fields: Value| {
        fields["subcommand"] = json!({ "type": "string", "enum": verbs });
        tool(name, description, fields, Some("subcommand"))
    };
    let player = |name, description, own: &[&'static str], mut fields: Value| {
        for field in ["title", "album_id", "position", "dest"] {
            fields[field] = text.clone();
        }
        fields["volume"] = json!({ "type": "integer" });
        with(name, description, [own, &PLAIN, &["get", "remove"]].concat(), fields)
    };
    [
        player(
            "music",
            "on: play a generated pool (costs credits); give title, style, base_prompt and exactly 12 \
             variations, naming no artist. new: one track from base_prompt. add: an album of paths. \
             play: album_id (id, name or NAME:N), or a radio by style/vibe. seek: position (1:30, +30).",
            &["on", "new", "add"],
            json!({ "style": text, "vibe": text, "base_prompt": text, "variations": list(&text), "paths": list(&text) }),
        ),
        with(
            "rec",
            "Keep speech as MP3. new takes text or segments, and unmute's voice options; others take ref.",
            vec!["new", "list", "play", "get", "remove"],
            json!({ "text": text, "segments": objects("text", "voice"), "voice": text, "name": text, "ref": text }),
        ),
        player(
            "podcast",
            "new: voice and play title and lines; each speaker gets a voice. Others as in music.",
            &["new"],
            json!({ "speakers": objects("name", "voice"), "lines": objects("speaker", "text") }),
        ),
        player(
            "audiobook",
            "new: voice and play title and chapters, or the Markdown file at path. Others as in music.",
            &["new"],
            json!({ "chapters": objects("title", "text"), "path": text }),
        ),
    ]
}

#[derive(Deserialize)]
struct Asked {
    subcommand: String,
    album_id: Option<String>,
    name: Option<String>,
    title: Option<String>,
    style: Option<Value>,
    vibe: Option<String>,
    #[serde(rename = "ref")]
    recording: Option<String>,
    position: Option<Value>,
    volume: Option<u32>,
    dest: Option<PathBuf>,
    path: Option<PathBuf>,
    paths: Option<Vec<PathBuf>>,
}

pub(super) async fn call(
    mut clients: Clients,
    mut session: AgentSession,
    tool: &str,
    arguments: Value,
) -> Result<Value, Fault> {
    let asked: Asked = read(arguments.clone())?;
    let format = match tool {
        "rec" => return rec(clients, session, asked, arguments).await,
        "podcast" => Format::Podcast,
        "audiobook" => Format::Audiobook,
        _ => Format::Music,
    };
    let title = asked.title.clone().or(asked.name.clone());
    let Answer { json, .. } = match (format, asked.subcommand.as_str()) {
        (Format::Music, "on") => {
            session.join(&mut clients).await?;
            player::music_on(&clients, Pool { title, ..read(arguments)? }).await
        }
        (Format::Music, "new") => {
            let Pool { base_prompt, .. } = read(arguments)?;
            albums::generate(&clients, needed(base_prompt, "base_prompt")?, title).await
        }
        (Format::Music, "add") => {
            let label = Label { title, style: asked.style.map(as_text), vibe: asked.vibe };
            albums::add(&clients, &needed(asked.paths, "paths")?, label).await
        }
        (_, "new") => {
            let mut script = match &asked.path {
                Some(path) => script_at(path)?,
                None => read(arguments)?,
            };
            script.title = title.or(script.title);
            session.join(&mut clients).await?;
            shows::create(&clients, format, script, session.voicing(&clients), None).await
        }
        _ => common(&clients, format, asked).await,
    }?;
    Ok(json)
}

fn script_at(path: &std::path::Path) -> Result<ShowScript, Fault> {
    let missing = || Reason::BadRequest.because(format!("There is no file {}.", path.display()));
    Ok(ShowScript::read(file::read_whole(path)?.ok_or_else(missing)?)?.named_after(Some(path)))
}

/// What music, podcasts and audiobooks have in common.
async fn common(clients: &Clients, format: Format, asked: Asked) -> Result<Answer, Fault> {
    let album =
        [asked.album_id, asked.name, asked.title].into_iter().flatten().find(|it| !it.is_empty());
    match asked.subcommand.as_str() {
        "play" => {
            let given = [album, asked.style.map(as_text), asked.vibe];
            let [album, style, vibe] = given.map(Option::unwrap_or_default);
            player::play(clients, Play { format: format.into(), album, style, vibe }).await
        }
        "seek" => {
            player::seek(clients, format, as_text(needed(asked.position, "position")?).parse()?)
                .await
        }
        "volume" => player::volume(clients, format, asked.volume).await,
        "status" => player::status(clients).await,
        "list" => albums::list(clients, format).await,
        "get" => albums::get(clients, format, needed(album, "album_id")?, asked.dest).await,
        "remove" => albums::remove(clients, format, needed(album, "album_id")?).await,
        other => {
            let verb = Transport::from_str_name(&format!("TRANSPORT_{}", other.to_uppercase()));
            player::transport(clients, format, verb.ok_or_else(|| unknown(other))?).await
        }
    }
}

async fn rec(
    mut clients: Clients,
    mut session: AgentSession,
    asked: Asked,
    arguments: Value,
) -> Result<Value, Fault> {
    let id = needed(asked.recording.or(asked.name.clone()), "ref");
    Ok(match asked.subcommand.as_str() {
        "new" => {
            session.join(&mut clients).await?;
            let script = read::<Unmute>(arguments)?.script(session.voicing(&clients));
            json!([recordings::create(&clients, &script, asked.name).await?.json])
        }
        "list" => recordings::list(&clients).await?.json,
        "play" => recordings::play(&clients, id?).await?.json,
        "get" => recordings::get(&clients, id?, asked.dest).await?.json,
        "remove" => recordings::remove(&clients, id?).await?.json,
        other => return Err(unknown(other)),
    })
}

/// The arguments for a slash command's words, unless they are for the model.
pub(super) fn slash(words: &str) -> Option<Value> {
    let (verb, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let (verb, rest) = (verb.to_lowercase(), rest.trim().trim_matches('"'));
    Some(match (verb.as_str(), rest) {
        ("", _) => json!({ "subcommand": "status" }),
        (verb, "") if PLAIN.contains(&verb) => json!({ "subcommand": verb }),
        ("play", name) if !name.starts_with("--") => json!({ "subcommand": verb, "name": name }),
        ("seek", position) => json!({ "subcommand": verb, "position": position }),
        ("volume", level) => json!({ "subcommand": verb, "volume": level.parse::<u32>().ok()? }),
        _ => return None,
    })
}

/// What the user sees of a result.
pub(super) fn words(result: &Value) -> Option<String> {
    let about = |what: &str, name: &Value| Some(format!("{what} {}", name.as_str()?));
    (result["message"].as_str().map(Into::into))
        .or_else(|| about("recorded", &result[0]["id"]))
        .or_else(|| about("played", &result["played"]))
        .or_else(|| about("saved", &result["path"]))
        .or_else(|| about("deleted", &result["removed"]))
        .or_else(|| Some(format!("{} recordings", result["recordings"].as_array()?.len())))
}

fn as_text(value: Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn needed<T>(argument: Option<T>, name: &str) -> Result<T, Fault> {
    argument.ok_or_else(|| Reason::BadRequest.because(format!("Give `{name}`.")))
}

fn unknown(subcommand: &str) -> Fault {
    Reason::BadRequest.because(format!("This tool has no subcommand {subcommand:?}. See its list."))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_four_tools_stay_within_three_kilobytes() {
        assert!(serde_json::to_vec(&super::tools()).unwrap().len() <= 3072);
    }
}
