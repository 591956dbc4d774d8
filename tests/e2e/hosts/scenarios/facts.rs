//! What the scenarios have to know of each real program. A host has one row here.

use std::time::Duration;

use serde_json::{Value, json};
use vox_hosts::{Abilities, Dialogs, NextPrompt};
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Home, wait};

use crate::answering::hosts::colours;

pub(super) struct Facts {
    pub agent: Agent,
    /// Writes the user's own settings, before Vox is installed. With them `sh …` runs unasked, and `touch …` asks.
    pub prepare: fn(&mut Home),
    /// A file of the user's in the host's folder, and words in it that have to outlast Vox.
    pub own_settings: [&'static str; 2],
    /// Gets through whatever it asks at its start.
    pub start: fn(&Terminal),
    /// On the screen when it takes a prompt.
    pub ready: &'static str,
    /// Calls its shell tool.
    pub shell: fn(&str) -> Reply,
    /// What the model calls the `mic` server's `unmute`.
    pub unmute: &'static str,
    /// On the screen while it asks a permission.
    pub dialog: &'static str,
    /// How Vox begins to tell of that.
    pub wants: &'static str,
    /// The key that allows it once.
    pub yes: &'static str,
    /// The model gets the words of a refusal.
    pub passes_reasons: bool,
    /// Stops a turn at the keyboard.
    pub escape: fn(&Terminal),
    /// Makes it able to ask "Which colour?", with Red and Blue, and returns the call that does.
    pub choice: fn(&Terminal) -> Reply,
    /// What the model gets for Blue, as it stands in the request's JSON.
    pub chosen: &'static str,
    /// What is said when a script's run is refused its login, if that is told.
    pub scripted_failure: Option<&'static str>,
    /// It runs its sessions in Codex's shared daemon.
    pub has_daemon: bool,
    /// What is left of the host table's abilities, when it is run in this way.
    pub limits: fn(Abilities) -> Abilities,
}

/// Other rows take from this one whatever they do not list.
pub(super) const CLAUDE: Facts = Facts {
    agent: Agent::Claude,
    prepare: |home| {
        let settings = json!({ "permissions": { "allow": ["Bash(sh:*)"] } });
        home.write(".claude/settings.json", format!("{settings:#}\n"));
    },
    own_settings: [".claude/settings.json", "Bash(sh:*)"],
    start: |_| {},
    ready: "for shortcuts",
    shell: |command| described("Bash", command),
    unmute: "mcp__plugin_vox_mic__unmute",
    dialog: "Do you want to proceed?",
    wants: "shop wants to",
    yes: "Enter",
    passes_reasons: true,
    escape: |terminal| terminal.press("Escape"),
    choice: |_| Reply::tool("AskUserQuestion", colours()),
    chosen: r#"Which colour?\"=\"Blue"#,
    scripted_failure: Some("log in again"),
    has_daemon: false,
    limits: |abilities| abilities,
};

pub(super) const CODEX: Facts = Facts {
    agent: Agent::Codex,
    prepare: |_| {},
    own_settings: [".codex/config.toml", "[model_providers.scripted]"],
    start: |terminal| {
        terminal.wait_for("Trust all");
        terminal.press("2");
        terminal.press("Enter");
    },
    shell: |command| {
        let mut input = json!({ "cmd": command });
        // It asks only to leave its sandbox.
        if command.starts_with("touch") {
            input["sandbox_permissions"] = "require_escalated".into();
            input["justification"] = "May I?".into();
        }
        Reply::tool("exec_command", input)
    },
    unmute: "mcp__mic__unmute",
    dialog: "$ touch",
    choice: |terminal| {
        if !terminal.screen().contains("Plan mode") {
            terminal.press("BTab");
            terminal.wait_for("Plan mode");
        }
        let mut asked = colours();
        asked["questions"][0]["id"] = Value::from("colour");
        Reply::tool("request_user_input", asked)
    },
    chosen: r#"{\"answers\":[\"Blue\"]}"#,
    has_daemon: true,
    ..CLAUDE
};

pub(super) const CODEX_ALONE: Facts = Facts {
    has_daemon: false,
    limits: |abilities| Abilities {
        permissions: Dialogs::Announced,
        choices: Dialogs::Announced,
        next_prompt: NextPrompt::Never,
        interrupting: false,
        tells_failure: false,
        ..abilities
    },
    ..CODEX
};

pub(super) const COPILOT: Facts = Facts {
    agent: Agent::Copilot,
    prepare: |home| {
        home.write(".copilot/settings.json", "// Mine.\n{\n  \"beep\": false\n}\n");
        let approved =
            json!({ "tool_approvals": [{ "kind": "commands", "commandIdentifiers": ["sh"] }] });
        let saved = json!({ "locations": { home.path("shop").display().to_string(): approved } });
        home.write(".copilot/permissions-config.json", saved.to_string());
    },
    own_settings: [".copilot/settings.json", "// Mine."],
    start: crate::hosts::copilot::always_allow,
    ready: "/ commands",
    shell: |command| described("bash", command),
    unmute: "mic-unmute",
    dialog: "Do you want to run this command?",
    escape: |terminal| {
        // The offer stands only for a moment, which a busy machine can miss.
        let is_offered = || terminal.screen().contains("esc again").then_some(());
        wait::until("the offer to stop", || {
            terminal.press("Escape");
            wait::at_most(Duration::from_secs(10), is_offered).is_some()
        });
        terminal.press("Escape");
    },
    choice: |_| {
        let colour = json!({ "type": "string", "enum": ["Red", "Blue"] });
        let schema = json!({ "properties": { "colour": colour } });
        Reply::tool("ask_user", json!({ "message": "Which colour?", "requestedSchema": schema }))
    },
    chosen: "User responded: Blue",
    ..CLAUDE
};

pub(super) const OPENCODE: Facts = Facts {
    agent: Agent::Opencode,
    prepare: |home| {
        let settings = r#"{"$schema":"https://opencode.ai/config.json","permission":{"bash":{"touch *":"ask"}}}"#;
        home.write(".config/opencode/opencode.json", settings);
    },
    own_settings: [".config/opencode/opencode.json", "touch *"],
    ready: "Ask anything",
    shell: |command| described("bash", command),
    unmute: "mic_unmute",
    dialog: "Allow once",
    escape: |terminal| {
        terminal.press("Escape");
        terminal.wait_for("again to interrupt");
        terminal.press("Escape");
    },
    choice: |_| Reply::tool("question", colours()),
    ..CLAUDE
};

pub(super) const OPENCODE2: Facts = Facts {
    agent: Agent::Opencode2,
    ready: crate::hosts::opencode2::READY,
    shell: |command| Reply::tool("shell", json!({ "command": command })),
    ..OPENCODE
};

/// pi asks nothing itself.
const PI_GATE: &str = r#"export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
    if (input.command === "choose") return { block: true, reason: `Chose ${await ui.select("Which colour?", ["Red", "Blue"])}` };
    if (input.command?.startsWith("touch") && !(await ui.confirm("May I make a file?", input.command))) return { block: true };
});"#;

pub(super) const PI: Facts = Facts {
    agent: Agent::Pi,
    prepare: |home| drop(home.write(".pi/agent/extensions/gate.js", PI_GATE)),
    own_settings: [".pi/agent/extensions/gate.js", "May I make a file?"],
    ready: "scripted",
    shell: |command| described("bash", command),
    unmute: "mcp__mic__unmute",
    dialog: "May I make a file?",
    wants: "shop asks: May I make a file?",
    passes_reasons: false,
    choice: |_| described("bash", "choose"),
    chosen: "Chose Blue",
    ..CLAUDE
};

pub(super) const QWEN: Facts = Facts {
    agent: Agent::Qwen,
    prepare: |home| with_comment(home, ".qwen", r#""permissions": { "allow": ["Bash(sh *)"] }"#),
    own_settings: [".qwen/settings.json", "// My own."],
    ready: "Type your message",
    shell: |command| described("run_shell_command", command),
    unmute: "mcp__mic__unmute",
    dialog: "Yes, allow once",
    choice: |_| Reply::tool("ask_user_question", colours()),
    scripted_failure: None,
    ..CLAUDE
};

pub(super) const GEMINI: Facts = Facts {
    agent: Agent::Gemini,
    prepare: |home| {
        with_comment(home, ".gemini", r#""ui": { "hideTips": true }"#);
        let rule = "toolName = 'run_shell_command'\ncommandPrefix = 'sh'\ndecision = 'allow'";
        home.write(".gemini/policies/mine.toml", format!("[[rule]]\n{rule}\npriority = 1\n"));
    },
    own_settings: [".gemini/settings.json", "// My own."],
    unmute: "mcp_mic_unmute",
    dialog: "Allow once",
    choice: |_| {
        let mut asked = colours();
        asked["questions"][0]["type"] = "choice".into();
        Reply::tool("ask_user", asked)
    },
    ..QWEN
};

fn with_comment(home: &Home, folder: &str, member: &str) {
    let file = format!("{folder}/settings.json");
    let settings = fs_err::read_to_string(home.path(&file)).unwrap();
    home.write(&file, settings.replacen('{', &format!("{{\n  // My own.\n  {member},"), 1));
}

fn described(tool: &str, command: &str) -> Reply {
    Reply::tool(tool, json!({ "command": command, "description": "Do the next step" }))
}
