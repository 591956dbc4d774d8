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
    browser.see("text=has stopped waiting, and did not get it");
    let waiter = phone.in_repo(&["listen", "--wait"]).start();
    browser.see(&format!("{message} select:has-text('stopped waiting'):has-text('shop')"));
    browser.push("Send");
    browser.see(&format!("{message} .note.failure"));
    browser.assert_accessible();
    browser.step(&["focus", &format!("{message} select")]);
    browser.step(&["press", "ArrowDown"]);
    browser.see("text=nothing that is overheard goes in its place");
    phone.wait_until_listening_for("--wait");
    phone.say("Pass the salt please");
    wait::until("it to be passed over", || waiter.stderr_so_far().contains("is not taken"));
    browser.push("Send");
    assert_eq!(waiter.finish().ok().stdout.trim(), "Push the branch");
    browser.see("text=Sent.");

    browser.fill("textarea", "And tag it");
    let notes = "[...document.querySelectorAll('.note')].map((it) => it.textContent).join('')";
    assert_eq!(browser.evaluate(notes), "");
    browser.step(&["double-click", "role=button[name='Record's]"]);
    phone.wait_until_listening();
    browser.push("Discard the recording");
    phone.mic.wait_until_closed();
    browser.push("Discard");
    assert_eq!(browser.step(&["value", "textarea"]), "");
    browser.push("Undo");
    browser.step(&["reload"]);
    assert_eq!(browser.step(&["value", "textarea"]), "And tag it");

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
fn a_call_is_started_captioned_and_ended_by_keyboard_at_phone_width() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.hook(&vox_rig::claude::event(
        "UserPromptSubmit",
        &phone.repo,
        "a",
        serde_json::json!({}),
    ));
    let _relay = phone.in_repo(&["hook", "--relay", "a"]).start();
    let (_panel, browser) = open(&phone);
    browser.step(&["look", "375", "light"]);
    browser.step(&["tab-to", "nav a:has-text('Voice')"]);
    browser.step(&["press", "Enter"]);
    let summary =
        "## Decisions Made\n- Cap the **retries**.\n## Action Items\n- [ ] Edit `retry.ts`";
    phone.model.script([Reply::text("Nothing caps them."), Reply::text(summary)]);
    browser.step(&["tab-to", "[aria-label=Topic]"]);
    browser.step(&["type", "retries"]);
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

    let call = phone.json(&["call", "status"])["call"]["id"].take();
    browser.step(&["tab-to", "role=button[name='End the call']"]);
    browser.step(&["down", "Enter"]);
    phone.mic.wait_until_closed();
    browser.see(".summary li strong:has-text('retries')");
    // The key is still held, over what is now the button that starts a call.
    browser.step(&["down", "Enter"]);
    browser.step(&["up", "Enter"]);
    let shown = browser.evaluate("document.querySelector('.summary').innerText");
    assert!(
        !text(&shown).contains(['#', '*', '[', '`']) && !text(&shown).contains("None"),
        "{shown}"
    );
    browser.assert_accessible();
    browser.push_by_keys("Send to its session");
    browser.see("text=shop: Queued");
    assert_eq!(phone.ended_call()["id"], call);

    phone.mic.unplug();
    browser.push("Start a call");
    browser.see(&format!("{} .note.failure", section("Call")));
    browser.miss(".call .problems li");
    assert_markup_stayed_text(&browser);
}

#[test]
fn a_voiceprint_is_made_checked_and_forgotten() {
    let phone = Phone::with(&[]);
    phone.install_recognizer();
    phone.install_speaker_model();
    let (_panel, browser) = open(&phone);
    browser.visit("Settings");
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
