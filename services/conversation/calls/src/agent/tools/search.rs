//! `search_code`: finds lines, reads a file or lists a folder.

use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use vox_redact::Redactor;
use vox_runtime::{Fault, Reason};

use super::outcome::LONGEST;
use crate::agent::repo::{self, Repo};

const LONGEST_SEARCH: Duration = Duration::from_secs(3);
const MOST_LINES: usize = 60;
const MOST_IN_A_FILE: usize = 10;
const LONGEST_LINE: usize = 200;
/// What is redacted reaches this far past what is shown, so that no secret is cut in two.
const MARGIN: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Search {
    pub(super) query: String,
    pub(super) path: String,
    pub(super) line: usize,
}

impl Search {
    /// It blocks.
    pub(super) fn run(&self, repo: &Repo, redactor: &Redactor) -> Result<String, Fault> {
        let target = self.target(repo)?;
        let mut entries = repo::walk(&repo.root, &target, &repo.hidden).peekable();
        let is_file = entries.peek().ok_or_else(|| self.unreadable())?.path().is_file();
        let words: Vec<String> = self.query.split_whitespace().map(str::to_lowercase).collect();
        if is_file && words.is_empty() {
            return Ok(self.excerpt(&text_of(&target).ok_or_else(|| self.unreadable())?, redactor));
        }
        let (start, mut found) = (Instant::now(), Vec::new());
        for entry in entries {
            if found.len() >= MOST_LINES || start.elapsed() > LONGEST_SEARCH {
                found.push("(It stopped here. Give a path or more words to see others.)".into());
                break;
            }
            let path = entry.path();
            let name = path.strip_prefix(&repo.root).unwrap_or(path).to_string_lossy();
            if words.is_empty() {
                let ending = if path.is_dir() { "/" } else { "" };
                found.extend((path.parent() == Some(&target)).then(|| format!("{name}{ending}")));
            } else if let Some(text) = text_of(path) {
                found.extend(has_all(&name.to_lowercase(), &words).then(|| name.to_string()));
                let lines = matches(&text, &words, redactor).into_iter();
                found.extend(lines.map(|(number, line)| format!("{name}:{number}: {line}")));
            }
        }
        Ok(if found.is_empty() { "Nothing was found.".into() } else { found.join("\n") })
    }

    fn target(&self, repo: &Repo) -> Result<PathBuf, Fault> {
        let typed = Path::new(self.path.trim());
        let within = typed.strip_prefix(&repo.root).unwrap_or(typed);
        within.components().try_fold(repo.root.clone(), |path, part| match part {
            Component::Normal(name) => Ok(path.join(name)),
            Component::CurDir => Ok(path),
            _ => Err(self.unreadable()),
        })
    }

    fn unreadable(&self) -> Fault {
        Reason::BadRequest.because(format!(
            "{:?} is not in the repo, or is ignored, secret, binary, a link or over 1 MiB. Search \
             for another path.",
            self.path
        ))
    }

    fn excerpt(&self, text: &str, redactor: &Redactor) -> String {
        let (first, total) = (self.line.max(1), text.lines().count());
        let (mut body, mut next) = (String::new(), first);
        for line in lines(text).skip(first - 1) {
            if body.len() + 2 * LONGEST_LINE > LONGEST - MARGIN {
                break;
            }
            body += &shown(line, redactor);
            body.push('\n');
            next += 1;
        }
        match next - first {
            0 => format!("It has only {total} lines."),
            _ => format!("Lines {first} to {} of {total}:\n{body}", next - 1),
        }
    }
}

fn text_of(path: &Path) -> Option<String> {
    vox_settings::file::read(path).ok()?.filter(|text| !text.contains('\0'))
}

fn has_all(text: &str, words: &[String]) -> bool {
    words.iter().all(|word| text.contains(word))
}

fn matches(text: &str, words: &[String], redactor: &Redactor) -> Vec<(usize, String)> {
    if !has_all(&text.to_lowercase(), words) {
        return Vec::new();
    }
    let holds = |line: &str| has_all(&line.to_lowercase(), words);
    // Or a secret could be guessed letter by letter, from whether its line is found.
    let found =
        (1..).zip(lines(text)).filter(|(_, line)| holds(line) && holds(&redactor.redact(line)));
    found
        .take(MOST_IN_A_FILE)
        .map(|(number, line)| (number, shown(line.trim(), redactor)))
        .collect()
}

/// Those inside a private key are blank, as alone they would not be known for one.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().scan(false, |in_key, line| {
        let marks = |edge| line.contains(edge) && line.contains("PRIVATE KEY");
        let is_hidden = *in_key || marks("-----BEGIN ");
        *in_key = is_hidden && !marks("-----END ");
        Some(if is_hidden { "" } else { line })
    })
}

fn shown(line: &str, redactor: &Redactor) -> String {
    let line = redactor.redact(&line[..line.floor_char_boundary(LONGEST_LINE + MARGIN)]);
    line[..line.floor_char_boundary(LONGEST_LINE)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop() -> (tempfile::TempDir, Repo) {
        let scratch = tempfile::tempdir().unwrap();
        let root = vox_platform::RealPath::real_path(scratch.path()).unwrap().join("shop");
        let files = [
            (".gitignore", "build/"),
            (".git/config", "retry"),
            (".env", "RETRY=1"),
            ("build/out.js", "retry"),
            ("logo.png", "retry\0"),
            ("vault/login", "retry"),
            ("../outside/notes", "retry"),
            ("src/pay.rs", "fn pay() {\r\n    // The Retry limit\r\n}\r\n"),
            ("src/retry.md", "-----BEGIN PRIVATE KEY-----\nretry\n-----END PRIVATE KEY-----\nEnd"),
        ];
        for (name, text) in files {
            fs_err::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs_err::write(root.join(name), text).unwrap();
        }
        vox_platform::fs::symlink("../outside", root.join("out")).unwrap();
        vox_platform::fs::symlink(".env", root.join("alias")).unwrap();
        (scratch, Repo { hidden: vec![root.join("vault")], root })
    }

    fn search(repo: &Repo, query: &str, path: &str, line: usize) -> Result<String, Fault> {
        Search { query: query.into(), path: path.into(), line }.run(repo, &Redactor::new([]))
    }

    #[test]
    fn only_the_repos_own_plain_code_is_found() {
        let (_scratch, repo) = shop();
        let found = search(&repo, "retry", "", 0).unwrap();
        assert_eq!(found, "src/pay.rs:2: // The Retry limit\nsrc/retry.md");
        assert_eq!(search(&repo, "limit zebra", "", 0).unwrap(), "Nothing was found.");
    }

    #[test]
    fn naming_a_path_reaches_nothing_more() {
        let (_scratch, repo) = shop();
        let outside = repo.root.with_file_name("outside/notes").display().to_string();
        let paths = ".env .git/config build/out.js logo.png vault/login out/notes alias ../outside";
        for path in paths.split(' ').chain([&*outside]) {
            assert!(search(&repo, "", path, 0).is_err(), "{path}");
        }
    }

    #[test]
    fn with_no_query_it_reads_or_lists() {
        let (_scratch, repo) = shop();
        assert_eq!(search(&repo, "", "./src/", 0).unwrap(), "src/pay.rs\nsrc/retry.md");
        assert_eq!(search(&repo, "", "src/pay.rs", 3).unwrap(), "Lines 3 to 3 of 3:\n}\n");
        assert_eq!(search(&repo, "", "src/pay.rs", 9).unwrap(), "It has only 3 lines.");
        assert_eq!(search(&repo, "", "src/retry.md", 2).unwrap(), "Lines 2 to 4 of 4:\n\n\nEnd\n");
    }

    #[test]
    fn a_flood_of_matches_is_cut_short_and_says_so() {
        let (_scratch, repo) = shop();
        for number in 0..20 {
            let text = format!("zebra {}\n", "é ".repeat(300)).repeat(30);
            fs_err::write(repo.root.join(format!("{number}.txt")), text).unwrap();
        }
        let found = search(&repo, "zebra", "", 0).unwrap();
        assert!(found.lines().count() <= MOST_LINES + MOST_IN_A_FILE);
        assert!(found.ends_with("to see others.)"));
    }
}
