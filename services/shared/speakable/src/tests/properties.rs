use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::said;
use crate::{Lexicon, sentences};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", "\n", "\n\n", "```", "`", "**", "*", "__", "~~", "[[", "](", "<!--", "-->", "<div>",
    "</div>", "<", "> ", "- ", "| a |\n|-|\n", "&#27;", "&lt;", "\x1b[", "\u{200d}", "❌", "✅",
    "https://", "C:\\", "/", ".", ":", "12", "1.2.3", "$", "2026-01-02T", "a.rs", "构建。", "कि", "é",
];

fn noise() -> impl Strategy<Value = String> {
    let fragment = || prop::sample::select(FRAGMENTS).prop_map(str::to_owned);
    let piece =
        prop_oneof![fragment(), fragment(), "[ -~]{1,3}", any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_short_clean_sentences(text in noise(), times in prop_oneof![9 => Just(1), 1 => 2..20usize]) {
        let (lexicon, _) = Lexicon::with_user_file(&text);
        for sentence in sentences(&text.repeat(times), &lexicon, &vox_redact::Redactor::new([])) {
            prop_assert!(sentence.text.chars().count() <= 300);
            for words in [sentence.text, sentence.spoken] {
                prop_assert!(words.contains(char::is_alphanumeric));
                prop_assert!(!words.contains(|c: char| c.is_control() || "_/<>&[]".contains(c)), "{words:?}");
            }
        }
    }

    #[test]
    fn a_planted_secret_is_never_said(
        before in noise(),
        after in noise(),
        prefix in prop::sample::select(&["ghp_", "glpat-", " sk-", " password=", " --token "][..]),
        splitter in prop::sample::select(&["", "\u{200b}", "\x1b[0m", "**", "`"][..]),
        at in 1..30usize,
    ) {
        let mut body = "zqzq7".repeat(8);
        body.insert_str(at, splitter);
        let words = said(&format!("{before}{prefix}{body}{after}"));
        prop_assert!(!words.contains("zqzq"), "{words:?}");
    }
}

/// At this size a quadratic step would stall the run.
#[test]
fn pathological_text_stays_bounded() {
    for unit in [
        "a", "9", "> ", "[", "*a ", "<a", "a:1", "1.", "token:", "sk-", "\u{301}", "❌", "a/", "$",
        "\\(", "α;", "z. ",
    ] {
        let words = said(&unit.repeat(10_000));
        assert!(words.lines().all(|line| line.chars().count() <= 300), "{unit}");
    }
}

#[test]
fn fuzz_what_agents_write() {
    let replies = [
        "## Done ✅\n\nI fixed `parse_args()` in src/cli/main.rs:120-135; see [the PR](https://example.com/a/b/pull/42).\n\n1. 1,204 tests pass in 3.5s (was 1m30s)\n2. v1.2.3-rc.1 → 2.0, -12% RAM, $4.50/mo\n",
        "| a | b |\n|---|---|\n| 1 | 2 |\n\n```rust\nfn main() {}\n```\n> On 2026-01-02T03:04:05Z, 10.0.0.1:8080 gave 503 &amp; <b>HTTPServer</b> used 512MiB. Shall I push `feat/x_y`?",
        "[excited] \x1b[31mE0308\x1b[0m at C:\\src\\a.ts, commit 9fceb02, e.g. 1st of 3/4, x >= 1e-9. 构建通过。Готово, 25 °C! me@example.com <!-- vox: skip -->",
        "So $3n + 1$ and \\(\\frac{a}{b}\\). Soll ich am 3. Juni z. B. die Tests für 1,5 € löschen? Να κάνω push;",
    ];
    let lexicon = "# mine\nnginx = engine x\n\"C#\": see sharp\nRAM -> ram\n";
    vox_fuzz::check((vox_fuzz::text(replies), vox_fuzz::text([lexicon])), |(text, lexicon)| {
        let said =
            sentences(&text, &Lexicon::with_user_file(&lexicon).0, &vox_redact::Redactor::new([]));
        assert!(said.iter().map(|it| it.text.len()).sum::<usize>() <= 40 * text.len());
        for sentence in said {
            assert!(
                sentence.text.chars().count() <= 300 && !sentence.spoken.contains(char::is_control)
            );
            crate::verdict(&sentence.text);
        }
    });
}
