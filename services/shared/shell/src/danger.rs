//! The kinds of danger, each with the phrase that approves it.

use crate::letters::runs;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Danger {
    Root,
    DeleteOutside,
    Downloaded,
    ForcePush,
    Destroy,
    Discard,
    Delete,
    Secrets,
    WriteOutside,
    Hidden,
    Publish,
    Deploy,
    Send,
    Post,
    Remote,
    Settings,
    Rewrite,
    Overwrite,
    Stop,
    Install,
    Force,
    SkipChecks,
    Outside,
    Option,
}

/// Each with its name in the tables, its phrase, and its words when there is no room for details.
const ALL: [(Danger, &str, &str, &str); 24] = [
    (Danger::Root, "root", "root access", "act as root"),
    (Danger::DeleteOutside, "delete-outside", "delete outside files", "delete outside the repo"),
    (Danger::Downloaded, "downloaded", "downloaded code", "run downloaded code"),
    (Danger::ForcePush, "force-push", "force push", "force push"),
    (Danger::Destroy, "destroy", "delete data", "delete data"),
    (Danger::Discard, "discard", "discard changes", "discard changes"),
    (Danger::Delete, "delete", "delete files", "delete files"),
    (Danger::Secrets, "secrets", "read secrets", "read secrets"),
    (Danger::WriteOutside, "write-outside", "change outside files", "write outside the repo"),
    (Danger::Hidden, "hidden", "hidden files", "use hidden files"),
    (Danger::Publish, "publish", "publish changes", "publish"),
    (Danger::Deploy, "deploy", "change servers", "change servers"),
    (Danger::Send, "send", "send data", "send data"),
    (Danger::Post, "post", "post online", "post online"),
    (Danger::Remote, "remote", "remote access", "reach another machine"),
    (Danger::Settings, "settings", "change settings", "change settings"),
    (Danger::Rewrite, "rewrite", "change history", "rewrite history"),
    (Danger::Overwrite, "overwrite", "replace files", "overwrite files"),
    (Danger::Stop, "stop", "stop programs", "stop programs"),
    (Danger::Install, "install", "install packages", "install packages"),
    (Danger::Force, "force", "force changes", "force changes"),
    (Danger::SkipChecks, "skip-checks", "skip checks", "skip checks"),
    (Danger::Outside, "outside", "outside access", "reach outside the repo"),
    (Danger::Option, "option", "unknown option", "use unknown options"),
];

/// Words that show a danger in a command of which nothing else is known.
const SIGNS: [(Danger, &str); 8] = [
    (Danger::Root, "sudo doas su pkexec privileged"),
    (Danger::Delete, "rm rmdir rimraf trash unlink shred clean clobber distclean"),
    (
        Danger::Destroy,
        "delete del remove destroy drop purge prune wipe erase nuke reset truncate flush flushall \
         flushdb uninstall terminate teardown rollback",
    ),
    (Danger::Publish, "publish unpublish release push upload"),
    (Danger::Deploy, "deploy apply prod production"),
    (Danger::Stop, "kill shutdown reboot poweroff"),
    (Danger::Install, "install global"),
    (Danger::Force, "force overwrite"),
];

impl Danger {
    pub(crate) fn named(name: &str) -> Option<Self> {
        ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(crate) fn phrase(self) -> &'static str {
        ALL[self as usize].2
    }

    pub(crate) fn summary(self) -> &'static str {
        ALL[self as usize].3
    }

    /// What the words of `text` suggest, as `drop` does in `db:drop` and `dropTables`.
    pub(crate) fn suggested_by(text: &str) -> impl Iterator<Item = Self> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<String> = words.flat_map(runs).map(str::to_ascii_lowercase).collect();
        let shows = move |signs| words.iter().any(|word| crate::has(signs, word));
        SIGNS.into_iter().filter(move |(_, signs)| shows(signs)).map(|(danger, _)| danger)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_in_the_order_of_the_kinds() {
        assert!(super::ALL.iter().enumerate().all(|(index, row)| row.0 as usize == index));
    }
}
