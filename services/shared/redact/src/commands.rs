//! Passwords given to a program by a flag or a place that means something else to other programs.

use crate::named::unquote;
use crate::vendor::is_key_char;
use crate::{REPLACEMENT, Span, is_among, runs, value, window};

const LONGEST_COMMAND: usize = 400;
/// After one of these, the flags are another program's.
const NEXT_COMMAND: &[&str] = &["|", "||", "&&", ";", "ssh", "scp", "sftp", "rsync"];

const PLACED: &str =
    "htpasswd mosquitto_passwd rabbitmqctl openssl vault redis-cli wpa_passphrase sqlplus";

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    /// `mysql -p app` prompts, and `app` is the database.
    Attached,
    Either,
    /// `user:password`. A user alone prompts.
    Pair,
}

fn password_flag(program: &str, rest: &str) -> Option<(&'static str, Takes)> {
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump"
        | "7z" | "7za" | "rar" | "unrar" => ("-p", Takes::Attached),
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh" => {
            ("-p", Takes::Either)
        }
        "docker" | "podman" | "az" | "oc" | "registry" if rest.starts_with(" login ") => {
            ("-p", Takes::Either)
        }
        "redis-cli" | "valkey-cli" | "redis-benchmark" => ("-a", Takes::Either),
        "sqlcmd" | "zip" | "unzip" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => {
            ("-P", Takes::Either)
        }
        "ldapsearch" | "ldapadd" | "ldapmodify" => ("-w", Takes::Either),
        "useradd" | "usermod" => ("-p", Takes::Either),
        "ssh-keygen" => ("-N", Takes::Either),
        "security" if rest.starts_with(" add-") => ("-w", Takes::Either),
        "security" if rest.starts_with(" unlock-") => ("-p", Takes::Either),
        "gh" if rest.starts_with(" secret set ") => {
            (if rest.contains(" --body") { "--body" } else { "-b" }, Takes::Either)
        }
        "az" if rest.starts_with(" keyvault secret set ") => ("--value", Takes::Either),
        "aws" if rest.starts_with(" secretsmanager ") => ("--secret-string", Takes::Either),
        "aws" if rest.starts_with(" ssm put-parameter ") => ("--value", Takes::Either),
        "smbclient" | "rpcclient" => ("-U", Takes::Pair),
        "curl" => ("-u", Takes::Pair),
        _ => return None,
    })
}

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    for program in runs(text, is_key_char) {
        let rest = window(&text[program.end..], LONGEST_COMMAND);
        let name = &text[program.clone()];
        let flagged =
            password_flag(name, rest).and_then(|(flag, takes)| password(rest, flag, takes));
        let found = flagged.or_else(|| placed(name, rest));
        spans.extend(found.map(|it| program.end + it.start..program.end + it.end));
    }
}

/// A password that is known by its place among the words that are not flags.
fn placed(program: &str, arguments: &str) -> Option<Span> {
    is_among(program, PLACED).then_some(())?;
    let line = arguments.strip_prefix(' ').and(arguments.lines().next())?;
    let words = || runs(line, |c| !c.is_whitespace()).map(|word| (word.start, &line[word]));
    let has_flag = |letter| words().any(|(_, it)| it.starts_with('-') && it.contains(letter));
    let plain = words()
        .take_while(|(_, word)| !NEXT_COMMAND.contains(word) && !word.starts_with(['>', '#']))
        .filter(|(_, word)| !word.starts_with('-'));
    let plain: Vec<(usize, &str)> = plain.collect();
    let first = plain.first()?.1;
    let place = match (program, first) {
        // The cost is a word of its own.
        ("htpasswd" | "mosquitto_passwd", _) if has_flag('b') => {
            2 + usize::from(has_flag('C')) - usize::from(has_flag('n'))
        }
        ("rabbitmqctl", "add_user" | "change_password") => 2,
        ("openssl", "passwd") | ("vault", "login") | ("redis-cli", "AUTH" | "auth") => 1,
        ("wpa_passphrase", _) if !value::is_listed_word(first) => 1,
        ("sqlplus", _) if first.contains('/') => 0,
        _ => return None,
    };
    let (at, word) = *plain.get(place)?;
    let (inside, quoted_len) = unquote(&line[at..]);
    let value = quoted_len.map_or(word.trim_end_matches(['.', ',', ';', '`']), |it| &inside[..it]);
    let is_talk = quoted_len.is_none() && value::is_listed_word(value);
    let is_secret = !inside.starts_with(REPLACEMENT) && !is_talk && !value::is_placeholder(value);
    let start = if quoted_len.is_some() { line.len() - inside.len() } else { at };
    is_secret.then_some(start..start + value.len())
}

fn password(arguments: &str, flag: &str, takes: Takes) -> Option<Span> {
    let line_ends = |&(at, _): &(usize, _)| !arguments[..at].trim_end().ends_with('\\');
    let line_end = arguments.match_indices('\n').find(line_ends);
    let line = &arguments[..line_end.map_or(arguments.len(), |(at, _)| at)];
    let given = runs(line, |c| !c.is_whitespace())
        .take_while(|word| !NEXT_COMMAND.contains(&&line[word.clone()]))
        .find(|word| line[word.clone()].starts_with(flag))?;
    let after = &line[given.start + flag.len()..];
    let after = after.strip_prefix('=').filter(|_| flag.starts_with("--")).unwrap_or(after);
    let attached = !after.starts_with(' ');
    if after.starts_with('`') || (takes == Takes::Attached && !attached) {
        return None;
    }
    let (inside, quoted_len) = unquote(after.trim_start());
    let value = match quoted_len {
        Some(length) => &inside[..length],
        None => inside.split_whitespace().next()?.trim_end_matches(['.', ',', ';', ')', '`', '"']),
    };
    let is_port_mapping = value.contains(':') && !value.contains(char::is_alphabetic);
    let is_talk = !attached && quoted_len.is_none() && value::is_listed_word(value);
    let is_secret = !inside.starts_with(REPLACEMENT)
        && !value.starts_with('-')
        && !value::is_placeholder(value)
        && if takes == Takes::Pair {
            value.contains([':', '%'])
        } else {
            !is_talk && !is_port_mapping
        };
    let start = line.len() - inside.len();
    is_secret.then_some(start..start + value.len())
}
