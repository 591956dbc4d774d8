//! Vendors and the model hub, from behind a proxy.

use vox_rig::{Serving, Socks};

use super::{Customer, ROUTES};
use crate::SHORT;

const CLIP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/young-man.wav");

#[test]
fn downloads_requests_and_sockets_go_through_a_socks_proxy() {
    let (mut customer, proxy) = (Customer::of("local"), Socks::start());
    customer.set("ALL_PROXY", proxy.url());
    for (variable, url) in [
        ("HF_ENDPOINT", customer.hub.url()),
        ("ELEVENLABS_BASE_URL", customer.vendors.url()),
        ("OPENAI_BASE_URL", customer.vendors.openai_url()),
        ("AWS_ENDPOINT_URL_POLLY", customer.vendors.url()),
    ] {
        customer.set(variable, Socks::far(&url));
    }

    customer.hub.serve(Serving::Files);
    assert_eq!(customer.json(&["models", "pull", "john"])["pulled"][0], "john");
    for (route, rate) in ROUTES {
        customer.request_for(route, SHORT);
        customer.assert_rendered(SHORT, rate);
    }
    customer.configure("listen.provider", "openai");
    customer.vendors.transcripts(&["From afar."]);
    customer.run(&["transcribe", CLIP]).ok().mentions("From afar.");
}
