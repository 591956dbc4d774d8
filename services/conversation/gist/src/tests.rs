mod bad_news;
mod properties;
mod wording;

use vox_redact::Redactor;

use super::Gist;

fn question(words: &str) -> Gist {
    Gist::Question(words.into())
}

fn summary(words: &str) -> Gist {
    Gist::Summary(words.into())
}

/// Checks each reply's gist at the default length.
#[track_caller]
fn check(kind: fn(&str) -> Gist, table: &[(&str, &str)]) {
    let wrong: Vec<_> = (table.iter())
        .map(|(reply, expected)| (reply, gist(reply), kind(expected)))
        .filter(|(_, got, expected)| got != expected)
        .map(|(reply, got, _)| format!("{reply:?} gave {got:?}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn gist(reply: &str) -> Gist {
    Gist::of(reply, 200, &Redactor::new([]))
}

fn words(gist: &Gist) -> &str {
    match gist {
        Gist::Question(words) | Gist::Summary(words) | Gist::Chosen(words) => words,
        Gist::Nothing | Gist::Skip => "",
    }
}

#[test]
fn a_closing_question_or_request_is_what_is_said() {
    for (reply, expected) in [
        ("I fixed it.\n\nAll tests pass. Shall I push the branch?", "Shall I push the branch?"),
        ("The plan drops two tables. Approved?", "The plan drops two tables. Approved?"),
        ("Three ways.\n\nReply with a, b or c.", "Three ways. Reply with a, b or c."),
        ("Done.\n\nShould I keep the flag? It is unused now.", "Should I keep the flag?"),
        (
            "Which one do you want?\n\n- Keep it\n- Drop it",
            "Which one do you want? Keep it. Drop it.",
        ),
        (
            "Two things:\n\n1. Is the port fixed?\n2. Who owns the key?",
            "1: Is the port fixed? 2: Who owns the key?",
        ),
        ("May I run this for you?\n\n```sh\nmake clean\n```", "May I run this for you?"),
        ("It is ready.\n\n**Do you want it merged?**", "It is ready. Do you want it merged?"),
        ("要继续吗？", "要继续吗？"),
    ] {
        assert_eq!(Gist::of(reply, 200, &Redactor::new([])), question(expected), "{reply:?}");
    }
}

#[test]
fn a_need_is_found_however_it_is_put() {
    for reply in [
        "What port does the service use? I couldn't find it in the config.",
        "How many retries are acceptable? The default is three.",
        "Which approach do you want?\n\n**A.** Keep the cache.\n\n**B.** Drop it.",
        "Which is better for you?\n\nOption 1: keep it.\n\nOption 2: drop it.",
        "Should I also update the docs?\n\n---\n*3 files changed*",
        "Plan written.\n\n## Should I proceed?",
        "I have a few questions:\n\n1. Which store?\n2. Keep the old one?\n3. A deadline helps too.",
        "Shall I merge \"the fix?\"",
        "If that looks right, say \"go\" and I'll start.",
        "Check the diff, then tell me to continue.",
        "I need to know which region this is for.",
        "I can't continue without the staging credentials. Run the login first.",
        "Let me know if you want me to go ahead and drop the old table.",
        "Ready to proceed when you are.",
    ] {
        assert!(matches!(Gist::of(reply, 200, &Redactor::new([])), Gist::Question(_)), "{reply:?}");
    }
}

#[test]
fn what_only_looks_like_a_need_is_a_summary() {
    for reply in [
        "The server will now reply with a 404 for unknown ids.",
        "- Confirm dialog now closes on Escape\n- Reply button is disabled while sending",
        "Confirm dialog now closes on Escape.",
        "All tests pass.\n\nIs there anything else you'd like me to help with?",
        "Was it the cache? No, it was the resolver.",
        "The cause? A stale lock.",
        "Merged. Let me know if you want me to change anything.",
    ] {
        assert!(matches!(Gist::of(reply, 200, &Redactor::new([])), Gist::Summary(_)), "{reply:?}");
    }
}

#[test]
fn a_request_to_choose_is_said_with_the_options_before_it() {
    let reply = "Two ways:\n\n- Keep the cache\n- Drop the cache\n\nReply with keep or drop.";
    assert_eq!(
        Gist::of(reply, 200, &Redactor::new([])),
        question("Keep the cache. Drop the cache. Reply with keep or drop.")
    );
    assert_eq!(Gist::of(reply, 30, &Redactor::new([])), question("Reply with keep or drop."));
}

#[test]
fn a_long_question_keeps_the_part_that_asks() {
    let reply = "Given that nobody on the platform team has seen it yet, should I skip production?";
    assert_eq!(Gist::of(reply, 50, &Redactor::new([])), question("should I skip production?"));
}

#[test]
fn other_replies_are_said_by_their_opening() {
    for (reply, expected) in [
        ("## Summary\n\nThe build is green.", "The build is green."),
        ("Is it fixed?\n\nYes, it is.", "Is it fixed? Yes, it is."),
        ("Why did it fail? The cache was stale.", "Why did it fail? The cache was stale."),
        ("Merged. Let me know if you want more.", "Merged."),
        ("Fixed.\n\n## What changed?\n\n- The timeout", "Fixed. The timeout."),
        ("Fixed.\n\n```\nwhat?\n```", "Fixed."),
    ] {
        assert_eq!(Gist::of(reply, 200, &Redactor::new([])), summary(expected), "{reply:?}");
    }
}

#[test]
fn the_cut_falls_at_a_sentence_end_or_else_a_word() {
    assert_eq!(
        Gist::of("One is here. Two is here. Three is here.", 30, &Redactor::new([])),
        summary("One is here. Two is here.")
    );
    assert_eq!(
        Gist::of("One two three four five six.", 16, &Redactor::new([])),
        summary("One two three.")
    );
}

#[test]
fn a_reply_with_no_prose_has_nothing_to_say() {
    for reply in ["", "  \n", "```\nls\n```", "✅"] {
        assert_eq!(Gist::of(reply, 200, &Redactor::new([])), Gist::Nothing, "{reply:?}");
    }
}

#[test]
fn a_reply_can_choose_its_own_words_or_none() {
    assert_eq!(
        Gist::of("Long story.\n\n<!-- vox: say All done. -->", 200, &Redactor::new([])),
        Gist::Chosen("All done.".into())
    );
    assert_eq!(
        Gist::of("Shall I go on? <!--vox: say I need a decision. -->", 200, &Redactor::new([])),
        question("I need a decision.")
    );
    assert_eq!(Gist::of("Noted.\n<!-- vox: skip -->", 200, &Redactor::new([])), Gist::Skip);
    assert_eq!(
        Gist::of("Shown.\n\n```\n<!-- vox: skip -->\n```", 200, &Redactor::new([])),
        summary("Shown.")
    );
}
