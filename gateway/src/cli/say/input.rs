//! The text to speak: arguments, stdin, or a list in a file.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde_json::Value;
use vox_runtime::{Fault, Reason};

use crate::cli::reading::{read_file, read_stdin};
use crate::ops::speech::Segment;

#[derive(clap::Args)]
pub(in crate::cli) struct Input {
    /// Text or Markdown; with none, or with -, it is read from stdin
    #[arg(allow_negative_numbers = true)]
    text: Vec<String>,
    /// A JSON array of texts, or of {"text", "voice", "language"} objects
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    from: Option<PathBuf>,
}

impl Input {
    pub(super) fn is_list(&self) -> bool {
        self.from.is_some()
    }

    pub(super) fn takes_stdin(&self) -> bool {
        self.from
            .as_ref()
            .map_or(self.text.is_empty() || self.text == ["-"], |path| path == Path::new("-"))
    }

    pub(in crate::cli) async fn read(self) -> Result<Vec<Segment>, Fault> {
        if self.text.is_empty() && self.from.is_none() && io::stdin().is_terminal() {
            return Err(Reason::NothingToSay
                .because("There is nothing to say. Give some text, or pipe it in."));
        }
        let text = match &self.from {
            _ if self.takes_stdin() => read_stdin().await?,
            Some(path) => read_file(path).await?,
            None => self.text.join(" "),
        };
        match &self.from {
            Some(path) => segments(&text).map_err(|why| {
                Reason::BadRequest.because(format!(
                    "{} {why}. It takes an array such as [\"One.\", \"Two.\"].",
                    path.display()
                ))
            }),
            None => Ok(vec![Segment { text, ..Segment::default() }]),
        }
    }
}

fn segments(json: &str) -> Result<Vec<Segment>, String> {
    let Value::Array(items) =
        serde_json::from_str(json).map_err(|error| vox_hosts::json_problem(&error))?
    else {
        return Err("is not a JSON array".into());
    };
    let mut segments = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        let segment = match item {
            Value::String(text) => Segment { text, ..Segment::default() },
            other => serde_json::from_value(other)
                .map_err(|error| format!("has a bad item {}: {error}", index + 1))?,
        };
        if !segment.text.trim().is_empty() {
            segments.push(segment);
        }
    }
    Ok(segments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_mixes_texts_and_objects() {
        let read = segments(r#"["One.", "", {"text": "Two.", "voice": "john"}]"#).unwrap();
        let read: Vec<_> =
            read.iter().map(|segment| (segment.text.as_str(), segment.voice.as_deref())).collect();
        assert_eq!(read, [("One.", None), ("Two.", Some("john"))]);
    }

    #[test]
    fn a_bad_item_is_named() {
        assert!(segments(r#"["One.", {"txet": "Two."}]"#).unwrap_err().contains("item 2"));
    }
}
