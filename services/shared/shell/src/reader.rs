//! What is known of the shell part of the way through a command, and the steps found so far.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use vox_redact::Redactor;

use crate::Place;
use crate::danger::Danger;
use crate::parse::{TOO_DEEP, TOO_LONG};
use crate::step::Step;
use crate::word::Word;

const MOST_COMMANDS: usize = 200;
const MOST_FOLDERS: usize = 6;

/// How to read a command that stands inside another, as in `$(...)`, `bash -c` or `env`.
pub(crate) struct Nested {
    pub(crate) script: fn(&mut Reader, &str),
    pub(crate) run: fn(&mut Reader, &[Word]),
}

pub(crate) struct Reader<'a> {
    nested: Nested,
    pub(crate) place: &'a Place<'a>,
    pub(crate) redactor: &'a Redactor,
    /// The command without its secrets, if it has any.
    pub(crate) redacted: Option<String>,
    /// The top of the repo, with its links followed.
    pub(crate) root: PathBuf,
    /// Everywhere that the shell may stand, likeliest first. A `cd` can fail or be skipped.
    pub(crate) folders: Vec<PathBuf>,
    /// Where the shell stays if the last `cd` fails.
    pub(crate) left: Vec<PathBuf>,
    pub(crate) variables: BTreeMap<String, Word>,
    /// Files that earlier steps write.
    pub(crate) written: Vec<PathBuf>,
    /// The first command that writes what may be code, by its place in the count of commands.
    pub(crate) supplier: Option<usize>,
    /// The files that the present step's input names, if it holds nothing else.
    pub(crate) piped: Option<Vec<Word>>,
    pub(crate) has_downloaded: bool,
    pub(crate) has_background: bool,
    /// Whether the present step reads a pipe or a redirection.
    pub(crate) has_input: bool,
    /// Whether the present step is sure to run, once, in the shell itself.
    pub(crate) is_certain: bool,
    pub(crate) is_in_loop: bool,
    pub(crate) depth: usize,
    /// How many commands have been read. Loops and wrappers read some more than once.
    pub(crate) commands: usize,
    pub(crate) steps: Vec<Step>,
    /// The first reason found to leave it to the screen.
    pub(crate) reason: Cell<Option<&'static str>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        command: &str,
        place: &'a Place,
        redactor: &'a Redactor,
        nested: Nested,
    ) -> Self {
        let redacted = redactor.redact(command);
        Self {
            nested,
            place,
            redactor,
            redacted: (redacted != command).then(|| redacted.into_owned()),
            root: (place.real)(place.root).unwrap_or_else(|| place.root.into()),
            folders: vec![(place.real)(place.folder).unwrap_or_else(|| place.folder.into())],
            left: Vec::new(),
            variables: BTreeMap::new(),
            written: Vec::new(),
            supplier: None,
            piped: None,
            has_downloaded: false,
            has_background: false,
            has_input: false,
            is_certain: true,
            is_in_loop: false,
            depth: 0,
            commands: 0,
            steps: Vec::new(),
            reason: Cell::new(None),
        }
    }

    /// Reads text that the present command hands to a shell.
    pub(crate) fn nested_script(&mut self, text: &str) {
        (self.nested.script)(self, text);
    }

    /// Reads a program and its arguments that the present command runs.
    pub(crate) fn nested_run(&mut self, words: &[Word]) {
        (self.nested.run)(self, words);
    }

    pub(crate) fn screen(&self, reason: &'static str) {
        self.reason.set(self.reason.get().or(Some(reason)));
    }

    pub(crate) fn look(&mut self, words: impl Into<String>) {
        self.steps.push(Step { words: words.into(), dangers: Vec::new(), only_looks: true });
    }

    pub(crate) fn act(&mut self, words: impl Into<String>) {
        self.step(Vec::new(), words);
    }

    pub(crate) fn warn(&mut self, danger: Danger, words: impl Into<String>) {
        self.step(vec![danger], words);
    }

    /// A danger of which there is no more to say than its kind.
    pub(crate) fn warn_of(&mut self, danger: Danger) {
        self.warn(danger, danger.summary());
    }

    pub(crate) fn step(&mut self, dangers: Vec<Danger>, words: impl Into<String>) {
        self.steps.push(Step { words: words.into(), dangers, only_looks: false });
    }

    /// Reads steps whose changes of folder end with them.
    pub(crate) fn apart(&mut self, read: impl FnOnce(&mut Self)) {
        let before = (self.folders.clone(), self.left.clone(), self.is_certain);
        self.is_certain = false;
        self.deeper(read);
        (self.folders, self.left, self.is_certain) = before;
    }

    pub(crate) fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        const DEEPEST: usize = 16;
        if self.depth == DEEPEST {
            return self.screen(TOO_DEEP);
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// Reads steps that may or may not run.
    pub(crate) fn perhaps(&mut self, read: impl FnOnce(&mut Self)) {
        let mut after = Vec::new();
        self.apart(|reader| {
            read(reader);
            after = reader.folders.clone();
        });
        self.may_stand_in(after);
    }

    pub(crate) fn may_stand_in(&mut self, folders: Vec<PathBuf>) {
        for folder in folders {
            if self.folders.len() == MOST_FOLDERS {
                return self.screen(TOO_DEEP);
            } else if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
    }

    pub(crate) fn is_spent(&mut self) -> bool {
        self.commands += 1;
        if self.commands > MOST_COMMANDS {
            self.screen(TOO_LONG);
        }
        self.commands > MOST_COMMANDS
    }
}
