//! Albums on disk.

use serde_json::{Value, json};
use vox_rig::vendors::tone;
use vox_rig::{Home, Layout, Rig, Run, Signal, wait};

use super::{add, listen, melody, refusal};

/// Ten minutes of silence, which is larger than any gRPC message.
fn long_wav() -> Vec<u8> {
    let size: u32 = 600 * 16_000;
    let format = [16, 0x0001_0001, 8000, 16_000, 0x0010_0002].map(u32::to_le_bytes).concat();
    let head = [&b"RIFF"[..], &(size + 36).to_le_bytes(), b"WAVEfmt ", &format, b"data"].concat();
    [head, size.to_le_bytes().into(), vec![0; size as usize]].concat()
}

#[test]
fn an_album_of_punt_vox_plays_as_it_is_and_is_measured_for_next_time() {
    let rig = Rig::steady(Layout::Together);
    let part = |index: u32, file: &str| json!({ "index": index, "file": file, "status": "ready" });
    let manifest = json!({
        "id": "a1b2c3", "format": "playlist", "created": "2026-12-25T11:33:05.194337+00:00",
        "tags": { "style": "trance", "vibe": "calm", "name": null }, "prompt_fingerprint": "0",
        "parts": [part(1, "../../../outside.mp3"), part(2, "002.mp3")],
    });
    fs_err::create_dir_all(rig.path("Music/vox/old")).unwrap();
    let file = rig.write("Music/vox/old/manifest.json", manifest.to_string());
    rig.write("outside.mp3", tone(500, 0.6, 1.0));
    rig.write("Music/vox/old/002.mp3", tone(400, 0.6, 5.0));
    rig.run(&["music", "play", "a1b2c3"]).ok();
    let sound = listen(&rig, 0.5);
    assert!(melody(&sound, &[400, 500]) == [400] && sound.peak() > 0.5);
    assert_eq!(refusal(&rig, &["music", "get", "a1b2c3"]), "ALBUM_DAMAGED");

    wait::until("a measure", || fs_err::read_to_string(&file).unwrap().contains("loudness_lufs"));
    rig.run(&["music", "play"]).ok();
    assert!(listen(&rig, 0.5).peak() < 0.2);
}

#[test]
fn a_damaged_manifest_hides_one_album_and_doctor_names_it() {
    let home = Home::without_speaker();
    let [broken, ..] = ["Rain", "Sun", "Sunset"].map(|title| add(&home, title, &[(400, 0.3, 0.5)]));
    fs_err::write(broken.join("manifest.json"), "{").unwrap();
    assert_eq!(home.json(&["music", "list"])["programs"].as_array().unwrap().len(), 2);
    home.run(&["doctor"]).mentions(broken.to_str().unwrap());
    home.run(&["music", "play", "su"]).exits(1).mentions("fits 2 albums").mentions("Sunset");
    home.run(&["music", "remove", "sun"]).ok();
    assert_eq!(home.json(&["music", "list"])["programs"][0]["name"], "Sunset");
}

#[test]
fn a_large_album_goes_in_and_comes_out_whole_and_replaces_nothing() {
    let home = Home::without_speaker();
    home.write("long.wav", long_wav());
    home.write("notes.mp3", "not music");
    home.run(&["music", "add", "Rainy"]).exits(1).mentions("Rainy: No such file");
    home.run(&["music", "add", "long.wav", "notes.mp3"]).exits(1).mentions("notes.mp3");
    assert_eq!(home.json(&["music", "list"])["programs"], json!([]));
    let id = home.json(&["music", "add", "long.wav"])["album_id"].take();
    assert_eq!(home.json(&["music", "get", "long", "--dest", "out"])["album_id"], id);
    let file = |root| fs_err::read(home.path(&format!("{root}/long-{}/001.wav", crate::text(&id))));
    assert!(file("out").unwrap() == file("Music/vox").unwrap());
    assert_eq!(refusal(&home, &["music", "get", "long", "--dest", "out"]), "ALREADY_EXISTS");
    assert_eq!(fs_err::read_dir(home.path("out")).unwrap().count(), 1);
}

#[test]
fn a_kill_or_a_full_disk_during_a_write_leaves_every_album_whole() {
    let home = Home::without_speaker();
    let mut daemon = home.voxd(&[]);
    add(&home, "Tones", &[(400, 0.3, 0.5)]);
    let listed = || -> Value { home.json(&["music", "list"])["programs"].take() };
    let before = listed();
    home.write("long.wav", long_wav());
    let adding = home.vox(&[&["music", "add"], &["long.wav"; 99][..]].concat()).start();
    let drafts = || fs_err::read_dir(home.path("Music/vox/.drafts")).unwrap().flatten();
    wait::until("a file to arrive", || drafts().any(|it| it.path().join("001.wav").exists()));
    daemon.signal(Signal::KILL);
    adding.finish().exits(1);

    // A limit on the size of files makes writes fail as a full disk does.
    let limited = r#"trap '' XFSZ; ulimit -f 2048; exec "$0""#;
    let daemon = home.command("sh").args(["-c", limited]).arg(vox_rig::built("voxd")).start();
    wait::until("the daemon", || home.pid_of("programs") == Some(daemon.id()));
    assert_eq!(refusal(&home, &["music", "add", "long.wav"]), "STORAGE");
    assert_eq!(listed(), before);
    home.run(&["music", "get", "Tones"]).ok();
}

#[test]
fn a_folder_gives_every_format_that_vox_decodes_and_the_rest_is_named() {
    let rig = Rig::steady(Layout::Together);
    let fixture = |name: &str| {
        fs_err::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    for (at, ending) in ["mp3", "m4a", "opus", "webm", "aiff"].iter().enumerate() {
        rig.write(&format!("mix/{at}.{ending}"), fixture(&format!("formats/young-man.{ending}")));
    }
    let mut piped = fixture("speech/young-man.wav");
    piped[4..8].copy_from_slice(&0xffff_ffbf_u32.to_le_bytes());
    piped[40..44].copy_from_slice(&0xffff_ff9b_u32.to_le_bytes());
    rig.write("mix/5.wav", piped);
    for other in ["mix/6.wma", "mix/art/cover.jpg", "mix/.DS_Store"] {
        rig.write(other, "something else");
    }
    let added = rig.json(&["music", "add", "mix"]);
    assert_eq!(
        (&added["parts"], &added["left_out"]),
        (&json!(6), &json!(["6.wma", "art/cover.jpg"]))
    );
    assert!(crate::text(&added["message"]).contains("6.wma"), "{added}");
    for part in ["mix:2", "mix:3", "mix:6"] {
        rig.run(&["music", "play", part]).ok();
        super::program_when(&rig, "its end", |it| it["state"] == "off");
        let seconds = rig.ear.take().seconds();
        assert!((2.0..3.3).contains(&seconds), "{part} lasted {seconds} s");
    }
}
