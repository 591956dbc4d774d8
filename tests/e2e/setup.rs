//! `vox setup`, in a script and on a terminal.

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Terminal};
use vox_rig::{Home, Run, Serving, Sound, SoundServer};

const QUESTION: &str = "[y/N]";
const DONE: &str = "Vox is set up.";

/// With none of the agents of whoever runs the tests.
fn with_no_agents(mut home: Home) -> Home {
    home.set("PATH", "/usr/bin:/bin");
    home
}

/// The shell stays, so that the screen does.
fn on_a_terminal(home: &Home) -> Terminal {
    let mut shell = home.command("sh");
    Terminal::open(
        shell.args(["-c", r#""$0" setup; echo "exit $?"; read -r _"#]).arg(vox_rig::built("vox")),
    )
}

#[track_caller]
fn answer(terminal: &Terminal, question: &str, key: &str) {
    terminal.wait_for(question);
    terminal.press(key);
    terminal.press("Enter");
}

/// Whether each offer is on.
fn offers(result: &Value) -> Value {
    json!([result["every_repo"], result["microphone"], result["voiceprint"]])
}

#[test]
fn in_a_script_it_fetches_speaks_and_installs_asks_nothing_and_can_be_run_again() {
    let server = SoundServer::start();
    let (ear, mut home) = (server.record("speaker"), Home::with_speaker(&server));
    let _model = agents::provide(&mut home, &[Agent::Claude], &[]);
    home.hub.serve(Serving::Files);

    let first = home.vox(&["setup"]).feed("y\ny\ny\n").ok();
    assert!(!first.output().contains(QUESTION));
    first.mentions("Claude Code: installed.").mentions("vox enable --global").mentions(DONE);
    assert!(ear.take().voiced_seconds() > 1.0);
    assert!(!home.vox_path("models/whisper-base.en").exists());

    let served = home.hub.served();
    let again = home.json(&["setup"]);
    assert!(ear.take().voiced_seconds() > 1.0);
    assert_eq!([&again["voice"], &again["greeting"]["voice"]], ["ljspeech"; 2]);
    assert_eq!(again["hosts"][0]["changed"], false, "{again}");
    assert_eq!(offers(&again), json!([false, false, false]));
    assert_eq!(home.hub.served(), served);
}

#[test]
fn on_a_terminal_each_yes_is_carried_out_and_not_asked_for_again() {
    let server = SoundServer::start();
    let home = with_no_agents(Home::with_speaker(&server));
    let microphone = server.plug_in_microphone().in_a_quiet_room();
    home.install_voices();
    home.install_speaker_model();
    home.install_recognizer();
    fs_err::remove_file(home.vox_path("models/whisper-base.en/tokenizer.json")).unwrap();
    home.hub.serve(Serving::Files);

    let terminal = on_a_terminal(&home);
    answer(&terminal, "every repo?", "y");
    answer(&terminal, "by voice?", "y");
    answer(&terminal, "only your voice?", "y");
    terminal.wait_for("read this");
    home.wait_until_listening();
    let _reading = microphone.start_feeding(&Sound::reading());
    terminal.wait_for("Vox knows your voice");
    terminal.wait_for("exit 0");
    assert_eq!(home.json(&["status"])["recognition"]["ready"], true);
    assert_eq!(offers(&home.json(&["setup"])), json!([true, true, true]));

    let again = on_a_terminal(&home);
    again.wait_for("exit 0");
    assert!(!again.screen().contains(QUESTION));
}

#[test]
fn a_no_or_a_missing_microphone_turns_nothing_on() {
    let home = with_no_agents(Home::without_speaker());
    home.install_voices();
    let terminal = on_a_terminal(&home);
    answer(&terminal, "every repo?", "Space");
    answer(&terminal, "by voice?", "n");
    terminal.wait_for("exit 0");
    assert_eq!(terminal.screen().matches(QUESTION).count(), 2);

    let again = on_a_terminal(&home);
    answer(&again, "every repo?", "n");
    answer(&again, "by voice?", "y");
    again.wait_for("exit 1");
    assert_eq!(offers(&home.json(&["setup"])), json!([false, false, false]));
}

#[test]
fn a_failed_download_holds_up_no_other_step_and_no_speaker_is_no_failure() {
    let home = with_no_agents(Home::without_speaker());
    let settings = home.write(".claude/settings.json", "{}");
    home.run(&["setup", "--no-plugin"]).exits(1).mentions("answered 503").mentions("again");
    assert_eq!(fs_err::read_to_string(&settings).unwrap(), "{}");
    let failed = home.run(&["--json", "setup"]).exits(1).json();
    assert_eq!(failed["reason"], "DOWNLOAD_FAILED");
    assert_eq!(failed["hosts"][0]["changed"], true, "{failed}");

    home.hub.serve(Serving::Files);
    home.run(&["setup"]).ok().mentions("no speaker").mentions("vox link").mentions(DONE);
    assert!(Sound::from_wav(&home.vox_path("hello.wav")).voiced_seconds() > 1.0);
    assert_eq!(home.run(&["--quiet", "setup"]).ok().output(), "");
    home.run(&["uninstall", "--purge", "--yes"]).ok();
    assert!(!home.vox_path("hello.wav").exists());
}
