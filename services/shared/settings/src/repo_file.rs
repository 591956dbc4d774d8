//! The format of `vox.md` and `vox.local.md`: `key: "value"` lines between two `---` lines.
//!
//! It is punt-vox's format and is not YAML. Such a line counts below them too, and the last one wins.

use crate::file::{line_ending, unquote};
use crate::{Kind, Place, Setting, keys};

const FENCE: &str = "---";

/// Every key and value, in order.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (String, &str)> {
    let lines: Vec<&str> = text.split(['\n', '\r']).collect();
    by_line(&lines).into_iter().flatten()
}

/// A sentence for each line that seems meant as a setting, but is not in a form that counts.
pub(crate) fn unread(text: &str) -> impl Iterator<Item = String> {
    let lines: Vec<&str> = text.lines().collect();
    let read: Vec<bool> = by_line(&lines)
        .iter()
        .map(|entry| entry.as_ref().is_some_and(|(key, _)| keys::named(key).is_some()))
        .collect();
    let left = commented(&lines).into_iter().zip(read).map(|(comment, read)| !comment && !read);
    lines.clone().into_iter().zip(left).zip(1..).filter(|((_, left), _)| *left).filter_map(
        move |((line, _), number): (_, usize)| {
            // YAML lets a value stand on the line after its key.
            let key = lines[..number - 1].last().filter(|it| it.trim_end().ends_with(':'));
            let (Setting { name, .. }, value) = meant(line)
                .or_else(|| meant(&format!("{}{line}", key.filter(|_| line.starts_with(' '))?)))?;
            Some(format!(
                "line {number} is not read as a setting. Write `{name}: {value}` on a line of its \
             own, between the two `---` lines."
            ))
        },
    )
}

/// The setting and its value, if those are all the words on the line.
fn meant(line: &str) -> Option<(&'static Setting, String)> {
    let line = line.split('#').next()?.trim_start();
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic()).trim_start_matches("x]");
    let is_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let words = line.split(|c| !is_word(c)).map(|word| word.trim_matches(['_', '-']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(5).collect();
    let (value, name) = words.split_last()?;
    let setting = keys::named(&name.join("_"))?;
    let is_marked = line.contains([':', '=', '：', '|', '\t']);
    // Any word could be a voice's name, so "Voice notes" has to be taken for prose.
    let takes_any = matches!(setting.kind, Kind::Name | Kind::Text | Kind::Tags);
    let is_ours = setting.places.iter().any(|place| matches!(place, Place::Repo | Place::Local));
    let is_meant = is_marked || (!takes_any && setting.normalize(value).is_ok());
    (is_ours && is_meant).then(|| (setting, (*value).to_owned()))
}

/// The setting on each line, if it holds one.
fn by_line<'a>(lines: &[&'a str]) -> Vec<Option<(String, &'a str)>> {
    let prose_starts = closing_fence(lines).unwrap_or(lines.len());
    let indent = |line: &str| line.len() - line.trim_start().len();
    // In YAML, what is indented under `listen:` belongs to it.
    let mut section: Option<usize> = None;
    let read = lines.iter().zip(commented(lines)).enumerate().map(|(at, (line, is_comment))| {
        let (key, value) = entry(line, at > prose_starts).filter(|_| !is_comment)?;
        section = section.filter(|depth| indent(line) > *depth);
        if section.is_some() {
            return None;
        }
        section = line.trim_end().ends_with(':').then(|| indent(line));
        Some((key, value))
    });
    read.collect()
}

/// Whether each line begins inside one of Markdown's comments, or with one.
fn commented(lines: &[&str]) -> Vec<bool> {
    let mut is_open = false;
    let each = lines.iter().map(|line| {
        let is_comment = is_open || line.trim_start().starts_with("<!--");
        is_open = is_comment && !line.contains("-->");
        is_comment
    });
    each.collect()
}

/// Among prose only punt-vox's own spelling counts, as "Voice: ask the team" is a sentence.
fn entry(line: &str, in_prose: bool) -> Option<(String, &str)> {
    let (typed, value) = line.split_once(if in_prose { &[':'][..] } else { &[':', '='] })?;
    let key = typed.trim().to_lowercase().replace('-', "_");
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || "_.".contains(c));
    let is_key = is_key && !key.starts_with('_');
    (is_key && (!in_prose || key == typed)).then(|| (key, unquote(value)))
}

/// `text` with `name` set or, given no value, removed. All other lines stay as they are.
pub(crate) fn with(text: &str, name: &str, value: Option<&str>) -> String {
    let ending = line_ending(text);
    let all: Vec<&str> = text.lines().collect();
    let is_it: Vec<bool> = by_line(&all)
        .iter()
        .map(|entry| entry.as_ref().is_some_and(|(key, _)| key == name))
        .collect();
    let old = is_it.iter().position(|is_it| *is_it);
    let mut lines: Vec<&str> =
        all.iter().zip(is_it).filter(|(_, is_it)| !is_it).map(|(line, _)| *line).collect();
    // Fences above a file that has none would make prose of its settings.
    let last = by_line(&lines)
        .iter()
        .rposition(|it| it.as_ref().is_some_and(|(key, _)| keys::named(key).is_some()));

    let new = value.map(|value| format!("{name}: \"{value}\""));
    match (&new, old.or_else(|| closing_fence(&lines)).or(last.map(|at| at + 1))) {
        (Some(new), Some(at)) => lines.insert(at, new),
        (Some(new), None) => drop(lines.splice(0..0, [FENCE, new, FENCE])),
        (None, _) if old.is_none() => return text.into(),
        (None, _) => {}
    }
    lines.iter().flat_map(|line| [*line, ending]).collect()
}

fn closing_fence(lines: &[&str]) -> Option<usize> {
    lines.iter().enumerate().filter(|(_, line)| line.trim() == FENCE).nth(1).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_reads_the_same_however_it_is_typed() {
        for text in [
            "---\nvoice: \"john\"\n---\n",
            "---\r\nvoice: john\r\n---",
            "voice:'john' # mine",
            "  Voice : john # mine\n",
            "voice = “john”",
        ] {
            assert_eq!(entries(text).collect::<Vec<_>>(), [("voice".into(), "john")], "{text:?}");
        }
    }

    #[test]
    fn a_change_keeps_the_other_text_and_its_line_endings() {
        let text = "---\r\n# ours\r\nspeak: y\r\n---\r\nNotes for the team.\r\n";
        assert_eq!(
            with(&with(text, "voice", Some("john")), "speak", Some("n")),
            "---\r\n# ours\r\nspeak: \"n\"\r\nvoice: \"john\"\r\n---\r\nNotes for the team.\r\n"
        );
    }

    #[test]
    fn a_sentence_below_the_fences_is_neither_read_nor_replaced() {
        let text = "---\n---\nVoice: we picked a calm one.\nspeak: n\n";
        assert_eq!(entries(text).collect::<Vec<_>>(), [("speak".into(), "n")]);
        assert!(
            with(text, "voice", Some("john"))
                .ends_with("---\nVoice: we picked a calm one.\nspeak: n\n")
        );
    }

    #[test]
    fn unsetting_removes_every_duplicate() {
        assert_eq!(with("---\nvoice: a\nvoice: b\n---\n", "voice", None), "---\n---\n");
    }

    #[test]
    fn a_new_file_gets_its_fences() {
        assert_eq!(with("", "notify", Some("y")), "---\nnotify: \"y\"\n---\n");
    }

    #[test]
    fn a_setting_in_another_form_is_named_with_the_right_one() {
        for text in [
            "- speak: n",
            "-speak: n",
            "1. speak: n",
            "- [x] speak: n",
            "> **Speak**: `n`",
            "{\"speak\": \"n\"}",
            "| speak | n |",
            "speak n",
            "speak：n",
            "---\n---\nSpeak: n",
            "---\n---\nspeak = n # nights",
            "vox:\n  speak: n",
        ] {
            let [problem] = Vec::from_iter(unread(text)).try_into().expect(text);
            let line = format!("line {} ", text.lines().count());
            assert!(problem.starts_with(&line) && problem.contains("`speak: n`"), "{problem}");
            assert!(entries(text).all(|(key, _)| key != "speak"), "{text}");
        }
        assert_eq!(["max chars: 80", "speak:\n  n"].map(|text| unread(text).count()), [1, 1]);
    }

    #[test]
    fn prose_and_comments_are_neither_read_nor_complained_of() {
        let text = "---\n# speak: n\n<!--\nnotify: n\n-->\n---\nVoice notes\n- Voice: ask the team.\nRate limits";
        assert_eq!((entries(text).count(), unread(text).count()), (0, 0));
    }

    #[test]
    fn a_change_to_a_file_with_no_fences_leaves_its_settings_in_force() {
        assert_eq!(with("Speak = n\n", "rate", Some("90")), "Speak = n\nrate: \"90\"\n");
    }
}
