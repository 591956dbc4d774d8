//! What has not been heard is said later.

use serde_json::{Value, json};
use vox_rig::{Rig, Run, claude, wait};

use super::{QUESTION, occupy_the_speaker, prompt, shop, stop};
use crate::{OTHER, SHORT, column, text};

/// Waits until `count` utterances have been heard whole, and gives their words.
#[track_caller]
fn heard(rig: &Rig, count: usize) -> Vec<String> {
    let is_heard = |entry: &Value| entry["delivery"] == "heard";
    wait::until("speech to be heard", || {
        rig.history().into_iter().filter(is_heard).count() >= count
    });
    let history = rig.ended_history(count).into_iter().filter(is_heard);
    history.map(|entry| text(&entry["heard_text"]).into()).collect()
}

#[test]
fn a_restart_repeats_the_question_that_it_cut_and_says_those_that_waited() {
    let rig = shop();
    stop(&rig, "heard", "May I begin?");
    rig.ended_history(1);
    rig.ear.take();
    let long =
        "Shall I move the orders, the invoices, the customers and the stock to the new database?";
    stop(&rig, "sounding", long);
    stop(&rig, "waiting", QUESTION);
    stop(&rig, "answered", "May I delete it?");
    prompt(&rig, "answered", "no");
    rig.ear.wait_for(0.2);
    rig.run(&["daemon", "stop"]).ok();
    rig.run(&["daemon", "start"]).ok();
    assert_eq!(
        heard(&rig, 3),
        [("shop", "May I begin?"), ("shop two", long), ("shop three", QUESTION)]
            .map(|(name, it)| format!("{name} asks: {it}"))
    );
}

#[test]
fn notices_that_met_no_speaker_are_said_when_there_is_one() {
    let mut rig = shop();
    rig.server.kill();
    stop(&rig, "done", SHORT);
    stop(&rig, "answered", "May I delete it?");
    stop(&rig, "asking", QUESTION);
    assert_eq!(column(&rig.ended_history(3), "reason"), ["NO_SPEAKER"; 3]);
    prompt(&rig, "answered", "no");
    rig.restart_server();
    let mut words = heard(&rig, 2);
    words.sort();
    assert_eq!(words, [format!("shop three asks: {QUESTION}"), format!("shop: {SHORT}")]);
    assert!(rig.ear.take().voiced_seconds() > 1.0);
    assert_eq!(rig.json(&["status"])["problems"], json!([]));
}

#[test]
fn a_question_that_the_user_hushed_is_not_said_again() {
    let mut rig = shop();
    let _talker = occupy_the_speaker(&rig);
    stop(&rig, "hushed", QUESTION);
    wait::until("the question to be queued", || rig.history().len() == 2);
    rig.run(&["hush"]).ok();
    let saved = rig.vox_path("run/sessions.json");
    wait::until("the hush to be saved", || {
        fs_err::read_to_string(&saved)
            .is_ok_and(|it| it.contains(QUESTION) && it.contains(r#""unheard":null"#))
    });
    rig.restart_daemons();
    stop(&rig, "other", SHORT);
    assert_eq!(heard(&rig, 1), [format!("shop two: {SHORT}")]);
}

#[test]
fn a_turn_that_starts_the_daemon_is_told_though_its_agent_cannot_be_asked_for_a_summary() {
    let mut rig = shop();
    rig.configure("summary", "agent");
    rig.daemons.clear();
    assert_eq!(stop(&rig, "one", SHORT), Value::Null);
    assert_eq!(heard(&rig, 1), [format!("shop: {SHORT}")]);
}

#[test]
fn a_snooze_holds_an_agents_own_speech_and_not_a_persons() {
    let rig = shop();
    rig.run(&["snooze", "1h"]).ok();
    for (variable, folder) in
        [("CLAUDE_CODE_SESSION_ID", rig.path("shop")), ("CODEX_THREAD_ID", rig.repo("off"))]
    {
        let mut say = rig.vox(&["--json", "say", OTHER]);
        let said = say.env(variable, variable).current_dir(folder).run().ok().json();
        assert_eq!([&said["delivery"], &said["reason"]], ["queued", "HELD"]);
    }
    rig.assert_silent();
    rig.assert_speaks(SHORT);
    rig.run(&["snooze", "off"]).ok();
    assert_eq!(heard(&rig, 2)[1], format!("While it was quiet. shop: {OTHER} off: {OTHER}"));
}

#[test]
fn a_scripts_quick_run_is_silent_but_its_question_outlasts_it() {
    let rig = shop();
    rig.run(&["snooze", "1h"]).ok();
    for (session, reply) in [("quick", "fix: tidy module 0"), ("asking", QUESTION)] {
        for (name, changes) in [
            ("SessionStart.startup", json!({})),
            ("UserPromptSubmit", json!({})),
            ("Stop", json!({ "last_assistant_message": reply })),
            ("SessionEnd.other", json!({})),
        ] {
            let payload = claude::event(name, &rig.path("shop"), session, changes).to_string();
            rig.vox(&["hook"]).env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").feed(payload).ok();
        }
    }
    rig.wait_for_events();
    assert_eq!(rig.json(&["status"])["sessions"], json!([]));
    rig.run(&["snooze", "off"]).ok();
    assert_eq!(heard(&rig, 1), [format!("While it was quiet. shop asks: {QUESTION}")]);
}

fn say_as_agent(rig: &Rig, words: &[&str]) -> vox_rig::Finished {
    let mut vox = rig.vox(words);
    vox.current_dir(rig.path("shop")).env("CLAUDE_CODE_SESSION_ID", "own").run()
}

#[test]
fn a_question_in_the_agents_own_words_is_asked_again_only_if_it_was_not_heard() {
    let mut rig = shop();
    say_as_agent(&rig, &["say", "--no-wait", "May I begin?"]).ok();
    stop(&rig, "own", "May I begin?");
    assert_eq!(heard(&rig, 1), ["May I begin?"]);

    prompt(&rig, "own", "Go on");
    let _talker = occupy_the_speaker(&rig);
    say_as_agent(&rig, &["say", "--no-wait", "Shall I deploy?"]).ok();
    stop(&rig, "own", "Shall I deploy?");
    rig.restart_daemons();
    assert_eq!(heard(&rig, 2), ["May I begin?", "shop asks: Shall I deploy?"]);
}

#[test]
fn held_speech_outlasts_its_session_and_an_account_that_is_hushed_is_over() {
    let rig = shop();
    rig.run(&["snooze", "5m"]).ok();
    say_as_agent(&rig, &["say", "The backup is ruined."]).ok();
    say_as_agent(&rig, &["again"]).exits(1).mentions("held");
    rig.hook(&claude::event("SessionEnd.other", &rig.path("shop"), "own", json!({})));
    rig.run(&["snooze", "off"]).ok();
    assert!(heard(&rig, 1)[0].contains("The backup is ruined."));

    rig.run(&["snooze", "5m"]).ok();
    stop(&rig, "asking", QUESTION);
    let _talker = occupy_the_speaker(&rig);
    rig.run(&["snooze", "off"]).ok();
    wait::until("the account", || rig.history().len() == 3);
    rig.run(&["hush"]).ok();
    // A retry would come while this is said.
    rig.run(&["say", &[SHORT; 8].join(" ")]).ok();
    assert_eq!(rig.history().len(), 4);
}
