//! Recognition by vendors, against fakes of them.

use vox_rig::vendors::{Dictated, Mishap, Vendors};
use vox_rig::{Finished, Home, Run, Sound};

use super::{Room, WORDS, YOUNG_MAN, fails, listen};

fn configure(home: &Home, settings: &[(&str, &str)]) {
    for (name, value) in settings {
        home.configure(name, value);
    }
}

fn customer() -> (Home, Vendors) {
    let (mut home, vendors) = (Home::without_speaker(), Vendors::start());
    vendors.direct(&mut home);
    vendors.give_keys(&home);
    (home, vendors)
}

fn transcribe(home: &Home) -> Finished {
    home.run(&["--json", "transcribe", YOUNG_MAN])
}

#[test]
fn each_vendor_is_sent_the_language_and_the_hints_in_its_own_fields() {
    let (home, vendors) = customer();
    let repo = home.repo("shop");
    home.command("git").current_dir(&repo).args(["checkout", "-b", "fix/retry-limit"]).run().ok();
    configure(&home, &[("listen.vocabulary", "Kubernetes, Zoë"), ("listen.language", "pt-BR")]);
    let ask = |settings: &[(&str, &str)]| -> Dictated {
        configure(&home, settings);
        vendors.transcripts(&["(music) Olá."]);
        let said = home.vox(&["transcribe", YOUNG_MAN]).current_dir(&repo).run().ok();
        assert_eq!(said.stdout, "Olá.\n");
        vendors.dictated().remove(0)
    };
    let terms = ["shop", "retry-limit", "Kubernetes", "Zoë"];

    let scribe = ask(&[("listen.provider", "elevenlabs")]);
    assert_eq!((scribe.all("keyterms"), scribe.all("language_code")), (terms.into(), vec!["pt"]));
    assert_eq!(ask(&[("listen.provider", "elevenlabs-realtime")]).all("model_id"), ["scribe_v2"]);
    let older = ask(&[("listen.provider", "openai")]);
    assert_eq!(older.all("prompt"), [terms.join(", ")]);
    assert_eq!((older.all("model"), older.all("language")), (vec!["whisper-1"], vec!["pt"]));
    let newer = ask(&[("listen.model", "gpt-transcribe")]);
    assert_eq!((newer.all("keywords[]"), newer.all("languages[]")), (terms.into(), vec!["pt"]));
}

#[test]
fn a_blip_is_ridden_out_and_a_refusal_shows_until_it_is_over() {
    let (home, vendors) = customer();
    for provider in ["elevenlabs", "openai"] {
        configure(&home, &[("listen.provider", provider)]);
        vendors.plan_transcription([Mishap::QuotaSpent, Mishap::Busy(0), Mishap::Broken]);
        fails(transcribe(&home), "QUOTA_SPENT");
        assert!(home.json(&["status"])["problems"].to_string().contains("quota is spent"));
        vendors.transcripts(&["At last."]);
        transcribe(&home).ok().mentions("At last.");
        assert_eq!(home.json(&["status"])["recognition"]["ready"], true);
    }
    configure(&home, &[("listen.model", "whisper-0")]);
    fails(transcribe(&home), "MODEL_RETIRED").mentions("listen.model");
}

#[test]
fn realtime_scribe_is_sent_the_speech_while_it_is_spoken() {
    let room = Room::new();
    let url = room.vendors.url();
    configure(&room, &[("listen.provider", "elevenlabs-realtime"), ("elevenlabs.base_url", &url)]);
    room.vox(&["config", "set", "ELEVENLABS_API_KEY"]).feed("quincewrongkey").ok();
    let refused = listen(&room, &[]);
    room.mic.say("Hello");
    fails(refused.finish(), "BAD_KEY");
    room.mic.wait_until_closed();

    room.vendors.give_keys(&room);
    room.vendors.plan_transcription([Mishap::Broken]);
    room.vendors.transcripts(&[WORDS]);
    let mut talk = listen(&room, &["--push-to-talk"]);
    room.mic.say(WORDS);
    vox_rig::wait::until("audio", || room.vendors.overheard().contains("input_audio_chunk"));
    assert!(room.vendors.dictated().is_empty());
    drop(talk.stdin());
    assert_eq!(talk.finish().ok().json()["text"], WORDS);

    let [broken, whole] = room.vendors.dictated().try_into().unwrap();
    assert_eq!(broken.audio, whole.audio);
    let samples = whole.audio.iter().map(|sample| f32::from(*sample) / 32_768.0).collect();
    Sound::new(samples, 16_000).assert_like(&Sound::spoken(WORDS));
}
