//! A session belongs to the project that it began in.

use std::io::Write;
use std::path::Path;

use serde_json::json;
use vox_rig::{Layout, Rig, Run, claude};

use super::{QUESTION, shop};
use crate::column;

fn git(rig: &Rig, folder: &Path, words: &str) {
    rig.command("git").args(words.split(' ')).current_dir(folder).run().ok();
}

fn start(rig: &Rig, session: &str, folder: &Path) {
    rig.hook(&claude::event("SessionStart.startup", folder, session, json!({})));
}

fn ask(rig: &Rig, session: &str, folder: &Path) {
    rig.hook(&claude::event(
        "Stop",
        folder,
        session,
        json!({ "last_assistant_message": QUESTION }),
    ));
}

#[test]
fn it_is_heard_from_any_folder_and_after_a_compaction_there() {
    let rig = shop();
    let (repo, nested) = (rig.path("shop"), rig.repo("shop/vendor/lib"));
    for (folder, session) in
        [(&nested, "nested"), (&rig.repo("docs"), "added"), (&rig.path("gone"), "gone")]
    {
        start(&rig, session, &repo);
        rig.hook(&claude::event("SessionStart.compact", folder, session, json!({})));
        ask(&rig, session, folder);
    }
    // Vox was installed after this one began, so only its host can say where.
    let request = claude::event("PermissionRequest.Bash", &nested, "earlier", json!({}));
    let mut hook = rig.vox(&["hook"]).env("CLAUDE_PROJECT_DIR", &repo).start();
    hook.stdin().write_all(request.to_string().as_bytes()).unwrap();

    let history = rig.ended_history(4);
    assert_eq!(
        column(&history[..3], "heard_text"),
        ["shop", "shop two", "shop three"].map(|name| format!("{name} asks: {QUESTION}"))
    );
    assert!(column(&history, "heard_text")[3].starts_with("shop four wants"), "{history:?}");
}

#[test]
fn it_is_heard_after_it_has_removed_its_own_worktree() {
    let rig = shop();
    let (repo, worktree) = (rig.path("shop"), rig.path("elsewhere"));
    rig.commit(&repo);
    git(&rig, &repo, "worktree add ../elsewhere -b fix-login");
    start(&rig, "one", &worktree);
    git(&rig, &repo, "worktree remove ../elsewhere");
    ask(&rig, "one", &worktree);
    assert_eq!(rig.ended_history(1)[0]["heard_text"], format!("shop asks: {QUESTION}"));
}

#[test]
fn one_that_began_where_vox_is_off_is_neither_heard_nor_kept_anywhere() {
    let rig = shop();
    rig.run(&["enable", "--global"]).ok();
    let (private, nested) = (rig.repo("private"), rig.repo("private/lib"));
    rig.vox(&["disable"]).current_dir(&private).run().ok();
    start(&rig, "off", &private);
    ask(&rig, "off", &nested);
    ask(&rig, "off", &rig.path("shop"));

    ask(&rig, "on", &rig.path("shop"));
    assert_eq!(column(&rig.ended_history(1), "session"), ["on"]);
    assert_eq!(column(rig.json(&["status"])["sessions"].as_array().unwrap(), "id"), ["on"]);
    rig.run(&["context", "show", "off"]).exits(1);
}

#[test]
fn the_worktrees_of_a_bare_repo_are_on_together_and_have_its_name() {
    let rig = Rig::steady(Layout::Together);
    rig.commit(&rig.repo("origin"));
    git(&rig, &rig.path(""), "clone --bare origin store/.bare");
    rig.write("store/.git", "gitdir: ./.bare\n");
    git(&rig, &rig.path("store"), "worktree add trunk");
    git(&rig, &rig.path("store"), "worktree add fix-login");
    rig.vox(&["enable"]).current_dir(rig.path("store/trunk")).run().ok();
    ask(&rig, "one", &rig.path("store/trunk"));
    ask(&rig, "two", &rig.path("store/fix-login"));
    assert_eq!(
        column(&rig.ended_history(2), "heard_text"),
        ["store", "store login"].map(|name| format!("{name} asks: {QUESTION}"))
    );
}

#[test]
fn the_worktrees_and_submodules_of_a_repo_that_is_off_are_off() {
    let rig = Rig::steady(Layout::Together);
    let [secret, lib] = ["secret", "lib"].map(|name| rig.repo(name));
    [&secret, &lib].into_iter().for_each(|repo| rig.commit(repo));
    rig.run(&["enable", "--global"]).ok();
    rig.vox(&["disable"]).current_dir(&secret).run().ok();
    git(&rig, &secret, "worktree add .claude/worktrees/w");
    git(&rig, &secret, "-c protocol.file.allow=always submodule add ../lib");
    for folder in [secret.join(".claude/worktrees/w"), secret.join("lib"), lib] {
        let session = folder.to_string_lossy();
        start(&rig, &session, &folder);
        ask(&rig, &session, &folder);
    }
    assert_eq!(column(&rig.ended_history(1), "project"), ["lib"]);
    assert_eq!(rig.json(&["status"])["sessions"].as_array().unwrap().len(), 1);
}

#[test]
fn a_session_that_is_cleared_after_its_worktree_has_gone_is_heard() {
    let rig = shop();
    let shop = rig.path("shop");
    let event = json!({ "last_assistant_message": QUESTION });
    let stop = claude::event("Stop", &shop, "after the clear", event).to_string();
    rig.vox(&["hook"]).env("CLAUDE_PROJECT_DIR", rig.path("gone")).feed(stop).ok();
    assert_eq!(column(&rig.ended_history(1), "project"), ["shop"]);
}
