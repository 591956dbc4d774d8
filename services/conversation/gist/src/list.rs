//! A list, said in as much detail as there is room for.

use vox_speakable::{Kind, Paragraph};

use crate::asides::without_asides;
use crate::filler::capitalised;
use crate::fit::{self, length};
use crate::lead_in::{HALF_SAID, is_lead_in};
use crate::places::is_a_place;
use crate::words::{Phrases, Words};

/// More items than this are counted, not said.
const MOST_ITEMS: usize = 8;
/// In characters, what an item is cut to in each try.
const ITEM_LENGTHS: [usize; 2] = [LONGEST_ITEM, 45];
const LONGEST_ITEM: usize = 120;
static UNFINISHED: Phrases =
    Phrases::new("if|when|for|on|in|at|after|before|or|and|then|with|once|otherwise");

/// The first sentence of each outermost item.
#[derive(Clone, Default)]
pub(crate) struct List<'a> {
    pub(crate) items: Vec<&'a str>,
    /// The items at any depth that tell something, as against heading other items.
    pub(crate) details: Vec<&'a str>,
    /// How many paragraphs it takes up.
    pub(crate) span: usize,
}

impl<'a> List<'a> {
    /// The list that `paragraphs` begin with. Code and details under an item belong to it.
    pub(crate) fn at_start_of(paragraphs: &'a [Paragraph]) -> Self {
        let Some(first) = paragraphs.first().filter(|first| is_item(first)) else {
            return Self::default();
        };
        let mut list = Self::default();
        for (at, paragraph) in paragraphs.iter().enumerate() {
            if is_item(paragraph) && paragraph.depth == first.depth {
                let item = title(paragraph);
                // Without the details under it, such an item is half a sentence.
                let is_half = is_lead_in(item) && Words::of(item).end_with(&HALF_SAID);
                list.items.extend((!is_half).then_some(item));
            } else if paragraph.depth <= first.depth && paragraph.kind != Kind::Mention {
                break;
            }
            let item = unnumbered(title(paragraph));
            let heads = is_lead_in(item)
                || paragraphs
                    .get(at + 1)
                    .is_some_and(|next| is_item(next) && next.depth > paragraph.depth)
                    && Words::of(item).len() < 7;
            list.details.extend((is_item(paragraph) && !heads).then_some(item));
            list.span = at + 1;
        }
        list
    }

    /// Numbers matter only where the listener may answer with one.
    pub(crate) fn unnumbered(&self) -> Self {
        Self { items: self.items.iter().map(|item| unnumbered(item)).collect(), ..self.clone() }
    }

    /// `title` and as many details as fit. Nothing has promised the rest.
    pub(crate) fn opening(&self, title: &str, room: usize) -> Option<String> {
        let mut details = self.details.iter().map(|it| fit::closed(past_places(it)));
        let first = fit::by_clauses(&details.next()?, fit::room_after(title, room))?;
        let mut words = format!("{title} {}", capitalised(&first)).trim().to_owned();
        details.all(|it| fit::append(&mut words, &capitalised(&it), room));
        Some(words)
    }

    /// `lead` and the items: whole, or else by their first words, or else the first few of them.
    pub(crate) fn said(&self, lead: &str, end: char, room: usize) -> Option<String> {
        let count = self.items.len();
        let first = &self.items[..count.min(MOST_ITEMS)];
        let with_lead = |items: String| Some(format!("{lead} {items}").trim().to_owned());
        let whole: Vec<_> = first.iter().map(|item| fit::closed(item)).collect();
        let whole = with_lead(whole.join(" ")).filter(|_| (1..=MOST_ITEMS).contains(&count));
        let briefly = |(kept, longest): (usize, usize)| {
            let mut items: Vec<_> =
                first[..kept].iter().map(|it| brief(it, longest)).collect::<Option<_>>()?;
            items.extend((kept < count).then(|| format!("and {} more", count - kept)));
            with_lead(format!("{}{end}", items.join("; ")))
        };
        let all = ITEM_LENGTHS.map(|longest| (first.len(), longest)).into_iter();
        let some = (1..first.len()).rev().map(|kept| (kept, LONGEST_ITEM));
        let tries = all.filter(|_| count > 0).chain(some).filter_map(briefly);
        let whole = whole.map(|it| match it.strip_suffix('.') {
            Some(bare) => format!("{bare}{end}"),
            None => it,
        });
        whole.into_iter().chain(tries).find(|words| length(words) <= room)
    }
}

/// A list item, or a paragraph that is labelled as one: "A. Keep it", "Option 2: drop it".
pub(crate) fn is_item(paragraph: &Paragraph) -> bool {
    paragraph.kind == Kind::Item || (paragraph.kind == Kind::Prose && label(paragraph).is_some())
}

/// The letter or digit that a paragraph is labelled with.
pub(crate) fn label(paragraph: &Paragraph) -> Option<char> {
    let start = paragraph.sentences.first()?;
    let named = start.strip_prefix("Option ").or_else(|| start.strip_prefix("Approach "));
    let mut chars = named.unwrap_or(start).chars();
    let label = chars.next().filter(char::is_ascii_alphanumeric)?;
    let is_marked = match chars.next() {
        Some(' ') => named.is_some() && chars.next() == Some('('),
        mark => mark.is_some_and(|c| ".:,)".contains(c)) && chars.next().is_none_or(|c| c == ' '),
    };
    is_marked.then_some(label)
}

pub(crate) fn title(paragraph: &Paragraph) -> &str {
    paragraph.sentences.first().map_or("", String::as_str)
}

/// Less the "2: " of a numbered item.
pub(crate) fn unnumbered(item: &str) -> &str {
    let numbered = item.split_once(": ").filter(|(number, _)| number.parse::<u32>().is_ok());
    numbered.map_or(item, |(_, rest)| rest)
}

/// What is said of a file tells more than its name.
fn past_places(mut item: &str) -> &str {
    while let Some((first, rest)) = item.split_once([',', ':'])
        && is_a_place(first)
        && rest.split_whitespace().count() > 1
    {
        item = rest.trim_start();
    }
    item
}

/// An item's label and its first clause, with no closing mark. `None` if that is too long.
fn brief(item: &str, longest: usize) -> Option<String> {
    let item = without_asides(item);
    let is_label = |(label, _): &(&str, &str)| {
        label.len() <= 2
            || ["Option ", "Approach ", "Done", "To do"].iter().any(|it| label.starts_with(it))
    };
    let body = item.split_once(": ").filter(is_label).map_or(&*item, |(_, body)| body);
    let label = &item[..item.len() - body.len()];
    let body = past_places(body);
    // "If it fails" tells nothing without the clause after it.
    let says_enough = |at: &usize| {
        let words = Words::of(&body[..*at]);
        !words.begin_with(&UNFINISHED) && (words.len() < 5 || !words.end_with(&HALF_SAID))
    };
    let end = body.match_indices([',', ';', ':']).map(|(at, _)| at).find(says_enough);
    let clause = format!("{label}{}", &body[..end.unwrap_or(body.len())]);
    let cut =
        fit::by_clauses(&clause, longest).or_else(|| fit::by_clauses(&clause, LONGEST_ITEM))?;
    Some(cut.trim_end_matches(['.', ':', '?', ',']).into())
}
