//! Spoken commands: how many are understood, and how soon Vox answers.

use std::time::Duration;

use vox_commands::{Command, Found, find, hints, parse, split};
use vox_rig::{Run, Sound, wait};

use crate::report::{Row, Samples};
use crate::stage::Stage;
use crate::{corpus, inbox};

const COMMANDS: &str = include_str!("commands.txt");
const NAMES: [&str; 5] = ["shop", "shop coupons", "billing", "website", "backend"];
const PIPER: [&str; 2] = ["ljspeech", "john"];
const KOKORO: [&str; 5] = ["af_heart", "af_bella", "am_michael", "bf_isabella", "bm_george"];
/// Half of `listen.pause_ms`, which ends a command that needs nothing more.
const PAUSE: Duration = Duration::from_millis(600);

/// What Vox would do, to whom. `None` if it would do nothing, or ask first.
fn action(said: &str) -> Option<String> {
    let names = NAMES.map(String::from);
    let sure = |found: Found| found.is_sure.then(|| names[found.options[0].0].clone());
    let named =
        |who: &str| if who.is_empty() { Some(String::new()) } else { sure(find(who, &names)) };
    let command = match parse(said)? {
        Command::Approve(who) => Command::Approve(named(&who)?),
        Command::Describe(who) => Command::Describe(named(&who)?),
        Command::Interrupt(who) => Command::Interrupt(named(&who)?),
        Command::Jump(who) => Command::Jump(named(&who)?),
        Command::Deny(rest) => Command::Deny(sure(split(&rest, &names))?),
        Command::Tell(rest) => Command::Tell(sure(split(&rest, &names))?),
        Command::Start(agent, rest) => Command::Start(agent, sure(split(&rest, &names))?),
        other => other,
    };
    Some(format!("{command:?}"))
}

pub(crate) fn understood(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    stage.install_kokoro();
    stage.configure("listen.vocabulary", &hints(NAMES.map(String::from)).join(","));
    let heard = || {
        stage.vox(&["--json", "transcribe", "clip.wav"]).run().json()["text"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    let (mut right, mut wrong, mut all) = (0, 0, 0);
    for (voice, said) in
        PIPER.iter().chain(&KOKORO).flat_map(|voice| COMMANDS.lines().map(move |it| (voice, it)))
    {
        stage.run(&["say", "--strict", "--voice", voice, "--out", "said.wav", said]).ok();
        let sound = Sound::from_wav(&stage.path("said.wav"));
        let gap = Sound::new(vec![0.0; sound.rate() / 2], sound.rate());
        Sound::joined(&[&gap, &sound, &gap]).save(&stage.path("clip.wav"));
        let (words, meant) = (heard(), action(said).expect("a command"));
        match action(&words) {
            Some(taken) if taken == meant => right += 1,
            taken => {
                eprintln!("{voice} said: {said} Heard: {words} Taken for: {taken:?}");
                wrong += usize::from(taken.is_some());
            }
        }
        all += 1;
    }
    let talk =
        Vec::from_iter(["readers/", "accented/"].iter().flat_map(|set| corpus::clips(stage, set)));
    let is_acted_on = |(sound, _): &&(Sound, String)| {
        sound.save(&stage.path("clip.wav"));
        parse(&heard()).is_some()
    };
    vec![
        Samples::new("%", [100.0 * f64::from(all - right) / f64::from(all)]).at_most(
            &format!("Commands not understood at once, of {all}"),
            5.0,
            "fixed",
        ),
        Samples::new("times", [wrong as f64]).at_most(
            "One was taken for another action",
            0.0,
            "never",
        ),
        Samples::new("times", [talk.iter().filter(is_acted_on).count() as f64]).at_most(
            &format!("Talk was taken for a command, of {} clips", talk.len()),
            0.0,
            "never",
        ),
    ]
}

pub(crate) fn reply(stage: &Stage) -> Vec<Row> {
    stage.install_recognizer();
    let (repo, mic) = (stage.enabled_repo("shop"), stage.server.plug_in_microphone());
    let mut waiting = inbox::request(stage, &repo, "bench", "make docs");
    stage.ended_history(1);
    let room = stage.server.record("mic_feed");
    let measure = |run| {
        // A new answer each time, so that the cache has none.
        let said = Sound::joined(&[
            &Sound::silence(0.4),
            &Sound::spoken(&format!("Be quiet for {} minutes.", 20 + run)),
        ]);
        wait::for_value("a command that is understood", || {
            let key = stage.vox(&["listen", "--command"]).start();
            stage.wait_until_listening();
            stage.ear.take();
            let _feeding = mic.start_feeding(&said);
            let is_understood = key.finish().stdout.contains("Snoozed");
            let (ended, answered) = (room.take_timed().1?.1, stage.ear.take_timed().1?.0);
            is_understood.then(|| answered.saturating_duration_since(ended + PAUSE))
        })
    };
    let row = Samples::timed(measure).at_most(
        "The end of a command's pause, to the answer's first sound",
        300.0,
        "fixed",
    );
    waiting.kill().and_then(|()| waiting.wait()).expect("its end");
    vec![row]
}
