//! Walks the Markdown and keeps what is to be read, block by block.

mod code_span;
mod html;
mod tex;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Kind, is_among, split_while};

const CODE_BLOCK: &str = "There is a code block.";
const TABLE: &str = "There is a table.";
const DUNDERS: &str = "init main name all str repr call new del eq hash len iter next enter exit \
    file dict class doc slots version future getattr setattr getitem setitem contains pycache \
    proto tests mocks post_init import builtins";

pub(crate) struct Block {
    pub(crate) kind: Kind,
    pub(crate) text: String,
    pub(crate) depth: usize,
    /// The number of the list item that this block starts.
    pub(crate) number: Option<u64>,
}

impl Block {
    fn new(kind: Kind, text: String) -> Self {
        Self { kind, text, depth: 0, number: None }
    }
}

pub(crate) fn blocks(source: &str) -> Vec<Block> {
    let source = &with_addresses_escaped(&tex::rewritten(source));
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let mut walker = Walker {
        source,
        tags: html::Tags::of(source),
        last_comment_end: source.rfind("-->").unwrap_or(0),
        ..Walker::default()
    };
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        walker.step(event, range);
    }
    walker.end_block(Kind::Prose);
    walker.blocks
}

/// A line such as `[::1]:22` would parse as the definition of a link, and vanish.
fn with_addresses_escaped(source: &str) -> String {
    let is_address = |line: &str| {
        line.starts_with('[')
            && line
                .split_once("]:")
                .is_some_and(|(host, _)| host[1..].parse::<std::net::Ipv6Addr>().is_ok())
    };
    source.split_inclusive('\n').flat_map(|l| [if is_address(l) { "\\" } else { "" }, l]).collect()
}

#[derive(Default)]
struct Walker<'a> {
    source: &'a str,
    tags: html::Tags,
    blocks: Vec<Block>,
    text: String,
    item_depth: usize,
    /// For each open list, the number of its latest item.
    lists: Vec<Option<u64>>,
    /// An item's number, until a block takes it.
    number: Option<u64>,
    /// Words that start before this offset are not read.
    silent_until: usize,
    last_comment_end: usize,
    /// For each open emphasis, the marks to put back when it closes.
    closers: Vec<&'static str>,
    html: String,
}

impl Walker<'_> {
    fn step(&mut self, event: Event, range: Range<usize>) {
        let silent = range.start < self.silent_until;
        match event {
            Event::Start(Tag::List(_)) => self.lists.push(None),
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => self.open_item(range),
            Event::End(TagEnd::Item) => {
                self.end_text();
                self.number = None;
                self.item_depth = self.item_depth.saturating_sub(1);
            }
            Event::End(TagEnd::Heading(_)) => self.end_block(Kind::Heading),
            Event::End(TagEnd::Paragraph) => self.end_text(),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => {
                self.open_emphasis(range)
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {
                self.text.push_str(self.closers.pop().unwrap_or_default());
            }
            Event::Text(_) if silent && range.end > self.silent_until => {
                self.text.push_str(&self.source[self.silent_until..range.end]);
            }
            _ if silent => {}
            Event::Start(tag) => self.open(tag, range),
            Event::Text(text) => self.push_text(&text, range),
            Event::Code(code) => code_span::push(&code, &mut self.text),
            Event::InlineHtml(tag) if self.tags.strikes_out(&tag) => {
                self.text.push_str(" crossed out: ")
            }
            Event::InlineHtml(tag) => self.text.push_str(self.tags.read(&tag)),
            Event::Html(line) => self.html.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                let html = std::mem::take(&mut self.html);
                self.blocks.extend(self.tags.blocks(&html));
            }
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::TaskListMarker(done) => {
                self.text.push_str(if done { "Done: " } else { "To do: " })
            }
            Event::Rule => self.end_text(),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::CodeBlock(_) => self.mention(CODE_BLOCK, range),
            Tag::Table(_) => self.mention(TABLE, range),
            Tag::Heading { .. } | Tag::HtmlBlock | Tag::BlockQuote(None) => self.end_text(),
            Tag::BlockQuote(Some(alert)) => {
                self.end_text();
                self.text = format!("{alert:?}: ");
            }
            Tag::FootnoteDefinition(_) => self.text.push_str("Footnote: "),
            Tag::Image { .. } if self.source[range].starts_with("![]") => {
                self.text.push_str(" an image ")
            }
            Tag::Image { .. } => self.text.push_str(" image: "),
            _ => {}
        }
    }

    fn open_item(&mut self, range: Range<usize>) {
        self.end_text();
        self.item_depth += 1;
        let (number, rest) = split_while(self.source[range.clone()].trim(), |c| c.is_ascii_digit());
        let (Ok(written), Some(latest)) = (number.parse::<u64>(), self.lists.last_mut()) else {
            return;
        };
        // A list written "1. 1. 1." is shown as 1, 2, 3.
        *latest = Some(latest.filter(|_| written <= 1).map_or(written, |latest| latest + 1));
        if range.start < self.silent_until {
            return;
        }
        // "1." alone is an answer, though it parses as an empty list.
        if rest.len() == 1 {
            self.text.push_str(number);
        } else {
            self.number = *latest;
        }
    }

    fn mention(&mut self, phrase: &str, range: Range<usize>) {
        self.end_text();
        self.text.push_str(phrase);
        self.end_block(Kind::Mention);
        self.silent_until = range.end;
    }

    fn push_text(&mut self, text: &str, range: Range<usize>) {
        // A comment that starts inside a paragraph and holds a blank line reaches us as text.
        if let Some(at) = self.source[range.clone()].find('<').map(|at| range.start + at)
            && at < self.last_comment_end
            && self.source[at..].starts_with("<!--")
            && let Some(length) = self.source[at..].find("-->")
        {
            self.text.push_str(&self.source[range.start..at]);
            self.silent_until = at + length + "-->".len();
            return;
        }
        // In `C:\Users\.config` the backslash is no escape.
        if text.starts_with('.')
            && self.source[..range.start].ends_with('\\')
            && self.text.ends_with(char::is_alphabetic)
        {
            self.text.push('\\');
        }
        self.text.push_str(text);
    }

    fn open_emphasis(&mut self, range: Range<usize>) {
        if range.start < self.silent_until {
            self.closers.push("");
            return;
        }
        let written = &self.source[range.clone()];
        let marks = literal_marks(&self.source[..range.start], written, &self.source[range.end..]);
        self.text.push_str(marks);
        self.closers.push(marks);
        if marks.is_empty() && written.starts_with("~~") {
            // Read plainly, struck words would say the opposite of what is meant.
            if self.text.is_empty() {
                self.text.push_str("Crossed out: ");
                self.closers.pop();
                self.closers.push(". ");
            } else {
                self.silent_until = range.end;
            }
        }
    }

    fn end_text(&mut self) {
        self.end_block(if self.item_depth > 0 { Kind::Item } else { Kind::Prose });
    }

    fn end_block(&mut self, kind: Kind) {
        if !self.text.is_empty() {
            let text = std::mem::take(&mut self.text);
            self.blocks.push(Block {
                kind,
                text,
                depth: self.item_depth,
                number: self.number.take(),
            });
        }
    }
}

/// The marks of an emphasis that is really arithmetic, a glob or a Python name.
fn literal_marks(before: &str, written: &str, after: &str) -> &'static str {
    let is_operand = |c: char| c.is_ascii_alphanumeric();
    let in_glob = before.ends_with(['/', '.']) && after.starts_with(['/', '.']);
    if let Some(name) = written.strip_prefix("__") {
        let is_file = after.starts_with(".py")
            || after.starts_with(['(', '/'])
            || before.ends_with(['.', '/']);
        if is_file || is_among(name.strip_suffix("__").unwrap_or(name), DUNDERS) {
            "__"
        } else {
            ""
        }
    } else if let Some(exponent) = written.strip_prefix("**") {
        let is_power =
            before.ends_with(is_operand) && exponent.starts_with(|c: char| c.is_ascii_digit());
        if is_power || in_glob { "**" } else { "" }
    } else if written.starts_with('*') {
        if in_glob || before.ends_with(is_operand) || written.starts_with("*.") { "*" } else { "" }
    } else if written.starts_with('~') && !written.starts_with("~~") {
        "~"
    } else {
        ""
    }
}
