//! Which of a question's options an utterance names, by label or by number.

use vox_proto::conversation::Question;

use super::{as_spoken, squeezed};

const NUMBERS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];
/// What may stand around a choice and change nothing.
const FILLERS: [&str; 18] = [
    "i", "i'd", "would", "like", "the", "please", "thanks", "use", "pick", "choose", "take", "go",
    "with", "let's", "i'll", "and", "both", "um",
];
const MOST_WORDS: usize = 40;

/// Places among the options, in order. `None` unless all that was said has just one meaning.
pub(super) fn chosen(question: &Question, said: &str) -> Option<Vec<u32>> {
    let words = words(said);
    if words.len() > MOST_WORDS || said.contains('?') {
        return None;
    }
    let labels: Vec<Vec<String>> = question.options.iter().map(|label| forms(label)).collect();
    let (mut places, mut rest) = (Vec::new(), words.as_slice());
    while let Some(first) = rest.first() {
        let length = match by_label(&labels, rest).or_else(|| by_number(&labels, rest)) {
            Some((named, length)) => {
                let [place] = named[..] else { return None };
                places.push(u32::try_from(place).ok()?);
                length
            }
            None if FILLERS.contains(&first.as_str()) => 1,
            None => return None,
        };
        rest = &rest[length..];
    }
    places.sort_unstable();
    places.dedup();
    (places.len() == 1 || (question.multiple && !places.is_empty())).then_some(places)
}

/// Recognizers write a small number either way, so it is always given in digits.
fn words(text: &str) -> Vec<String> {
    let text = as_spoken(text).to_lowercase().replace('’', "'");
    let in_digits = |word: &str| {
        NUMBERS.iter().position(|number| *number == word).map_or(word.into(), |n| n.to_string())
    };
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.filter(|word| !word.is_empty()).map(in_digits).collect()
}

/// A label whole, and without a remark such as "(Recommended)".
fn forms(label: &str) -> Vec<String> {
    let bare = label.split_once(" (").map_or(label, |(bare, _)| bare);
    [label, bare].map(|form| squeezed(&words(form).concat())).into()
}

/// The options that the longest run of opening words names, and the length of that run.
fn by_label(labels: &[Vec<String>], words: &[String]) -> Option<(Vec<usize>, usize)> {
    (1..=words.len()).rev().find_map(|length| {
        let said = squeezed(&words[..length].concat());
        let named: Vec<usize> =
            (0..labels.len()).filter(|at| labels[*at].contains(&said)).collect();
        (!named.is_empty()).then_some((named, length))
    })
}

fn by_number(labels: &[Vec<String>], words: &[String]) -> Option<(Vec<usize>, usize)> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let numbered = |word: &str| word.parse::<usize>().ok()?.checked_sub(1);
    let ordinal = |word: &str| ORDINALS.iter().position(|ordinal| *ordinal == word);
    // Among "2 workers" and "4 workers", "two" need not mean the second.
    let has_digits = labels.iter().flatten().any(|label| label.contains(char::is_numeric));
    let (place, length) = match words[..] {
        // This asks for time.
        ["1", "second", ..] => return None,
        // "The first three" is not the first and the third.
        ["first", count, ..] if numbered(count).is_some_and(|place| place > 0) => return None,
        ["option" | "number", number, ..] => (numbered(number)?, 2),
        [word, "1" | "option", ..] if ordinal(word).is_some() => (ordinal(word)?, 2),
        [word, ..] => (ordinal(word).or_else(|| numbered(word).filter(|_| !has_digits))?, 1),
        [] => return None,
    };
    (place < labels.len()).then(|| (vec![place], length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_chooses(options: &str, multiple: bool, cases: &[(&str, &[u32])]) {
        let options = options.split('|').map(Into::into).collect();
        let question = Question { text: String::new(), options, multiple };
        for (said, expected) in cases {
            assert_eq!(chosen(&question, said).unwrap_or_default(), *expected, "{said}");
        }
    }

    #[test]
    fn an_option_is_chosen_by_label_or_number() {
        assert_chooses(
            "Postgres (Recommended)|SQLite|Go",
            false,
            &[
                ("Postgres.", &[0]),
                ("SQ Lite, please.", &[1]),
                ("Go.", &[2]),
                ("Two.", &[1]),
                ("Number 3", &[2]),
                ("The second one.", &[1]),
                ("Let's use the first option", &[0]),
            ],
        );
    }

    #[test]
    fn anything_more_or_less_chooses_nothing() {
        let doubtful = [
            "",
            "Yes.",
            "Please.",
            "Not Postgres.",
            "Postgres or SQLite",
            "Postgres and SQLite",
            "Postgres?",
            "Postgres, but later",
            "Post",
            "Three.",
            "Zero",
        ];
        assert_chooses("Postgres|SQLite", false, &doubtful.map(|said| (said, &[][..])));
    }

    #[test]
    fn labels_that_overlap_are_told_apart_or_left() {
        assert_chooses(
            "Yes|Yes, and push|C|C++",
            false,
            &[("Yes.", &[0]), ("Yes and push", &[1]), ("C plus plus", &[3])],
        );
        assert_chooses("Keep (all)|Keep (some)", false, &[("Keep", &[]), ("Keep some", &[1])]);
        assert_chooses(
            "2|4|1",
            false,
            &[("Two.", &[0]), ("One", &[2]), ("Three", &[]), ("Option two", &[1])],
        );
        assert_chooses("2 workers|4 workers", false, &[("Two.", &[]), ("Two workers", &[0])]);
    }

    #[test]
    fn several_are_chosen_only_where_that_is_allowed() {
        assert_chooses(
            "Lint|Tests|Docs",
            true,
            &[
                ("Docs and lint.", &[0, 2]),
                ("1, 2", &[0, 1]),
                ("Lint, not docs", &[]),
                ("One second.", &[]),
                ("The first three.", &[]),
            ],
        );
    }
}
