//! What a path is called aloud.

use std::path::Path;

use crate::danger::Danger;
use crate::reader::Reader;
use crate::{has, say};

impl Reader<'_> {
    pub(crate) fn path_name(&self, path: &Path, dangers: &[Danger]) -> String {
        let inner = path.strip_prefix(&self.root).ok();
        let text = inner.unwrap_or(path).to_string_lossy();
        let steps: Vec<&str> = text.split('/').filter(|step| !step.is_empty()).collect();
        let mut name = self.last_step(&steps, inner.is_some());
        // A hidden folder, or the top one of a path outside, says more than the folders between.
        let above = steps.split_last().map_or(&[][..], |(_, above)| above);
        let top = above.iter().find(|step| step.starts_with('.') && !dangers.is_empty());
        let top = top.or(above.first().filter(|top| inner.is_none() && !has("home Users", top)));
        if let Some(top) = top.filter(|_| !name.starts_with("everything") || above.len() > 1) {
            let kind = if dangers.contains(&Danger::Hidden) { "the hidden folder " } else { "" };
            name = format!("{name} under {kind}{}", self.last_step(&[top], true));
        }
        let kind = match dangers {
            _ if dangers.contains(&Danger::Secrets) => "the secrets in ",
            [Danger::Hidden, ..] if !name.contains("hidden folder") => "the hidden path ",
            _ => "",
        };
        let needs_place = inner.is_none() && !steps.is_empty();
        format!("{kind}{name}{}", if needs_place { " outside the repo" } else { "" })
    }

    pub(crate) fn last_step(&self, steps: &[&str], is_inside: bool) -> String {
        match steps {
            [] if is_inside => "the whole repo".into(),
            [] => "the whole disk".into(),
            ["~"] => "your home folder".into(),
            [above @ .., "*" | "**"] => {
                let above =
                    &above[..above.iter().rposition(|it| !has("* **", it)).map_or(0, |at| at + 1)];
                format!("everything in {}", self.last_step(above, is_inside))
            }
            [.., last] => match last.strip_prefix("*.") {
                Some(extensions) => {
                    let each = extensions.trim_matches(['{', '}']).split(',');
                    let each: Vec<String> =
                        each.map(|it| format!("dot {}", self.name(it))).collect();
                    format!("the {} files", say::list(&each))
                }
                None => self.name(last),
            },
        }
    }

    /// " in web", if the shell stands in a folder below the top of the repo.
    pub(crate) fn here(&self) -> String {
        let inner = self.folders.first().and_then(|folder| folder.strip_prefix(&self.root).ok());
        let name = inner.and_then(|inner| inner.file_name()?.to_str());
        name.map(|name| format!(" in {}", self.name(name))).unwrap_or_default()
    }
}
