//! An ElevenLabs workspace: its tools and agents, and the signed URLs that lead to them.

use std::collections::{BTreeMap, HashMap};

use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::vendors::Vendors;
use crate::vendors::elevenlabs::{error, invalid, key, voices};
use crate::vendors::state::{Answer, Refusal, Shared, header, text};

/// What every signed URL's signature begins with. Its shape does not give it away.
pub const SIGNATURE: &str = "bilberrysigned";
/// Less than any client asks for, so that every client has to turn the pages.
const PAGE: usize = 4;

type Parameters = Query<HashMap<String, String>>;

#[derive(Default)]
pub(super) struct Workspace {
    tools: BTreeMap<String, Value>,
    agents: BTreeMap<String, Value>,
    made: usize,
    /// After making this many objects in all, it does not say that it has made the last.
    loses: Option<(usize, Loss)>,
    /// The agent that each unused signature opens.
    signatures: HashMap<String, String>,
    signed: usize,
    /// Where signed URLs lead, if not here.
    elsewhere: Option<String>,
}

#[derive(Clone, Copy)]
enum Loss {
    Error,
    Silence,
}

impl Workspace {
    pub(super) fn redeem(&mut self, query: &HashMap<String, String>) -> Option<Value> {
        let id = query.get("agent_id")?;
        let agent = self.agents.get(id)?;
        let signed_for =
            query.get("conversation_signature").and_then(|it| self.signatures.remove(it));
        let is_public = agent["platform_settings"]["auth"]["enable_auth"] != true;
        (is_public || signed_for.as_ref() == Some(id)).then(|| agent.clone())
    }

    fn remove_tool(&mut self, id: &str) -> Option<Value> {
        for agent in self.agents.values_mut() {
            if let Some(Value::Array(ids)) = agent.pointer_mut(TOOL_IDS) {
                ids.retain(|it| it != id);
            }
        }
        self.tools.remove(id)
    }
}

const TOOL_IDS: &str = "/conversation_config/agent/prompt/tool_ids";

fn tool_ids(agent: &Value) -> impl Iterator<Item = &str> {
    agent.pointer(TOOL_IDS).and_then(Value::as_array).into_iter().flatten().map(text)
}

impl Vendors {
    pub fn agents(&self) -> Vec<Value> {
        self.state.lock().calls.workspace.agents.values().cloned().collect()
    }

    pub fn tools(&self) -> Vec<Value> {
        self.state.lock().calls.workspace.tools.values().cloned().collect()
    }

    /// As the account's owner might, on the vendor's site.
    pub fn delete_object(&self, id: &str) {
        let workspace = &mut self.state.lock().calls.workspace;
        let removed = workspace.agents.remove(id).or_else(|| workspace.remove_tool(id));
        assert!(removed.is_some(), "there is no {id}");
    }

    /// Adds a tool and an agent that are somebody else's.
    pub fn add_strangers(&self) {
        let workspace = &mut self.state.lock().calls.workspace;
        let config = json!({ "type": "client", "name": "search_code", "description": "Theirs." });
        workspace.tools.insert("theirs".into(), json!({ "id": "theirs", "tool_config": config }));
        workspace.agents.insert("theirs".into(), json!({ "agent_id": "theirs", "name": "Vox" }));
    }

    /// The `nth` object from now is made, but its request is answered with a 500.
    pub fn fail_making(&self, nth: usize) {
        let workspace = &mut self.state.lock().calls.workspace;
        workspace.loses = Some((workspace.made + nth, Loss::Error));
    }

    /// The `nth` object from now is made, but its request is never answered.
    pub fn stall_making(&self, nth: usize) {
        let workspace = &mut self.state.lock().calls.workspace;
        workspace.loses = Some((workspace.made + nth, Loss::Silence));
    }

    /// Makes signed URLs lead to another fake.
    pub fn sign_for(&self, other: &Self) {
        self.state.lock().calls.workspace.elsewhere = Some(other.address.to_string());
    }
}

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/v1/convai/tools", post(make_tool).get(list_tools))
        .route("/v1/convai/tools/{id}", delete(delete_tool))
        .route("/v1/convai/agents", get(list_agents))
        .route("/v1/convai/agents/create", post(make_agent))
        .route("/v1/convai/agents/{id}", get(get_agent).delete(delete_agent))
        .route("/v1/convai/conversation/get-signed-url", get(sign))
}

fn missing() -> Refusal {
    error(404, "document_not_found", "There is no such document.")
}

/// Keeps `object`, under a new id in its field `id_field`.
async fn make(desk: &Shared, id_field: &str, mut object: Value) -> Answer {
    let loss = {
        let workspace = &mut desk.lock().calls.workspace;
        workspace.made += 1;
        let (kind, shelf) = match id_field {
            "id" => ("tool", &mut workspace.tools),
            _ => ("agent", &mut workspace.agents),
        };
        let id = format!("{kind}_{:04}", workspace.made);
        object[id_field] = id.as_str().into();
        shelf.insert(id, object.clone());
        workspace.loses.filter(|(at, _)| *at == workspace.made)
    };
    match loss {
        Some((_, Loss::Error)) => Err(error(500, "internal_error", "Something broke.")),
        Some((_, Loss::Silence)) => std::future::pending().await,
        None => Ok(Json(object).into_response()),
    }
}

async fn make_tool(State(desk): State<Shared>, head: HeaderMap, Json(body): Json<Value>) -> Answer {
    key(&head)?;
    let config = &body["tool_config"];
    let mut properties = config["parameters"]["properties"].as_object().into_iter().flatten();
    let timeout = config["response_timeout_secs"].as_i64();
    check([
        ("type", config["type"] == "client"),
        ("name", !text(&config["name"]).is_empty()),
        ("description", !text(&config["description"]).is_empty()),
        ("response_timeout_secs", timeout.is_none_or(|it| it == -1 || (1..=120).contains(&it))),
        ("parameters", config["parameters"]["additionalProperties"].is_null()),
        ("properties", properties.all(|(_, property)| is_literal(property))),
    ])?;
    make(&desk, "id", body).await
}

/// A value that the model fills in must be described, and JSON Schema's bounds are not known.
fn is_literal(property: &Value) -> bool {
    let mut fields = property.as_object().into_iter().flatten();
    ["string", "integer", "number", "boolean"].contains(&text(&property["type"]))
        && !text(&property["description"]).is_empty()
        && fields.all(|(name, _)| ["type", "description", "enum"].contains(&name.as_str()))
}

async fn make_agent(
    State(desk): State<Shared>,
    head: HeaderMap,
    Json(body): Json<Value>,
) -> Answer {
    key(&head)?;
    let config = &body["conversation_config"];
    let is_english = config["agent"]["language"].as_str().is_none_or(|it| it == "en");
    let model = config["tts"]["model_id"].as_str().unwrap_or("eleven_flash_v2");
    let is_format = |it: &Value| it.as_str().is_none_or(|it| super::elevenlabs::rate(it).is_some());
    check([
        ("tool_ids", tool_ids(&body).all(|id| desk.lock().calls.workspace.tools.contains_key(id))),
        ("model_id", model != "eleven_v3"),
        ("agent_output_audio_format", is_format(&config["tts"]["agent_output_audio_format"])),
        ("user_input_audio_format", is_format(&config["asr"]["user_input_audio_format"])),
    ])?;
    if model.ends_with(if is_english { "_v2_5" } else { "_v2" }) {
        return Err(error(400, "invalid_model", "That model is not for that language."));
    }
    if !voices().iter().any(|voice| voice["voice_id"] == config["tts"]["voice_id"]) {
        return Err(error(400, "voice_not_found", "A voice with that id was not found."));
    }
    make(&desk, "agent_id", body).await
}

fn check<const N: usize>(checks: [(&str, bool); N]) -> Result<(), Refusal> {
    checks.iter().find(|(_, is_valid)| !is_valid).map_or(Ok(()), |(field, _)| Err(invalid(field)))
}

fn page(field: &str, all: Vec<Value>, query: &HashMap<String, String>) -> Answer {
    let number = |name| query.get(name).map_or(Some(0), |it| it.parse::<usize>().ok());
    number("page_size").filter(|size| *size <= 100).ok_or_else(|| invalid("page_size"))?;
    let start = number("cursor").ok_or_else(|| invalid("cursor"))?;
    let next = (start + PAGE < all.len()).then(|| (start + PAGE).to_string());
    let items: Vec<&Value> = all.iter().skip(start).take(PAGE).collect();
    Ok(Json(json!({ field: items, "has_more": next.is_some(), "next_cursor": next }))
        .into_response())
}

async fn list_tools(
    State(desk): State<Shared>,
    Query(query): Parameters,
    head: HeaderMap,
) -> Answer {
    key(&head)?;
    page("tools", desk.lock().calls.workspace.tools.values().cloned().collect(), &query)
}

async fn list_agents(
    State(desk): State<Shared>,
    Query(query): Parameters,
    head: HeaderMap,
) -> Answer {
    key(&head)?;
    let agents = &desk.lock().calls.workspace.agents;
    let sought = query.get("search").map_or("", String::as_str);
    let found = agents.values().filter(|agent| text(&agent["name"]).contains(sought));
    let summary = |agent: &Value| json!({ "agent_id": agent["agent_id"], "name": agent["name"] });
    page("agents", found.map(summary).collect(), &query)
}

async fn get_agent(State(desk): State<Shared>, Path(id): Path<String>, head: HeaderMap) -> Answer {
    key(&head)?;
    Ok(Json(desk.lock().calls.workspace.agents.get(&id).ok_or_else(missing)?).into_response())
}

async fn delete_agent(
    State(desk): State<Shared>,
    Path(id): Path<String>,
    head: HeaderMap,
) -> Answer {
    key(&head)?;
    desk.lock().calls.workspace.agents.remove(&id).ok_or_else(missing)?;
    Ok(axum::http::StatusCode::NO_CONTENT.into_response())
}

async fn delete_tool(
    State(desk): State<Shared>,
    Path(id): Path<String>,
    Query(query): Parameters,
    head: HeaderMap,
) -> Answer {
    key(&head)?;
    let workspace = &mut desk.lock().calls.workspace;
    let is_used = workspace.agents.values().any(|agent| tool_ids(agent).any(|it| it == id));
    if is_used && query.get("force").is_none_or(|force| force != "true") {
        return Err(error(409, "tool_in_use", "An agent uses this tool."));
    }
    workspace.remove_tool(&id).ok_or_else(missing)?;
    Ok(Json(json!({})).into_response())
}

async fn sign(State(desk): State<Shared>, Query(query): Parameters, head: HeaderMap) -> Answer {
    key(&head)?;
    let workspace = &mut desk.lock().calls.workspace;
    let id = query.get("agent_id").filter(|id| workspace.agents.contains_key(*id));
    let id = id.ok_or_else(missing)?;
    workspace.signed += 1;
    let signature = format!("{SIGNATURE}{}", workspace.signed);
    workspace.signatures.insert(signature.clone(), id.clone());
    let host = workspace.elsewhere.as_deref().unwrap_or(header(&head, "host"));
    let query = format!("agent_id={id}&conversation_signature={signature}");
    Ok(Json(json!({ "signed_url": format!("ws://{host}/v1/convai/conversation?{query}") }))
        .into_response())
}
