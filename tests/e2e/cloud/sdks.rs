//! The fakes are worth something only if the vendors' own clients take them for the real thing.

use serde_json::json;
use vox_rig::Run;
use vox_rig::vendors::{self, Mishap, speech_bytes};

use super::Customer;
use crate::SHORT;

#[track_caller]
fn prove(vendor: &str, rate: u32, plan: &[Mishap]) {
    let customer = Customer::without_keys();
    customer.vendors.plan(plan.iter().copied());
    customer.vendors.transcripts(&[SHORT; 2]);
    let audio = speech_bytes(SHORT, rate);
    let given = json!({
        "url": customer.vendors.url(),
        "openai_url": customer.vendors.openai_url(),
        "text": SHORT,
        "speech": concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/young-man.wav"),
        "audio": customer.write("expected.pcm", audio),
        "elevenlabs_key": vendors::ELEVENLABS_KEY,
        "openai_key": vendors::OPENAI_KEY,
        "aws_id": vendors::AWS_ID,
        "aws_secret": vendors::AWS_SECRET,
        "aws_token": vendors::AWS_TOKEN,
        "aws_region": vendors::AWS_REGION,
    });
    let python = std::env::var_os("VOX_TEST_VENDOR_PYTHON").expect("it is set by tests/run.sh");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vendors/prove_fakes.py");
    customer.command(python).args([script, vendor]).feed(given.to_string()).ok();
    assert!(customer.vendors.asked().len() > plan.len());
}

#[test]
fn elevenlabs_sdk() {
    prove("elevenlabs", 24_000, &[Mishap::QuotaSpent]);
}

#[test]
fn openai_sdk() {
    prove("openai", 24_000, &[Mishap::QuotaSpent]);
}

#[test]
fn botocore() {
    prove("polly", 16_000, &[Mishap::Busy(0)]);
}
