//! The remarks in parentheses within a sentence.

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

pub(crate) fn ends_in_aside(text: &str) -> bool {
    text.rfind('(') > text.rfind(')')
}
