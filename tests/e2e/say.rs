//! `vox say`: its inputs, its voices and its results.

use std::time::Instant;

use vox_rig::{Rig, Run, Sound};

use crate::{OTHER, SHORT, column, text};

on_a_steady_rig!(
    the_neural_voice_is_heard,
    it_returns_once_the_system_voice_is_heard,
    text_comes_from_stdin_or_a_list,
    text_is_never_taken_for_an_option,
    out_writes_a_wav_and_makes_no_sound,
    dry_run_prints_speakable_sentences_and_makes_no_sound,
    rate_changes_the_pace,
    bad_requests_say_what_would_work,
);

fn the_neural_voice_is_heard(rig: Rig) {
    rig.use_neural_voice();
    let mut heard = Vec::new();
    for (flags, voice) in [(&[][..], "ljspeech"), (&["--voice", "john"], "john")] {
        let said = rig.json(&[&["say", "--once", "0", SHORT], flags].concat());
        assert_eq!(
            [&said["delivery"], &said["provider"], &said["voice"]],
            ["heard", "local", voice]
        );
        let sound = rig.ear.take();
        assert!((0.5..2.5).contains(&sound.voiced_seconds()), "{} s", sound.voiced_seconds());
        assert!((0.1..1.0).contains(&sound.peak()), "peak {}", sound.peak());
        heard.push(sound);
    }
    // The voice varies, but the cache gives back what was just played.
    heard[0].assert_like(&rig.rendering(SHORT));
    assert!(!heard[0].is_like(&heard[1]));
}

fn it_returns_once_the_system_voice_is_heard(rig: Rig) {
    let expected = rig.rendering(OTHER);
    let start = Instant::now();
    let finished = rig.run(&["say", OTHER, "--json"]).ok();
    assert!(start.elapsed().as_secs_f32() >= expected.seconds());

    assert_eq!(finished.stdout.lines().count(), 1);
    let said = finished.json();
    assert_eq!([&said["delivery"], &said["provider"]], ["heard", "espeak"]);
    assert_eq!([&said["text"], &said["heard_text"]], [OTHER, OTHER]);
    assert_eq!(said["text_complete"], true);
    assert!(said["project"].is_null() && said.get("session").is_some(), "{said}");
    assert_eq!(rig.history(), [said]);

    let heard = rig.ear.take();
    heard.assert_like(&expected);
    assert!(!heard.is_like(&rig.rendering("Nine tests were all skipped.")));
}

fn text_comes_from_stdin_or_a_list(rig: Rig) {
    rig.vox(&["say"]).feed(OTHER).ok().mentions(OTHER);
    rig.assert_heard(OTHER);

    rig.write("list.json", r#"["Red.", {"text": "Yellow submarine."}]"#);
    let said = rig.json(&["say", "--from", "list.json"]);
    assert_eq!(column(said.as_array().unwrap(), "heard_text"), ["Red.", "Yellow submarine."]);
    let parts = ["Red.", "Yellow submarine."].map(|part| rig.rendering(part));
    rig.ear.take().assert_like(&Sound::joined(&parts.each_ref()));
}

fn text_is_never_taken_for_an_option(rig: Rig) {
    assert_eq!(rig.json(&["say", "--", "--version"])["delivery"], "heard");
    assert!(rig.ear.take().voiced_seconds() > 0.3);
}

fn out_writes_a_wav_and_makes_no_sound(rig: Rig) {
    let folder = rig.repo("elsewhere");
    rig.vox(&["say", "--out", "speech.wav", SHORT]).current_dir(&folder).run().ok();
    let seconds = Sound::from_wav(&folder.join("speech.wav")).seconds();
    assert!((0.5..2.5).contains(&seconds), "{seconds} s");
    rig.assert_silent();

    rig.run(&["say", "--out", "missing/speech.wav", SHORT]).exits(1).mentions("missing");
}

fn dry_run_prints_speakable_sentences_and_makes_no_sound(rig: Rig) {
    let markdown =
        "**Done.** See [the guide](https://example.com/guide).\n\n```sh\nmake clean\n```";
    let printed = rig.run(&["say", "--dry-run", markdown]).ok().stdout;
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(lines[..2], ["Done.", "See the guide."]);
    assert!(lines[2].contains("code") && !printed.contains("clean"), "{printed}");
    assert!(rig.history().is_empty());
    rig.assert_silent();
}

fn rate_changes_the_pace(rig: Rig) {
    let heard = |flags: &[&str]| {
        rig.run(&[&["say", "--once", "0", OTHER], flags].concat()).ok();
        rig.ear.take().voiced_seconds()
    };
    rig.configure("rate", "200");
    let (stored, by_flag) = (heard(&[]), heard(&["--rate", "100"]));
    assert!((0.3..0.75).contains(&(stored / by_flag)), "{stored} s against {by_flag} s");
}

fn bad_requests_say_what_would_work(rig: Rig) {
    rig.use_neural_voice();
    for (arguments, code, reason, hint) in [
        (&["--voice", "jonh", SHORT][..], 1, "UNKNOWN_VOICE", "john"),
        (&["--provider", "espek", SHORT], 1, "UNKNOWN_PROVIDER", "espeak"),
        (&["  "], 1, "NOTHING_TO_SAY", "nothing"),
        (&["--rate", "5", SHORT], 2, "USAGE", "25"),
    ] {
        let refusal = rig.run(&[&["--json", "say"], arguments].concat()).exits(code).json();
        assert_eq!(refusal["reason"], reason);
        assert!(text(&refusal["error"]).contains(hint), "{refusal}");
    }
    rig.assert_silent();
}
