//! A reply as a run of statements, each of which can be heard alone.

use vox_speakable::{Kind, Paragraph};

use crate::asides::without_asides;
use crate::filler::without_filler;
use crate::fit;
use crate::lead_in::{self, HALF_SAID, is_a_title, is_lead_in};
use crate::list::{self, List};
use crate::places::is_a_place;
use crate::weight::weight;
use crate::words::{Phrases, Words};

static PLANS: Phrases =
    Phrases::new("approach|proposal|proposed|plan|recommendation|solution|the fix");

pub(crate) struct Statement<'a> {
    /// Which paragraph it stands in.
    pub(crate) at: usize,
    pub(crate) text: String,
    /// The list that it leads into. A list with no lead-in has an empty text.
    pub(crate) list: List<'a>,
    /// The text is a sentence, and not the mere title of a list.
    pub(crate) is_prose: bool,
    /// A heading, code or a dropped lead-in comes before it, so it may not follow from the last.
    pub(crate) starts_afresh: bool,
    /// It comes first after a title such as "Here's the plan:".
    pub(crate) is_proposed: bool,
}

impl Statement<'_> {
    /// Its words within `room`, with every item of its list said or counted.
    pub(crate) fn said(&self, room: usize) -> Option<String> {
        self.list.unnumbered().said(&self.text, '.', room).or_else(|| self.told(room, false))
    }

    /// Its words within `room`, with no cut in mid-clause. An extra is not worth half a list.
    pub(crate) fn told(&self, room: usize, is_extra: bool) -> Option<String> {
        if self.list.items.is_empty() {
            return fit::by_clauses(&self.text, room);
        }
        if !self.is_prose {
            return self.list.opening(&self.text, room);
        }
        let listed = self.list.unnumbered().said(&self.text, '.', room);
        let alone =
            lead_in::alone(&self.text).and_then(|it| fit::by_clauses(&fit::closed(it), room));
        let is_enough = alone.as_ref().is_some_and(|it| Words::of(it).len() > 5)
            && !lead_in::promises(&self.text);
        listed.filter(|it| !(it.ends_with(" more.") && (is_enough || is_extra))).or(alone)
    }
}

pub(crate) fn of(paragraphs: &[Paragraph]) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    let (mut at, mut starts_afresh) = (0, false);
    // Half a sentence, which the next paragraph finishes.
    let mut carried = String::new();
    let is_proposed = |at: usize| {
        let title = paragraphs[..at].last().and_then(|before| before.sentences.last());
        title.is_some_and(|it| {
            (is_lead_in(it) || paragraphs[at - 1].kind == Kind::Heading)
                && Words::of(it).have(&PLANS)
        })
    };
    while let Some(paragraph) = paragraphs.get(at) {
        if paragraph.kind == Kind::Item {
            let list = List::at_start_of(&paragraphs[at..]);
            let span = list.span;
            let heading = paragraphs[..at].last().filter(|before| before.kind == Kind::Heading);
            let title = heading.and_then(|it| without_filler(list::unnumbered(list::title(it))));
            let text = title
                .filter(|it| !is_a_place(it))
                .map(|it| without_asides(&it).trim_end_matches(['.', ':', '?']).to_owned() + ":");
            let text = text.unwrap_or_default();
            if list.items.is_empty() {
                at += span;
                continue;
            }
            statements.push(Statement {
                at,
                text,
                list,
                is_prose: false,
                starts_afresh,
                is_proposed: is_proposed(at),
            });
            at += span;
            continue;
        }
        let following = &paragraphs[at + 1..];
        let next_kind = following.first().map(|next| next.kind);
        let mut span = 1;
        starts_afresh |= paragraph.kind != Kind::Prose;
        for (index, written) in paragraph.sentences.iter().enumerate() {
            // A few words by themselves over a list are its title, though only in bold.
            let heads_list = at > 0
                && next_kind == Some(Kind::Item)
                && paragraph.sentences.len() == 1
                && !is_lead_in(written)
                && Words::of(written).len() <= 3
                && weight(written) == 0;
            let is_title = heads_list || (index == 0 && is_a_title(written));
            let is_prose = (paragraph.kind == Kind::Prose && !is_title) || is_an_answer(written);
            let is_a_file = written.strip_prefix("File: ").is_some_and(is_a_place)
                || (!is_lead_in(written)
                    && paragraph.sentences.len() == 1
                    && written.contains(" slash ")
                    && is_a_place(written));
            let Some(text) =
                without_filler(list::unnumbered(written)).filter(|_| is_prose && !is_a_file)
            else {
                starts_afresh |= is_title || is_lead_in(written);
                continue;
            };
            let text = std::mem::take(&mut carried) + &text;
            let is_last = index + 1 == paragraph.sentences.len();
            let mut list = List::default();
            let alone = if is_lead_in(&text) { lead_in::alone(&text) } else { None };
            if is_lead_in(&text) && is_last && next_kind == Some(Kind::Item) {
                list = List::at_start_of(following);
                span += list.span;
                if list.items.is_empty() && alone.is_none() {
                    continue;
                }
            } else if is_lead_in(&text) && alone.is_none() {
                let goes_on = !is_last || next_kind == Some(Kind::Prose);
                if goes_on && text == *written && Words::of(&text).end_with(&HALF_SAID) {
                    carried = text + " ";
                } else {
                    starts_afresh = true;
                }
                continue;
            }
            let text =
                if list.items.is_empty() { fit::closed(alone.unwrap_or(&text)) } else { text };
            statements.push(Statement {
                at,
                text,
                list,
                is_prose: true,
                starts_afresh,
                is_proposed: index == 0 && is_proposed(at),
            });
            starts_afresh = false;
        }
        if next_kind != Some(Kind::Prose) {
            carried.clear();
        }
        at += span;
    }
    statements
}

/// A heading is a title, unless it holds the answer itself.
fn is_an_answer(heading: &str) -> bool {
    static LABELS: Phrases = Phrases::new(
        "answer|verdict|conclusion|root cause|the real issue|the issue|the problem|bottom line",
    );
    heading.split_once(": ").is_some_and(|(label, _)| Words::of(label).are_only(&LABELS))
}
