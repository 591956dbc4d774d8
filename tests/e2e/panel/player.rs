//! The player and its library.

use serde_json::json;
use vox_rig::vendors::{ARTIST, Mishap, REWRITE, Vendors, tone};
use vox_rig::{Home, Layout, Rig, Run, wait};

use super::{MARKUP, assert_markup_stayed_text, open};
use crate::music::{melody, program, program_when};
use crate::text;

fn add(home: &Home, title: &str, pitches: &[u32]) {
    let files = pitches.iter().map(|it| home.write(&format!("{it}.mp3"), tone(*it, 0.4, 40.0)));
    home.vox(&["music", "add", "--title", title]).args(files).run().ok();
}

#[test]
fn clicking_play_is_heard_and_the_one_button_shows_the_real_state() {
    let mut rig = Rig::steady(Layout::Apart);
    let (_panel, browser) = open(&rig);
    browser.visit("Player");
    browser.see("text=Your library is empty");
    browser.push("Play");
    browser.see(".deck .note:has-text('nothing to play yet')");
    add(&rig, MARKUP, &[400]);
    add(&rig, "Café tones", &[600, 800]);
    browser.see(&format!(".albums strong:text-is({MARKUP:?})"));

    browser.fill("[type=search]", "CAFE");
    browser.see("text=1 of 2 albums");
    browser.step(&["press", "Enter"]);
    rig.ear.wait_for(0.3);
    browser.push("Next");
    browser.see(".deck >> text=2 of 2");
    program_when(&rig, "some of it", |it| {
        it["now_playing"]["position_seconds"].as_f64() > Some(0.3)
    });
    browser.push("Pause");
    assert_eq!(melody(&rig.ear.take(), &[400, 600, 800]), [600, 800]);
    browser.fill("[aria-label=Position]", "20");
    program_when(&rig, "the seek", |it| it["now_playing"]["position_seconds"] == 20.0);
    browser.fill("[aria-label=Volume]", "55");
    program_when(&rig, "the volume", |it| it["volume"] == 55);

    browser.click("[type=search]");
    rig.run(&["music", "resume"]).ok();
    browser.see("role=button[name='Pause's]");
    rig.run(&["music", "volume", "35"]).ok();
    browser.see(".volume >> text=35%");
    assert_eq!(browser.evaluate("document.activeElement.value"), "CAFE");
    browser.assert_accessible();
    browser.push("Stop");
    browser.see("text=Nothing is playing");
    assert_eq!(program(&rig)["state"], "off");

    // A device that is lost while open is waited for, and that failure would come after the click.
    wait::until("the device to be released", || rig.server.streams() == 0);
    rig.server.kill();
    browser.click(".album");
    browser.see(".albums li:has-text('Café tones') .note.failure");
    browser.assert_accessible();
    browser.see("nav a:has-text('Health') .count:not(:empty)");
    rig.restart_server();
    browser.miss(".note.failure");
    assert_markup_stayed_text(&browser);
}

/// The FLAC fixture, with these comments in place of its own.
fn flac(comments: &[&str]) -> Vec<u8> {
    let plain = include_bytes!("../../fixtures/formats/young-man.flac");
    let mut block = [0, comments.len() as u32].map(u32::to_le_bytes).concat();
    for comment in comments {
        block.extend((comment.len() as u32).to_le_bytes().iter().chain(comment.as_bytes()));
    }
    let header = (4 << 24 | block.len() as u32).to_be_bytes();
    // Its stream's description ends at byte 42, and its own comments at 60.
    [&plain[..42], &header, &block, &plain[60..]].concat()
}

#[test]
fn a_track_is_found_by_its_tags_and_the_album_goes_on_from_it() {
    const LONG: &str = "The Complete Goldberg Variations, 1981 Recording (Disc 1)";
    let rig = Rig::steady(Layout::Together);
    let (_panel, browser) = open(&rig);
    browser.visit("Player");
    rig.write("rain/01.mp3", tone(400, 0.4, 20.0));
    rig.write(
        "rain/02.flac",
        flac(&["TITLE=Matin Brumeux", "ARTIST=Nina Made-Up", "ALBUM=Pastel"]),
    );
    for (number, pitch) in [(3, 600), (4, 800), (5, 1000)] {
        rig.write(&format!("rain/0{number}.mp3"), tone(pitch, 0.4, 40.0));
    }
    let id = rig.json(&["music", "add", "rain", "--title", LONG])["album_id"].take();
    add(&rig, "Mixtape", &[400]);
    browser.see("text=2 albums");
    // No part of an id is searched.
    browser.fill("[type=search]", &text(&id)[1..]);
    browser.see("text=Nothing matches.");
    for words in ["nina", "pastel", "brumeux"] {
        browser.fill("[type=search]", words);
        browser.see(".albums .tracks button:has-text('Matin Brumeux')");
        browser.see("text=1 of 2 albums");
    }
    browser.step(&["press", "Enter"]);
    let at = |index: u32| {
        browser.see(&format!(".present [aria-current] > :first-child:text-is('{index}')"))
    };
    at(3);
    browser.assert_accessible();
    browser.step(&["double-click", "role=button[name='Next']"]);
    at(5);
    browser.push("Next");
    browser.see(".deck .note.failure:has-text('last part')");
    rig.run(&["music", "prev"]).ok();
    browser.miss(".note.failure");
    browser.click(".album");
    let paused = program_when(&rig, "the pause", |it| it["paused"] == true);
    assert_eq!(paused["now_playing"]["index"], 4, "its tile keeps the place");

    browser.click(".present button");
    at(1);
    browser.push("Pause");
    // They are two requests, and a seek that overtook the pause would play on past its place.
    program_when(&rig, "the pause", |it| it["paused"] == true);
    browser.fill("[aria-label=Position]", "10");
    program_when(&rig, "the seek", |it| it["now_playing"]["position_seconds"] == 10.0);
    browser.push("Previous");
    program_when(&rig, "its start", |it| it["now_playing"]["position_seconds"] == 0.0);
    browser.step(&["focus", "[aria-label=Position]"]);
    browser.step(&["press", "End"]);
    program_when(&rig, "its end", |it| it["now_playing"]["position_seconds"].as_f64() > Some(19.0));
    // A thumb that is held while the track changes has no place in the new one.
    browser.click(".present button:has-text('03')");
    at(3);
    browser.step(&["hold", "[aria-label=Position]"]);
    rig.run(&["music", "next"]).ok();
    rig.run(&["music", "pause"]).ok();
    at(4);
    browser.step(&["release"]);
    browser.fill("[aria-label=Volume]", "55");
    let after = program_when(&rig, "the volume", |it| it["volume"] == 55);
    assert!(after["now_playing"]["position_seconds"].as_f64() < Some(18.0), "{after}");

    browser.fill("[type=search]", "");
    browser.step(&["look", "375", "light"]);
    browser.push(&format!("Tracks of {LONG}"));
    browser.see(".albums .tracks button:has-text('05')");
    let is_whole = "[...document.querySelectorAll('.album strong')].every((it) => it.scrollWidth <= it.clientWidth)";
    assert_eq!(browser.evaluate(is_whole), true);
    browser.assert_accessible();

    for album in fs_err::read_dir(rig.path("Music/vox")).unwrap() {
        fs_err::remove_dir_all(album.unwrap().path()).unwrap();
    }
    browser.click(".album:has-text('Mixtape')");
    browser.see("text=Mixtape cannot be played, as its folder is no longer there.");
    browser.see("text=Your library is empty");
    rig.run(&["music", "resume"]).ok();
    browser.see(".deck >> text=has stopped, as its folder is no longer there");
    browser.assert_no_complaints();
}

#[test]
fn generation_shows_its_progress_and_its_failure_and_shows_have_their_own_shelf() {
    let (mut rig, vendors) = (Rig::steady(Layout::Together), Vendors::start());
    vendors.direct(&mut rig);
    vendors.give_keys(&rig);
    rig.restart_daemons();
    let (_panel, browser) = open(&rig);
    browser.visit("Player");
    rig.vox(&["audiobook", "new"]).feed("# The Guide\n\nIt is short.").ok();
    vendors.plan([Mishap::None, Mishap::None, Mishap::Stall]);
    let pool = json!({ "title": "Drones", "base_prompt": "Hum", "variations": vec!["at 400"; 12] });
    rig.vox(&["music", "on"]).feed(pool.to_string()).ok();
    browser.see(".making >> text=2 of 12 made");
    browser.see(".albums >> text=2 of 12 tracks");
    browser.see(".present li:nth-child(2)");
    browser.assert_accessible();

    rig.run(&["music", "stop"]).ok();
    browser.see("text=or play Drones again");
    vendors.plan([Mishap::QuotaSpent]);
    rig.run(&["music", "on", "--title", "Drones"]).ok();
    browser.see(".deck:has-text('No more is being made') .problems li");
    browser.miss(".making");
    browser.assert_accessible();
    let refused =
        json!({ "title": "Copy", "base_prompt": ARTIST, "variations": vec!["at 400"; 12] });
    rig.run(&["music", "stop"]).ok();
    browser.miss(".deck .problems li");
    rig.vox(&["music", "on"]).feed(refused.to_string()).ok();
    browser.see(&format!(".deck .problems li:has-text({REWRITE:?})"));
    browser.assert_accessible();

    browser.click("input[value=audiobook]");
    browser.miss(".albums >> text=Drones");
    browser.click(".albums >> text=The Guide");
    browser.miss(".deck .problems li");
    browser.see(".deck:has-text('The Guide')");

    rig.run(&["music", "stop"]).ok();
    browser.see("text=or play The Guide again");
    browser.see(".album:has-text('The Guide') .about:text-matches('· 1 part$')");
    for album in 0..100 {
        let manifest = json!({
            "id": format!("{album:06x}"), "format": "playlist", "created": "2020-01-01T00:00:00+00:00",
            "tags": { "style": "drone", "vibe": "calm", "name": format!("Old {album}") }, "parts": [],
        });
        fs_err::create_dir_all(rig.path(&format!("Music/vox/{album}"))).unwrap();
        rig.write(&format!("Music/vox/{album}/manifest.json"), manifest.to_string());
    }
    add(&rig, "New", &[400]);
    browser.click("label:has-text('All') input");
    browser.see("text=103 albums");
    let tiles = "scrollBy(0, 1e5), document.querySelectorAll('.albums > li').length";
    wait::until("scrolling to reach every album", || browser.evaluate(tiles) == 103);
    browser.assert_no_complaints();
}
