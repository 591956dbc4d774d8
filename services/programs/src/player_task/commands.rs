//! What callers ask of the player task: names become albums, and albums become the player's source.

use std::time::Duration;

use vox_proto::programs::{Play, PlayFrom, Transport, control_request::Command as Asked};
use vox_proto::runtime::Endpoint;
use vox_proto::time::from_wire;
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use super::PlayerTask;
use crate::making::{self, Prompts};
use crate::player::{Command, Rejection, Source};
use crate::store::{self, Album, Format, Manifest, Match, Tags, alike};

const PLAIN_STYLE: &str = "ambient";
const PLAIN_VIBE: &str = "calm";

type Verdict = Result<(), Rejection>;

impl PlayerTask {
    pub(crate) fn control(
        &mut self,
        asked: Asked,
        playback: Option<Endpoint>,
    ) -> Result<Verdict, Fault> {
        let command = match asked {
            Asked::Play(play) => return self.play(&play, playback),
            Asked::PlayFrom(from) => return self.play_from(&from, playback),
            Asked::Volume(101..) => {
                return Err(Reason::BadRequest.because("The volume goes from 0 to 100."));
            }
            Asked::Volume(percent) => {
                self.notes.volume = percent;
                self.volume.send_replace(percent);
                return Ok(Ok(()));
            }
            Asked::SeekTo(position) => Command::Seek(from_wire(position)),
            Asked::SeekBy(step) => {
                let here = self.player.memory().now.as_ref().map(|now| now.position);
                let there = here.unwrap_or_default().as_secs_f64()
                    + step.seconds as f64
                    + f64::from(step.nanos) / 1e9;
                Command::Seek(Duration::try_from_secs_f64(there).unwrap_or_default())
            }
            Asked::Transport(number) => match Transport::try_from(number).unwrap_or_default() {
                Transport::Stop => Command::Stop,
                Transport::Pause => Command::Pause,
                Transport::Resume => Command::Resume,
                Transport::Next => Command::Next,
                Transport::Prev => Command::Prev,
                Transport::Unspecified => return Err(Reason::BadRequest.because("Give a command.")),
            },
        };
        let verdict = self.player.apply(command.clone(), &self.albums);
        match command {
            _ if verdict.is_err() => return Ok(verdict),
            Command::Resume => (self.playback, self.outage) = (playback, None),
            Command::Stop => (self.last_error, self.outage) = (None, None),
            _ => {}
        }
        tracing::info!("[vibe-trace] music {command:?}");
        Ok(verdict)
    }

    fn play(&mut self, play: &Play, playback: Option<Endpoint>) -> Result<Verdict, Fault> {
        let format = Format::from(play.format());
        let mut albums = self.maker.library.albums(format)?;
        if play.album.trim().is_empty() && !(play.style.is_empty() && play.vibe.is_empty()) {
            let fits = |asked: &str, tag: &str| asked.is_empty() || alike(asked, tag);
            albums.retain(|Album { manifest: Manifest { tags, .. }, .. }| {
                fits(&play.style, &tags.style) && fits(&play.vibe, &tags.vibe)
            });
            if albums.is_empty() {
                return Err(Reason::UnknownAlbum
                    .because("No album has that style and vibe. See `vox music list`."));
            }
            let source = Source::Radio(albums.iter().map(|album| album.id().clone()).collect());
            return Ok(self.start(source, None, albums, playback));
        }
        let (album, only) = if play.album.trim().is_empty() {
            let Some(last) = self.last_played(format, &albums) else {
                return Ok(Err(Rejection::NothingPlayedYet));
            };
            (last.clone(), None)
        } else {
            album_and_part(&albums, format, &play.album)?
        };
        Ok(self.start(in_order(&album), only, vec![album], playback))
    }

    fn play_from(&mut self, from: &PlayFrom, playback: Option<Endpoint>) -> Result<Verdict, Fault> {
        let format = Format::from(from.format());
        let albums = self.maker.library.albums(format)?;
        let album = store::find(&albums, format, &from.album, Match::Partial)?;
        // A pool that is filling goes on filling.
        let present = self.player.memory().source.clone();
        let source = present.filter(|it| it.album() == Some(album.id()));
        let source = source.unwrap_or_else(|| in_order(&album));
        let started = self.start(source, Some(from.part), vec![album], playback);
        Ok(started.and_then(|()| self.player.apply(Command::Jump(from.part), &self.albums)))
    }

    /// The id of the album that was played last, or nothing.
    pub(crate) fn latest(&mut self) -> String {
        self.notes.latest.clone().unwrap_or_default().0
    }

    fn last_played<'a>(&self, format: Format, albums: &'a [Album]) -> Option<&'a Album> {
        albums.iter().find(|album| Some(album.id()) == self.notes.last_played.get(&format))
    }

    pub(crate) fn start(
        &mut self,
        source: Source,
        only: Option<u32>,
        albums: Vec<Album>,
        playback: Option<Endpoint>,
    ) -> Verdict {
        let last = albums.first().filter(|_| source.album().is_some());
        let last = last.map(|album| (album.manifest.format, album.id().clone()));
        let playing = self.player.memory().now.as_ref().map(|now| now.track.album.clone());
        self.albums.extend(albums.into_iter().map(|album| (album.id().clone(), album)));
        self.player.apply(Command::Start { source: source.clone(), only }, &self.albums)?;
        tracing::info!(album = last.as_ref().map(|(_, id)| &id.0), "[vibe-trace] music Start");
        if let Some((format, id)) = last {
            self.notes.latest = Some(id.clone());
            self.notes.last_played.insert(format, id);
        }
        self.albums.retain(|id, _| {
            playing.as_ref() == Some(id)
                || self.makers.contains_key(id)
                || source.albums().contains(id)
        });
        if self.playback != playback || self.outage.is_some() {
            self.player.restart_sound();
        }
        (self.playback, self.last_error, self.outage) = (playback, None, None);
        self.damaged.clear();
        Ok(())
    }

    /// Plays a pool, and returns how many tracks will be made for it. Any tag may be empty.
    pub(crate) fn music_on(
        &mut self,
        mut tags: Tags,
        prompts: Option<Prompts>,
        playback: Option<Endpoint>,
    ) -> Result<u32, Fault> {
        let library = self.maker.library.clone();
        let albums = library.albums(Format::Playlist)?;
        let last = self.last_played(Format::Playlist, &albums).filter(|album| album.is_pool());
        let last = last.map(|album| album.manifest.tags.clone()).unwrap_or_default();
        tags.style = first_given([&tags.style, &last.style, PLAIN_STYLE]);
        tags.vibe = first_given([&tags.vibe, &last.vibe, PLAIN_VIBE]);
        let found = albums.into_iter().find(|album| {
            let theirs = &album.manifest.tags;
            let same_sound = alike(&tags.style, &theirs.style) && alike(&tags.vibe, &theirs.vibe);
            tags.name.as_ref().map_or(album.is_pool() && same_sound, |it| alike(it, &album.name()))
        });

        let allowance = making::music_account(&self.maker.context.home().settings())
            .and_then(|_| self.allowance());
        let album = match found {
            Some(album) if album.missing().is_empty() => album,
            Some(album) => {
                let kept = || album.recipe().ok();
                let plain = || Prompts::plain(&album.manifest.tags);
                let prompts = prompts.or_else(kept).unwrap_or_else(plain);
                library.keep_recipe(&album, &prompts, prompts.fingerprint())?
            }
            None => {
                allowance.clone()?;
                let prompts = prompts.unwrap_or_else(|| Prompts::plain(&tags));
                let mut manifest = Manifest::new(Format::Playlist, tags, None);
                manifest.prompt_fingerprint = prompts.fingerprint();
                library.create(library.draft()?, manifest, Some(&prompts))?
            }
        };
        let missing = album.missing().len() as u32;
        self.start(Source::Pool(album.id().clone()), None, vec![album], playback)?;
        if missing > 0 {
            self.last_error = allowance.clone().err();
        }
        Ok(missing.min(allowance.unwrap_or_default()))
    }

    /// How many more tracks may be ordered today. It fails if none may.
    pub(super) fn allowance(&mut self) -> Result<u32, Fault> {
        let today = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).date();
        if self.notes.ordered.0 != today.to_string() {
            self.notes.ordered = (today.to_string(), 0);
        }
        match self.maker.context.home().settings().get(&keys::TRACKS_PER_DAY) {
            0 => Ok(u32::MAX),
            cap if cap > self.notes.ordered.1 => Ok(cap - self.notes.ordered.1),
            cap => Err(Reason::DailyCap.because(format!(
                "Today's cap of {cap} new tracks is reached. Play a saved album, or raise `tracks_per_day`."
            ))),
        }
    }

    pub(crate) fn remove(&mut self, format: Format, typed: &str) -> Result<Album, Fault> {
        let album = store::find(&self.maker.library.albums(format)?, format, typed, Match::Whole)?;
        let memory = self.player.memory();
        if memory.source.as_ref().and_then(Source::album) == Some(album.id())
            || memory.now.as_ref().is_some_and(|now| now.track.album == *album.id())
        {
            let (name, noun) = (album.name(), format.noun());
            return Err(Reason::InUse
                .because(format!("{name} is on the player. Run `vox {noun} stop` first.")));
        }
        self.maker.library.remove(&album)?;
        self.player.forget(album.id());
        self.albums.remove(album.id());
        Ok(album)
    }
}

fn in_order(album: &Album) -> Source {
    let source =
        if album.manifest.format == Format::Playlist { Source::Album } else { Source::Show };
    source(album.id().clone())
}

fn first_given(choices: [&str; 3]) -> String {
    choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default().into()
}

/// A title may itself end in a colon and a number, and then it comes first.
fn album_and_part(
    albums: &[Album],
    format: Format,
    typed: &str,
) -> Result<(Album, Option<u32>), Fault> {
    let split = typed.rsplit_once(':').and_then(|(name, n)| Some((name, n.trim().parse().ok()?)));
    match split.filter(|_| store::find(albums, format, typed, Match::Whole).is_err()) {
        Some((name, part)) => Ok((store::find(albums, format, name, Match::Partial)?, Some(part))),
        None => Ok((store::find(albums, format, typed, Match::Partial)?, None)),
    }
}
