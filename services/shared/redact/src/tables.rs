//! The cells under a heading such as "Password", and those beside one in a table of two columns.

use crate::names::{self, Name};
use crate::value::{self, Link};
use crate::{Span, window};

/// Two spaces part the columns of a table that is only lined up.
const SEPARATORS: [&str; 6] = ["|", "│", "\t", ",", ";", "  "];
const LONGEST_LINE: usize = 1000;
const LONGEST_HEADING: usize = 32;
const MARKS: [char; 6] = [' ', '"', '\'', '`', '*', '\r'];

struct Table {
    separator: &'static str,
    /// For each column, what its heading announces.
    columns: Vec<Option<Name>>,
}

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    let (mut table, mut start) = (None::<Table>, 0);
    for whole in text.split('\n') {
        let line = window(whole, LONGEST_LINE);
        let mut keep = |cell: Span| spans.push(start + cell.start..start + cell.end);
        // A rule under the headings holds no letter.
        if line.contains(char::is_alphanumeric) || line.trim().is_empty() {
            match table.as_ref().and_then(|table| table.secrets_in(line)) {
                Some(secrets) => secrets.into_iter().for_each(keep),
                None => {
                    beside_its_name(line).into_iter().for_each(&mut keep);
                    table = Table::headed(line);
                }
            }
        }
        start += whole.len() + 1;
    }
}

impl Table {
    fn headed(line: &str) -> Option<Self> {
        let separator = SEPARATORS.into_iter().find(|it| line.trim().contains(it))?;
        let cells = cells(line, separator);
        let columns: Vec<_> = cells.iter().map(|cell| announced(&line[cell.clone()])).collect();
        // Code and prose have lists too, with a space after each comma or a comma at the end.
        let is_list = [",", ";"].contains(&separator) && line.contains(&format!("{separator} "));
        let is_heading = !is_list
            && cells.iter().filter(|cell| !cell.is_empty()).count() >= 2
            && cells.iter().all(|cell| cell.len() <= LONGEST_HEADING);
        (is_heading && columns.iter().any(Option::is_some)).then_some(Self { separator, columns })
    }

    /// `None` if the line is no row of this table.
    fn secrets_in(&self, line: &str) -> Option<Vec<Span>> {
        let cells = cells(line, self.separator);
        let is_row = cells.len() == self.columns.len() && line.contains(self.separator);
        let named = cells.into_iter().zip(&self.columns);
        let secrets = named.filter(|(cell, name)| is_secret(&line[cell.clone()], **name));
        is_row.then(|| secrets.map(|(cell, _)| cell).collect())
    }
}

fn beside_its_name(line: &str) -> Option<Span> {
    let separator = ["|", "│"].into_iter().find(|it| line.trim_start().starts_with(it))?;
    let [_, name, cell, _] = cells(line, separator).try_into().ok()?;
    // It may as well be a row of headings, and those are words.
    let is_word = line[cell.clone()].chars().all(char::is_alphabetic);
    let is_heading = is_word && line[cell.clone()].starts_with(char::is_uppercase);
    (!is_heading && is_secret(&line[cell.clone()], announced(&line[name]))).then_some(cell)
}

fn cells(line: &str, separator: &str) -> Vec<Span> {
    let (mut cells, mut start, mut end) = (Vec::new(), 0, 0);
    for piece in line.split(separator) {
        end += piece.len();
        let cell = &line[start..end];
        // CSV quotes a cell that has the separator in it.
        let is_open = cell.starts_with('"') && cell.matches('"').count() % 2 == 1;
        end += separator.len();
        if !is_open {
            let from = start + cell.len() - cell.trim_start_matches(MARKS).len();
            cells.push(from..from + cell.trim_matches(MARKS).len());
            start = end;
        }
    }
    cells.retain(|cell| separator != "  " || !cell.is_empty());
    cells
}

fn announced(heading: &str) -> Option<Name> {
    let is_short = heading.len() <= LONGEST_HEADING && heading.split(' ').count() <= 3;
    let is_plain = heading.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let name = names::classify(heading, "").filter(|_| is_short && is_plain)?;
    matches!(name, Name::Password | Name::Key | Name::Token).then_some(name)
}

fn is_secret(cell: &str, name: Option<Name>) -> bool {
    !cell.contains(' ') && name.is_some_and(|name| value::is_secret(cell, name, Link::Colon, false))
}
