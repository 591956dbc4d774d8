//! Real samples of text and JSON, spoiled at random, for the tests of parsers.
//!
//! The cases are the same on every run. `PROPTEST_CASES=100000 cargo test --workspace fuzz` tries
//! more of them, and `PROPTEST_RNG_SEED` others.

mod json;
mod text;

use std::time::{Duration, Instant};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub use self::json::{events, json};
pub use self::text::text;

/// Long enough that only a step which is worse than linear reaches it.
const STEP_TIMEOUT: Duration = Duration::from_secs(20);

/// Gives `test` each case. If it panics or stalls, this fails with the smallest input that does so.
#[track_caller]
pub fn check<S: Strategy>(inputs: S, test: impl Fn(S::Value)) {
    let mut config =
        Config { failure_persistence: None, max_shrink_time: 20_000, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        let start = Instant::now();
        test(input);
        assert!(start.elapsed() < STEP_TIMEOUT, "it stalled");
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{:.4000}", failure.to_string());
    }
}
