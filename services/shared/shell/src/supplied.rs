//! Code that a command writes itself, which a later build or test may run without naming it.

use crate::danger::Danger;
use crate::has;
use crate::options::{Arguments, Takes};
use crate::reader::Reader;
use crate::word::Word;

pub(crate) const RUNS_WRITTEN: &str = "it runs a file that it writes";
const MAY_RUN_WRITTEN: &str = "it may run code that it writes";
const DATA: &str = "log txt out md csv tsv diff patch html png";

impl Reader<'_> {
    /// The command chooses what `file` will hold.
    pub(crate) fn supply(&mut self, file: &Word) {
        let extension = file.text.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_data = has(DATA, extension) && !file.text.ends_with("CMakeLists.txt");
        if is_data || !self.may_be_inside(&file.text) {
            return;
        }
        // Here a step that is written earlier can run later.
        if self.is_in_loop || self.has_background {
            self.screen(MAY_RUN_WRITTEN);
        }
        self.supplier.get_or_insert(self.commands);
    }

    /// A tool may run a file that it is given, whatever its name and wherever it is.
    pub(crate) fn check_given(&mut self, found: &Arguments) {
        let is_written =
            |file: &Word| self.paths(&file.text).iter().any(|path| self.written.contains(path));
        let inputs =
            found.options.iter().filter(|it| it.1 == Takes::Input && !it.0.ends_with("patch"));
        let runs_input = inputs.map(|option| &option.2).any(is_written);
        if self.has_downloaded && (runs_input || found.operands.iter().any(is_written)) {
            self.screen(RUNS_WRITTEN);
            self.warn_of(Danger::Downloaded);
        } else if runs_input {
            self.screen(RUNS_WRITTEN);
        }
    }

    /// The present step runs the project's code.
    pub(crate) fn check_supplied(&mut self) {
        if self.supplier.is_some_and(|supplier| supplier != self.commands) {
            self.screen(MAY_RUN_WRITTEN);
            if self.has_downloaded {
                self.warn_of(Danger::Downloaded);
            }
        }
    }
}
