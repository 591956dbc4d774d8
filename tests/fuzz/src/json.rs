//! Changes that leave JSON valid, so that they reach the code behind the parser.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::text::{Edit, edit};

#[derive(Clone, Debug)]
enum Change {
    /// For a string. A number becomes one at the edge of some type.
    Spoil(Edit, Index),
    Replace(Index),
    /// With a part of any sample.
    Graft(Index, Index),
    RemoveChild(Index),
    RepeatItems(usize),
    Nest(usize),
}

fn change() -> impl Strategy<Value = Change> {
    let at = any::<Index>;
    prop_oneof![
        6 => (edit(), at()).prop_map(|(edit, number)| Change::Spoil(edit, number)),
        2 => at().prop_map(Change::Replace),
        2 => (at(), at()).prop_map(|(sample, part)| Change::Graft(sample, part)),
        1 => at().prop_map(Change::RemoveChild),
        1 => (2..40usize).prop_map(Change::RepeatItems),
        1 => (1..30usize).prop_map(Change::Nest),
    ]
}

impl Change {
    fn apply(&self, value: &mut Value, samples: &[Value]) {
        let one_of = |values: Value, at: &Index| {
            values[at.index(values.as_array().map_or(1, Vec::len))].clone()
        };
        match (self, &mut *value) {
            (Self::Spoil(edit, _), Value::String(text)) => edit.apply(text),
            (Self::Spoil(_, at), Value::Number(_)) => {
                *value = one_of(
                    json!([
                        0,
                        1,
                        2,
                        -1,
                        0.5,
                        999,
                        1000,
                        u32::MAX,
                        u64::MAX,
                        i64::MIN,
                        1e22,
                        1e308,
                        -1e308
                    ]),
                    at,
                );
            }
            (Self::Replace(at), _) => {
                *value = one_of(json!([null, true, false, 0, "", [], {}]), at)
            }
            (Self::Graft(sample, at), _) => {
                *value = part(&mut sample.get(samples).clone(), at).take()
            }
            (Self::RemoveChild(at), Value::Array(items)) if !items.is_empty() => {
                items.remove(at.index(items.len()));
            }
            (Self::RemoveChild(at), Value::Object(fields)) if !fields.is_empty() => {
                let unwanted = fields.keys().nth(at.index(fields.len())).cloned();
                fields.remove(&unwanted.unwrap_or_default());
            }
            (Self::RepeatItems(times), Value::Array(items)) => {
                *items = items.iter().cycle().take(items.len().min(8) * times).cloned().collect();
            }
            (Self::Nest(depth), _) => (0..*depth).for_each(|_| *value = vec![value.take()].into()),
            _ => {}
        }
    }
}

/// Any value within `whole`, itself included.
fn part<'a>(whole: &'a mut Value, at: &Index) -> &'a mut Value {
    fn list(value: &Value, pointer: String, all: &mut Vec<String>) {
        for (key, child) in value.as_object().into_iter().flatten() {
            list(child, format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), all);
        }
        for (index, child) in value.as_array().into_iter().flatten().enumerate() {
            list(child, format!("{pointer}/{index}"), all);
        }
        all.push(pointer);
    }
    let mut pointers = Vec::new();
    list(whole, String::new(), &mut pointers);
    whole.pointer_mut(at.get::<String>(&pointers)).expect("a part that was listed")
}

/// One of `samples`, after a few changes.
pub fn json(samples: Vec<Value>) -> impl Strategy<Value = Value> {
    let changes = prop::collection::vec((any::<Index>(), change()), 0..4);
    (select(samples.clone()), changes).prop_map(move |(mut value, changes)| {
        changes.iter().for_each(|(at, change)| change.apply(part(&mut value, at), &samples));
        value
    })
}

/// A stream of `samples` in any order, many of them changed.
pub fn events(samples: Vec<Value>) -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(prop_oneof![select(samples.clone()), json(samples)], 1..24)
}
