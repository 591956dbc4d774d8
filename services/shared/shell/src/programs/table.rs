//! Looks a command up in the tables, whose columns `tables/README.md` explains.

use crate::danger::Danger;
use crate::options::{Arguments, Takes};
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::{FED, NOT_KNOWN, RUNS_MORE, SCRIPT};
use crate::word::Word;
use crate::{has, say};

const TOOLS: &str = include_str!("../../tables/tools.txt");
/// Each with whether its rows list all the options that are harmless.
const TABLES: [(&str, bool); 4] = [
    (include_str!("../../tables/system.txt"), true),
    (include_str!("../../tables/git.txt"), true),
    (TOOLS, false),
    (include_str!("../../tables/services.txt"), false),
];
/// In any program, an option whose name has one of these words may run a command.
const RUNNING_WORDS: &str = "exec toolexec vettool pre pack program command cmd action eval shell \
    editor pager ext extcmd rsh require import loader plugin wrapper hook hooks entrypoint \
    config renderer";

/// These run a command wherever they stand in an option.
const RUNNING_PARTS: [&str; 4] = ["-extld", "node-options", "BuildEvent", "exec.executable"];

struct Row {
    command: &'static str,
    kind: &'static str,
    operands: &'static str,
    words: &'static str,
    options: &'static str,
    table: &'static str,
    is_strict: bool,
}

fn rows(program: &str) -> impl Iterator<Item = Row> {
    let lines = TABLES.into_iter().flat_map(|table| table.0.lines().map(move |line| (line, table)));
    lines.filter(move |(line, _)| starts_with(line, program)).filter_map(|(line, table)| {
        let mut cells = line.split('|').map(str::trim);
        let (command, kind, operands) = (cells.next()?, cells.next()?, cells.next()?);
        let (words, options) = (cells.next()?, cells.next().unwrap_or_default());
        Some(Row { command, kind, operands, words, options, table: table.0, is_strict: table.1 })
    })
}

fn starts_with(line: &str, program: &str) -> bool {
    let programs = line.split(' ').next().unwrap_or_default();
    !line.starts_with(['#', '@']) && programs.split(',').any(|name| name == program)
}

pub(super) fn is_tool(program: &str) -> bool {
    program.starts_with("python")
        || (!program.is_empty() && TOOLS.lines().any(|line| starts_with(line, program)))
}

pub(super) fn runs_more(option: &str) -> bool {
    let name = option.split('=').next().unwrap_or_default();
    name.starts_with('-')
        && (name.split('-').any(|word| has(RUNNING_WORDS, word))
            || RUNNING_PARTS.iter().any(|part| option.contains(part)))
}

impl Row {
    /// Its own options first, then those that it needs, then the sets that it shares.
    fn option_list(&self) -> String {
        let shared = |name: &str| {
            self.table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" |"))
        };
        let (sets, own): (Vec<_>, Vec<_>) =
            self.options.split(' ').partition(|entry| entry.starts_with('@'));
        let needed = self.command.split([' ', ',']).filter(|word| word.starts_with('-'));
        let all = own.into_iter().chain(needed).chain(sets.into_iter().filter_map(shared));
        all.collect::<Vec<_>>().join(" ")
    }

    /// The arguments, less the subcommands, if this is their row.
    fn matches(&self, given: &[Word]) -> Option<Arguments> {
        let wanted = || self.command.split(' ').skip(1);
        let is_one_of = |wanted: &str, text: &str| wanted.split(',').any(|it| it == text);
        let first = wanted().next().filter(|first| !first.starts_with('-'));
        if first.is_some_and(|first| !given.iter().any(|word| is_one_of(first, &word.text))) {
            return None;
        }
        let mut found = Arguments::new(given, &self.option_list());
        let mut taken = 0;
        for wanted in wanted() {
            if wanted.starts_with('-') {
                found.options.iter().find(|option| is_one_of(wanted, &option.0))?;
            } else {
                // After an option that is not known, a word may be its value and no subcommand.
                let operand = found.operands.get(taken).filter(|_| taken < found.sure_operands)?;
                is_one_of(wanted, &operand.text).then_some(())?;
                taken += 1;
            }
        }
        // `--no-dry-run` takes back the option that made this row the milder one.
        let undoes = |word: &Word| {
            word.text
                .strip_prefix("--no-")
                .is_some_and(|name| self.command.contains(&format!("--{name}")))
        };
        if found.unknown.iter().any(undoes) {
            return None;
        }
        found.operands.drain(..taken);
        let fits = match self.operands {
            "-" => found.operands.iter().all(|operand| found.unknown.contains(operand)),
            kinds => !kinds.ends_with('!') || !found.operands.is_empty(),
        };
        fits.then_some(found)
    }
}

impl Reader<'_> {
    pub(super) fn listed(&mut self, program: &str, given: &[Word]) -> bool {
        if matches!(given, [only] if has("--version --help", &only.text))
            && rows(program).next().is_some()
        {
            self.look(format!("show the {} of {}", &given[0].text[2..], self.name(program)));
            return true;
        }
        let Some((found, row)) = rows(program).find_map(|row| Some((row.matches(given)?, row)))
        else {
            return false;
        };
        let written = self.written.len();
        self.apart(|reader| reader.row(program, &row, &found));
        // What a build or `chmod` writes is no code that the command itself supplies.
        if row.kind == "act" {
            self.written.truncate(written);
        }
        true
    }

    fn row(&mut self, program: &str, row: &Row, found: &Arguments) {
        let mut dangers: Vec<Danger> = row.kind.split(' ').filter_map(Danger::named).collect();
        let only_looks = has("look filter", row.kind);
        if has(row.kind, "script") {
            self.screen(SCRIPT);
        }
        if self.has_input && !row.is_strict && !only_looks && row.kind != "post" {
            self.screen(FED);
        }
        if row.table == TOOLS && !only_looks {
            self.check_supplied();
            self.check_given(found);
        }
        let with = self.options(found, row.is_strict, &mut dangers);
        let (mut files, mut names, mut tasks) = (Vec::new(), Vec::new(), Vec::new());
        let kinds = row.operands.trim_end_matches('!').as_bytes();
        for (index, operand) in found.operands.iter().enumerate() {
            match kinds.get(index).or(kinds.last()) {
                Some(b'l') => files.push((operand, Access::List)),
                Some(b'r') => files.push((operand, Access::Read)),
                Some(b'u') => files.push((operand, Access::Use)),
                Some(b'w') => files.push((operand, Access::Change)),
                Some(b'o') => files.push((operand, Access::Replace)),
                Some(b'x') => files.push((operand, Access::Delete)),
                Some(b't') if found.unknown.contains(operand) => {}
                Some(b't') => tasks.push(operand.clone()),
                Some(b'n') => {
                    self.use_file(operand, Access::List);
                    names.push(self.name(&operand.text));
                }
                _ => {}
            }
        }
        if row.kind == "filter" && self.has_input && files.is_empty() && with.is_empty() {
            // `grep -r` searches its folder, whatever its input.
            if found.has("-r -R --recursive") {
                self.check_folder(Access::List);
            }
            return;
        }
        if files.is_empty() || !row.is_strict || program == "git" {
            self.check_folder(if only_looks { Access::List } else { Access::Use });
        }
        let (task, suggested) = self.whole(&tasks);
        dangers.extend(suggested);
        let mut said_files = String::new();
        if row.words.contains('@') {
            let (said, of_files) = self.targets(&files);
            said_files = said;
            dangers.extend(of_files);
        } else {
            files.iter().for_each(|(file, access)| self.use_file(file, *access));
        }
        let names = task
            .unwrap_or_else(|| if row.kind == "act" { names.join(" ") } else { say::list(&names) });
        let here = if said_files.is_empty() { self.here() } else { String::new() };
        let fills = [('@', said_files), ('#', names), ('%', self.name(program)), ('^', here)];
        let mut words = filled(row.words, &fills);
        words +=
            &if words.contains(" with ") { with.replacen("with", "and", 1) } else { with.clone() };
        if only_looks && dangers.is_empty() && with.is_empty() {
            self.look(words);
        } else {
            self.step(dangers, words);
        }
    }

    /// Follows the files that options name. Gives the words for those that are not listed.
    pub(super) fn options(
        &mut self,
        found: &Arguments,
        is_strict: bool,
        dangers: &mut Vec<Danger>,
    ) -> String {
        if found.is_open {
            self.screen(NOT_KNOWN);
        }
        for (_, _, folder) in found.options.iter().filter(|option| option.1 == Takes::Folder) {
            self.change_folder(folder);
        }
        for (_, takes, value) in &found.options {
            match takes {
                Takes::Input => {
                    self.use_file(value, Access::Read);
                    // A report's file may follow its format, as in `xml:/etc/report`.
                    if let Some((_, file)) =
                        value.text.split_once(':').filter(|it| !it.1.starts_with("//"))
                    {
                        self.use_file(&value.part(file), Access::List);
                    }
                }
                Takes::Output => self.use_file(value, Access::Replace),
                Takes::Nothing | Takes::Data | Takes::Folder => {}
            }
        }
        if found.unknown.iter().any(|word| runs_more(&word.text)) {
            self.screen(RUNS_MORE);
        }
        let (said, suggested) = self.whole(&found.unknown);
        dangers.extend(suggested);
        dangers.extend((is_strict && !found.unknown.is_empty()).then_some(Danger::Option));
        said.map(|said| format!(" with {said}")).unwrap_or_default()
    }
}

/// A part in braces is left out if its sign stands for nothing, or gives way to what follows `?`.
fn filled(template: &str, fills: &[(char, String)]) -> String {
    let value = |sign: char| fills.iter().find(|fill| fill.0 == sign).map(|fill| fill.1.as_str());
    let mut words = String::new();
    for part in template.split(['{', '}']) {
        let (part, otherwise) = part.split_once('?').unwrap_or((part, ""));
        let is_empty = part.chars().any(|c| value(c) == Some(""));
        for c in if is_empty { otherwise } else { part }.chars() {
            match value(c) {
                Some(value) => words += value,
                None => words.push(c),
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_well_formed() {
        for (table, _) in TABLES {
            for line in
                table.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', '@']))
            {
                let cells: Vec<&str> = line.split('|').map(str::trim).collect();
                let is_kind =
                    |kind| has("look filter act script", kind) || Danger::named(kind).is_some();
                let is_set = |set| table.contains(&format!("\n{set} |"));
                assert!((4..=5).contains(&cells.len()), "{line}");
                assert!(cells[1].split(' ').all(is_kind), "{line}");
                assert!(cells[2].chars().all(|kind| "-dnltruwox!".contains(kind)), "{line}");
                assert!(!cells[2].contains(['n', 't']) || cells[3].contains('#'), "{line}");
                let options = cells.get(4).into_iter().flat_map(|options| options.split(' '));
                assert!(options.filter(|it| it.starts_with('@')).all(is_set), "{line}");
                let mut fixed = cells[3].split(['{', '}']).step_by(2);
                assert!(fixed.all(|part| !part.contains(['@', '#', '^', '?'])), "{line}");
            }
        }
    }
}
