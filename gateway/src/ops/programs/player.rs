//! Driving the player.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::json;
use vox_proto::playback::{HushRequest, PlaybackServiceClient};
use vox_proto::programs::{
    ControlRequest, Format, Play, PlayFrom, StartMusicRequest, Transport, control_request::Command,
};
use vox_proto::runtime::Endpoint;
use vox_proto::time::WireDuration;
use vox_runtime::{Fault, Reason, Service};
use vox_settings::keys;

use super::{Answer, Player, albums, dj, noun, speakers};
use crate::clients::Clients;
use crate::ops::word;

/// What `music on` takes.
#[derive(Default, Deserialize)]
pub(crate) struct Pool {
    pub(crate) title: Option<String>,
    pub(crate) style: Option<String>,
    pub(crate) vibe: Option<String>,
    pub(crate) base_prompt: Option<String>,
    pub(crate) variations: Option<Vec<String>>,
}

/// Such as 90 or 1:30, or with a sign a step from the present place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    milliseconds: i64,
    is_step: bool,
}

impl FromStr for Position {
    type Err = Fault;

    fn from_str(typed: &str) -> Result<Self, Fault> {
        let typed = typed.trim();
        let length = typed.strip_prefix(['+', '-']).unwrap_or(typed);
        let field = |it: &str| it.parse::<f64>().ok().filter(|it| (0.0..1e7).contains(it));
        let seconds =
            (length.split(':').try_fold(0.0, |sum: f64, it| Some(sum * 60.0 + field(it)?)))
                .or_else(|| humantime::parse_duration(length).ok().map(|it| it.as_secs_f64()))
                .ok_or_else(|| {
                    Reason::BadRequest.because("Give a position such as 90, 1:30, +30 or -10.")
                })?;
        let sign = if typed.starts_with('-') { -1e3 } else { 1e3 };
        Ok(Self { milliseconds: (seconds * sign) as i64, is_step: length != typed })
    }
}

impl From<Position> for Command {
    fn from(Position { milliseconds, is_step }: Position) -> Self {
        let nanos = (milliseconds % 1000) as i32 * 1_000_000;
        let length = WireDuration { seconds: milliseconds / 1000, nanos };
        if is_step { Self::SeekBy(length) } else { Self::SeekTo(length) }
    }
}

/// The answer to a command that was applied. `more` follows the DJ's line.
pub(super) fn applied(format: Format, verb: &str, more: &str, player: &Player) -> Answer {
    let text = format!("{} {more}{}", dj::line(format, verb), player.words());
    let fields = json!({ noun(format): verb, "applied": true, "program": player.program() });
    Answer::saying(text, fields)
}

async fn control(
    clients: &Clients,
    format: Format,
    verb: &str,
    command: Command,
    playback: Option<Endpoint>,
) -> Result<Answer, Fault> {
    let request = ControlRequest { command: Some(command), playback };
    let response = clients.programs().await?.control(request).await?.into_inner();
    let player = Player::from(response.status);
    let Some(rejection) = response.rejection else {
        let level = format!("Volume {}%. ", player.0.volume);
        return Ok(applied(format, verb, if verb == "volume" { &level } else { "" }, &player));
    };
    let fields = json!({
        noun(format): verb, "applied": false, "reason": rejection.reason, "program": player.program(),
    });
    // To ask for what is already so is no failure.
    let failed = verb != "stop" && rejection.reason != Reason::AlreadySo.name();
    Ok(Answer { failed, ..Answer::saying(rejection.message, fields) })
}

pub(crate) async fn play(clients: &Clients, what: Play) -> Result<Answer, Fault> {
    let (format, playback) = (what.format(), speakers(clients).await?);
    let mut answer = control(clients, format, "play", Command::Play(what), playback).await?;
    if answer.json["reason"] == Reason::NothingToRepeat.name() {
        let mut list = albums::list(clients, format).await?;
        answer.text = format!("{}\n{}", answer.text, list.text);
        answer.json["message"] = answer.text.clone().into();
        answer.json["programs"] = list.json["programs"].take();
    }
    Ok(answer)
}

pub(crate) async fn play_from(clients: &Clients, from: PlayFrom) -> Result<Answer, Fault> {
    let (format, playback) = (from.format(), speakers(clients).await?);
    control(clients, format, "play", Command::PlayFrom(from), playback).await
}

pub(crate) async fn transport(
    clients: &Clients,
    format: Format,
    verb: Transport,
) -> Result<Answer, Fault> {
    let playback = if verb == Transport::Resume { speakers(clients).await? } else { None };
    let word = word(verb);
    let answer = control(clients, format, &word, Command::Transport(verb.into()), playback).await?;
    let cut = verb == Transport::Stop && stop_remote_player(clients).await.unwrap_or(false);
    if cut && answer.json["applied"] == false {
        let text = format!("{} Stopped what another machine played.", dj::line(format, &word));
        let fields =
            json!({ noun(format): word, "applied": true, "program": answer.json["program"] });
        return Ok(Answer::saying(text, fields));
    }
    Ok(answer)
}

pub(crate) async fn seek(clients: &Clients, format: Format, to: Position) -> Result<Answer, Fault> {
    control(clients, format, "seek", to.into(), None).await
}

pub(crate) async fn status(clients: &Clients) -> Result<Answer, Fault> {
    let player = Player::ask(clients).await?;
    let text = format!("{} {}", dj::line(Format::Music, "status"), player.words());
    Ok(Answer::saying(text, json!(player)))
}

/// Ends what another machine's player has on this one's speakers. That player then pauses.
async fn stop_remote_player(clients: &Clients) -> Result<bool, Fault> {
    let playback = clients.connection(Service::Playback)?;
    if !playback.endpoint().is_local() {
        return Ok(false);
    }
    let request = HushRequest { program: true, ..HushRequest::default() };
    Ok(PlaybackServiceClient::new(playback).hush(request).await?.into_inner().cut)
}

/// With no level, it only reports.
pub(crate) async fn volume(
    clients: &Clients,
    format: Format,
    level: Option<u32>,
) -> Result<Answer, Fault> {
    if let Some(level) = level {
        return control(clients, format, "volume", Command::Volume(level), None).await;
    }
    let level = Player::ask(clients).await?.0.volume;
    let text = format!("{} Volume {level}%.", dj::line(format, "volume"));
    Ok(Answer::saying(text, json!({ "volume": level })))
}

pub(crate) async fn music_on(clients: &Clients, pool: Pool) -> Result<Answer, Fault> {
    let is_on = clients.settings.get(&keys::VIBE_MODE) != keys::VibeMode::Off;
    let mood = clients.settings.get(&keys::VIBE).filter(|_| is_on);
    let request = StartMusicRequest {
        title: pool.title.unwrap_or_default(),
        style: pool.style.unwrap_or_default(),
        vibe: pool.vibe.or(mood).unwrap_or_default(),
        base_prompt: pool.base_prompt.unwrap_or_default(),
        variations: pool.variations.unwrap_or_default(),
        playback: speakers(clients).await?,
    };
    let started = clients.programs().await?.start_music(request).await?.into_inner();
    let cost = match (started.tracks, started.credits) {
        (0, _) => "No new tracks, 0 credits. ".into(),
        (tracks, credits) => format!("{tracks} to make, about {credits} credits. "),
    };
    let answer = applied(Format::Music, "on", &cost, &started.status.into());
    Ok(answer.with("tracks", started.tracks).with("credits", started.credits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_typed_in_any_usual_way() {
        let read =
            |typed: &str| typed.parse().ok().map(|it: Position| (it.milliseconds, it.is_step));
        for typed in ["90", "1:30", "0:01:30", "1m30s", " 90.0 "] {
            assert_eq!(read(typed), Some((90_000, false)), "{typed}");
        }
        assert_eq!([read("+5"), read("-1.5")], [Some((5000, true)), Some((-1500, true))]);
        assert_eq!(["", "NaN", "--3", "1:-2", "soon"].map(read), [None; 5]);
    }
}
