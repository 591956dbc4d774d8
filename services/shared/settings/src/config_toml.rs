//! The format of the user's `config.toml`.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use crate::file::{line_ending, unquote};
use crate::{Kind, Setting};

/// Each repair parses the file again, so their number is bounded.
const MOST_REPAIRS: usize = 64;
const LEFT_OUT: &str = "left-out";

/// A parsed file, and a sentence for each line that had to be left out of it.
pub(crate) struct Config {
    document: DocumentMut,
    ending: &'static str,
    pub(crate) bad_lines: Vec<String>,
}

impl Config {
    /// Parses TOML, forgiving text that was typed without its quotes.
    pub(crate) fn parse(text: &str) -> Self {
        let ending = line_ending(text);
        let mut lines: Vec<String> = text.lines().map(Into::into).collect();
        let mut bad_lines = Vec::new();
        for _ in 0..MOST_REPAIRS {
            let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
            let error = match text.parse::<DocumentMut>() {
                Ok(document) => return Self { document, ending, bad_lines },
                Err(error) => error,
            };
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let number = before.matches('\n').count();
            let Some(line) = lines.get_mut(number) else { break };
            *line = quoted(line).unwrap_or_else(|| {
                let why = error.message().trim();
                bad_lines.push(format!("line {} is not TOML ({why}).", number + 1));
                // What stands under a broken heading must not pass for another section's.
                match line.trim_start().starts_with('[') {
                    true => format!("[{LEFT_OUT}.{number}]"),
                    false => String::new(),
                }
            });
        }
        Self { document: DocumentMut::new(), ending, bad_lines: vec!["it is not TOML.".into()] }
    }

    /// Every value, under its dotted name.
    pub(crate) fn entries(&self) -> Vec<(String, String)> {
        let mut entries = Vec::new();
        collect(self.document.as_table(), "", &mut entries);
        entries.retain(|(name, _)| !name.starts_with(LEFT_OUT));
        entries
    }

    /// The file's text with `setting` changed. `None` if its name is taken by something else.
    pub(crate) fn with(mut self, setting: &Setting, value: Option<&str>) -> Option<String> {
        if self.document.is_empty() && value.is_some() {
            self.document.insert("version", toml_edit::value(1));
        }
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        let mut name = setting.name;
        if let Some((section, rest)) = name.split_once('.')
            && (value.is_some() || table.contains_key(section))
        {
            table = table.entry(section).or_insert(toml_edit::table()).as_table_like_mut()?;
            name = rest;
        }
        match value {
            None => drop(table.remove(name)),
            Some(value) => {
                let mut new: Value = match (setting.kind, value.parse::<i64>()) {
                    (Kind::Number(..), Ok(number)) => number.into(),
                    _ => value.into(),
                };
                let item = table.entry(name).or_insert(Item::None);
                if let Some(old) = item.as_value() {
                    *new.decor_mut() = old.decor().clone();
                }
                *item = Item::Value(new);
            }
        }
        Some(self.document.to_string().replace('\n', self.ending))
    }
}

/// The line with quotes round its value, if that is all that it lacks.
fn quoted(line: &str) -> Option<String> {
    if line.parse::<DocumentMut>().is_ok() {
        return None;
    }
    let (key, typed) = line.split_once(['=', ':'])?;
    let value = unquote(typed);
    if value.starts_with(['"', '\'']) {
        return None;
    }
    let after = typed.find(value).and_then(|at| typed.get(at + value.len()..)).unwrap_or_default();
    let comment = after.find('#').map(|at| format!(" {}", &after[at..])).unwrap_or_default();
    let mended = format!("{} = {}{comment}", key.trim_end(), Value::from(value));
    mended.parse::<DocumentMut>().is_ok().then_some(mended)
}

fn collect(table: &dyn TableLike, prefix: &str, entries: &mut Vec<(String, String)>) {
    for (key, item) in table.iter() {
        let name = format!("{prefix}{key}");
        match (item.as_table_like(), item.as_value()) {
            (Some(inner), _) => collect(inner, &format!("{name}."), entries),
            (None, Some(value)) => entries.push((name, as_typed(value))),
            (None, None) => entries.push((name, item.to_string())),
        }
    }
}

fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::Array(items) => items.iter().map(as_typed).collect::<Vec<_>>().join(","),
        other => other.clone().decorated("", "").to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys;

    fn read(text: &str) -> Vec<String> {
        Config::parse(text)
            .entries()
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    }

    #[test]
    fn missing_quotes_are_forgiven() {
        let text =
            "voice = john # mine\r\nvolume = 80%\r\nspeak = true\r\n[synth]\r\nurl = unix:///a";
        assert_eq!(read(text), ["voice=john", "volume=80%", "speak=true", "synth.url=unix:///a"]);
        assert!(Config::parse(text).bad_lines.is_empty());
    }

    #[test]
    fn a_bad_line_is_named_and_the_rest_still_counts() {
        let text = "volume = 80\nwhat is this\nvoice = 'john'\n";
        assert_eq!(read(text), ["volume=80", "voice=john"]);
        assert!(Config::parse(text).bad_lines[0].starts_with("line 2 "));
    }

    #[test]
    fn a_change_keeps_comments() {
        let changed =
            Config::parse("# mine\nvolume = 80 # night\n").with(&keys::VOLUME.setting, Some("40"));
        assert_eq!(changed.unwrap(), "# mine\nvolume = 40 # night\n");
    }

    #[test]
    fn a_new_file_states_its_version() {
        let made = Config::parse("").with(&keys::SYNTH_URL.setting, Some("unix:///a")).unwrap();
        assert_eq!(read(&made), ["version=1", "synth.url=unix:///a"]);
    }

    #[test]
    fn what_is_under_a_broken_heading_joins_no_other_section() {
        let text = "volume = 80\n[listen\nprovider = 'openai'\n[call]\ndays = 3\n";
        assert_eq!(read(text), ["volume=80", "call.days=3"]);
        assert!(Config::parse(text).bad_lines[0].starts_with("line 2 "));
    }
}
