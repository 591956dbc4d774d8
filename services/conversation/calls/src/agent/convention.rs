//! How the call agent asks for a tool in the midst of its words: `<vox>name {arguments}</vox>`.

use serde_json::Value;
use vox_runtime::{Fault, Reason};

const OPENING: &str = "<vox";
const CLOSING: &str = "</vox";
/// Looking further back at each `>` would take quadratic time.
const LONGEST_TAG: usize = 64;
const LONGEST_REQUEST: usize = 16 * 1024;

#[derive(Debug, PartialEq)]
pub(crate) enum Piece {
    Words(String),
    Request(String, Value),
    Malformed(Fault),
}

#[derive(Default)]
enum State {
    #[default]
    Words,
    Request,
    /// In a JSON string, where a closing tag is only text.
    Quoted,
    Escaped,
}

/// Reads one message, however it is split. Nothing of a request comes out as words.
#[derive(Default)]
pub(crate) struct Parser {
    state: State,
    /// What may be the start of a tag.
    undecided: String,
    request: String,
}

impl Parser {
    pub(crate) fn feed(&mut self, delta: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for next in delta.chars() {
            match self.state {
                State::Words => self.among_words(next, &mut pieces),
                _ => pieces.extend(self.in_request(next)),
            }
        }
        pieces
    }

    /// The message is over.
    pub(crate) fn finish(&mut self) -> Option<Piece> {
        let Self { state, undecided, .. } = std::mem::take(self);
        match state {
            State::Words => (undecided == "<").then_some(Piece::Words(undecided)),
            _ => Some(malformed("was not closed")),
        }
    }

    fn among_words(&mut self, next: char, pieces: &mut Vec<Piece>) {
        let so_far = self.undecided.to_ascii_lowercase();
        let goes_on_a_name = next.is_alphanumeric() || next == '_';
        if so_far == OPENING && !goes_on_a_name {
            self.undecided.clear();
            self.state = State::Request;
            self.request.push(next);
        } else if so_far == CLOSING && next == '>' {
            self.undecided.clear();
        } else {
            let longer = format!("{so_far}{}", next.to_ascii_lowercase());
            let may_be_a_tag = OPENING.starts_with(&longer) || CLOSING.starts_with(&longer);
            let mut words =
                if may_be_a_tag { String::new() } else { std::mem::take(&mut self.undecided) };
            if may_be_a_tag || next == '<' { &mut self.undecided } else { &mut words }.push(next);
            match pieces.last_mut() {
                Some(Piece::Words(earlier)) => earlier.push_str(&words),
                _ if words.is_empty() => {}
                _ => pieces.push(Piece::Words(words)),
            }
        }
    }

    fn in_request(&mut self, next: char) -> Option<Piece> {
        self.request.push(next);
        self.state = match (&self.state, next) {
            (State::Request, '"') | (State::Escaped, _) => State::Quoted,
            (State::Quoted, '\\') => State::Escaped,
            (State::Quoted, '"') | (State::Request | State::Words, _) => State::Request,
            (State::Quoted, _) => State::Quoted,
        };
        if next != '>' || !matches!(self.state, State::Request) {
            return None;
        }
        let tail = self.request.ceil_char_boundary(self.request.len().saturating_sub(LONGEST_TAG));
        let (inside, tag) = self.request.split_at(tail + self.request[tail..].rfind('<')?);
        tag.get(..CLOSING.len()).filter(|start| start.eq_ignore_ascii_case(CLOSING))?;
        let piece = read(inside);
        *self = Self::default();
        Some(piece)
    }
}

/// `inside` starts just after `<vox`.
fn read(inside: &str) -> Piece {
    if inside.len() > LONGEST_REQUEST {
        return malformed("is over the limit of 16 KiB");
    }
    let Some(inside) = inside.strip_prefix('>').map(str::trim) else {
        return malformed("has another tag");
    };
    let (name, arguments) = inside.split_at(inside.find('{').unwrap_or(inside.len()));
    match serde_json::from_str(if arguments.is_empty() { "{}" } else { arguments }) {
        Ok(arguments) => Piece::Request(name.trim().into(), arguments),
        Err(error) => malformed(&format!("has bad JSON ({error})")),
    }
}

fn malformed(why: &str) -> Piece {
    Piece::Malformed(Reason::BadRequest.because(format!(
        "A request {why}, so nothing was done. Write it as the instructions show."
    )))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The words, and each request or `?` for a malformed one.
    fn parse<'a>(deltas: impl IntoIterator<Item = &'a str>) -> (String, Vec<String>) {
        let (mut parser, mut parsed) = (Parser::default(), (String::new(), Vec::new()));
        let mut pieces: Vec<Piece> = deltas.into_iter().flat_map(|it| parser.feed(it)).collect();
        pieces.extend(parser.finish());
        for piece in pieces {
            match piece {
                Piece::Words(words) => parsed.0 += &words,
                Piece::Request(name, arguments) => parsed.1.push(format!("{name} {arguments}")),
                Piece::Malformed(_) => parsed.1.push("?".into()),
            }
        }
        parsed
    }

    #[test]
    fn no_part_of_a_request_is_words_wherever_the_stream_is_split() {
        let cases: [(&str, &str, &[&str]); 9] = [
            (r#"Sí. <vox>a {"b": "é"}</vox>Done."#, "Sí. Done.", &[r#"a {"b":"é"}"#]),
            ("<<VOX>\na\n</Vox><vox>b{}</vox>", "<", &["a {}", "b {}"]),
            (r#"<vox>a {"b":"\"</vox>"}</vox>!"#, "!", &[r#"a {"b":"\"</vox>"}"#]),
            ("One <vox>a {b}</vox>two", "One two", &["?"]),
            (r#"One <vox-tool name="a">{}</vox-tool>two"#, "One two", &["?"]),
            (r#"One <vox>a {"b":"c"} two"#, "One ", &["?"]),
            ("One </vox>two <vo", "One two ", &[]),
            ("Vec<Voxel> if a < b", "Vec<Voxel> if a < b", &[]),
            ("Result<vox_runtime::Fault>", "Result<vox_runtime::Fault>", &[]),
        ];
        for (text, words, requests) in cases {
            for (at, _) in text.char_indices() {
                let parsed = parse([&text[..at], &text[at..]]);
                assert_eq!(parsed.0, words, "{text} at {at}");
                assert_eq!(parsed.1, requests, "{text} at {at}");
            }
        }
    }

    #[test]
    fn fuzz_a_reply_reads_the_same_a_character_at_a_time_and_never_grows() {
        let replies = [
            r#"Noted. <vox>write_note {"text": "Cap \"them\" at <3>"}</vox> Anything else?"#,
            "If a < b, look. <vox>search_code {\"query\": \"</vox>\"}</vox>\n<VOX>list_sessions</VOX>",
        ];
        vox_fuzz::check(vox_fuzz::text(replies), |reply| {
            let whole = parse([&*reply]);
            assert!(whole.0.len() <= reply.len());
            assert_eq!(parse(reply.split_inclusive(|_| true)), whole);
        });
    }

    proptest! {
        #[test]
        fn deltas_read_as_their_whole_does(
            deltas in prop::collection::vec(r#"<|vox|</vox>|<vox>|>|"|\\|\{\}|é| "#, 0..30),
        ) {
            prop_assert_eq!(parse(deltas.iter().map(String::as_str)), parse([&*deltas.concat()]));
        }
    }
}
