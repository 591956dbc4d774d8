//! Many at once.

use std::collections::BTreeSet;

use serde_json::Value;
use vox_rig::breaking::{Footprint, SESSIONS, fire_hooks};
use vox_rig::{Home, Layout, Rig, Run, wait};

use crate::{column, text};

#[test]
fn fifty_callers_with_no_daemon_each_get_a_true_answer() {
    let mut rig = Rig::steady(Layout::Together);
    rig.configure("rate", "250");
    rig.daemons.clear();
    let words = |number: usize| (number % 25).to_string();
    let callers: Vec<_> = (0..50)
        .map(|it| rig.vox(&["--json", "say", "--once", "600", &words(it)]).start())
        .collect();
    let mut answers: Vec<Value> = callers.into_iter().map(|it| it.finish().ok().json()).collect();
    let heard = rig.ear.take().voiced_seconds();

    assert!(column(&answers, "text").into_iter().eq((0..50).map(words)));
    let sounded: Vec<_> = answers.iter().filter(|it| it["delivery"] == "heard").collect();
    let distinct: BTreeSet<_> = sounded.iter().map(|it| text(&it["heard_text"])).collect();
    assert_eq!((sounded.len(), distinct.len(), rig.daemons().len()), (25, 25, 1));
    let expected: f32 = distinct.iter().map(|it| rig.rendering(it).voiced_seconds()).sum();
    assert!((0.9..1.1).contains(&(heard / expected)), "{heard} s of {expected} s");

    let mut history = rig.history();
    for entries in [&mut answers, &mut history] {
        entries.sort_by_key(|entry| entry["id"].to_string());
    }
    assert_eq!(column(&answers, "delivery"), column(&history, "delivery"));
}

#[test]
fn twenty_sessions_lose_no_hook_and_leave_nothing_open() {
    let home = Home::without_speaker();
    home.run(&["config", "set", "notify", "n"]).ok();
    let (_daemon, repo) = (home.voxd(&[]), home.enabled_repo("shop"));
    let mut complaints = fire_hooks(&home, &repo, 1);
    home.run(&["status"]).ok();
    let before = Footprint::of(&home).descriptors;
    complaints.extend(fire_hooks(&home, &repo, 2));

    assert_eq!(complaints, [""; 0]);
    home.wait_for_events();
    let kept = (0..SESSIONS).map(|number| {
        let shown = home.json(&["context", "show", &format!("s{number:02}")]);
        shown["entries"].as_array().unwrap().iter().filter(|it| it["kind"] != "gap").count()
    });
    assert_eq!(kept.sum::<usize>(), SESSIONS * 3 * 9);
    assert_eq!(home.json(&["status"])["sessions"].as_array().unwrap().len(), SESSIONS);
    wait::until("descriptors to close", || Footprint::of(&home).descriptors <= before);
}
