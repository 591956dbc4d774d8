//! The face that agents use: the MCP server `mic`.

mod arguments;
pub(crate) mod headline;
mod launcher;
mod programs;
pub(crate) mod slash;
mod talk;
mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tracing::Instrument;
use vox_runtime::{Fault, Reason, VERSION, log};

use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::workspace::Workspace;

const INSTRUCTIONS: &str = "Vox speaks to a user who may be away from the screen. It already reads out your closing \
    question or the opening of your reply, so call `unmute` only when asked to speak. When a Stop hook's message \
    begins with ♪, call `unmute` with a summary of one or two spoken sentences, and write nothing more. Change \
    voice settings through these tools, never through the shell or the settings files.";

/// Serves one host on stdio until it hangs up.
pub(crate) async fn serve() -> Result<(), Fault> {
    match (Mic { session: AgentSession::of_parent() }).serve(rmcp::transport::stdio()).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Reason::BadRequest.because(format!(
            "The MCP handshake failed: {error}. An agent host runs this command."
        ))),
    }
}

/// It keeps no connection and no settings between calls, so it outlives any daemon.
struct Mic {
    session: AgentSession,
}

impl ServerHandler for Mic {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mic", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.unwrap_or_default());
        let work = async {
            let mut session = self.session.clone();
            // One process may run many sessions, and then only the call can tell.
            if let Some(id) =
                vox_hosts::AGENTS.iter().find_map(|it| it.session_of_call(&context.meta))
            {
                session.id = id.into();
            }
            let clients = Clients::new(Workspace::here()?.for_session(&session.id));
            match &*call.name {
                talk::NAME => {
                    talk::call(clients, session, arguments::read(arguments)?, &context).await
                }
                name => tools::call(clients, session, name, arguments).await,
            }
        };
        let work = work.instrument(log::command_span("mcp"));
        let cancelled = || Err(Reason::Cancelled.because("The call was cancelled."));
        let content = |result: Value| vec![ContentBlock::text(result.to_string())];
        let client = context.peer.peer_info().map(|it| it.client_info.name.clone());
        let wants_an_object =
            client.is_some_and(|name| vox_hosts::AGENTS.iter().any(|it| it.wants_an_object(&name)));
        let result = match context.ct.run_until_cancelled(work).await.unwrap_or_else(cancelled) {
            Ok(result) if wants_an_object && !result.is_object() => {
                let mut whole = CallToolResult::success(content(result.clone()));
                whole.structured_content = Some(json!({ "result": result }));
                whole
            }
            Ok(result) => CallToolResult::success(content(result)),
            Err(fault) => CallToolResult::error(content(failure(&fault))),
        };
        Ok(result.into())
    }
}

fn failure(fault: &Fault) -> Value {
    json!({ "error": fault.to_string(), "reason": fault.reason().name() })
}
