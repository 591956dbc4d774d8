//! What a permission request is for, in a few words.

use std::path::Path;

use vox_proto::conversation::{Action, Permission, Reading};
use vox_redact::Redactor;
use vox_shell::Place;

use super::{PERMISSION, phrase};

const LONGEST_SUBJECT: usize = 60;
const LONGEST_WISH: usize = 600;

/// The hook's, or else as much as a command tells with no look at any file.
pub(crate) fn reading(request: &Permission, redactor: &Redactor) -> Option<Reading> {
    let root = Path::new("/repo");
    let place = Place { root, folder: root, real: &|path| Some(path.into()), exists: &|_| true };
    let is_a_command = request.action() == Action::Run && !request.subject.trim().is_empty();
    let own = || vox_hosts::hooks::reading::of_command(&request.subject, &place, redactor);
    let reading = request.reading.clone().or_else(|| is_a_command.then(own))?;
    let wish = redactor.redact(&reading.wish).into_owned();
    (1..=LONGEST_WISH).contains(&wish.len()).then_some(Reading { wish, ..reading })
}

/// The agent's own account of a command is left out, as it need not be true.
pub(crate) fn permission(request: &Permission, max_chars: usize, redactor: &Redactor) -> String {
    if let Some(Reading { wish, .. }) = reading(request, redactor) {
        return format!(" wants to {wish}.");
    }
    let subject = redactor.redact(&request.subject);
    let named = |verb: &str, name: &str| {
        Some(format!("{verb} {}", phrase(&as_code(name), LONGEST_SUBJECT, redactor)?))
    };
    let wish = match request.action() {
        // No tool is named, so these are the words of the dialog itself.
        Action::Unspecified if subject.is_empty() => {
            let asked = vox_gist::start_of(&request.description, max_chars, redactor);
            return asked.map_or(PERMISSION.into(), |words| format!(" asks: {words}"));
        }
        Action::Run => Some("run a command".into()),
        Action::Edit => named("edit", file_name(&subject)).or(Some("edit files".into())),
        Action::Read => named("read", file_name(&subject)).or(Some("read a file".into())),
        Action::Fetch => {
            named("fetch a page from", host_name(&subject)).or(Some("fetch a page".into()))
        }
        Action::Search => Some("search the web".into()),
        Action::Unspecified => named("use", &subject.replace(['_', '-'], " ")),
    };
    wish.map_or(PERMISSION.into(), |wish| format!(" wants to {wish}."))
}

fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

fn host_name(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    authority.rsplit('@').next().unwrap_or(authority)
}

/// So that a name is not read as Markdown.
fn as_code(name: &str) -> String {
    if name.trim().is_empty() {
        String::new()
    } else {
        format!("`{}`", name.replace(['`', '\n'], " "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_said_as_what_it_would_do() {
        for (action, subject, description, expected) in [
            (Action::Run, "git push --force", "Tidy up", " wants to force push the branch."),
            (Action::Run, "", "", " wants to run a command."),
            (Action::Edit, "/home/dev/shop/Makefile", "", " wants to edit Makefile."),
            (
                Action::Fetch,
                "https://example.com/a?b",
                "",
                " wants to fetch a page from example dot com.",
            ),
            (
                Action::Unspecified,
                "tracker create_ticket",
                "",
                " wants to use tracker create ticket.",
            ),
            (Action::Unspecified, "", "May I push?", " asks: May I push?"),
            (Action::Unspecified, "", "", PERMISSION),
        ] {
            let (action, subject, description) =
                (action.into(), subject.into(), description.into());
            let request = Permission { action, subject, description, reading: None };
            assert_eq!(permission(&request, 200, &Redactor::new([])), expected);
        }
    }
}
