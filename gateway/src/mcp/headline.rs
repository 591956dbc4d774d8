//! The one line that the user sees of a tool's result.

use serde_json::Value;
use unicode_width::UnicodeWidthChar;

const COLUMNS: usize = 80;

/// `None` for a result that is not ours to read.
pub(crate) fn of(tool: &str, result: &Value) -> Option<String> {
    Some(fitted(&format!("♪ {}", words(tool, result)?)))
}

fn of_a_call(result: &Value) -> Option<String> {
    let (turns, notes) =
        (result["transcript"].as_array()?.len(), result["notes"].as_array()?.len());
    Some(format!("call ended · turns: {turns} · notes: {notes}"))
}

/// The same words at their full length.
pub(super) fn words(tool: &str, result: &Value) -> Option<String> {
    if let Some(error) = result["error"].as_str() {
        return Some(error.into());
    }
    if let Some(available) = result["available"].as_array() {
        let names: Vec<&str> = available.iter().filter_map(Value::as_str).collect();
        return Some(match result["current"].as_str() {
            Some(current) => format!("{tool} {current}, of: {}", names.join(", ")),
            None => format!("{} has no choice of {tool}", result["provider"].as_str()?),
        });
    }
    let words = match tool {
        _ if super::programs::NAMES.contains(&tool) => super::programs::words(result)?,
        "unmute" if result[0]["reason"] == "MUTED" => "muted in this shell".into(),
        "unmute" if result[0]["reason"] == "HELD" => "held until the quiet ends".into(),
        "unmute" => {
            let texts = result.as_array()?.iter().filter_map(|said| said["text"].as_str());
            Vec::from_iter(texts).join(" ")
        }
        "speak" if result["speak"].as_str()? == "y" => "voice on for this session".into(),
        "speak" => "chimes only for this session".into(),
        "notify" => {
            format!("{} for this session", notices(&result["notify"]["notify"], &Value::Null)?)
        }
        "vibe" => format!(
            "vibe {} ({})",
            result["vibe"]["vibe"].as_str().unwrap_or("neutral"),
            result["vibe"]["vibe_mode"].as_str()?
        ),
        "enablement" if result["enabled"].as_bool()? => "Vox is on in this repo".into(),
        "enablement" => "Vox is off in this repo".into(),
        "sessions" => super::launcher::headline(result)?,
        "talk" => of_a_call(result)?,
        "status" => status(result)?,
        _ => format!("{tool} {} for this session", result[tool].as_str()?),
    };
    Some(result["note"].as_str().map_or(words.clone(), |note| format!("{words}. {note}")))
}

fn status(status: &Value) -> Option<String> {
    let state = if status["enabled"].as_bool()? {
        notices(&status["notify"], &status["speak"])?
    } else {
        "off in this repo"
    };
    let voice = [&status["provider"], &status["voice"]]
        .map(|name| name.as_str().unwrap_or_default())
        .join(" ");
    let problem =
        status["problems"][0].as_str().map(|problem| format!(" · {problem}")).unwrap_or_default();
    Some(format!("{state} · {}{problem}", voice.trim()))
}

fn notices(notify: &Value, speak: &Value) -> Option<&'static str> {
    Some(match notify.as_str()? {
        "n" => "notices off",
        _ if speak == "n" => "chimes only",
        "c" => "running commentary",
        _ => "notices on",
    })
}

pub(super) fn fitted(line: &str) -> String {
    let line = line.replace(vox_redact::is_control, " ");
    let width = |c: char| c.width().unwrap_or_default();
    if line.chars().map(width).sum::<usize>() <= COLUMNS {
        return line;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += width(*c);
        used < COLUMNS
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use unicode_width::UnicodeWidthStr;

    use super::*;

    #[test]
    fn a_line_fits_eighty_columns_in_any_script() {
        for text in ["word ".repeat(40), "构建".repeat(40)] {
            let line = of("unmute", &json!([{ "text": text }])).unwrap();
            assert!(
                (79..=80).contains(&line.width()) && line.starts_with("♪ ") && line.ends_with('…'),
                "{line}"
            );
        }
    }

    #[test]
    fn a_failure_is_shown_and_a_strange_result_is_not() {
        assert_eq!(
            of("voice", &json!({ "error": "No such\nvoice." })).unwrap(),
            "♪ No such voice."
        );
        assert_eq!(of("voice", &Value::Null), None);
    }
}
