//! Our entries in a JSON file that is the user's. The rest of its text stays as it is.

use std::collections::BTreeSet;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use vox_settings::file;

pub struct Entry {
    /// The keys that lead to the object or the list that holds it.
    pub(crate) within: Vec<&'static str>,
    pub(crate) slot: Slot,
    pub(crate) value: Value,
}

/// Where an entry goes. A function tells ours, of any release, from someone else's.
pub(crate) enum Slot {
    Key(&'static str, fn(&Value) -> bool),
    /// A group of one hook, to which the user may add hooks and fields of their own.
    Hook(fn(&Value) -> bool),
    /// One object in a list, to which the user may add fields of their own.
    Item(fn(&Value) -> bool),
    /// A key that the file's other contents need too. It is added if absent, and taken out last or not at all.
    Needed(&'static str),
    /// An item that the user may have written too, and then it stays theirs.
    Rule,
    /// The same, for a setting with this key.
    Switch(&'static str),
}

impl Entry {
    fn holder<'a>(&self, root: &'a Value) -> &'a Value {
        self.within.iter().fold(root, |value, key| &value[key])
    }

    fn is_ours(&self, found: &Value) -> bool {
        match self.slot {
            Slot::Key(_, is_ours) | Slot::Item(is_ours) => is_ours(found),
            Slot::Hook(is_ours) => {
                found["hooks"].as_array().is_some_and(|hooks| hooks.iter().any(is_ours))
            }
            Slot::Rule | Slot::Needed(_) | Slot::Switch(_) => *found == self.value,
        }
    }

    fn is_in(&self, root: &Value) -> bool {
        let holder = self.holder(root);
        match self.slot {
            Slot::Key(key, is_ours) => holder.get(key).is_some_and(is_ours),
            Slot::Needed(key) => holder.get(key).is_some(),
            Slot::Switch(key) => holder[key] == self.value,
            _ => holder.as_array().is_some_and(|items| items.iter().any(|item| self.is_ours(item))),
        }
    }

    fn may_be_theirs(&self) -> bool {
        matches!(self.slot, Slot::Rule | Slot::Needed(_) | Slot::Switch(_))
    }

    /// A name for the container that is `depth` keys in.
    fn container(&self, depth: usize) -> String {
        format!("/{}", self.within[..depth].join("/"))
    }

    fn rule(&self) -> String {
        format!("{}/{}", self.container(self.within.len()), self.value)
    }

    fn node(&self, root: &CstObject) -> Option<CstNode> {
        let holder = descend(root, &self.within)?;
        let is_ours = |node: &CstNode| node.to_serde_value().is_some_and(|it| self.is_ours(&it));
        match self.slot {
            Slot::Needed(_) if holder.as_object()?.properties().len() > 1 => None,
            Slot::Key(key, _) | Slot::Needed(key) | Slot::Switch(key) => {
                let member = holder.as_object()?.get(key)?;
                member.value().filter(is_ours).map(|_| member.into())
            }
            _ => holder.as_array()?.elements().into_iter().find(is_ours),
        }
    }

    /// Our hook in the group that `node` found, and whether it has the group to itself.
    fn hook_in(&self, group: &CstNode) -> Option<(CstNode, bool)> {
        let Slot::Hook(is_ours) = self.slot else { return None };
        let hooks = group.as_object()?.array_value("hooks")?.elements();
        let ours =
            hooks.iter().find(|hook| hook.to_serde_value().is_some_and(|it| is_ours(&it)))?;
        Some((ours.clone(), hooks.len() == 1))
    }
}

/// It may have comments. A blank file is null.
pub(crate) fn read(text: &str) -> Result<Value, String> {
    read_strictly(text).or_else(|why| {
        let only_comments = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            ..ParseOptions::default()
        };
        let tree = CstRootNode::parse(text, &only_comments)
            .map_err(|error| format!("is not valid JSON ({error})"))?;
        tree.to_serde_value().filter(Value::is_object).ok_or(why)
    })
}

/// As most hosts do.
pub(super) fn read_strictly(text: &str) -> Result<Value, String> {
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let value: Value = serde_json::from_str(text).map_err(|error| crate::json_problem(&error))?;
    if value.is_object() { Ok(value) } else { Err("does not hold a JSON object".into()) }
}

/// Null if the file cannot be read, which is told when it comes to be changed.
pub(crate) fn peek(path: &Path) -> Value {
    read(&file::read(path).ok().flatten().unwrap_or_default()).unwrap_or_default()
}

/// Adds to a list in settings that are made for one launch. What is in the way is replaced.
pub(crate) fn append(root: &mut Value, [object, list]: [&str; 2], item: Value) {
    let mut items = root[object][list].as_array().cloned().unwrap_or_default();
    items.push(item);
    let mut members = root[object].as_object().cloned().unwrap_or_default();
    members.insert(list.into(), items.into());
    root[object] = members.into();
}

pub(crate) fn has_ours(root: &Value, entries: &[Entry]) -> bool {
    entries.iter().any(|entry| !entry.may_be_theirs() && entry.is_in(root))
}

/// The containers and rules that are there before ours are, and so have to outlast them.
pub(crate) fn theirs(root: &Value, entries: &[Entry]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for entry in entries {
        let mut value = root;
        for depth in 0..=entry.within.len() {
            names.extend((!value.is_null()).then(|| entry.container(depth)));
            value = entry.within.get(depth).map_or(value, |key| &value[key]);
        }
        names.extend((entry.may_be_theirs() && entry.is_in(root)).then(|| entry.rule()));
    }
    names
}

pub(crate) fn with(text: &str, entries: &[Entry]) -> Result<String, String> {
    let tree = tree(if read(text)?.is_null() { "{}\n" } else { text })?;
    let root = tree.object_value_or_set();
    for entry in entries {
        let misshapen = || format!("has a {} of an unknown form", entry.within.join("."));
        let objects = |keys: &[&str]| {
            let object =
                keys.iter().try_fold(root.clone(), |at, key| at.object_value_or_create(key));
            object.ok_or_else(misshapen)
        };
        if let Slot::Needed(key) = entry.slot {
            let holder = objects(&entry.within)?;
            if holder.get(key).is_none() {
                holder.append(key, input(&entry.value));
            }
            continue;
        }
        if let Slot::Key(key, _) | Slot::Switch(key) = entry.slot {
            let holder = objects(&entry.within)?;
            if holder.get(key).is_some() && entry.node(&root).is_none() {
                return Err(format!(
                    "has a {}.{key} that Vox did not write",
                    entry.within.join(".")
                ));
            }
            merge(&holder, key, &entry.value);
            continue;
        }
        let (last, outer) = entry.within.split_last().ok_or_else(misshapen)?;
        let list = objects(outer)?.array_value_or_create(last).ok_or_else(misshapen)?;
        match entry.node(&root) {
            None => drop(list.append(input(&entry.value))),
            // In its place, as Codex knows a trusted hook by its position.
            Some(group) => {
                let (hook, wanted) = match entry.hook_in(&group) {
                    Some((hook, _)) => (hook, &entry.value["hooks"][0]),
                    None => (group, &entry.value),
                };
                if let Some((hook, fields)) = hook.as_object().zip(wanted.as_object()) {
                    fields.iter().for_each(|(key, value)| merge(&hook, key, value));
                }
            }
        }
    }
    Ok(tree.to_string())
}

/// Blank if nothing is left that is `theirs`.
pub(crate) fn without(
    text: &str,
    entries: &[Entry],
    theirs: &BTreeSet<String>,
) -> Result<String, String> {
    read(text)?;
    let tree = tree(text)?;
    let Some(root) = tree.object_value() else { return Ok(text.into()) };
    for entry in entries.iter().filter(|entry| !theirs.contains(&entry.rule())) {
        let Some(node) = entry.node(&root) else { continue };
        match entry.hook_in(&node) {
            Some((hook, false)) => hook.remove(),
            _ => node.remove(),
        }
        for depth in (0..=entry.within.len()).rev() {
            let Some(container) = descend(&root, &entry.within[..depth]) else { break };
            let is_empty = container.children_exclude_trivia_and_tokens().is_empty();
            match container.parent() {
                _ if !is_empty || theirs.contains(&entry.container(depth)) => break,
                Some(member) if depth > 0 => member.remove(),
                _ => return Ok(String::new()),
            }
        }
    }
    Ok(tree.to_string())
}

fn tree(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| format!("is not valid JSON ({error})"))
}

fn descend(root: &CstObject, keys: &[&str]) -> Option<CstNode> {
    keys.iter().try_fold(CstNode::from(root.clone()), |at, key| at.as_object()?.get(key)?.value())
}

/// What the user has added to an entry of ours, such as a server's `env`, stays.
fn merge(holder: &CstObject, key: &str, value: &Value) {
    match (holder.get(key), holder.object_value(key).zip(value.as_object())) {
        (_, Some((old, new))) => new.iter().for_each(|(key, value)| merge(&old, key, value)),
        (Some(old), _) if old.to_serde_value().as_ref() == Some(value) => {}
        (Some(old), _) => old.set_value(input(value)),
        (None, _) => drop(holder.append(key, input(value))),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
