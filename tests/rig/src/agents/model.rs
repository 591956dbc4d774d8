//! A model on loopback that answers from a script, in Anthropic's form, OpenAI's or Google's.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use serde_json::Value;

use super::wire;
use crate::loopback::{Loopback, read_request, wait_for_hang_up};

/// What the model does with one request.
#[derive(Clone, Debug)]
pub enum Reply {
    Text(String),
    /// One text, with a delta for each piece.
    Pieces(Vec<String>),
    /// Streams the first part, and the rest after [`Model::release`].
    Held(String, String),
    /// Streams this, and then nothing until the agent hangs up.
    Unfinished(String),
    /// Calls a tool, by the name that the agent gives it.
    Tool(String, Value),
    /// Fails with this HTTP status, for this request and for every retry of it.
    Status(u16),
    /// Says nothing until the agent hangs up.
    Hang,
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// Asks for one of a call's tools, in the call agent's convention.
    pub fn request(tool: &str, arguments: Value) -> Self {
        Self::Text(format!("<vox>{tool} {arguments}</vox>"))
    }

    pub fn tool(name: &str, input: Value) -> Self {
        Self::Tool(name.into(), input)
    }
}

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    requests: Vec<Value>,
    latest_reply: Option<Reply>,
    latest_request_time: Option<Instant>,
    is_paused: bool,
    /// The [`Reply::Held`] replies to this many requests may go on.
    released: usize,
}

pub struct Model {
    server: Loopback,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self { server: Loopback::start(move |client| serve(client, &shared)), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The next replies, in place of any that are left. Past their end it answers 400.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        locked(&self.state).script = replies.into_iter().collect();
    }

    /// While it is paused it takes requests and holds back its replies, so a turn stays under way.
    pub fn pause(&self, is_paused: bool) {
        locked(&self.state).is_paused = is_paused;
    }

    /// Lets each [`Reply::Held`] that has begun go on.
    pub fn release(&self) {
        let mut state = locked(&self.state);
        state.released = state.requests.len();
    }

    /// The body of each request so far, less those that agents make on the side, as for a title.
    pub fn requests(&self) -> Vec<Value> {
        locked(&self.state).requests.clone()
    }

    pub fn latest_request_time(&self) -> Option<Instant> {
        locked(&self.state).latest_request_time
    }

    /// The text of the last user message in the latest request, in Anthropic's form.
    pub fn latest_prompt(&self) -> String {
        prompt_of(&self.requests().pop().unwrap_or_default())
    }

    /// Whether the latest request holds `words`.
    pub fn was_told(&self, words: &str) -> bool {
        self.requests().last().is_some_and(|request| request.to_string().contains(words))
    }
}

fn locked(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().expect("the model")
}

fn prompt_of(request: &Value) -> String {
    let mut messages = request["messages"].as_array().into_iter().flatten();
    let content = messages.rfind(|it| it["role"] == "user").map(|it| &it["content"]);
    match content {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(blocks)) => blocks.iter().filter_map(|it| it["text"].as_str()).collect(),
        _ => String::new(),
    }
}

/// A call asks early at any pause, such as a comma's, and asks again if the user goes on.
fn is_asked_again(earlier: &Value, request: &Value) -> bool {
    let (earlier, prompt) = (prompt_of(earlier), prompt_of(request));
    prompt.contains("thrown away unheard") && earlier.lines().last() == prompt.lines().last()
}

fn serve(mut client: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let (path, body) = read_request(client)?;
    let is_google = path.ends_with(":streamGenerateContent");
    let events = match path.as_str() {
        "/v1/messages" => wire::anthropic,
        "/v1/responses" => wire::openai,
        _ if is_google => wire::google,
        _ => return refuse(client, 404, false),
    };
    let (reply, number) = next_reply(state, serde_json::from_slice(&body)?);
    crate::wait::until("the model to go on", || number == 0 || !locked(state).is_paused);
    match reply {
        Reply::Status(status) => refuse(client, status, is_google),
        Reply::Hang => wait_for_hang_up(client),
        reply => {
            write!(
                client,
                "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n"
            )?;
            for event in events(&reply, number) {
                let name = event["type"].as_str().unwrap_or_default();
                if !is_google {
                    writeln!(client, "event: {name}")?;
                }
                write!(client, "data: {event}\n\n")?;
                match &reply {
                    Reply::Unfinished(_) if name == "content_block_delta" => {
                        return wait_for_hang_up(client);
                    }
                    Reply::Held(..) if name == "content_block_delta" => {
                        crate::wait::until("a release", || locked(state).released >= number);
                    }
                    _ => {}
                }
            }
            Ok(())
        }
    }
}

fn next_reply(state: &Mutex<State>, request: Value) -> (Reply, usize) {
    // A call's agent may have no tools but those of the convention.
    let has_tools =
        !request["tools"][0].is_null() || request["system"].to_string().contains("<vox>");
    let is_aside = !has_tools || request["text"]["format"].is_object();
    // Qwen Code asks these with tools, after a turn.
    let last = request["messages"].as_array().and_then(|all| all.last()).map(Value::to_string);
    let errands = ["Reply with ONLY the suggestion", "## Existing memory files"];
    if last.is_some_and(|last| errands.iter().any(|words| last.contains(words))) {
        return (Reply::text("Nothing."), 0);
    }
    if is_aside {
        return (Reply::text("A title"), 0);
    }
    let mut state = locked(state);
    // The same words get the same reply, as they would from a real model.
    if state.requests.pop_if(|earlier| is_asked_again(earlier, &request)).is_some()
        && let Some(reply) = state.latest_reply.take()
    {
        state.script.push_front(reply);
    }
    state.requests.push(request);
    state.latest_request_time = Some(Instant::now());
    let reply = state.script.pop_front().unwrap_or(Reply::Status(400));
    if matches!(reply, Reply::Status(_)) {
        state.script.push_front(reply.clone());
    }
    state.latest_reply = Some(reply.clone());
    (reply, state.requests.len())
}

fn refuse(mut client: &TcpStream, status: u16, is_google: bool) -> io::Result<()> {
    let body = wire::error(status, is_google).to_string();
    let headers = "content-type: application/json\r\nx-should-retry: false\r\nconnection: close";
    write!(
        client,
        "HTTP/1.1 {status} No\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}
