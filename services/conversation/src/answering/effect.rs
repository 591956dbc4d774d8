//! What a yes would allow, in words that leave nothing out, and what it takes to allow it.

use vox_proto::conversation::{Action, Effect, Permission, reading::Guard};
use vox_redact::Redactor;
use vox_shell::spelled;

use super::{as_spoken, squeezed};
use crate::wording;

const LONGEST_STATEMENT: usize = 280;

/// Its words follow the session's name. `None` if they would not say it all.
pub(super) fn statement(
    request: &Permission,
    effect: Option<&Effect>,
    redactor: &Redactor,
) -> Option<(String, Option<Guard>)> {
    let (words, guard) = match wording::reading(request, redactor) {
        Some(reading) => {
            // An effect shows that the call holds nothing but what was read.
            let is_all = effect.is_some() || matches!(reading.guard, Some(Guard::Screen(_)));
            (is_all.then(|| format!(" wants to {}.", reading.wish))?, reading.guard)
        }
        None => {
            let words =
                spelled_out(effect?, redactor).filter(|it| it.len() <= LONGEST_STATEMENT)?;
            (words, phrase_for(effect?).map(|it| Guard::Phrase(it.into())))
        }
    };
    // synth shortens hashes and rewrites units, among much else.
    (squeezed(&as_spoken(&words)) == squeezed(&words)).then_some((words, guard))
}

/// Of a call that is no shell command. Only its words can show a danger.
fn phrase_for(effect: &Effect) -> Option<&'static str> {
    match effect.action() {
        Action::Read => vox_shell::phrase_for_reading(&effect.subject),
        Action::Unspecified => {
            let values = Vec::from_iter(effect.arguments.iter().map(|it| it.value.as_str()));
            vox_shell::phrase_for_words(&format!("{} {}", effect.subject, values.join(" ")))
        }
        _ => None,
    }
}

fn spelled_out(effect: &Effect, redactor: &Redactor) -> Option<String> {
    let (subject, spelled) = (effect.subject.as_str(), |text: &str| spelled(text, redactor));
    let name = |name: &str| spelled(&name.replace(['_', '-'], " "));
    let (opening, subject) = match Action::try_from(effect.action).ok()? {
        Action::Edit => ("change the file:", spelled(subject)?),
        Action::Read => ("read:", spelled(subject)?),
        // What comes before an at sign would be taken for the site, and a query may carry anything out.
        Action::Fetch if !subject.contains(['@', '?']) => {
            ("fetch:", spelled(subject.strip_prefix("https://").unwrap_or(subject))?)
        }
        Action::Unspecified => ("use", name(subject)?),
        Action::Run | Action::Fetch | Action::Search => return None,
    };
    let mut facts = format!(" wants to {opening} {subject}.");
    for argument in &effect.arguments {
        // Only its name may show that a value is a secret.
        let pair = format!("{}={}", argument.name, argument.value);
        // A listener cannot judge a program, in whatever language, from its marks.
        let is_code = argument.value.contains(|c| ";|&$`<>(){}\n".contains(c));
        (!redactor.finds_secret_in(&pair) && !is_code).then_some(())?;
        facts += &format!(" Its {} is: {}.", name(&argument.name)?, spelled(&argument.value)?);
    }
    Some(facts)
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::Argument;

    use super::*;

    fn said(action: Action, subject: &str, with: &[(&str, &str)]) -> Option<String> {
        let argument = |(name, value): &(&str, &str)| Argument {
            name: (*name).into(),
            value: (*value).into(),
        };
        let effect = Effect {
            action: action.into(),
            subject: subject.into(),
            arguments: with.iter().map(argument).collect(),
        };
        statement(&Permission::default(), Some(&effect), &Redactor::new([])).map(|(words, _)| words)
    }

    #[test]
    fn other_tools_are_said_with_all_that_they_are_given() {
        for (action, subject, with, expected) in [
            (Action::Read, "/a/b", &[][..], " wants to read: slash A slash B."),
            (
                Action::Fetch,
                "https://example.com/a",
                &[],
                " wants to fetch: example dot com slash A.",
            ),
            (
                Action::Unspecified,
                "tracker close_ticket",
                &[("id", "12")],
                " wants to use tracker close ticket. Its id is: 12.",
            ),
        ] {
            assert_eq!(said(action, subject, with).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_danger_in_another_tool_takes_a_phrase() {
        for (action, subject, wanted) in [
            (Action::Read, "src/a.rs", None),
            (Action::Read, ".env", Some("read secrets")),
            (Action::Read, "/etc/hosts", Some("outside access")),
            (Action::Unspecified, "db drop_table", Some("delete data")),
            (Action::Unspecified, "tracker close_ticket", None),
        ] {
            let effect =
                Effect { action: action.into(), subject: subject.into(), arguments: vec![] };
            assert_eq!(phrase_for(&effect), wanted, "{subject}");
        }
    }

    #[test]
    fn what_cannot_be_said_in_full_is_not() {
        let wordy = [("first", "a.b.c.d.e.f.g.h.i.j.k.l.m.n"); 4];
        for (action, subject, with) in [
            (Action::Run, "make", &[][..]),
            (Action::Edit, "", &[]),
            (Action::Fetch, "https://example.com@example.org/", &[]),
            (Action::Fetch, "https://example.com/?q=1", &[]),
            (Action::Unspecified, "db query", &[("sql", "select 1; drop table users")]),
            (Action::Unspecified, "db login", &[("password", "hunter2abc")]),
            (Action::Unspecified, "db query", &wordy),
        ] {
            assert_eq!(said(action, subject, with), None, "{subject}");
        }
    }
}
