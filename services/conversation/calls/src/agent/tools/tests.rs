use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;
use vox_runtime::{Home, Reason};

use super::*;

/// No launcher runs in its home.
async fn call(files: &[(&str, &str)]) -> (TempDir, Tools) {
    let scratch = tempfile::tempdir().unwrap();
    fs_err::create_dir(scratch.path().join("shop")).unwrap();
    for (name, text) in files {
        fs_err::write(scratch.path().join("shop").join(name), text).unwrap();
    }
    let context = Context::new(Home::at(scratch.path().join("vox")));
    let setup = Setup {
        store: vox_context::Store::open(&context),
        context,
        redactor: Redactor::new([]),
        caller: Caller::owner(),
        is_the_users: true,
        variables: [("HOME".into(), scratch.path().display().to_string())].into(),
    };
    let subject = Subject { session: String::new(), folder: Some(scratch.path().join("shop")) };
    (scratch, Tools::open(setup, subject).await)
}

/// As if the launcher had found nothing against it.
fn propose_task(tools: &Tools, task: &str) -> Option<Question> {
    let mut state = tools.state();
    let arguments = json!({ "task": task, "agent": "Claude Code" });
    let Ok(Checked::Launch(launch)) = state.check(LAUNCH, arguments) else { return None };
    let Kind::NeedsConfirmation(question) = state.propose(LAUNCH, Proposal::Launch(launch)).kind
    else {
        return None;
    };
    Some(question)
}

fn propose(tools: &Tools) -> Question {
    propose_task(tools, "Fix it").unwrap()
}

#[tokio::test]
async fn nobody_is_asked_about_a_launch_that_the_launcher_has_not_passed() {
    let (_scratch, tools) = call(&[]).await;
    let outcome = tools.run(LAUNCH, json!({ "task": "Fix it", "agent": "pi" })).await;
    assert_eq!(outcome.notice().unwrap(), "I cannot start it. The launcher is not answering.");
    assert!(!tools.awaits_answer());
}

#[tokio::test]
async fn a_tool_whose_waiter_is_dropped_ends_and_is_not_done_again() {
    let (_scratch, tools) = call(&[]).await;
    let mut outcomes = tools.outcomes();
    drop(tools.run("write_note", json!({ "text": "Use  backoff." })));
    assert_eq!(outcomes.recv().await.unwrap().kind, Kind::Noted("Use backoff.".into()));

    let again = tools.run("write_note", json!({ "text": "Use backoff. " })).await;
    assert_eq!(again.kind, Kind::Answered);
    assert_eq!(tools.notes(), ["Use backoff."]);
    assert!(outcomes.is_empty());
}

#[tokio::test]
async fn a_value_from_a_secret_file_is_in_no_result_or_note() {
    let files = [(".env", "FRUIT=cloudberry"), ("a.py", "fruit = 'cloudberry'")];
    let (_scratch, tools) = call(&files).await;
    let found = tools.run("search_code", json!({ "query": "fruit" })).await;
    assert_eq!(found.text, "a.py:1: fruit = 'a secret'");
    let guess = tools.run("search_code", json!({ "query": "cloudb" })).await;
    assert_eq!(guess.text, "Nothing was found.");
    tools.run("write_note", json!({ "text": "It is cloudberry." })).await;
    assert_eq!(tools.notes(), ["It is a secret."]);
}

#[tokio::test]
async fn the_launcher_is_reached_only_on_a_yes_and_its_failure_is_told() {
    let (_scratch, tools) = call(&[]).await;
    let outcomes = tools.outcomes();
    assert!(propose(&tools).words.contains("claude in shop"));
    assert!(tools.user_said("OK.").is_none());
    assert!(tools.state().take_news().contains("Nothing was done"));
    assert!(outcomes.is_empty());

    tools.question_heard(propose(&tools).id, Instant::now());
    let outcome = tools.user_said("Yes.").unwrap().await;
    assert!(matches!(&outcome.kind, Kind::Failed(it) if it.reason() == Reason::ServiceUnavailable));
    assert!(outcome.notice().unwrap().contains("launcher"));
    assert!(tools.state().take_news().contains("Failed"));
    assert_eq!(tools.state().take_news(), "");
}

#[tokio::test]
async fn a_task_holds_nothing_that_its_question_leaves_out() {
    let (_scratch, tools) = call(&[]).await;
    assert_eq!(propose_task(&tools, "Print 3 x 4"), None, "speech has \"times\" for the x");
    assert_eq!(propose_task(&tools, "Fix it\u{e0072}\u{e006d}"), Some(propose(&tools)));
}

#[tokio::test]
async fn a_yes_long_after_the_question_ended_launches_nothing() {
    let (_scratch, tools) = call(&[]).await;
    tools.question_heard(propose(&tools).id, Instant::now() - Duration::from_secs(46));
    assert!(tools.user_said("Yes.").is_none());
}

#[tokio::test]
async fn a_transfer_leaves_the_old_repo_and_its_question_behind() {
    let (_scratch, tools) = call(&[("old.txt", "")]).await;
    assert_eq!(tools.run("search_code", json!({})).await.text, "old.txt");
    tools.question_heard(propose(&tools).id, Instant::now());

    let other = tempfile::tempdir().unwrap();
    fs_err::write(other.path().join("new.txt"), "").unwrap();
    tools.transfer(Subject { session: "other".into(), folder: Some(other.path().into()) }).await;
    assert_eq!(tools.run("search_code", json!({})).await.text, "new.txt");
    assert!(tools.user_said("Yes.").is_none());
    assert!(tools.state().take_news().contains("has moved"));
}

#[test]
fn a_long_result_is_cut_and_says_so() {
    let outcome = Outcome::new("a", &"é ".repeat(20_000), Kind::Answered, &Redactor::new([]));
    assert!(outcome.text.len() < 13_000 && outcome.text.ends_with("Ask for less.)"));
}
