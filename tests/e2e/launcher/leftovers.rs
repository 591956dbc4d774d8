//! What a launch leaves out, and what it leaves behind.

use std::path::Path;

use serde_json::json;
use vox_rig::agents::Agent;
use vox_rig::{Layout, Run};

use super::{Setup, folder_of, quiet_reply, sessions};
use crate::text;

#[test]
fn a_launch_says_what_its_folder_lacks_and_a_prune_keeps_all_unmerged_work() {
    let setup = Setup::with(Agent::Pi, Layout::Together);
    let (rig, repo) = (&setup.rig, setup.repo());
    setup.model.script(std::iter::repeat_with(quiet_reply).take(8));
    let git = |folder: &Path, words: &[&str]| {
        rig.command("git").current_dir(folder).args(words).run().ok().stdout
    };
    let launch =
        |more: &[&str]| rig.vox(&["launch", "pi", "look"]).args(more).current_dir(&repo).run().ok();
    launch(&[]).mentions("an empty folder");
    assert_eq!(launch(&["--dir", "."]).stderr, "");
    rig.write("src/shop/draft.txt", "");
    launch(&["--dir", "."]).mentions("lacks the repo's uncommitted changes");
    launch(&["--dir", "."]);
    let all = sessions(rig);
    let [empty, merged, unmerged, dirty] = [0, 1, 2, 3].map(|at| text(&all[at]["id"]));
    assert_eq!(
        rig.json(&["sessions", "prune"]),
        json!({ "removed": [], "kept": [] }),
        "all are live"
    );

    rig.commit(folder_of(&all[1]));
    git(&repo, &["merge", &format!("vox/{merged}")]);
    git(folder_of(&all[2]), &["merge", &format!("vox/{merged}")]);
    rig.commit(folder_of(&all[2]));
    fs_err::write(folder_of(&all[3]).join("new.txt"), "work").unwrap();
    for id in [empty, merged, unmerged, dirty] {
        rig.run(&["sessions", "stop", id]).ok();
    }
    let told = rig.run(&["sessions", "prune"]).ok().stdout;
    for line in [
        format!("{empty}  removed"),
        format!("{merged}  removed"),
        format!("{unmerged}  kept: it has commits"),
        format!("{dirty}  kept: it has uncommitted"),
    ] {
        assert!(told.contains(&line), "{line} is not in {told}");
    }
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| folder_of(it).exists())),
        [false, false, true, true]
    );
    let branches = git(&repo, &["branch"]);
    assert_eq!([merged, unmerged, dirty].map(|id| branches.contains(id)), [false, true, true]);
}
