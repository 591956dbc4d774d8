//! Podcasts, audiobooks and recordings.

use serde_json::json;
use vox_rig::vendors::{Mishap, Vendors};
use vox_rig::{Home, Layout, Rig, Run, Signal, Sound};

use super::{program, program_when, refusal};
use crate::{OTHER, SHORT, text};

on_a_steady_rig!(a_book_is_read_in_order_and_ends);
both_ways!(a_recording_is_kept_played_fetched_and_removed);

fn a_book_is_read_in_order_and_ends(rig: Rig) {
    rig.write(
        "book.md",
        format!("\u{feff}## Red\r\n\r\n{SHORT}\r\n\r\n## Blue\r\n\r\n{OTHER}\r\n"),
    );
    rig.write("fenced.json", "```json\n{\"lines\": []}\n```\n");
    rig.run(&["audiobook", "new", "fenced.json"]).exits(1).mentions("code fence");
    rig.run(&["audiobook", "new", "book.md"]).ok().mentions("of 2 parts made");
    program_when(&rig, "the end", |it| it["state"] == "off");
    let [a, b, c, d] = ["Red", SHORT, "Blue", OTHER].map(|words| rig.rendering(words));
    rig.ear.take().assert_like(&Sound::joined(&[&a, &b, &c, &d]));
    assert_eq!(rig.json(&["audiobook", "list"])["programs"][0]["name"], "book");
    assert_eq!(rig.json(&["music", "list"])["programs"], json!([]));
}

#[test]
fn a_podcast_has_a_voice_to_each_speaker_and_plays_while_it_is_made() {
    let (mut rig, vendors) = (Rig::steady(Layout::Together), Vendors::start());
    vendors.direct(&mut rig);
    vendors.give_keys(&rig);
    rig.restart_daemons();
    vendors.plan([Mishap::None, Mishap::None, Mishap::Stall]);
    let lines =
        json!([{ "speaker": "Host", "text": SHORT }, { "speaker": "Guest", "text": OTHER }]);
    let script = json!({ "title": "Talk", "lines": lines, "chapters": [{ "text": "Later." }] });
    let new = ["podcast", "new", "--no-wait", "--provider", "elevenlabs"];
    rig.vox(&new).feed(script.to_string()).ok();
    let playing = program_when(&rig, "sound", |it| it["audible"] == true);
    assert_eq!([&playing["generation"]["ready"], &playing["generation"]["total"]], [1, 2]);
    let asked = vendors.asked();
    assert_ne!(asked[0].voice, asked[1].voice);
}

#[test]
fn a_show_in_the_local_voice_keeps_its_place_through_a_crash() {
    let mut rig = Rig::steady(Layout::Together);
    rig.use_neural_voice();
    let text = &crate::long_text()[..450];
    let script = json!({ "title": "Steps", "chapters": [{ "text": SHORT }, { "text": text }] });
    rig.vox(&["audiobook", "new"]).feed(script.to_string()).ok();
    program_when(&rig, "the second part", |it| it["now_playing"]["index"] == 2);
    rig.run(&["audiobook", "seek", "10"]).ok();
    rig.daemons[0].signal(Signal::KILL);
    rig.restart_daemons();
    assert_eq!(program(&rig)["paused"], true);
    rig.run(&["audiobook", "stop"]).ok();
    let now = rig.json(&["audiobook", "play"])["program"]["now_playing"].take();
    assert!(now["index"] == 2 && now["position_seconds"].as_f64() >= Some(10.0), "{now}");
}

#[test]
fn a_show_waits_for_a_notice_and_goes_back_a_moment() {
    let rig = Rig::steady(Layout::Together);
    let words = &crate::long_text()[..135];
    let (show, notice) = (rig.rendering(words), rig.rendering(SHORT));
    rig.vox(&["audiobook", "new", "--title", "Steps"]).feed(words).ok();
    rig.ear.wait_for(1.8);
    rig.run(&["say", SHORT]).ok();
    program_when(&rig, "the end", |it| it["state"] == "off");
    let more = rig.ear.take().seconds() - show.seconds() - notice.seconds();
    assert!(more > 1.0, "only {more} s more than the two together");
}

fn a_recording_is_kept_played_fetched_and_removed(rig: Rig) {
    let made = rig.json(&["rec", "new", SHORT]);
    assert_eq!((text(&made["id"]).len(), &made["cached"]), (16, &json!(false)));
    assert_eq!(rig.json(&["rec", "new", SHORT])["cached"], true);
    rig.run(&["rec", "new", "--name", "résumé", OTHER]).ok();
    rig.assert_silent();
    rig.run(&["rec", "play", "résumé"]).ok();
    rig.assert_heard(OTHER);

    rig.run(&["rec", "get", "résumé.mp3"]).ok();
    let [kept, copy] = [rig.vox_path("recordings/résumé.mp3"), rig.path("résumé.mp3")];
    assert!(fs_err::read(kept).unwrap() == fs_err::read(&copy).unwrap());
    assert_eq!(refusal(&rig, &["rec", "get", "résumé"]), "ALREADY_EXISTS");
    std::os::unix::fs::symlink(&copy, rig.vox_path("recordings/link.mp3")).unwrap();
    assert_eq!(refusal(&rig, &["rec", "get", "link"]), "UNKNOWN_RECORDING");
    assert_eq!(refusal(&rig, &["rec", "remove", "../config.toml"]), "BAD_NAME");
    rig.run(&["rec", "remove", text(&made["id"])]).ok();
    assert_eq!(rig.run(&["rec", "list"]).ok().stdout, "résumé.mp3\n");
}

#[test]
fn a_book_whose_lines_end_in_cr_has_the_same_title_and_chapters() {
    let home = Home::without_speaker();
    home.write(
        "book.md",
        "---\rby: us\r---\r# Hues\r\r## Red\r\r```\r# no\r```\r\r## Blue\r\rSky.\r",
    );
    let made = home.json(&["audiobook", "new", "book.md", "--no-wait", "--provider", "espeak"]);
    assert!(
        made["program"]["name"] == "Hues" && made["program"]["generation"]["total"] == 2,
        "{made}"
    );
}
