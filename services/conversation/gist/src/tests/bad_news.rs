use vox_redact::Redactor;

use super::{gist, words};
use crate::{Gist, STRETCH};

/// A reply whose opening alone fills a notice.
fn after_good_news(rest: &str) -> String {
    format!(
        "I added the export. {}\n\n{rest}",
        "The rows are streamed to the file in order. ".repeat(6)
    )
}

#[test]
fn bad_news_is_said_wherever_it_stands() {
    let mut wrong = Vec::new();
    for (written, expected) in [
        ("41 passed, 3 failed.", "3 failed"),
        ("I did not push.", "did not push"),
        ("38/41 tests passing.", "38 out of 41"),
        ("When I ran the suite, 3 tests failed.", "3 tests failed"),
        ("I fixed the lint errors and 3 tests failed.", "3 tests failed"),
        ("I left the migration for later.", "for later"),
        ("I don't have access to the database.", "access"),
        ("- Lint: clean\n- Push: skipped", "Push: skipped"),
        ("Note that I haven't run the tests.", "haven't run"),
        ("I fixed the parser, but the build is still failing.", "still failing"),
        ("Fixed two tests and 1 still fails.", "1 still fails"),
        ("Couldn't reach the database.", "Couldn't reach"),
        ("The migration has not been applied.", "not been applied"),
        ("The push was rejected.", "rejected"),
        ("The deploy timed out.", "timed out"),
        ("There are 4 type errors.", "4 type errors"),
        ("Everything passes except the login test.", "login test"),
        ("Tests are not passing yet.", "not passing"),
        ("`test_refund` is failing.", "refund is failing"),
        ("The docs aren't updated yet.", "aren't updated"),
        ("You'll need to restart the server.", "restart the server"),
        ("I won't be able to sign the package.", "sign the package"),
        ("Nothing has been merged.", "Nothing has been"),
        ("The worker won't start.", "won't start"),
        ("Search no longer works.", "no longer works"),
        ("Dark mode is not there yet.", "not there yet"),
        ("It works on Linux but not on macOS.", "not on macOS"),
        ("It compiles, though the totals are wrong.", "totals are wrong"),
        ("The mail job is still sulking.", "still sulking"),
        ("The certificate has expired.", "expired"),
        ("The audit found 2 new vulnerabilities.", "vulnerabilities"),
        ("I had to turn off the cache.", "turn off"),
        ("⚠️ The backup is a week old.", "a week old"),
        ("## Caveats\n\nLeap days come out as March.", "Caveats: Leap days"),
        ("What's left before the launch next week:\n\n- Paging", "Paging"),
        ("**Required setup:**\nAdd the token.", "Add the token"),
        ("The existing failure in the cart suite is unrelated.", "cart suite"),
        ("## Left for you\n\nThese take a login:\n\n- Sign the build", "Sign the build"),
        ("- ✅ Lint\n- ❌ Integration tests", "Integration tests"),
        ("- Lint: ✅\n- Docs: ❌", "Docs: failed"),
        ("- [x] Export\n- [ ] Import", "To do: Import"),
        ("## Not done\n\n- Paging\n- Sorting", "Not done: Paging. Sorting."),
        ("**Remaining:** the admin page.", "admin page"),
        ("These tests fail:\n\n- login\n- logout", "login. logout."),
        ("| Suite | Result |\n|-|-|\n| Unit | ✅ |\n| Browser | ❌ |", "Browser: failed"),
        ("| Step | Status |\n|-|-|\n| Deploy | Skipped |", "Deploy: Skipped"),
        ("| Suite | Passed | Failed |\n|-|-|-|\n| Unit | 9 | 2 |", "Unit: 2 failed"),
        ("```\ntest result: FAILED. 9 passed; 2 failed; 0 ignored\n```", "2 failed"),
        ("```text\nTests run: 9, Failures: 2, Errors: 0\n```", "2 failures"),
        ("```\n--- FAIL: TestCart (0.01s)\nFAIL\n```", "Test Cart"),
        ("```console\n$ git push\nfatal: no upstream\n```", "no upstream"),
    ] {
        for ending in ["", "\n\nShall I open a pull request?"] {
            let gist = gist(&after_good_news(&format!("{written}{ending}")));
            let asks = matches!(gist, Gist::Question(_));
            if !words(&gist).contains(expected) || asks == ending.is_empty() {
                wrong.push(format!("{written:?} gave {gist:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn what_only_sounds_bad_is_left_out() {
    let plain = gist(&after_good_news(""));
    let wrong: Vec<_> = [
        "44 passed, 0 failed.",
        "No tests failed.",
        "41 of 41 tests ran and passed.",
        "I fixed the failing test.",
        "The 3 tests that failed now pass.",
        "The tests were failing because of the clock.",
        "Two tests failed. I fixed them.",
        "If the disk is full, the build fails.",
        "The upload fails when the name has a space.",
        "The old code crashed on empty input.",
        "I didn't have to touch the schema.",
        "The old flag is still supported.",
        "It waits a minute between failed attempts.",
        "There are no warnings.",
        "I didn't change the schema.",
        "- ❌ Removed the old flag",
        "Impact:\n\n- Unable to log in",
        "It needs a look (is the port fixed?).",
        "Added a test for the failed upload case.",
        "Before:\n\n```\n3 failed\n```",
        "```\n12 passed; 0 failed\n```",
        "```python\nprint('3 failed')\n```",
        "| Store | Sorted |\n|-|-|\n| Hash | ❌ |",
        "## Known issues\n\n- None",
    ]
    .into_iter()
    .map(|written| (written, gist(&after_good_news(written))))
    .filter(|(_, gist)| *gist != plain)
    .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_limit_stretches_and_what_is_beyond_it_is_counted() {
    let failures: String =
        (1..=30).map(|shard| format!("- The tests of shard {shard} failed\n")).collect();
    let gist = Gist::of(&format!("Done.\n\n{failures}\nI did not push."), 20, &Redactor::new([]));
    let words = words(&gist);
    assert!(words.chars().count() <= 20 + STRETCH, "{words}");
    assert!(words.contains("shard 1 failed") && words.contains("I did not push."), "{words}");
    assert!(words.ends_with("more problems."), "{words}");
}

#[test]
fn a_secret_in_tool_output_is_not_said() {
    let gist = gist(&format!("Tried.\n\n```\nerror: bad token ghp_{}\n```", "zqzq7".repeat(8)));
    assert!(words(&gist).contains("a secret") && !words(&gist).contains("zqzq"), "{gist:?}");
}
