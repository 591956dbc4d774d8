//! What OpenAI and compatible servers are asked for.

use vox_rig::Run;
use vox_rig::vendors::Mishap;

use super::{Customer, REALTIME};
use crate::{OTHER, SHORT, text};

#[test]
fn the_vibe_becomes_instructions_where_the_model_takes_them() {
    let customer = Customer::of("openai");
    let repo = customer.repo("shop");
    let in_repo = |arguments: &[&str]| customer.vox(arguments).current_dir(&repo).run().ok();
    in_repo(&["config", "set", "vibe", "weary"]);
    for (model, voice, is_told) in
        [("tts-1", "nova", false), ("gpt-4o-mini-tts", "nova", true), (REALTIME, "marin", true)]
    {
        in_repo(&["say", "--strict", "--out", "a.wav", "--rate", "300", "--model", model, SHORT]);
        let asked = &customer.vendors.asked()[0];
        assert_eq!([&asked.model, &asked.voice], [model, voice]);
        assert_eq!(asked.body["instructions"].to_string().contains("weary"), is_told);
    }
}

#[test]
fn a_reply_in_place_of_a_reading_is_never_heard() {
    let mut customer = Customer::of("openai");
    customer.set("TTS_MODEL", REALTIME);
    customer.vendors.plan([Mishap::Reworded]);
    assert_eq!(customer.render(&[], SHORT)["provider"], "openai");
    customer.assert_rendered(SHORT, 24_000);

    customer.vendors.plan([Mishap::Reworded; 3]);
    let written = customer.render(&[], OTHER);
    assert_eq!(written["provider"], crate::STAND_IN);
    assert!(text(&written["fallback"]).contains("did not read the words"), "{written}");
}

#[test]
fn a_compatible_server_needs_no_key_and_has_its_own_names() {
    let mut customer = Customer::without_keys();
    customer.unset("OPENAI_BASE_URL");
    customer.run(&["config", "set", "OPENAI_BASE_URL", &customer.vendors.compatible_url()]).ok();
    customer.run(&["provider", "openai"]).ok().mentions("on this machine");
    assert_eq!(customer.request_for(&[], SHORT).model, "tts-1");
    let asked = customer.request_for(&["--model", "kokoro", "--voice", "af_heart"], SHORT);
    assert_eq!([&asked.model, &asked.voice, &asked.key], ["kokoro", "af_heart", ""]);
    customer.assert_rendered(SHORT, 24_000);
    customer.run(&["voice"]).ok().mentions("bm_george");
    assert_eq!(customer.json(&["status"])["provider_status"]["ready"], true);

    assert!(!customer.run(&["model"]).ok().mentions("tts-1").stdout.contains("gpt-"));
    customer.run(&["voice", "af_hart"]).exits(1).mentions("af_heart");
    customer.run(&["say", "--out", "a.wav", "--voice", "af_hart", SHORT]).exits(1);
    customer.set("VOX_VOICE", "af_hart");
    customer.run(&["doctor"]).mentions("Did you mean af_heart");
    let written = customer.render(&[], OTHER);
    assert_eq!([&written["provider"], &written["voice"]], ["openai", "nova"]);
}
