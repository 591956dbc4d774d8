//! Settings, as drawn from the registry.

use serde_json::Value;
use vox_rig::vendors::{OPENAI_KEY, Vendors};
use vox_rig::{Browser, Home, Layout, Panel, Rig, Run, wait};

const KEY: &str = "quince-made-up-key-0123";

fn row(label: &str) -> String {
    format!(".setting:has(label:text-is({label:?}))")
}

#[test]
fn settings_change_from_either_side_and_a_secret_never_comes_back() {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.repo("shop");
    let panel = Panel::start(&rig, &repo);
    let browser = Browser::open(&rig, &format!("{}#settings", panel.url));
    let in_repo =
        |name| rig.vox(&["--json", "config", "get", name]).current_dir(&repo).run().json();
    let [rate, voice, key] = ["Rate", "Voice", "OpenAI API key"].map(row);

    browser.click("label:has-text('Every project') input");
    browser.fill(&format!("{rate} input"), "9000");
    browser.step(&["press", "Enter"]);
    browser.see(&format!("{rate} .note.failure:has-text('25 to 400')"));
    let all = rig.json(&["config", "list"])["settings"].as_array().unwrap().len();
    assert_eq!(browser.evaluate("document.querySelectorAll('.setting').length"), all);

    browser.fill(&format!("{rate} input"), "15");
    rig.configure("rate", "80");
    rig.configure("speak", "n");
    let chimes = format!("{} select", row("Voice or chimes"));
    wait::until("the change to show", || browser.step(&["value", &chimes]) == "n");
    browser.step(&["type", "0"]);
    browser.step(&["press", "Enter"]);
    browser.see(&format!("{rate} >> text=Saved."));
    assert_eq!([&in_repo("rate")["value"], &in_repo("rate")["origin"]], ["150", "user"]);

    // The second choice comes while the first is being saved, as from a held arrow key.
    browser.evaluate(
        "for (const value of ['c', 'n']) { const menu = document.querySelector('[value=c]').parentNode; \
         menu.value = value; menu.dispatchEvent(new Event('change')); }",
    );
    wait::until("the last choice", || rig.json(&["config", "get", "notify"])["value"] == "n");

    browser.click("input[value=project]");
    browser.step(&["choose", &format!("{voice} select"), "en-gb"]);
    browser.see(&format!("{voice} >> text=Saved."));
    assert_eq!(in_repo("voice")["origin"], "repo");
    browser.push("Preview");
    assert_eq!(rig.ended_history(1)[0]["voice"], "en-gb");
    assert!(!rig.ear.take().is_silent());
    browser.step(&["choose", &format!("{} select", row("Speaker")), "speaker"]);
    wait::until("the device", || in_repo("device")["value"] != Value::Null);

    browser.click("summary:has-text('Use a cloud voice')");
    browser.fill(&format!("{key} input"), &format!("export OPENAI_API_KEY=\"{KEY}\""));
    browser.step(&["press", "Enter"]);
    browser.see(&format!("{key} input[placeholder^='Set,']"));
    browser.see(&format!("{key} >> text=Saved."));
    assert!(fs_err::read_to_string(rig.vox_path("keys.env")).unwrap().contains(KEY));
    let sent = browser.evaluate(
        "import('./page/store.js').then((store) => JSON.stringify(store.latest('settings')) \
         + document.body.outerHTML + [...document.querySelectorAll('input')].map((it) => it.value))",
    );
    assert!(crate::text(&sent).contains("openai.api_key"));
    assert!(!format!("{sent}{}", rig.log()).contains(KEY));
    browser.click(&format!("{key} >> text=Remove"));
    assert_eq!(in_repo("openai.api_key")["is_set"], true);
    browser.push("Really remove");
    wait::until("the key to go", || in_repo("openai.api_key")["is_set"] == false);

    browser.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))");
    browser.see(&format!("{} >> text=vox daemon restart", row("Output folder")));
    browser.assert_accessible();
    browser.assert_no_complaints();
}

#[test]
fn the_page_says_all_that_a_change_does_and_a_preview_is_of_that_voice_or_none() {
    const NAME: &str = "customer-billing-reconciliation-service";
    let (mut rig, vendors) = (Rig::steady(Layout::Together), Vendors::start());
    vendors.direct(&mut rig);
    rig.restart_daemons();
    let repo = rig.repo(NAME);
    let panel = Panel::start(&rig, &repo);
    let browser = Browser::open(&rig, &format!("{}#settings", panel.url));
    let in_repo =
        |name| rig.vox(&["--json", "config", "get", name]).current_dir(&repo).run().json();
    let [provider, voice, turns] = ["Provider", "Voice", "Finished turns"].map(row);
    let choose =
        |row: &str, value: &str| browser.step(&["choose", &format!("{row} select"), value]);

    choose(&turns, "questions-only");
    browser.see(&format!("{turns} >> text=own choice"));
    choose(&turns, "");
    browser.miss(&format!("{turns} >> text=own choice"));
    assert_eq!(in_repo("trigger")["origin"], "default");

    choose(&voice, "en-gb");
    browser.see(&format!("{voice} >> text=now keeps the provider espeak"));
    browser.see(&format!("{provider} >> text=own choice"));
    browser.step(&["focus", &format!("{provider} select")]);
    browser.step(&["press", "ArrowDown"]);
    browser.see(&format!("{provider} >> text=Not saved yet"));
    browser.step(&["look", "375", "light"]);
    browser.assert_accessible();
    let is_whole = "(it => it.scrollWidth <= it.clientWidth)(document.querySelector('.scope label + label span'))";
    assert_eq!(browser.evaluate(is_whole), true);
    browser.step(&["press", "ArrowUp"]);
    browser.miss("text=Not saved yet");

    browser.click("label:has-text('Every project') input");
    assert_eq!(
        browser.evaluate("document.querySelector('.setting .note:not(:empty)')"),
        Value::Null
    );
    rig.configure("voice", "en-us");
    choose(&provider, "openai");
    browser.click(&format!("{provider} button"));
    browser.see(&format!("{provider} >> text=“Voice” has been cleared."));
    assert_eq!([&in_repo("provider")["value"], &in_repo("voice")["value"]], ["espeak", "en-gb"]);

    browser.click(&format!("{provider} .why:has-text('refused the key') a"));
    browser.see(&format!("{} input:focus", row("OpenAI API key")));
    browser.step(&["type", KEY]);
    browser.step(&["press", "Enter"]);
    browser.see(&format!("{provider} .why:has-text('refused the key')"));
    browser.push("Preview");
    browser.see(&format!("{voice} .note.failure:has-text('refused the key')"));
    rig.assert_silent();
    browser.fill(&format!("{} input", row("OpenAI API key")), OPENAI_KEY);
    browser.step(&["press", "Enter"]);
    browser.miss(&format!("{provider} .why:has-text('key')"));

    rig.configure("speak", "n");
    choose(&row("Notify level"), "c");
    browser.see("text=“Voice or chimes” is now Voice.");
    browser.assert_no_complaints();
}

#[test]
fn the_switch_follows_the_panel_to_another_repo_and_wrong_values_are_refused() {
    let home = Home::without_speaker();
    let [shop, blog] = ["shop", "blog"].map(|name| home.repo(name));
    let first = Panel::start(&home, &shop);
    let browser = Browser::open(&home, &format!("{}#settings", first.url));
    browser.see("label:has-text('Only shop')");
    let set = |label: &str, value: &str| {
        browser.fill(&format!("{} input", row(label)), value);
        browser.step(&["press", "Enter"]);
    };
    browser.fill("[type=search]", "language");
    set("Listen language", "klingon");
    browser.see(&format!("{} .note.failure", row("Listen language")));

    browser.fill("[type=search]", "");

    drop(first);
    let second = Panel::start_with(&home, &blog, &["--no-open"]);
    browser.see("label:has-text('Only blog')");
    set("Rate", "250");
    browser.see(&format!("{} >> text=Saved.", row("Rate")));
    let rate = |repo| home.vox(&["--json", "config", "get", "rate"]).current_dir(repo).run().json();
    assert_eq!([&rate(&shop)["value"], &rate(&blog)["value"]], ["100", "250"]);

    drop(second);
    let _outside = Panel::start_with(&home, &home.path(""), &["--no-open"]);
    browser.miss("label:has-text('Only')");
}

#[test]
fn a_key_in_the_daemons_environment_is_shown_as_it_is() {
    let mut home = Home::without_speaker();
    home.set("OPENAI_API_KEY", KEY);
    let _daemon = home.voxd(&[]);
    home.unset("OPENAI_API_KEY");
    let panel = Panel::start(&home, &home.path(""));
    let browser = Browser::open(&home, &format!("{}#settings", panel.url));
    let key = row("OpenAI API key");
    browser.click("summary:has-text('Use a cloud voice')");
    browser.see(&format!("{key}:has-text('overrides it')"));
    browser.fill(&format!("{key} input"), "plum-made-up-key-4567");
    browser.step(&["press", "Enter"]);
    browser.see(&format!("{key} .note:has-text('environment overrides this')"));
}
