//! What becomes of the words of a hands-free reply.

use super::squeezed;

const CANCELS: [&str; 7] =
    ["cancel", "cancelled", "canceled", "cancelthat", "nevermind", "scratchthat", "forgetit"];
const SECOND_THOUGHTS: [&str; 5] = ["no", "oh", "wait", "actually", "sorry"];

/// `None` if the speaker took it back. A prompt is words, so it never begins as a host's command does.
pub(super) fn prompt(said: &str) -> Option<String> {
    let last_clause =
        said.rsplit(['.', ',', ';', '!', '?', '…', '—']).find(|it| !it.trim().is_empty())?;
    let words: Vec<String> = last_clause.split_whitespace().map(squeezed).collect();
    let is_cancelled = (0..words.len()).any(|at| {
        let stands_apart = at == 0 || SECOND_THOUGHTS.contains(&words[at - 1].as_str());
        stands_apart && CANCELS.contains(&words[at..].concat().as_str())
    });
    let text = said.trim_start_matches(|c: char| c.is_whitespace() || "/!#".contains(c)).trim_end();
    (!is_cancelled && !text.is_empty()).then(|| text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancel_discards_only_as_a_last_word_of_its_own() {
        for said in [
            "Cancel.",
            "cancel",
            "Never mind!",
            "Push it. Cancel that.",
            "push it no cancel",
            "...",
        ] {
            assert_eq!(prompt(said), None, "{said}");
        }
        for said in
            ["Cancel the order.", "Rename the button to cancel.", "No.", "Cancel, and then retry."]
        {
            assert_eq!(prompt(said).as_deref(), Some(said));
        }
    }

    #[test]
    fn a_prompt_is_never_a_command() {
        assert_eq!(prompt(" !/clear it").as_deref(), Some("clear it"));
    }
}
