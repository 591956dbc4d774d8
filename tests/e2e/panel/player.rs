//! The player and its library.

use serde_json::json;
use vox_rig::vendors::{Mishap, Vendors, tone};
use vox_rig::{Home, Layout, Rig, Run, wait};

use super::{MARKUP, assert_markup_stayed_text, open};
use crate::music::{melody, program, program_when};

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
    browser.see(".deck .note.failure");
    add(&rig, MARKUP, &[400]);
    add(&rig, "Café tones", &[600, 800]);
    browser.see(&format!(".albums strong:text-is({MARKUP:?})"));

    browser.fill("[type=search]", "CAFE");
    browser.see("text=1 of 2 albums");
    browser.click(".albums button");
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
    browser.click(".albums button");
    browser.see(".albums li:has-text('Café tones') .note.failure");
    browser.assert_accessible();
    assert_markup_stayed_text(&browser);
}

#[test]
fn generation_shows_its_progress_and_shows_have_their_own_shelf() {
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

    browser.click("input[value=audiobook]");
    browser.miss(".albums >> text=Drones");
    browser.click(".albums >> text=The Guide");
    browser.miss(".making");

    rig.run(&["music", "stop"]).ok();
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
    let tiles = "scrollBy(0, 1e5), document.querySelectorAll('.albums li').length";
    wait::until("scrolling to reach every album", || browser.evaluate(tiles) == 103);
    browser.assert_no_complaints();
}
