//! The phone, through a real ntfy server, and `alert.command`.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::{Home, Ntfy, Run, wait};

use super::{Desk, is_seen};
use crate::answering::{allowed, decision, hears, hook, request};
use crate::inbox::waiting;
use crate::text;

/// With no speakers, as the phone needs none.
fn shop() -> (Home, PathBuf) {
    let home = Home::without_speaker();
    home.configure("phone.when", "always");
    let repo = home.enabled_repo("shop");
    (home, repo)
}

fn labels(push: &Value) -> Vec<&str> {
    push["actions"].as_array().into_iter().flatten().map(|it| text(&it["label"])).collect()
}

#[track_caller]
fn has_problem(home: &Home, words: &str, is_there: bool) {
    wait::until(words, || {
        home.json(&["status"])["problems"].to_string().contains(words) == is_there
    });
}

#[test]
fn only_a_name_goes_out_only_when_away_and_the_return_brings_what_waits() {
    let (desk, ntfy) = (Desk::new(), Ntfy::start());
    desk.rig.run(&["phone", "test"]).exits(1).mentions("vox phone pair");
    let told = desk.rig.run(&["phone", "pair", "--server", &ntfy.url()]).ok();
    let told = told
        .mentions("█")
        .mentions("the kind of need, and nothing more")
        .mentions("Whoever runs 127.0.0.1");
    let topic = told.stdout.split_whitespace().find(|it| it.starts_with("http")).unwrap();
    let phone = ntfy.subscribe(topic);
    desk.rig.configure("presence.wait_seconds", "1");
    let _hook = desk.request("a", "make docs");
    hears(&desk.rig, "make docs");
    desk.rig.run(&["phone", "test"]).ok();
    phone.push("This is a test");
    assert_eq!(phone.events().iter().filter(|it| it["event"] == "message").count(), 1);

    desk.rig.configure("presence.idle_seconds", "1");
    is_seen(&desk.rig, "away");
    let push = phone.push("shop needs permission");
    assert!(labels(&push).is_empty() && !push.to_string().contains("make"), "{push}");
    desk.finishes("b", "The page loads.");
    hears(&desk.rig, "The page loads.");

    desk.rig.configure("presence.idle_seconds", "300");
    hears(&desk.rig, "While you were away. shop wants to run make docs.");
    desk.rig.run(&["deny", "shop"]).ok();
    phone.wait_until_cleared(&push);
    assert!(!desk.rig.log().contains(topic.rsplit('/').next().unwrap()));
}

#[test]
fn a_button_answers_its_own_request_once_even_after_a_restart() {
    let ((home, repo), ntfy) = (shop(), Ntfy::start());
    let phone = ntfy.subscribe(&ntfy.pair(&home, &["--answers"]));
    let command = r"make docs NOTE='a\nb'";
    let first = request(&home, &repo, "a", command);
    let push = phone.push("make docs");
    assert_eq!((text(&push["message"]), labels(&push)), (command, vec!["Approve", "Deny"]));
    assert!(!push.to_string().contains(&home.token()));
    // The phone has a push before Vox knows so, and until then a restart sends it again.
    wait::until("its record", || {
        let saved = fs_err::read(home.vox_path("run/pushes.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&saved).is_ok_and(|it| it["requests"][0].is_string())
    });
    home.run(&["daemon", "restart"]).ok();
    ntfy.press(&push, "Approve");
    assert_eq!(decision(first), allowed());
    phone.wait_until_cleared(&push);

    let second = request(&home, &repo, "a", "rm -rf src --password=hunter2abc");
    let dangerous = phone.push("rm -rf src");
    assert!(
        labels(&dangerous) == ["Deny"] && !dangerous.to_string().contains("hunter2abc"),
        "{dangerous}"
    );
    let (url, value) = (text(&push["actions"][0]["url"]), text(&push["actions"][0]["body"]));
    let forged = value.replace(text(&push["sequence_id"]), text(&dangerous["sequence_id"]));
    for message in [value, value, &forged, "Approve"] {
        ntfy.post(url, message);
    }
    // They are taken in order, so those have done nothing.
    ntfy.press(&dangerous, "Deny");
    assert_eq!(decision(second)["behavior"], "deny");

    let choice = hook(&home, &repo, "a", "PermissionRequest.AskUserQuestion", json!({}));
    ntfy.press(&phone.push("Which database?"), "SQLite");
    assert_eq!(decision(choice)["updatedInput"]["answers"], json!({ "Which database?": "SQLite" }));
    assert_eq!(phone.events().iter().filter(|it| it["event"] == "message").count(), 3);

    home.run(&["phone", "unpair"]).ok();
    assert!(!home.vox_path("phone.json").exists());
}

#[test]
fn a_lost_server_shows_in_status_and_loses_neither_a_push_nor_a_press() {
    let ((home, repo), mut ntfy) = (shop(), Ntfy::start());
    let topic = ntfy.pair(&home, &["--answers"]);
    ntfy.stop();
    let hook = request(&home, &repo, "a", "make docs");
    has_problem(&home, "cannot be reached", true);
    ntfy.restart();
    let push = ntfy.subscribe(&topic).push("make docs");
    has_problem(&home, "ntfy", false);

    ntfy.restart();
    ntfy.press(&push, "Approve");
    assert_eq!(decision(hook), allowed());
}

#[test]
fn a_server_at_its_limit_is_told_of_and_tried_again() {
    let limits =
        [("NTFY_VISITOR_REQUEST_LIMIT_BURST", "3"), ("NTFY_VISITOR_REQUEST_LIMIT_REPLENISH", "6s")];
    let ((home, repo), ntfy) = (shop(), Ntfy::with(&limits));
    let phone = ntfy.subscribe(&ntfy.pair(&home, &[]));
    wait::until("the limit", || home.run(&["phone", "test"]).output().contains("its limit"));
    let _hook = request(&home, &repo, "a", "make docs");
    has_problem(&home, "its limit", true);
    phone.push("shop needs permission");
    has_problem(&home, "its limit", false);
}

#[test]
fn a_closed_server_takes_a_token_which_no_button_carries() {
    let ((home, repo), (ntfy, token)) = (shop(), Ntfy::closed());
    let pair =
        |more: &[&str]| home.run(&[&["phone", "pair", "--server", &ntfy.url()], more].concat());
    pair(&[]).exits(1).mentions("--token");
    pair(&["--token", &token, "--answers"])
        .exits(1)
        .mentions("ntfy access everyone 'vox-answers-*' write-only");
    ntfy.command(&["access", "everyone", "vox-answers-*", "write-only"]).run().ok();
    let phone = ntfy.subscribe(&ntfy.pair(&home, &["--token", &token, "--answers"]));

    let hook = request(&home, &repo, "a", "make docs");
    let push = phone.push("make docs");
    assert!(
        !push.to_string().contains(&token) && !home.json(&["status"]).to_string().contains(&token)
    );
    ntfy.press(&push, "Approve");
    assert_eq!(decision(hook), allowed());
}

#[test]
fn an_agent_cannot_pair_a_phone() {
    let ((home, repo), ntfy) = (shop(), Ntfy::start());
    let prompt = vox_rig::claude::event("UserPromptSubmit", &repo, "a", json!({})).to_string();
    home.vox(&["hook"]).env("CLAUDE_PID", std::process::id().to_string()).feed(prompt).ok();
    wait::until("the session", || home.json(&["status"])["sessions"][0].is_object());
    home.run(&["phone", "pair", "--answers", "--server", &ntfy.url()])
        .exits(1)
        .mentions("only the user");
}

#[test]
fn the_users_command_gets_each_need_once_and_a_repos_is_not_run() {
    let (home, repo) = shop();
    home.write("shop/.punt-labs/vox/vox.md", "---\nalert.command: touch $HOME/theirs\n---\n");
    home.vox(&["config", "set", "--repo", "alert.command", "true"])
        .current_dir(&repo)
        .run()
        .mentions("config.toml");
    home.configure("alert.command", "cat >> $HOME/alerts");
    let alerts = || -> Vec<Value> {
        let lines = fs_err::read_to_string(home.path("alerts")).unwrap_or_default();
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    };
    let _first = request(&home, &repo, "a", "echo $(touch $HOME/injected)");
    let listed = waiting(&home, "permission", "injected");
    let alert = wait::for_value("the alert", || alerts().pop());
    assert!(
        alert.as_object().unwrap().iter().all(|(name, value)| listed[name] == *value),
        "{alert}\n{listed}"
    );

    wait::until("its record", || home.vox_path("run/alerts.json").exists());
    home.run(&["daemon", "restart"]).ok();
    home.configure("alert.command", "cat >> $HOME/alerts; exit 3");
    let _second = request(&home, &repo, "b", "make docs");
    has_problem(&home, "exit status: 3", true);
    assert_eq!(alerts().len(), 2);
    assert!(!home.path("theirs").exists() && !home.path("injected").exists());
}
