//! Random histories against the player's invariants. A failure names its seed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use vox_proto::programs::State;

use super::*;

const PARTS: u32 = 4;
const LENGTH: Duration = Duration::from_secs(60);

/// How many parts of each album are ready.
struct Model(BTreeMap<AlbumId, u32>);

impl AlbumSource for Model {
    fn ready(&self, album: &AlbumId) -> Vec<u32> {
        (1..=self.0[album]).collect()
    }

    fn is_whole(&self, album: &AlbumId) -> bool {
        self.0[album] == PARTS
    }

    fn length(&self, _: &Track) -> Option<Duration> {
        Some(LENGTH)
    }
}

fn id(name: &str) -> AlbumId {
    AlbumId(name.into())
}

fn start(source: Source) -> Command {
    Command::Start { source, only: None }
}

fn playing(source: Source, ready: &[(&str, u32)]) -> (Player, Model) {
    let library = Model(ready.iter().map(|(name, count)| (id(name), *count)).collect());
    let mut player = Player::new(Memory::default(), Vec::new(), 1);
    player.apply(start(source), &library).unwrap();
    (player, library)
}

fn part(player: &Player) -> Option<u32> {
    player.memory.now.as_ref().map(|now| now.track.part)
}

fn any_command(rng: &mut Rng) -> Command {
    let music = id(rng.choice(["a", "b", "c"]).unwrap());
    match rng.u8(..15) {
        0 | 1 => start(Source::Pool(music)),
        2 => {
            Command::Start { source: Source::Album(music), only: rng.bool().then(|| rng.u32(..6)) }
        }
        3 => start(Source::Radio(vec![id("a"), id("b")])),
        4 => start(Source::Show(id("show"))),
        5 => Command::Stop,
        6 => Command::Pause,
        7 | 8 => Command::Resume,
        9 | 10 => Command::Next,
        11 => Command::Prev,
        12 => Command::Jump(rng.u32(..6)),
        _ => Command::Seek(Duration::from_secs(rng.u64(..80))),
    }
}

fn command(player: &mut Player, library: &Model, command: Command) {
    let snapshot = |it: &Player| (it.memory.clone(), it.paused, it.making.clone(), it.run);
    let before = snapshot(player);
    if player.apply(command.clone(), library).is_err() {
        return assert_eq!(snapshot(player), before, "a rejected command changes nothing");
    }
    let (was, was_paused, ..) = before;
    let step = was.now.as_ref().zip(part(player)).map(|(was, now)| (was.track.part, now));
    let is_in_order = was.source.as_ref().is_some_and(|source| !source.shuffles());
    if let (Command::Next | Command::Prev, Some((was, now)), true) = (&command, step, is_in_order) {
        assert!(now != was && (now > was) == matches!(command, Command::Next), "no going round");
    }
    match command {
        Command::Start { source, .. } if !matches!(source, Source::Show(_)) => {
            assert_eq!((&player.memory.source, player.paused), (&Some(source), false));
        }
        Command::Start { .. } => assert!(!player.paused),
        Command::Stop => {
            assert_eq!(player.state(), State::Off);
            assert!(was.source.unwrap().album().is_none_or(|it| !player.making.contains_key(it)));
        }
        Command::Pause | Command::Resume if was.now.is_some() => {
            assert_eq!(player.memory.now, was.now)
        }
        Command::Pause | Command::Resume => {}
        Command::Jump(to) => {
            assert_eq!((part(player), player.paused, player.memory.alone), (Some(to), false, false))
        }
        Command::Next | Command::Prev | Command::Seek(_) => assert_eq!(player.paused, was_paused),
    }
}

fn play_out(player: &mut Player, library: &Model, is_promised: bool) {
    let (was, playable) = (player.memory.clone(), player.playable(library).len());
    if is_promised {
        player.promise(library);
    }
    player.heard(LENGTH);
    player.ended(library);
    if player.paused {
        return assert_eq!(player.memory, was, "a pause never advances");
    }
    let (Some(before), Some(after)) = (&was.now, &player.memory.now) else { return };
    assert!(playable < 2 || before.track != after.track, "no track comes twice running");
    let source = was.source.unwrap();
    assert!(source.albums().contains(&after.track.album), "a new pool follows the old track");
    assert!(!matches!(source, Source::Show(_)) || after.track.part > before.track.part);
}

fn check(player: &Player, library: &Model) {
    let Memory { source, now, .. } = &player.memory;
    assert!(source.is_some() || (now.is_none() && !player.paused));
    assert!(!player.paused || player.run().is_none());
    assert!(now.iter().all(|now| library.ready(&now.track.album).contains(&now.track.part)));
    for album in player.making.keys().filter(|album| **album != id("show")) {
        assert_eq!(source, &Some(Source::Pool(album.clone())), "only the source's pool is filled");
    }
    if source.as_ref().is_some_and(|source| !matches!(source, Source::Show(_))) {
        assert!(now.is_some() || player.playable(library).is_empty(), "music that can play does");
    }
}

fn live(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let ready = ["a", "b", "c", "show"].map(|name| (id(name), rng.u32(..=PARTS)));
    let (mut library, mut player) =
        (Model(ready.into()), Player::new(Memory::default(), vec![], seed));
    for _ in 0..300 {
        let making = rng.choice(player.making.keys().cloned().collect::<Vec<_>>());
        match (rng.u8(..20), making) {
            (0..=8, _) => command(&mut player, &library, any_command(&mut rng)),
            (9..=13, _) => play_out(&mut player, &library, rng.bool()),
            (14..=16, Some(album)) => {
                library.0.entry(album.clone()).and_modify(|ready| *ready = PARTS.min(*ready + 1));
                let news = (!library.is_whole(&album)).then_some(Making::Working);
                player.made(&album, news, &library);
            }
            (17, Some(album)) => {
                player.made(&album, rng.choice([Making::Retrying(1), Making::Failed]), &library);
            }
            (18, _) if let Some((_, now)) = player.run() => {
                player.found_damaged(now.track.clone(), &library);
            }
            (19, _) => {
                let saved = serde_json::to_string(&player.memory).unwrap();
                let (was, unfinished) = (player.memory, player.making.into_keys().collect());
                let damaged = player.damaged;
                player = Player::new(serde_json::from_str(&saved).unwrap(), unfinished, seed);
                assert!(player.memory == was && player.run().is_none(), "a restart is silent");
                player.damaged = damaged;
            }
            _ => {}
        }
        check(&player, &library);
    }
}

#[test]
fn every_history_keeps_the_invariants() {
    for seed in 0..400 {
        assert!(std::panic::catch_unwind(|| live(seed)).is_ok(), "seed {seed}");
    }
}

#[test]
fn a_saved_album_has_ends_for_skipping_and_none_for_playing() {
    let (mut player, library) = playing(Source::Album(id("a")), &[("a", 2)]);
    assert_eq!(player.apply(Command::Prev, &library), Err(Rejection::AtFirst));
    player.apply(Command::Next, &library).unwrap();
    assert_eq!(player.apply(Command::Next, &library), Err(Rejection::AtLast));
    player.ended(&library);
    assert_eq!(part(&player), Some(1));
}

#[test]
fn a_full_pool_plays_every_track_before_any_twice() {
    let (mut player, library) = playing(Source::Pool(id("a")), &[("a", PARTS)]);
    let mut heard = BTreeSet::new();
    for _ in 0..PARTS {
        heard.insert(part(&player));
        player.ended(&library);
    }
    assert_eq!((heard.len(), player.state()), (PARTS as usize, State::Rotating));
}

#[test]
fn a_new_pool_is_filled_at_once_and_heard_after_this_track() {
    let (mut player, library) = playing(Source::Pool(id("a")), &[("a", 1), ("b", 1)]);
    let run = player.run;
    player.promise(&library);
    player.apply(start(Source::Pool(id("b"))), &library).unwrap();
    assert_eq!((player.run, player.making.keys().collect()), (run, vec![&id("b")]));
    player.ended(&library);
    assert_eq!(player.run().unwrap().1.track.album, id("b"));
}

#[test]
fn a_show_waits_for_its_parts_keeps_its_place_and_ends() {
    let show = Source::Show(id("s"));
    let (mut player, mut library) = playing(show.clone(), &[("s", 1)]);
    player.ended(&library);
    assert_eq!(player.state(), State::Generating);
    library.0.insert(id("s"), PARTS);
    player.made(&id("s"), None, &library);
    player.heard(LENGTH / 2);
    let place = player.memory.now.clone();
    player.apply(Command::Stop, &library).unwrap();
    player.apply(start(show.clone()), &library).unwrap();
    assert_eq!((part(&player), &player.memory.now), (Some(2), &place));
    (2..=PARTS).for_each(|_| player.ended(&library));
    assert_eq!(player.state(), State::Off);
    player.apply(start(show), &library).unwrap();
    assert_eq!(part(&player), Some(1));
}
