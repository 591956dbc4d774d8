use super::{check, said};
use crate::{Kind, paragraphs};

#[test]
fn markdown() {
    check(&[
        ("# Done\n- one\n  - two\n1. three", "Done.\none.\ntwo.\n1: three."),
        ("Run:\n```\nrm -rf x", "Run:\nThere is a code block."),
        ("| a |\n|---|\n| *b* |\n\nOK", "There is a table.\nOK"),
        ("- [x] lint\n- [ ] tests", "Done: lint.\nTo do: tests."),
        ("Tests ~~fail~~ pass", "Tests pass"),
        ("~~Drop the table~~", "Crossed out: Drop the table."),
        (
            "![a chart](c.png) shows it[^1]\n\n[^1]: Roughly",
            "image: a chart shows it.\nFootnote: Roughly",
        ),
        ("> [!WARNING]\n> Hot", "Warning: Hot"),
        ("A <b>bold</b> <div> in <name>", "A bold div in name"),
        ("<details><summary>More</summary>\n<!-- x -->Text</details>", "More\nText"),
        ("One <!-- hidden --> two <!-- also\n\nhidden --> three", "One two.\nthree"),
        ("<!-- never closed\n\nhidden", ""),
        ("42.", "42."),
        ("404. Not found", "404: Not found."),
        ("[excited] It works! [sighs] It is [done] [[now]].", "It works!\nIt is done now."),
    ]);
}

#[test]
fn tex_is_no_money() {
    check(&[
        ("So $3n + 1$ is odd.", "So 3 n plus 1 is odd."),
        (r"The bound is $n \neq 0$.", "The bound is n is not equal to 0."),
        (r"Take \(x_i \le \frac{a}{2}\).", "Take x i less than or equal to a divided by 2."),
        ("$$\nE = mc^2\n$$", "E equals mc to the power of 2"),
        (r"It is $O(n \log n)$.", "It is O (n log n)."),
        (r"We get \[\sum_{i=0}^{n} i\] and $2^{n-1}$.", "We get a formula and a formula."),
        ("It costs $5 or $10.", "It costs 5 dollars or 10 dollars."),
    ]);
    for kept in ["From $5-$10.", "Use $HOME/$USER.", "Run `echo $a$`.", "Pay $5, not 6$."] {
        assert!(said(kept).contains("dollar"), "{kept}");
    }
}

#[test]
fn ordered_lists_keep_their_numbers() {
    check(&[
        ("1. Keep it. It works.\n2. Drop it", "1: Keep it.\nIt works.\n2: Drop it."),
        ("1. one\n   - inner\n1. two\n\n1. three", "1: one.\ninner.\n2: two.\n3: three."),
        ("3) ~~Drop it~~\n7) Go", "3: Crossed out: Drop it.\n7: Go."),
    ]);
}

#[test]
fn expressive_tags_are_never_read() {
    check(&[
        ("[warm] hello [laughs] there [excited]", "hello there"),
        ("That was [sighs] hard [nervous laugh].", "That was hard."),
        ("[warm] [focused] Done.", "Done."),
        ("[zesty][long pause] [clears throat] Done.", "Done."),
        ("The ticket is [done] now.", "The ticket is done now."),
        ("[calm] [WIP] The [happy path] of `[warm]`", "WIP The happy path of warm"),
    ]);
}

#[test]
fn sentence_ends() {
    check(&[
        ("Done. cargo test passes.", "Done.\ncargo test passes."),
        (
            "Use a map, e.g. Redis, etc. and go. Bye",
            "Use a map, for example Redis, et cetera and go.\nBye",
        ),
        (
            "See Fig. 2. Ask Dr. Who. No. Plan B. Go!",
            "See Fig. 2.\nAsk Dr. Who.\nNo.\nPlan B.\nGo!",
        ),
        ("He said \"stop.\" Wait... what?", "He said \"stop.\"\nWait... what?"),
        ("The println! macro is in a.rs. OK?", "The println! macro is in a dot rs.\nOK?"),
        ("I said no. 5 tests fail.", "I said no.\n5 tests fail."),
        ("a wrapped\nline\nNew line", "a wrapped line\nNew line"),
    ]);
}

#[test]
fn long_sentences_are_cut_at_clauses_then_spaces_then_graphemes() {
    for (unit, ending) in [("one two three, ", ","), ("word ", "word"), ("कि", "कि")] {
        let words = said(&unit.repeat(400));
        assert!(words.lines().count() > 1);
        assert!(words.lines().all(|line| line.ends_with(ending) && line.chars().count() <= 300));
    }
}

#[test]
fn paragraphs_keep_their_kind_and_closing_mark() {
    let found = paragraphs(
        "# Plan\n\n- a step\n\n```\nx\n```\n\nReady. Shall I **merge**?",
        &vox_redact::Redactor::new([]),
    );
    let kinds: Vec<_> = found.iter().map(|paragraph| paragraph.kind).collect();
    assert_eq!(kinds, [Kind::Heading, Kind::Item, Kind::Mention, Kind::Prose]);
    assert_eq!(found[3].sentences, ["Ready.", "Shall I merge?"]);
}
