//! Joins the steps of a command into one clause, with its dangers first.

use vox_redact::Redactor;

use crate::danger::Danger;
use crate::step::Step;
use crate::{Approval, Reading, say};

const MOST_WORDS: usize = 40;
/// A longer sentence would be cut in two when it is spoken.
const LONGEST: usize = 240;
const MOST_LOOKS: usize = 3;

pub(crate) fn reading(steps: Vec<Step>, mut reason: Option<&str>, redactor: &Redactor) -> Reading {
    let mut dangers: Vec<Danger> = steps.iter().flat_map(|step| step.dangers.clone()).collect();
    dangers.sort();
    dangers.dedup();
    let words_of = |keep: fn(&Step) -> bool| {
        say::distinct(steps.iter().filter(|step| keep(step)).map(|step| tidy(&step.words)))
    };
    let first = words_of(|step| !step.dangers.is_empty());
    let mut rest = words_of(|step| step.dangers.is_empty() && !step.only_looks);
    if rest.is_empty() && dangers.iter().all(|danger| *danger == Danger::Outside) {
        rest = words_of(|step| step.only_looks);
        if rest.len() > MOST_LOOKS || (rest.len() > 1 && !fits(&say::list(&rest))) {
            rest = vec![rest.swap_remove(0), "look at some more".into()];
        }
    }
    let summaries = || dangers.iter().map(|danger| danger.summary().to_owned()).collect::<Vec<_>>();
    let mut wish = say::list(&say::distinct(first.iter().chain(&rest).cloned()));
    if !fits(&wish) {
        reason = reason.or(Some("it does too much to say"));
        wish = shortened(&first, &rest)
            .or_else(|| shortened(&summaries(), &rest))
            .unwrap_or_else(|| say::list(&summaries()));
    }
    // Words that were apart in the command can look like a secret once they are side by side.
    if redactor.finds_secret_in(&wish) {
        reason = reason.or(Some(crate::reasons::SECRET));
        wish = say::list(&summaries());
    }
    if wish.is_empty() {
        wish =
            if reason.is_some() { "run a command" } else { "run a command that changes nothing" }
                .into();
    }
    let approval = match (reason, dangers.first()) {
        (Some(reason), _) => Approval::Screen(reason.into()),
        (None, Some(worst)) => Approval::Phrase(worst.phrase().into()),
        (None, None) => Approval::Yes,
    };
    Reading { wish, approval }
}

/// A part that is empty leaves its space behind.
fn tidy(words: &str) -> String {
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn fits(wish: &str) -> bool {
    wish.len() <= LONGEST && wish.split(' ').count() <= MOST_WORDS
}

/// All of `first`, and as much of `rest` as there is room for.
fn shortened(first: &[String], rest: &[String]) -> Option<String> {
    let with = |kept: usize| {
        let more = if first.len() + kept == 0 { "run a long command" } else { "do more" };
        let more = (kept < rest.len()).then(|| more.to_owned());
        say::list(&first.iter().chain(&rest[..kept]).cloned().chain(more).collect::<Vec<_>>())
    };
    (0..=rest.len()).rev().map(with).find(|wish| fits(wish))
}
