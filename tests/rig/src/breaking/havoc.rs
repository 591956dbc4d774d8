//! Speech over music while things are being stored, and then a blow to one process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::vendors::tone;
use crate::{Home, Layout, Rig, Run, Signal, signal, wait};

pub const SERVER: &str = "the sound server";
pub const VICTIMS: [&str; 6] =
    ["synth", "playback", "programs", "conversation", "launcher", SERVER];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blow {
    Kill,
    /// Until every command that was under way has ended.
    Freeze,
}

impl Blow {
    /// Returns the process that was struck.
    pub fn strike(self, rig: &Rig, victim: &str, after: Duration) -> u32 {
        let pid =
            if victim == SERVER { rig.server.id() } else { rig.pid_of(victim).expect("a victim") };
        std::thread::sleep(after);
        eprintln!("{self:?} {victim} after {after:?}");
        signal(pid, if self == Self::Kill { Signal::KILL } else { Signal::STOP });
        pid
    }

    /// Does what Vox cannot do for itself.
    pub fn relent(self, rig: &mut Rig, victim: &str, pid: u32) {
        match self {
            Self::Freeze => signal(pid, Signal::CONT),
            Self::Kill if victim == SERVER => rig.restart_server(),
            Self::Kill => wait::until("its end", || rig.pid_of(victim) != Some(pid)),
        }
    }
}

pub struct Havoc {
    rig: Rig,
    repo: PathBuf,
    random: fastrand::Rng,
    round: usize,
}

impl Havoc {
    pub fn new(seed: u64) -> Self {
        let rig = Rig::steady(Layout::Apart);
        rig.configure("rate", "200");
        rig.configure("notify", "n");
        rig.write("long.mp3", tone(400, 0.3, 20.0));
        rig.write("brief.mp3", tone(500, 0.3, 0.5));
        rig.run(&["music", "add", "long.mp3"]).ok();
        let repo = rig.enabled_repo("shop");
        let store_and_wait = |step| {
            let kept = store(&rig, &repo, 0, step);
            rig.wait_for_events();
            kept
        };
        let kept: BTreeSet<_> = (0..4).flat_map(store_and_wait).collect();
        assert!(kept.len() == 3 && kept.is_subset(&stored(&rig, 0)), "with no blow, {kept:?}");
        Self { rig, repo, random: fastrand::Rng::with_seed(seed), round: 0 }
    }

    /// Panics if a command hangs or lies, a sound or a stored thing is lost track of, or Vox
    /// does not work afterwards.
    pub fn round(&mut self, victim: &str, blow: Blow) {
        self.round += 1;
        let (rig, round) = (&mut self.rig, self.round);
        let mut kept = stored(rig, round);
        rig.run(&["music", "play", "long"]).ok();
        let words = format!("This is round {round}, and it takes a moment to say all of it.");
        let speaking = rig.vox(&["--json", "say", &words]).start();
        let (is_over, after) =
            (AtomicBool::new(false), Duration::from_millis(self.random.u64(..1200)));

        let pid = std::thread::scope(|scope| {
            let steps = (0..400).take_while(|_| !is_over.load(Ordering::Relaxed));
            scope.spawn(|| kept.extend(steps.flat_map(|step| store(rig, &self.repo, round, step))));
            let pid = blow.strike(rig, victim, after);
            is_over.store(true, Ordering::Relaxed);
            rig.run(&["status"]).ok();
            pid
        });
        let said = speaking.finish().json();
        blow.relent(rig, victim, pid);

        rig.run(&["daemon", "start"]).ok();
        let now = stored(rig, round);
        let lost: Vec<_> = kept.difference(&now).collect();
        assert!(lost.is_empty(), "{lost:?} was lost");
        assert_music_is_in_hand(rig);
        let history = rig.ended_history(0);
        let told = history.iter().find(|entry| entry["id"] == said["id"]);
        assert!(
            said["id"].is_null() || told.is_some_and(|it| it["delivery"] == said["delivery"]),
            "{said} {told:?}"
        );
        rig.ear.take();
        rig.assert_speaks("It works.");
        rig.hook(&json!({ "hook_event_name": "UserPromptSubmit", "cwd": self.repo }));
        rig.wait_for_events();
        wait::until("the hooks' problem to go", || !rig.vox_path("run/hook.problem").exists());
        let status = rig.json(&["status"]);
        assert_eq!((&status["problems"], &status["queued"]), (&json!([]), &json!(0)));
    }
}

/// Returns what Vox then says is stored, which is nothing if the command fails.
fn store(home: &Home, repo: &Path, round: usize, step: usize) -> BTreeSet<String> {
    let ask = |arguments: &[&str]| home.vox(&["--json"]).args(arguments).run().json();
    let words = format!("Step {step} of round {round}.");
    match step % 4 {
        0 => texts([&ask(&["music", "add", "brief.mp3"])], "album_id"),
        1 => texts([&ask(&["rec", "new", &words])], "id"),
        2 => {
            let payload =
                json!({ "session_id": format!("round-{round}."), "cwd": repo, "prompt": words });
            home.vox(&["hook", "UserPromptSubmit"]).feed(payload.to_string()).ok();
            BTreeSet::new()
        }
        _ => context(home, round),
    }
}

fn context(home: &Home, round: usize) -> BTreeSet<String> {
    let shown = home.run(&["--json", "context", "show", "-n", "100", &format!("round-{round}.")]);
    listed(&shown.json()["entries"], "text")
}

fn stored(home: &Home, round: usize) -> BTreeSet<String> {
    let mut all = context(home, round);
    all.extend(listed(&home.json(&["music", "list"])["programs"], "id"));
    all.extend(listed(&home.json(&["rec", "list"])["recordings"], "id"));
    all
}

fn listed(entries: &Value, field: &str) -> BTreeSet<String> {
    texts(entries.as_array().into_iter().flatten(), field)
}

fn texts<'a>(entries: impl IntoIterator<Item = &'a Value>, field: &str) -> BTreeSet<String> {
    entries.into_iter().filter_map(|entry| entry[field].as_str()).map(Into::into).collect()
}

/// It plays on, or is paused and silent until it is resumed. It is left stopped.
fn assert_music_is_in_hand(rig: &Rig) {
    let program = || rig.json(&["music", "status"])["program"].take();
    if program()["paused"] == true {
        rig.ear.take();
        rig.run(&["music", "resume"]).ok();
    }
    wait::until("the music", || {
        program()["audible"] == true && !rig.ear.listen_for(0.1).is_silent()
    });
    rig.run(&["music", "stop"]).ok();
}
