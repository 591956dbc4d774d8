//! Talking over a reply, and what the journal and the model are told of it.

use serde_json::Value;
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Layout, Phone, Rig, wait};

use super::{ANSWER, QUESTION, hang_up, long_answer, turns};
use crate::{column, text};

const OBJECTION: &str = "Hold on, what about the database?";

/// Asks, and returns once the first sentence of the reply, which is turn 3, has been heard.
fn begin_a_reply(agent: Agent, reply: Reply) -> Phone {
    let phone = Phone::with(&[agent]);
    phone.dial();
    phone.model.script([reply, Reply::text(ANSWER), Reply::text("Good.")]);
    phone.say(QUESTION);
    phone.call_when("a sentence", |log| log["turns"][2]["heard_text"].as_str() > Some(""));
    phone
}

/// Returns the reply that was interrupted, once the next has been heard.
fn interrupt(phone: &Phone, words: &str) -> Value {
    phone.say(words);
    let mut log = phone.call_when("the next reply", |log| log["turns"][4]["delivery"] == "heard");
    assert_eq!([&log["turns"][3]["text"], &log["turns"][4]["text"]], [words, ANSWER]);
    let cut = log["turns"][2].take();
    assert!(text(&cut["text"]).starts_with(text(&cut["heard_text"])), "{cut}");
    cut
}

/// What playback says left the speaker, by the history of the call's speech.
fn heard_at_the_speaker(phone: &Phone) -> String {
    let all = phone.history();
    column(&all, "heard_text").join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn echo_alone_never_interrupts() {
    let phone = Phone::in_a_live_room(Rig::steady(Layout::Together), &[Agent::Pi]);
    phone.dial();
    let reply = format!("{ANSWER} {ANSWER} First, the client waits, and then it gives up.");
    phone.model.script([Reply::text(&reply)]);
    phone.ear.take();
    phone.say(QUESTION);
    // Any echo that reached the recognizer would be taken for this.
    phone.vendors.transcripts(&[OBJECTION]);
    phone.call_when("the reply's end", |log| log["turns"][2]["delivery"] == "heard");
    assert!(phone.ear.take().voiced_seconds() > 4.0);

    let log = hang_up(&phone);
    assert_eq!(column(turns(&log), "heard_text")[1..], [QUESTION, &reply]);
    assert!(column(&phone.history(), "delivery").iter().all(|delivery| *delivery == "heard"));
}

#[test]
fn barge_in_after_the_text_finished_gives_complete_but_cut() {
    let phone = begin_a_reply(Agent::Claude, Reply::Text(long_answer()));
    phone.call_when("the text's end", |log| log["turns"][2]["text_complete"] == true);
    let cut = interrupt(&phone, OBJECTION);
    assert!(cut["delivery"] == "cut" && cut["text_complete"] == true, "{cut}");
    let heard = text(&cut["heard_text"]);
    assert_eq!(heard_at_the_speaker(&phone), format!("I'm listening. {heard} {ANSWER}"));

    let prompt = phone.model.latest_prompt();
    assert!(prompt.contains("was complete, but its delivery was cut"), "{prompt}");
    assert!(prompt.contains(&format!("heard only: {heard:?}")) && prompt.contains(OBJECTION));
    assert!(prompt.contains("Do not repeat it") && !prompt.contains("fragment"));

    phone.ask("Right, that makes sense to me.");
    assert!(!phone.model.latest_prompt().contains("Your last reply"), "a heard answer stands");
}

#[test]
fn barge_in_mid_stream_gives_a_fragment() {
    let phone = begin_a_reply(Agent::Pi, Reply::Unfinished(long_answer()));
    let cut = interrupt(&phone, OBJECTION);
    assert!(cut["delivery"] == "cut" && cut["text_complete"] == false, "{cut}");

    let prompt = phone.model.latest_prompt();
    assert!(prompt.contains("only a fragment") && prompt.contains("answer it again"), "{prompt}");
    assert!(prompt.contains(&format!("heard only: {}", cut["heard_text"])));
    assert!(!prompt.contains("Do not repeat"));
}

#[test]
fn a_short_stop_ends_the_reply_at_the_first_or_second_try() {
    let phone = begin_a_reply(Agent::Pi, Reply::Text(long_answer()));
    let sentences = |log: &Value| text(&log["turns"][2]["heard_text"]).matches('.').count();
    let is_cut = |log: &Value| log["turns"][2]["delivery"] == "cut";
    phone.say("Stop.");
    // About one in twenty is lost under an echo that is as loud, as the manual says.
    let before = sentences(&phone.call_when("the log", |_| true));
    if !is_cut(&phone.call_when("a cut", |log| is_cut(log) || sentences(log) > before + 2)) {
        phone.mic.say("Stop.");
    }
    let log = phone.call_when("the next reply", |log| log["turns"][4]["delivery"] == "heard");
    assert!(is_cut(&log) && log["turns"][3]["text"] == "Stop.", "{log}");
    assert!(phone.model.latest_prompt().contains("approves nothing that they did not hear"));
}

#[test]
fn after_a_false_interruption_the_reply_resumes_where_it_was() {
    let reply: String = long_answer().split_inclusive(". ").take(4).collect();
    let phone = begin_a_reply(Agent::Pi, Reply::text(&reply));
    // The recognizer finds no words in it.
    phone.mic.say("Somebody mumbles in the next room");
    wait::until("a pause", || column(&phone.history(), "delivery").contains(&"cut"));

    let log = phone.call_when("the reply's end", |log| log["turns"][2]["delivery"] == "heard");
    assert_eq!(column(turns(&log), "role"), ["vox", "user", "assistant"]);
    assert_eq!(heard_at_the_speaker(&phone), format!("I'm listening. {}", reply.trim()));
    assert_eq!(phone.model.requests().len(), 1);
}

#[test]
fn a_hush_over_voxs_own_words_records_the_reply_that_had_none_yet() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.dial();
    // Vox tells of each unknown tool.
    phone.model.script([Reply::text(&"<vox>nothing</vox>".repeat(8)), Reply::Hang]);
    phone.say(QUESTION);
    wait::until("the agent to go on", || phone.model.requests().len() == 2);
    // A hush between two lines stops nothing.
    wait::until("a line to be hushed", || {
        phone.json(&["hush"]);
        phone.json(&["call", "status"])["call"]["state"] == "listening"
    });
    let reply = phone.call_turns().pop().unwrap();
    let facts = ["role", "delivery", "reason"].map(|name| text(&reply[name]));
    assert_eq!(facts, ["assistant", "dropped", "HUSHED"], "{reply}");

    phone.model.script([Reply::text(ANSWER)]);
    phone.ask(OBJECTION);
    assert!(phone.model.latest_prompt().contains("Their request is still unanswered"));
}
