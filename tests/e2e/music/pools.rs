//! Generated music, from a fake ElevenLabs.

use serde_json::{Value, json};
use vox_rig::vendors::{ARTIST, Mishap, REWRITE, Vendors};
use vox_rig::{Finished, Home, Layout, Rig, Run, Signal, wait};

use super::{listen, melody, program, program_when, refusal};
use crate::text;

fn customer() -> (Rig, Vendors) {
    let (mut rig, vendors) = (Rig::steady(Layout::Together), Vendors::start());
    vendors.direct(&mut rig);
    vendors.give_keys(&rig);
    rig.restart_daemons();
    (rig, vendors)
}

fn pitches(first: u32) -> Vec<u32> {
    (0..12).map(|step| first + 40 * step).collect()
}

fn on(rig: &Rig, title: &str, base: &str, pitches: &[u32]) -> Finished {
    let variations: Vec<String> = pitches.iter().map(|hertz| format!("at {hertz}")).collect();
    let pool = json!({ "title": title, "base_prompt": base, "variations": variations });
    rig.vox(&["--json", "music", "on", "--style", "drone"]).feed(pool.to_string())
}

fn albums(rig: &Rig) -> Value {
    rig.json(&["music", "list"])["programs"].take()
}

#[test]
fn a_pool_stops_at_twelve_requests_and_then_shuffles_for_nothing() {
    let (rig, vendors) = customer();
    assert_eq!(on(&rig, "夜の歌", "Hum", &pitches(400)).ok().json()["credits"], 24_000);
    program_when(&rig, "a full pool", |it| it["state"] == "rotating");
    let heard = melody(&listen(&rig, 4.5), &pitches(400));
    assert!(heard[0] == 400 && heard.len() >= 3, "{heard:?}");

    let again = rig.json(&["music", "on", "--title", "夜の歌"]);
    assert!(again["credits"] == 0 && again["program"]["state"] == "rotating", "{again}");
    assert_eq!(rig.json(&["music", "on", "--style", "Drone"])["credits"], 0);
    assert_eq!((vendors.asked().len(), albums(&rig).as_array().unwrap().len()), (12, 1));
    assert!(rig.log().contains("[vibe-trace] music Start"));
}

#[test]
fn one_track_loops_and_the_pool_survives_a_crash_with_its_prompts() {
    let (mut rig, vendors) = customer();
    vendors.plan([Mishap::None, Mishap::Stall]);
    on(&rig, "Night", "Hum", &pitches(400)).ok();
    rig.ear.wait_for(2.5);
    assert_eq!(program(&rig)["mode"], "playing_filling");
    rig.daemons[0].signal(Signal::KILL);
    assert_eq!((melody(&rig.ear.take(), &pitches(400)), vendors.asked().len()), (vec![400], 2));

    rig.restart_daemons();
    program_when(&rig, "a full pool", |it| it["generation"]["ready"] == 12);
    let asked = vendors.asked();
    assert_eq!((asked.len(), asked[0].text.as_str()), (11, "Hum at 440"));
    rig.assert_silent();
}

#[test]
fn a_new_vibe_retargets_the_fill_and_stop_cancels_it() {
    let (rig, vendors) = customer();
    vendors.plan([Mishap::None, Mishap::Stall, Mishap::None, Mishap::Stall]);
    on(&rig, "Calm", "Hum", &pitches(400)).ok();
    wait::until("the second request", || vendors.overheard().contains("at 440"));
    rig.ear.wait_for(0.3);
    on(&rig, "Keen", "Hum", &pitches(1000)).ok();
    program_when(&rig, "the new pool", |it| it["now_playing"]["album_id"] == it["album_id"]);
    wait::until("its second request", || vendors.overheard().contains("at 1040"));
    program_when(&rig, "some of it", |it| {
        it["now_playing"]["position_seconds"].as_f64() > Some(0.3)
    });
    assert_eq!(melody(&listen(&rig, 0.1), &[400, 1000]), [400, 1000]);
    wait::until("every request to be dropped", || vendors.in_flight() == 0);
    assert_eq!(vendors.asked().len(), 4);
}

#[test]
fn trouble_is_shown_while_the_pool_plays_on_up_to_the_daily_cap() {
    let (rig, vendors) = customer();
    rig.configure("tracks_per_day", "2");
    vendors.plan([Mishap::None, Mishap::Busy(3)]);
    assert_eq!(on(&rig, "Night", "Hum", &pitches(400)).ok().json()["credits"], 4000);
    program_when(&rig, "a retry with sound", |it| {
        it["state"] == "retrying" && it["audible"] == true
    });
    let capped = program_when(&rig, "the cap", |it| it["state"] == "failed");
    assert!(text(&capped["last_error"]).contains("cap of 2") && capped["audible"] == true);
    assert_eq!(refusal(&rig, &["music", "new", "One more"]), "DAILY_CAP");
}

#[test]
fn a_refusal_says_why_and_leaves_no_empty_album() {
    let (rig, vendors) = customer();
    on(&rig, "Short", "Hum", &pitches(400)[..11]).exits(1).mentions("exactly 12").mentions("11");
    on(&rig, "Copy", ARTIST, &pitches(400)).ok();
    let failed = program_when(&rig, "the refusal", |it| it["state"] == "failed");
    assert!(text(&failed["last_error"]).contains(REWRITE), "{failed}");
    rig.run(&["music", "new", ARTIST]).exits(1).mentions(REWRITE);
    fs_err::remove_file(rig.vox_path("keys.env")).unwrap();
    assert_eq!(refusal(&rig, &["music", "on"]), "NO_KEY");
    assert_eq!(albums(&rig), json!([]));

    vendors.give_keys(&rig);
    rig.run(&["music", "stop"]).ok();
    rig.run(&["music", "new", "A drone at 500"]).ok().mentions("2000 credits");
    assert!(albums(&rig)[0]["total"] == 1 && program(&rig)["state"] == "off");
}

#[test]
fn a_refused_key_is_traced_to_the_environment_that_it_came_from() {
    let (mut home, vendors) = (Home::without_speaker(), Vendors::start());
    vendors.direct(&mut home);
    home.set("ELEVENLABS_API_KEY", "wrongkey");
    let refused = home.run(&["music", "new", "A drone at 500"]).exits(1);
    refused.mentions("refused the key").mentions("in the daemon's environment");
}
