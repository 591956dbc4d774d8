//! Visits every command in the syntax tree, and follows where the shell may stand.

use std::mem;

use brush_parser::ast::{
    AndOr, AndOrList, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    ExtendedTestExpr, ForClauseCommand, Pipeline, SeparatorOperator, SimpleCommand,
};

use crate::parse::{self, UNCLEAR};
use crate::reader::Reader;
use crate::reasons::SCRIPT;
use crate::word::Word;
use crate::{found, has};

/// A loop with more rounds is read once, with its variable unknown.
const MOST_ROUNDS: usize = 12;

impl Reader<'_> {
    pub(crate) fn script(&mut self, text: &str) {
        if self.is_spent() {
            return;
        }
        match parse::program(text) {
            Ok(program) => program.complete_commands.iter().for_each(|list| self.list(list)),
            Err(reason) => self.give_up(text, reason),
        }
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            match item.1 {
                SeparatorOperator::Sequence => self.chain(&item.0),
                SeparatorOperator::Async => {
                    self.apart(|reader| reader.chain(&item.0));
                    self.has_background = true;
                }
            }
        }
    }

    /// It can stop after any pipeline, so the shell may stand wherever one of them left it.
    fn chain(&mut self, chain: &AndOrList) {
        self.pipeline(&chain.first);
        let was_certain = mem::replace(&mut self.is_certain, false);
        let mut stops = Vec::new();
        for next in &chain.additional {
            stops.extend(self.folders.iter().cloned().chain(mem::take(&mut self.left)));
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
            if matches!(next, AndOr::Or(_)) {
                self.may_stand_in(stops.clone());
            }
            let skipped = matches!(next, AndOr::Or(_)).then(|| self.folders.clone());
            self.pipeline(pipeline);
            self.may_stand_in(skipped.unwrap_or_default());
        }
        stops.append(&mut self.left);
        self.may_stand_in(stops);
        self.is_certain = was_certain;
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        let had_input = self.has_input;
        for (index, command) in pipeline.seq.iter().enumerate() {
            self.has_input = had_input || index > 0;
            let is_simple = |at: usize| matches!(pipeline.seq[at], Command::Simple(_));
            self.piped.take_if(|_| index == 0 || !is_simple(index - 1) || !is_simple(index));
            if pipeline.seq.len() == 1 && !pipeline.bang {
                self.command(command);
            } else {
                // zsh runs the last command of a pipeline in the shell itself, and bash does not.
                self.perhaps(|reader| reader.command(command));
            }
        }
        self.has_input = had_input;
    }

    fn repeated(&mut self, read: impl FnOnce(&mut Self)) {
        let (before, was_in_loop) =
            (self.folders.clone(), mem::replace(&mut self.is_in_loop, true));
        self.perhaps(read);
        self.is_in_loop = was_in_loop;
        if self.folders != before {
            self.screen("it changes folder in a loop");
        }
    }

    fn command(&mut self, command: &Command) {
        if self.is_spent() {
            return;
        }
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.redirects(redirects.as_ref(), Self::list);
                self.deeper(|reader| reader.compound(compound));
            }
            Command::Function(function) => {
                self.screen("it defines a function");
                self.redirects(function.body.1.as_ref(), Self::list);
                self.perhaps(|reader| reader.compound(&function.body.0));
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects.as_ref(), Self::list);
                self.test(&test.expr);
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(shell) => self.apart(|reader| reader.list(&shell.list)),
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.repeated(|reader| {
                    reader.list(&clause.0);
                    reader.list(&clause.1.list);
                });
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause.elses.iter().flatten();
                let others = others.flat_map(|other| other.condition.iter().chain([&other.body]));
                for list in [&clause.condition, &clause.then].into_iter().chain(others) {
                    self.perhaps(|reader| reader.list(list));
                }
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value);
                for case in &clause.cases {
                    case.patterns.iter().for_each(|pattern| drop(self.word(&pattern.value)));
                    case.cmd.iter().for_each(|list| self.perhaps(|reader| reader.list(list)));
                }
            }
            // The parser also takes one subshell inside another for arithmetic.
            CompoundCommand::Arithmetic(sum) => {
                self.screen(UNCLEAR);
                self.apart(|reader| reader.script(&sum.expr.value));
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                self.screen(SCRIPT);
                self.repeated(|reader| reader.list(&clause.body.list));
            }
            CompoundCommand::Coprocess(process) => {
                self.screen(UNCLEAR);
                self.apart(|reader| reader.command(&process.body));
            }
        }
    }

    fn for_loop(&mut self, clause: &ForClauseCommand) {
        let written = clause.values.iter().flatten();
        let mut values: Vec<Word> = written.flat_map(|value| self.words(&value.value)).collect();
        if values.is_empty() || values.len() > MOST_ROUNDS {
            values = vec![Word::unknown()];
        }
        self.forget(&clause.variable_name);
        for value in &values {
            self.check_value(value);
            self.check_listing(value);
        }
        for value in values {
            self.variables.insert(clause.variable_name.clone(), value);
            self.repeated(|reader| reader.list(&clause.body.list));
        }
        self.variables.insert(clause.variable_name.clone(), Word::unknown());
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        let words = match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                return self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                return self.test(inner);
            }
            ExtendedTestExpr::UnaryTest(_, word) => vec![word],
            ExtendedTestExpr::BinaryTest(_, left, right) => vec![left, right],
        };
        let words: Vec<Word> = words.iter().map(|word| self.word(&word.value)).collect();
        // Both sides of `-eq` are evaluated, which can run a command that a value holds.
        let is_sum = matches!(test, ExtendedTestExpr::BinaryTest(how, ..) if how.to_string().starts_with('-'));
        if is_sum && !words.iter().all(|word| parse::is_number(&word.text)) {
            self.screen(UNCLEAR);
        }
        self.condition(&words);
    }

    fn simple(&mut self, command: &SimpleCommand) {
        let input = self.piped.take();
        let (mut words, mut settings, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false));
        words.extend(command.word_or_name.iter().flat_map(|name| self.words(&name.value)));
        for (item, is_before) in prefix.chain(suffix) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(_, word) if is_before => settings.push(word),
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.words(&word.value));
                }
                Item::ProcessSubstitution(_, shell) => {
                    self.apart(|reader| reader.list(&shell.list));
                    words.push(Word::plain("/dev/stdin"));
                }
            }
        }
        redirects.iter().for_each(|redirect| self.redirect(redirect, Self::list));
        // With no program, shells differ in whether a redirection sees the new values.
        if words.is_empty() && !settings.is_empty() && !redirects.is_empty() {
            self.screen(UNCLEAR);
        }
        // Each sees the one before it.
        for setting in settings {
            let setting = self.word(&setting.value);
            self.setting(&setting, !words.is_empty());
        }
        // A redirection that fails leaves the shell where it is.
        if !redirects.is_empty() && words.first().is_some_and(|it| has("cd pushd", &it.text)) {
            self.left.extend(self.folders.clone());
        }
        let keeps_pipes =
            redirects.iter().all(|it| it.to_string().replace(' ', "") == "2>/dev/null");
        self.piped = input.clone().filter(|_| keeps_pipes);
        self.run(&words);
        self.piped = found::printed(&words, input).filter(|_| keeps_pipes);
    }
}
