//! What typing comes to on every system.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Went {
    Typed,
    ToTheClipboard,
}

/// A line break would press Enter, and other control characters press other keys.
pub(crate) fn one_line(text: &str) -> String {
    let is_gap = |c: char| c.is_control() || ['\u{2028}', '\u{2029}'].contains(&c);
    Vec::from_iter(text.split(is_gap).filter(|it| !it.is_empty())).join(" ")
}
