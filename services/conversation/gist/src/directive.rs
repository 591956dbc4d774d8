//! The comments by which a reply chooses its own spoken form.

use pulldown_cmark::{Event, Parser};

pub(super) enum Directive {
    /// `<!-- vox: say TEXT -->`
    Say(String),
    /// `<!-- vox: skip -->`
    Skip,
}

impl Directive {
    /// The reply's last directive. One that is only shown, as code, does not count.
    pub(super) fn find(reply: &str) -> Option<Self> {
        if !reply.contains("<!--") {
            return None;
        }
        let markup: String = Parser::new(reply)
            .filter_map(|event| match event {
                Event::Html(html) | Event::InlineHtml(html) => Some(html.into_string()),
                _ => None,
            })
            .collect();
        markup.rsplit("<!--").find_map(|comment| Self::read(comment.split_once("-->")?.0))
    }

    fn read(comment: &str) -> Option<Self> {
        let (name, order) = comment.split_once(':')?;
        let order = order.trim();
        let (verb, text) = order.split_once([' ', '\n', ':']).unwrap_or((order, ""));
        match (name.trim().to_lowercase().as_str(), verb.to_lowercase().as_str()) {
            ("vox", "skip") => Some(Self::Skip),
            ("vox", "say") if !text.trim().is_empty() => Some(Self::Say(text.trim().into())),
            _ => None,
        }
    }
}
