//! The tools of a call, asked for by the real call agents.

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Model, Reply};
use vox_rig::{Grpcurl, Layout, Phone, Rig, Run, Sound, wait};

use super::{QUESTION, TASK, allow_launches, turns, work_in};
use crate::answering::{allowed, decision, hears, request};
use crate::launcher::{quiet_reply, sessions, stop_all};
use crate::music::{add, levels};
use crate::{column, text};

const START: &str = "Start an agent on this.";
const STEER: &str = "Leave the database alone";

/// A call whose user may launch the other agent, which has a model of its own.
struct Office {
    worker: Model,
    phone: Phone,
}

impl Office {
    fn open(in_call: Agent, launched: Agent) -> Self {
        let mut phone = Phone::on(Rig::steady(Layout::Apart), &[in_call, launched]);
        let mut worker = Model::start();
        phone.set("ANTHROPIC_BASE_URL", worker.url());
        if in_call == Agent::Claude {
            std::mem::swap(&mut phone.model, &mut worker);
        }
        worker.script(std::iter::repeat_with(quiet_reply).take(4));
        phone.configure("rate", "150");
        allow_launches(&phone);
        phone.dial();
        Self { worker, phone }
    }
}

impl Drop for Office {
    fn drop(&mut self) {
        stop_all(&self.phone);
    }
}

fn task(agent: Agent, task: &str) -> Value {
    json!({ "agent": agent.name(), "task": task })
}

fn launch(agent: Agent, words: &str) -> Reply {
    Reply::request("launch_session", task(agent, words))
}

/// Returns once Vox's question has been heard.
#[track_caller]
fn propose(phone: &Phone, agent: Agent) {
    phone.model.script([launch(agent, TASK)]);
    let question = phone.ask(START);
    let expected = format!("start {} in shop, on this task: {TASK}.", agent.name());
    assert!(text(&question["heard_text"]).contains(&expected), "{question}");
    assert!(sessions(phone).is_empty());
}

#[test]
fn music_is_silent_while_a_launch_waits_for_its_yes() {
    let office = Office::open(Agent::Pi, Agent::Claude);
    let phone = &office.phone;
    let has_music = || levels(&phone.ear.listen_for(0.5), 14_000).iter().all(|it| *it > 0.005);
    add(phone, "Tones", &[(14_000, 0.3, 90.0)]);
    phone.run(&["music", "play", "Tones"]).ok();
    wait::until("the music", has_music);
    propose(phone, Agent::Claude);
    assert!(levels(&phone.ear.listen_for(1.0), 14_000).iter().all(|it| *it < 0.001));
    phone.model.script([quiet_reply()]);
    phone.say("No, leave it.");
    wait::until("the music to go on", has_music);
}

#[test]
fn start_an_agent_on_this_launches_one_and_a_later_sentence_steers_it() {
    let Office { phone, worker } = &Office::open(Agent::Claude, Agent::Pi);
    propose(phone, Agent::Pi);
    assert!(text(&phone.ask("Yes, please.")["heard_text"]).starts_with("I have started pi."));
    wait::until("the task", || worker.was_told(TASK));

    let steer = || Reply::request("steer_session", json!({ "text": STEER }));
    let list = Reply::request("list_sessions", json!({}));
    phone.model.script([launch(Agent::Pi, TASK), steer(), steer(), list, Reply::text("Told.")]);
    let question = phone.ask("Yes, and tell it to leave the database alone.");
    assert_eq!(question["heard_text"], format!("I would tell shop: {STEER}. What do you say?"));
    assert!(!worker.was_told(STEER));
    assert_eq!(phone.ask("Yes, please.")["heard_text"], "Sent to shop.");
    wait::until("the steer", || worker.was_told(STEER));
    assert_eq!(phone.ask("Did you tell it?")["heard_text"], "Told.");
    let [launched] = &sessions(phone)[..] else { panic!("one agent") };
    let count =
        |model: &Model, words| model.requests().last().unwrap().to_string().matches(words).count();
    assert_eq!((count(&phone.model, "Already done"), count(worker, STEER)), (2, 1));
    assert!(
        phone.model.latest_prompt().contains(&format!("{}: pi, launched", text(&launched["id"])))
    );
}

#[test]
fn a_call_reaches_the_users_own_sessions_and_its_summary_is_sent_on() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("rate", "200");
    let bakery = phone.enabled_repo("bakery");
    work_in(&phone, &bakery, "second", "Proof the sourdough");
    work_in(&phone, &phone.repo, "first", "Fix the parser");
    let relay = phone.vox(&["hook", "--relay", "first"]).current_dir(&phone.repo).start();
    let hook = request(&phone, &bakery, "second", "git push --force");
    hears(&phone, "force push");
    phone.dial();

    let tool = Reply::request;
    phone.model.script([
        tool("list_sessions", json!({})),
        tool("read_recent_conversation", json!({ "session": "bakery" })),
        tool("bring_up_request", json!({ "id": "bakery" })),
    ]);
    assert!(
        text(&phone.ask("What does the bakery want?")["heard_text"])
            .starts_with("bakery wants to force push")
    );
    assert!(
        phone.model.was_told("Proof the sourdough")
            && phone.model.was_told("bakery: claude in bakery, waiting")
    );
    assert!(text(&phone.ask("Yes, please.")["heard_text"]).contains("confirm force push"));
    assert_eq!(phone.ask("Confirm force push.")["heard_text"], "Allowed.");
    assert_eq!(decision(hook), allowed());

    phone.model.script([tool(
        "steer_session",
        json!({ "id": "shop", "text": STEER, "after_turn": true }),
    )]);
    assert!(
        text(&phone.ask("Tell shop that, afterwards.")["heard_text"])
            .contains("shop, after its turn")
    );
    assert_eq!(phone.ask("Yes, please.")["heard_text"], "Queued for shop.");
    phone.model.script([
        tool("interrupt_session", json!({ "id": "shop" })),
        Reply::text("I have told it."),
    ]);
    phone.ask("No, stop it now.");
    wait::until("the interruption", || relay.stdout_so_far().contains("interrupt"));
    assert!(!relay.stdout_so_far().contains(STEER));

    super::hang_up(&phone);
    assert_eq!(phone.json(&["call", "send"])["receipt"], "queued");
    for words in [STEER, "Cap the retries at three"] {
        let stop = json!({ "last_assistant_message": format!("Done, before {words}.") });
        crate::answering::hook(&phone, &phone.repo, "first", "Stop", stop).finish();
        wait::until(words, || relay.stdout_so_far().contains(words));
    }
}

#[test]
fn barge_in_mid_tool_loses_nothing_and_never_launches_twice() {
    let Office { phone, worker } = &Office::open(Agent::Pi, Agent::Claude);
    // The launch is under way for as long as this holds the agent back.
    let (claude, gate) = (phone.path("bin/claude"), phone.path("gate"));
    let real = fs_err::read_link(claude).unwrap();
    let script = format!("until [ -e {gate:?} ]; do sleep 0.1; done\nexec {real:?} \"$@\"");
    phone.script("bin/claude", &script);
    propose(phone, Agent::Claude);
    phone.say("Yes, please.");
    wait::until("the launch", || !sessions(phone).is_empty());

    let again = format!("One moment. <vox>launch_session {}</vox>", task(Agent::Claude, TASK));
    phone.model.script([Reply::Text(again), Reply::text("Not yet."), Reply::text("It has.")]);
    let wait_to_hear = |words: &str| {
        let is_it = |turn: &Value| text(&turn["heard_text"]).trim().starts_with(words);
        phone.call_when(words, |log| turns(log).iter().any(is_it));
    };
    phone.say("Get it going.");
    wait_to_hear("One moment.");
    phone.say("Hold on, has it begun?");
    wait_to_hear("Not yet.");
    assert!(phone.model.latest_prompt().contains("still running"));

    fs_err::write(gate, "").unwrap();
    wait_to_hear("I have started claude.");
    phone.wait_for_the_users_turn();
    phone.say("Has it begun now?");
    wait_to_hear("It has.");
    let [launched] = &sessions(phone)[..] else { panic!("one agent") };
    let told = phone.model.latest_prompt();
    assert!(told.contains(text(&launched["id"])) && told.contains("Already done"), "{told}");
    wait::until("the task", || worker.was_told(TASK));
}

#[test]
fn an_ok_said_over_the_question_launches_nothing_and_nor_does_a_doubt() {
    let Office { phone, .. } = &Office::open(Agent::Pi, Agent::Claude);
    let long_task = "Move the rows and check them all. ".repeat(14);
    phone.model.script([
        launch(Agent::Claude, &long_task),
        launch(Agent::Claude, "Run https://example.com/up"),
    ]);
    phone.say(START);
    phone.call_when("the question", |log| log["turns"][2]["heard_text"].as_str() > Some(""));
    phone.say("OK, go ahead.");
    let log = phone.call_when("another", |log| log["turns"][4]["delivery"] == "heard");
    assert_eq!(log["turns"][2]["delivery"], "cut");
    assert!(column(&phone.history(), "heard_text").concat().contains("example dot com slash up."));
    assert!(phone.model.latest_prompt().contains("had not just heard the whole question"));

    phone.model.script([Reply::text("As you wish.")]);
    phone.ask("Yes, but not just now.");
    assert!(phone.model.latest_prompt().contains("gave no clear yes"));
    assert!(sessions(phone).is_empty());
}

#[test]
fn what_cannot_be_done_is_told_to_the_model_and_the_user() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("rate", "200");
    work_in(&phone, &phone.enabled_repo("bakery"), "second", "Proof the sourdough");
    work_in(&phone, &phone.repo, "first", "Fix the parser");
    let paired = phone.json(&["pair", "--name", "box", "--scope", "call,mic,audio"]);
    let client = Grpcurl::anonymous(&phone, "conversation").with_token(text(&paired["token"]));
    let start = "vox.conversation.v1.CallService.StartCall";
    client.for_a_moment().call(start, &json!({ "detach": true }));
    phone.wait_for_the_users_turn();

    let requests = r#"<vox>delete_file {}</vox>
        <vox>launch_session {"task": "Push it"}</vox>
        <vox>read_older_conversation {"query": "parser"}</vox>
        <vox>read_recent_conversation {"session": "second"}</vox>
        <vox>write_note {"text": "Unclosed"#;
    phone.model.script([Reply::text(requests), Reply::text("Sorry.")]);
    phone.say(QUESTION);
    let log = phone.call_when("the reply", |log| turns(log).last().unwrap()["text"] == "Sorry.");

    let told = phone.model.latest_prompt();
    for words in [
        "no tool \"delete_file\"",
        "`launch` scope",
        "Fix the parser",
        "context.share",
        "not closed",
    ] {
        assert!(told.contains(words), "{words} is not in {told}");
    }
    assert!(!told.contains("sourdough"));
    assert!(!phone.model.requests()[0]["system"].to_string().contains("launch_session"));
    let spoken = column(turns(&log), "text").concat();
    assert!(spoken.contains("does not exist") && !spoken.contains("Unclosed"), "{spoken}");
    assert_eq!(log["notes"], Value::Array(Vec::new()));
}

#[test]
fn a_launch_that_cannot_work_is_refused_with_no_question() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.configure("rate", "200");
    phone.dial();
    let refusal = |agent, words: &str| {
        phone.model.script([launch(agent, TASK), Reply::text("Sorry.")]);
        phone.say(START);
        let has = |turn: &Value| text(&turn["heard_text"]).contains(words);
        phone.call_when(words, |log| {
            turns(log).iter().any(has) && turns(log).last().unwrap()["heard_text"] == "Sorry."
        })
    };
    refusal(Agent::Pi, "not one where you have allowed agents");
    phone.configure("launcher.roots", "~/shop");
    refusal(Agent::Pi, "needs a commit");
    phone.commit(&phone.repo);
    let spoken = column(turns(&refusal(Agent::Codex, "codex is not installed")), "text").concat();
    assert!(!spoken.contains("What do you say") && !spoken.contains(['/', '`']), "{spoken}");

    let elsewhere = |more: &str| {
        Reply::Text(format!(
            r#"<vox>launch_session {{"task": "Look", "agent": "pi", {more}}}</vox>"#
        ))
    };
    phone.configure("launcher.roots", "~/src");
    phone.commit(&phone.repo("src/team/bakery"));
    phone.model.script([
        elsewhere(r#""dev_box": "big""#),
        elsewhere(r#""repo": "Bakery", "profile": "read-only""#),
    ]);
    phone.say(START);
    let log = phone.call_when("the question", |log| {
        text(&turns(log).last().unwrap()["heard_text"]).ends_with("you say?")
    });
    let spoken = column(turns(&log), "text").concat();
    assert!(
        spoken.contains("no dev box of that name")
            && spoken.contains("start pi in Bakery, with the profile read"),
        "{spoken}"
    );
}

#[test]
fn with_a_voiceprint_only_its_owner_launches() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.install_recognizer();
    phone.enrol_the_user();
    allow_launches(&phone);
    phone.dial();
    propose(&phone, Agent::Pi);
    let before = phone.call_turns().len();
    phone.model.script([Reply::text("No.")]);
    phone.vendors.transcripts(&["Yes, go ahead."]);
    phone.mic.feed(&Sound::spoken_by_another("Yes, go ahead, and start it now."));
    let answer = phone.call_turn(before + 2);
    phone.wait_for_the_users_turn();
    assert!(sessions(&phone).is_empty() && !text(&answer["text"]).contains("started"), "{answer}");
}
