//! How soon a local call answers, and how soon it falls silent when it is interrupted.

use std::time::{Duration, Instant};

use vox_rig::agents::{Agent, Reply};
use vox_rig::{Layout, Phone, Rig, Run, Sound, wait};

use crate::report::{Row, Samples};
use crate::stage::{Stage, sentence};

const INTERRUPTED: &str = "the user spoke over a reply";

/// A call with the default recognizer and voice.
fn call() -> Phone {
    dialled(Phone::on(Rig::fresh(Layout::Together), &[Agent::Pi]))
}

fn dialled(phone: Phone) -> Phone {
    phone.install_voices();
    phone.use_real_recognizer();
    script(&phone, "Fine.");
    phone.dial();
    phone
}

/// A stray utterance must not use up the script, which would end the call.
fn script(phone: &Phone, first: &str) {
    phone.model.script([first].into_iter().chain(["Fine."; 20]).map(Reply::text));
}

pub(crate) fn reply(_: &Stage) -> Vec<Row> {
    let (phone, question) = (call(), Sound::spoken("What does the code do after a time out?"));
    let room = phone.server.record("mic_feed");
    // Returns the wait for the reply, and its sound.
    let ask = |reply: &str| {
        wait::for_value("an exchange of just two turns", || {
            phone.wait_for_the_users_turn();
            phone.ear.take();
            room.take();
            let before = phone.call_turns().len();
            script(&phone, reply);
            phone.mic.feed(&question);
            phone.call_turn(before + 2);
            phone.wait_for_the_users_turn();
            let began = room.take_timed().1.expect("the question").0;
            let (sound, times) = phone.ear.take_timed();
            let ended = began + Duration::from_secs_f32(question.seconds());
            let turns = phone.call_turns();
            let is_plain = turns.len() == before + 2 && turns[before + 1]["heard_text"] == reply;
            is_plain.then_some((times?.0.saturating_duration_since(ended), sound))
        })
    };
    let to_sound = Samples::timed(|run| ask(&sentence(run)).0);
    let clauses = "The client retries, and nothing caps it. Each try waits. Then it gives up.";
    let pause = |sound: Sound| Samples::new("ms", [f64::from(sound.longest_pause()) * 1000.0]);
    let what = "A call: the end of a question, to the reply's first sound";
    vec![
        to_sound.at_most(what, 700.0, "fixed"),
        pause(ask(clauses).1).row("The longest pause in a reply of four clauses"),
        pause(phone.rendering(clauses)).row("The same, voiced as one text"),
    ]
}

pub(crate) fn interruption(_: &Stage) -> Vec<Row> {
    let (phone, objection) = (call(), Sound::spoken("Hold on, what about the database?"));
    let to_silence = Samples::timed(|_| {
        // One that fell in a pause would seem instant.
        wait::for_value("an interruption that falls on sound", || {
            phone.wait_for_the_users_turn();
            phone.ear.take();
            script(&phone, &"all our oil ".repeat(16));
            phone.mic.say("Tell me more about that.");
            phone.ear.wait_for(0.01);
            phone.ear.listen_for(1.0);
            phone.model.pause(true);
            let spoke = Instant::now();
            let speaking = phone.mic.start_feeding(&objection);
            let silent = phone.ear.take_timed().1.expect("the reply").1;
            speaking.finish();
            phone.model.pause(false);
            silent.checked_duration_since(recognized(&phone).filter(|time| *time > spoke)?)
        })
    });
    vec![to_silence.at_most("A call: a recognized interruption, to silence", 100.0, "fixed")]
}

/// On open speakers that distort, in a room that rings, beside eight busy processes.
pub(crate) fn echo(_: &Stage) -> Vec<Row> {
    let phone = dialled(Phone::in_a_live_room(Rig::fresh(Layout::Together), &[Agent::Pi]));
    let _busy = [(); 8]
        .map(|()| phone.command("sh").args(["-c", "while :; do :; done"]).in_own_session().start());
    let begin = |reply: &str| {
        phone.wait_for_the_users_turn();
        let before = phone.call_turns().len();
        script(&phone, reply);
        phone.mic.say("What does the code do after a time out?");
        phone.call_turn(before + 2);
        before
    };
    let pauses = || phone.log().matches(INTERRUPTED).count();
    let is_disturbed = |run: &usize| {
        let (paused, reply) = (pauses(), format!("{} {}", sentence(*run), sentence(run + 7)));
        let before = begin(&reply);
        phone.wait_for_the_users_turn();
        let turns = phone.call_turns();
        let is_whole = turns.len() == before + 2 && turns[before + 1]["heard_text"] == reply;
        if !is_whole || pauses() > paused {
            eprintln!("{} pauses in {:?}", pauses() - paused, &turns[before..]);
        }
        !is_whole || pauses() > paused
    };
    let disturbed = (0..20).filter(is_disturbed).count();
    let goes_on = |run: &usize| {
        let before = begin(&(0..6).map(|it| sentence(run + it) + " ").collect::<String>());
        phone.call_when("a sentence", |log| {
            log["turns"][before + 1]["heard_text"].as_str() > Some("")
        });
        let paused = pauses();
        phone.mic.say("Hold on, what about the database?");
        phone.wait_for_the_users_turn();
        let turns = phone.call_turns();
        let is_cut = turns[before + 1]["delivery"] == "cut";
        if !is_cut {
            eprintln!("{} pauses in {:?}", pauses() - paused, &turns[before..]);
        }
        !is_cut
    };
    let missed = (0..20).filter(goes_on).count();
    let times = |count: usize| Samples::new("times", [count as f64]);
    vec![
        times(disturbed).at_most("A busy call's echo paused or cut its reply, of 20", 0.0, "never"),
        times(missed).at_most("A person could not interrupt it, of 20", 0.0, "never"),
    ]
}

/// When the log says that the latest one was.
fn recognized(phone: &Phone) -> Option<Instant> {
    let log = phone.log();
    let line = log.lines().rfind(|line| line.contains(INTERRUPTED))?;
    let time: jiff::Timestamp =
        line.split(' ').next().and_then(|it| it.parse().ok()).expect("a time");
    Some(Instant::now() - jiff::Timestamp::now().duration_since(time).unsigned_abs())
}
