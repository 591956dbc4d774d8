//! From the payloads that hosts really send.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::{Layout, Rig, Run, claude, wait};

use super::{dies_in_mid_turn, waiting};
use crate::answering::{allowed, decision, hears, hook, request};
use crate::{column, text};

fn shop() -> (Rig, PathBuf) {
    let rig = Rig::steady(Layout::Together);
    rig.configure("rate", "200");
    let repo = rig.enabled_repo("shop");
    (rig, repo)
}

#[test]
fn a_request_outlives_a_restart_and_takes_only_the_first_answer() {
    let (mut rig, repo) = shop();
    let hook = request(&rig, &repo, "a", "git push --force");
    let id = waiting(&rig, "permission", "git push --force")["id"].take();
    assert_eq!(rig.run(&["status", "--line"]).ok().stdout, "1 waiting: shop\n");

    rig.restart_daemons();
    rig.run(&["approve", text(&id)]).ok().mentions("git push --force");
    assert_eq!(decision(hook), allowed());
    assert_eq!(rig.run(&["status", "--line"]).ok().stdout.trim(), "");

    let next = request(&rig, &repo, "a", "rm -r src");
    waiting(&rig, "permission", "rm -r src");
    rig.run(&["approve", text(&id)]).exits(1).mentions("no longer waits");
    rig.run(&["deny", "sh", "Keep it"]).ok();
    let denied = decision(next);
    assert_eq!(denied["behavior"], "deny");
    assert!(text(&denied["message"]).ends_with("Keep it"), "{denied}");
    rig.run(&["approve", "shop"]).exits(1);
}

#[test]
fn sessions_of_one_repo_have_names_of_their_own_and_needs_come_first() {
    let (rig, repo) = shop();
    let says = |session, name, changes| rig.hook(&claude::event(name, &repo, session, changes));
    says("a", "UserPromptSubmit", json!({ "prompt": "Fix the login page" }));
    says("b", "UserPromptSubmit", json!({ "prompt": "Please add coupons" }));
    says("a", "Stop", json!({ "last_assistant_message": "The page loads." }));
    let hook = request(&rig, &repo, "b", "make");
    hears(&rig, "shop coupons wants to run");
    let requests = rig.json(&["inbox"])["requests"].take();
    let requests = requests.as_array().unwrap();
    assert_eq!(column(requests, "name"), ["shop coupons", "shop"]);
    assert_eq!(column(requests, "kind"), ["permission", "done"]);

    assert_ne!(rig.run(&["approve", "sh"]).mentions("Give more of the name").code, Some(0));
    rig.run(&["rename", "shop coupons", "discounts"]).ok();
    rig.run(&["approve", "disc"]).ok();
    assert_eq!(decision(hook), allowed());
    rig.run(&["reply", "shop", "Go on"]).exits(1).mentions("vox jump");
    rig.run(&["jump", "shop"]).exits(1).mentions("cannot tell which pane");
}

#[test]
fn a_screen_gets_the_exact_text_with_control_characters_shown_and_a_long_one_cut() {
    let (rig, repo) = shop();
    let _hook = request(&rig, &repo, "a", "ls \u{1b}[2K\r\u{202e}rm -r src");
    waiting(&rig, "permission", "rm -r src");
    rig.run(&["inbox"]).ok().mentions("ls <U+001B>[2K<U+000D><U+202E>rm -r src");

    let lines: String = (1..=400).map(|number| format!("line number {number}\n")).collect();
    let input =
        json!({ "file_path": repo.join("a.txt"), "old_string": "old", "new_string": lines });
    let edit = json!({ "tool_name": "Edit", "tool_input": input });
    let _edit = hook(&rig, &repo, "b", "PermissionRequest.Bash", edit);
    let id = waiting(&rig, "permission", "a.txt")["id"].take();
    let listed = rig.run(&["inbox"]).ok().mentions("-old").mentions("[cut: `vox inbox");
    assert!(!listed.stdout.contains("line number 400"));
    rig.run(&["inbox", text(&id)]).ok().mentions("+line number 400");
}

#[test]
fn a_command_is_not_approved_if_what_is_hidden_as_a_secret_could_run() {
    let (rig, repo) = shop();
    let header = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");
    let hiding = request(&rig, &repo, "a", &format!("grep -rl -e '{header}' . | xargs rm"));
    assert_eq!(waiting(&rig, "permission", "grep")["answers"], json!(["deny", "jump"]));
    rig.run(&["approve", "shop"]).exits(1);
    rig.run(&["deny", "shop"]).ok();
    assert_eq!(decision(hiding)["behavior"], "deny");

    let plain = request(&rig, &repo, "a", "deploy --password=hunter2abc");
    assert!(!waiting(&rig, "permission", "deploy").to_string().contains("hunter2abc"));
    rig.run(&["approve", "shop"]).ok();
    assert_eq!(decision(plain), allowed());
}

#[test]
fn the_end_of_one_call_of_a_tool_does_not_close_the_request_for_another() {
    let (rig, repo) = shop();
    let call =
        |title| json!({ "tool_name": "mcp__tracker__add", "tool_input": { "title": title } });
    let second = hook(&rig, &repo, "a", "PermissionRequest.mcp", call("second"));
    waiting(&rig, "permission", "second");
    rig.hook(&claude::event("PostToolUse.mcp", &repo, "a", call("first")));
    rig.run(&["approve", "shop"]).ok();
    assert_eq!(decision(second), allowed());
}

#[test]
fn a_watch_shows_each_change() {
    let (rig, repo) = shop();
    let watch = rig.vox(&["--json", "inbox", "--watch"]).start();
    let counts = || -> Vec<usize> {
        let printed = watch.stdout_so_far();
        let lists = serde_json::Deserializer::from_str(&printed).into_iter::<Value>().flatten();
        lists.map(|list| list["requests"].as_array().unwrap().len()).collect()
    };
    wait::until("an empty list", || counts() == [0]);
    let hook = hook(&rig, &repo, "a", "PermissionRequest.AskUserQuestion", json!({}));
    wait::until("the choice", || counts().last() == Some(&1));
    rig.run(&["reply", "shop", "2"]).ok();
    assert_eq!(decision(hook)["updatedInput"]["answers"], json!({ "Which database?": "SQLite" }));
    wait::until("its withdrawal", || counts().last() == Some(&0));
}

#[test]
fn an_agent_can_deny_but_can_neither_approve_nor_prompt() {
    let (rig, repo) = shop();
    // This test stands in for the host, so every command below runs under it.
    let mut hook = rig.vox(&["hook"]).env("CLAUDE_PID", std::process::id().to_string()).start();
    let payload = claude::event("PermissionRequest.Bash", &repo, "a", json!({}));
    hook.stdin().write_all(payload.to_string().as_bytes()).unwrap();
    waiting(&rig, "permission", "touch");
    for command in [&["approve", "shop"][..], &["reply", "shop", "Yes"], &["next"]] {
        rig.run(command).exits(1).mentions("only the user may answer");
    }
    rig.run(&["deny", "shop"]).ok();
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn an_agent_that_dies_in_mid_turn_is_a_failure() {
    let (rig, repo) = shop();
    dies_in_mid_turn(&rig, &repo);
    wait::until("the failure", || rig.json(&["inbox"])["requests"][0]["kind"] == "failure");
    hears(&rig, "shop");
}
