//! The Voice view, through the virtual microphone.

use vox_rig::agents::{Agent, Reply};
use vox_rig::{Phone, Run};

use super::{MARKUP, assert_markup_stayed_text, open, section};

const LIVE: &str = ".sign.live >> text=Microphone live";

#[test]
fn a_recording_is_corrected_and_releases_a_waiting_listen() {
    let phone = Phone::with(&[]);
    let (_panel, browser) = open(&phone);
    let message = section("Message");
    browser.visit("Voice");
    browser.push("Record");
    browser.see(LIVE);
    browser.see("h3:text-is('Recording')");
    phone.wait_until_listening();
    phone.say("Push the brunch");
    browser.push("Stop recording");
    browser.see("text=Record a message");
    browser.see("text=Microphone off");
    assert_eq!(browser.step(&["value", "textarea"]), "Push the brunch");

    browser.fill("textarea", "Push the branch");
    browser.push("Send");
    browser.see(&format!("{message} .note.failure"));
    let waiter = phone.in_repo(&["--json", "listen", "--wait"]).start();
    browser.see(&format!("{message} select:has-text('shop')"));
    browser.assert_accessible();
    browser.push("Send");
    assert_eq!(waiter.finish().ok().json()["text"], "Push the branch");
    browser.see("text=Sent.");

    browser.push("Record");
    phone.wait_until_listening();
    browser.push("Discard");
    phone.mic.wait_until_closed();
    assert_eq!(browser.step(&["value", "textarea"]), "");
    browser.assert_no_complaints();

    browser.push("Record");
    phone.wait_until_listening();
    drop(browser);
    phone.mic.wait_until_closed();
}

#[test]
fn a_call_is_started_captioned_and_ended() {
    let phone = Phone::with(&[Agent::Pi]);
    let (_panel, browser) = open(&phone);
    browser.visit("Voice");
    phone.model.script([Reply::text("Nothing caps them."), Reply::text("Cap the retries.")]);
    browser.fill("[aria-label=Topic]", "retries");
    browser.push("Start a call");
    browser.see(LIVE);
    browser.see(".captions >> text=talk about retries");
    phone.wait_for_the_users_turn();
    phone.vendors.transcripts(&[&format!("Why {MARKUP} so often?")]);
    phone.mic.say("Why does it retry so often?");
    browser.see(".captions .user:has-text('so often')");
    browser.see(".captions .assistant >> text=Nothing caps them.");
    browser.assert_accessible();

    browser.push("End the call");
    phone.mic.wait_until_closed();
    browser.see("text=Microphone off");
    browser.click("text=Notes and summary");
    browser.see(".summary:has-text('Cap the retries')");

    phone.mic.unplug();
    browser.push("Start a call");
    browser.see(&format!("{} .note.failure", section("Call")));
    assert_markup_stayed_text(&browser);
}
