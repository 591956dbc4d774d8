//! What the first release stored, which every later one must open.
//!
//! In `tests/fixtures/stored/1`, `laptop` and `box` are each a `$HOME` as that release wrote it,
//! and `shown.json` is what its commands showed of the laptop's. Never change them: a new format
//! gets a folder of its own.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use vox_rig::vendors::Vendors;
use vox_rig::{Home, Panel, Run, wait};

use crate::text;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored/1");
/// What stands for `$HOME` in the fixture, the day that it was made, and when its event was.
const THEIR_HOME: &str = "/home/user";
const THEIR_DAY: &str = "2026-12-25";
const THEIR_SECOND: i64 = 1_798_219_568;

/// Brings the fixture to this home and to two days ago, since calls and context expire.
struct Mover<'a> {
    home: &'a Home,
    now: Timestamp,
}

impl<'a> Mover<'a> {
    fn to(home: &'a Home) -> Self {
        Self { home, now: Timestamp::now() }
    }

    fn text(&self, path: &Path) -> String {
        let day = (self.now - SignedDuration::from_hours(48)).strftime("%F").to_string();
        let home = self.home.path("").display().to_string();
        let text = fs_err::read_to_string(path).unwrap().replace(THEIR_DAY, &day);
        text.replace(THEIR_HOME, home.trim_end_matches('/'))
    }

    /// A waiting event is protobuf, in which a time's seconds are five bytes.
    fn event(&self, path: &Path) -> Vec<u8> {
        let varint = |seconds: i64| {
            [0, 7, 14, 21, 28]
                .map(|shift| ((seconds >> shift) as u8 & 127) | (u8::from(shift < 28) << 7))
        };
        let mut bytes = fs_err::read(path).unwrap();
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(&varint(THEIR_SECOND)) {
                bytes[at..at + 5].copy_from_slice(&varint(self.now.as_second()));
            }
        }
        bytes
    }

    fn copy(&self, from: &Path, to: &Path) {
        if from.is_dir() {
            fs_err::create_dir_all(to).unwrap();
            for entry in fs_err::read_dir(from).unwrap().map(Result::unwrap) {
                self.copy(&entry.path(), &to.join(entry.file_name()));
            }
            return;
        }
        let content = match from.extension().and_then(|kind| kind.to_str()) {
            Some("mp3") => fs_err::read(from).unwrap(),
            Some("v1") => self.event(from),
            _ => self.text(from).into(),
        };
        fs_err::write(to, content).unwrap();
        fs_err::set_permissions(to, PermissionsExt::from_mode(0o600)).unwrap();
    }
}

/// Whether all that was shown `then` is shown `now`. A later release may show more.
fn still_shows(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| still_shows(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            then.iter().all(|then| now.iter().any(|now| still_shows(now, then)))
        }
        _ => now == then,
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs_err::read_to_string(path).unwrap()
}

#[test]
fn a_laptops_home_albums_and_repo_open_whole() {
    let (mut home, vendors) = (Home::without_speaker(), Vendors::start());
    vendors.direct(&mut home);
    let (repo, mover) = (home.repo("shop"), Mover::to(&home));
    mover.copy(&Path::new(FIXTURE).join("laptop"), &home.path(""));
    let _daemon = home.voxd(&[]);

    // A new event sends for the one that has waited.
    let event = json!({ "hook_event_name": "SessionStart", "session_id": "new", "cwd": repo });
    home.hook(&event);
    wait::until("the event that waited", || {
        home.run(&["context", "show", "first"]).stdout.contains("Yes, mend it.")
    });

    let shown = mover.text(&Path::new(FIXTURE).join("shown.json"));
    for (command, then) in serde_json::from_str::<Value>(&shown).unwrap().as_object().unwrap() {
        let mut vox = home.vox(&["--json"]);
        let now = vox.args(command.split(' ')).current_dir(&repo).run().ok().json();
        assert!(still_shows(&now, then), "`vox {command}` showed {then:#}\nand now {now:#}");
    }

    assert_the_days_away_are_doubted(&home);
    assert_the_pronunciation_applies(&home);
    assert_the_paired_token_is_good(&home);
    assert_the_recipes_make_what_is_missing(&home, &vendors);
    assert_the_agent_is_torn_down(&home);
    assert_the_receipt_spares_what_was_theirs(&home);
}

/// Had the saved time not been read, today's would have been believed at once.
fn assert_the_days_away_are_doubted(home: &Home) {
    wait::until("the leap to be noted", || {
        read(home.vox_path("run/clock.json")).contains(r#"T00:00:00Z","doubted":""#)
    });
}

fn assert_the_pronunciation_applies(home: &Home) {
    let [word, respelt] = ["kubectl", "cube control"].map(|words| {
        home.run(&["say", "--out", "said.wav", words]).ok();
        fs_err::read(home.path("said.wav")).unwrap()
    });
    assert!(word == respelt);
}

/// The fixture's dev box is the laptop itself, so `hosts.toml` has the token that it gave out.
fn assert_the_paired_token_is_good(home: &Home) {
    let hosts = read(home.vox_path("hosts.toml"));
    let token = hosts.split('"').find(|word| word.starts_with("vox1_")).unwrap();
    let mut history = home.vox(&["history"]);
    history.env("VOX_SYNTH_URL", home.url("synth")).env("VOX_SYNTH_TOKEN", token).run().ok();
}

fn assert_the_recipes_make_what_is_missing(home: &Home, vendors: &Vendors) {
    home.run(&["audiobook", "play", "Saga"]).ok();
    let whole = json!({ "programs": [{ "name": "Saga", "ready": 6 }] });
    wait::until("its chapters", || still_shows(&home.json(&["audiobook", "list"]), &whole));

    home.run(&["music", "on", "--title", "Night"]).ok();
    let order = wait::for_value("the second track", || vendors.asked().pop());
    assert_eq!(order.text, "Hum at 440");
}

fn assert_the_agent_is_torn_down(home: &Home) {
    let record =
        || serde_json::from_str::<Value>(&read(home.vox_path("elevenlabs-agent.json"))).unwrap();
    let before = record();
    home.run(&["call", "teardown"]).ok();
    assert_eq!((text(&record()["id"]), &record()["made"]), (text(&before["id"]), &Value::Null));
}

/// The user had allowed one of Vox's tools before installing it.
fn assert_the_receipt_spares_what_was_theirs(home: &Home) {
    home.run(&["uninstall", "--host", "claude,codex"]).ok();
    let settings: Value = serde_json::from_str(&read(home.path(".claude/settings.json"))).unwrap();
    assert_eq!(settings, json!({ "permissions": { "allow": ["mcp__plugin_vox_mic__status"] } }));
    assert_eq!(read(home.path(".codex/config.toml")), "# Mine.\nmodel = \"big\"\n");
    assert!(!home.path(".codex/hooks.json").exists());
}

#[test]
fn a_boxs_link_opens() {
    let home = Home::without_speaker();
    Mover::to(&home).copy(&Path::new(FIXTURE).join("box"), &home.path(""));
    let laptop = json!({ "host": "laptop", "name": "devbox", "up": false });
    assert!(still_shows(&home.json(&["link"])["laptop"], &laptop));
}

/// A private key is kept out of the repo, so this one is made afresh and laid where it was stored.
#[test]
fn a_kept_certificate_is_the_one_that_new_tokens_pin() {
    let pin = |home: &Home| {
        let token = home.json(&["pair"])["token"].clone();
        // The prefix and the secret come first.
        text(&token)[48..].to_owned()
    };
    let [first, second, other] = [(); 3].map(|()| Home::without_speaker());
    let pinned = pin(&first);
    second.write(".punt-labs/vox/tls/identity.pem", read(first.vox_path("tls/identity.pem")));
    assert_eq!(pin(&second), pinned);
    assert_ne!(pin(&other), pinned);
}

#[test]
fn a_panels_port_is_kept_and_the_secret_that_browsers_have_seen_is_not() {
    let home = Home::without_speaker();
    let (port, secret) = (Panel::start(&home, &home.path("")).port(), "ab".repeat(32));
    let kept = json!({ "version": 1, "port": port, "secret": secret });
    home.write(".punt-labs/vox/run/panel.json", kept.to_string());
    assert_eq!(Panel::start_with(&home, &home.path(""), &["--no-open"]).port(), port);
    assert!(!fs_err::read_to_string(home.vox_path("run/panel.json")).unwrap().contains(&secret));
}

/// These came after the first release. The voiceprint is of espeak's voice.
#[test]
fn a_voiceprint_a_paired_phone_and_spoken_words_open() {
    let home = Home::without_speaker();
    Mover::to(&home).copy(&Path::new(FIXTURE).with_file_name("2"), &home.vox_path(""));
    home.install_detector();
    home.install_speaker_model();
    vox_rig::Sound::spoken("Yes, go ahead and push the branch.").save(&home.path("yes.wav"));
    assert_eq!(home.json(&["voiceprint", "check", "yes.wav"])["is_owner"], true);
    let phone = json!({ "server": "127.0.0.1:9", "answers": true });
    assert_eq!(home.json(&["status"])["phone"], phone);
    let spoken = json!([{ "kind": "command", "text": "Who is waiting?", "is_clear": true }]);
    assert!(still_shows(&home.json(&["history"])["spoken"], &spoken));
}
