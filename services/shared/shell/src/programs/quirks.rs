//! Dangers in the arguments of single programs, which the tables cannot express.

use crate::danger::Danger;
use crate::has;
use crate::reader::Reader;
use crate::word::Word;

impl Reader<'_> {
    pub(super) fn check_arguments(&mut self, name: &str, given: &[Word]) {
        // kubectl joins a kind to a name, as in `secret/db`.
        let bare = given
            .iter()
            .flat_map(|word| word.text.split(|c| name == "kubectl" && "/,.".contains(c)));
        let bare =
            bare.filter(|text| text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)));
        if vox_redact::prints_secret(&bare.fold(name.to_owned(), |line, word| line + " " + word)) {
            self.warn(Danger::Secrets, "show a secret");
        }
        let is_of = |word: &Word, letters: &str| word.text.chars().all(|c| letters.contains(c));
        match name {
            "make" => self.check_make_variables(given),
            "mvn"
                if given
                    .iter()
                    .any(|it| it.text.matches(':').count() > 1 && !it.text.starts_with('-')) =>
            {
                self.warn(Danger::Downloaded, "download and run a Maven plugin");
            }
            // Without a dash, `e` adds the variables of each program.
            "ps" if given.iter().any(|it| it.text.contains('e') && is_of(it, "auxwef")) => {
                self.warn(Danger::Secrets, "show variables");
            }
            "date"
                if given.last().is_some_and(|it| it.text.len() > 3 && is_of(it, "0123456789."))
                    && given.iter().all(|it| !has("-d -r", &it.text)) =>
            {
                self.warn(Danger::Settings, "set the clock");
            }
            _ => {}
        }
    }
}
