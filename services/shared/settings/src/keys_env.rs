//! The format of `keys.env`: `NAME=value` lines, as a shell would take them.
//!
//! Any part of a line may be a secret, so no complaint quotes one.

use crate::file::{line_ending, unquote};
use crate::{Error, Setting, keys};

/// One line that is neither blank nor a comment.
pub(crate) struct EnvEntry<'a> {
    pub(crate) number: usize,
    /// The variable in capitals and its value, or `None` if the line has another form.
    pub(crate) entry: Option<(String, &'a str)>,
    /// Whether a shell would put something else in place of a part of the value.
    pub(crate) expands: bool,
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = EnvEntry<'_>> {
    (text.lines().map(str::trim).zip(1..))
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        .map(|(line, number)| EnvEntry { number, entry: entry(line), expands: expands(line) })
}

fn entry(line: &str) -> Option<(String, &str)> {
    let (before, typed) = line.split_once('=')?;
    let (["export", name] | [name]) = before.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let value = unquote(typed);
    let is_bare = typed.trim_start().starts_with(value);
    let value = if is_bare { value.trim_end_matches([';', ' ']) } else { value };
    let is_unclosed = value.starts_with(['"', '\'']) && is_bare;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !is_unclosed).then(|| (name.to_ascii_uppercase(), value))
}

fn expands(line: &str) -> bool {
    let typed = line.split_once('=').map_or("", |(_, typed)| typed.trim_start());
    let value = unquote(typed);
    let is_reference =
        |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || "_{(".contains(c));
    !typed.starts_with('\'')
        && (value.starts_with('`') || value.split('$').skip(1).any(is_reference))
}

impl Setting {
    /// The key alone, from a paste that may have its quotes or be its whole `NAME=value` line.
    pub fn pasted_key<'a>(&self, pasted: &'a str) -> Result<&'a str, Error> {
        let pasted = pasted.trim();
        if pasted.contains(['\n', '\r']) {
            return Ok(pasted);
        }
        // A key may hold an equals sign, so what is before it must look like a key's name.
        let is_name = |name: &str| name.ends_with("_KEY") || keys::find(name).is_ok();
        match entry(pasted).filter(|(name, _)| is_name(name)) {
            Some((name, _)) if keys::find(&name).is_ok_and(|other| other.name != self.name) => {
                Err(Error::BadValue(format!("That line sets {name}, and not `{}`.", self.name)))
            }
            Some(_) if expands(pasted) => Err(Error::BadValue(format!("That line {EXPANDS}"))),
            Some((_, key)) => Ok(key),
            None if pasted.ends_with(['"', '\'', '”', '’']) => Ok(unquote(pasted)),
            None => Ok(pasted),
        }
    }
}

pub(crate) const EXPANDS: &str = "names a variable or a command, which Vox does not expand. \
    Write the value itself, in single quotes if it holds a $.";

/// A line that reads back as `value`, if there is one.
pub(crate) fn line_for(variable: &str, value: &str) -> Option<String> {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_./+=:@".contains(c));
    let quote =
        if is_plain { "" } else { ["'", "\""].into_iter().find(|it| !value.contains(it))? };
    Some(format!("{variable}={quote}{value}{quote}")).filter(|line| !expands(line))
}

/// `text` with `new` in place of every line that sets one of `variables`.
pub(crate) fn with(text: &str, variables: &[&str], new: Option<&str>) -> String {
    let is_it = |line: &str| {
        let name = line.split_once('=').and_then(|(before, _)| before.split_whitespace().last());
        !line.trim_start().starts_with('#')
            && name.is_some_and(|name| variables.iter().any(|it| it.eq_ignore_ascii_case(name)))
    };
    let ending = line_ending(text);
    let mut lines: Vec<&str> = text.lines().collect();
    let place = lines.iter().position(|line| is_it(line)).unwrap_or(lines.len());
    lines.retain(|line| !is_it(line));
    lines.splice(place..place, new);
    lines.iter().flat_map(|line| [*line, ending]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(text: &str) -> Vec<Option<(String, &str)>> {
        lines(text).map(|line| line.entry).collect()
    }

    #[test]
    fn a_line_reads_the_same_however_it_is_typed() {
        for text in [
            "A_KEY=b#c=",
            "A_KEY=b#c=; # mine",
            "A_KEY='b#c=';",
            "# mine\r\n\r\nexport A_KEY=\"b#c=\"\r\n",
            "  export\ta_key = 'b#c=' # mine\n",
            "A_KEY\u{a0}=\u{a0}“b#c=”",
        ] {
            assert_eq!(entries(text), [Some(("A_KEY".into(), "b#c="))], "{text:?}");
        }
    }

    #[test]
    fn a_line_of_another_form_is_not_guessed_at() {
        assert_eq!(entries("bare\nA_KEY=\"open\nmy key=b"), [None, None, None]);
    }

    #[test]
    fn what_is_written_reads_back() {
        for value in ["plain", "a b #c", "it's", "\"quoted\"", "$HOME", "a;"] {
            let line = line_for("A", value).unwrap();
            assert_eq!(entries(&line), [Some(("A".into(), value))]);
        }
        assert_eq!(line_for("A", "'\""), None);
    }

    #[test]
    fn a_change_keeps_the_other_lines() {
        let text = "# A=old\r\nexport A=1\r\nB=2\r\na=\"3\r\n";
        assert_eq!(with(text, &["A"], Some("A=4")), "# A=old\r\nA=4\r\nB=2\r\n");
        assert_eq!(with(text, &["A"], None), "# A=old\r\nB=2\r\n");
    }

    #[test]
    fn a_pasted_key_loses_its_quotes_and_its_name() {
        let key = |pasted| keys::OPENAI_API_KEY.setting.pasted_key(pasted).ok();
        for pasted in ["ab==", "\"ab==\"\n", "“ab==”", "export OPENAI_API_KEY=\"ab==\""] {
            assert_eq!(key(pasted), Some("ab=="), "{pasted}");
        }
        assert_eq!([key("ELEVENLABS_API_KEY=ab"), key("OPENAI_API_KEY=$OTHER")], [None, None]);
    }
}
