//! "The password is X", in languages other than English.

use crate::named::{bare, unquote};
use crate::{REPLACEMENT, Span, is_among, prefix_len, runs, value, window};

/// They may end a longer word, as in "Datenbankpasswort".
const NOUNS: &str = "passwort kennwort contraseña senha wachtwoord lösenord adgangskode passord \
    salasana hasło heslo jelszó şifre parola пароль";
/// These are written with no space before their value.
const UNSPACED: [&str; 5] = ["密码", "密碼", "口令", "パスワード", "비밀번호"];
const VERBS: &str = "ist lautet war est es é è is är er on to je это — –";
/// What is said of a password at the end of a sentence.
const PREDICATES: &str = "falsch richtig korrekt ungültig gültig abgelaufen leer erforderlich \
    gesetzt sicher unsicher schwach geändert verschlüsselt faux incorrect correct invalide expiré \
    vide haché chiffré facultatif gehasht opcional cifrada requis obligatoire incorrecta correcta inválida obligatoria incorreta correta errada \
    errata sbagliata scaduta onjuist verlopen fout fel forkert feil väärä неверный верный";
const MOST_WORDS_BETWEEN: usize = 4;
const LOOK_AHEAD: usize = 160;

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    for word in runs(text, char::is_alphabetic).filter(|word| (5..=64).contains(&word.len())) {
        let (noun, rest) = (text[word.clone()].to_lowercase(), &text[word.end..]);
        let is_noun = NOUNS.split(' ').any(|it| noun.ends_with(it))
            || (noun == "passe" && text[..word.start].ends_with("ot de "))
            || (noun == "password" && rest.starts_with(" è "));
        if is_noun {
            let rest = window(rest, LOOK_AHEAD);
            let stated = after_verb(rest).and_then(|value| secret_at(text, word.end + value));
            spans.extend(stated.or_else(|| secret_at(text, word.end + scrambled_word(rest)?)));
        }
    }
    for noun in UNSPACED.iter().filter(|_| !text.is_ascii()) {
        for (at, _) in text.match_indices(noun) {
            let rest = window(&text[at + noun.len()..], LOOK_AHEAD);
            let link = prefix_len(rest, |c| " :：=是为為は는은「".contains(c));
            let length = prefix_len(&rest[link..], |c| c.is_ascii_graphic());
            let start = at + noun.len() + link;
            let is_new = !rest[link..].starts_with(REPLACEMENT);
            let is_secret = length >= 4 && {
                let value = &rest[link..link + length];
                !value::is_placeholder(value) && !value::is_listed_word(value)
            };
            spans.extend((link > 0 && is_new && is_secret).then_some(start..start + length));
        }
    }
}

/// Where the value begins.
fn after_verb(rest: &str) -> Option<usize> {
    let line = rest.lines().next()?;
    let mut found = None;
    for word in runs(line, |c| !c.is_whitespace()).take(MOST_WORDS_BETWEEN + 2) {
        let said = &line[word.clone()];
        if word.start == 0 && said.len() > 1 && said.starts_with([':', '=']) {
            return Some(1);
        } else if is_among(said, VERBS) || said.trim_end_matches('*').ends_with([':', '=']) {
            found = Some(word.end + prefix_len(&line[word.end..], char::is_whitespace));
        } else if found.is_some() || said.ends_with(['.', '?', '!', ',']) {
            break;
        }
    }
    found
}

/// Whatever the grammar, such a word so soon after the noun is the password.
fn scrambled_word(rest: &str) -> Option<usize> {
    let line = rest.lines().next()?.split(". ").next()?;
    let is_scrambled = |word: &str| {
        word.len() >= 6
            && word.contains(char::is_alphabetic)
            && word.contains(|c: char| c.is_ascii_digit())
            && !word.contains(['/', '.'])
            && !value::is_listed_word(word)
    };
    let mut words = runs(line, |c| !c.is_whitespace()).take(MOST_WORDS_BETWEEN + 1);
    Some(words.find(|word| is_scrambled(bare(&line[word.clone()], false)))?.start)
}

fn secret_at(text: &str, at: usize) -> Option<Span> {
    let rest = window(&text[at..], LOOK_AHEAD);
    let (inside, quoted_len) = unquote(rest);
    let value = quoted_len.map_or_else(|| bare(inside, false), |length| &inside[..length]);
    // A plain word that more words follow is talk.
    let is_last = !inside[value.len()..].starts_with(' ');
    let is_plain = value.chars().skip(1).all(|c| c.is_lowercase() || "'’".contains(c));
    let is_said_of_it = is_among(value, PREDICATES) || value::is_listed_word(value);
    let is_talk = quoted_len.is_none() && is_plain && (!is_last || is_said_of_it);
    let is_secret = value.len() >= 4 && !is_talk && !inside.starts_with(REPLACEMENT);
    let start = at + rest.len() - inside.len();
    (is_secret && !value::is_placeholder(value)).then_some(start..start + value.len())
}
