//! Telling from a screen whether keys would land in an agent's prompt box.

use vox_runtime::Fault;

use super::Pane;

/// How many rows above the box may say that a turn is under way.
const STATUS_ROWS: usize = 8;
/// With few colours a box has no edge, and a row or two lie between it and the rule.
const RULE_ROWS: usize = 4;

/// How a host draws its box: under a rule, behind a `>`, with the cursor in it.
#[derive(Clone, Copy)]
pub struct PromptBox {
    /// What it shows in an empty one.
    pub placeholders: &'static [&'static str],
    /// Just above it during a turn.
    pub working: &'static str,
    /// tmux's name for the key that stops a turn, whatever is in the box.
    pub stop_key: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// An empty box, and no turn.
    Rest,
    /// A box with something in it, and no turn.
    Draft,
    Work,
    /// A dialog, a menu, a box for shell commands, or another program.
    Other,
}

impl PromptBox {
    pub async fn look(&self, pane: &Pane) -> Result<Sight, Fault> {
        Ok(self.read(&pane.down_to_cursor().await?))
    }

    /// `rows` end with the cursor's. A box that is only left on the screen does not have the cursor.
    fn read(&self, rows: &[impl AsRef<str>]) -> Sight {
        // Some themes give it sides.
        let inner = rows.iter().rev().map(|row| row.as_ref().trim_matches('│').trim_end());
        let mut upwards = inner.skip_while(|row| row.is_empty() || row.starts_with("  "));
        // The mark is a star where every tool is allowed.
        let text = upwards.next().and_then(|row| row.trim_start().strip_prefix(['>', '*']));
        let is_under_rule =
            upwards.clone().take(RULE_ROWS).any(|row| row.starts_with(['▄', '─', '╭']));
        let Some(text) = text.filter(|_| is_under_rule) else { return Sight::Other };
        if upwards.take(STATUS_ROWS).any(|row| row.contains(self.working)) {
            return Sight::Work;
        }
        if self.placeholders.contains(&text.trim()) { Sight::Rest } else { Sight::Draft }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_box_that_has_the_cursor_takes_keys() {
        let drawn =
            PromptBox { placeholders: &["Type here"], working: "(esc to cancel, ", stop_key: "" };
        for (screen, sight) in [
            ("✦ Done.\n▄▄▄\n >   Type here", Sight::Rest),
            ("───\n Shift+Tab\n\n >   Type here", Sight::Rest),
            ("╭──╮\n│ *   Type here │", Sight::Rest),
            ("───\n> one\n  two", Sight::Draft),
            ("▄▄▄\n > Type here, I said", Sight::Draft),
            (" ⠙ Thinking (esc to cancel, 1s)\n───\n▄▄▄\n >   Type here", Sight::Work),
            ("▄▄▄\n !   Type here", Sight::Other),
            ("▄▄▄\n > go\n▀▀▀\n╭──╮\n│ ● 1. Allow once │\n╰──╯\n", Sight::Other),
            ("▄▄▄\n >   Type here\n▀▀▀\nworkspace\n~/shop\n[1]+ Stopped\n> ", Sight::Other),
            ("", Sight::Other),
        ] {
            assert_eq!(drawn.read(&Vec::from_iter(screen.split('\n'))), sight, "{screen}");
        }
    }
}
