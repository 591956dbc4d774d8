//! What a permission request is for, in a few words.

use vox_proto::conversation::{Action, Permission};
use vox_redact::Redactor;

use super::{PERMISSION, phrase};

const LONGEST_SUBJECT: usize = 60;

/// Commands by their first words, and what running them is called.
const COMMANDS: &[(&str, &str)] = &[
    ("git push", "push the branch"),
    ("git commit", "commit"),
    ("git pull", "pull"),
    ("git merge", "merge"),
    ("git rebase", "rebase"),
    ("gh pr create", "open a pull request"),
    ("gh pr merge", "merge a pull request"),
    ("rm", "delete files"),
    ("cargo test", "run the tests"),
    ("go test", "run the tests"),
    ("npm test", "run the tests"),
    ("pytest", "run the tests"),
    ("npm install", "install packages"),
    ("pip install", "install packages"),
];

/// Programs whose names are not verbs.
const TOOLS: [&str; 9] =
    ["git", "gh", "npm", "cargo", "docker", "kubectl", "python", "pip", "terraform"];

pub(crate) fn permission(request: &Permission, max_chars: usize, redactor: &Redactor) -> String {
    let subject = redactor.redact(&request.subject);
    // No tool is named, so these are the words of the dialog itself.
    if (request.action(), &*subject) == (Action::Unspecified, "") {
        let asked = vox_gist::start_of(&request.description, max_chars, redactor);
        return asked.map_or(PERMISSION.into(), |words| format!(" asks: {words}"));
    }
    let named = |verb: &str, name: &str| {
        Some(format!("{verb} {}", phrase(&as_code(name), LONGEST_SUBJECT, redactor)?))
    };
    let wish = match request.action() {
        Action::Run => described(&request.description, max_chars, redactor)
            .or_else(|| Some(command(&subject, redactor))),
        Action::Edit => named("edit", file_name(&subject)).or(Some("edit a file".into())),
        Action::Read => named("read", file_name(&subject)).or(Some("read a file".into())),
        Action::Fetch => {
            named("fetch a page from", host_name(&subject)).or(Some("fetch a page".into()))
        }
        Action::Search => Some("search the web".into()),
        Action::Unspecified => named("use", &subject.replace(['_', '-'], " ")),
    };
    wish.map_or(PERMISSION.into(), |wish| format!(" wants to {wish}."))
}

/// Agents describe a command with an order, "Push the branch", which fits after "wants to".
pub(crate) fn described(
    description: &str,
    max_chars: usize,
    redactor: &Redactor,
) -> Option<String> {
    let words = phrase(description, max_chars, redactor)?;
    let (first, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
    let verb = first.to_lowercase();
    let is_inflected =
        (verb.ends_with('s') && !verb.ends_with("ss")) || (verb.ends_with("ing") && verb.len() > 5);
    let is_an_order = !TOOLS.contains(&verb.as_str())
        && verb.is_ascii()
        && !is_inflected
        && !["a", "an", "the", "this", "i", "do", "can", "may"].contains(&verb.as_str());
    Some(if is_an_order { format!("{verb}{rest}") } else { format!("run a command: {words}") })
}

/// Names the command by its first words. Its arguments are for the screen.
fn command(line: &str, redactor: &Redactor) -> String {
    let mut steps = line
        .split(['&', ';', '|', '\n'])
        .map(str::trim)
        .filter(|step| !step.is_empty() && !step.starts_with("cd "));
    let words: Vec<&str> = steps
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .skip_while(|word| word.contains('='))
        .collect();
    let more =
        if steps.any(|step| !step.starts_with(char::is_numeric)) { ", and more" } else { "" };

    let known =
        COMMANDS.iter().find(|(start, _)| words.starts_with(&start.split(' ').collect::<Vec<_>>()));
    let is_forced = words.iter().any(|word| *word == "-f" || word.starts_with("--force"));
    let wish = match (known, words.as_slice()) {
        (Some(("git push", _)), _) if is_forced => Some("force push the branch".into()),
        (Some((_, wish)), _) => Some((*wish).into()),
        (None, [program, rest @ ..]) => {
            let subcommand =
                rest.first().filter(|word| word.chars().all(|c| c.is_ascii_lowercase()));
            let name = format!("{} {}", file_name(program), subcommand.unwrap_or(&""));
            phrase(&as_code(name.trim()), LONGEST_SUBJECT, redactor)
                .map(|name| format!("run {name}"))
        }
        (None, []) => None,
    };
    format!("{}{more}", wish.unwrap_or_else(|| "run a command".into()))
}

fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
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
            (Action::Run, "git push", "Push the branch", " wants to push the branch."),
            (Action::Run, "make", "Builds it all", " wants to run a command: Builds it all."),
            (Action::Run, "cd shop && git push origin main 2>&1", "", " wants to push the branch."),
            (
                Action::Run,
                "git status",
                "Git status check",
                " wants to run a command: Git status check.",
            ),
            (Action::Run, "git push --force", "", " wants to force push the branch."),
            (Action::Run, "CI=1 make clean; rm -r out", "", " wants to run make clean, and more."),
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
            (Action::Unspecified, "", "", PERMISSION),
        ] {
            let request = Permission {
                action: action.into(),
                subject: subject.into(),
                description: description.into(),
            };
            assert_eq!(permission(&request, 200, &Redactor::new([])), expected);
        }
    }
}
