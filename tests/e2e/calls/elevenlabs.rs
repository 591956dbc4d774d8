//! Calls with a fake ElevenLabs agent, which replays scripts.

use std::time::Duration;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply};
use vox_rig::vendors::calls::Step;
use vox_rig::vendors::calls::elevenlabs::{
    RATE, audio, correction, interruption, ping, reply, response, tool_call, user, voice_activity,
};
use vox_rig::vendors::{Mishap, Vendors};
use vox_rig::{Phone, Run, wait};

use super::cloud::{
    LAST_FACT, assert_a_notice_waits_for_the_user, assert_breaks, assert_broke,
    assert_nothing_is_open, delivered, dial_with_a_snapshot, oversized, say_aloud, sounding,
};
use super::{ANSWER, QUESTION, SUMMARY, TASK, allow_launches, long_answer, turns, work_in};
use crate::launcher::{quiet_reply, sessions, stop_all};
use crate::{column, text};

const UPDATE: &str = "contextual_update";

fn phone(agents: &[Agent]) -> Phone {
    super::cloud::phone("elevenlabs", agents)
}

#[track_caller]
fn run_tool(phone: &Phone, id: u64, name: &str, parameters: Value) -> Value {
    phone.vendors.replay([tool_call(id, name, parameters)]);
    phone.vendors.await_message("client_tool_result", &format!("\"call_{id}\""))
}

#[test]
fn a_whole_call_with_tools_a_transfer_and_a_summary() {
    let phone = phone(&[Agent::Pi]);
    let vendors = &phone.vendors;
    phone.write("shop/client.rs", "const RETRY_LIMIT: u32 = 99; // damsonjamlogin\n");
    phone.write("shop/.env", "RETRY_PASSWORD=damsonjamlogin\n");
    work_in(&phone, &phone.enabled_repo("bakery"), "second", "Proof the sourdough");
    dial_with_a_snapshot(&phone);
    vendors.await_message("conversation_initiation_client_data", LAST_FACT);
    assert_eq!(vendors.agents()[0]["platform_settings"]["auth"]["enable_auth"], true);

    say_aloud(&phone, QUESTION);
    vendors.replay([ping(7), user(2, "..."), user(3, QUESTION)]);
    assert_eq!(vendors.await_message("pong", "")["event_id"], 7);
    let found = run_tool(&phone, 3, "search_code", json!({ "query": "retry" }));
    assert!(text(&found["result"]).contains("RETRY_LIMIT") && found["is_error"] == false);
    run_tool(&phone, 4, "write_note", json!({ "text": "Cap them" }));
    // The wait is filled with the cue.
    phone.ear.take();
    phone.ear.wait_for(0.05);
    assert_eq!(phone.json(&["call", "status"])["call"]["state"], "thinking");
    vendors.replay(reply(4, ANSWER));
    assert_eq!(delivered(&phone, ANSWER, "heard")["heard_text"], ANSWER);
    assert!(phone.ear.take().voiced_seconds() > 3.0);

    phone.run(&["call", "transfer", "bakery"]).ok();
    vendors.await_message(UPDATE, "bakery");
    let read = run_tool(&phone, 5, "read_recent_conversation", json!({}));
    assert!(text(&read["result"]).contains("sourdough"));
    delivered(&phone, "bakery", "heard");

    phone.model.script([Reply::text(SUMMARY)]);
    vendors.replay([user(6, "Thanks, goodbye.")]);
    let log = phone.ended_call();
    assert_eq!(column(turns(&log), "role"), ["user", "assistant", "vox", "user", "vox"]);
    assert_eq!([&log["ending"], &log["notes"][0]], ["goodbye", "Cap them"]);
    assert!(text(&log["summary"]).contains("at three") && phone.model.was_told(ANSWER));
    assert_eq!(vendors.received(UPDATE).len(), 1, "a reply that was heard stands");
    assert!(!vendors.overheard().contains("damsonjamlogin") && vendors.dictated().is_empty());
    assert_nothing_is_open(&phone);
}

#[test]
fn barge_in_gives_complete_but_cut_or_a_fragment_and_the_model_is_told_which() {
    let (phone, long) = (phone(&[]), long_answer());
    let (vendors, long) = (&phone.vendors, long.trim());
    phone.dial();
    vendors.replay(reply(1, long));
    sounding(&phone, long);
    // The vendor's guess is that far more was heard, and more of that reply is on its way.
    vendors.replay([interruption(2), correction(1, long, &long[..1200]), audio(1, long, RATE)]);
    let cut = delivered(&phone, long, "cut");
    assert!(cut["text_complete"] == true && (4..900).contains(&text(&cut["heard_text"]).len()));
    vendors.await_message(UPDATE, "complete, but its delivery was cut");
    vendors.replay(reply(2, "Go on."));
    delivered(&phone, "Go on.", "heard");

    vendors.replay([audio(3, &long.replace("Step", "Part")[..800], RATE)]);
    sounding(&phone, "Part 1");
    vendors.replay([interruption(4)]);
    assert_eq!(delivered(&phone, "Part 1", "cut")["text_complete"], false);
    vendors.await_message(UPDATE, "only a fragment");
    phone.wait_for_the_users_turn();
    // Left to play, the fragment alone would last longer.
    assert!(phone.ear.take().voiced_seconds() < 45.0);

    vendors.replay(reply(4, &long.replace("Step", "Stage")));
    sounding(&phone, "Stage 1");
    phone.run(&["hush"]).ok();
    delivered(&phone, "Stage 1", "cut");
    vendors.await_message(UPDATE, "Stage 1");

    let speaking = [voice_activity(0.9), Step::Rest(Duration::from_millis(100))];
    vendors.replay([voice_activity(0.9), ping(5)]);
    vendors.replay(speaking.into_iter().cycle().take(1200));
    vendors.await_message("pong", "");
    assert_a_notice_waits_for_the_user(&phone);
    assert_eq!(column(turns(&phone.hang_up()), "delivery"), ["cut", "heard", "cut", "cut"]);
    assert_nothing_is_open(&phone);
}

#[test]
fn only_a_yes_to_the_question_that_vox_asked_launches_and_a_later_sentence_steers() {
    let phone = phone(&[Agent::Pi]);
    let vendors = &phone.vendors;
    allow_launches(&phone);
    phone.model.script(std::iter::repeat_with(quiet_reply).take(4));
    phone.dial();
    let launch = |id, task: &str| {
        run_tool(&phone, id, "launch_session", json!({ "task": task, "agent": "pi" }))
    };

    launch(1, &"Move the rows and check them all. ".repeat(14));
    sounding(&phone, "Move the rows");
    vendors.replay([user(2, "Yes.")]);
    delivered(&phone, "Move the rows", "cut");
    vendors.await_message(UPDATE, "nothing was started");

    launch(3, TASK);
    vendors.replay(reply(3, "Do you like cake?"));
    delivered(&phone, "cake", "dropped");
    delivered(&phone, TASK, "heard");
    phone.wait_for_the_users_turn();
    assert!(sessions(&phone).is_empty());
    vendors.replay([user(4, "Yes, please.")]);
    delivered(&phone, "I have started pi", "heard");
    wait::until("the task", || phone.model.was_told(TASK));

    assert!(text(&launch(4, TASK)["result"]).contains("Already done"));
    vendors.replay([user(5, "Tell it to leave the database alone.")]);
    run_tool(&phone, 5, "steer_session", json!({ "text": "Leave the database alone" }));
    delivered(&phone, "I would tell", "heard");
    phone.wait_for_the_users_turn();
    vendors.replay([user(6, "Yes.")]);
    wait::until("the steer", || phone.model.was_told("Leave the database alone"));
    assert_eq!(sessions(&phone).len(), 1);
    stop_all(&phone);
}

#[test]
fn the_formats_are_those_that_the_metadata_names_and_last_words_are_played_out() {
    let phone = phone(&[]);
    phone.vendors.name_format("pcm_8000");
    phone.dial();
    phone.vendors.call_audio();
    phone.ear.take();
    let words = "That is all from me.";
    phone.vendors.replay([response(1, words), audio(1, words, 8000), Step::Close(1000, "")]);
    let log = phone.ended_call();
    assert_eq!([&log["ending"], &log["turns"][0]["heard_text"]], ["goodbye", words]);
    // At the rate that Vox had asked for, it would be over in a third of the time.
    assert!(phone.ear.take().voiced_seconds() > 1.2);
    assert_nothing_is_open(&phone);
}

#[test]
fn a_dropped_socket_fails_the_reply_and_keeps_what_was_heard() {
    let phone = phone(&[]);
    let call = phone.in_repo(&["--json", "call", "start"]).start();
    phone.vendors.replay(reply(1, &long_answer()));
    phone.wait_until_listening_for("a call");
    sounding(&phone, "Step 1");
    phone.vendors.replay([Step::Drop]);
    let log = call.finish().exits(1).json();
    assert_broke(&phone, &log, "VENDOR_UNAVAILABLE", "connection broke");
    let reply = &log["turns"][0];
    assert!(reply["delivery"] == "failed" && reply["text_complete"] == true, "{reply}");
    assert!(text(&reply["heard_text"]).starts_with("Step") && reply["heard_text"] != reply["text"]);
}

#[test]
fn whatever_breaks_a_call_is_spoken_of_and_leaves_nothing_open() {
    let phone = phone(&[]);
    let vendors = &phone.vendors;
    assert_breaks(&phone, vec![oversized()], "VENDOR_UNAVAILABLE", "limit of 16");
    assert_breaks(&phone, vec![Step::Raw("{\"type\":".into())], "VENDOR_UNAVAILABLE", "malformed");

    phone.dial();
    assert_eq!(run_tool(&phone, 1, "delete_file", json!({}))["is_error"], true);
    delivered(&phone, "does not exist", "heard");
    assert_eq!(run_tool(&phone, 2, "write_note", json!({ "text": 5 }))["is_error"], true);
    delivered(&phone, "did not work", "heard");
    vendors.replay([tool_call(3, "write_note", json!([]))]);
    assert_broke(&phone, &phone.ended_call(), "UNKNOWN_TOOL", "kept asking");

    // The voice that would tell of it has no credit either.
    phone.configure("provider", "elevenlabs");
    vendors.plan([Mishap::QuotaSpent; 9]);
    let spent = Step::Close(1002, "This request exceeds your quota limit.");
    assert_breaks(&phone, vec![spent], "QUOTA_SPENT", "quota is spent");
    phone.configure("provider", "espeak");

    let elsewhere = Vendors::start();
    vendors.sign_for(&elsewhere);
    assert_breaks(&phone, Vec::new(), "VENDOR_UNAVAILABLE", "not its own");
    assert_eq!(elsewhere.connections(), 0);

    phone.run(&["config", "set", "ELEVENLABS_API_KEY", "quincewrongkey"]).ok();
    assert_breaks(&phone, Vec::new(), "BAD_KEY", "refused the key");
    phone.run(&["config", "unset", "ELEVENLABS_API_KEY"]).ok();
    phone.run(&["--json", "call", "start"]).exits(1).mentions("NO_KEY");
}

/// The ids of the tools and then the agents, after a call.
#[track_caller]
fn objects_after_a_call(phone: &Phone) -> Vec<String> {
    phone.dial();
    phone.hang_up();
    objects(&phone.vendors)
}

fn objects(vendors: &Vendors) -> Vec<String> {
    let (tools, agents) = (vendors.tools(), vendors.agents());
    column(&tools, "id").into_iter().chain(column(&agents, "agent_id")).map(Into::into).collect()
}

#[test]
fn the_agent_is_made_once_made_again_when_it_must_be_and_torn_down() {
    let phone = phone(&[]);
    let vendors = &phone.vendors;
    let nothing = json!({ "agents": 0, "tools": 0 });
    assert_eq!(phone.json(&["call", "teardown"]), nothing);
    let mut made = objects_after_a_call(&phone);
    assert_eq!(made.len(), 9 + 1);
    assert_eq!(objects_after_a_call(&phone), made);

    type Change<'a> = &'a dyn Fn(&[String]);
    let changes: [Change; 3] =
        [&|made| vendors.delete_object(&made[9]), &|made| vendors.delete_object(&made[2]), &|_| {
            phone.configure("call.voice", "zoë")
        }];
    for change in changes {
        change(&made);
        let before = std::mem::replace(&mut made, objects_after_a_call(&phone));
        assert!(made.len() == 10 && made.iter().all(|id| !before.contains(id)), "{made:?}");
    }
    assert_eq!(
        vendors.agents()[0]["conversation_config"]["tts"]["voice_id"],
        "voice000000000000121"
    );
    phone.configure("call.voice", "nobody");
    assert_breaks(&phone, Vec::new(), "UNKNOWN_VOICE", "voice");
    assert_eq!(objects(vendors), made);

    phone.configure("call.voice", "zoë");
    vendors.add_strangers();
    phone.dial();
    phone.run(&["--json", "call", "teardown"]).exits(1).mentions("CALL_IN_PROGRESS");
    phone.hang_up();
    phone.run(&["call", "teardown"]).ok().mentions("1 agent and 9 tools");
    assert_eq!(phone.json(&["call", "teardown"]), nothing);
    assert_eq!(objects(vendors), ["theirs"; 2]);

    fs_err::write(phone.vox_path("elevenlabs-agent.json"), "{\"version\": 2}").unwrap();
    phone.run(&["call", "teardown"]).exits(1).mentions("elevenlabs-agent.json");
}

#[test]
fn a_failed_set_up_leaves_nothing_and_a_crash_leaves_no_duplicates() {
    let mut phone = phone(&[]);
    phone.vendors.fail_making(8);
    assert_breaks(&phone, Vec::new(), "VENDOR_UNAVAILABLE", "not working");
    assert_eq!(objects(&phone.vendors), [""; 0]);

    phone.vendors.stall_making(6);
    let call = phone.in_repo(&["call", "start"]).start();
    wait::until("the sixth tool", || phone.vendors.tools().len() == 6);
    phone.daemons[0].signal(vox_rig::Signal::KILL);
    call.finish().exits(1);
    assert_eq!(objects_after_a_call(&phone).len(), 9 + 1);
}
