//! The files that redirections read and write, and the commands that they run.

use brush_parser::ast::{
    CompoundList, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoHereDocument,
    IoRedirect, RedirectList,
};

use crate::parse::{self, UNCLEAR};
use crate::paths::Access;
use crate::reader::Reader;

/// Reads the commands of a process substitution, as in `< <(ls)`.
type ReadList<'a> = fn(&mut Reader<'a>, &CompoundList);

impl<'a> Reader<'a> {
    pub(crate) fn redirects(&mut self, redirects: Option<&RedirectList>, read: ReadList<'a>) {
        redirects
            .iter()
            .flat_map(|list| &list.0)
            .for_each(|redirect| self.redirect(redirect, read));
    }

    pub(crate) fn redirect(&mut self, redirect: &IoRedirect, read: ReadList<'a>) {
        if reopens(redirect) {
            self.screen(UNCLEAR);
        }
        let (file, access) = match redirect {
            IoRedirect::File(_, _, Target::Fd(_)) => return,
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, shell)) => {
                self.has_input = true;
                return self.apart(|reader| read(reader, &shell.list));
            }
            IoRedirect::File(_, _, Target::Duplicate(word))
                if word.value == "-" || parse::is_number(&word.value) =>
            {
                return;
            }
            IoRedirect::File(_, kind, Target::Filename(word) | Target::Duplicate(word)) => {
                match kind {
                    Kind::Read | Kind::DuplicateInput => (word, Access::Read),
                    Kind::Append => (word, Access::Change),
                    _ => (word, Access::Replace),
                }
            }
            IoRedirect::OutputAndError(word, true) => (word, Access::Change),
            IoRedirect::OutputAndError(word, false) => (word, Access::Replace),
            IoRedirect::HereString(_, word) => {
                self.has_input = true;
                return drop(self.word(&word.value));
            }
            IoRedirect::HereDocument(_, here) => {
                self.has_input = true;
                if !ends_surely(here) {
                    self.give_up(&here.doc.value, UNCLEAR);
                }
                if here.requires_expansion {
                    self.here_document(&here.doc.value);
                }
                return;
            }
        };
        // In zsh, `>! file` overwrites the file.
        if file.value.starts_with('!') {
            self.screen(UNCLEAR);
        }
        self.has_input |= access == Access::Read && file.value != "/dev/null";
        for file in self.words(&file.value) {
            self.use_file(&file, access);
            if access != Access::Read {
                self.supply(&file);
            }
        }
    }
}

/// A file that is open for reading can be overwritten through `/dev/stdout`, once it stands there.
fn reopens(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(Some(1..), Kind::Read | Kind::DuplicateInput, _) => true,
        IoRedirect::File(_, _, Target::Fd(from)) => *from == 0,
        IoRedirect::File(_, _, Target::Duplicate(from)) => from.value.parse() == Ok(0_u8),
        _ => false,
    }
}

/// Whether the shell ends the text where the parser does. They unquote a tag differently, and in
/// a substitution bash also stops at a tag with a bracket after it.
fn ends_surely(here: &IoHereDocument) -> bool {
    let tag = here.here_end.value.trim_start_matches('\\').trim_matches(['\'', '"']);
    let closes = |line: &str| line.trim_start().starts_with(tag) && line.contains(')');
    tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !here.doc.value.lines().any(closes)
}
