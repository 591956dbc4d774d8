//! Settings files as people write them, spoiled.

use crate::keys::{self, OPENAI_API_KEY, RATE, VOICE};
use crate::{Origin, Place, Repo, Setting, Store};

/// Whatever the file holds, it loads with few complaints, and a change to it holds or is refused.
fn load_and_change(place: Place, text: &str, setting: &Setting, value: &str) {
    let scratch = tempfile::tempdir().unwrap();
    fs_err::create_dir_all(scratch.path().join(".punt-labs/vox")).unwrap();
    fs_err::create_dir(scratch.path().join(".git")).unwrap();
    let store =
        Store { config: scratch.path().join("config.toml"), repo: Repo::find(scratch.path()) };
    let path = store.path(place).unwrap();
    fs_err::write(&path, text).unwrap();
    assert!(store.load().problems().len() + store.key_problems().len() <= 21);

    let origin = if place == Place::Repo { Origin::Repo } else { Origin::User };
    match store.save(place, setting, value) {
        Ok(_) => assert_eq!(store.load().given_by(origin, setting), Some(value)),
        Err(_) => assert_eq!(fs_err::read_to_string(path).unwrap(), text),
    }
}

#[test]
fn config_toml() {
    let samples = [
        "version = 1\n# mine\nvoice = \"john\" # deep\nrate = 110\nquiet_hours = \"22:00-07:30\"\n\n[launcher]\nroots = [\"~/src\", \"~/work\"]\n",
        "\u{feff}provider: espeak\r\nlisten.language = de\r\ncall = { agent = 'pi' }\r\n",
    ];
    vox_fuzz::check(vox_fuzz::text(samples), |text| {
        load_and_change(Place::User, &text, &RATE.setting, "120");
        load_and_change(Place::User, &text, &keys::LAUNCHER_MAX_AGENTS.setting, "3");
    });
}

#[test]
fn a_repos_file() {
    let samples = [
        "---\nnotify: \"c\"\nvoice: \"john\"\nspeak: y\n---\n\nVoice: ask the team.\n",
        "voice = 'cori' # ours\r\nmax-chars: 200\r\n",
    ];
    vox_fuzz::check(vox_fuzz::text(samples), |text| {
        load_and_change(Place::Repo, &text, &VOICE.setting, "bryce")
    });
}

#[test]
fn keys_env() {
    let samples = [
        "# keys\nexport OPENAI_API_KEY='made-up-one';\nAWS_REGION=eu-west-1 # here\nELEVENLABS_API_KEY=\"$OTHER\"\n",
    ];
    vox_fuzz::check(vox_fuzz::text(samples), |text| {
        load_and_change(Place::Keys, &text, &OPENAI_API_KEY.setting, "made-up-two");
    });
}
