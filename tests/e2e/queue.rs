//! One queue: order, repeats, and speech that outlives its caller.

use vox_rig::{Rig, Run, Sound};

use crate::{OTHER, SHORT, column, long_text};

on_a_steady_rig!(
    speech_outlives_its_callers_and_keeps_their_order,
    callers_at_the_same_moment_do_not_overlap,
    a_repeat_is_played_once,
    again_repeats_the_last_speech,
);

const THIRD: &str = "Shall I merge?";

fn speech_outlives_its_callers_and_keeps_their_order(rig: Rig) {
    let texts = [OTHER, SHORT, THIRD];
    for text in texts {
        assert_eq!(rig.json(&["say", "--no-wait", text])["delivery"], "queued");
    }
    let history = rig.ended_history(3);
    assert_eq!(column(&history, "heard_text"), texts);

    let heard = rig.ear.take();
    let [first, second, third] = texts.map(|text| rig.rendering(text));
    heard.assert_like(&Sound::joined(&[&first, &second, &third]));
    assert!(!heard.is_like(&Sound::joined(&[&second, &third, &first])));
}

fn callers_at_the_same_moment_do_not_overlap(rig: Rig) {
    let callers = [SHORT, OTHER].map(|text| rig.vox(&["say", text]).start());
    for caller in callers {
        caller.finish().ok();
    }
    let heard = rig.ear.take();
    let [short, other] = [SHORT, OTHER].map(|text| rig.rendering(text));
    assert!(heard.seconds() >= short.seconds() + other.seconds());
    let orders = [[&short, &other], [&other, &short]];
    assert!(orders.iter().any(|order| heard.is_like(&Sound::joined(order))));
}

fn a_repeat_is_played_once(rig: Rig) {
    // The default window is shown behind long speech, where no slow test can outlast it.
    rig.run(&["say", "--no-wait", &long_text()]).ok();
    rig.run(&["say", "--no-wait", OTHER]).ok();
    assert_eq!(rig.json(&["say", OTHER])["delivery"], "deduped");
    rig.run(&["hush"]).ok();
    rig.ear.take();

    rig.assert_speaks(SHORT);
    let repeat = rig.json(&["say", "--once", "600", SHORT]);
    assert_eq!([&repeat["delivery"], &repeat["heard_text"]], ["deduped", ""]);
    assert!(repeat["ttl_seconds_remaining"].as_f64().unwrap() > 5.0, "{repeat}");
    rig.assert_silent();

    // This one is said with `--once 0`.
    rig.assert_speaks(SHORT);
}

fn again_repeats_the_last_speech(rig: Rig) {
    assert_eq!(rig.run(&["--json", "again"]).exits(1).json()["reason"], "NOTHING_TO_REPEAT");
    rig.assert_speaks(SHORT);
    let repeated = rig.json(&["again"]);
    assert_eq!([&repeated["delivery"], &repeated["heard_text"]], ["heard", SHORT]);
    rig.assert_heard(SHORT);
}
