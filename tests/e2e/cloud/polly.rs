//! What Polly is asked for, and where its key comes from.

use serde_json::json;
use vox_rig::vendors::{AWS_ID, AWS_REGION, AWS_SECRET, OPENAI_KEY};

use super::Customer;
use crate::{SHORT, text};

fn without_keys() -> Customer {
    let mut customer = Customer::without_keys();
    customer.set("TTS_PROVIDER", "polly");
    fs_err::create_dir_all(customer.path(".aws")).unwrap();
    customer
}

#[test]
fn each_voice_gets_its_best_engine_and_the_rate_is_escaped_ssml() {
    let customer = Customer::of("polly");
    for (flags, voice, engine) in [
        (&[][..], "Joanna", "neural"),
        (&["--voice", "amy"], "Amy", "generative"),
        (&["--voice", "Hans"], "Hans", "standard"),
        (&["--language", "de"], "Vicki", "neural"),
        (&["--model", "generative"], "Joanna", "generative"),
    ] {
        let asked = customer.request_for(flags, SHORT);
        assert_eq!([&asked.voice, &asked.model], [voice, engine]);
    }
    let asked = customer.request_for(&["--rate", "400"], "It's done.");
    assert_eq!(
        asked.body["Text"],
        r#"<speak><prosody rate="200%">It&apos;s done.</prosody></speak>"#
    );
}

#[test]
fn a_profile_gives_its_key_or_runs_its_command_without_our_keys() {
    let mut customer = without_keys();
    customer.set("OPENAI_API_KEY", OPENAI_KEY);
    customer.set("VOXD_TOKEN", "ours");
    let key = json!({ "Version": 1, "AccessKeyId": AWS_ID, "SecretAccessKey": AWS_SECRET });
    let (key, seen) = (customer.write("key.json", key.to_string()), customer.path("seen"));
    let (key, seen_path) = (key.display(), seen.display());
    let config = format!(
        "[default]\nregion = {AWS_REGION}\n[profile sso]\nregion = {AWS_REGION}\n\
         credential_process = sh -c 'env >> {seen_path}; cat {key}'\n"
    );
    customer.write(".aws/config", config);
    let credentials =
        format!("[default]\naws_access_key_id={AWS_ID}\naws_secret_access_key={AWS_SECRET}");
    customer.write(".aws/credentials", credentials);
    customer.request_for(&[], SHORT);

    customer.run(&["config", "set", "AWS_PROFILE", "sso"]).ok();
    customer.request_for(&[], SHORT);
    let seen = fs_err::read_to_string(seen).unwrap();
    assert_eq!(seen.matches("TTS_PROVIDER=").count(), 1, "one run serves every request");
    assert!(!seen.contains(OPENAI_KEY) && !seen.contains("VOXD_TOKEN"), "{seen}");
}

#[test]
fn the_metadata_service_is_asked_only_once_the_setting_is_on() {
    let mut customer = without_keys();
    customer.unset("AWS_EC2_METADATA_DISABLED");
    customer.set("AWS_REGION", AWS_REGION);
    assert!(text(&customer.render(&[], SHORT)["fallback"]).contains("needs a key"));
    customer.run(&["doctor"]).mentions("needs a key");
    assert_eq!(customer.vendors.connections(), 0);

    customer.run(&["config", "set", "aws.instance_metadata", "y"]).ok();
    customer.request_for(&[], SHORT);
}
