//! How much of a banner a desktop shows.

use unicode_width::UnicodeWidthStr;

use crate::Banner;

/// Fewer than any desktop's banner has, in a font whose letters differ in width.
const COLUMNS: usize = 36;
const CUT: &str = "… (cut)";

pub(crate) struct Fitted<'a> {
    pub(crate) body: String,
    /// Each with its place among all the banner's.
    #[cfg_attr(target_os = "macos", allow(dead_code))]
    pub(crate) buttons: Vec<(usize, &'a str)>,
}

impl Banner {
    pub(crate) fn fitted(&self, rows: usize) -> Fitted<'_> {
        // GNOME makes a space of a line end, and two commands would then read as one.
        let marked = self.body.trim_end().replace('\n', " ↵\n").replace('\t', " ⇥ ");
        let is_whole = rows_of(&marked) <= rows;
        let body = if is_whole {
            marked
        } else {
            let ends = marked.char_indices().map(|(at, _)| at).take(rows * COLUMNS);
            let cut = ends.map(|end| format!("{}{CUT}", &marked[..end]));
            cut.take_while(|it| rows_of(it) <= rows).last().unwrap_or_default()
        };
        let offered =
            self.buttons.iter().enumerate().filter(|it| is_whole || !it.1.needs_whole_body);
        Fitted { body, buttons: offered.map(|(at, it)| (at, it.label.as_str())).collect() }
    }
}

/// A word that does not fit starts the next row.
fn rows_of(text: &str) -> usize {
    let of_line = |line: &str| {
        let end = line.split_inclusive(' ').map(str::width).fold(0, |at: usize, width| {
            if at % COLUMNS + width > COLUMNS {
                at.next_multiple_of(COLUMNS) + width
            } else {
                at + width
            }
        });
        end.div_ceil(COLUMNS).max(1)
    };
    text.split('\n').map(of_line).sum()
}

/// For a desktop that reads a banner as markup.
#[cfg_attr(target_os = "macos", allow(dead_code))]
pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Button;

    #[test]
    fn a_body_that_is_cut_says_so_and_loses_the_button_that_needs_it_whole() {
        let buttons = [("Approve", true), ("Deny", false)]
            .map(|(label, needs_whole_body)| Button { label: label.into(), needs_whole_body });
        for (body, rows, is_whole) in [
            ("git push".into(), 6, true),
            ("x".repeat(6 * COLUMNS), 6, true),
            ("x".repeat(6 * COLUMNS + 1), 6, false),
            ("中".repeat(3 * COLUMNS + 1), 6, false),
            (format!("{} ", "x".repeat(COLUMNS / 2)).repeat(7), 6, false),
            ("ls\n\n\n\n\n\nrm -r src".into(), 6, false),
            (format!("ls{}; rm -r src", " ".repeat(300)), 6, false),
            ("ls".into(), 0, false),
        ] {
            let banner = Banner { body, buttons: buttons.to_vec(), ..Banner::default() };
            let Fitted { body, buttons } = banner.fitted(rows);
            let all = [(0, "Approve"), (1, "Deny")];
            assert_eq!(buttons, all[usize::from(!is_whole)..], "{banner:?}");
            assert!(rows == 0 || body.ends_with(CUT) != is_whole, "{body}");
        }
    }

    #[test]
    fn a_line_end_can_be_seen_even_as_a_space() {
        let banner = Banner { body: "echo\nrm it\n".into(), ..Banner::default() };
        assert_eq!(banner.fitted(6).body, "echo ↵\nrm it");
    }
}
