//! What a setting may hold, and the one spelling that each value is kept in.

pub(crate) mod forms;
pub(crate) mod language;

use crate::Hours;
use crate::address::Address;
use crate::near::did_you_mean;

const LONGEST_TEXT: usize = 4096;

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Any one line.
    Text,
    /// A name that only a service or a vendor can judge, such as a voice's.
    Name,
    /// The same in one word, such as a model's id.
    Id,
    /// Something that can be said.
    Words,
    /// Words in square brackets.
    Tags,
    /// A key or a token. It is never shown again once it is set.
    Secret,
    /// Kept as `y` or `n`.
    YesNo,
    /// One of these words. Where `y`, `n`, `always` or `never` is one, so is any yes or no.
    Choice(&'static [&'static str]),
    /// A whole number in this range, ends included.
    Number(u32, u32),
    /// A stretch of the day.
    Hours,
    /// Kept as a code such as `en` or `pt-BR`.
    Language,
    /// A vendor's base URL.
    WebAddress,
    /// Where one of Vox's own services is.
    ServiceAddress,
    /// One of AWS's.
    Region,
    Folder,
    /// Full paths, with commas between.
    Folders,
    /// Names of environment variables, with commas between.
    Variables,
}

impl Kind {
    /// The kept spelling of `typed`, or the end of a sentence that says what is wrong with it.
    pub(crate) fn normalize(self, typed: &str) -> Result<String, String> {
        // Text that is copied from a web page brings these along.
        let typed = typed.trim_matches(|c: char| c.is_whitespace() || vox_redact::is_unseen(c));
        if typed.len() > LONGEST_TEXT {
            return Err(format!("is longer than {LONGEST_TEXT} bytes."));
        }
        if typed.contains(vox_redact::is_control) {
            return Err("holds a control character or a line break.".into());
        }
        if typed.contains(char::REPLACEMENT_CHARACTER) {
            return Err("is not UTF-8 text.".into());
        }
        let as_typed = |is_good: bool| is_good.then(|| typed.to_owned());
        let is_name = typed.contains(char::is_alphanumeric);
        let is_one_word = !typed.starts_with('-') && !typed.contains(char::is_whitespace);
        let (kept, form) = match self {
            Self::Text => return Ok(typed.into()),
            Self::YesNo => return choose(typed, &["y", "n"]),
            Self::Choice(words) => return choose(typed, words),
            Self::Number(least, most) => {
                let number = whole_number(typed).filter(|it| (least..=most).contains(it));
                return number.map(|number| number.to_string()).ok_or_else(|| {
                    format!("takes a whole number from {least} to {most}, not {typed:?}.")
                });
            }
            Self::Name => (as_typed(is_name), "a name"),
            Self::Id => (as_typed(is_name && is_one_word), "an id in one word"),
            Self::Words => {
                (as_typed(typed.matches(char::is_alphabetic).count() > 1), "words that can be said")
            }
            Self::Tags => (forms::tags(typed), "tags such as [warm]"),
            Self::Secret => (
                as_typed(is_name && typed.bytes().all(|b| b.is_ascii_graphic())),
                "one word of ASCII letters, digits and signs. Copy it again",
            ),
            Self::Hours => (
                Hours::parse(typed).map(|hours| hours.to_string()),
                "two different times of day, such as 22:00-07:00 or 10pm-7am",
            ),
            Self::Language => (language::code(typed), "a language's code, such as en, de or pt-BR"),
            Self::WebAddress => (
                forms::web_address(typed),
                "an address that starts with https:// or http://, and holds no login or query",
            ),
            Self::ServiceAddress => (
                as_typed(Address::read(typed).is_some()),
                "https://HOST:PORT, unix:///PATH, or http:// on this machine",
            ),
            Self::Region => (forms::region(typed), "a region such as us-east-1"),
            Self::Folder => (forms::folder(typed), "a full path, or one from ~"),
            Self::Folders => {
                (forms::folders(typed), "full paths, or ones from ~, with commas between")
            }
            Self::Variables => {
                (forms::variables(typed), "names such as MY_TOKEN or MY_*, with commas between")
            }
        };
        let may_hold_a_secret = self.is_address() || matches!(self, Self::Secret | Self::Variables);
        kept.ok_or_else(|| match may_hold_a_secret {
            true => format!("takes {form}."),
            false => format!("takes {form}, not {typed:?}."),
        })
    }

    /// Whether it says where words or keys are sent.
    pub(crate) fn is_address(self) -> bool {
        matches!(self, Self::WebAddress | Self::ServiceAddress | Self::Region)
    }

    /// A few words for help and the manual.
    pub fn describe(self) -> String {
        String::from(match self {
            Self::Choice(words) => return words.join(", "),
            Self::Number(least, most) => return format!("{least} to {most}"),
            Self::Text => "text",
            Self::Name => "name",
            Self::Id => "id",
            Self::Words => "words",
            Self::Tags => "tags",
            Self::Secret => "secret",
            Self::YesNo => "y, n",
            Self::Hours => "HH:MM-HH:MM",
            Self::Language => "language",
            Self::WebAddress => "URL",
            Self::ServiceAddress => "address",
            Self::Region => "region",
            Self::Folder => "folder",
            Self::Folders => "folders",
            Self::Variables => "variables",
        })
    }
}

fn choose(typed: &str, words: &[&str]) -> Result<String, String> {
    let word = typed.to_lowercase().replace(['_', ' '], "-");
    let synonyms: &[&str] = match word.as_str() {
        "y" | "yes" | "true" | "on" | "1" | "normal" => &["y", "always"],
        "n" | "no" | "false" | "off" | "0" => &["n", "never", "off"],
        "continuous" => &["c"],
        _ => &[],
    };
    match words.iter().find(|known| **known == word || synonyms.contains(known)) {
        Some(known) => Ok((*known).to_owned()),
        None => Err(format!("cannot be {typed:?}. {}", did_you_mean(typed, words.iter().copied()))),
    }
}

/// People write percentages with their sign, and editors write whole numbers as `80.0`.
fn whole_number(typed: &str) -> Option<u32> {
    let digits = typed.trim_end_matches('%').trim_end();
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_say_yes_or_no_is_kept_as_one() {
        for typed in ["y", "Y", "yes", "True", " on ", "1"] {
            assert_eq!(Kind::YesNo.normalize(typed).unwrap(), "y");
        }
        let lead_in = Kind::Choice(&["auto", "always", "never"]);
        assert_eq!(lead_in.normalize("false").unwrap(), "never");
    }

    #[test]
    fn a_number_out_of_range_names_the_range() {
        assert_eq!(Kind::Number(0, 100).normalize("80 %").unwrap(), "80");
        assert!(Kind::Number(0, 100).normalize("101").unwrap_err().contains("0 to 100"));
    }

    #[test]
    fn a_refused_secret_is_not_repeated() {
        assert!(!Kind::Secret.normalize("hunter\u{7}2").unwrap_err().contains("hunter"));
    }

    #[test]
    fn text_with_a_form_is_kept_in_one_spelling() {
        for (kind, typed, kept) in [
            (Kind::Language, "English", "en"),
            (Kind::Language, "PT-BR", "pt-BR"),
            (Kind::Language, "de_DE.UTF-8", "de-DE"),
            (Kind::WebAddress, "http://[::1]:8880/v1/", "http://[::1]:8880/v1/"),
            (Kind::WebAddress, "HTTPS://my_box", "HTTPS://my_box"),
            (Kind::ServiceAddress, "unix:///a b", "unix:///a b"),
            (Kind::Region, "US-Gov-West-1", "us-gov-west-1"),
            (Kind::Folder, "$HOME/My Music", "~/My Music"),
            (Kind::Folders, "~, /srv/a b,", "~/,/srv/a b"),
            (Kind::Variables, "A_1, my_*  B", "A_1,my_*,B"),
            (Kind::Words, "你好", "你好"),
            (Kind::Tags, "[warm] [slow]", "[warm] [slow]"),
            (Kind::Secret, "\u{200b}made-up\u{a0}", "made-up"),
        ] {
            assert_eq!(kind.normalize(typed).as_deref(), Ok(kept));
        }
    }

    #[test]
    fn text_of_another_form_is_refused() {
        let wrong: [(Kind, &[&str]); 13] = [
            (Kind::Language, &["klingon", "12", "xx", "en,de", "e", "en-", "en us", "éé"]),
            (Kind::WebAddress, &["not a url", "127.0.0.1:9/v1", "htp://a", "http://", "a.com"]),
            (Kind::WebAddress, &["http://a:99999", "http://me@a", "http://a/?k=1", "http://a/#b"]),
            (Kind::ServiceAddress, &["not a url", "laptop:8421", "http://laptop", "unix://a"]),
            (Kind::Region, &["not a region!", "useast1", "us-east", "us-east-1a", "Ohio"]),
            (Kind::Folder, &["$MUSIC/vox", "~bob/music", "C:\\Music", "file:///a"]),
            (Kind::Folders, &["relative/dir", "/a,b", "/a:/b", "~/a ~/b", ","]),
            (Kind::Variables, &["not a var!", "A=1", "$A", "1A", "A*B", "A;B"]),
            (Kind::Words, &["!!!", "12", "a", "🙂"]),
            (Kind::Secret, &["two words", "ключ", "sk-…abc", "****"]),
            (Kind::Id, &["two words", "--help", "?"]),
            (Kind::Name, &["???", "a\u{202e}b", "caf\u{fffd}"]),
            (Kind::Tags, &["[warm", "warm]", "[[warm]]"]),
        ];
        for (kind, values) in wrong {
            for typed in values {
                assert!(kind.normalize(typed).is_err(), "{kind:?} took {typed:?}");
            }
        }
    }
}
