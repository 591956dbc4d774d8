//! Which options a typed reply names.

use vox_proto::conversation::{Choice, Chosen, Question};
use vox_runtime::{Fault, Reason};

/// Labels or numbers, with commas between several and a semicolon or a line between questions.
/// Any other words are the user's own answer.
pub(crate) fn typed_choice(questions: &[Question], typed: &str) -> Result<Chosen, Fault> {
    let parts: Vec<&str> = match questions {
        [_] => vec![typed.trim()],
        _ => typed.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty()).collect(),
    };
    if parts.len() != questions.len() || parts.contains(&"") {
        let count = questions.len();
        return Err(Reason::BadRequest.because(format!(
            "It asks {count} in all. Answer each, with a semicolon between them."
        )));
    }
    let choices = questions.iter().zip(parts).map(|(question, part)| choice(question, part));
    Ok(Chosen { choices: choices.collect::<Result<_, _>>()? })
}

fn choice(question: &Question, typed: &str) -> Result<Choice, Fault> {
    let place = |word: &str| {
        let exact = question.options.iter().position(|label| label == word.trim());
        let word = word.trim().to_lowercase();
        let labels = || question.options.iter().map(|label| label.to_lowercase());
        // A label's remark, such as "(Recommended)", may be left off.
        exact
            .or_else(|| labels().position(|label| label == word))
            .or_else(|| labels().position(|label| label.split(" (").next() == Some(&word)))
            .or_else(|| Some(word.parse::<usize>().ok()?.wrapping_sub(1)))
    };
    let Some(mut places) =
        place(typed).map(|it| vec![it]).or_else(|| typed.split(',').map(place).collect())
    else {
        return Ok(Choice { options: Vec::new(), words: typed.into() });
    };
    places.sort_unstable();
    places.dedup();
    let count = question.options.len();
    if places.iter().any(|place| *place >= count) || (places.len() > 1 && !question.multiple) {
        let how_many = if question.multiple { "any" } else { "one" };
        return Err(Reason::BadRequest
            .because(format!("Choose {how_many} of its {count} options, by label or number.")));
    }
    Ok(Choice {
        options: places.into_iter().map(|place| place as u32).collect(),
        words: String::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_come_before_numbers_and_other_words_are_the_users_own() {
        let asked = |multiple| Question {
            text: "?".into(),
            options: ["Red, dark", "Blue (Recommended)", "1"].map(Into::into).into(),
            multiple,
        };
        for (multiple, typed, wanted) in [
            (false, "red, DARK", Some((vec![0], ""))),
            (false, "blue", Some((vec![1], ""))),
            (false, "2", Some((vec![1], ""))),
            (false, "1", Some((vec![2], ""))),
            (true, "3, blue", Some((vec![1, 2], ""))),
            (false, "Green; or teal", Some((vec![], "Green; or teal"))),
            (false, "2, 3", None),
            (false, "4", None),
            (false, "0", None),
            (false, " ", None),
        ] {
            let chosen =
                typed_choice(&[asked(multiple)], typed).ok().map(|mut it| it.choices.remove(0));
            assert_eq!(
                chosen.as_ref().map(|it| (it.options.clone(), it.words.as_str())),
                wanted,
                "{typed}"
            );
        }
        assert_eq!(typed_choice(&[asked(false), asked(false)], "2; 3").unwrap().choices.len(), 2);
        assert!(typed_choice(&[asked(false), asked(false)], "2").is_err());
    }
}
