//! The call agent's last turn, and the form that its answer is given.

const HEADINGS: [&str; 6] = [
    "Decisions Made",
    "Action Items",
    "Context Gathered",
    "Issues Touched",
    "Notes",
    "Open Questions",
];
const NOTES: usize = 4;
const LONGEST_TRANSCRIPT: usize = 100 * 1024;

pub(crate) fn prompt(transcript: &str) -> String {
    let start = transcript.ceil_char_boundary(transcript.len().saturating_sub(LONGEST_TRANSCRIPT));
    format!(
        "The call is over. Write its summary for the coding agent that carries on the work. This \
         will be read and not spoken, so use Markdown and exact names, and no tools. Use these \
         headings, in this order:\n\n## {}\n\nUnder each, give short bullets, or \"None.\" Record \
         only what was really said. A decision is one that the user heard and agreed to. The notes \
         that were saved are added for you.\n\n<transcript>\n{}\n</transcript>",
        HEADINGS.join("\n## "),
        &transcript[start..],
    )
}

/// Has each heading once and in order, whatever the model wrote, and every one of `notes`.
pub(crate) fn tidy(written: &str, notes: &[String]) -> String {
    let mut sections: [String; 6] = Default::default();
    let mut current = NOTES;
    for line in written.lines() {
        let bare = line.trim_matches(['#', '*', ':', ' ']);
        match HEADINGS.iter().position(|heading| heading.eq_ignore_ascii_case(bare)) {
            Some(heading) => current = heading,
            None if line.starts_with("# ") || bare.eq_ignore_ascii_case("none.") => {}
            None => sections[current] += &format!("{line}\n"),
        }
    }
    for note in notes {
        if !sections[NOTES].contains(note) {
            sections[NOTES] = format!("{}\n- {note}", sections[NOTES].trim_end());
        }
    }
    let section = |(heading, text): (&&str, &String)| {
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        format!("## {heading}\n\n{}\n", text.unwrap_or("None."))
    };
    HEADINGS.iter().zip(&sections).map(section).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_careless_summary_gets_every_heading_and_loses_no_note() {
        let written =
            "# Call\n**Open questions:**\n- Why?\n### Decisions Made\n- Retry.\n## Notes\nNone.";
        let expected = "## Decisions Made\n\n- Retry.\n\n## Action Items\n\nNone.\n\n\
            ## Context Gathered\n\nNone.\n\n## Issues Touched\n\nNone.\n\n\
            ## Notes\n\n- Ask about limits\n\n## Open Questions\n\n- Why?\n";
        assert_eq!(tidy(written, &["Ask about limits".into()]), expected);
        assert!(tidy("We talked.", &[]).contains("## Notes\n\nWe talked.\n"));
    }
}
