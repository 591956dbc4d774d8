//! Giving Vox a key.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use vox_rig::vendors::{AWS_ID, AWS_SECRET, ELEVENLABS_KEY, Mishap, OTHER_KEY};
use vox_rig::{Home, Run, built, wait};

use super::Customer;
use crate::{OTHER, SHORT, text};

fn without_keys() -> Customer {
    let mut customer = Customer::without_keys();
    customer.set("TTS_PROVIDER", "elevenlabs");
    customer
}

#[test]
fn a_key_applies_at_once_however_it_is_written() {
    let customer = without_keys();
    let why = || text(&customer.render(&[], OTHER)["fallback"]).to_owned();
    assert!(why().contains("Run `vox config set ELEVENLABS_API_KEY`"), "{}", why());
    let daemons = customer.daemons();

    let set = ["config", "set", "ELEVENLABS_API_KEY"];
    customer.run(&[&set[..], &["wrongkey"]].concat()).ok().mentions("shell's history");
    assert!(!customer.run(&["status"]).stdout.contains("needs a key"));
    assert!(why().contains("refused the key (invalid_api_key). Replace it with `vox config set"));
    customer.vox(&set).feed("two\nlines").exits(1).mentions("control character");
    assert_eq!(customer.vox(&set).feed(format!("{ELEVENLABS_KEY}\r\n")).ok().stderr, "");
    assert_eq!(customer.request_for(&[], SHORT).key, ELEVENLABS_KEY);
    customer.vox(&set).feed(format!("ELEVENLABS_API_KEY=\"{OTHER_KEY}\"\n")).ok();
    assert_eq!(customer.request_for(&[], SHORT).key, OTHER_KEY);
    assert_eq!(customer.json(&["config", "get", "elevenlabs.api_key"])["is_set"], true);
    let file = customer.vox_path("keys.env");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(customer.run(&["config", "get", "elevenlabs.api_key"]).ok().stdout.trim(), "(set)");

    let typed = format!("\u{feff}# mine\r\n export ELEVENLABS_API_KEY = \"{OTHER_KEY}\" \r\n");
    fs_err::write(&file, typed).unwrap();
    assert_eq!(customer.request_for(&[], SHORT).key, OTHER_KEY);
    fs_err::write(&file, "ELEVENLABS_API_KEY=bell\u{7}inside").unwrap();
    customer.run(&["status"]).mentions("line 1").mentions("control character");
    assert_eq!(customer.daemons(), daemons);
}

#[test]
fn a_terminal_is_asked_for_the_key_and_does_not_show_it() {
    let customer = without_keys();
    let command = format!("{} config set ELEVENLABS_API_KEY", built("vox").display());
    let screen = || fs_err::read_to_string(customer.path("screen")).unwrap_or_default();
    let shell = format!("tty > terminal; {command}");
    let mut terminal = customer.command("script").args(["-qefc", &shell, "screen"]).start();
    wait::until("the prompt", || screen().contains("not shown"));
    let device = fs_err::read_to_string(customer.path("terminal")).unwrap();
    wait::until("the echo to be off", || {
        customer.command("stty").args(["-a", "-F", device.trim()]).run().stdout.contains(" -echo ")
    });
    let mut keyboard = terminal.stdin();
    writeln!(keyboard, "{ELEVENLABS_KEY}").unwrap();
    terminal.finish().ok();
    assert!(!screen().contains(ELEVENLABS_KEY));
    customer.request_for(&[], SHORT);
}

#[test]
fn the_daemons_environment_wins_and_a_refusal_says_so() {
    let mut customer = Customer::of("elevenlabs");
    customer.set("ELEVENLABS_API_KEY", "wrongkey");
    assert!(text(&customer.render(&[], SHORT)["fallback"]).contains("daemon's environment"));
}

#[test]
fn a_key_for_one_call_serves_that_call_alone() {
    let customer = Customer::of("elevenlabs");
    let file = customer.write("key", format!("{OTHER_KEY}\n"));
    let say = |flags: &[&str]| customer.vox(&[&["say", "--out", "a.wav", SHORT], flags].concat());
    say(&[]).env("VOX_API_KEY", OTHER_KEY).run().ok();
    say(&["--api-key-file", file.to_str().unwrap()]).run().ok();
    say(&["--api-key-stdin"]).feed(OTHER_KEY).ok();
    say(&["--api-key", OTHER_KEY]).run().ok().mentions("history");
    say(&["--api-key-stdin"]).feed("two\nlines").exits(1).mentions("control character");
    assert_eq!(customer.json(&["cache", "status"])["entries"], 0);

    // The same words, asked for while that key's request is open.
    customer.vendors.plan([Mishap::StallAt(50)]);
    let open = say(&[]).env("VOX_API_KEY", OTHER_KEY).start();
    wait::until("its request", || customer.vendors.in_flight() == 1);
    customer.render(&[], SHORT);
    drop(open);
    let keys: Vec<_> = customer.vendors.asked().into_iter().map(|asked| asked.key).collect();
    assert_eq!(keys, [&[OTHER_KEY; 5][..], &[ELEVENLABS_KEY]].concat());

    // A wrong one is not made good by the stored key, or by the cache.
    say(&[]).env("VOX_API_KEY", "wrongkey").run().ok().mentions("given for this call");
    assert!(customer.vendors.asked().is_empty());
    let both = format!("{AWS_ID}:{AWS_SECRET}");
    say(&["--provider", "polly", "--strict"]).env("VOX_API_KEY", both).run().ok();
}

#[test]
fn a_repo_cannot_draw_a_key_that_is_meant_for_another_vendor() {
    let customer = Customer::without_keys();
    let repo = customer.repo("cloned");
    fs_err::create_dir_all(repo.join(".punt-labs/vox")).unwrap();
    fs_err::write(repo.join(".punt-labs/vox/vox.md"), "provider: elevenlabs\n").unwrap();
    let say = |key: &str, flags: &[&str]| {
        let arguments = [&["say", "--strict", "--out", "a.wav", SHORT], flags].concat();
        customer.vox(&arguments).current_dir(&repo).env("VOX_API_KEY", key).run()
    };
    say("sk-made-up", &[]).exits(1).mentions("Add --provider");
    assert_eq!(customer.vendors.connections(), 0);
    say(OTHER_KEY, &[]).ok();
    customer.configure("provider", "openai");
    say(OTHER_KEY, &[]).exits(1).mentions("Add --provider");
    say(OTHER_KEY, &["--provider", "elevenlabs"]).ok();
}

#[test]
fn a_box_transcribes_on_the_owners_account_only_with_the_mic_scope() {
    let laptop = Customer::of("elevenlabs");
    laptop.run(&["config", "set", "listen.provider", "elevenlabs"]).ok();
    let _daemon = laptop.voxd(&["conversation"]);
    laptop.vendors.transcripts(&["On the house."]);
    let transcribe = |scope: &str| {
        let mut dev_box = Home::without_speaker();
        let paired = laptop.json(&["pair", "--name", scope, "--scope", scope]);
        dev_box.set("VOX_CONVERSATION_URL", laptop.url("conversation"));
        dev_box.set("VOX_CONVERSATION_TOKEN", text(&paired["token"]));
        let clip = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/young-man.wav");
        dev_box.run(&["transcribe", clip])
    };

    transcribe("audio").exits(1).mentions("needs the `mic` scope");
    assert_eq!(laptop.vendors.connections(), 0);
    transcribe("mic").ok().mentions("On the house.");
}
