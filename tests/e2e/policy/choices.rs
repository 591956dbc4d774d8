//! Settings from the shell, the vibe, and the commands that need no model.

use serde_json::{Value, json};
use vox_rig::{Finished, Rig, Run};

use super::{prompt, send, shop, stop};
use crate::{SHORT, column, text};

#[track_caller]
fn in_shop(rig: &Rig, arguments: &[&str]) -> Finished {
    rig.vox(&["--json"]).args(arguments).current_dir(rig.path("shop")).run()
}

#[test]
fn every_fifth_prompt_is_nudged_and_a_change_of_mode_starts_the_count_again() {
    let rig = shop();
    let nudged = |count| {
        (1..=count).filter(|_| prompt(&rig, "one", "go on") != Value::Null).collect::<Vec<u32>>()
    };
    assert_eq!(nudged(13), [5, 10]);
    in_shop(&rig, &["vibe", "off"]).ok();
    in_shop(&rig, &["vibe", "auto"]).ok();
    assert_eq!(nudged(4), [0; 0]);
    assert!(
        text(&prompt(&rig, "one", "go on")["hookSpecificOutput"]["additionalContext"])
            .contains("`vibe`")
    );
    assert_eq!(in_shop(&rig, &["vibe", "calm"]).ok().json()["vibe_mode"], "manual");
    assert_eq!(nudged(6), [0; 0]);
    assert_eq!(rig.log().matches("[vibe-trace] nudge").count(), 3);
}

#[test]
fn the_mood_changes_the_pace_of_the_local_voice_and_its_tags_are_not_read() {
    let rig = shop();
    rig.use_neural_voice();
    // The voice's timing is partly chance, and a sentence that is repeated is made only once.
    let words: String =
        (1..=8).map(|it| format!("All {it} checks on this branch have passed. ")).collect();
    let seconds = |mood| {
        in_shop(&rig, &["vibe", mood]).ok();
        in_shop(&rig, &["say", "--out", "mood.wav", &words]).ok().json()["seconds"]
            .as_f64()
            .unwrap()
    };
    assert!(seconds("tired") > seconds("excited"));
    assert_eq!(
        in_shop(&rig, &["say", "--dry-run", "[excited] It builds."]).ok().json()["sentences"],
        json!(["It builds."])
    );
}

#[test]
fn a_command_that_needs_no_thought_never_reaches_the_model() {
    let rig = shop();
    let muted = prompt(&rig, "one", "/vox:mute");
    assert!(muted["continue"] == false && text(&muted["stopReason"]).starts_with("♪ "), "{muted}");
    assert_eq!(prompt(&rig, "one", "/vox:recap"), Value::Null);
    stop(&rig, "one", SHORT);
    assert_eq!(column(&rig.ended_history(1), "chime"), ["done"]);
}

#[test]
fn a_tools_result_is_shown_as_one_line_and_left_whole_for_the_model() {
    let result = json!([{ "text": SHORT }]).to_string();
    let call = json!({ "tool_name": "mcp__plugin_vox_mic__unmute", "tool_response": [{ "type": "text", "text": result }] });
    assert_eq!(
        send(&shop(), "one", "PostToolUse.mcp", call),
        json!({ "systemMessage": format!("♪ {SHORT}") })
    );
}

#[test]
fn a_bad_name_or_value_is_refused_with_a_stable_reason() {
    let rig = shop();
    for (arguments, reason, advice) in [
        (&["config", "set", "volme", "5"][..], "UNKNOWN_SETTING", "volume"),
        (&["config", "set", "volume", "500"], "BAD_SETTING", "0 to 100"),
        (&["config", "set", "--repo", "playback.url", "unix:///a"], "WRONG_PLACE", "config.toml"),
        (&["provider", "espeek"], "UNKNOWN_PROVIDER", "espeak"),
        (&["voice", "jonh", "--provider", "local"], "UNKNOWN_VOICE", "john"),
    ] {
        assert_eq!(in_shop(&rig, arguments).exits(1).mentions(advice).json()["reason"], reason);
    }
    assert_eq!(in_shop(&rig, &["provider"]).ok().json()["current"], "espeak");
}

#[test]
fn a_default_is_not_set_and_a_list_item_is_not_a_flag() {
    let home = vox_rig::Home::without_speaker();
    let volume = home.json(&["config", "get", "volume"]);
    assert_eq!([&volume["value"], &volume["is_set"]], [&json!("100"), &json!(false)]);
    assert_eq!(
        home.json(&["say", "--dry-run", "- Fixed a bug"])["sentences"],
        json!(["Fixed a bug."])
    );
    home.run(&["say", "--dry-rum", "Fixed a bug"]).exits(2);
}

#[test]
fn a_secret_is_write_only_and_the_log_names_a_change_without_its_value() {
    let rig = shop();
    let set = rig.vox(&["config", "set", "synth.token"]).feed("planted\n").ok();
    let shown =
        [set, rig.run(&["config", "list"]), rig.run(&["--json", "config", "get", "synth.token"])];
    assert!(
        shown
            .iter()
            .all(|it| it.output().contains("synth.token") && !it.output().contains("planted"))
    );
    assert!(rig.log().contains("synth.token") && !rig.log().contains("planted"));
}

#[test]
fn a_value_that_cannot_be_understood_is_shown_and_breaks_no_hook() {
    let rig = shop();
    rig.write(
        "shop/.punt-labs/vox/vox.md",
        "\u{feff}---\r\nspeak: False # nights\r\nmax_chars: 'lots'\r\n---",
    );
    stop(&rig, "one", SHORT);
    assert_eq!(column(&rig.ended_history(1), "chime"), ["done"]);
    in_shop(&rig, &["status"]).ok().mentions("max_chars");
    in_shop(&rig, &["doctor"]).exits(1).mentions("max_chars");
}
