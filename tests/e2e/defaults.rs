//! The main paths on what users get: the neural voice, the default buffer and no other setting.

use serde_json::json;
use vox_rig::{Layout, Rig, Run, Sound, claude, wait};

use crate::answering::{allowed, decision, hears, request};
use crate::{SHORT, column, long_text};

/// One rig does them in turn, so that no two voices share the cores.
#[test]
fn say_a_hook_a_hush_typing_and_a_spoken_yes() {
    let rig = Rig::fresh(Layout::Together);
    rig.install_voices();
    let repo = rig.enabled_repo("shop");
    let assert_sounded = |seconds: std::ops::Range<f32>| {
        let heard = rig.ear.take().voiced_seconds();
        assert!(seconds.contains(&heard), "{heard} s");
    };
    let assert_falls_silent = |count: usize| {
        assert_eq!(rig.ended_history(count)[count - 1]["delivery"], "cut");
        rig.ear.take();
        rig.assert_silent();
    };

    assert_eq!(rig.json(&["say", SHORT])["delivery"], "heard");
    assert_sounded(0.5..2.5);

    rig.hook(&claude::stop(&repo, "Shall I push the branch?"));
    hears(&rig, "shop asks: Shall I push the branch?");
    assert_sounded(1.0..4.0);

    let _talker = rig.vox(&["say", &long_text()]).start();
    rig.ear.wait_for(0.3);
    rig.run(&["hush"]).ok();
    assert_falls_silent(3);

    let send = |name, fields| rig.hook(&claude::event(name, &repo, "typed at", fields));
    send("Stop", json!({ "last_assistant_message": long_text() }));
    rig.ear.wait_for(0.3);
    send("UserPromptSubmit", json!({ "prompt": "Go on" }));
    assert_falls_silent(4);

    let microphone = rig.server.plug_in_microphone().in_a_quiet_room();
    rig.install_recognizer();
    rig.configure("answer_by_voice", "y");
    let hook = request(&rig, &repo, "asking", "make docs");
    hears(&rig, "make docs. What do you say?");
    rig.wait_until_listening();
    microphone.feed(&Sound::joined(&[&Sound::silence(0.4), &Sound::spoken("Yes, go ahead.")]));
    assert_eq!(decision(hook), allowed());
    wait::until("the receipt", || rig.history().len() == 6);
    assert_eq!(column(&rig.ended_history(6), "voice"), ["ljspeech"; 6]);
}
