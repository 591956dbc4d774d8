//! Hard use and bad luck at full size. `VOX_BENCH_PERCENT` makes the runs shorter.

use std::time::Instant;

use vox_rig::breaking::Blow::{self, Freeze, Kill};
use vox_rig::breaking::{
    CallHavoc, Footprint, Havoc, LIMITS, Limit, SESSIONS, VICTIMS, cap_memory, fire_hooks,
};

use crate::report::{Row, Samples};
use crate::stage::Stage;

/// Of 5,000 hooks each. The context store is full after the first quarter.
const BATCHES: usize = 20;
const TURNS: usize = 25;
const MOST_CONTEXT_MB: f64 = (SESSIONS << 21) as f64 / 1e6;

fn dose(full: usize) -> usize {
    let percent =
        std::env::var("VOX_BENCH_PERCENT").map_or(100, |it| it.parse().expect("a number"));
    (full * percent).div_ceil(100)
}

pub(crate) fn hooks(stage: &Stage) -> Vec<Row> {
    let (repo, start, mut lost) = (stage.enabled_repo("shop"), Instant::now(), 0);
    let batches: Vec<(f64, Footprint)> = (0..BATCHES)
        .map(|_| {
            let complaints = fire_hooks(stage, &repo, dose(TURNS));
            complaints.iter().take(3).for_each(|complaint| eprint!("{complaint}"));
            lost += complaints.len();
            // It waits for the events that are still being worked through.
            stage.run(&["status"]).ok();
            stage.hush();
            stage.ear.take();
            (stage.megabytes(), Footprint::of(stage))
        })
        .collect();
    let took = start.elapsed().as_secs_f64();
    let count = BATCHES * dose(TURNS) * SESSIONS * 10;
    let flat = |what: &str, unit, of: fn(&(f64, Footprint)) -> f64| {
        let quarter = |at| batches.chunks(BATCHES / 4).nth(at).into_iter().flatten();
        let [second, last] = [1, 3].map(|at| Samples::new(unit, quarter(at).map(of)));
        [
            second.row(&format!("{what}, in the second quarter")),
            last.at_most(
                &format!("{what}, in the last"),
                second.median() * 1.1,
                "that and 10% noise",
            ),
        ]
    };
    let most = |of: fn(&Footprint) -> u64| {
        Samples::new(
            "MB",
            batches.iter().map(|(_, it)| of(it)).max().map(|bytes| bytes as f64 / 1e6),
        )
    };
    let mut rows = vec![
        Samples::new("s", [took]).row(&format!("{count} hooks from {SESSIONS} sessions")),
        Samples::new("hooks", [lost as f64]).at_most("Not handed over", 0.0, "none"),
    ];
    rows.extend(flat("Memory", "MB", |it| it.0));
    rows.extend(flat("Descriptors", "open", |it| it.1.descriptors as f64));
    let threads = Samples::new("threads", batches.iter().map(|(_, it)| it.threads as f64));
    rows.extend([
        threads.at_most("Threads", 100.0, "five a session"),
        most(|it| it.other_bytes).at_most(
            "The home at its largest, less the log",
            MOST_CONTEXT_MB + 5.0,
            "2 MiB a session, and 5 MB",
        ),
        most(|it| it.log_bytes).at_most("The log at its largest", 16.8, "four files of 4 MiB"),
    ]);
    rows
}

pub(crate) fn blows(_: &Stage) -> Vec<Row> {
    let blows = [Kill, Freeze, Kill, Kill, Freeze, Kill, Kill, Kill];
    rounds("amid speech, music and writes", &blows, Havoc::new, Havoc::round)
}

pub(crate) fn call_blows(_: &Stage) -> Vec<Row> {
    rounds("in a call", &[Kill, Freeze, Kill, Freeze, Kill], CallHavoc::new, CallHavoc::round)
}

/// Each blow falls on every victim. A round that goes wrong panics, after naming its blow.
fn rounds<T>(
    when: &str,
    blows: &[Blow],
    new: fn(u64) -> T,
    round: fn(&mut T, &str, Blow),
) -> Vec<Row> {
    let mut times = Vec::new();
    for (seed, blow) in (100..).zip(blows).take(dose(blows.len())) {
        let mut havoc = new(seed);
        for victim in VICTIMS {
            let start = Instant::now();
            round(&mut havoc, victim, *blow);
            times.push(start.elapsed().as_secs_f64());
        }
    }
    let what = format!("{} kills and freezes {when}, all come through: one round", times.len());
    vec![Samples::new("s", times).row(&what)]
}

pub(crate) fn scaling(stage: &Stage) -> Vec<Row> {
    // The neural voice alone would take most of the cap.
    stage.configure("provider", "espeak");
    stage.run(&["daemon", "restart"]).ok();
    cap_memory(stage);
    LIMITS.iter().flat_map(|limit| scaling_of(stage, limit)).collect()
}

fn scaling_of(stage: &Stage, limit: &Limit) -> [Row; 3] {
    let time = |size: usize| {
        let runs = (0..dose(5)).map(|_| {
            let attempt = (limit.attempt)(stage, size);
            let is_refused = !attempt.worked && attempt.output.contains(limit.refusal);
            assert!(
                if size > limit.just_under { is_refused } else { attempt.worked },
                "{:.2000}",
                attempt.output
            );
            attempt.took.as_secs_f64() * 1000.0
        });
        Samples::new("ms", runs)
    };
    let (name, most) = (limit.name, limit.just_under);
    let [usual, tenth] = [limit.usual, most / 10].map(|size| time(size).median());
    [
        time(10 * limit.usual).at_most(
            &format!("{name}: {}", 10 * limit.usual),
            10.0 * usual,
            "ten times the usual",
        ),
        time(most).at_most(
            &format!("{name}: {most}"),
            12.0 * tenth,
            "ten times a tenth, and 20% noise",
        ),
        time(limit.far_over).row(&format!("{name}: {}, refused", limit.far_over)),
    ]
}
