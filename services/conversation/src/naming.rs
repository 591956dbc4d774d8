//! A short name for each session, which can be said and typed, and which no other live one has.

use crate::session::Session;
use crate::wording::{self, words_of};

/// Words that many branches and tasks have, and so tell none apart.
const COMMON: &str = "a about add all also an and any are as at be bug bugfix build but by can change \
    check chore claude code codex could create do does dev feat feature file files fix for from get go \
    have help hotfix how i if implement in into is it its just let look main make master me my need new \
    no not now of on one opencode or our out pi please refactor remove run see should so some task test tests \
    that the their then there these this to try up update us use vox want we what when where which why \
    will wip with work worktree would write yes you your";
const CLEARED: &str = " cleared";
const NUMBERS: [&str; 8] = ["two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// Names the session at `at` if it has no name, or only a number. `task` is its latest prompt's opening.
pub(crate) fn name(all: &mut [Session], at: usize, task: &str) {
    let session = &all[at];
    let is_free = |name: &String| {
        let mut others = all.iter().enumerate().filter(|(other, it)| *other != at && it.is_live());
        others.all(|(_, it)| !it.name.eq_ignore_ascii_case(name))
    };
    if !session.name.is_empty() && !session.is_numbered && is_free(&session.name) {
        return;
    }
    let project = wording::name(&session.project);
    let with = |words: &str| format!("{project} {words}");
    let (branch, task) = (telling(&session.worktree, &project), telling(task, &project));
    let worded = [&branch, &task].into_iter().flat_map(|it| it.windows(1).chain(it.windows(2)));
    let plain = session.name.is_empty().then(|| project.clone());
    let worded = plain.into_iter().chain(worded.map(|words| with(&words.join(" ")))).find(is_free);
    let numbers =
        NUMBERS.iter().map(|it| with(it)).chain((10_u32..).map(|it| with(&it.to_string())));
    let mut numbered =
        Some(session.name.clone()).filter(|it| !it.is_empty()).into_iter().chain(numbers);
    let name = worded.clone().or_else(|| numbered.find(is_free)).unwrap_or_default();
    (all[at].name, all[at].is_numbered) = (name, worded.is_none());
}

/// Gives the new session at `at` the name of the one whose terminal it has, if only one can be that.
/// A reply would otherwise go to a thread that no terminal shows.
pub(crate) fn take_from_cleared(all: &mut [Session], at: usize) {
    let new = &all[at];
    let may_be_it = |other: &usize| {
        let it = &all[*other];
        (it.host_pid, &it.folder) == (new.host_pid, &new.folder)
            && *other != at
            && it.is_live()
            && !it.is_at_work()
            && !it.name.ends_with(CLEARED)
    };
    if let [old] = Vec::from_iter((0..all.len()).filter(may_be_it))[..] {
        let (name, is_numbered) = (all[old].name(), all[old].is_numbered);
        all.iter_mut()
            .filter(|it| it.name == format!("{name}{CLEARED}"))
            .for_each(|it| it.has_ended = true);
        (all[old].name, all[old].is_numbered) = (format!("{name}{CLEARED}"), false);
        (all[at].name, all[at].is_numbered) = (name, is_numbered);
    }
}

fn telling(text: &str, project: &str) -> Vec<String> {
    // A hash, a number or a path is no word to call anything by.
    let is_a_word = |word: &String| {
        (3..=12).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic)
    };
    let is_common = |word: &String| {
        COMMON.split(' ').chain(project.split(' ')).any(|it| it.eq_ignore_ascii_case(word))
    };
    let words = text.split_whitespace().flat_map(words_of).map(str::to_lowercase);
    words.filter(|word| is_a_word(word) && !is_common(word) && word != "secret").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_project_comes_first_and_then_a_word_that_tells_it_apart() {
        let mut all = Vec::new();
        for (branch, task, wanted) in [
            ("fix/login-page", "", "shop"),
            ("feature/coupons", "", "shop coupons"),
            ("fix/coupons-expiry", "", "shop expiry"),
            ("vox/claude-ff6b", "Please fix the flaky checkout test", "shop flaky"),
            ("", "Do it", "shop two"),
            ("", "", "shop three"),
        ] {
            all.push(Session {
                project: "shop".into(),
                worktree: branch.into(),
                ..Session::default()
            });
            let at = all.len() - 1;
            name(&mut all, at, task);
            assert_eq!(all[at].name, wanted);
        }
        for (at, task, wanted) in [
            (4, "Go on", "shop two"),
            (4, "Add refunds", "shop refunds"),
            (4, "Now taxes", "shop refunds"),
        ] {
            name(&mut all, at, task);
            assert_eq!(all[at].name, wanted);
        }
    }
}
