//! A plan, by its title and its number of steps.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use vox_redact::Redactor;

use super::phrase;

const LONGEST_TITLE: usize = 100;
const STEP_WORDS: [&str; 4] = ["step", "phase", "task", "stage"];

pub(crate) fn plan(markdown: &str, redactor: &Redactor) -> String {
    let (headings, lists) = outline(markdown);
    let is_a_step = |heading: &&String| {
        let first = heading.split([' ', '.', ':', ')']).next().unwrap_or_default().to_lowercase();
        STEP_WORDS.contains(&first.as_str()) || first.parse::<u8>().is_ok()
    };
    let longest = |is_numbered| lists.iter().filter(|it| it.0 == is_numbered).map(|it| it.1).max();
    let steps = Some(headings.iter().filter(is_a_step).count()).filter(|count| *count > 1);
    let steps = match steps.or(longest(true)).or(longest(false)) {
        Some(count @ 2..) => format!(", in {count} steps"),
        _ => String::new(),
    };
    let title = headings.first().filter(|it| !is_a_step(it)).map(|it| without_label(it));
    let title = title.filter(|it| !it.is_empty()).or_else(|| {
        let is_prose = |line: &&str| {
            line.starts_with(char::is_alphabetic) && !line.starts_with("planFilePath")
        };
        markdown.lines().find(is_prose)
    });
    match title.and_then(|title| phrase(title, LONGEST_TITLE, redactor)) {
        Some(title) => format!(" has a plan{steps}: {title}."),
        None => format!(" has a plan ready for your review{steps}."),
    }
}

/// "Plan: Move the table" says "plan" once too often.
fn without_label(title: &str) -> &str {
    let is_label = |words: &str| {
        ["plan", "implementation plan", "the plan"].contains(&words.trim().to_lowercase().as_str())
    };
    match title.split_once([':', '—']) {
        Some((label, rest)) if is_label(label) => rest.trim(),
        _ if is_label(title) => "",
        _ => title,
    }
}

/// Its headings, and for each outermost list whether it is numbered and how many items it has.
fn outline(markdown: &str) -> (Vec<String>, Vec<(bool, usize)>) {
    let (mut headings, mut lists) = (Vec::<String>::new(), Vec::new());
    let (mut is_in_heading, mut depth) = (false, 0);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                is_in_heading = true;
                headings.push(String::new());
            }
            Event::End(TagEnd::Heading(_)) => is_in_heading = false,
            Event::Text(text) | Event::Code(text) if is_in_heading => {
                headings.last_mut().into_iter().for_each(|heading| heading.push_str(&text));
            }
            Event::Start(Tag::List(first)) => {
                lists.extend((depth == 0).then_some((first.is_some(), 0)));
                depth += 1;
            }
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) if depth == 1 => {
                lists.last_mut().into_iter().for_each(|it| it.1 += 1)
            }
            _ => {}
        }
    }
    (headings, lists)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_said_with_its_title_and_steps() {
        for (markdown, wanted) in [
            (
                "# Plan: Move the table\n\n- why\n\n1. Copy\n   - a\n   - b\n2. Check\n3. Drop",
                " has a plan, in 3 steps: Move the table.",
            ),
            (
                "# Add coupons\n## Context\n### Step 1: Model\n1. a\n2. b\n3. c\n### Step 2: View",
                " has a plan, in 2 steps: Add coupons.",
            ),
            ("# Plan\nDrop the table.", " has a plan: Drop the table."),
            ("- Copy\n- Drop", " has a plan ready for your review, in 2 steps."),
            ("", " has a plan ready for your review."),
        ] {
            assert_eq!(plan(markdown, &Redactor::new([])), wanted);
        }
    }
}
