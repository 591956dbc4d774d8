//! What a model is told of what the user really heard.

use crate::turn::{Delivery, Role, Turn};

const APPROVES_NOTHING: &str = "An \"OK\" or a \"yes\" approves nothing that they did not hear.";

/// What to tell of the model's last reply. One that was heard stands.
pub(crate) fn of(turns: &[Turn]) -> Option<String> {
    let reply = turns.iter().rfind(|turn| turn.role == Role::Assistant);
    let reply = reply.filter(|reply| reply.delivery != Delivery::Heard)?;
    let heard = match reply.heard_text.trim() {
        "" => "The user heard none of it.".into(),
        words => format!("The user heard only: {words:?}."),
    };
    Some(if reply.text_complete {
        format!(
            "[Your last reply was complete, but its delivery was cut. {heard} They did not hear: \
             {:?}. Do not repeat it from the start; give the rest only if it still matters. \
             {APPROVES_NOTHING}]",
            reply.unheard_text()
        )
    } else {
        format!(
            "[Your last reply was interrupted before you finished it, so it is only a fragment. \
             {heard} Their request is still unanswered: answer it again, in the light of what \
             they say now. {APPROVES_NOTHING}]"
        )
    })
}

/// For a reply that was heard to its end only because the user's words were few.
pub(crate) fn of_overlap() -> String {
    format!("[The user said this before they had heard the end of your reply. {APPROVES_NOTHING}]")
}

/// The whole call, for its summary.
pub(crate) fn transcript(turns: &[Turn]) -> String {
    let line = |turn: &Turn| {
        let who = match turn.role {
            Role::User => "User",
            Role::Assistant => "Assistant",
            Role::Vox => "Vox",
        };
        let unheard = match turn.unheard_text() {
            "" => String::new(),
            words => format!(" [not heard: {words}]"),
        };
        let unfinished = if turn.text_complete { "" } else { " [unfinished]" };
        format!("{who}: {}{unheard}{unfinished}\n", turn.heard_text)
    };
    turns.iter().filter(|turn| !turn.text.is_empty()).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(text_complete: bool, delivery: Delivery, heard: &str) -> [Turn; 2] {
        let (text, heard_text) = ("It retries. Shall I push?".into(), heard.into());
        let reply =
            Turn { text, text_complete, delivery, heard_text, ..Turn::reply(Role::Assistant) };
        let mut answer = Turn::user("OK");
        answer.make_safe(&vox_redact::Redactor::new([]));
        [reply, answer]
    }

    #[test]
    fn the_three_cases_are_told_apart() {
        assert_eq!(of(&call(true, Delivery::Heard, "It retries. Shall I push?")), None);

        let cut = of(&call(true, Delivery::Cut, "It retries.")).unwrap();
        assert!(cut.contains(r#"heard only: "It retries.". They did not hear: "Shall I push?""#));
        assert!(cut.contains("Do not repeat") && !cut.contains("fragment"));

        let fragment = of(&call(false, Delivery::Dropped, "")).unwrap();
        assert!(fragment.contains("heard none of it") && fragment.contains("answer it again"));
        assert!(cut.contains(APPROVES_NOTHING) && fragment.contains(APPROVES_NOTHING));
    }

    #[test]
    fn a_transcript_marks_what_was_not_heard() {
        assert_eq!(
            transcript(&call(true, Delivery::Cut, "It retries.")),
            "Assistant: It retries. [not heard: Shall I push?]\nUser: OK\n"
        );
    }
}
