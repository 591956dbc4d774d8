//! Writes an ONNX model of a single operator, as rten has no other way to call one.
//!
//! Field numbers are those of onnx.proto.

const IR_VERSION: u64 = 10;
/// The first with `Attention`'s `nonpad_kv_seqlen`.
const OPSET: u64 = 24;

pub enum Attribute<'a> {
    Integer(u64),
    Integers(&'a [u64]),
}

/// An empty name leaves out one of the operator's optional inputs.
pub(crate) fn model(operator: &str, inputs: &[&str], attributes: &[(&str, Attribute)]) -> Vec<u8> {
    let mut node: Vec<u8> = inputs.iter().flat_map(|name| bytes(1, name)).collect();
    node.extend([bytes(2, "output"), bytes(4, operator)].concat());
    node.extend(attributes.iter().flat_map(|(name, value)| bytes(5, attribute(name, value))));

    let mut graph = bytes(1, node);
    let given = inputs.iter().filter(|name| !name.is_empty());
    graph.extend(given.flat_map(|name| bytes(11, bytes(1, name))));
    graph.extend(bytes(12, bytes(1, "output")));
    [integer(1, IR_VERSION), bytes(7, graph), bytes(8, integer(2, OPSET))].concat()
}

fn attribute(name: &str, value: &Attribute) -> Vec<u8> {
    let (kind, value) = match value {
        Attribute::Integer(value) => (2, integer(3, *value)),
        Attribute::Integers(values) => (7, values.iter().flat_map(|it| integer(8, *it)).collect()),
    };
    [bytes(1, name), value, integer(20, kind)].concat()
}

fn integer(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: u64, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [&varint(field << 3 | 2), &varint(content.len() as u64), content].concat()
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}
