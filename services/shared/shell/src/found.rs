//! The files that a search hands on, through `xargs` or `find -exec`, as patterns.

use crate::has;
use crate::parse::is_number;
use crate::word::Word;

/// No option of these writes or runs anything, so a file's name may safely be taken for one.
pub(crate) const READERS: &str = "grep egrep fgrep wc cat head tail ls stat du";
const MOST_PATTERNS: usize = 24;

/// What a command prints, if that is only names of files. `input` is the same for what it reads.
pub(crate) fn printed(words: &[Word], input: Option<Vec<Word>>) -> Option<Vec<Word>> {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let options = || texts.iter().filter(|text| text.starts_with('-'));
    let any_file = || vec![pattern("*")];
    match texts[..] {
        _ if !words.iter().all(Word::is_known) => None,
        ["find", ..] if options().all(|it| !has("-printf -ls -exec -execdir -ok -okdir", it)) => {
            Some(by_find(&words[1..]))
        }
        ["git", "ls-files"] | ["git", "ls-files", "-z"] | ["rg", "--files"] => Some(any_file()),
        ["git", "ls-files", ref paths @ ..] if options().count() == 0 => {
            Some(paths.iter().map(|path| pattern(path)).collect())
        }
        ["git", "diff", "--name-only", ..] => {
            options().all(|it| has("--name-only --cached --staged", it)).then(any_file)
        }
        ["grep", "-l" | "-rl" | "-lr" | "-ril" | "-rli", ..] | ["rg", "-l", ..] => {
            options().skip(1).all(|it| it.starts_with("--include=")).then(any_file)
        }
        ["sort" | "uniq" | "head" | "tail"] | ["sort", "-u"] => input,
        ["head" | "tail", "-n", count] if is_number(count) => input,
        ["head" | "tail", count] if count.strip_prefix('-').is_some_and(is_number) => input,
        ["grep", text] | ["grep", "-v" | "-i" | "-E", text] if !text.starts_with('-') => input,
        _ => None,
    }
}

/// The folders where `find` starts, and its other arguments.
pub(crate) fn split_find(given: &[Word]) -> (Vec<Word>, &[Word]) {
    let starts = given.iter().take_while(|it| !it.text.starts_with(['-', '(', '!'])).count();
    let folders = if starts == 0 { vec![Word::plain(".")] } else { given[..starts].to_vec() };
    (folders, &given[starts..])
}

pub(crate) fn by_find(given: &[Word]) -> Vec<Word> {
    let (folders, rest) = split_find(given);
    let texts: Vec<&str> = rest.iter().map(|word| word.text.as_str()).collect();
    let is_name = |text: &str| has("-name -iname -path -ipath -wholename -regex -iregex", text);
    let is_negated =
        |at: usize| texts[..at].iter().rev().take_while(|it| has("! -not", it)).count() % 2 == 1;
    let wanted = (1..texts.len()).filter(|at| is_name(texts[at - 1]) && !is_negated(at - 1));
    let mut names: Vec<&str> = wanted.map(|at| texts[at]).collect();
    // A name does not narrow an action that stands before it, or another alternative.
    let acted = texts.iter().skip_while(|it| !has("-exec -print -print0 -prune", it));
    let is_open = acted.copied().any(is_name)
        || texts.windows(2).any(|it| has("-o -or", it[0]) && !is_name(it[1]));
    if names.is_empty() || is_open {
        names.push("*");
    }
    if names.len() * folders.len() > MOST_PATTERNS {
        return vec![Word::unknown()];
    }
    let below = |folder: &Word| -> Vec<Word> {
        names.iter().map(|name| pattern(&format!("{}/{name}", folder.text))).collect()
    };
    folders.iter().flat_map(below).collect()
}

/// `words` with `files` for each `{}`. What is not known stands in if there are none.
pub(crate) fn filled(words: &[Word], files: Option<&[Word]>) -> Vec<Word> {
    let fill = |word: &Word| match files {
        Some(files) if word.text == "{}" => files.to_vec(),
        _ => vec![word.part(&word.text.replace("{}", &Word::unknown().text))],
    };
    words.iter().flat_map(fill).collect()
}

fn pattern(text: &str) -> Word {
    Word { is_pattern: true, ..Word::plain(text) }
}
