//! Stopping speech, and the truth about how much of it was heard.

use vox_rig::{Rig, Run, Signal};

use crate::{OTHER, SHORT, column, long_text, text};

on_a_steady_rig!(hush_does_not_click, ctrl_c_stops_its_own_speech_and_no_other);
both_ways!(hush_cuts_what_plays_and_drops_what_waits);

fn hush_cuts_what_plays_and_drops_what_waits(rig: Rig) {
    let caller = rig.vox(&["--json", "say", &long_text()]).start();
    rig.ear.wait_for(1.5);
    rig.run(&["say", "--no-wait", OTHER]).ok();
    assert_eq!(rig.json(&["hush"]), serde_json::json!({ "cut": true, "dropped": 1 }));

    let said = caller.finish().ok().json();
    let history = rig.ended_history(2);
    assert_eq!(column(&history, "delivery"), ["cut", "dropped"]);
    assert_eq!([&history[1]["reason"], &history[1]["heard_text"]], ["HUSHED", ""]);
    assert_eq!(said["text_complete"], true);

    let claimed = text(&said["heard_text"]);
    assert!(text(&said["text"]).starts_with(&format!("{claimed} ")), "{claimed:?}");
    let (heard, expected) =
        (rig.ear.take().voiced_seconds(), rig.rendering(claimed).voiced_seconds());
    assert!((heard - expected).abs() < 0.8, "{heard} s came, but {claimed:?} takes {expected} s");
}

fn hush_does_not_click(rig: Rig) {
    // Slow vowels, so that the cut falls where the sound is loud.
    rig.run(&["say", "--no-wait", "--rate", "50", &"all our oil ".repeat(200)]).ok();
    rig.ear.wait_for(0.3);
    assert_eq!(rig.json(&["hush"])["cut"], true);
    let heard = rig.ear.take();
    assert!(heard.final_level() < heard.peak() / 20.0, "it ends at {}", heard.final_level());
}

fn ctrl_c_stops_its_own_speech_and_no_other(rig: Rig) {
    let mut caller = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(0.3);
    rig.run(&["say", "--no-wait", SHORT]).ok();
    caller.signal(Signal::INT);
    caller.finish().exits(130);

    assert_eq!(column(&rig.ended_history(2), "delivery"), ["cut", "heard"]);
    rig.ear.take();
    rig.assert_silent();
}
