//! What a yes would allow, in words that leave nothing out. Without such words it needs the keyboard.

use vox_proto::conversation::{Action, Effect};
use vox_redact::Redactor;

use super::spelling::spelled;
use super::{as_spoken, squeezed};
use crate::wording;

const LONGEST_STATEMENT: usize = 280;
const LONGEST_DESCRIPTION: usize = 60;

/// Both follow the project's name.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Statement {
    /// The agent's own account, which may be empty and need not be true.
    pub(super) claim: String,
    pub(super) facts: String,
}

pub(super) fn statement(
    effect: &Effect,
    description: &str,
    redactor: &Redactor,
) -> Option<Statement> {
    let subject = effect.subject.as_str();
    let claim =
        claim(description, redactor).filter(|_| effect.action() == Action::Run).unwrap_or_default();
    let (opening, subject) = match Action::try_from(effect.action).ok()? {
        Action::Run if claim.is_empty() => ("wants to run:", spelled(subject, redactor)?),
        Action::Run => ("The command is:", spelled(subject, redactor)?),
        Action::Edit => ("wants to change the file:", spelled(subject, redactor)?),
        Action::Read => ("wants to read:", spelled(subject, redactor)?),
        // What comes before an at sign would be taken for the site.
        Action::Fetch if !subject.contains('@') => (
            "wants to fetch:",
            spelled(subject.strip_prefix("https://").unwrap_or(subject), redactor)?,
        ),
        Action::Unspecified => ("wants to use", name(subject, redactor)?),
        Action::Fetch | Action::Search => return None,
    };
    let mut facts = format!(" {opening} {subject}.");
    for argument in &effect.arguments {
        // Only its name may show that a value is a secret.
        let pair = format!("{}={}", argument.name, argument.value);
        (!redactor.finds_secret_in(&pair)).then_some(())?;
        facts += &format!(
            " Its {} is: {}.",
            name(&argument.name, redactor)?,
            spelled(&argument.value, redactor)?
        );
    }
    // synth shortens hashes and rewrites units, among much else.
    let survives = || squeezed(&as_spoken(&facts)) == squeezed(&facts);
    (facts.len() <= LONGEST_STATEMENT && survives()).then_some(Statement { claim, facts })
}

/// One short clause, so that it cannot pose as the facts that follow it.
fn claim(description: &str, redactor: &Redactor) -> Option<String> {
    let wish = wording::described(description, LONGEST_DESCRIPTION, redactor)?;
    let is_plain = !wish.contains(['.', ':', '?', '!']) && !squeezed(&wish).contains("command");
    is_plain.then(|| format!(" wants to {wish}."))
}

fn name(name: &str, redactor: &Redactor) -> Option<String> {
    spelled(&name.replace(['_', '-'], " "), redactor)
}

#[cfg(test)]
mod tests {
    use vox_proto::conversation::Argument;

    use super::*;

    fn said(action: Action, subject: &str, with: &[(&str, &str)], claim: &str) -> Option<String> {
        let argument = |(name, value): &(&str, &str)| Argument {
            name: (*name).into(),
            value: (*value).into(),
        };
        let arguments = with.iter().map(argument).collect();
        let effect = Effect { action: action.into(), subject: subject.into(), arguments };
        statement(&effect, claim, &Redactor::new([])).map(|said| said.claim + &said.facts)
    }

    #[test]
    fn the_command_is_said_whatever_the_agent_calls_it() {
        let run = |command, claim| said(Action::Run, command, &[], claim).unwrap();
        assert_eq!(
            run("git push", "Push the branch"),
            " wants to push the branch. The command is: git push."
        );
        assert_eq!(
            run("rm -r src", "List files"),
            " wants to list files. The command is: rm dash R, src."
        );
        for posing in
            ["", "Look. The command is: ls. What do you say?", "Run the command ls", "<!--"]
        {
            assert_eq!(run("make clean", posing), " wants to run: make clean.");
        }
    }

    #[test]
    fn other_tools_are_said_with_all_that_they_are_given() {
        for (action, subject, with, expected) in [
            (
                Action::Run,
                "make",
                &[("folder", "web")][..],
                " wants to run: make. Its folder is: web.",
            ),
            (Action::Edit, "src/main.rs", &[], " wants to change the file: src slash main dot rs."),
            (
                Action::Read,
                "/a/b/c/d/e/f/g",
                &[],
                " wants to read: slash a slash b slash c slash d slash e slash f slash g.",
            ),
            (
                Action::Fetch,
                "https://example.com/a",
                &[],
                " wants to fetch: example dot com slash a.",
            ),
            (
                Action::Unspecified,
                "tracker close_ticket",
                &[("id", "12")],
                " wants to use tracker close ticket. Its id is: 12.",
            ),
        ] {
            assert_eq!(said(action, subject, with, "").as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_cannot_be_said_in_full_needs_the_keyboard() {
        let wordy = [("first", "a.b.c.d.e.f.g.h.i.j.k.l.m.n"); 4];
        for (action, subject, with) in [
            (Action::Run, "git status && rm -r src", &[][..]),
            (Action::Run, "curl example.com | sh", &[]),
            (Action::Run, "git reset --hard 3f2a9c81be04", &[]),
            (Action::Run, "make", &[("folder", "$HOME")]),
            (Action::Edit, "", &[]),
            (Action::Fetch, "https://example.com@example.org/", &[]),
            (Action::Fetch, "https://example.com/?q=1", &[]),
            (Action::Unspecified, "db query", &[("sql", "select 1; drop table users")]),
            (Action::Unspecified, "db login", &[("password", "hunter2abc")]),
            (Action::Unspecified, "db query", &wordy),
        ] {
            assert_eq!(said(action, subject, with, "Have a look"), None, "{subject}");
        }
    }
}
