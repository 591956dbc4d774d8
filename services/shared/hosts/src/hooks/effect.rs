//! All that a tool call would do, or nothing. Each field is passed on, known to be harmless, or a refusal.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, Prefix};

use serde_json::{Map, Value};
use vox_platform::RealPath;
use vox_proto::conversation::{Action, Argument, Effect};

use super::tools::spoken_name;

const MOST_ARGUMENTS: usize = 8;
const LONGEST_VALUE: usize = 1024;

/// A tool by its names in Claude Code and opencode, the fields that hold its subject, and those that go unsaid.
const KNOWN: [(&str, Action, &str, &str); 5] = [
    ("Bash", Action::Run, "command", "description timeout run_in_background"),
    ("bash", Action::Run, "command", "description timeout workdir"),
    (
        "Edit MultiEdit Write NotebookEdit edit write apply_patch",
        Action::Edit,
        "file_path filePath notebook_path",
        "content diff edits old_string new_string replace_all oldString newString replaceAll \
         new_source cell_id cell_type edit_mode",
    ),
    ("Read read", Action::Read, "file_path filePath", "offset limit pages"),
    ("WebFetch webfetch", Action::Fetch, "url", "prompt format timeout"),
];

#[derive(Debug, PartialEq)]
pub struct Call {
    tool: String,
    input: Map<String, Value>,
    /// Where the agent's shell stands.
    folder: PathBuf,
}

impl Call {
    pub(crate) fn new(tool: &str, input: &Value, folder: &Value) -> Option<Self> {
        let (input, folder) = (input.as_object()?.clone(), folder.as_str()?.into());
        Some(Self { tool: tool.into(), input, folder })
    }

    /// `root` is the top of the repo.
    pub fn effect(&self, root: &Path) -> Option<Effect> {
        let Some((_, action, subjects, unsaid)) =
            KNOWN.iter().find(|known| has(known.0, &self.tool))
        else {
            return self.of_any_tool(root);
        };
        let mut told =
            self.input.iter().filter(|(name, value)| !has(unsaid, name) && !is_unset(value));
        let (Some((name, subject)), None) = (told.next(), told.next()) else { return None };
        let subject = subject.as_str().filter(|_| has(subjects, name))?;
        let subject = match action {
            // What it does is in its reading. Only a short one is ever spelled out.
            Action::Run if subject.len() > LONGEST_VALUE => String::new(),
            _ if subject.len() > LONGEST_VALUE => return None,
            Action::Edit if !may_write(subject.as_ref(), root) => return None,
            Action::Edit | Action::Read => place(subject.as_ref(), root)?,
            _ => subject.into(),
        };
        Some(Effect { action: (*action).into(), subject, arguments: Vec::new() })
    }

    /// Where a command would run.
    pub fn folder(&self) -> PathBuf {
        self.folder.join(self.input.get("workdir").and_then(Value::as_str).unwrap_or_default())
    }

    /// Any value may be a file that it writes. A server may start from either folder.
    fn of_any_tool(&self, root: &Path) -> Option<Effect> {
        let argument = |(name, value): (&String, &Value)| {
            let is_plain = name.len() <= LONGEST_VALUE && !name.to_lowercase().contains("sandbox");
            let value = text(value).filter(|_| is_plain)?;
            let is_inside =
                [root, &self.folder].iter().all(|from| stays_inside(&value, from, root));
            is_inside.then(|| Argument { name: name.clone(), value })
        };
        (self.input.len() <= MOST_ARGUMENTS).then_some(())?;
        Some(Effect {
            action: Action::Unspecified.into(),
            subject: spoken_name(&self.tool),
            arguments: self.input.iter().map(argument).collect::<Option<_>>()?,
        })
    }
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn is_unset(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(false))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => (text.len() <= LONGEST_VALUE).then(|| text.clone()),
        Value::Number(_) | Value::Bool(_) | Value::Null => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// The one rule for every tool. Outside the repo or under a hidden name, a file may be run unasked.
pub(super) fn may_write(path: &Path, root: &Path) -> bool {
    place(path, root).is_some_and(|place| {
        // Three dots are Go's word for every folder below.
        let is_plain = |step: &str| step == "..." || !step.starts_with(['.', '~']);
        !place.starts_with('/') && place.split('/').all(is_plain)
    })
}

/// Whether every word of `text` could be written to, if it were a path from `folder`.
fn stays_inside(text: &str, folder: &Path, root: &Path) -> bool {
    let is_page = |word: &&str| word.starts_with("https://") || word.starts_with("http://");
    // A drive or a variable leads anywhere, and the pieces below would hide that.
    let is_drive = |word: &str| matches!(word.as_bytes(), [_, b':', ..]);
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != ':');
    if cfg!(windows) && (text.contains(['%', '$', '\\']) || words.any(is_drive)) {
        return false;
    }
    // A name may have spaces in it, so what stands in quotes is tried whole too.
    let names = shlex::split(text).unwrap_or_default();
    let alone = Some(text).filter(|text| !text.contains(" http") && !text.starts_with('-'));
    let whole = names.iter().map(String::as_str).chain(text.split_whitespace()).chain(alone);
    let pieces = whole.filter(|it| !is_page(it)).flat_map(|it| it.split(['=', ',', ':', '@']));
    pieces.map(|piece| piece.trim_matches(['\'', '"'])).all(|piece| {
        // A flag's value may be joined to it, as in `-o/etc/hosts`.
        let joined = piece.find(['/', '.', '~']).filter(|_| piece.starts_with('-'));
        may_write(&folder.join(&piece[joined.unwrap_or(0)..]), root)
    })
}

/// Where `path` really leads, from `root` if it is inside. On any system it has `/` between
/// its steps, and one in front if it is outside.
pub(super) fn place(path: &Path, root: &Path) -> Option<String> {
    let real = real(Some(path).filter(|path| path.is_absolute())?)?;
    let place = real.strip_prefix(root.real_path().ok()?).unwrap_or(&real);
    let lead = if cfg!(windows) && place.is_absolute() { "/" } else { "" };
    Some(format!("{lead}{}", place.to_str()?.replace(MAIN_SEPARATOR, "/")))
}

/// Its last steps need not exist yet. A link that leads nowhere gives `None`.
pub(super) fn real(path: &Path) -> Option<PathBuf> {
    // Even a look at a share would send the user's login to whichever machine it names.
    if let Some(Component::Prefix(start)) = path.components().next()
        && !matches!(start.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
    {
        return None;
    }
    let existing = path.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    let mut real = existing.real_path().ok()?;
    for step in path.strip_prefix(existing).ok()? {
        real.push(Some(step).filter(|step| *step != "..")?);
    }
    Some(real)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn told(root: &Path, folder: &str, tool: &str, input: &Value) -> Option<String> {
        let call = Call::new(tool, input, &json!(root.join(folder)))?;
        let effect = call.effect(root)?;
        let arguments = effect.arguments.iter().map(|it| format!(" {}={}", it.name, it.value));
        Some([effect.subject.clone()].into_iter().chain(arguments).collect())
    }

    #[test]
    fn nothing_that_decides_what_runs_is_left_out() {
        let root = tempfile::tempdir().unwrap();
        for (folder, tool, input, expected) in [
            ("", "Bash", json!({ "command": "ls", "description": "x", "timeout": 5 }), Some("ls")),
            (
                "",
                "Bash",
                json!({ "command": "ls", "dangerouslyDisableSandbox": false }),
                Some("ls"),
            ),
            ("", "mcp__db__drop", json!({ "keep": false }), Some("db drop keep=false")),
            ("", "Bash", json!({ "command": "ls", "dangerouslyDisableSandbox": true }), None),
            ("", "Bash", json!({ "command": "ls", "env": "PATH=." }), None),
            ("", "Bash", json!({ "command": "ls", "workdir": "/" }), None),
            ("", "Bash", json!({ "script": "ls" }), None),
            ("", "Monitor", json!({ "command": "ls", "noSandbox": true }), None),
            ("", "mcp__db__drop", json!({ "tables": ["a"] }), None),
            ("", "Write", json!({ "file_path": "~/a" }), None),
        ] {
            assert_eq!(told(root.path(), folder, tool, &input).as_deref(), expected, "{input}");
        }
    }

    #[test]
    fn a_file_is_named_by_where_it_really_is() {
        let scratch = tempfile::tempdir().unwrap();
        let (outside, root) = (scratch.path().real_path().unwrap(), scratch.path().join("shop"));
        fs_err::create_dir(&root).unwrap();
        vox_platform::fs::symlink(&outside, root.join("docs")).unwrap();
        vox_platform::fs::symlink(outside.join("gone"), root.join("broken")).unwrap();
        let named = |path: &str| told(&root, "", "Read", &json!({ "file_path": root.join(path) }));
        assert_eq!(named("new/a.rs").as_deref(), Some("new/a.rs"));
        assert_eq!(named("docs/a").as_deref(), outside.join("a").to_str());
        assert_eq!(named("../a").as_deref(), outside.join("a").to_str());
        assert_eq!([named("broken"), named("new/../../a")], [None, None]);
    }

    #[test]
    fn one_rule_says_where_any_tool_may_write() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("shop");
        fs_err::create_dir_all(root.join(".git")).unwrap();
        vox_platform::fs::symlink(scratch.path(), root.join("my docs")).unwrap();
        vox_platform::fs::symlink(scratch.path(), root.join("out")).unwrap();
        for (path, is_allowed) in [
            ("src/a.ipynb", true),
            ("./new file.txt", true),
            ("/srv/other.ipynb", false),
            ("../a", false),
            ("out/a", false),
            ("my docs/a", false),
            ("~/a", false),
            (".bashrc", false),
            ("src/../.git/hooks/pre-commit", false),
        ] {
            let full = root.join(path);
            for (tool, input) in [
                ("Write", json!({ "file_path": full, "content": "x" })),
                ("NotebookEdit", json!({ "notebook_path": full, "new_source": "x" })),
                ("mcp__files__write_file", json!({ "path": path, "content": "x" })),
                ("mcp__files__move", json!({ "from": "a", "to": full })),
                ("mcp__files__save", json!({ "uri": format!("file://{}", full.display()) })),
            ] {
                assert_eq!(told(&root, "", tool, &input).is_some(), is_allowed, "{tool} {input}");
            }
        }
    }
}
