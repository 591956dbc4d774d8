//! Which provider is chosen, and being told where the words go.

use vox_rig::Run;
use vox_rig::vendors::{ELEVENLABS_KEY, OPENAI_KEY};

use super::Customer;
use crate::{OTHER, SHORT, text};

#[test]
fn enable_proposes_the_best_provider_that_would_serve() {
    let customer = Customer::without_keys();
    let proposal = |name: &str| {
        let enabled = customer.vox(&["--json", "enable"]).current_dir(customer.repo(name)).run();
        enabled.ok().json()["provider_proposal"].clone()
    };
    let set = |name, key: &str| customer.vox(&["config", "set", name]).feed(key).ok();
    customer.vendors.give_keys(&customer);
    let best = proposal("a");
    assert_eq!(best["provider_written"], "elevenlabs");
    assert!(text(&best["detail"]).contains("will leave this machine for ElevenLabs"), "{best}");

    set("ELEVENLABS_API_KEY", "not-the-key");
    let next = proposal("b");
    assert_eq!(next["provider_written"], "openai");
    assert!(text(&next["detail"]).contains("ElevenLabs refused the key"), "{next}");
    set("OPENAI_API_KEY", "not-the-key");
    assert_eq!(proposal("c")["provider_written"], "polly");
    set("AWS_SECRET_ACCESS_KEY", "not-the-key");
    let last = proposal("d");
    assert!(text(&last["detail"]).starts_with("The provider is local."), "{last}");
    assert!(last["reason"] == "already_set" && last["provider_written"].is_null(), "{last}");

    let keys = format!(
        "ELEVENLABS_API_KEY={ELEVENLABS_KEY}\nOPENAI_API_KEY={OPENAI_KEY}\nTTS_PROVIDER=openai"
    );
    fs_err::write(customer.vox_path("keys.env"), keys).unwrap();
    assert_eq!(proposal("e")["provider_written"], "openai");
}

#[test]
fn status_says_that_a_cloned_repo_sends_words_away_and_counts_them() {
    let customer = Customer::without_keys();
    customer.vendors.give_keys(&customer);
    let repo = customer.repo("cloned");
    fs_err::create_dir_all(repo.join(".punt-labs/vox")).unwrap();
    let elsewhere = customer.vendors.compatible_url();
    let settings = format!("provider: elevenlabs\nelevenlabs.base_url: {elsewhere}\n");
    fs_err::write(repo.join(".punt-labs/vox/vox.md"), settings).unwrap();
    let in_repo = |arguments: &[&str]| customer.vox(arguments).current_dir(&repo).run().ok();
    in_repo(&["status"]).mentions("will leave this machine").mentions("This repo's vox.md chose");

    for words in [SHORT, OTHER, SHORT] {
        in_repo(&["say", "--strict", "--out", "a.wav", words]);
    }
    let sent = 2 * SHORT.len() + OTHER.len();
    in_repo(&["status"])
        .mentions(&format!("{sent} characters to ElevenLabs"))
        .mentions("only be kept");
    assert!(customer.json(&["status"])["privacy"].is_null());
}

#[test]
fn the_local_voice_never_falls_back_to_a_vendor() {
    let customer = Customer::of("local");
    assert_eq!(customer.render(&[], SHORT)["provider"], crate::STAND_IN);
    customer.run(&["status"]).ok();
    customer.run(&["doctor"]);
    assert_eq!(customer.vendors.connections(), 0);
}

#[test]
fn the_shells_model_and_voice_go_to_a_typed_provider_that_can_use_them() {
    let mut customer = Customer::without_keys();
    customer.vendors.give_keys(&customer);
    customer.set("TTS_MODEL", "flash");
    customer.set("VOX_VOICE", "Zoë");
    let asked = customer.request_for(&["--provider", "elevenlabs"], SHORT);
    assert_eq!([&asked.model, &asked.voice], ["eleven_flash_v2_5", "voice000000000000121"]);
    customer.set("VOX_VOICE", "john");
    assert!(customer.render(&["--provider", "espeak"], SHORT)["fallback"].is_null());
    customer.set("VOX_VOICE", "de");
    assert_eq!(customer.render(&["--provider", "espeak"], SHORT)["voice"], "de");
}

#[test]
fn a_file_named_for_another_format_is_said_to_be_wav() {
    let customer = Customer::of("espeak");
    customer.run(&["say", "--out", "a.mp3", SHORT]).ok().mentions("is WAV");
    assert_eq!(customer.run(&["say", "--out", "a.WAV", SHORT]).ok().stderr, "");
}
