//! Which session or folder some words name, by how they sound. It is pure.

use crate::words::{self, Word, is_among, number, words};

const LONGEST: usize = 5;
const MOST_HINTS: usize = 16;
/// What stands between a name and a prompt, and is part of neither.
const LINKS: &str = "to that and";
/// What may follow a name and adds nothing, as in "the shop agent".
const NOUNS: &str = "agent session request plan repo";
/// Spellings of one sound, in the order in which they apply. A capital is a sound with no letter of its own.
const SPELLINGS: &str = "ph>f wh>w wr>r kn>n igh>i gh> tch>C ch>C sh>S th>T ck>k ce>se ci>si cy>si c>k q>k x>ks z>s \
    ee>I ea>I ai>a ay>a ei>a au>o aw>o oa>o oo>u ew>u ue>u y>i";

/// What some words may name.
#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    /// There is one option, and no doubt of it. Otherwise the user has to be asked.
    pub is_sure: bool,
    /// And all of its name was said.
    pub is_whole: bool,
    /// Places among the names, each with the words that are then left. It is empty if none fits.
    pub options: Vec<(usize, String)>,
    /// What was taken for the name, and what is left, if none fits.
    pub heard: (String, String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    /// Some of its words, as "coupons" is of "shop coupons".
    Part,
    Near,
}

/// Names that sound alike have the same.
fn sound(name: &[Word]) -> String {
    let spelled = name.iter().enumerate().map(|(at, word)| match word.plain.as_str() {
        "to" | "too" if at > 0 => "2".into(),
        "for" if at > 0 => "4".into(),
        plain => number(plain).map_or(plain.into(), |it| it.to_string()),
    });
    let rules = SPELLINGS.split(' ').filter_map(|rule| rule.split_once('>'));
    let sound = rules.fold(String::from_iter(spelled), |sound, (from, to)| sound.replace(from, to));
    let mut letters = Vec::from_iter(sound.chars());
    letters.dedup_by(|one, other| one == other && one.is_alphabetic());
    // A plural, and then a silent letter.
    for ending in ['s', 'e'] {
        let is_long = letters.len() > 2;
        letters.pop_if(|last| is_long && *last == ending);
    }
    String::from_iter(letters)
}

fn are_near(one: &str, other: &str) -> bool {
    strsim::levenshtein(one, other) <= other.chars().count().div_ceil(3).max(1)
}

pub(crate) fn is_near(heard: &str, name: &str) -> bool {
    let (heard, name) = (sound(&words(heard)), sound(&words(name)));
    heard.chars().next() == name.chars().next() && are_near(&heard, &name)
}

/// A name with a box, as "shop on devbox", is whole with or without it.
fn fit(heard: &str, name: &str) -> Option<Fit> {
    let all = words(name);
    let bare = sound(&words(name.split(" on ").next().unwrap_or(name)));
    let mut parts = (1..all.len()).flat_map(|length| all.windows(length));
    if heard == bare || heard == sound(&all) {
        Some(Fit::Whole)
    } else if parts.any(|part| sound(part) == heard && part[0].plain != "on") {
        Some(Fit::Part)
    } else {
        are_near(heard, &bare).then_some(Fit::Near)
    }
}

/// Those that fit best, and how well.
fn best(heard: &[Word], names: &[String]) -> Option<(Fit, Vec<usize>)> {
    let heard = sound(heard);
    let fits =
        Vec::from_iter(names.iter().map(|name| fit(&heard, name).filter(|_| !heard.is_empty())));
    let best = fits.iter().flatten().min().copied()?;
    Some((best, (0..names.len()).filter(|at| fits[*at] == Some(best)).collect()))
}

/// For words that are a name and nothing more.
pub fn find(said: &str, names: &[String]) -> Found {
    let (fit, places) = best(&words(said), names).unwrap_or((Fit::Near, Vec::new()));
    Found {
        is_sure: fit != Fit::Near && places.len() == 1,
        is_whole: fit == Fit::Whole && places.len() == 1,
        options: places.into_iter().map(|at| (at, String::new())).collect(),
        heard: (said.into(), String::new()),
    }
}

/// For words that begin with a name.
pub fn split(said: &str, names: &[String]) -> Found {
    let all = words(said);
    let next_is =
        |length: usize, list| all.get(length).is_some_and(|word| is_among(&word.plain, list));
    let is_a_boundary = |length: usize| {
        length == all.len()
            || all[length - 1].ends_a_clause
            || next_is(length, LINKS)
            || next_is(length, "not")
    };
    let past_noun = |length: usize| {
        length
            + usize::from(
                !is_a_boundary(length) && next_is(length, NOUNS) && is_a_boundary(length + 1),
            )
    };
    let ends_there = |length: usize| is_a_boundary(past_noun(length));
    let rest = |length: usize| {
        let length = past_noun(length);
        // After a comma, "that" begins a sentence.
        let is_linked =
            next_is(length, LINKS) && !(all[length - 1].ends_a_clause && next_is(length, "that"));
        let rest = length + usize::from(is_linked);
        let is_a_courtesy =
            all[rest..].iter().all(|word| is_among(&word.plain, "please thanks thank you"));
        if is_a_courtesy { String::new() } else { words::from(said, &all, rest).to_owned() }
    };
    let lengths = (1..=all.len().min(LONGEST)).rev();
    let mut readings =
        Vec::from_iter(lengths.filter_map(|length| Some((length, best(&all[..length], names)?))));
    let rank =
        |(length, (fit, _)): &(usize, (Fit, Vec<usize>))| (*fit == Fit::Near, !ends_there(*length));
    let first = readings.iter().map(rank).min();
    let longest = readings.iter().filter(|(length, _)| ends_there(*length)).map(|it| it.0).max();
    readings.retain(|it| Some(rank(it)) == first);

    let mut options = Vec::<(usize, String)>::new();
    for (length, at) in readings
        .iter()
        .flat_map(|(length, (_, places))| places.iter().map(move |at| (*length, *at)))
    {
        if options.iter().all(|(other, _)| *other != at) {
            options.push((at, rest(length)));
        }
    }
    options.sort();
    // In "tell shop coupons to…" the name is not "shop", though that may be the only session.
    let may_go_on = |length: usize| {
        next_is(length + 1, "to") || next_is(length, "on") || longest > Some(length)
    };
    let reading = readings
        .first()
        .filter(|(length, _)| options.len() == 1 && (ends_there(*length) || !may_go_on(*length)));
    let fit = reading.map_or(Fit::Near, |(_, (fit, _))| *fit);
    let length =
        (1..=all.len().min(3)).find(|length| ends_there(*length)).unwrap_or(all.len().min(1));
    Found {
        is_sure: fit != Fit::Near,
        is_whole: fit == Fit::Whole,
        options,
        heard: (words::joined(&all[..length]), rest(length)),
    }
}

/// Each folder's name, behind its parent's if another has the same.
pub(crate) fn of_folders(paths: &[String]) -> Vec<String> {
    let last = |path: &String, count| {
        Vec::from_iter(path.rsplit(std::path::is_separator).take(count))
            .into_iter()
            .rev()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let names = Vec::from_iter(paths.iter().map(|path| last(path, 1)));
    let is_shared = |name: &String| names.iter().filter(|other| *other == name).count() > 1;
    paths
        .iter()
        .zip(&names)
        .map(|(path, name)| last(path, 1 + usize::from(is_shared(name))))
        .collect()
}

/// What the recognizer should expect of a command. It may make a hint out of noise, so none approves.
pub fn hints(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let own = ["snooze", "Claude", "Codex"].map(String::from);
    names.into_iter().take(MOST_HINTS).chain(own).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(found: Found, names: &[String]) -> String {
        let options = found.options.iter().map(|(at, rest)| format!("{}/{rest}", names[*at]));
        format!("{}{}", Vec::from_iter(options).join(" or "), if found.is_sure { "" } else { "?" })
    }

    fn names(list: &str) -> Vec<String> {
        list.split(',').map(Into::into).collect()
    }

    #[test]
    fn a_name_is_sure_only_if_it_alone_sounds_so() {
        for (list, said, expected) in [
            ("shop,billing", "Shoppe", "shop/"),
            ("docs,api", "dox", "docs/"),
            ("docs,api", "A.P.I.", "api/"),
            ("frontend", "front end", "frontend/"),
            ("shop,shop two", "shop too", "shop two/"),
            ("shop,shop coupons", "shop", "shop/"),
            ("shop,shop coupons", "coupons", "shop coupons/"),
            ("shop,ship", "ship", "ship/"),
            ("shop,shop on devbox", "shop on dev box", "shop on devbox/"),
            ("shop,shop on devbox", "shop", "shop/ or shop on devbox/?"),
            ("shop taxes,shop coupons", "shop", "shop taxes/ or shop coupons/?"),
            ("cart,kart", "cart", "cart/ or kart/?"),
            ("shop,billing", "building", "billing/?"),
            ("shop,billing", "ship", "shop/?"),
            ("shop,billing", "garden", "?"),
            ("shop", "", "?"),
        ] {
            assert_eq!(shown(find(said, &names(list)), &names(list)), expected, "{said}");
        }
    }

    #[test]
    fn a_name_is_told_from_the_words_after_it() {
        for (list, said, expected) in [
            ("shop,shop two", "shop to add a test.", "shop/add a test."),
            ("shop,shop two", "shop 2, add a test.", "shop two/add a test."),
            ("shop,shop coupons", "shop coupons to stop", "shop coupons/stop"),
            ("shop,shop coupons", "shop, coupons are broken", "shop/coupons are broken"),
            (
                "shop,shop coupons",
                "shop coupons are broken",
                "shop/coupons are broken or shop coupons/are broken?",
            ),
            ("shop", "shop coupons to stop", "shop/coupons to stop?"),
            ("shop,shop coupons", "shop cupins.", "shop/cupins.?"),
            ("shop", "shop on devbox to push", "shop/on devbox to push?"),
            ("shop", "shop agent to push", "shop/push"),
            ("shop", "shop's request, please.", "shop/"),
            ("shop", "shop, that folder is wrong", "shop/that folder is wrong"),
            ("shop", "shop not to push", "shop/not to push"),
            ("shop", "shop use the other folder", "shop/use the other folder"),
            ("billing", "building to stop", "billing/stop?"),
            ("shop", "shop.", "shop/"),
            ("shop", "", "?"),
        ] {
            assert_eq!(shown(split(said, &names(list)), &names(list)), expected, "{said}");
        }
        assert_eq!(
            split("green house to stop", &names("shop")).heard,
            ("green house".into(), "stop".into())
        );
    }
}
