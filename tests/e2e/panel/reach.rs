//! Presence and the phone.

use serde_json::json;
use vox_rig::{Desktop, Layout, Ntfy, Rig, claude};

use super::{open, section};
use crate::answering::{allowed, decision, request};
use crate::text;

#[test]
fn now_says_why_vox_is_silent_for_as_long_as_it_is() {
    let mut rig = Rig::steady(Layout::Together);
    let desktop = Desktop::start(&mut rig);
    rig.restart_daemons();
    let [shop, blog] = ["shop", "blog"].map(|name| rig.enabled_repo(name));
    let microphone = rig.server.plug_in_microphone();
    let (_panel, browser) = open(&rig);
    let meeting = microphone.recorded_by("Zoom", &[]);
    browser.see(".quiet:has-text('in a meeting'):has-text('Zoom is using the microphone')");
    let _asking = request(&rig, &shop, "a", "git push origin fix/cart-total");
    browser.see(".answer[aria-disabled=false]");
    let reply = "The feed is valid again. Shall I also move the dates to `published_at`?";
    rig.hook(&claude::event("Stop", &blog, "b", json!({ "last_assistant_message": reply })));
    browser.see(".session .about:has-text('~/blog')");
    browser.see("text=2 agents are waiting");
    browser.miss(".answer[aria-disabled=true]");
    browser.assert_accessible();
    drop(meeting);
    browser.miss(".quiet");
    browser.visit("History");
    browser.see(".written:has-text('shop: git push origin fix/cart-total')");
    browser.visit("Now");

    desktop.control(&rig, &["set-paused", "true"]);
    browser.see(".quiet:has-text('do-not-disturb')");
    desktop.control(&rig, &["set-paused", "false"]);
    browser.miss(".quiet");

    let _always = microphone.recorded_by("Talon", &[]);
    browser.push("That is no meeting");
    browser.miss(".quiet");
    assert_eq!(rig.json(&["config", "get", "presence.ignore"])["value"], "Talon");
    browser.visit("Settings");
    browser.see("text=At the desk (ignoring Talon");
    browser.assert_no_complaints();
}

#[test]
fn a_phone_is_paired_tested_and_unpaired() {
    let (rig, ntfy) = (Rig::steady(Layout::Together), Ntfy::start());
    let (_panel, browser) = open(&rig);
    let phone = section("Phone");
    browser.visit("Settings");
    browser.see(&format!("{phone} >> text=the public server ntfy.sh"));
    browser.fill("role=textbox[name='Server's]", &ntfy.url());
    browser.click("role=switch[name='Answer from the phone']");
    browser.see(&format!("{phone} .hint:has-text({:?}):has-text('answer as you')", ntfy.url()));
    browser.push("Pair a phone");
    browser.see("role=img[name='The address as a QR code']");
    browser.see("text=and buttons to answer it");
    browser.assert_accessible();
    let address = browser.evaluate("document.querySelector('.subscription code').textContent");
    assert!(text(&address).starts_with(&ntfy.url()), "{address}");
    let pushes = ntfy.subscribe(text(&address));
    browser.push("Send a test");
    pushes.event("the test", |it| it["event"] == "message");

    browser.step(&["choose", "role=combobox[name='Send a need to the phone']", "always"]);
    browser.see("text=Saved.");
    let asking = request(&rig, &rig.enabled_repo("shop"), "a", "make docs");
    ntfy.press(&pushes.push("make docs"), "Approve");
    assert_eq!(decision(asking), allowed());

    browser.push("Unpair");
    browser.push("Really unpair");
    browser.see("text=No phone is paired");
    browser.miss(".qr");
    rig.run(&["phone", "test"]).exits(1);
    browser.assert_no_complaints();
}
