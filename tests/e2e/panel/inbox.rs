//! Answering and steering agents from their cards.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Layout, Rig, wait};

use super::{MARKUP, assert_markup_stayed_text, open};
use crate::answering::{allowed, decision, hook, request};
use crate::launcher::Setup;
use crate::text;

/// The selector of the answer with this label, once it has settled.
fn answer(label: &str) -> String {
    format!(".answer[aria-disabled=false]:has-text({label:?}):visible")
}

#[test]
fn requests_are_answered_at_phone_width_and_a_new_button_takes_no_click() {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.enabled_repo("shop");
    let (_panel, browser) = open(&rig);
    browser.step(&["look", "360", "light"]);
    browser.see("text=No agents yet");
    let press_each_new_one =
        "new MutationObserver(() => document.querySelector('.answer')?.click())
        .observe(document.querySelector('ul.cards'), { childList: true })";
    browser.evaluate(press_each_new_one);
    let asking = request(&rig, &repo, "a", &format!("echo \u{202e}{MARKUP}"));
    browser.see(&format!(".question:text-is({:?})", format!("echo <U+202E>{MARKUP}")));
    browser.see(&answer("Approve"));
    browser.assert_accessible();
    browser.fill(".session textarea", "Not that");
    browser.click(&answer("Deny"));
    assert!(text(&decision(asking)["message"]).ends_with("Not that"));

    let asking = request(&rig, &repo, "a", &format!("echo {}; make", "long ".repeat(1000)));
    browser.see("text=This is cut");
    browser.miss(".answer:has-text('Approve'):visible");
    browser.push("This is cut. Show all");
    browser.see(".question:has-text('long ; make')");
    browser.see(&answer("Approve"));
    browser.evaluate("document.querySelector('.answer').focus()");
    browser.step(&["press", "Enter"]);
    assert_eq!(decision(asking), allowed());

    browser.miss(".request");
    browser.fill(".session textarea", "Meant as a prompt");
    let asking = hook(&rig, &repo, "a", "PermissionRequest.AskUserQuestion", json!({}));
    browser.see(&answer("SQLite"));
    browser.step(&["press", "Enter"]);
    browser.see("text=changed while you typed");
    browser.click(&answer("SQLite"));
    assert_eq!(decision(asking)["updatedInput"]["answers"], json!({ "Which database?": "SQLite" }));
    browser.miss(".request");
    browser.push("Jump");
    browser.see(".note.failure:has-text('cannot tell which pane')");

    crate::inbox::dies_in_mid_turn(&rig, &repo);
    browser.see(".session[data-state=ended] .question.failure");
    assert_markup_stayed_text(&browser);
}

#[test]
fn a_launched_agent_is_steered_and_stopped_by_keyboard_at_phone_width() {
    let setup = Setup::with(Agent::Pi, Layout::Together);
    let (rig, model) = (&setup.rig, &setup.model);
    let (_panel, browser) = open(rig);
    browser.step(&["look", "375", "light"]);
    model.script([Reply::text("Done."), Reply::Hang]);
    model.pause(true);
    rig.run(&["launch", "pi", MARKUP]).ok();
    browser.see(&format!(".session:has-text('Working') .task:text-is({MARKUP:?})"));

    browser.step(&["tab-to", ".session textarea"]);
    browser.step(&["type", "use the other"]);
    let place = "[document.activeElement.value, document.activeElement.selectionStart]";
    let before = browser.evaluate(place);
    model.pause(false);
    browser.see(".session:has-text('Idle')");
    assert_eq!((&before[0], &browser.evaluate(place)), (&json!("use the other"), &before));

    browser.step(&["press", "Shift+Enter"]);
    browser.step(&["type", "branch"]);
    browser.step(&["press", "Enter"]);
    wait::until("the steer", || model.was_told(r"use the other\nbranch"));
    browser.see(".session .note:not(.failure):not(:empty)");
    browser.assert_accessible();
    rig.run(&["sessions", "steer", "pi", "then tidy up", "--after"]).ok();
    browser.push_by_keys("Interrupt");
    browser.see(".session:has-text('Idle') .note:has-text('back in the box')");
    assert_eq!(browser.evaluate("document.querySelector('textarea').value"), "then tidy up");

    model.script([Reply::text("Tidied."), Reply::text("Swept.")]);
    model.pause(true);
    browser.push_by_keys("Send");
    browser.see(".session:has-text('Working')");
    browser.miss("text=back in the box");
    browser.step(&["tab-to", ".session textarea"]);
    browser.step(&["type", "/tmp/out needs a sweep"]);
    browser.step(&["press", "Enter"]);
    browser.see(".session .note:not(:empty)");
    model.pause(false);
    browser.see(".session:has-text('Swept.')");
    browser.miss("text=Queued");
    assert!(model.was_told("/tmp/out needs a sweep"));

    browser.fill(".session textarea", "unsent");
    browser.step(&["double-click", "button:has-text('Stop'):visible"]);
    browser.see("text=Really stop");
    assert_eq!(rig.json(&["sessions", "list"])["sessions"][0]["state"], "idle");
    browser.push_by_keys("Really stop");
    browser.see(".session:has-text('Ended')");
    // The card ends with the session, which is before its program has gone.
    wait::until("its end", || rig.json(&["sessions", "list"])["sessions"][0]["state"] == "ended");
    assert_markup_stayed_text(&browser);
}
