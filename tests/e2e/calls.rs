//! Whole calls through the virtual speaker and microphone, with the echo looped back.
//!
//! [`Phone`] has the helpers that any test of a call needs.

mod agents;
mod breaking;
mod cloud;
mod elevenlabs;
mod interrupting;
mod linked;
mod openai_live;
mod sdks;
mod sharing;
mod talk;
mod tools;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Layout, Phone, Rig, Run, Sound, claude, wait};

use crate::{column, text};

const QUESTION: &str = "Why does the checkout page retry so often?";
const ANSWER: &str = "It retries on every timeout. Nothing caps the attempts.";
const TASK: &str = "Cap the retries";
const SUMMARY: &str = "## Decisions Made\n- Cap the retries at three.";

/// It is still sounding however slowly a test gets on.
fn long_answer() -> String {
    (1..=30).map(|step| format!("Step {step} moves the rows and checks them all. ")).collect()
}

fn turns(log: &Value) -> &[Value] {
    log["turns"].as_array().unwrap()
}

/// Hangs up, with a summary for the agent to write.
#[track_caller]
fn hang_up(phone: &Phone) -> Value {
    phone.model.script([Reply::text(SUMMARY)]);
    phone.hang_up()
}

fn allow_launches(phone: &Phone) {
    phone.configure("launcher.roots", "~/shop");
    phone.commit(&phone.repo);
}

/// Has a session in `repo` send a prompt, which makes no sound.
fn work_in(phone: &Phone, repo: &std::path::Path, session: &str, prompt: &str) {
    let payload = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": repo, "prompt": prompt,
    });
    phone.hook(&payload);
    phone.wait_for_events();
}

#[test]
fn a_call_with_no_key_is_heard_captioned_summed_up_and_ended_by_a_goodbye() {
    let phone = Phone::on(Rig::steady(Layout::Apart), &[Agent::Pi]);
    fs_err::remove_file(phone.vox_path("keys.env")).unwrap();
    phone.use_real_recognizer();
    phone.use_neural_voice();
    let note = format!("{ANSWER} <vox>write_note {}</vox>", json!({ "text": "Cap \u{1b}[2Jthem" }));
    phone.model.script([Reply::Text(note), Reply::text(SUMMARY)]);
    let terminal = Terminal::open(&phone.in_repo(&["call", "start", "retries"]));
    terminal.wait_for("vox: Let's talk about retries");
    terminal.wait_for("[listening]");
    phone.run(&["status"]).ok().mentions("local call about shop (“retries”)");
    phone.run(&["--json", "call", "start"]).exits(1).mentions("CALL_IN_PROGRESS");
    phone.ear.take();

    phone.mic.say("What does the code do after a time out?");
    terminal.wait_for(&format!("assistant: {ANSWER}"));
    phone.wait_for_the_users_turn();
    assert!(phone.ear.take().voiced_seconds() > 1.5);
    assert!(phone.model.latest_prompt().to_lowercase().contains("the code do"));

    // The recognizer takes these words from espeak reliably, unlike "hang up now".
    phone.mic.say("Thank you very much goodbye.");
    let log = phone.ended_call();
    assert_eq!(column(turns(&log), "role"), ["vox", "user", "assistant", "user", "vox"], "{log:#}");
    assert_eq!(column(turns(&log), "delivery"), ["heard"; 5]);
    assert_eq!([&log["ending"], &log["turns"][2]["heard_text"]], ["goodbye", ANSWER]);
    let summary = phone.vox_path(&format!("calls/{}-summary.md", text(&log["id"])));
    let summary = fs_err::read_to_string(summary).unwrap();
    assert!(summary.contains("Cap the retries at three") && summary.contains("## Open Questions"));
    terminal.wait_for("## Decisions Made");
    assert!(terminal.screen().contains("note: Cap") && terminal.screen().contains("user: "));
    phone.mic.wait_until_closed();
    assert!(phone.children_of_conversation().is_empty());
    assert!(phone.vendors.dictated().is_empty());
}

#[test]
fn unclear_speech_is_asked_for_again_and_a_long_wait_gets_a_cue() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.dial();
    phone.vendors.transcripts(&["[inaudible]"]);
    phone.mic.say(QUESTION);
    // A turn is in the log a moment before its words are.
    let log = phone.call_when("a whole turn", |log| log["turns"][1]["text_complete"] == true);
    assert!(text(&log["turns"][1]["text"]).contains("Say it again"), "{log:#}");
    phone.wait_for_the_users_turn();
    assert!(phone.model.requests().is_empty());

    phone.ear.take();
    phone.model.pause(true);
    phone.model.script([Reply::text(ANSWER)]);
    phone.say(QUESTION);
    phone.ear.wait_for(0.1);
    assert_eq!(phone.json(&["call", "status"])["call"]["state"], "thinking");
    assert!(phone.ear.take().peak() < 0.2);
    phone.model.pause(false);
    phone.call_when("the answer", |log| log["turns"][3]["heard_text"] == ANSWER);
}

#[test]
fn an_idle_call_hangs_up_though_the_room_is_noisy_and_old_calls_expire() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("call.idle_seconds", "2");
    let call = phone.in_repo(&["--json", "call", "start"]).start();
    phone.wait_until_listening_for("a call");
    let _noise = phone.mic.start_feeding(&Sound::hiss(30.0));
    let log = call.finish().ok().json();
    assert_eq!((&log["ending"], &log["summary"]), (&json!("idle"), &Value::Null));
    assert!(text(&log["turns"][1]["heard_text"]).contains("hung up"), "{log:#}");
    phone.mic.wait_until_closed();
    assert!(phone.children_of_conversation().is_empty());
    phone.run(&["--json", "call", "stop"]).exits(1).mentions("NO_CALL");

    let [journal] = &phone.vox_files("calls")[..] else { panic!("one file") };
    let two_days_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(48 * 3600);
    std::fs::File::open(journal).unwrap().set_modified(two_days_ago).unwrap();
    assert_eq!(phone.json(&["call", "log"])["id"], log["id"]);
    phone.configure("call.days", "1");
    phone.run(&["--json", "call", "log"]).exits(1).mentions("NO_CALL");
    assert!(!journal.exists());
}

#[test]
fn the_wake_phrase_starts_a_call_about_the_latest_session_and_nothing_else_is_kept() {
    let mut phone = Phone::with(&[Agent::Pi]);
    phone.install_recognizer();
    work_in(&phone, &phone.repo, "first", "Fix the parser");
    phone.configure("call.wake_phrase", "hello computer");
    phone.wait_until_listening_for("wake");

    phone.mic.unplug();
    let status = || phone.run(&["call", "status"]).ok().output();
    wait::until("the loss to show", || status().contains("cannot start a call"));
    phone.mic.plug_in_again();
    phone.wait_until_listening_for("wake");

    phone.mic.say("The marmalade is in the cupboard.");
    phone.mic.feed(&Sound::silence(1.0));
    phone.mic.say("Hello computer.");
    phone.wait_until_listening_for("a call");
    assert!(phone.vendors.dictated().is_empty());
    phone.run(&["call", "stop"]).ok();
    let log = phone.ended_call();
    assert_eq!([&log["session"], &log["project"]], ["first", "shop"]);
    assert_eq!(phone.vox_files("calls").len(), 1);
    assert!(!format!("{log}{}", phone.log()).to_lowercase().contains("cupboard"));

    phone.wait_until_listening_for("wake");
    phone.run(&["config", "unset", "--user", "call.wake_phrase"]).ok();
    phone.mic.wait_until_closed();
}

#[test]
fn a_transfer_points_the_call_at_another_session() {
    let phone = Phone::with(&[Agent::Pi]);
    work_in(&phone, &phone.enabled_repo("bakery"), "second", "Proof the sourdough");
    work_in(&phone, &phone.repo, "first", "Fix the parser");
    phone.dial();
    assert_eq!(phone.json(&["call", "status"])["call"]["session"], "first");
    phone.run(&["--json", "call", "transfer", "nobody"]).exits(1).mentions("UNKNOWN_SESSION");

    assert_eq!(phone.json(&["call", "transfer"])["session"], "second");
    phone.call_when("its news", |log| log["turns"][1]["heard_text"] == "Now talking about bakery.");
    phone
        .model
        .script([Reply::request("read_recent_conversation", json!({})), Reply::text("Bread.")]);
    assert_eq!(phone.ask("What is it working on?")["heard_text"], "Bread.");
    assert!(phone.model.was_told("Proof the sourdough") && !phone.model.was_told("Fix the parser"));
    assert_eq!(phone.json(&["call", "transfer", "shop"])["session"], "first");
}

/// A finished turn of another session, which is a notice.
fn notify(phone: &Phone, question: &str) {
    phone.hook(&claude::stop(&phone.repo, question));
}
