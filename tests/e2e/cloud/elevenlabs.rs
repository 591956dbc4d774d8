//! What ElevenLabs is asked for.

use serde_json::json;
use vox_rig::Run;

use super::Customer;
use crate::{OTHER, SHORT, text};

const MAISIE: &str = "voice000000000000120";
const ZOE: &str = "voice000000000000121";

#[test]
fn the_default_is_the_accounts_own_voice_and_others_go_by_name_or_id() {
    let customer = Customer::of("elevenlabs");
    let asked = customer.request_for(&[], SHORT);
    assert_eq!(asked.body, json!({ "model_id": "eleven_v3", "text": SHORT }));
    assert_eq!(asked.voice, MAISIE);
    for (name, id) in [("maisie", MAISIE), ("ZOË", ZOE), (ZOE, ZOE)] {
        assert_eq!(customer.request_for(&["--voice", name], SHORT).voice, id);
    }
    customer.run(&["voice"]).ok().mentions("Aria 0").mentions("Zoë");
    customer.run(&["say", "--out", "a.wav", "--voice", "Maisy", SHORT]).exits(1).mentions("Maisie");
    customer.run(&["config", "set", "voice", "Maisy"]).exits(1).mentions("Maisie");
}

#[test]
fn settings_and_tags_go_only_to_models_that_take_them() {
    let customer = Customer::of("elevenlabs");
    let flags =
        "--model flash --stability 0.3 --similarity 1 --style 0.1 --speaker-boost --rate 300";
    let asked = customer.request_for(&flags.split(' ').collect::<Vec<_>>(), SHORT);
    let expected = json!({
        "stability": 0.3, "similarity_boost": 1.0, "style": 0.1, "use_speaker_boost": true, "speed": 1.2,
    });
    assert_eq!(asked.body["voice_settings"], expected);
    customer.request_for(&["--model", "eleven_v4", "--rate", "80", "--style", "1"], SHORT);
    customer.request_for(&["--model", "multilingual", "--language", "de"], SHORT);
    customer.run(&["say", "--out", "a.wav", "--model", "flsh", SHORT]).exits(1).mentions("flash");

    let repo = customer.repo("shop");
    let in_repo = |arguments: &[&str]| customer.vox(arguments).current_dir(&repo).run().ok();
    in_repo(&["config", "set", "vibe_tags", "[sighs] aloud"]);
    for (short, model, tags) in [
        ("v3", "eleven_v3", "[sighs] "),
        ("flash", "eleven_flash_v2_5", ""),
        ("turbo", "eleven_turbo_v2_5", ""),
        ("multilingual", "eleven_multilingual_v2", ""),
    ] {
        in_repo(&["say", "--out", "a.wav", "--model", short, OTHER]);
        let body = &customer.vendors.asked()[0].body;
        assert_eq!([&body["model_id"], &body["text"]], [model, &format!("{tags}{OTHER}")]);
    }
}

#[test]
fn v3_gets_the_nearest_of_its_three_stabilities() {
    let customer = Customer::of("elevenlabs");
    for (typed, sent) in [("0.2", 0.0), ("0.3", 0.5), ("0.8", 1.0)] {
        let asked = customer.request_for(&["--stability", typed], SHORT);
        assert_eq!(asked.body["voice_settings"]["stability"], sent);
    }
}

#[test]
fn a_configured_voice_that_is_gone_gives_way_to_the_default_and_says_so() {
    let mut customer = Customer::of("elevenlabs");
    customer.vendors.withdraw(ZOE);
    // One is no longer listed, and the other is listed and fails.
    for (gone, words) in [("Matilda", SHORT), ("Zoë", OTHER)] {
        customer.set("VOX_VOICE", gone);
        let written = customer.render(&[], words);
        assert_eq!([&written["provider"], &written["voice"]], ["elevenlabs", "Maisie"]);
        assert!(text(&written["fallback"]).contains("voice"), "{written}");
        customer.assert_rendered(words, 24_000);
        customer.run(&["status"]).ok().mentions(text(&written["fallback"]));
    }
}
