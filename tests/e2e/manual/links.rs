//! Links within the checkout. Addresses on the web are not tried.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::operating::in_checkout;

#[derive(Default)]
struct Page {
    links: Vec<String>,
    /// As GitHub makes them of headings.
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (mut page, mut words) = (Self::default(), String::new());
        for event in Parser::new_ext(&fs_err::read_to_string(path).unwrap(), Options::ENABLE_TABLES)
        {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&words),
                _ => {}
            }
        }
        page.links.retain(|link| !link.contains("://"));
        page
    }

    fn add_anchor(&mut self, heading: &str) {
        let plain = heading.to_lowercase().replace(' ', "-");
        let plain = plain.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "");
        let numbered = (1..).map(|number| format!("{plain}-{number}"));
        let free =
            [plain.clone()].into_iter().chain(numbered).find(|it| !self.anchors.contains(it));
        self.anchors.extend(free);
    }
}

/// The file that `link` on `page` names, if it is there with that anchor.
fn target(page: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.into() } else { page.parent()?.join(file) };
    let path = path.canonicalize().ok()?;
    (anchor.is_empty() || Page::read(&path).anchors.iter().any(|it| it == anchor)).then_some(path)
}

fn pages_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { pages_under(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut pages = pages_under(&in_checkout("docs"));
    pages.extend(["README.md", "CHANGELOG.md"].map(in_checkout));
    let mut broken = Vec::new();
    for page in pages {
        let links = Page::read(&page).links.into_iter();
        let lost = links.filter(|link| target(&page, link).is_none());
        broken.extend(lost.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "these lead nowhere: {broken:#?}");
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = in_checkout("README.md");
    let links = Page::read(&readme).links;
    let linked = Vec::from_iter(links.iter().filter_map(|link| target(&readme, link)));
    let mut pages = pages_under(&in_checkout("docs"));
    pages.retain(|page| !linked.contains(&page.canonicalize().unwrap()));
    assert!(pages.is_empty(), "README.md has no link to {pages:#?}");
}
