//! The vendors' own clients take the fakes' calls for real ones, and know what Vox sends them.

use serde_json::{Value, json};
use vox_rig::vendors::calls::{Step, elevenlabs, live};
use vox_rig::vendors::{ELEVENLABS_KEY, OPENAI_KEY, speech_bytes};
use vox_rig::{Phone, Run};

use super::cloud::{assert_nothing_is_open, phone};

const TEXT: &str = "The build passed.";

fn after_a_call(engine: &str) -> Phone {
    let phone = phone(engine, &[]);
    phone.dial();
    phone.hang_up();
    assert_nothing_is_open(&phone);
    phone.vendors.call_audio();
    phone
}

#[track_caller]
fn prove(phone: &Phone, vendor: &str, mut given: Value) {
    let audio = speech_bytes(TEXT, 24_000);
    (given["text"], given["audio"]) = (json!(TEXT), json!(phone.write("expected.pcm", audio)));
    let python = std::env::var_os("VOX_TEST_VENDOR_PYTHON").expect("it is set by tests/run.sh");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vendors/prove_call_fakes.py");
    phone.command(python).args([script, vendor]).feed(given.to_string()).ok();
    assert_eq!(phone.vendors.call_audio(), [1, 2, 3, 4]);
}

#[test]
fn elevenlabs_sdk() {
    use elevenlabs::{correction, interruption, ping, reply, tool_call, user};
    let phone = after_a_call("elevenlabs");
    let vendors = &phone.vendors;
    vendors.replay([ping(1), Step::Await("pong"), user(2, "Hello there.")]);
    vendors.replay([
        tool_call(2, "search_code", json!({ "query": "x" })),
        Step::Await("client_tool_result"),
    ]);
    vendors.replay(reply(2, TEXT));
    vendors.replay([interruption(3), correction(2, TEXT, "The"), Step::Close(1000, "")]);
    let given = json!({
        "url": vendors.url(),
        "key": ELEVENLABS_KEY,
        "tools": json!(vendors.tools()).to_string(),
        "agent": vendors.agents()[0].to_string(),
    });
    prove(&phone, "elevenlabs", given);
    assert_eq!(vendors.received("client_tool_result")[0]["result"], "Found x.");
}

#[test]
fn openai_sdk() {
    let phone = after_a_call("openai-live");
    let vendors = &phone.vendors;
    vendors.replay(live::user(0, "Hello there."));
    vendors.replay(live::reply(1000, TEXT));
    vendors.replay([live::delegation("first", 2000)]);
    let start = vendors.received("session.start")[0].to_string();
    prove(
        &phone,
        "openai",
        json!({ "url": vendors.openai_url(), "key": OPENAI_KEY, "start": start }),
    );
}
