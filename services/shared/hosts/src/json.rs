//! JSON as agent programs write it, and as their models read it.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// They cut strings in UTF-16, which can leave half of a character. That becomes U+FFFD.
pub fn read_json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&mended(bytes)))
}

/// Ends a sentence about JSON that could not be read.
pub fn json_problem(error: &serde_json::Error) -> String {
    if error.to_string().starts_with("recursion limit") {
        return "is over the limit of JSON nested 128 deep".into();
    }
    let trouble = if error.is_data() { "has the wrong shape" } else { "is not valid JSON" };
    format!("{trouble} ({error})")
}

/// The schema of a tool's arguments. Every byte is in each of a model's requests, so it is terse.
pub fn schema_of<T: JsonSchema>() -> Value {
    let terse = |schema: &mut Schema| {
        for key in ["title", "format", "minimum", "additionalProperties"] {
            schema.remove(key);
        }
        // What may be left out need not be said to take null too.
        if let Some(kinds @ Value::Array(_)) = schema.get_mut("type") {
            *kinds = kinds[0].take();
        }
        if let Some(Value::String(words)) = schema.get_mut("description") {
            *words = words.replace('\n', " ");
        }
    };
    let mut settings = SchemaSettings::default().with_transform(RecursiveTransform(terse));
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    settings.into_generator().into_root_schema_for::<T>().into()
}

fn mended(bytes: &[u8]) -> String {
    let (text, mut mended) = (String::from_utf8_lossy(bytes), String::with_capacity(bytes.len()));
    let mut rest = &*text;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_whole) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, true),
            (Some(0xd800..0xe000), _) => (6, false),
            _ => (escape.ceil_char_boundary(2), true),
        };
        mended.extend([before, if is_whole { &escape[..length] } else { "\u{fffd}" }]);
        rest = &escape[length..];
    }
    mended + rest
}

fn unit(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_is_replaced_and_nothing_else() {
        for (written, meant) in [
            (&br#""a\ud83d""#[..], "a\u{fffd}"),
            (br#""\uDE00\ud83d\ud83d\ude00\n""#, "\u{fffd}\u{fffd}😀\n"),
            (br#""\\ud83d\ud83d\u0041""#, "\\ud83d\u{fffd}A"),
            (b"\"caf\xc3\"", "caf\u{fffd}"),
        ] {
            assert_eq!(read_json(written).unwrap(), meant);
        }
        assert!(read_json(b"\"\\").is_err() && read_json("\"\\é\"".as_bytes()).is_err());
    }
}
