//! Fetching models, and what is heard while there is no voice that will do.

use std::path::PathBuf;

use serde_json::Value;
use vox_rig::{Home, Layout, Rig, Run, Serving, Signal, claude, test_models, wait};

use crate::{SHORT, text};

on_a_steady_rig!(
    pull_fetches_the_default_models_once,
    first_use_fetches_the_voice,
    hush_drops_speech_that_waits_for_its_voice,
    an_interrupted_pull_installs_nothing_and_can_be_repeated,
    wrong_bytes_are_discarded,
    a_truncated_model_is_replaced_on_use,
    doctor_finds_one_wrong_bit_and_pull_mends_it,
    a_notice_does_not_wait_for_the_voice,
    with_no_system_voice_either_a_notice_is_a_chime,
    a_script_that_the_voice_cannot_read_goes_to_the_system_voice,
);
both_ways!(typing_drops_its_sessions_speech_that_waits_for_a_download);

const MODEL: &str = "en_US-ljspeech-medium.onnx";
const RECOGNIZER: &str = "whisper-base.en";
const CLIP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/young-man.wav");

fn installed(rig: &Rig) -> Vec<String> {
    let listed = rig.json(&["models", "list"]);
    let models = listed["models"].as_array().unwrap().iter();
    models.filter(|it| it["installed"] == true).map(|it| text(&it["name"]).to_owned()).collect()
}

fn model_file(rig: &Rig) -> PathBuf {
    rig.vox_path("models").join(MODEL)
}

fn is_whole(rig: &Rig) -> bool {
    fs_err::read(model_file(rig)).ok() == Some(fs_err::read(test_models().join(MODEL)).unwrap())
}

fn has_partial_download(rig: &Rig) -> bool {
    rig.vox_files("models").iter().any(|file| file.extension().is_some_and(|it| it == "part"))
}

fn assert_neural_voice_speaks(rig: &Rig) {
    let said = rig.json(&["say", "--once", "0", SHORT]);
    assert_eq!([&said["delivery"], &said["voice"]], ["heard", "ljspeech"], "{said}");
    assert!(rig.ear.take().voiced_seconds() > 0.5);
}

fn notice(rig: &Rig) -> Value {
    let payload = claude::stop(&rig.enabled_repo("shop"), SHORT);
    rig.hook(&payload);
    rig.ended_history(1).remove(0)
}

fn pull_fetches_the_default_models_once(rig: Rig) {
    rig.run(&["models", "pull"]).exits(1).mentions("answered 503");
    rig.run(&["models", "pull", "ljspeach"]).exits(1).mentions("ljspeech");

    rig.hub.serve(Serving::Files);
    assert_eq!(
        rig.json(&["models", "pull"])["pulled"],
        serde_json::json!(["ljspeech", RECOGNIZER])
    );
    assert!(is_whole(&rig));
    assert_eq!(installed(&rig), ["ljspeech", RECOGNIZER]);
    let served = rig.hub.served();
    assert_eq!(rig.run(&["models", "pull"]).ok().stderr, "", "no download is told of");
    assert_eq!(rig.hub.served(), served);

    rig.run(&["models", "remove", "ljspeech"]).ok();
    assert!(!model_file(&rig).exists());
    rig.run(&["models", "remove", RECOGNIZER]).ok();
    assert!(installed(&rig).is_empty());
}

#[test]
fn a_box_whose_synth_is_elsewhere_fetches_its_own_recognizer() {
    let (laptop, mut dev_box) = (Home::without_speaker(), Home::without_speaker());
    let _synth = laptop.voxd(&["synth"]);
    dev_box.set("VOX_SYNTH_URL", laptop.url("synth"));
    dev_box.set("VOX_SYNTH_TOKEN", laptop.token());
    dev_box.hub.serve(Serving::Files);

    let transcribe = || dev_box.run(&["--json", "transcribe", CLIP]);
    transcribe().exits(1).mentions("MODEL_MISSING").mentions("being downloaded");
    let last_file = dev_box.vox_path("models").join(RECOGNIZER).join("generation_config.json");
    wait::until("the download", || last_file.exists());
    transcribe().ok().mentions("young man");
    assert!(laptop.vox_files("models").is_empty());
}

fn first_use_fetches_the_voice(rig: Rig) {
    rig.use_default_provider();
    rig.hub.serve(Serving::Files);
    assert_neural_voice_speaks(&rig);
    assert!(is_whole(&rig));
}

fn hush_drops_speech_that_waits_for_its_voice(rig: Rig) {
    rig.use_default_provider();
    rig.hub.serve(Serving::Half);
    let caller = rig.vox(&["--json", "say", SHORT]).start();
    wait::until("the download to begin", || has_partial_download(&rig));
    assert_eq!(rig.json(&["hush"]), serde_json::json!({ "cut": false, "dropped": 1 }));

    let said = caller.finish().ok().json();
    assert_eq!([&said["delivery"], &said["reason"]], ["dropped", "HUSHED"], "{said}");
    assert!(has_partial_download(&rig), "the download was stopped too");
    rig.assert_silent();
}

fn typing_drops_its_sessions_speech_that_waits_for_a_download(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    rig.use_default_provider();
    rig.hub.serve(Serving::Half);
    let [typed_in, mut other] = ["typed in", "other"].map(|session| {
        let mut say = rig.vox(&["--json", "say", SHORT]);
        say.current_dir(&repo).env("CLAUDE_CODE_SESSION_ID", session).start()
    });
    wait::until("both to wait", || rig.history().len() == 2);
    rig.hook(&claude::event("UserPromptSubmit", &repo, "typed in", serde_json::json!({})));

    let said = typed_in.finish().ok().json();
    assert_eq!([&said["delivery"], &said["reason"]], ["dropped", "HUSHED"], "{said}");
    assert!(other.is_running());
    assert_eq!(rig.json(&["hush"])["dropped"], 1);
    rig.assert_silent();
}

/// What the daemon holds of its own, and not of its program file.
fn heap_megabytes(rig: &Rig) -> u64 {
    let status = fs_err::read_to_string(format!("/proc/{}/status", rig.daemons[0].id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1000
}

#[test]
fn idle_models_give_their_memory_back_and_return_when_wanted() {
    /// Either model takes more than this.
    const MODEL_MEGABYTES: u64 = 50;
    let rig = Rig::steady(Layout::Together);
    let at_rest = heap_megabytes(&rig);
    let holds_a_model = || heap_megabytes(&rig) > at_rest + MODEL_MEGABYTES;
    rig.use_neural_voice();
    rig.install_recognizer();
    rig.configure("cache_mb", "0");
    let speak = || assert_neural_voice_speaks(&rig);
    let transcribe = || drop(rig.run(&["transcribe", CLIP]).ok().mentions("young man"));

    for use_model in [&speak as &dyn Fn(), &transcribe] {
        rig.configure("model_idle_seconds", "900");
        use_model();
        assert!(holds_a_model());
        rig.configure("model_idle_seconds", "1");
        use_model();
        wait::until("the model to be unloaded", || !holds_a_model());
    }
    speak();
    transcribe();
}

fn an_interrupted_pull_installs_nothing_and_can_be_repeated(mut rig: Rig) {
    rig.hub.serve(Serving::Half);
    let mut pull = rig.vox(&["models", "pull", "ljspeech"]).start();
    wait::until("the download to begin", || has_partial_download(&rig));
    pull.signal(Signal::INT);
    pull.finish().exits(130);
    // Worse than Ctrl-C: the daemon gets no chance to tidy up.
    rig.daemons.iter_mut().for_each(|daemon| daemon.signal(Signal::KILL));
    rig.restart_daemons();
    assert!(!model_file(&rig).exists());

    rig.hub.serve(Serving::Files);
    rig.run(&["models", "pull", "ljspeech"]).ok();
    assert!(is_whole(&rig) && !has_partial_download(&rig));
}

fn wrong_bytes_are_discarded(rig: Rig) {
    rig.hub.serve(Serving::WrongBytes);
    rig.run(&["models", "pull", "ljspeech"]).exits(1).mentions("checksum");
    assert!(!model_file(&rig).exists() && !has_partial_download(&rig));
}

fn damage_model(rig: &Rig, damage: impl FnOnce(&mut Vec<u8>)) {
    rig.use_neural_voice();
    let mut bytes = fs_err::read(model_file(rig)).unwrap();
    damage(&mut bytes);
    // It is a link, and the voice behind it is shared by every test.
    fs_err::remove_file(model_file(rig)).unwrap();
    fs_err::write(model_file(rig), bytes).unwrap();
}

fn a_truncated_model_is_replaced_on_use(rig: Rig) {
    damage_model(&rig, |bytes| bytes.truncate(1_000_000));
    rig.hub.serve(Serving::Files);
    assert_neural_voice_speaks(&rig);
    assert!(is_whole(&rig));
}

fn doctor_finds_one_wrong_bit_and_pull_mends_it(rig: Rig) {
    damage_model(&rig, |bytes| bytes[30_000_000] ^= 1);
    rig.run(&["doctor"]).exits(1).mentions("damaged");
    wait::until("its own repair to fail", || rig.run(&["status"]).stdout.contains("answered 503"));

    rig.hub.serve(Serving::Files);
    rig.run(&["models", "pull", "ljspeech"]).ok();
    assert!(is_whole(&rig));
    assert_neural_voice_speaks(&rig);
}

fn a_notice_does_not_wait_for_the_voice(rig: Rig) {
    rig.use_default_provider();
    rig.hub.serve(Serving::Half);
    let said = notice(&rig);
    assert_eq!([&said["delivery"], &said["provider"]], ["heard", "espeak"]);
    assert!(text(&said["fallback"]).contains("ljspeech"), "{said}");
    assert!(rig.ear.take().voiced_seconds() > 0.5);
    let problems = rig.json(&["status"])["problems"].to_string();
    assert!(problems.contains("ljspeech"), "{problems}");
}

fn with_no_system_voice_either_a_notice_is_a_chime(mut rig: Rig) {
    rig.use_default_provider();
    let nowhere = rig.path("no-programs");
    rig.set("PATH", nowhere);
    rig.restart_daemons();
    rig.unset("PATH");

    let said = notice(&rig);
    assert_eq!([&said["delivery"], &said["chime"]], ["heard", "done"], "{said}");
    assert!(!rig.ear.take().is_silent());
}

fn a_script_that_the_voice_cannot_read_goes_to_the_system_voice(rig: Rig) {
    rig.use_neural_voice();
    let russian = "Сборка прошла.";
    let said = rig.json(&["say", russian]);
    assert_eq!([&said["heard_text"], &said["provider"]], [russian, "espeak"], "{said}");
    assert!(rig.ear.take().voiced_seconds() > 0.5);
    rig.run(&["status"]).ok().mentions(text(&said["fallback"]));
}
