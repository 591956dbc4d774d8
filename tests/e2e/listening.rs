//! Speech into the microphone, and audio files, as text.

mod files;
mod vendors;
mod waiting;

use std::io::Write;
use std::ops::Deref;

use serde_json::json;
use vox_rig::vendors::Vendors;
use vox_rig::{Finished, Home, Layout, Microphone, Process, Rig, Run, Sound, built, wait};

use crate::text;

const WORDS: &str = "Please run the tests again, and then push the branch.";
const YOUNG_MAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speech/young-man.wav");

/// A rig with a microphone, whose recognizer is scripted. It acts as the rig.
struct Room {
    mic: Microphone,
    rig: Rig,
    vendors: Vendors,
}

impl Room {
    fn new() -> Self {
        let rig = Rig::steady(Layout::Together);
        rig.configure("listen.seconds", "200");
        Self { mic: rig.server.plug_in_microphone(), vendors: scripted(&rig), rig }
    }
}

impl Deref for Room {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

/// Makes a fake compatible server the recognizer.
pub(crate) fn scripted(home: &Home) -> Vendors {
    let vendors = Vendors::start();
    home.configure("listen.provider", "openai");
    home.configure("openai.base_url", &vendors.compatible_url());
    vendors
}

/// Starts `vox --json listen`, and returns once it hears.
fn listen(home: &Home, flags: &[&str]) -> Process {
    let listen = home.vox(&[&["--json", "listen"], flags].concat()).start();
    home.wait_until_listening();
    listen
}

#[track_caller]
fn fails(finished: Finished, reason: &str) -> Finished {
    assert_eq!(finished.json()["reason"], reason, "{}", finished.output());
    finished.exits(1)
}

#[track_caller]
pub(crate) fn assert_is_the_young_man(words: &str) {
    let words = words.to_lowercase();
    assert!(words.starts_with("he was not") && words.contains("young man"), "{words}");
}

pub(crate) fn young_man() -> Sound {
    Sound::from_wav(YOUNG_MAN.as_ref())
}

#[test]
fn speech_comes_out_as_text_and_no_audio_is_kept() {
    let rig = Rig::steady(Layout::Apart);
    let mic = rig.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
    rig.install_recognizer();
    rig.configure("listen.seconds", "200");
    let files = || rig.vox_files("");
    let before = files();

    let plain = rig.vox(&["listen"]).start();
    rig.wait_until_listening();
    mic.feed(&young_man());
    let plain = plain.finish().ok();
    assert_is_the_young_man(&plain.stdout);
    assert_eq!((plain.stdout.lines().count(), &*plain.stderr), (1, ""));
    mic.wait_until_closed();
    assert_eq!(files(), before);

    // Neither of the others ends the listen or becomes words.
    let short = listen(&rig, &[]);
    let yes = Sound::spoken("Yes.");
    let rumble = (0..32_000).map(|at| (at as f32 * 0.04).sin() * (at as f32 * 0.013).sin() / 4.0);
    for sound in [Sound::hiss(1.0), Sound::new(rumble.collect(), 16_000), Sound::silence(1.5), yes]
    {
        mic.feed(&sound);
    }
    let short = short.finish().ok().json();
    assert_eq!(text(&short["text"]).to_lowercase().trim_end_matches(['.', '!']), "yes");
}

#[test]
fn silence_hiss_a_click_and_the_tone_never_reach_a_recognizer() {
    let room = Room::new();
    room.vendors.transcripts(&["Yes."]);
    room.configure("listen.seconds", "1");
    fails(room.run(&["--json", "listen"]), "MICROPHONE_SILENT").mentions("Unmute it");

    let mic = room.mic.beside_the_speaker();
    let mut talk = listen(&room.rig, &["--push-to-talk"]);
    let gap = Sound::silence(0.5);
    mic.feed(&Sound::joined(&[&Sound::click(), &gap, &Sound::hiss(1.0), &gap, &Sound::click()]));
    drop(talk.stdin());
    fails(talk.finish(), "NOTHING_HEARD");

    let _mic = mic.in_a_quiet_room();
    fails(room.rig.run(&["--json", "listen"]), "NOTHING_HEARD").mentions("vox devices");
    assert!(room.vendors.dictated().is_empty());
}

#[test]
fn a_pause_to_think_is_inside_the_utterance_and_the_audio_is_saved_if_asked() {
    let room = Room::new();
    room.vendors.transcripts(&[WORDS]);
    room.configure("listen.pause_ms", "3000");
    let listening = listen(&room, &["--save", "kept.wav"]);
    let half = Sound::spoken("Please run the tests");
    let speech = Sound::joined(&[&half, &Sound::silence(1.8), &half]);
    room.mic.feed(&speech);

    assert_eq!(listening.finish().ok().json(), json!({ "text": WORDS }));
    let kept = Sound::from_wav(&room.path("kept.wav"));
    kept.assert_like(&speech);
    assert_eq!(room.vendors.dictated().last().unwrap().audio.len(), kept.samples().len());
}

#[test]
fn recognition_starts_in_the_pause_and_other_speech_waits_for_the_end() {
    let room = Room::new();
    room.vendors.transcripts(&["Hold on."]);
    let mut talk = listen(&room, &["--push-to-talk"]);
    room.mic.say("Hold on");
    wait::until("an early try", || !room.vendors.dictated().is_empty());
    room.run(&["say", "--no-wait", crate::SHORT]).ok();
    room.mic.feed(&Sound::silence(1.0));
    assert_eq!(room.history()[0]["delivery"], "queued");

    drop(talk.stdin());
    assert_eq!(talk.finish().ok().json()["text"], "Hold on.");
    assert!(room.vendors.dictated().is_empty());
    assert_eq!(room.ended_history(1)[0]["delivery"], "heard");
}

#[test]
fn push_to_talk_outlasts_a_pause_and_a_terminal_shows_the_level() {
    let room = Room::new();
    room.vendors.transcripts(&["Both halves."]);
    room.configure("listen.pause_ms", "200");
    let command = format!("stty cols 80 rows 24; {} listen --push-to-talk", built("vox").display());
    let mut script = room.command("script");
    let mut terminal = script.env("TERM", "xterm").args(["-qefc", &command, "/dev/null"]).start();
    room.wait_until_listening();
    room.mic.say("The first half");
    room.mic.feed(&Sound::silence(1.5));
    room.mic.say("and the second");
    assert!(terminal.is_running());
    let mut keyboard = terminal.stdin();
    writeln!(keyboard).unwrap();
    terminal.finish().ok().mentions("Press Enter").mentions("██████").mentions("Both halves.");
    assert!(room.vendors.dictated().last().unwrap().seconds() > 3.0);
}

#[test]
fn a_microphone_that_is_lost_is_named_and_loses_no_words() {
    let room = Room::new();
    room.vendors.transcripts(&["So far."]);
    room.configure("listen.pause_ms", "10000");
    let listening = listen(&room, &[]);
    room.mic.say(WORDS);
    room.mic.unplug();
    let heard = listening.finish().ok().json();
    assert_eq!(heard["text"], "So far.");
    assert!(text(&heard["cut_short"]).contains("microphone"), "{heard}");
    fails(room.run(&["--json", "listen"]), "NO_MICROPHONE");
}

#[test]
fn what_is_missing_is_named_before_the_microphone_opens() {
    let rig = Rig::steady(Layout::Together);
    let _mic = rig.server.plug_in_microphone();
    assert_eq!(rig.json(&["status"])["problems"], json!([]));
    fails(rig.run(&["--json", "listen"]), "MODEL_MISSING").mentions("vox models pull");
    rig.configure("listen.provider", "elevenlabs");
    fails(rig.run(&["--json", "listen"]), "NO_KEY").mentions("ELEVENLABS_API_KEY");
    assert!(rig.json(&["status"])["problems"].to_string().contains("needs a key"));
    rig.run(&["doctor"]).exits(1).mentions("✗ recognition");
    fails(rig.run(&["--json", "listen", "--save", "no/such/folder.wav"]), "STORAGE");
    rig.assert_silent();
}

#[test]
fn music_and_speech_pause_for_a_listen_and_go_on_after_it() {
    let room = Room::new();
    room.vendors.transcripts(&["Hold on."]);
    crate::music::add(&room, "Tones", &[(14_000, 0.3, 30.0)]);
    room.run(&["music", "play", "Tones"]).ok();
    room.run(&["say", "--no-wait", &crate::long_text()]).ok();
    wait::until("the speech", || room.history()[0]["delivery"] == "playing");

    let listening = listen(&room, &[]);
    assert!(room.ear.listen_for(1.0).is_silent());
    room.mic.say("Hold on");
    assert_eq!(listening.finish().ok().json()["text"], "Hold on.");
    wait::until("both to go on", || {
        let sound = room.ear.listen_for(0.5);
        sound.peak() > 0.3 && crate::music::levels(&sound, 14_000).iter().all(|it| *it > 0.01)
    });
}

#[test]
fn one_input_of_four_or_a_pair_wired_in_reverse_is_heard_at_its_own_level() {
    let speech = Sound::spoken(WORDS);
    for (map, gains) in [
        ("front-left,front-right,rear-left,rear-right", &[0.0, 0.5, 0.0, 0.0][..]),
        ("aux0,aux1,aux2", &[0.0, 0.0, 0.5]),
        ("front-left,front-right", &[0.5, -0.5]),
    ] {
        let Room { mic, rig, vendors } = Room::new();
        let mic = mic.with_channels(map);
        vendors.transcripts(&[WORDS]);
        let listening = listen(&rig, &["--save", "kept.wav"]);
        mic.feed_channels(&speech, map, gains);
        listening.finish().ok();
        let kept = Sound::from_wav(&rig.path("kept.wav"));
        kept.assert_like(&speech);
        let level = kept.peak() / speech.peak();
        assert!((0.4..0.6).contains(&level), "{map} gave {level}");
    }
}
