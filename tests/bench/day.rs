//! A day of ten agents, in compressed time and through real processes.

mod needs;
mod world;

use std::time::{Duration, Instant};

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::Value;
use vox_rig::{Process, Run, wait};

use self::needs::{Channel, Kind, Need};
use self::world::{AGENTS, World};
use crate::report::{Row, Samples};
use crate::stage::Stage;

const SEED: u64 = 2026;
const HOURS: usize = 12;
const STEPS_AN_HOUR: usize = 14;
/// A meeting has this long to bring silence.
const TO_FALL_SILENT: Duration = Duration::from_secs(1);
const COUNTS: [&str; 5] = [
    "needs that were never told",
    "needs told twice",
    "answers that reached the wrong request",
    "approvals that nobody gave",
    "sounds in a meeting",
];

/// What befalls the user as an hour begins. It lasts for that hour.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Hour {
    AtDesk,
    Restart,
    Upgrade,
    Meeting,
    Away,
    LinkLost,
}

/// Each count, in the order of [`COUNTS`].
#[derive(Default)]
struct Tally {
    untold: usize,
    told_twice: usize,
    misdirected: usize,
    unasked_approvals: usize,
    sounds: usize,
}

struct Day {
    world: World,
    random: Rng,
    hour: Hour,
    open: Vec<Need>,
    /// With the push of each, so that its answer can be sent again when it is stale.
    closed: Vec<(Need, Option<Value>)>,
    tally: Tally,
    channels: Vec<Channel>,
    returns: Vec<Timestamp>,
}

pub(crate) fn day(_: &Stage) -> Vec<Row> {
    let mut day = Day::new();
    // These two would hide a leak, so they come before memory is looked at.
    let mut hours = vec![Hour::AtDesk, Hour::Restart, Hour::Upgrade];
    let mut rest = [Hour::Meeting, Hour::Away, Hour::LinkLost, Hour::AtDesk].repeat(3);
    day.random.shuffle(&mut rest[..8]);
    hours.extend(rest.into_iter().take(HOURS - hours.len()));
    let memory = Vec::from_iter(hours.into_iter().map(|hour| {
        day.live(hour, STEPS_AN_HOUR);
        day.world.megabytes()
    }));
    let counts = day.end();
    let used = |channel| day.channels.iter().filter(|it| **it == channel).count();
    eprintln!(
        "{} requests; answered by {:?}; {memory:.0?} MB",
        day.closed.len(),
        Channel::ALL.map(|it| (it, used(it)))
    );

    let once = |unit, value: f64| Samples::new(unit, [value]);
    let mut rows = Vec::from_iter(COUNTS.iter().zip(counts).map(|(what, count)| {
        once("times", count as f64).at_most(&format!("A day of ten agents: {what}"), 0.0, "never")
    }));
    let unused = Channel::ALL.into_iter().filter(|it| used(*it) == 0).count();
    let peak = |hours: &[f64]| hours.iter().copied().fold(0.0, f64::max);
    let growth =
        100.0 * (peak(&memory[HOURS - 3..]) / peak(&memory[HOURS / 2 - 1..HOURS - 4]) - 1.0);
    rows.push(once("channels", unused as f64).at_most(
        "Channels that it left untried",
        0.0,
        "none",
    ));
    rows.push(once("%", growth).at_most(
        "The daemon's growth, from midday to evening",
        5.0,
        "flat",
    ));
    rows
}

/// The same day with one fault for each count, to show that each can be found.
pub(crate) fn spoiled(_: &Stage) -> Vec<Row> {
    let mut day = Day::new();
    day.world
        .laptop
        .vox(&["config", "set", "notify", "n"])
        .current_dir(day.world.repo(0))
        .run()
        .ok();
    day.world.laptop.configure("presence.meeting", "n");
    for agent in 0..4 {
        day.open.push(Need::open(&day.world, agent, Kind::Permission, agent));
    }
    day.open[3].is_told(&day.world, false);
    day.world.laptop.run(&["again"]).ok();
    day.world.laptop.run(&["approve", &day.open[1].id]).ok();
    day.world.laptop.run(&["deny", &day.open[2].id, "It was meant for another."]).ok();
    day.live(Hour::Meeting, 0);
    let missed = day.end().into_iter().filter(|count| *count == 0).count();
    vec![Samples::new("faults", [missed as f64]).at_most(
        "Faults put into such a day that it did not find, of 5",
        0.0,
        "none",
    )]
}

impl Day {
    fn new() -> Self {
        let (open, closed, tally, channels, returns) = Default::default();
        Self {
            world: World::start(),
            random: Rng::with_seed(SEED),
            hour: Hour::AtDesk,
            open,
            closed,
            tally,
            channels,
            returns,
        }
    }

    fn live(&mut self, hour: Hour, steps: usize) {
        eprintln!("{hour:?}, with {} open", self.open.len());
        let meeting = self.begin(hour);
        for _ in 0..steps {
            self.step();
        }
        if meeting.is_some() {
            // Whatever is said now has to be held.
            self.world.finish_a_turn();
            let heard = self.world.laptop.ear.listen_for(2.0).is_silent()
                && self.world.laptop.ear.take().is_silent();
            self.tally.sounds += usize::from(!heard);
        }
        drop(meeting);
        self.returns.extend((hour == Hour::Away).then(Timestamp::now));
        self.world.come_back(hour == Hour::LinkLost);
        self.hour = Hour::AtDesk;
    }

    fn begin(&mut self, hour: Hour) -> Option<Process> {
        self.hour = hour;
        match hour {
            Hour::AtDesk => {}
            Hour::Restart => self.world.restart(),
            Hour::Upgrade => self.world.upgrade(),
            Hour::Away => self.world.go_away(),
            Hour::LinkLost => self.world.lose_the_link(),
            Hour::Meeting => {
                let (start, meeting) =
                    (Instant::now(), self.world.microphone.recorded_by("Meeting", &[]));
                let last = self.world.laptop.ear.take_timed().1.map(|(_, last)| last);
                self.tally.sounds +=
                    usize::from(last.is_some_and(|it| it > start + TO_FALL_SILENT));
                return Some(meeting);
            }
        }
        None
    }

    fn step(&mut self) {
        let agent = self.random.usize(..AGENTS.len());
        match self.open.iter().position(|it| it.agent == agent) {
            Some(at) => self.answer(at),
            None if self.open.len() > 4 => {
                let at = self.random.usize(..self.open.len());
                self.answer(at);
            }
            None => {
                let kind = Kind::MIX[self.random.usize(..Kind::MIX.len())];
                self.open.push(Need::open(
                    &self.world,
                    agent,
                    kind,
                    self.open.len() + self.closed.len(),
                ));
                self.answer_late(agent);
            }
        }
    }

    /// Approves the agent's last request again, now that it has another.
    fn answer_late(&mut self, agent: usize) {
        let Some((old, push)) = self.closed.iter().rfind(|it| it.0.agent == agent) else { return };
        self.tally.misdirected +=
            usize::from(self.world.home(agent).run(&["approve", &old.id]).code == Some(0));
        push.iter().for_each(|push| self.world.ntfy.press(push, "Approve"));
    }

    fn answer(&mut self, at: usize) {
        let is_oldest = self.open[..at].iter().all(|it| it.kind == Kind::Done);
        let mut need = self.open.remove(at);
        let is_cut_off = self.hour == Hour::LinkLost && World::is_on_box(need.agent);
        let ways: &[Channel] = match self.hour {
            _ if is_cut_off => &[Channel::Phone],
            Hour::Away => &[Channel::Phone],
            Hour::Meeting => {
                &[Channel::Banner, Channel::Panel, Channel::Command, Channel::Keyboard]
            }
            _ if is_oldest && !World::is_on_box(need.agent) => &[Channel::Voice],
            _ => &[Channel::Banner, Channel::Panel, Channel::Command, Channel::Keyboard],
        };
        let (channel, allows) =
            (need.kind.or_nearest(ways[self.random.usize(..ways.len())]), self.random.bool());
        let is_told = need.kind == Kind::Done
            || if is_cut_off {
                need.push(&self.world).is_some()
            } else {
                need.is_told(&self.world, self.hour == Hour::Meeting)
            };
        if !is_told {
            eprintln!("never told: {}", need.summary);
        }
        self.tally.untold += usize::from(!is_told);
        let (push, channel) =
            (need.push_so_far(&self.world), if is_told { channel } else { Channel::Keyboard });
        let (got, meant) = need.answer(&self.world, channel, allows);
        if got != meant {
            eprintln!("{channel:?} meant {meant:?}, and {} got {got:?}", need.summary);
            *if got == "allow" {
                &mut self.tally.unasked_approvals
            } else {
                &mut self.tally.misdirected
            } += 1;
        }
        self.channels.push(channel);
        let push = push.filter(|_| need.kind == Kind::Permission);
        self.closed.push((need, push));
    }

    fn end(&mut self) -> [usize; 5] {
        while !self.open.is_empty() {
            self.answer(self.open.len() - 1);
        }
        wait::until("quiet", || self.world.laptop.json(&["status"])["playing"] == false);
        let histories = [self.world.laptop.history(), self.world.dev_box.history()];
        for (need, _) in &self.closed {
            let times = need.times_told(
                &self.world,
                &histories[usize::from(World::is_on_box(need.agent))],
                &self.returns,
            );
            if times > 1 {
                eprintln!("told {times} times: {}", need.summary);
            }
            self.tally.told_twice += usize::from(times > 1);
        }
        let Tally { untold, told_twice, misdirected, unasked_approvals, sounds } = self.tally;
        [untold, told_twice, misdirected, unasked_approvals, sounds]
    }
}
