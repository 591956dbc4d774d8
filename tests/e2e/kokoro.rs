//! The local model that a user can choose in Piper's place.

use vox_rig::{Layout, Rig};

use crate::text;

#[test]
fn kokoro_is_understood_and_piper_stands_in_where_it_cannot_do() {
    let rig = Rig::steady(Layout::Together);
    rig.use_neural_voice();
    rig.install_kokoro();
    rig.install_recognizer();
    rig.configure("model", "kokoro");
    // Nobody waits for a file, so any machine is fast enough for one.
    let written =
        rig.json(&["say", "--voice", "am_michael", "--out", "a.wav", "Shall I push the branch?"]);
    assert_eq!([&written["provider"], &written["voice"]], ["local", "am_michael"]);
    assert!(text(&rig.json(&["transcribe", "a.wav"])["text"]).contains("push the branch"));

    rig.configure("rate", "200");
    let said = rig.json(&["say", "The build is done."]);
    assert_eq!([&said["delivery"], &said["provider"]], ["heard", "local"]);
    assert!(text(&said["fallback"]).contains("Piper stands in for Kokoro"), "{said}");
}
