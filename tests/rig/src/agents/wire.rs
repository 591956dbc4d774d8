//! A reply as the events that each vendor streams. `number` makes its ids differ from the last one's.

use serde_json::{Value, json};

use super::Reply;

pub(super) fn anthropic(reply: &Reply, number: usize) -> Vec<Value> {
    let (block, deltas, stop_reason) = match reply {
        Reply::Tool(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
            vec![json!({ "type": "input_json_delta", "partial_json": input.to_string() })],
            "tool_use",
        ),
        other => (
            json!({ "type": "text", "text": "" }),
            pieces(other)
                .iter()
                .map(|text| json!({ "type": "text_delta", "text": text }))
                .collect(),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 10, "output_tokens": 10 });
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": "scripted",
        "content": [], "usage": usage,
    });
    let opening = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
    ];
    let delta = |delta| json!({ "type": "content_block_delta", "index": 0, "delta": delta });
    let closing = [
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    opening.into_iter().chain(deltas.into_iter().map(delta)).chain(closing).collect()
}

pub(super) fn openai(reply: &Reply, number: usize) -> Vec<Value> {
    let item = match reply {
        Reply::Tool(name, input) => {
            // An MCP server's tools are a namespace.
            let (namespace, name) =
                name.rsplit_once("__").map_or((None, &**name), |(a, b)| (Some(a), b));
            json!({
                "type": "function_call", "call_id": format!("call_{number}"), "namespace": namespace,
                "name": name, "arguments": input.to_string(),
            })
        }
        other => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{number}"),
            "content": [{ "type": "output_text", "text": pieces(other).concat() }],
        }),
    };
    let response = json!({ "id": format!("resp_{number}") });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

pub(super) fn google(reply: &Reply, _: usize) -> Vec<Value> {
    let part = match reply {
        Reply::Tool(name, input) => json!({ "functionCall": { "name": name, "args": input } }),
        other => json!({ "text": pieces(other).concat() }),
    };
    let content = json!({ "role": "model", "parts": [part] });
    vec![json!({ "candidates": [{ "content": content, "finishReason": "STOP" }] })]
}

/// The body that comes with an HTTP status.
pub(super) fn error(status: u16, is_google: bool) -> Value {
    let name = match status {
        401 => "UNAUTHENTICATED",
        429 => "RESOURCE_EXHAUSTED",
        _ => "INVALID_ARGUMENT",
    };
    match is_google {
        true => json!({ "error": { "code": status, "message": "Scripted.", "status": name } }),
        false => {
            json!({ "type": "error", "error": { "type": "api_error", "message": "Scripted." } })
        }
    }
}

fn pieces(reply: &Reply) -> Vec<&str> {
    match reply {
        Reply::Text(text) | Reply::Unfinished(text) => vec![text],
        Reply::Pieces(pieces) => pieces.iter().map(String::as_str).collect(),
        Reply::Held(first, rest) => vec![first, rest],
        Reply::Tool(..) | Reply::Status(_) | Reply::Hang => Vec::new(),
    }
}
