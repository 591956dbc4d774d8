//! Programs whose effect on files depends on the order of their arguments.

use crate::danger::Danger;
use crate::options::Arguments;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::{NOT_KNOWN, RUNS_MORE};
use crate::word::Word;
use crate::{found, has};

const FIND_FLAGS: &str = "-o -or -a -and -not ! ( ) -print -print0 -prune -empty -ls -depth -quit \
    -executable -readable -xdev";
const FIND_VALUED: &str = "-name -iname -path -ipath -wholename -regex -iregex -type -maxdepth \
    -mindepth -mtime -mmin -ctime -cmin -atime -newer -newermt -size -perm -user -printf";

impl Reader<'_> {
    pub(super) fn file_tool(&mut self, name: &str, given: &[Word]) -> bool {
        match name {
            "cp" => self.transfer("copy", Access::Read, given),
            "mv" => self.transfer("move", Access::Change, given),
            // What is linked can then be written through the link.
            "ln" => self.transfer("link", Access::Change, given),
            "tee" => {
                let found = Arguments::new(given, "+a --append");
                let access =
                    if found.has("-a --append") { Access::Change } else { Access::Replace };
                for file in &found.operands {
                    self.use_file(file, access);
                    self.supply(file);
                }
                found.unknown.is_empty() && !found.is_open
            }
            "tar" => self.tar(given),
            "find" => self.find(given),
            _ => false,
        }
    }

    fn tar(&mut self, given: &[Word]) -> bool {
        let Some((first, rest)) = given.split_first() else { return false };
        if given.iter().any(|word| word.text.contains(':')) {
            self.warn_of(Danger::Remote);
        }
        // Its first options need no dash, and then `f` takes the next word wherever it stands.
        let mut first = first.clone();
        if !first.text.starts_with('-') {
            let file = if first.text.contains('f') { "f" } else { "" };
            first.text = format!("-{}{file}", first.text.replace('f', ""));
        }
        self.listed("tar", &[&[first], rest].concat())
    }

    fn transfer(&mut self, verb: &str, access: Access, given: &[Word]) -> bool {
        let found = Arguments::new(given, "+rRapfvnis --recursive --force --verbose");
        let Some((to, from @ [_, ..])) = found.operands.split_last() else { return false };
        let (mut dangers, earlier) = (Vec::new(), self.written.clone());
        let with = self.options(&found, true, &mut dangers);
        if !found.unknown.is_empty()
            || (verb == "link" && from.iter().any(|it| it.text.contains("..")))
        {
            self.screen("its files cannot be told apart");
        }
        let (names, of_sources) =
            self.targets(&from.iter().map(|it| (it, access)).collect::<Vec<_>>());
        // Under a new name, a secret could be read unnoticed.
        let moves_secret = from.iter().any(|it| vox_redact::is_secret_file(&it.text));
        dangers.extend(of_sources.into_iter().chain(moves_secret.then_some(Danger::Secrets)));
        let is_folder = from.len() > 1 || to.text.ends_with('/') || has(". ..", &to.text)
            // On macOS, a last slash on the source means what it holds.
            || (verb != "link" && !from[0].text.ends_with('/') && self.is_folder(&to.text));
        let inside = |file: &Word| {
            let name = file.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            file.part(&format!("{}/{name}", to.text))
        };
        let landings: Vec<Word> =
            if is_folder { from.iter().map(inside).collect() } else { vec![to.clone()] };
        let mut replaces = false;
        let is_supplied =
            from.iter().any(|file| self.paths(&file.text).iter().any(|it| earlier.contains(it)));
        for landing in &landings {
            if is_supplied {
                self.supply(landing);
            }
            let of_landing = self.target(landing, Access::Replace).dangers;
            replaces |= of_landing.contains(&Danger::Overwrite);
            dangers.extend(of_landing);
        }
        let names = if names.is_empty() { "nothing" } else { &names };
        let mut place = self.target(to, Access::Change).name;
        // A file that keeps its name is said to go to its new folder.
        if let Some((folder, _)) =
            to.text.rsplit_once('/').filter(|_| place == names && dangers.is_empty())
        {
            place = self.target(&to.part(folder), Access::List).name;
        }
        let place = if place == "the whole repo" { "the top of the repo" } else { &place };
        let over = if replaces { ", overwriting what is there" } else { "" };
        self.step(dangers, format!("{verb} {names} to {place}{with}{over}"));
        true
    }

    fn find(&mut self, given: &[Word]) -> bool {
        let (folders, rest) = found::split_find(given);
        let (mut rest, mut deletes) = (rest.iter(), false);
        if given.iter().any(|word| word.may_split) {
            self.screen(NOT_KNOWN);
        }
        while let Some(word) = rest.next() {
            match word.text.as_str() {
                text if has(FIND_FLAGS, text) => {}
                text if has(FIND_VALUED, text) => drop(rest.next()),
                "-delete" => deletes = true,
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    rest.next().into_iter().for_each(|file| self.use_file(file, Access::Replace));
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let mut words: Vec<Word> = Vec::new();
                    for word in rest.by_ref() {
                        let follows_mark = words.last().is_some_and(|last| last.text == "{}");
                        if word.text == ";" || (word.text == "+" && follows_mark) {
                            break;
                        }
                        words.push(word.clone());
                    }
                    let only_reads = word.text == "-exec"
                        && words.first().is_some_and(|program| has(found::READERS, &program.text));
                    let files = only_reads.then(|| found::by_find(given));
                    if !only_reads {
                        self.screen(NOT_KNOWN);
                    }
                    self.apart(|reader| {
                        reader.nested_run(&found::filled(&words, files.as_deref()))
                    });
                }
                _ => self.screen(RUNS_MORE),
            }
        }
        let access = if deletes { Access::Delete } else { Access::List };
        let (names, dangers) =
            self.targets(&folders.iter().map(|it| (it, access)).collect::<Vec<_>>());
        if deletes {
            self.step(dangers, format!("delete the files that it finds in {names}"));
        } else if dangers.is_empty() {
            self.look(format!("look for files in {names}"));
        } else {
            self.step(dangers, format!("look for files in {names}"));
        }
        true
    }
}
