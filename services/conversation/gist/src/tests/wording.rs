use vox_redact::Redactor;

use super::{check, question, summary};
use crate::Gist;

#[test]
fn filler_and_narration_go_unsaid() {
    check(
        summary,
        &[
            ("Perfect! Now I have the full picture. The cache was stale.", "The cache was stale."),
            ("Good catch - the flag is unused.", "The flag is unused."),
            ("Great question! Let me explain. It retries twice.", "It retries twice."),
            ("The fix is in, here's what changed:\n\n```\nx\n```", "The fix is in."),
            ("Here's the cause: the lock is stale.", "The lock is stale."),
            ("Agreed, and fixed.", "Fixed."),
            ("Good tests are rare.", "Good tests are rare."),
            ("OK.", "OK."),
        ],
    );
}

#[test]
fn the_outcome_leads() {
    check(
        summary,
        &[
            (
                "I looked at the logs. I read the parser.\n\nI fixed the crash.",
                "I fixed the crash.",
            ),
            (
                "Two paths exist.\n\nBottom line: it is safe.",
                "Bottom line: it is safe. Two paths exist.",
            ),
            ("Cleanup complete.\n\nAlso fixed a typo.", "Cleanup complete. Also fixed a typo."),
            ("The lock was stale. I removed it.", "The lock was stale. I removed it."),
            ("No, it is unused. I removed the flag.", "No, it is unused. I removed the flag."),
        ],
    );
}

#[test]
fn a_lead_in_has_its_list_or_is_dropped() {
    let detail = "which took a long explanation that nobody needs to hear in a short notice";
    let long = format!(
        "Three fixes:\n\n1. **Cart** - {detail}\n2. **Tax** - {detail}\n3. **Mail** - {detail}"
    );
    let many = format!("Renamed:\n{}", "\n- the old checkout helper module".repeat(12));
    let some = format!("Renamed: {}and 7 more.", "the old checkout helper module; ".repeat(5));
    check(
        summary,
        &[
            (&long, "Three fixes: Cart; Tax; Mail."),
            (&many, &some),
            ("Done. The output looks like:\n\n```\nok\n```", "Done."),
            ("Fixed:\n\n- The cart\n- It now correctly:\n  - rounds", "Fixed: The cart."),
            ("Done. What was added:\n\n```\nx\n```", "Done."),
            (
                "Added two tests for the empty cart:\n\n| a |\n|-|\n| b |",
                "Added two tests for the empty cart.",
            ),
            ("Done.\n\nOr if you want to set a message of your own:\n\n```\nx\n```", "Done."),
            ("Pushed:\n\n```\nabc\n```", "Pushed."),
            ("The cause is:\n\nA stale lock.", "The cause is: A stale lock."),
            ("Done. Found several uses:\n\n| a |\n|-|\n| b |", "Done."),
        ],
    );
}

#[test]
fn a_question_brings_what_it_takes_to_answer_it() {
    check(
        question,
        &[
            (
                "**A. Poll**\n\n```\nx\n```\n\n**B. Subscribe**\n\nBoth work.\n\nWhich approach?",
                "A: Poll. B: Subscribe. Which approach?",
            ),
            (
                "The page is slow.\n\nI'd suggest caching the totals.\n\nThat is cheap. Want me to implement this?",
                "I'd suggest caching the totals. Want me to implement this?",
            ),
            (
                "Option A: poll hourly.\n\nOption B: subscribe.\n\nShall I go with Option B?",
                "Option B: subscribe. Shall I go with Option B?",
            ),
            (
                "It keeps one copy.\n\nIs that a problem? Options:\n\n- Leave it\n- Keep all",
                "It keeps one copy. Is that a problem? Leave it. Keep all.",
            ),
            (
                "Options:\n\n1. Poll\n2. Subscribe\n\nOption 2 is cleaner. Shall I do that?",
                "2: Subscribe. Shall I do that?",
            ),
            (
                "Hello there.\n\nIt is late.\n\nEach order writes its own row. They should be batched. Want me to do that?",
                "Each order writes its own row. They should be batched. Want me to do that?",
            ),
            (
                "In this order:\n\n1. The schema\n2. The page\n\nShall I start with step 1?",
                "1: The schema. Shall I start with step 1?",
            ),
            ("Shall I tag it, or anything else first?", "Shall I tag it, or anything else first?"),
            ("Did you see a banner?\n\nThe log has none.", "Did you see a banner?"),
            ("Shall I add a test?\n\nIt is cheap.\n\nWhat do you think?", "Shall I add a test?"),
            ("Committed the fix. Want me to push?", "Committed the fix. Want me to push?"),
            (
                "Should I:\n\n1. Merge\n2. Rebase\n\nOr wait?",
                "Should I: 1: Merge. 2: Rebase? Or wait?",
            ),
            ("Shall I tag the release?\n\nThe notes are ready.", "Shall I tag the release?"),
            ("I rewrote the parser.\n\nShall I push the branch?", "Shall I push the branch?"),
        ],
    );
}

#[test]
fn context_may_stretch_the_limit_by_half() {
    let reply = "I suggest a cache for the totals. Want me to do that?";
    let at = |max_chars| Gist::of(reply, max_chars, &Redactor::new([]));
    assert_eq!(at(40), question(reply));
    assert_eq!(at(24), question("Want me to do that?"));
}

#[test]
fn a_need_asks_wherever_it_stands() {
    check(
        question,
        &[
            (
                "I ran it.\n\nWhat I need from you: the staging URL.",
                "What I need from you: the staging URL.",
            ),
            (
                "## What I need from you\n\n- The port\n- The host",
                "What I need from you: The port. The host.",
            ),
            (
                "I need the staging URL.\n\nThe rest is ready.\n\nLint is clean.",
                "I need the staging URL.",
            ),
            (
                "The plan is written.\n\nWaiting for your approval.",
                "The plan is written. Waiting for your approval.",
            ),
            ("Τελείωσα. Να κάνω push;", "Τελείωσα. Να κάνω push;"),
            ("完了しました。プッシュしますか。", "完了しました。 プッシュしますか。"),
            ("要继续吗。", "要继续吗。"),
            (
                "Fertig. Soll ich z. B. die Tests bzw. die Doku löschen?",
                "Soll ich z. B. die Tests bzw. die Doku löschen?",
            ),
        ],
    );
    check(
        summary,
        &[
            ("The page says \"Are you sure?\"", "The page says \"Are you sure?\""),
            ("Merged. No action needed.", "Merged. No action needed."),
            ("Now I have everything I need. It is the cache.", "It is the cache."),
        ],
    );
}

#[test]
fn a_known_language_keeps_its_signs() {
    assert_eq!(Gist::of_in("Nur 15 %.", Some("de"), 200, &Redactor::new([])), summary("Nur 15 %."));
}

#[test]
fn cheers_and_titles_in_bold_go_unsaid() {
    check(
        summary,
        &[
            ("Good thinking there! I'm glad it helped. The key was stale.", "The key was stale."),
            ("You're right to doubt it. I can see that the port is shut.", "The port is shut."),
            ("**What went wrong**\n\nThe clock drifted.", "The clock drifted."),
            ("Merged.\n\n**Usage**\n\n- Press the red key", "Merged. Press the red key."),
            ("Once it boots, here's what to try:\n\n- Open the cart", "Open the cart."),
            ("Here's the diff (in short: a rename).\n\nLint is clean.", "Lint is clean."),
            ("The cart rounds up.\n\nIf you prefer, it could round down.", "The cart rounds up."),
        ],
    );
    assert_eq!(super::gist("Now let's tidy the fixtures."), Gist::Nothing);
}

#[test]
fn a_whole_lead_in_is_better_than_part_of_its_list() {
    let items = "\n- looks in every one of the regional warehouses in turn".repeat(9);
    check(
        summary,
        &[
            (
                &format!("I added a stock check to the cart that:{items}"),
                "I added a stock check to the cart.",
            ),
            (&format!("All tests pass. The check now:{items}"), "All tests pass."),
            ("Done. Extended the guide to be clear about:\n\n```\nx\n```", "Done."),
            ("Done. Wrote a page for the team that covers:\n\n```\nx\n```", "Done."),
        ],
    );
}

#[test]
fn a_list_with_no_lead_in_is_said_by_its_details() {
    check(
        summary,
        &[(
            "To recap:\n\n1. **Server**:\n   - Totals are cached\n2. **Page**:\n   - It polls less",
            "Totals are cached. It polls less.",
        )],
    );
}

#[test]
fn a_follow_up_comes_with_the_outcome() {
    check(
        question,
        &[
            (
                "I widened the column.\n\nPlease reload the page and look at the totals.",
                "I widened the column. Please reload the page and look at the totals.",
            ),
            (
                "I wrote the importer.\n\nShall I explain any part of it?",
                "I wrote the importer. Shall I explain any part of it?",
            ),
        ],
    );
}

#[test]
fn bad_news_in_a_note_or_an_aside_is_said() {
    let opening = "The cart is sorted by price.\n\n## Details\n\nIt sorts on the server, once for each request.";
    for (news, word) in [
        ("Note: the export isn't enabled yet.", "export"),
        ("The test failures in billing are unrelated.", "failures"),
        ("The browser suite doesn't run on this machine.", "suite"),
    ] {
        let gist = super::gist(&format!("{opening}\n\n{news}"));
        assert!(super::words(&gist).contains(word), "{gist:?}");
    }
}
