//! A vendor whose list of voices does not come.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use vox_rig::{Layout, Loopback, Rig, Run, claude, read_request, wait};

use super::{Customer, with_vendors};
use crate::{OTHER, SHORT, column};

#[test]
fn it_holds_up_neither_another_session_nor_the_hush() {
    let mut rig = Rig::steady(Layout::Together);
    let (shop, blog) = (rig.enabled_repo("shop"), rig.enabled_repo("blog"));
    rig.vox(&["config", "set", "provider", "espeak"]).current_dir(&blog).run().ok();
    let vendors = with_vendors(&mut rig);
    vendors.freeze();

    rig.hook(&claude::event("Stop", &shop, "slow", json!({ "last_assistant_message": SHORT })));
    wait::until("the list to be asked for", || vendors.overheard().contains("/v2/voices"));
    rig.hook(&claude::event("Stop", &blog, "local", json!({ "last_assistant_message": OTHER })));
    rig.hook(&claude::event("UserPromptSubmit", &shop, "slow", json!({})));

    let history = rig.ended_history(2);
    assert_eq!(column(&history, "delivery"), ["dropped", "heard"]);
    // Had the list been waited out, another voice would have stood in.
    assert!(history[0]["reason"] == "HUSHED" && history[0]["fallback"].is_null(), "{history:?}");
}

#[test]
fn a_voice_that_is_named_by_its_id_speaks_meanwhile() {
    let was_given_up = AtomicBool::new(false);
    let server = Loopback::start(move |mut client| {
        if read_request(client)?.1.is_empty() {
            let _ = io::copy(&mut client, &mut io::sink());
            was_given_up.store(true, Ordering::SeqCst);
        } else if !was_given_up.load(Ordering::SeqCst) {
            client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 48000\r\n\r\n")?;
            client.write_all(&[1; 48_000])?;
        }
        Ok(())
    });
    let mut customer = Customer::of("elevenlabs");
    customer.set("ELEVENLABS_BASE_URL", server.url());
    let written = customer.render(&["--voice", "voice000000000000001"], SHORT);
    assert_eq!(written["provider"], "elevenlabs", "{written}");
}
