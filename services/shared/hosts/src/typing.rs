//! Typing at an agent so that text stays text and no dialog gets an answer.

mod pane;
mod prompt_box;

use std::time::Duration;

use tokio::time::{Instant, sleep};
use vox_runtime::Fault;

pub use self::pane::Pane;
pub use self::prompt_box::{PromptBox, Sight};
use crate::launch::{Keyboard, Launch};

/// How many of the screen's last lines say which keys do what.
const FOOTER: usize = 3;
const DIALOG_HINTS: [&str; 6] = [
    "enter to confirm",
    "enter to select",
    "enter to submit",
    "enter to continue",
    "esc to cancel",
    "esc to go back",
];
const TO_DRAW: Duration = Duration::from_millis(15);
const MOST_LOOKS: usize = 100;
const LOOKS_TO_SETTLE: usize = 15;
const MOST_ENTERS: usize = 3;
/// A turn is still on the screen while its last hook runs.
const TO_COME_TO_REST: Duration = Duration::from_secs(10);
/// An Enter that comes sooner after a paste may be taken for a part of it.
const TO_END_A_PASTE: Duration = Duration::from_millis(100);

/// `text` as it is safe to type. Control characters become their pictures, such as ␛.
fn safe_to_type(keyboard: &Keyboard, text: &str) -> String {
    let picture = |c: char| match c {
        '\n' | '\t' => c,
        '\r' => '\n',
        '\0'..' ' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(' '),
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    let guard = match text.trim_start().chars().next() {
        Some('/') => Some(keyboard.slash_guard),
        Some('!' | '#' | '?' | '&') => Some(keyboard.guard),
        _ => None,
    };
    guard.into_iter().chain(text.replace("\r\n", "\n").chars().map(picture)).collect()
}

/// Types `text` and submits it. Returns false, with nothing typed, if a dialog is open or the agent
/// is never typed at. One whose prompt box is known has to show that, as one of `boxes`.
pub async fn enter(
    agent: &dyn Launch,
    terminal: &Pane,
    text: &str,
    boxes: &[Sight],
    was_interrupted: bool,
) -> Result<bool, Fault> {
    let (Some(keyboard), drawn) = (&agent.keyboard(), agent.prompt_box()) else { return Ok(false) };
    let is_clear = match drawn {
        Some(drawn) => comes_to(boxes, drawn, terminal).await?,
        None => true,
    };
    let mut before = terminal.screen().await?;
    if !is_clear || drawn.is_none() && shows_dialog(&before, "") {
        return Ok(false);
    }
    if was_interrupted && keyboard.restores_prompt {
        // Ctrl-C empties a box of any size, and with something in it means nothing else.
        terminal.paste(".").await?;
        before = changed(terminal, &before).await?;
        terminal.press("C-c").await?;
        before = changed(terminal, &before).await?;
    }
    // The space closes any menu of completions, which would take the Enter.
    for piece in pieces(keyboard, &format!("{} ", safe_to_type(keyboard, text))) {
        terminal.paste(piece).await?;
        before = changed(terminal, &before).await?;
    }
    // If one has opened meanwhile, the text stays unsent. Enter is never tried blindly.
    match drawn {
        Some(drawn) => return submit(drawn, terminal).await,
        None if shows_dialog(&before, text) => {}
        None => terminal.press("Enter").await?,
    }
    Ok(true)
}

/// Pastes a space into an empty box, and returns whether that shows before long.
pub async fn takes_a_space(drawn: PromptBox, terminal: &Pane) -> Result<bool, Fault> {
    terminal.paste(" ").await?;
    comes_to(&[Sight::Draft], drawn, terminal).await
}

/// Presses Enter at a draft. Returns false if the box stayed empty.
pub async fn submit(drawn: PromptBox, terminal: &Pane) -> Result<bool, Fault> {
    if !comes_to(&[Sight::Draft], drawn, terminal).await?
        && settled(drawn, terminal).await? == Sight::Rest
    {
        return Ok(false);
    }
    // On a busy machine one may still become a new line. Each is pressed at a box that is seen.
    for _ in 0..MOST_ENTERS {
        sleep(TO_END_A_PASTE).await;
        // An agent can lose the processor for seconds with its screen half drawn.
        comes_to(&[Sight::Draft, Sight::Rest, Sight::Work], drawn, terminal).await?;
        if settled(drawn, terminal).await? != Sight::Draft {
            break;
        }
        terminal.press("Enter").await?;
        comes_to(&[Sight::Rest, Sight::Work, Sight::Other], drawn, terminal).await?;
        if settled(drawn, terminal).await? != Sight::Draft {
            break;
        }
    }
    Ok(true)
}

/// A screen that is half drawn has its cursor outside the box, so that sight has to last.
async fn settled(drawn: PromptBox, terminal: &Pane) -> Result<Sight, Fault> {
    for _ in 0..LOOKS_TO_SETTLE {
        match drawn.look(terminal).await? {
            Sight::Other => sleep(TO_END_A_PASTE).await,
            sight => return Ok(sight),
        }
    }
    Ok(Sight::Other)
}

/// Whether the pane shows one of `wanted` before long.
pub async fn comes_to(wanted: &[Sight], drawn: PromptBox, terminal: &Pane) -> Result<bool, Fault> {
    let began = Instant::now();
    while !wanted.contains(&drawn.look(terminal).await?) {
        if began.elapsed() > TO_COME_TO_REST {
            return Ok(false);
        }
        sleep(TO_END_A_PASTE).await;
    }
    Ok(true)
}

fn pieces<'a>(keyboard: &Keyboard, mut rest: &'a str) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let mut end = rest.floor_char_boundary(keyboard.longest_paste);
        if keyboard.longest_paste != usize::MAX {
            end = rest[..end].match_indices('\n').nth(1).map_or(end, |(at, _)| at);
        }
        let (piece, after) = rest.split_at(end);
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// The screen, once it differs from `before` or has had long enough to.
async fn changed(terminal: &Pane, before: &str) -> Result<String, Fault> {
    for _ in 0..MOST_LOOKS {
        sleep(TO_DRAW).await;
        let screen = terminal.screen().await?;
        if screen != before {
            return Ok(screen);
        }
    }
    Ok(before.into())
}

/// Words that are in `typed` are on the screen for that reason.
pub fn shows_dialog(screen: &str, typed: &str) -> bool {
    let footer = screen.lines().rev().take(FOOTER).collect::<String>().to_lowercase();
    let typed = typed.to_lowercase();
    DIALOG_HINTS.iter().any(|hint| footer.contains(hint) && !typed.contains(hint))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYBOARD: Keyboard =
        Keyboard { guard: ' ', slash_guard: '\\', longest_paste: 8, restores_prompt: false };

    #[test]
    fn nothing_can_end_the_paste_or_start_a_command() {
        assert_eq!(safe_to_type(&KEYBOARD, "a\x1b[201~\r\n!b\x03\u{9b}"), "a␛[201~\n!b␃\u{fffd}");
        assert_eq!(safe_to_type(&KEYBOARD, "!ls"), " !ls");
        assert_eq!(safe_to_type(&KEYBOARD, "-x 'y' $(z);"), "-x 'y' $(z);");
    }

    #[test]
    fn pieces_are_short_and_lose_nothing() {
        assert_eq!(pieces(&KEYBOARD, "a\nb\nc\nééééé"), ["a\nb", "\nc", "\nééé", "éé"]);
    }

    #[test]
    fn only_the_footer_shows_a_dialog() {
        assert!(shows_dialog("Run it?\n1. Yes\nPress enter to confirm or esc to cancel", "yes"));
        assert!(!shows_dialog("It says Enter to confirm.\n---\n>\n? for shortcuts", ""));
    }
}
