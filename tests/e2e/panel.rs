//! The web panel, in a real Chromium, against real services.

mod guarding;
mod history;
mod inbox;
mod outages;
mod player;
mod reach;
mod settings;
mod talking;

use vox_rig::{Browser, Home, Layout, Panel, Rig, Run, claude, wait};

use crate::{OTHER, SHORT, long_text};

const VIEWS: [&str; 6] = ["Player", "History", "Voice", "Settings", "Health", "Now"];
/// It has no slash, so that it can name a folder.
const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// The browser comes last, so that it ends first.
#[track_caller]
pub(crate) fn open(home: &Home) -> (Panel, Browser) {
    let panel = Panel::start(home, &home.path(""));
    let browser = Browser::open(home, &panel.url);
    (panel, browser)
}

/// The selector of the section that has this title.
fn section(title: &str) -> String {
    format!("section:has(> :is(h2, h3):text-is({title:?}))")
}

fn greyed(title: &str) -> String {
    format!("{} > .body[aria-disabled=true]", section(title))
}

fn usable(title: &str) -> String {
    format!("{} > .body[aria-disabled=false]", section(title))
}

#[track_caller]
fn assert_markup_stayed_text(browser: &Browser) {
    assert_eq!(browser.evaluate("document.querySelectorAll('main img').length"), 0);
    browser.assert_no_complaints();
}

#[test]
fn it_shows_who_waits_and_what_was_said_and_every_view_is_accessible() {
    let rig = Rig::steady(Layout::Together);
    let (_panel, browser) = open(&rig);
    browser.see("text=No agents yet");
    browser.see("text=Microphone off");
    browser.assert_accessible();

    let repo = rig.enabled_repo(MARKUP);
    rig.vox(&["voice", "en-gb"]).current_dir(&repo).run().ok();
    rig.run(&["snooze", "1h"]).ok();
    browser.see("text=Notices are held until");
    let prompt = claude::payload("UserPromptSubmit", &repo);
    rig.hook(&prompt);
    browser.see(&format!(".session[data-state=working]:has-text({MARKUP:?})"));
    browser.see(".session >> text=voice: en-gb");
    let mut question = claude::stop(&repo, "Shall I push the branch?");
    question["session_id"] = prompt["session_id"].clone();
    rig.hook(&question);
    browser.see(".session[data-state=waiting] >> text=Shall I push the branch?");
    assert_eq!(browser.evaluate("document.title"), "(1) Vox");
    browser.push("End");
    assert_eq!(rig.ended_history(1)[0]["delivery"], "heard");
    browser.push("15 min");
    wait::until("the snooze", || rig.json(&["status"])["quiet_until"].is_string());

    rig.run(&["say", SHORT]).ok();
    browser.push("Hush");
    browser.see("text=Nothing was being said.");
    rig.run(&["say", "--no-wait", &long_text()]).ok();
    browser.see(".speech.sounding .words > :first-child:has-text('Step 1 of')");
    assert_eq!(browser.evaluate("document.querySelector('.speech .note').textContent"), "");
    browser.push("Hush");
    let cut = rig.ended_history(3).remove(2);
    assert_eq!(cut["delivery"], "cut");
    browser.visit("History");
    browser.see(".entry:has-text('Cut short') >> text=not heard");
    let shown = "document.querySelector('.entry .words').firstChild.textContent";
    assert_eq!(browser.evaluate(shown), cut["heard_text"]);
    rig.ear.take();
    browser.step(&["double-click", &format!(".entry:has-text({SHORT:?}) button")]);
    rig.ended_history(4);
    rig.assert_heard(SHORT);

    browser.step(&["look", "360", "light"]);
    let top = "Math.round(document.activeElement.getBoundingClientRect().top)";
    browser.evaluate("scrollTo(0, 200)");
    let before = browser.evaluate(top);
    assert_eq!(browser.evaluate("scrollY"), 200);
    rig.run(&["say", OTHER]).ok();
    browser.see(&format!(".entry:has-text('Heard'):has-text({OTHER:?})"));
    assert_eq!(browser.evaluate(top), before, "a new entry moved what was being read");
    assert_eq!(rig.history().len(), 5, "a double click replays once");

    for (width, scheme) in [("1200", "light"), ("360", "dark")] {
        browser.step(&["look", width, scheme]);
        for view in VIEWS {
            browser.visit(view);
            browser.miss(".loading");
            browser.assert_accessible();
        }
    }
    assert_markup_stayed_text(&browser);
}
