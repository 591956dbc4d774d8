//! Calls with a fake of OpenAI's Live model, which replays scripts, and the real pi behind it.

use std::time::Duration;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Model, Reply};
use vox_rig::vendors::calls::Step;
use vox_rig::vendors::calls::live::{closed, delegation, error, reply, silence, user};
use vox_rig::{Phone, Signal, signal, wait};

use super::agents::agent_of;
use super::cloud::{
    LAST_FACT, assert_a_notice_waits_for_the_user, assert_breaks, assert_broke,
    assert_nothing_is_open, delivered, dial_with_a_snapshot, oversized, say_aloud, sounding,
    turn_when,
};
use super::{ANSWER, QUESTION, TASK, allow_launches, hang_up, long_answer, turns};
use crate::launcher::{quiet_reply, sessions, stop_all};
use crate::{column, text};

const COMMENTARY: &str = "session.commentary.append";
const THINKING: &str = "session.thinking.append";

fn phone(agents: &[Agent]) -> Phone {
    super::cloud::phone("openai-live", agents)
}

/// The user says `words` at `ms`, and the model delegates before all of their transcript has come.
fn delegate(phone: &Phone, id: &str, ms: u64, words: &str) {
    let mut steps = user(ms, words);
    steps.insert(1, delegation(id, ms));
    phone.vendors.replay(steps);
}

/// The contents of the appends for one delegation, or for none.
fn appended(phone: &Phone, kind: &str, id: impl Into<Value>) -> Vec<String> {
    let (id, all) = (id.into(), phone.vendors.received(kind));
    all.iter()
        .filter(|it| it["delegation_id"] == id)
        .map(|it| text(&it["content"]).into())
        .collect()
}

#[test]
fn a_delegation_goes_to_the_call_agent_and_returns_in_appends() {
    let phone = phone(&[Agent::Pi]);
    let vendors = &phone.vendors;
    phone.write("shop/client.rs", "const RETRY_LIMIT: u32 = 99;\n");
    dial_with_a_snapshot(&phone);
    let agent = agent_of(&phone);
    assert_eq!(
        vendors.await_message(COMMENTARY, "listening").get("delegation_id"),
        Some(&Value::Null)
    );

    let answer = format!("{}{ANSWER}", "上限はありません。".repeat(60));
    let search = Reply::request("search_code", json!({ "query": "retry" }));
    phone.model.script([search, Reply::text(&answer)]);
    say_aloud(&phone, QUESTION);
    vendors.replay([silence(500)]);
    delegate(&phone, "first", 1000, QUESTION);
    vendors.await_message(COMMENTARY, "Nothing caps");
    let appends = appended(&phone, COMMENTARY, "first");
    assert!(appends.len() > 3 && appends.concat().replace(' ', "") == answer.replace(' ', ""));
    assert!([QUESTION, LAST_FACT, "RETRY_LIMIT"].iter().all(|words| phone.model.was_told(words)));
    phone.ear.take();
    vendors.replay(reply(9000, ANSWER).into_iter().chain([silence(500)]));
    assert_eq!(delivered(&phone, ANSWER, "heard")["heard_text"], ANSWER);
    assert!(phone.ear.take().voiced_seconds() > 3.0);

    // Talking over the model does not stop the work, and the next request waits its turn.
    phone.model.pause(true);
    phone.model.script(["Three.", "In the client."].map(Reply::text));
    delegate(&phone, "second", 20_000, "What should the cap be?");
    wait::until("the request", || phone.model.was_told("What should the cap be?"));
    delegate(&phone, "third", 30_000, "And where is it set?");
    turn_when(&phone, "where is it set", |turn| turn["text_complete"] == true);
    phone.model.pause(false);
    assert_eq!(vendors.await_message(COMMENTARY, "Three.")["delegation_id"], "second");
    assert_eq!(vendors.await_message(COMMENTARY, "In the client.")["delegation_id"], "third");
    assert!(!phone.model.latest_prompt().contains("What should the cap be?"));
    assert_eq!(agent_of(&phone), agent);

    let log = hang_up(&phone);
    assert_eq!(column(turns(&log), "role"), ["user", "assistant", "user", "user"]);
    assert!(text(&log["summary"]).contains("at three") && vendors.dictated().is_empty());
    vendors.await_message("session.close", "");
    assert_nothing_is_open(&phone);
}

#[test]
fn barge_in_gives_a_fragment_or_complete_but_cut_and_both_models_are_told_which() {
    let phone = phone(&[Agent::Pi]);
    let vendors = &phone.vendors;
    phone.model.script(["Yes.", "No."].map(Reply::text));
    phone.dial();
    vendors.replay(reply(0, "It retries when the"));
    delegate(&phone, "first", 1100, "Wait, is it slow?");
    let fragment = delivered(&phone, "It retries", "cut");
    assert_eq!(fragment["text_complete"], false);
    vendors.await_message(THINKING, "only a fragment");
    vendors.await_message(COMMENTARY, "Yes.");
    assert!(phone.model.latest_prompt().contains("only a fragment"));

    // All at once, as after a stall in the network.
    let burst = reply(10_000, long_answer().trim()).into_iter();
    vendors.replay(burst.filter(|step| !matches!(step, Step::Rest(_))));
    sounding(&phone, "Step 30");
    delegate(&phone, "second", 12_000, "Is that safe?");
    let cut = delivered(&phone, "Step 30", "cut");
    assert!(cut["text_complete"] == true && (4..900).contains(&text(&cut["heard_text"]).len()));
    vendors.await_message(THINKING, "complete, but its delivery was cut");
    vendors.await_message(COMMENTARY, "No.");
    assert!(phone.model.latest_prompt().contains("complete, but its delivery was cut"));
    // Left to play, it would last twice as long.
    assert!(phone.ear.take().voiced_seconds() < 45.0);

    let word = |step| [step, Step::Rest(Duration::from_millis(200))];
    vendors.replay(user(200_000, &"and so on ".repeat(100)).into_iter().flat_map(word));
    turn_when(&phone, "and so on", |turn| turn["text_complete"] == false);
    assert_a_notice_waits_for_the_user(&phone);
    hang_up(&phone);
    assert_nothing_is_open(&phone);
}

#[test]
fn only_a_yes_that_began_after_the_question_launches() {
    let mut phone = phone(&[Agent::Pi, Agent::Claude]);
    let worker = Model::start();
    worker.script([quiet_reply()]);
    phone.set("ANTHROPIC_BASE_URL", worker.url());
    allow_launches(&phone);
    phone.dial();
    let propose = |id, ms, task: &str| {
        let launch = Reply::request("launch_session", json!({ "task": task, "agent": "claude" }));
        phone.model.script([launch]);
        delegate(&phone, id, ms, "Start an agent on this.");
        delivered(&phone, task, "heard");
        phone.wait_for_the_users_turn();
    };

    // Its transcript comes after the question, but its time is long before.
    propose("first", 0, "Move the rows");
    phone.vendors.replay(user(0, "Yes."));
    phone.vendors.await_message(THINKING, "nothing was started");

    propose("second", 100_000, TASK);
    phone.vendors.replay(reply(110_000, "Cake?"));
    delivered(&phone, "Cake?", "dropped");
    assert!(sessions(&phone).is_empty());
    delegate(&phone, "third", 120_000, "Yes, please.");
    delivered(&phone, "I have started claude", "heard");
    wait::until("the task", || worker.was_told(TASK));
    assert_eq!(appended(&phone, THINKING, "third").len(), 1);
    assert_eq!((sessions(&phone).len(), phone.model.requests().len()), (1, 2));
    stop_all(&phone);
}

#[test]
fn with_no_agent_it_is_voice_only_and_has_all_of_the_snapshot() {
    let phone = phone(&[]);
    phone.configure("call.agent", "auto");
    dial_with_a_snapshot(&phone);
    phone.vendors.await_message(THINKING, LAST_FACT);
    assert_eq!(phone.vendors.overheard().matches("再試行します").count(), 820);
    delegate(&phone, "first", 0, QUESTION);
    assert_eq!(phone.vendors.await_message(COMMENTARY, "cannot look")["delegation_id"], "first");
    phone.vendors.replay(reply(5000, "I cannot see it."));
    delivered(&phone, "I cannot see it.", "heard");
    phone.vendors.replay([closed("remote_hangup")]);
    assert_eq!(phone.ended_call()["ending"], "goodbye");
    assert_nothing_is_open(&phone);
}

#[test]
fn an_error_about_one_command_or_reply_ends_no_call_but_explains_a_hang_up() {
    let phone = phone(&[]);
    phone.dial();
    let errors = ["invalid_value", "moderation_blocked", "rate_limit_exceeded"];
    phone.vendors.replay(errors.map(|code| error(code, "Not that one.")));
    phone.vendors.replay(reply(0, "I am still here."));
    delivered(&phone, "I am still here.", "heard");

    phone.vendors.replay([error("server_error", "The model is lost."), Step::Close(1011, "")]);
    assert_broke(&phone, &phone.ended_call(), "VENDOR_UNAVAILABLE", "model is lost");
}

#[test]
fn whatever_breaks_a_call_is_spoken_of_and_leaves_nothing_open() {
    let phone = phone(&[]);
    let not_audio = Step::Send(json!({ "type": "session.output_audio.delta", "delta": "?" }));
    for (step, reason, words) in [
        (Step::Drop, "VENDOR_UNAVAILABLE", "connection broke"),
        (not_audio, "VENDOR_UNAVAILABLE", "malformed"),
        (oversized(), "VENDOR_UNAVAILABLE", "limit of 16"),
        (error("credit_balance_exhausted", "Pay."), "QUOTA_SPENT", "quota is spent"),
        (closed("expired"), "VENDOR_REFUSED", "time limit"),
    ] {
        assert_breaks(&phone, vec![Step::Await(COMMENTARY), step], reason, words);
    }
    phone.run(&["config", "set", "OPENAI_API_KEY", "quincewrongkey"]).ok();
    assert_breaks(&phone, Vec::new(), "BAD_KEY", "refused the key");
}

#[test]
fn a_request_with_no_words_is_asked_for_again_and_a_dead_agent_ends_the_call() {
    let phone = phone(&[Agent::Pi]);
    phone.dial();
    phone.vendors.replay([delegation("first", 0)]);
    phone.vendors.await_message(COMMENTARY, "say it again");
    assert!(phone.model.requests().is_empty());

    signal(agent_of(&phone), Signal::KILL);
    assert_broke(&phone, &phone.ended_call(), "CALL_AGENT_FAILED", "agent");
}
