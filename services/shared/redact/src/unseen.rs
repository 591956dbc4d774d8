//! Characters that a reader does not see.

/// Whether it could drive a terminal, or make the text around it read in another order.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether it takes no room.
pub fn is_unseen(c: char) -> bool {
    (is_control(c) && !c.is_whitespace())
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2065}')
        || matches!(c, '\u{fe0f}' | '\u{feff}')
}

/// What would move the cursor, turn the text round or take no room is shown by its code.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| !matches!(c, '\t' | '\n') && (is_control(c) || is_unseen(c));
    text.chars()
        .map(|c| if is_hidden(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.into() })
        .collect()
}
