//! Replies in other languages, and voices for them.

use serde_json::{Value, json};
use vox_rig::{Layout, Rig, Run, Serving, claude, test_models, wait};

use crate::text;

const ITALIAN: &str =
    "Ho finito la migrazione e tutti i test passano. Vuoi che apra una richiesta?";

/// What was said of a Stop in a repo with a long English name, found by `words`.
#[track_caller]
fn notice(rig: &Rig, reply: &str, words: &str) -> Value {
    rig.hook(&claude::stop(&rig.path("payments-service"), reply));
    let is_it = |it: &Value| it["delivery"] == "heard" && text(&it["text"]).contains(words);
    wait::for_value(words, || rig.history().into_iter().find(is_it))
}

/// Puts an Italian voice in Piper's list. It is a test voice under another name.
fn offer_a_voice(rig: &Rig) {
    let mut files = json!({});
    for ending in ["onnx", "onnx.json"] {
        let mut bytes =
            fs_err::read(test_models().join(format!("en_US-john-medium.{ending}"))).unwrap();
        if let Ok(mut settings) = serde_json::from_slice::<Value>(&bytes) {
            (settings["language"]["code"], settings["espeak"]["voice"]) =
                ("it_IT".into(), "it".into());
            bytes = settings.to_string().into();
        }
        let sum = rig.command("md5sum").arg(rig.write("offered", &bytes)).run().ok().stdout;
        let name = format!("it_IT-prova-medium.{ending}");
        files[format!("it/{name}")] = json!({ "size_bytes": bytes.len(), "md5_digest": sum[..32] });
        rig.hub.offer(&name, bytes);
    }
    let voice = json!({ "name": "prova", "quality": "medium", "language": { "code": "it_IT" }, "files": files });
    rig.hub.offer("voices.json", json!({ "it_IT-prova-medium": voice }).to_string().into());
    rig.hub.serve(Serving::Files);
}

#[test]
fn a_reply_gets_the_system_voice_of_its_language_until_a_neural_one_is_pulled() {
    let rig = Rig::steady(Layout::Together);
    rig.use_neural_voice();
    rig.enabled_repo("payments-service");
    let said = notice(&rig, ITALIAN, "Vuoi che apra");
    assert!(said["provider"] == "espeak" && text(&said["voice"]).starts_with("it"), "{said}");
    let hints = || rig.history().into_iter().filter(|it| text(&it["text"]).contains("models pull"));
    wait::until("the hint", || hints().any(|it| it["delivery"] == "heard"));
    notice(&rig, &ITALIAN.replace("apra", "chiuda"), "Vuoi che chiuda");
    assert_eq!(hints().count(), 1);

    offer_a_voice(&rig);
    rig.run(&["models", "pull", "it"]).ok();
    let said = notice(&rig, &ITALIAN.replace("apra", "mandi"), "Vuoi che mandi");
    assert!(said["provider"] == "local" && text(&said["voice"]).contains("prova"), "{said}");

    let said = notice(&rig, "Запушить ветку?", "Запушить");
    assert!(text(&said["voice"]).starts_with("ru"), "{said}");
}

#[test]
fn signs_are_left_to_a_voice_that_is_not_english() {
    let rig = Rig::steady(Layout::Together);
    let shown =
        rig.run(&["say", "--dry-run", "--language", "de", "Es sind 15 % und 3 € in 3 s."]).ok();
    assert!(shown.stdout.contains("15 %") && !shown.stdout.contains("percent"), "{}", shown.stdout);
}
