//! A Markdown document as chapters.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use vox_proto::programs::{Chapter, Line};

struct Block<'a> {
    source: &'a str,
    heading: Option<HeadingLevel>,
    words: String,
}

/// Its title, which is a first heading that outranks all others, and its chapters.
pub(super) fn chapters(document: &str) -> (Option<String>, Vec<Chapter>) {
    let mut blocks = blocks(document);
    let top = |blocks: &[Block]| blocks.iter().filter_map(|block| block.heading).min();
    let first = blocks.first().and_then(|block| block.heading);
    let is_titled = first.is_some_and(|first| top(&blocks[1..]).is_none_or(|next| first < next));
    let title = is_titled.then(|| blocks.remove(0).words);
    let level = top(&blocks);
    let mut chapters: Vec<Chapter> = Vec::new();
    for block in blocks {
        if level.is_some() && block.heading == level {
            chapters.push(Chapter { title: block.words, lines: Vec::new() });
            continue;
        }
        let line = Line { speaker: String::new(), text: block.source.into() };
        match chapters.last_mut() {
            Some(chapter) => chapter.lines.push(line),
            None => chapters.push(Chapter { title: String::new(), lines: vec![line] }),
        }
    }
    (title, chapters)
}

/// The pieces that a text can be cut into without breaking its markup.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    blocks(text).into_iter().map(|block| block.source)
}

fn blocks(document: &str) -> Vec<Block<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in Parser::new_ext(document, options).into_offset_iter() {
        match (event, blocks.last_mut()) {
            (Event::Start(tag), _) => {
                if depth == 0 {
                    let heading =
                        if let Tag::Heading { level, .. } = tag { Some(level) } else { None };
                    let source =
                        if matches!(tag, Tag::MetadataBlock(_)) { "" } else { &document[span] };
                    blocks.push(Block { source, heading, words: String::new() });
                }
                depth += 1;
            }
            (Event::End(_), _) => depth -= 1,
            (Event::Text(words) | Event::Code(words), Some(block)) if block.heading.is_some() => {
                block.words.push_str(&words);
            }
            _ => {}
        }
    }
    blocks.retain(|block| !block.source.is_empty());
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(document: &str) -> (Option<String>, Vec<(String, usize)>) {
        let (title, chapters) = chapters(document);
        (title, chapters.into_iter().map(|it| (it.title, it.lines.len())).collect())
    }

    #[test]
    fn headings_begin_chapters_however_the_file_was_saved() {
        let book = "---\nkey: x\n---\n# The `shop`\n\nIntro.\n\n## One\n\nA.\n\n```\n## no\n\n```\n\n### Aside\n\nTwo\n---\n\nB.\n";
        let chapters = vec![(String::new(), 1), ("One".into(), 3), ("Two".into(), 1)];
        let expected = (Some("The shop".into()), chapters);
        assert_eq!(outline(book), expected);
        assert_eq!(outline(&book.replace('\n', "\r\n")), expected);
    }

    #[test]
    fn equal_headings_are_all_chapters() {
        assert_eq!(outline("# A\nx\n# B\ny"), (None, vec![("A".into(), 1), ("B".into(), 1)]));
    }
}
