//! Whether what follows a secret-like name is the secret itself or talk about it.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::names::Name;

/// How a value is joined to its name. The looser the link, the more the value must prove.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Assignment,
    Flag,
    Colon,
    Verb,
    Space,
}

const CODE_STARTS: &[&str] = &["--", "self.", "this.", "os.", "process.env", "request.", "config."];
const NON_VALUES: &str = "true false null none nil undefined string str bytes yes no";

/// Words that follow "the password is" or "--password" in ordinary prose.
const ORDINARY: &str = "a about absent after again all also always an and any are argon2 argon2id \
    argument as at available bad base64 bcrypt be because before blank both broken built but by \
    can case clear correct default different does done either empty enough ever expired field fine \
    first flag flow for forgotten from given gone good got has held here hidden how i identical \
    if in incorrect input insecure inside instead int invalid is it its just keep kept known last \
    later least left length less long longer lost made mandatory may more must my necessary \
    never new next no none nor not now nowhere null of off often ok okay old on once one only option \
    optional or our out over parameter part per plain plaintext please present private prompt \
    public put random read ready reset right safe same secure see sensitive sent set sha256 sha512 \
    short shorter should shown since so somewhere stale still strong stronger such taken than that \
    the their then there they this to too two under unique unknown unless unsafe unset until up use \
    valid value very via visible was we weak weaker what whatever when where which while will with \
    within without works written wrong you your yours add fix make update remove check change \
    handle allow support validate verify store show hide type click try avoid \
    environment everywhere  sufficient existent \
    already auth authentication enter secret token tokens password";

static ORDINARY_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ORDINARY.split(' ').collect());

pub(crate) fn is_secret(value: &str, name: Name, link: Link, quoted: bool) -> bool {
    if is_stand_in(value, name, quoted) {
        return false;
    }
    let length = value.len();
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_small_number = length <= 5 && value.bytes().all(|b| b.is_ascii_digit());
    let one_ascii_word = value.is_ascii() && !value.contains(' ');
    let scrambled =
        |shortest| has_digit && one_ascii_word && length >= shortest && !is_ordinary(value);
    match (name, link) {
        (Name::UserFlag, _) => value.split_once(':').is_some_and(|(user, password)| {
            user != password && !password.starts_with('/') && password.parse::<u16>().is_err()
        }),
        (Name::Quoted, _) => !value.eq_ignore_ascii_case("random") && value != "PASSWORD",
        (Name::Query, _) => length >= 8 || (length >= 6 && has_digit),
        (Name::Pin, _) => (4..=12).contains(&length) && value.bytes().all(|b| b.is_ascii_digit()),
        (Name::Pass, _) => {
            scrambled(6)
                && value.starts_with(char::is_alphabetic)
                && !value.contains(['/', '.', '_'])
        }
        // A name or a type, such as `DATABASE_URL` or `Vec<u8>`, is left to the rules below.
        (Name::Secret, Link::Colon)
            if length >= 4 && value.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-') =>
        {
            !is_ordinary(value)
        }
        (Name::Doubtful, Link::Assignment | Link::Colon) => {
            let is_uuid = length == 36 && value.matches('-').count() == 4;
            scrambled(16) && !is_uuid && value.matches(['_', ':', '/', '.']).count() <= 1
        }
        (Name::Doubtful, _) => false,
        (Name::Bearer, _) => {
            scrambled(6) || (one_ascii_word && length >= 16 && !is_ordinary(value))
        }
        (Name::Password, Link::Assignment) => true,
        (Name::Password, Link::Space) => {
            scrambled(6) || (quoted && !is_ordinary(value) && !value.contains(['_', '(', '.']))
        }
        (Name::Password, Link::Verb) if is_small_number => length >= 4,
        (Name::Password, _) => quoted || !is_ordinary(value),
        (_, Link::Assignment) => !is_small_number,
        (_, Link::Flag) => !is_small_number && (quoted || !is_ordinary(value)),
        (_, Link::Space) => scrambled(12) && !value.contains(['/', '(']),
        (Name::Key, Link::Colon | Link::Verb) if length >= 8 && !value.contains(['/', '.']) => {
            (quoted || one_ascii_word) && !is_ordinary(value)
        }
        (_, Link::Colon) if quoted => length >= 3 && !is_ordinary(value),
        (_, Link::Colon | Link::Verb) => {
            let is_long = length >= 16 && !value.contains(['/', '.']) && (quoted || one_ascii_word);
            scrambled(6) || (is_long && !is_ordinary(value))
        }
    }
}

/// `$PASSWORD`, `<password>` and the like.
pub(crate) fn is_placeholder(value: &str) -> bool {
    is_stand_in(value, Name::Password, true)
}

/// A type, variable, call, placeholder or file that stands where a secret would.
fn is_stand_in(value: &str, name: Name, quoted: bool) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|variable| {
        variable.starts_with(['{', '('])
            || variable.bytes().all(|b| b.is_ascii_uppercase() || b == b'_')
    });
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_code = !quoted
        && !has_digit
        && (value.ends_with('(')
            || value.contains("::")
            || CODE_STARTS.iter().any(|start| value.starts_with(start)));
    let is_file = ["/", "~/", "./", "../"].iter().any(|root| value.starts_with(root))
        && !value.contains(|c: char| c.is_ascii_uppercase());
    !value.contains(char::is_alphanumeric)
        || NON_VALUES.split(' ').any(|word| word.eq_ignore_ascii_case(value))
        || (value.starts_with('<') && value.ends_with('>') && !has_digit)
        || is_variable
        || is_code
        || (is_file && name != Name::Password)
}

/// Stricter than [`is_ordinary`], which passes "butterfly" for its ending.
pub(crate) fn is_listed_word(value: &str) -> bool {
    ORDINARY_WORDS.contains(value.to_ascii_lowercase().as_str())
}

/// True for words such as "wrong", "hashed" and "case-sensitive".
pub(crate) fn is_ordinary(value: &str) -> bool {
    let value = value.trim_end_matches('!').to_ascii_lowercase();
    let is_known = |word: &str| {
        let inflected = ["ed", "ing", "ly", "able", "ible", "tion", "n't"]
            .iter()
            .any(|ending| word.ends_with(ending));
        (inflected && word.len() <= 15 && !word.contains(|c: char| c.is_ascii_digit()))
            || ORDINARY_WORDS.contains(word)
    };
    match value.split_once('-') {
        Some((first, second)) => {
            first.bytes().all(|b| b.is_ascii_lowercase())
                && !second.contains('-')
                && is_known(second)
        }
        None => is_known(&value),
    }
}
