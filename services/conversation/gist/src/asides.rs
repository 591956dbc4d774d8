//! Takes the remarks in parentheses out of a sentence.

pub(crate) fn without_asides(sentence: &str) -> String {
    let (mut kept, mut rest) = (String::new(), sentence);
    while let Some((before, aside)) = rest.split_once(" (")
        && let Some((_, after)) = aside.split_once(')')
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}
