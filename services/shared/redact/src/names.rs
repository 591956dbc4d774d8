//! Which names announce a secret.

/// What a name says about the value that follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Name {
    /// Chosen by a person, so it may be a plain word.
    Password,
    /// Made by a machine, under a name that means nothing else, such as `client_secret`.
    Key,
    /// Made by a machine. The name has everyday meanings too.
    Token,
    /// Only now and then a secret, as in `CACHE_KEY`: the value must look like one.
    Doubtful,
    /// A header whose value may start with a scheme.
    Authorization,
    Bearer,
    /// curl's `-u user:password`.
    UserFlag,
    /// "secret" as a label, and not as in "the secret: patience".
    Secret,
    /// "pass" as a label, which may also head a test result.
    Pass,
    /// SQL's `IDENTIFIED BY`, whose value need not be quoted if it is written in capitals.
    Quoted,
    /// `key` and the like in an address's query.
    Query,
    /// A few digits.
    Pin,
}

const PASSWORDS: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "pwd", "storepass", "keypass"];
const KEYS: &[&str] =
    &["clientsecret", "jwtsecret", "apisecret", "apitoken", "authtoken", "accesstoken"];
const TOKENS: &[&str] = &["token", "secret", "credential", "credentials", "secretkeybase"];
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "signing",
    "encryption",
    "license",
    "master",
    "auth",
    "account",
    "client",
    "session",
    "subscription",
    "app",
];

/// Everyday words that announce a secret only in some company.
pub(crate) fn in_context(before: &str, word: &str, after: &str) -> Option<Name> {
    let is = |word: &str, list: &str| list.split(' ').any(|w| w.eq_ignore_ascii_case(word));
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(80))..];
    let previous = || {
        let words = near.strip_suffix(' ').unwrap_or_default();
        words.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default()
    };
    let is_label = || after.trim_start_matches(['*', '"', '`', ' ']).starts_with([':', '=']);
    let is_sql = || {
        let has = |cue: &str| near.to_ascii_lowercase().contains(cue);
        let is_statement = ["create ", "alter ", "grant "].into_iter().any(has);
        near.contains("IDENTIFIED ") || (is_statement && has("identified "))
    };
    if is(word, "by") && is_sql() {
        Some(Name::Quoted)
    } else if before.ends_with(['?', '&'])
        && after.starts_with('=')
        && is(word, "key sig signature auth jwt pass pw x-amz-signature")
    {
        Some(Name::Query)
    } else if strip_ending(word, "secretaccesskey").is_some() {
        Some(Name::Password)
    } else if is(word, "pass pw pswd") && is_label() && !is(previous(), "test tests checks all") {
        let near = near.to_ascii_lowercase().replace(['*', '"'], "");
        if ["user:", "user=", "username", "login:", "email:"].iter().any(|cue| near.contains(cue)) {
            return Some(Name::Password);
        }
        (word != "PASS" && is(previous(), " and pass passin passout db admin root"))
            .then_some(Name::Pass)
    } else if strip_ending(word, "secret").is_some()
        && is_label()
        && classify(word, "") == Some(Name::Token)
    {
        (!is(previous(), "the a my our your its one no missing")).then_some(Name::Secret)
    } else {
        let is_pin = matches!(word, "PIN" | "OTP")
            || word.ends_with("_PIN")
            || (is(word, "pin otp pincode") && (is_label() || is(previous(), "the my your")))
            || (is(word, "code number")
                && is(previous(), "pin otp verification 2fa mfa security recovery"));
        is_pin.then_some(Name::Pin)
    }
}

/// `previous` is the word before, which tells "API key" from "sort key".
pub(crate) fn classify(word: &str, previous: &str) -> Option<Name> {
    if matches!(word, "-u" | "--user") {
        return Some(Name::UserFlag);
    }
    let name = word.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let ends_with_any = |endings: &[&str]| endings.iter().any(|e| strip_ending(name, e).is_some());
    if matches!(name, "PWD" | "OLDPWD") {
        None
    } else if ends_with_any(PASSWORDS) || name.ends_with("_PASS") || name == "--pass" {
        Some(Name::Password)
    } else if ends_with_any(KEYS) {
        Some(Name::Key)
    } else if ends_with_any(TOKENS) {
        Some(Name::Token)
    } else if ends_with_any(&["authorization"]) {
        Some(Name::Authorization)
    } else if name.eq_ignore_ascii_case("bearer") {
        Some(Name::Bearer)
    } else if let Some(stem) = strip_ending(name, "key") {
        let kind = if stem.is_empty() { previous } else { stem };
        let certain = KEY_KINDS.iter().any(|k| strip_ending(kind, k).is_some());
        Some(if certain { Name::Key } else { Name::Doubtful })
    } else {
        ends_with_any(&["auth", "pass", "cookie", "sessionid"]).then_some(Name::Doubtful)
    }
}

/// Ignores case and separators, so one ending covers `apiKey`, `API_KEY` and `api-key`.
fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let mut letters = name.bytes().enumerate().rev().filter(|(_, b)| b.is_ascii_alphanumeric());
    let mut start = name.len();
    for wanted in ending.bytes().rev() {
        (start, _) = letters.next().filter(|(_, b)| b.to_ascii_lowercase() == wanted)?;
    }
    name.get(..start)
}
