//! What was written, and saying it again.

use serde_json::json;
use vox_rig::{Browser, Layout, Panel, Rig, Run, claude};

use crate::long_text;

#[test]
fn what_an_agent_wrote_is_shown_searched_and_replayed_as_its_own() {
    let rig = Rig::steady(Layout::Together);
    rig.configure("rate", "300");
    let [shop, api] = ["shop", "api"].map(|name| rig.enabled_repo(name));
    let panel = Panel::start(&rig, &api);
    let browser = Browser::open(&rig, &panel.url);
    // The second session has a sound of its own.
    rig.hook(&claude::event("UserPromptSubmit", &shop, "first", json!({})));
    let reply = json!({ "last_assistant_message": "Shall I **move** `src/date_helpers.ts`?" });
    rig.hook(&claude::event("Stop", &shop, "second", reply));
    browser.see(".question code:text-is('src/date_helpers.ts')");
    let notice = rig.ended_history(1).remove(0);

    browser.visit("History");
    browser.see(".written:has-text('src/date_helpers.ts')");
    browser.miss(".words");
    browser.push("Replay");
    let again = rig.ended_history(2).remove(1);
    for field in ["project", "voice", "text", "written"] {
        assert_eq!(again[field], notice[field], "{field}");
    }

    let mut own = rig.vox(&["say", "It is in release/2.10.1."]);
    own.current_dir(&shop).env("CLAUDE_CODE_SESSION_ID", "first").run().ok();
    browser.see(".written:has-text('release/2.10.1')");

    rig.run(&[
        "say",
        "--no-wait",
        &format!("{}The purple elephant is gone.", long_text().repeat(2)),
    ])
    .ok();
    browser.see(".entry:has-text('Speaking')");
    rig.run(&["hush"]).ok();
    browser.see(".entry:has-text('Cut short') >> text=Show all");
    browser.assert_accessible();
    browser.fill("[type=search]", "elephant");
    browser.see(".unheard:has-text('purple elephant')");
    browser.miss(".written:has-text('date_helpers')");
    browser.fill("[type=search]", "date_helpers.ts");
    browser.see(".written:has-text('date_helpers')");
    browser.miss(".entry:has-text('Cut short')");
    browser.assert_no_complaints();
}
