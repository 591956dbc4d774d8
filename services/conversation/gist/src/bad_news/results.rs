//! Failures in the tables and tool output that speech otherwise only mentions.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::words::{Phrases, Words};

/// Blocks in any other language are source code, where "failed" is only a string.
static OUTPUT: Phrases =
    Phrases::new("text|txt|console|output|log|sh|bash|shell|zsh|plain|plaintext|terminal");
static COUNTED: Phrases = Phrases::new("# failed|# failing|# failures|# failure|# errors|# error");
static FAILED: Phrases = Phrases::new(
    "fail|fails|failed|failing|broken|timed out|timeout|crashed|error|errors|# failed|# failing|\
    # failures|# failure|# errors|# error|still failing|still fails|red",
);
static LEFT: Phrases = Phrases::new(
    "not done|not run|not started|not fixed|not implemented|not tested|not pushed|skipped|blocked|\
    to do|todo|pending|incomplete|untested",
);
/// Under any other title, a cross or "fails" compares designs, or tells how things were.
static RESULTS: Phrases = Phrases::new(
    "status|result|results|outcome|state|after|now|done|passed|pass|passing|passes|ci|tests|build",
);
static FAILURE_COUNTS: Phrases = Phrases::new("failed|failures|failing|fail|errors");
static EXAMPLES: Phrases = Phrases::new(
    "before|previously|was|were|original|originally|example|would|if|when|used to|like|fixed",
);
const CROSSES: [char; 5] = ['❌', '✗', '✘', '✖', '🔴'];
const LONGEST_LINE: usize = 300;

/// A line of Markdown for each failure, still to be made speakable.
pub(crate) fn failures(reply: &str) -> Vec<String> {
    let mut found = Vec::new();
    let (mut titles, mut row, mut text) = (Vec::new(), Vec::new(), String::new());
    let (mut lead_in, mut is_output) = (String::new(), false);
    for event in Parser::new_ext(reply, Options::ENABLE_TABLES) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => {
                lead_in = std::mem::take(&mut text)
            }
            Event::Start(Tag::Item | Tag::TableCell) => text.clear(),
            Event::End(TagEnd::TableCell) => row.push(std::mem::take(&mut text)),
            Event::End(TagEnd::TableHead) => {
                titles = row.drain(..).map(|it| Words::of(&it)).collect()
            }
            Event::End(TagEnd::TableRow) => {
                found.extend(in_row(&titles, &std::mem::take(&mut row)))
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let lead_in = std::mem::take(&mut lead_in) + &std::mem::take(&mut text);
                let last_sentence = lead_in.rsplit(". ").next().unwrap_or_default();
                let is_source = matches!(&kind, CodeBlockKind::Fenced(name)
                    if !name.is_empty() && !Words::of(name).begin_with(&OUTPUT));
                is_output = !is_source && !Words::of(last_sentence).have(&EXAMPLES);
            }
            Event::End(TagEnd::CodeBlock) => {
                found.extend(in_output(&std::mem::take(&mut text)).filter(|_| is_output));
            }
            _ => {}
        }
    }
    found.retain(|line| line.len() <= 2 * LONGEST_LINE);
    found
}

fn in_row(titles: &[Words], cells: &[String]) -> Option<String> {
    let name = cells.iter().find(|cell| cell.contains(char::is_alphabetic))?;
    titles.iter().zip(cells).find_map(|(title, cell)| {
        let words = Words::of(cell);
        let is_result = title.len() == 0 || title.have_in(0..3, &RESULTS);
        if title.word(1).is_empty() && title.begin_with(&FAILURE_COUNTS) && words.word(0) == "#" {
            return Some(format!("{name}: {cell} failed."));
        }
        let says_so = words.begin_with(&FAILED) || words.begin_with(&LEFT) || words.have(&COUNTED);
        let plain = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
        if cell == name {
            None
        } else if says_so && (is_result || cell.contains(CROSSES)) {
            Some(format!("{name}: {}", plain.replace("FAILED", "failed").replace("FAIL", "failed")))
        } else {
            (is_result && cell.contains(CROSSES)).then(|| format!("{name}: failed."))
        }
    })
}

/// The runner's count of failures, or else its first line that tells of one.
fn in_output(output: &str) -> Option<String> {
    let lines = || {
        let lines = output.lines().map(str::trim).filter(|line| line.len() <= LONGEST_LINE);
        lines.filter(|line| !line.starts_with(['#', '$']) && !line.starts_with("echo "))
    };
    lines().rev().find_map(count).or_else(|| {
        const MARKS: [&str; 9] = [
            "FAIL",
            "error:",
            "error[",
            "ERROR",
            "Error:",
            "fatal:",
            "npm ERR!",
            "panic:",
            "BUILD FAILED",
        ];
        lines().find_map(|line| {
            let bare = line.trim_start_matches(['-', '=', '!', '[', ' ']);
            let bare = bare.strip_prefix(CROSSES).map_or(bare, str::trim_start);
            let is_marked = line.starts_with(CROSSES) || line.ends_with("FAILED");
            let is_failure = is_marked
                || MARKS.iter().any(|mark| bare.starts_with(mark))
                || bare.starts_with("rejected]");
            let rest = bare
                .trim_start_matches("FAILED")
                .trim_start_matches("FAIL")
                .trim_start_matches([':', ' ']);
            (is_failure && !rest.is_empty()).then(|| format!("The output shows a failure: {rest}"))
        })
    })
}

/// From "3 failed, 9 passed" or "Failures: 3".
fn count(line: &str) -> Option<String> {
    let is_count = |word: &str| word.parse::<u64>().is_ok_and(|count| count > 0);
    line.split([',', ';', '|', '(']).find_map(|part| {
        let words: Vec<_> =
            part.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let is_failure = |word: &str| {
            let word = Words::of(word);
            word.begin_with(&FAILURE_COUNTS) || ["error", "failure"].contains(&word.word(0))
        };
        let (number, what) = match words[..] {
            [what, number] if is_failure(what) && is_count(number) && what.len() > 5 => {
                (number, what)
            }
            _ => words
                .windows(2)
                .map(|it| (it[0], it[1]))
                .find(|it| is_count(it.0) && is_failure(it.1))?,
        };
        // In "main.c:12: error" the number is a line's.
        let is_a_place = part.contains(&format!(":{number}"));
        (!is_a_place).then(|| format!("The output shows {number} {}.", what.to_lowercase()))
    })
}
