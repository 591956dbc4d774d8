//! The Voice view, through the virtual microphone.

use vox_rig::agents::{Agent, Reply};
use vox_rig::{Browser, Phone, Run, Sound, wait};

use super::{MARKUP, assert_markup_stayed_text, open, section};
use crate::text;

const LIVE: &str = ".sign.live >> text=Microphone live";

/// Has the page believe this, while its other requests go on.
fn publish(browser: &Browser, feed: &str, outcome: &str) {
    browser.evaluate(&format!(
        "import('./page/store.js').then(it => it.publish({feed:?}, {outcome}))"
    ));
}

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
    let impatient = phone.in_repo(&["listen", "--wait"]).start();
    browser.see(&format!("{message} select:has-text('shop')"));
    drop(impatient);
    browser.see("text=Nobody is waiting");
    let waiter = phone.in_repo(&["--json", "listen", "--wait"]).start();
    browser.see(&format!("{message} select:has-text('stopped waiting'):has-text('shop')"));
    browser.push("Send");
    browser.see(&format!("{message} .note.failure"));
    browser.assert_accessible();
    browser.step(&["focus", &format!("{message} select")]);
    browser.step(&["press", "ArrowDown"]);
    browser.push("Send");
    assert_eq!(waiter.finish().ok().json()["text"], "Push the branch");
    browser.see("text=Sent.");

    browser.push("Record");
    phone.wait_until_listening();
    browser.push("Discard");
    phone.mic.wait_until_closed();
    assert_eq!(browser.step(&["value", "textarea"]), "");

    browser.push("Record");
    browser.see("h3:text-is('Recording')");
    publish(&browser, "connection", "{ ok: 'lost' }");
    browser.push("Stop recording");
    phone.mic.wait_until_closed();
    publish(&browser, "connection", "{ ok: 'up' }");
    browser.assert_no_complaints();

    browser.push("Record");
    phone.wait_until_listening();
    drop(browser);
    phone.mic.wait_until_closed();
}

#[test]
fn a_call_is_started_captioned_and_ended() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.hook(&vox_rig::claude::event(
        "UserPromptSubmit",
        &phone.repo,
        "a",
        serde_json::json!({}),
    ));
    let _relay = phone.in_repo(&["hook", "--relay", "a"]).start();
    let (_panel, browser) = open(&phone);
    browser.visit("Voice");
    phone.model.script([Reply::text("Nothing caps them."), Reply::text("Cap the retries.")]);
    browser.fill("[aria-label=Topic]", "retries");
    browser.step(&["press", "Enter"]);
    browser.see(LIVE);
    browser.see(".captions >> text=talk about retries");
    assert_eq!(browser.evaluate("document.activeElement.value"), "retries");
    browser.evaluate("document.querySelector('.captions').style.maxHeight = '4rem'");
    browser.visit("Now");
    phone.wait_for_the_users_turn();
    phone.vendors.transcripts(&[&format!("Why {MARKUP} so often?")]);
    phone.mic.say("Why does it retry so often?");
    let captions = "document.querySelector('.captions').textContent";
    wait::until("the reply", || text(&browser.evaluate(captions)).contains("Nothing caps"));
    browser.visit("Voice");
    let below = "(box => box.scrollHeight - box.scrollTop - box.clientHeight)\
        (document.querySelector('.captions'))";
    wait::until("the latest caption", || browser.evaluate(below).as_f64() < Some(2.0));
    browser.see(".captions .user:has-text('so often')");
    browser.see(".captions .assistant >> text=Nothing caps them.");
    browser.assert_accessible();

    browser.push("End the call");
    phone.mic.wait_until_closed();
    browser.see("text=Microphone off");
    browser.click("text=Notes and summary");
    browser.see(".summary:has-text('Cap the retries')");
    browser.push("Send to its session");
    browser.see("text=shop: Queued");

    phone.mic.unplug();
    browser.push("Start a call");
    browser.see(&format!("{} .note.failure", section("Call")));
    assert_markup_stayed_text(&browser);
}

#[test]
fn a_voiceprint_is_made_checked_and_forgotten() {
    let phone = Phone::with(&[]);
    phone.install_recognizer();
    phone.install_speaker_model();
    let (_panel, browser) = open(&phone);
    browser.visit("Voice");
    for (button, outcome) in
        [("Learn my voice", "Vox knows your voice"), ("Check", "That is your voice")]
    {
        browser.push(button);
        phone.wait_until_listening();
        let _reading = phone.mic.start_feeding(&Sound::reading());
        browser.see(&format!("text={outcome}"));
        phone.mic.wait_until_closed();
    }
    browser.assert_accessible();
    browser.push("Forget");
    browser.push("Really forget");
    browser.see("text=Anyone in the room");
    assert!(!phone.vox_path("voiceprint.json").exists());
}
