//! `vox enable` and `disable`, and repos that punt-vox set up.

use serde_json::json;
use vox_rig::{Home, Layout, Rig, Run, claude};

use super::stop;
use crate::{SHORT, column};

fn changed_files(home: &Home) -> String {
    home.command("git")
        .args(["status", "--short", "-uall"])
        .current_dir(home.path("shop"))
        .run()
        .ok()
        .stdout
}

#[test]
fn enabling_twice_is_once_and_disabling_gives_the_repo_back() {
    let home = Home::without_speaker();
    let repo = home.repo("shop");
    let theirs = "# Our rules\r\n\r\nBe brief.\r\n";
    let notes = home.write("shop/CLAUDE.md", theirs);
    let run = |arguments: &[&str]| {
        home.vox(&["--json"]).args(arguments).current_dir(&repo).run().ok().json()
    };

    home.vox(&["enable"]).current_dir(&repo).run().ok().mentions("one line of CLAUDE.md");
    assert_eq!(run(&["enable"]), run(&["enable"]));
    assert_eq!(
        fs_err::read_to_string(&notes).unwrap(),
        format!("{theirs}@.punt-labs/vox/CLAUDE.md\r\n")
    );
    run(&["vibe", "calm"]);
    assert!(repo.join(".punt-labs/vox/vox.local.md").exists());
    let changed = changed_files(&home);
    assert!(
        changed.contains("vox/CLAUDE.md")
            && changed.contains("vox/enabled")
            && !changed.contains("local"),
        "{changed}"
    );

    run(&["disable"]);
    assert_eq!(fs_err::read_to_string(&notes).unwrap(), theirs);
    assert_eq!(
        [&run(&["status"])["enabled"], &run(&["status"])["vibe"]],
        [&json!(false), &json!("calm")]
    );
    assert!(!changed_files(&home).contains("local"));
    run(&["disable", "--purge"]);
    assert!(!repo.join(".punt-labs").exists());
}

#[test]
fn a_provider_that_the_user_chooses_later_holds_in_an_enabled_repo() {
    let home = Home::without_speaker();
    let repo = home.repo("shop");
    let run = |arguments: &[&str]| home.vox(arguments).current_dir(&repo).run().ok();
    run(&["enable"]).mentions("The provider is local.");
    home.run(&["provider", "espeak"]).ok();
    assert_eq!(run(&["--json", "status"]).json()["provider"], "espeak");
}

#[test]
fn a_cloned_link_cannot_lead_a_write_out_of_the_repo() {
    let home = Home::without_speaker();
    let (repo, outside) = (home.repo("shop"), home.write("profile", "mine\n"));
    std::os::unix::fs::symlink(&outside, repo.join("CLAUDE.md")).unwrap();
    home.vox(&["enable"]).current_dir(&repo).run().ok().mentions("leads out of the repo");
    assert_eq!(fs_err::read_to_string(outside).unwrap(), "mine\n");
}

#[test]
fn global_covers_every_repo_but_one_that_was_disabled() {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.repo("shop");
    rig.run(&["enable"]).exits(1).mentions("--global");
    rig.run(&["enable", "--global"]).ok();
    stop(&rig, "first", "Red.");
    rig.vox(&["disable"]).current_dir(&repo).run().ok();
    assert_eq!(changed_files(&rig), "");
    stop(&rig, "second", "Green.");
    rig.hook(&claude::stop(&rig.repo("api"), "Blue."));
    assert_eq!(column(&rig.ended_history(2), "project"), ["shop", "api"]);
}

#[test]
fn a_repo_that_punt_vox_set_up_works_unchanged_with_its_event_names() {
    let rig = Rig::steady(Layout::Together);
    let repo = rig.repo("shop");
    fs_err::create_dir_all(repo.join(".punt-labs/vox")).unwrap();
    rig.write("shop/.punt-labs/vox/enabled", "Prose.");
    rig.write(
        "shop/.punt-labs/vox/vox.md",
        "---\nnotify: \"y\"\nprovider: \"espeak\"\nvoice: \"en\"\nmodel: \"\"\n---\n",
    );
    rig.write(
        "shop/.punt-labs/vox/vox.local.md",
        "---\nvibe: \"\"\nvibe_mode: \"auto\"\nvibe_nudge_turns: \"3\"\nlog_level: \"info\"\n---\n",
    );
    rig.vox(&["hook", "stop"])
        .current_dir(&repo)
        .feed(json!({ "last_assistant_message": SHORT }).to_string())
        .ok();
    assert_eq!(column(&rig.ended_history(1), "heard_text"), [format!("shop: {SHORT}")]);
    assert_eq!(
        rig.vox(&["--json", "status"]).current_dir(&repo).run().ok().json()["problems"],
        json!([])
    );
}
