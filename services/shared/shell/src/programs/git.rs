//! What git's table cannot say: its leading options, and commands that turn on their operands.

use crate::danger::Danger;
use crate::options::{Arguments, split_leading};
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::RUNS_MORE;
use crate::word::Word;
use crate::{address, has, say};

const VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";
const PUSH: &str = "+ufdqvn --set-upstream --force --force-with-lease --force-if-includes --delete \
    --mirror --prune --all --tags --follow-tags --no-verify --quiet --verbose --dry-run --atomic";

impl Reader<'_> {
    pub(super) fn git(&mut self, given: &[Word]) -> bool {
        let (leading, rest) = split_leading(given, VALUED);
        let Some((command, arguments)) = rest.split_first() else { return false };
        self.apart(|reader| {
            let mut leading = leading.iter();
            while let Some(option) = leading.next() {
                match option.text.as_str() {
                    "-C" => leading.next().into_iter().for_each(|to| reader.change_folder(to)),
                    "--no-pager" | "-P" | "--no-optional-locks" => {}
                    _ => {
                        reader.screen(RUNS_MORE);
                        reader.warn(Danger::Settings, "change how git runs");
                    }
                }
            }
            let is_read = match command.text.as_str() {
                "push" => reader.push(arguments),
                "checkout" => reader.checkout(arguments),
                "fetch" | "pull" | "ls-remote" | "remote" => {
                    reader.check_sources(arguments);
                    false
                }
                _ => false,
            };
            if !is_read && !reader.listed("git", rest) {
                // It may be an alias, which can be any command.
                reader.warn(Danger::Option, "use a rare git command");
                reader.unlisted("git", rest);
            }
        });
        true
    }

    fn push(&mut self, given: &[Word]) -> bool {
        let (found, mut dangers) = (Arguments::new(given, PUSH), Vec::new());
        let with = self.options(&found, true, &mut dangers);
        self.check_folder(Access::Use);
        let (remote, refs) =
            found.operands.split_first().map_or((None, &[][..]), |it| (Some(it.0), it.1));
        let has_ref = |start: char| refs.iter().any(|it| it.text.starts_with(start));
        let forces = found.has("-f --force --force-with-lease --mirror") || has_ref('+');
        let deletes = found.has("-d --delete --prune --mirror") || has_ref(':');
        let is_address = remote.is_some_and(|remote| remote.text.contains(['/', ':', '.', '~']));
        let all = [("--all --mirror", "every branch"), ("--tags --follow-tags", "the tags")];
        let all = all.iter().filter(|it| found.has(it.0)).map(|it| it.1.to_owned());
        let name = |it: &Word| {
            let sides = it.text.trim_start_matches(['+', ':']).split(':');
            sides.map(|side| self.name(side)).collect::<Vec<_>>().join(" as ")
        };
        let what: Vec<String> = refs.iter().map(name).chain(all).collect();
        let is_tag_or_many = |it: &Word| {
            let to = it.text.rsplit(':').next().unwrap_or_default();
            to.trim_start_matches('v').starts_with(char::is_numeric)
                || to == "tag"
                || to.contains("tags/")
                || to.contains('*')
        };
        let deploys = remote.is_some_and(|it| has("heroku dokku prod production live", &it.text));
        let publishes = is_address
            || found.has("--all --tags --follow-tags")
            || refs.iter().any(is_tag_or_many);
        let skips = found.has("--no-verify");
        let found_dangers = [
            (forces, Danger::ForcePush),
            (deletes, Danger::Destroy),
            (publishes, Danger::Publish),
            (deploys, Danger::Deploy),
            (skips, Danger::SkipChecks),
        ];
        dangers.extend(found_dangers.iter().filter(|it| it.0).map(|it| it.1));
        let only_deletes = found.has("-d --delete") || (has_ref(':') && refs.len() == 1);
        let (verb, towards) = match (only_deletes, forces, deletes) {
            (true, ..) => ("delete the remote branch", "on"),
            (_, true, true) => ("delete remote branches and force push", "to"),
            (_, false, true) => ("delete remote branches and push", "to"),
            (_, true, false) => ("force push", "to"),
            _ => ("push", "to"),
        };
        let remote = remote.map(|remote| match address::host(&remote.text) {
            host if is_address && remote.text.contains(':') => self.name(host),
            _ => self.name(&remote.text),
        });
        let parts = [
            verb.to_owned(),
            if what.is_empty() && remote.is_none() {
                "the branch".into()
            } else {
                say::list(&what)
            },
            remote.map(|remote| format!("{towards} {remote}")).unwrap_or_default(),
            if skips { "without its hooks" } else { "" }.into(),
        ];
        let words: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        self.step(dangers, words.join(" ") + &with);
        true
    }

    /// Given files and no branch, it throws their changes away.
    fn checkout(&mut self, given: &[Word]) -> bool {
        let found = Arguments::new(given, "+qt --quiet --ours --theirs --track --detach");
        if !found.unknown.is_empty() && !given.iter().any(|word| word.text == "--") {
            return false;
        }
        let is_file = |word: &Word| {
            let extension = word.text.rsplit_once('.').map(|(_, extension)| extension);
            word.is_pattern
                || word.text.contains('*')
                || word.text.starts_with(':')
                || word.text.ends_with(['/', '.'])
                || extension.is_some_and(|it| it != "x" && it.chars().all(char::is_alphabetic))
                || self.exists(&word.text)
        };
        let files = match (given.iter().position(|word| word.text == "--"), &found.operands[..]) {
            (Some(at), _) => &given[at + 1..],
            (None, all @ [first, ..]) if is_file(first) => all,
            (None, [_, rest @ ..]) => rest,
            (None, []) => &[],
        };
        let (mut dangers, files) = (Vec::new(), files.to_vec());
        if files.is_empty() {
            return false;
        }
        let with = self.options(&found, true, &mut dangers);
        let files: Vec<_> = files.iter().map(|file| (file, Access::Change)).collect();
        let (names, of_files) = self.targets(&files);
        dangers.extend(of_files.into_iter().chain([Danger::Discard]));
        self.step(dangers, format!("discard the changes to {names}{with}"));
        true
    }

    /// A repo may be given by its address, and a branch may be fetched over a local one.
    fn check_sources(&mut self, given: &[Word]) {
        for (index, word) in given.iter().filter(|it| !it.text.starts_with('-')).enumerate() {
            let has_colon = word.text.contains(':');
            if word.text.starts_with('+') {
                self.warn(Danger::Rewrite, "overwrite a local branch");
            } else if word.text.contains("::") {
                self.screen(RUNS_MORE);
            } else if word.text.contains("://")
                || word.text.contains('@')
                || (has_colon && index == 0)
            {
                self.warn(
                    Danger::Remote,
                    format!("reach {}", self.name(address::host(&word.text))),
                );
            } else if has_colon && word.text.contains('*') {
                self.warn(Danger::Rewrite, "replace local branches or tags");
            }
        }
    }
}
