//! A warm Vox with its default settings, and the ways to time what it or a peer does.

use std::ops::Deref;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use vox_rig::{Layout, Rig, Run, wait};

/// A different 12-word sentence for each run, so that no cache can answer.
pub(crate) fn sentence(run: usize) -> String {
    const THINGS: [&str; 6] = ["parser", "server", "client", "router", "loader", "linter"];
    const PLACES: [&str; 6] = ["main", "test", "next", "old", "new", "first"];
    let (thing, place) = (THINGS[run % 6], PLACES[run / 6 % 6]);
    format!("The {thing} is fixed and every check passes on the {place} branch.")
}

/// A process's resident memory.
pub(crate) fn megabytes(pid: u32) -> f64 {
    let status = fs_err::read_to_string(format!("/proc/{pid}/status"));
    let status = status.expect("a running process");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kibibytes.expect("VmRSS") * 1024.0 / 1e6
}

/// A process's user and system time. Linux counts it in hundredths of a second.
pub(crate) fn busy_seconds(pid: u32) -> f64 {
    let stat = fs_err::read_to_string(format!("/proc/{pid}/stat")).expect("a running process");
    stat.split(' ').skip(13).take(2).map(|it| it.parse::<f64>().expect("ticks")).sum::<f64>()
        / 100.0
}

pub(crate) struct Stage(Rig);

impl Stage {
    pub(crate) fn warm() -> Self {
        let rig = Rig::fresh(Layout::Together);
        rig.install_voices();
        assert_eq!(rig.json(&["say", "The voice is warming up."])["provider"], "local");
        rig.ear.take();
        Self(rig)
    }

    /// From the start of the process to its first sample at the speaker. `then` may stop it.
    /// The device is released first, as it is before nearly every real notice.
    pub(crate) fn time_to_sound(&self, command: &mut Command, then: impl FnOnce()) -> Duration {
        wait::until("the device to be released", || self.server.streams() == 0);
        self.time_to_sound_now(command, then)
    }

    /// For a peer that never lets go of the device.
    pub(crate) fn time_to_sound_now(&self, command: &mut Command, then: impl FnOnce()) -> Duration {
        let start = Instant::now();
        let process = command.start();
        self.ear.wait_for(0.01);
        then();
        process.finish().ok();
        self.ear.take_timed().1.expect("sound").0 - start
    }

    /// From the start of the process to its exit, with `input` on stdin.
    pub(crate) fn time_to_exit(&self, command: &mut Command, input: &str) -> Duration {
        let input = fs_err::File::open(self.write("stdin", input)).expect("the input");
        command.stdin(input.into_file()).stdout(Stdio::null());
        let start = Instant::now();
        assert!(command.status().expect("the program").success());
        start.elapsed()
    }

    pub(crate) fn hush(&self) {
        self.run(&["hush"]).ok();
    }

    /// The daemon's resident memory.
    pub(crate) fn megabytes(&self) -> f64 {
        megabytes(self.daemons[0].id())
    }

    /// The daemon's.
    pub(crate) fn busy_seconds(&self) -> f64 {
        busy_seconds(self.daemons[0].id())
    }
}

impl Deref for Stage {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.0
    }
}
