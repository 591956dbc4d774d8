//! What a small screen shows of a request, and the buttons under it.

use vox_proto::conversation::{
    Allowed, AnswerKind, Denied, Request, RequestKind, answer_request::Answer,
};

/// As many as a banner or a push has room for.
const MOST_BUTTONS: usize = 3;
/// A question of one line and no more characters is seen whole, whatever is cut after it.
const ALWAYS_SEEN: usize = 90;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Button {
    pub(crate) label: String,
    pub(crate) answer: Answer,
    /// It may agree to something, so it goes where the text is cut.
    pub(crate) needs_whole_text: bool,
}

/// Who wants what, with no word of the request itself.
pub(crate) fn title(request: &Request) -> String {
    let want = match request.kind() {
        RequestKind::Permission => "needs permission",
        RequestKind::Choice => "asks you to choose",
        RequestKind::Plan => "has a plan to approve",
        RequestKind::Question => "has a question",
        RequestKind::Failure => "has failed",
        RequestKind::Done | RequestKind::Unspecified => "is waiting",
    };
    format!("{} {want}", request.name)
}

/// Of a reply that ends on a question, the paragraph that asks it and all after.
pub(crate) fn body(request: &Request) -> &str {
    let text = request.text.trim_end();
    if request.kind() != RequestKind::Question {
        return text;
    }
    let before = &text[..text.rfind('?').unwrap_or(text.len())];
    &text[before.rfind("\n\n").map_or(0, |at| at + 2)..]
}

pub(crate) fn takes(request: &Request, kind: AnswerKind) -> bool {
    request.answers().any(|it| it == kind)
}

pub(crate) fn buttons(request: &Request) -> Vec<Button> {
    let button = |label: &str, answer, needs_whole_text| Button {
        label: label.into(),
        answer,
        needs_whole_text,
    };
    if let [question] = &request.questions[..] {
        // An option is answered by its label, so that has to tell it from the others.
        let is_plain = |label: &String| {
            label.trim() == label && question.options.iter().filter(|it| *it == label).count() == 1
        };
        // An extension may ask leave to run a command as a choice of Yes and No.
        let is_long = question.text.chars().count() > ALWAYS_SEEN || question.text.contains('\n');
        let is_offered = takes(request, AnswerKind::Reply)
            && !(is_long && request.is_cut)
            && !question.multiple
            && question.options.iter().all(is_plain);
        let labels = question.options.iter().take(if is_offered { MOST_BUTTONS } else { 0 });
        return labels.map(|label| button(label, Answer::Reply(label.clone()), is_long)).collect();
    }
    let approve = (takes(request, AnswerKind::Approve) && !request.is_cut)
        .then(|| button("Approve", Answer::Approve(Allowed {}), true));
    let deny = takes(request, AnswerKind::Deny)
        .then(|| button("Deny", Answer::Deny(Denied::default()), false));
    approve.into_iter().chain(deny).collect()
}

#[cfg(test)]
pub(crate) mod tests {
    use vox_proto::conversation::Question;

    use super::*;

    pub(crate) fn permission(text: &str) -> Request {
        Request {
            id: "1a".into(),
            kind: RequestKind::Permission.into(),
            name: "shop".into(),
            text: text.into(),
            answers: vec![AnswerKind::Approve.into(), AnswerKind::Deny.into()],
            ..Request::default()
        }
    }

    fn choice(options: &[&str], multiple: bool) -> Request {
        let question = Question {
            options: options.iter().map(|it| (*it).into()).collect(),
            multiple,
            ..Question::default()
        };
        Request {
            answers: vec![AnswerKind::Reply.into()],
            questions: vec![question],
            ..Request::default()
        }
    }

    #[test]
    fn a_button_is_offered_only_where_one_press_is_a_whole_answer() {
        for (request, labels) in [
            (permission("make"), "Approve Deny"),
            (Request { is_cut: true, ..permission("make") }, "Deny"),
            (Request { answers: Vec::new(), ..permission("make") }, ""),
            (choice(&["A", "B", "C", "D"], false), "A B C"),
            (choice(&["A", "B"], true), ""),
            (choice(&["A", "A"], false), ""),
        ] {
            assert_eq!(
                Vec::from_iter(buttons(&request).into_iter().map(|it| it.label)).join(" "),
                labels
            );
        }
    }

    #[test]
    fn an_option_needs_the_whole_text_unless_its_question_is_short() {
        let long = format!("Run {}; rm -r src?", "make docs ".repeat(10));
        for (text, is_needed) in
            [("Which one?", false), ("Run this?\nrm -r src", true), (&long, true)]
        {
            let mut request = choice(&["Yes", "No"], false);
            request.questions[0].text = text.into();
            assert_eq!(buttons(&request)[0].needs_whole_text, is_needed, "{text}");
            assert_eq!(
                buttons(&Request { is_cut: true, ..request }).is_empty(),
                is_needed,
                "{text}"
            );
        }
    }

    #[test]
    fn a_reply_is_shown_from_its_question() {
        let text = "It is built.\n\nWhich one?\n\n- Staging\n- Live\n";
        let request = Request { kind: RequestKind::Question.into(), ..permission(text) };
        assert_eq!(body(&request), "Which one?\n\n- Staging\n- Live");
        assert_eq!(body(&permission(text)), text.trim_end());
    }
}
