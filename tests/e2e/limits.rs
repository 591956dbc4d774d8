//! Each limit is refused by name, and Vox works on afterwards.

use serde_json::json;
use vox_rig::{Grpcurl, Rig, Run, claude};

use crate::{SHORT, long_text};

on_a_steady_rig!(
    text_over_1_mib,
    a_message_over_4_mib,
    a_hook_payload_over_16_mib,
    json_nested_over_128_deep,
    a_settings_file_over_1_mib,
    over_256_waiting,
);

const MIB: usize = 1024 * 1024;
const SPEAK: &str = "vox.synth.v1.SynthService/Speak";

fn text_over_1_mib(rig: Rig) {
    let text = "a".repeat(MIB + 1);
    rig.vox(&["say"]).feed(text.clone()).exits(1).mentions("1 MiB");
    let refusal = Grpcurl::owner(&rig, "synth").call(SPEAK, &json!({ "text": text }));
    refusal.mentions("TEXT_TOO_LONG").mentions("1 MiB");
    rig.assert_silent();
}

fn a_message_over_4_mib(rig: Rig) {
    let request = json!({ "text": "a".repeat(4 * MIB) });
    let refusal = Grpcurl::owner(&rig, "synth").call(SPEAK, &request);
    refusal.mentions("MESSAGE_TOO_LARGE").mentions("4 MiB");
    rig.assert_speaks(SHORT);
}

fn a_hook_payload_over_16_mib(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    let payload =
        claude::stop(&repo, "FILLER").to_string().replace("FILLER", &"a".repeat(16 * MIB));
    rig.vox(&["hook"]).current_dir(&repo).feed(payload).ok().mentions("16 MiB");
    rig.run(&["status"]).ok().mentions("16 MiB");
    rig.assert_silent();
}

fn json_nested_over_128_deep(rig: Rig) {
    let nested = "[".repeat(129) + &"]".repeat(129);
    rig.vox(&["say", "--from", "-"]).feed(nested.clone()).exits(1).mentions("128 deep");
    rig.vox(&["hook"]).feed(nested).ok().mentions("128 deep");
}

fn a_settings_file_over_1_mib(rig: Rig) {
    fs_err::write(rig.vox_path("config.toml"), "#".repeat(MIB + 1)).unwrap();
    rig.run(&["status"]).mentions("config.toml").mentions("1 MiB");
    rig.run(&["config", "set", "volume", "50"]).exits(1).mentions("1 MiB");
}

fn over_256_waiting(rig: Rig) {
    rig.run(&["say", "--no-wait", &long_text()]).ok();
    rig.ear.wait_for(0.1);
    let texts: Vec<String> = (1..=256).map(|number| format!("Notice {number}.")).collect();
    rig.vox(&["say", "--no-wait", "--from", "-"]).feed(json!(texts).to_string()).ok();
    assert_eq!(rig.json(&["status"])["queued"], 256);

    rig.run(&["--json", "say", SHORT]).exits(1).mentions("QUEUE_FULL").mentions("256");
    assert_eq!(rig.json(&["hush"])["dropped"], 256);
    rig.ear.take();
    rig.assert_speaks(SHORT);
}
