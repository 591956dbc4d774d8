//! Launches that must not happen, or cannot, and what they leave behind.

use serde_json::Value;
use vox_rig::agents::Agent;
use vox_rig::{Layout, Run, Signal, signal};

use super::{Setup, assert_states, folder_of, quiet_reply, sessions};
use crate::text;

#[track_caller]
fn refused(setup: &Setup, arguments: &[&str], reason: &str) -> Value {
    let failure = setup.rig.run(&[&["--json"], arguments].concat()).exits(1).json();
    assert_eq!(failure["reason"], reason, "{failure}");
    failure
}

#[track_caller]
fn assert_nothing_is_left(setup: &Setup) {
    assert_states(&setup.rig, &[]);
    for folder in ["sessions", "run/launches"] {
        let entries = std::fs::read_dir(setup.rig.vox_path(folder));
        assert_eq!(entries.into_iter().flatten().count(), 0, "{folder}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_nothing() {
    let setup = Setup::with(Agent::Pi, Layout::Together);
    setup.rig.repo("src/no-commit");
    std::os::unix::fs::symlink(setup.rig.repo("private"), setup.rig.path("src/link")).unwrap();
    setup.rig.write(".punt-labs/vox/profiles.toml", "\u{feff}[free]\r\nrun = 'allow'\r\n");
    for (line, reason) in [
        ("launch clod x", "UNKNOWN_AGENT"),
        ("launch claude x", "NOT_INSTALLED"),
        ("launch pi x --profile yolo", "UNKNOWN_PROFILE"),
        ("launch codex x --profile free", "PROFILE_UNSUPPORTED"),
        ("launch pi x --host nowhere", "UNKNOWN_BOX"),
        ("launch pi x --dir private", "OUTSIDE_ROOTS"),
        ("launch pi x --dir src/link --in-place", "OUTSIDE_ROOTS"),
        ("launch pi x --dir src/no-commit", "WORKTREE_FAILED"),
        ("launch pi ", "BAD_REQUEST"),
        (&format!("launch pi {}", "x".repeat(110_000)), "TEXT_TOO_LONG"),
        ("sessions steer pi-0000 x", "UNKNOWN_SESSION"),
        ("sessions attach ../x", "UNKNOWN_SESSION"),
    ] {
        refused(&setup, &line.split(' ').collect::<Vec<_>>(), reason);
    }
    setup.rig.run(&["sessions", "profiles"]).ok().mentions("read-only").mentions("free");
    fs_err::remove_file(setup.rig.path("bin/tmux")).unwrap();
    setup.rig.run(&["launch", "pi", "x"]).exits(1).mentions("`tmux` is not installed");
    assert_nothing_is_left(&setup);
}

#[test]
fn a_login_or_a_dialog_is_explained_with_the_screen() {
    let mut setup = Setup::with(Agent::Claude, Layout::Together);
    let repo = setup.repo();
    setup.rig.set("ANTHROPIC_API_KEY", "another-made-up-key-that-was-never-approved");
    let failure =
        refused(&setup, &["launch", "claude", "x", "--dir", "src/shop"], "AGENT_NOT_READY");
    assert!(text(&failure["screen"]).contains("API key"), "{failure}");
    setup.rig.unset("ANTHROPIC_API_KEY");
    refused(
        &setup,
        &["launch", "claude", "x", "--dir", "src/shop", "--in-place"],
        "AGENT_LOGGED_OUT",
    );

    assert_nothing_is_left(&setup);
    assert!(
        !setup.rig.command("git").current_dir(&repo).arg("branch").run().stdout.contains("vox/")
    );
    let state = fs_err::read_to_string(setup.rig.path(".claude.json")).unwrap();
    assert!(!state.contains("vox/sessions/"), "the trust is taken back");
    let own = &serde_json::from_str::<Value>(&state).unwrap()["projects"][repo.to_str().unwrap()];
    assert_ne!(own["hasTrustDialogAccepted"], true, "in the user's own folder too");
}

#[test]
fn only_live_agents_count_towards_the_cap_and_no_secret_is_stored() {
    let setup = Setup::with(Agent::Pi, Layout::Together);
    setup.rig.configure("launcher.max_agents", "1");
    setup.model.script([quiet_reply(), quiet_reply()]);
    setup.model.pause(true);
    let first = setup.launch(&["log in with password=correct-horse-42"]);
    assert_eq!(folder_of(&first), setup.rig.vox_path("sessions").join(text(&first["id"])));
    assert_eq!(setup.steer(&["or password=correct-horse-43", "--after"]), "queued");
    for file in setup.rig.vox_files("") {
        let content = std::fs::read(&file).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains("correct-horse"), "{file:?}");
    }
    refused(&setup, &["launch", "pi", "another"], "TOO_MANY_AGENTS");

    signal(first["pid"].as_u64().unwrap().try_into().unwrap(), Signal::KILL);
    setup.wait_for("state", "ended");
    setup.launch(&["another"]);
    assert_eq!(sessions(&setup.rig).len(), 2);
    setup.model.pause(false);
}
