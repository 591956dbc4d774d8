//! Cuts text and JSON to size, and redacts them. The work grows with what is kept, not with what came.

use serde_json::Value;
use vox_redact::Redactor;

/// A longer value is text in its own right, whatever its field is called.
const LONGEST_NAMED_SECRET: usize = 512;
const LONGEST_NESTED_JSON: usize = 64 * 1024;
const LEAST_USEFUL: usize = 32;
const DEEPEST: usize = 16;

/// About `bytes` of the text: its opening, and its end, where results and errors are.
pub(super) fn fitted(text: &str, bytes: usize, redactor: &Redactor) -> String {
    if text.len() <= bytes {
        return redactor.redact(text).into_owned();
    }
    // No secret may be left as a stump too short to be known for one.
    let head = text[..text.floor_char_boundary(bytes * 3 / 4)]
        .trim_end_matches(|c: char| c.is_ascii_graphic());
    // Nor may one be parted from the name before it, so the end begins with a whole line.
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 4)..];
    let tail = tail.split_once('\n').map_or("", |(_, lines)| lines);
    let tail = tail.rsplit_once("PRIVATE KEY-----").map_or(tail, |(_, after)| after);
    format!("{}[…]\n{}", redactor.redact(head), redactor.redact(tail)).trim_end().into()
}

/// A line for each value in `json`, at any depth, under its field's name.
pub(super) fn outline(json: &Value, bytes: usize, redactor: &Redactor) -> String {
    let mut outline = Outline { text: String::new(), bytes, redactor };
    outline.add("", json, 0);
    outline.text.trim_end().into()
}

struct Outline<'a> {
    redactor: &'a Redactor,
    text: String,
    bytes: usize,
}

impl Outline<'_> {
    fn room(&self) -> usize {
        self.bytes.saturating_sub(self.text.len())
    }

    fn add(&mut self, name: &str, value: &Value, depth: usize) {
        if self.room() < LEAST_USEFUL || depth > DEEPEST {
            return;
        }
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::Array(items) => items.iter().for_each(|item| self.add(name, item, depth + 1)),
            Value::Object(_) if holds_secrets(name) => self.line(name, "a secret"),
            Value::Object(fields) => {
                // In `{"name": "DB_PASSWORD", "value": …}` the name is a value too.
                let named = |label| fields.iter().find(|(it, _)| it.eq_ignore_ascii_case(label));
                let label = named("name").or_else(|| named("key")).and_then(|(_, it)| it.as_str());
                for (name, it) in fields {
                    let label = label.filter(|_| name.eq_ignore_ascii_case("value"));
                    self.add(label.unwrap_or(name), it, depth + 1);
                }
            }
            Value::String(text) => match nested(text) {
                Some(json) => self.add(name, &json, depth + 1),
                None => self.line(name, text),
            },
            other => self.line(name, &other.to_string()),
        }
    }

    fn line(&mut self, name: &str, value: &str) {
        if value.is_empty() || (name, value) == ("type", "text") {
            return;
        }
        let name = fitted(name, LEAST_USEFUL * 2, self.redactor);
        let is_named_secret =
            value.len() <= LONGEST_NAMED_SECRET && is_secret_under(&name, value, self.redactor);
        let value = if is_named_secret {
            "a secret".into()
        } else {
            fitted(value, self.room(), self.redactor)
        };
        let separator = if name.is_empty() { "" } else { ": " };
        self.text += &format!("{name}{separator}{value}\n");
    }
}

/// Tools often answer with JSON inside a string.
fn nested(text: &str) -> Option<Value> {
    let may_be = text.starts_with(['{', '[']) && text.len() <= LONGEST_NESTED_JSON;
    may_be.then(|| serde_json::from_str(text).ok())?
}

/// Whether it is the name that makes `value` a secret.
fn is_secret_under(name: &str, value: &str, redactor: &Redactor) -> bool {
    let opening = format!("{name} = \"");
    !name.is_empty()
        && redactor
            .redact(&format!("{opening}{value}\""))
            .starts_with(&format!("{opening}a secret\""))
}

fn holds_secrets(name: &str) -> bool {
    ["credentials", "secrets", "secret", "password", "passwords"]
        .iter()
        .any(|it| name.eq_ignore_ascii_case(it))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_found_at_any_depth_and_inside_strings() {
        let inner = json!({ "db": { "password": "correct horse" }, "host": "db1" }).to_string();
        let json = json!({
            "content": [{ "type": "text", "text": inner }],
            "headers": [{ "api_key": ["plainword99"] }],
            "env": [{ "name": "DB_PASSWORD", "value": "tangerine77" }],
            "credentials": { "pet": "rover" },
            "command": "curl https://me:hunter22@example.com",
        });
        let text = outline(&json, 1024, &Redactor::new([]));
        for secret in ["horse", "plainword99", "rover", "hunter22", "tangerine77"] {
            assert!(!text.contains(secret), "{text}");
        }
        assert!(text.contains("host: db1") && text.contains("command: curl https://"), "{text}");
    }

    #[test]
    fn a_long_text_keeps_its_ends_and_no_stump_of_a_secret() {
        let key = format!("ghp_{}", "aB3".repeat(12));
        for padding in 0..60 {
            let text = format!("{} {key} {}\nerror: boom", "x ".repeat(padding), "y ".repeat(500));
            let kept = fitted(&text, 160, &Redactor::new([]));
            assert!(
                !kept.contains("ghp_") && kept.ends_with("error: boom") && kept.len() < 180,
                "{kept}"
            );
        }
        assert!(fitted(&"語".repeat(500), 160, &Redactor::new([])).starts_with("語語"));
    }

    #[test]
    fn an_outline_stays_near_its_size() {
        let json = json!({ "lines": vec!["some words here"; 10_000] });
        assert!(outline(&json, 1024, &Redactor::new([])).len() <= 1024);
    }

    #[test]
    fn fuzz_any_outline_stays_near_its_size() {
        let inner =
            json!({ "rows": [{ "id": 7, "api_key": "x1y2z3w4" }], "note": "a\nb" }).to_string();
        let sample = json!({ "content": [{ "type": "text", "text": inner }], "stdout": "ok é\n".repeat(40) });
        vox_fuzz::check((vox_fuzz::json(vec![sample]), 0..600usize), |(json, bytes)| {
            // A short secret grows when it is masked.
            assert!(outline(&json, bytes, &Redactor::new([])).len() <= 2 * bytes + 128);
        });
    }
}
