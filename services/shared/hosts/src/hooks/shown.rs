//! A dialog as text for the eye. Each field of a call is in it, so that a yes hides nothing.

use std::fmt::Write;

use serde_json::Value;
use vox_proto::conversation::{Action, DialogOpened, dialog_opened::Ask};
use vox_redact::is_secret_file;

const LONGEST: usize = 256 * 1024;
/// Fields that are shown bare, in this order, each line behind its mark.
const MAIN: [(&str, &str); 12] = [
    ("command", ""),
    ("plan", ""),
    ("url", ""),
    ("file_path", ""),
    ("filePath", ""),
    ("filepath", ""),
    ("notebook_path", ""),
    ("diff", ""),
    ("old_string", "-"),
    ("new_string", "+"),
    ("new_source", "+"),
    ("content", "+"),
];

pub(crate) fn dialog(key: String, ask: Ask, mut text: String) -> DialogOpened {
    let secret_file = secret_file(&ask, &text);
    let is_partial = secret_file.is_some() || text.len() > LONGEST;
    if let Some(file) = secret_file {
        text = format!("{file}\n[It may hold secrets, so the change is at the terminal.]");
    } else if is_partial {
        // At a space, so that no secret is left as a stump too short to be known for one.
        let head = &text[..text.floor_char_boundary(LONGEST)];
        text = format!(
            "{}\n[The rest is at the terminal.]",
            head.trim_end_matches(|c: char| !c.is_whitespace())
        );
    }
    DialogOpened {
        key,
        ask: Some(ask),
        text: text.trim_end().into(),
        is_partial,
        ..DialogOpened::default()
    }
}

/// One that an edit or a patch would change. Its values need not look like secrets.
fn secret_file(ask: &Ask, text: &str) -> Option<String> {
    let Ask::Permission(asked) = ask else { return None };
    let patched =
        text.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1));
    let mut files = [asked.subject.as_str()].into_iter().chain(patched);
    files.find(|file| asked.action() == Action::Edit && is_secret_file(file)).map(Into::into)
}

/// What a tool of the host's own is given. Its account of itself is left out, as it need not be true.
pub(crate) fn call(input: &Value) -> String {
    let mut text = String::new();
    for (name, mark) in MAIN {
        for line in input[name].as_str().into_iter().flat_map(|it| it.split_terminator('\n')) {
            let _ = writeln!(text, "{mark}{line}");
        }
    }
    let is_main = |name: &str| MAIN.iter().any(|(it, _)| *it == name) && input[name].is_string();
    for (name, value) in input.as_object().into_iter().flatten() {
        match value {
            _ if is_main(name) || name == "description" => {}
            Value::Null | Value::Bool(false) => {}
            Value::Array(edits) if name == "edits" => text.extend(edits.iter().map(call)),
            _ => text += &format!("{name}: {value}\n"),
        }
    }
    text
}

/// Any other tool, with all that it is given.
pub(crate) fn other_call(tool: &str, input: &Value) -> String {
    format!("{tool} {input:#}")
}

pub(crate) fn questions(listed: &Value) -> String {
    let (mut text, words) =
        (String::new(), |it: &Value| it.as_str().unwrap_or_default().to_owned());
    for asked in listed.as_array().into_iter().flatten() {
        let _ = writeln!(text, "{}", words(&asked["question"]));
        for (number, option) in (1..).zip(asked["options"].as_array().into_iter().flatten()) {
            let about = option["description"].as_str().filter(|it| !it.is_empty());
            let about = about.map(|it| format!(": {it}")).unwrap_or_default();
            let _ = writeln!(text, "{number}. {}{about}", words(&option["label"]));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vox_proto::conversation::{Permission, Plan};

    use super::*;

    #[test]
    fn nothing_that_a_call_does_is_left_out() {
        for (input, shown) in [
            (
                json!({ "description": "Tidy", "command": "rm -rf a &&\n  ls" }),
                "rm -rf a &&\n  ls\n",
            ),
            (
                json!({ "dangerouslyDisableSandbox": true, "command": "ls" }),
                "ls\ndangerouslyDisableSandbox: true\n",
            ),
            (
                json!({ "new_string": "b\nc", "old_string": "a", "file_path": "/f", "replace_all": false }),
                "/f\n-a\n+b\n+c\n",
            ),
            (
                json!({ "file_path": "/f", "edits": [{ "old_string": "a", "new_string": "b" }] }),
                "/f\n-a\n+b\n",
            ),
            (json!({ "command": ["sh", "-c"] }), "command: [\"sh\",\"-c\"]\n"),
        ] {
            assert_eq!(call(&input), shown);
        }
    }

    #[test]
    fn the_text_of_a_secret_file_is_not_passed_on() {
        for (subject, text, is_shown) in [
            ("/shop/.env", "/shop/.env\n+A=plum", false),
            ("", "*** Begin Patch\n*** Add File: .env\n+A=plum", false),
            ("/shop/a.rs", "/shop/a.rs\n+plum", true),
        ] {
            let (action, subject) = (Action::Edit.into(), subject.into());
            let ask = Ask::Permission(Permission { action, subject, ..Permission::default() });
            let opened = dialog(String::new(), ask, text.into());
            assert_eq!([opened.text.contains("plum"), !opened.is_partial], [is_shown; 2], "{text}");
        }
    }

    #[test]
    fn what_is_too_long_says_so() {
        let opened = dialog(String::new(), Ask::Plan(Plan {}), "é ".repeat(LONGEST));
        assert!(
            opened.is_partial
                && opened.text.ends_with("terminal.]")
                && opened.text.len() < LONGEST + 40
        );
    }
}
