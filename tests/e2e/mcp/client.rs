//! Drives `tests/mcp/client.py`, which holds the SDK's client.

use std::path::Path;

use serde_json::{Value, json};
use vox_rig::{Driver, Home, built};

use crate::text;

pub(super) enum Handshake {
    Initialize,
    Discover,
}

/// One agent session's `mic` server.
pub(super) struct Mic {
    /// The protocol, instructions and tools that the client found.
    pub(super) offer: Value,
    pub(super) called: Vec<String>,
    client: Driver,
}

impl Mic {
    pub(super) fn start(home: &Home, folder: &Path, session: &str, handshake: Handshake) -> Self {
        let python = std::env::var_os("VOX_TEST_MCP_PYTHON")
            .expect("the MCP SDK, which tests/run.sh installs");
        let mut command = home.command(python);
        command
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/client.py"))
            .arg(built("vox"))
            .arg(match handshake {
                Handshake::Initialize => "legacy",
                Handshake::Discover => "auto",
            })
            .env("CLAUDE_CODE_SESSION_ID", session)
            .current_dir(folder);
        let client = Driver::start(&mut command);
        Self { offer: client.next_line(), called: Vec::new(), client }
    }

    #[track_caller]
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.result(tool, arguments, false)
    }

    #[track_caller]
    pub(super) fn fail(&mut self, tool: &str, arguments: Value) -> Value {
        self.result(tool, arguments, true)
    }

    #[track_caller]
    fn result(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let result = self.raw(tool, arguments);
        assert_eq!(result["isError"], is_error, "{tool}: {result}");
        serde_json::from_str(text(&result["content"][0]["text"])).unwrap()
    }

    pub(super) fn raw(&mut self, tool: &str, arguments: Value) -> Value {
        self.called.push(tool.into());
        self.client.ask(&json!({ "tool": tool, "arguments": arguments }))
    }
}
