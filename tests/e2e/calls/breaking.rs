//! Calls that end badly, or cannot begin.

use serde_json::json;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Grpcurl, Home, Phone, Run, Signal, wait};

use super::{QUESTION, SUMMARY, long_answer, turns};
use crate::text;

/// Returns once turn 3, a reply that took a note, is under way.
fn in_mid_reply(phone: &Phone) {
    let note = format!("<vox>write_note {}</vox>{}", json!({ "text": "Cap them" }), long_answer());
    phone.model.script([Reply::Text(note), Reply::text(SUMMARY)]);
    phone.wait_until_listening_for("a call");
    phone.wait_for_the_users_turn();
    phone.say(QUESTION);
    phone.call_when("a sentence", |log| {
        log["turns"][2]["heard_text"].as_str() > Some("") && log["notes"][0] == "Cap them"
    });
}

#[test]
fn a_lost_microphone_is_spoken_of_and_the_call_is_still_handed_back() {
    let phone = Phone::with(&[Agent::Pi]);
    let call = phone.in_repo(&["--json", "call", "start"]).start();
    in_mid_reply(&phone);
    phone.mic.unplug();

    let log = call.finish().exits(1).json();
    assert_eq!([&log["ending"], &log["reason"]], ["broken", "MICROPHONE_LOST"]);
    let [.., reply, last] = turns(&log) else { panic!("{log}") };
    assert!(reply["delivery"] == "cut" && text(&reply["heard_text"]).starts_with("Step 1"));
    assert!(text(&last["heard_text"]).contains("microphone"), "{last}");
    assert!(text(&log["summary"]).contains("Cap them"));
    assert!(phone.children_of_conversation().is_empty());

    phone.run(&["--json", "call", "start"]).exits(1).mentions("NO_MICROPHONE");
    assert!(phone.children_of_conversation().is_empty());
}

#[test]
fn a_killed_daemon_loses_nothing_and_claims_nothing() {
    let mut phone = Phone::with(&[Agent::Pi]);
    let call = phone.in_repo(&["--json", "call", "start"]).start();
    in_mid_reply(&phone);
    let is_written = |file| fs_err::read_to_string(file).unwrap().contains(r#""heard_text":"Step"#);
    wait::until("the disk", || phone.vox_files("calls").into_iter().any(is_written));
    let children = phone.children_of_conversation();
    assert!(!children.is_empty());
    phone.daemons[0].signal(Signal::KILL);

    let returned = call.finish().exits(1).json();
    assert_eq!([&returned["turns"][1]["text"], &returned["notes"][0]], [QUESTION, "Cap them"]);
    phone.mic.wait_until_closed();
    for child in children {
        let state = || fs_err::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
        wait::until("the agent to end", || state().is_empty() || state().contains(") Z "));
    }

    let log = phone.json(&["call", "log"]);
    assert_eq!([&log["ending"], &log["notes"][0]], ["broken", "Cap them"]);
    let reply = &log["turns"][2];
    assert!(reply["delivery"] == "failed" && reply["text_complete"] == true, "{reply}");
    assert!(
        text(&reply["heard_text"]).starts_with("Step 1") && reply["heard_text"] != reply["text"]
    );
}

#[test]
fn ctrl_c_hangs_up_and_the_summary_is_written_all_the_same() {
    let phone = Phone::with(&[Agent::Pi]);
    let mut call = phone.in_repo(&["call", "start"]).start();
    in_mid_reply(&phone);
    call.signal(Signal::INT);
    call.finish().exits(130).mentions(&format!("user: {QUESTION}"));

    let log = phone.ended_call();
    assert_eq!([&log["ending"], &log["turns"][2]["delivery"]], ["hung_up", "cut"]);
    phone.run(&["call", "log"]).ok().mentions("[not heard: ").mentions("Cap the retries at three");
    phone.mic.wait_until_closed();
}

#[test]
fn a_caller_gets_no_more_from_a_call_than_its_scopes_give() {
    let home = Home::without_speaker();
    home.run(&["config", "set", "call.agent", "none"]).ok();
    let _daemon = home.voxd(&[]);
    let start = |scopes: &[&str], request| {
        let flags = scopes.iter().flat_map(|scope| ["--scope", scope]);
        let name = format!("box{}", home.json(&["tokens"])["tokens"].as_array().unwrap().len());
        let paired = home.vox(&["--json", "pair", "--name", &name]).args(flags).run().ok().json();
        let client = Grpcurl::anonymous(&home, "conversation").with_token(text(&paired["token"]));
        client.call("vox.conversation.v1.CallService.StartCall", &request)
    };
    let all = ["call", "mic", "audio"];
    start(&["call", "audio"], json!({})).mentions("needs the `mic` scope");
    start(&all, json!({ "folder": home.path("") })).mentions("needs the `admin` scope");
    start(&all, json!({ "playback": { "url": home.url("playback") } })).mentions("only the owner");
    start(&all, json!({ "snapshot": "x".repeat(65 * 1024) })).mentions("limit of 64 KiB");
    assert!(home.vox_files("calls").is_empty());
}
