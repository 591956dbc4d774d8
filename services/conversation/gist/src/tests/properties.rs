use vox_redact::Redactor;

use super::{gist, words};
use crate::{Gist, STRETCH};

#[test]
fn fuzz_replies() {
    let replies = [
        "Perfect! Here's a summary:\n\n## Changes\n\n1. **Cart** - fixed `a.rs` (twice)\n   - inner\n2. Tax\n\n3 tests failed, but I did not push. Want me to:\n\n- Retry\n- Stop\n\nOr wait?",
        "| Step | Status |\n|-|-|\n| Build | ❌ 2 errors |\n\n```\n9 passed; 2 failed\n```\n\n**A. Keep**\n\nOption B: drop.\n\nWhich one? Is Option B fine?",
        "The cause is:\n\nA lock.\n\n## Not done\n\n- [ ] Docs\n\nWhat I need from you:\n\nthe URL. Να κάνω push; 要继续吗。 <!-- vox: say Done: -->",
    ];
    vox_fuzz::check((vox_fuzz::text(replies), 0..260usize), |(reply, max_chars)| {
        let gist = Gist::of(&reply, max_chars, &Redactor::new([]));
        let words = words(&gist);
        assert!(words.chars().count() <= max_chars.max(1) + STRETCH, "{words}");
        assert!(max_chars < 20 || !words.ends_with(':'), "{words}");
    });
}

/// At this size a quadratic step would stall the run.
#[test]
fn long_replies_stay_bounded() {
    for unit in [
        "not ",
        "still failed ",
        "- a\n",
        "3 tests failed. ",
        "Which? ",
        "Failed:\n- a\n\n",
        "A. x\n\n",
        "It is:\n\n",
    ] {
        let gist = gist(&(unit.repeat(5_000) + "\n\nWhich one?"));
        assert!(words(&gist).chars().count() <= 200 + STRETCH, "{unit}");
    }
}
