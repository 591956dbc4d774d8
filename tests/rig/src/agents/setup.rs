//! What each agent needs in a home to talk to the scripted model and ask no questions.

use std::path::Path;

use serde_json::json;

use super::Agent;
use crate::Home;

const KEY: &str = "made-up-key-for-a-scripted-model";

pub(super) fn configure(agent: Agent, home: &mut Home, url: &str, trusted: &[&Path]) {
    let switches: &[&str] = match agent {
        Agent::Claude => claude(home, url, trusted),
        Agent::Codex => codex(home, url, trusted),
        Agent::Opencode => opencode(home, url),
        Agent::Opencode2 => {
            home.write(".config/opencode/service.json", crate::opencode_service::settings());
            opencode(home, url)
        }
        Agent::Copilot => copilot(home, url, trusted),
        Agent::Pi => pi(home, url),
        Agent::Qwen => qwen(home, url),
        Agent::Gemini => gemini(home, url, trusted),
    };
    switches.iter().for_each(|name| home.set(name, "1"));
}

/// Each of these returns the variables that have to be 1.
fn claude(home: &mut Home, url: &str, trusted: &[&Path]) -> &'static [&'static str] {
    home.set("ANTHROPIC_API_KEY", KEY);
    home.set("ANTHROPIC_BASE_URL", url);
    let mut state = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": { "approved": [KEY[KEY.len() - 20..]] },
    });
    for folder in trusted {
        state["projects"][folder.display().to_string()] = json!({ "hasTrustDialogAccepted": true });
    }
    home.write(".claude.json", state.to_string());
    &[
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
    ]
}

fn codex(home: &mut Home, url: &str, trusted: &[&Path]) -> &'static [&'static str] {
    home.set("SCRIPTED_KEY", KEY);
    let mut config = format!(
        r#"model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
daemon_auto_start = false
plugins = false

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"#
    );
    for folder in trusted {
        config += &format!("\n[projects.{folder:?}]\ntrust_level = \"trusted\"\n");
    }
    home.write(".codex/config.toml", config);
    &[]
}

fn copilot(home: &mut Home, url: &str, trusted: &[&Path]) -> &'static [&'static str] {
    // Offline, it has no login, telemetry or updates.
    home.set("COPILOT_OFFLINE", "true");
    home.set("COPILOT_AUTO_UPDATE", "false");
    home.set("COPILOT_PROVIDER_TYPE", "anthropic");
    home.set("COPILOT_PROVIDER_BASE_URL", url);
    home.set("COPILOT_PROVIDER_API_KEY", KEY);
    home.set("COPILOT_MODEL", "scripted");
    home.write(".copilot/config.json", json!({ "trustedFolders": trusted }).to_string());
    &[]
}

fn opencode(home: &mut Home, url: &str) -> &'static [&'static str] {
    let provider = json!({
        "npm": "@ai-sdk/anthropic",
        "options": { "baseURL": format!("{url}/v1"), "apiKey": KEY },
        "models": { "scripted": {} },
    });
    let config = json!({ "provider": { "scripted": provider }, "model": "scripted/scripted", "share": "disabled" });
    home.set("OPENCODE_CONFIG_CONTENT", config.to_string());
    // With any plugin, it first tries to fetch its package of types.
    home.set("npm_config_registry", url);
    &[
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        "OPENCODE_DISABLE_FREE_MODELS",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
    ]
}

fn pi(home: &mut Home, url: &str) -> &'static [&'static str] {
    let provider = json!({ "baseUrl": url, "api": "anthropic-messages", "apiKey": KEY, "models": [{ "id": "scripted" }] });
    let models = json!({ "providers": { "scripted": provider } });
    home.write(".pi/agent/models.json", models.to_string());
    let settings = json!({ "defaultProvider": "scripted", "defaultModel": "scripted" });
    home.write(".pi/agent/settings.json", settings.to_string());
    home.set("PI_TELEMETRY", "0");
    &["PI_OFFLINE", "PI_SKIP_VERSION_CHECK"]
}

fn qwen(home: &mut Home, url: &str) -> &'static [&'static str] {
    home.set("ANTHROPIC_API_KEY", KEY);
    home.set("ANTHROPIC_BASE_URL", url);
    home.set("ANTHROPIC_MODEL", "scripted");
    let settings = json!({
        "$version": 4,
        "security": { "auth": { "selectedType": "anthropic" } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false },
    });
    home.write(".qwen/settings.json", format!("{settings:#}\n"));
    &[]
}

fn gemini(home: &mut Home, url: &str, trusted: &[&Path]) -> &'static [&'static str] {
    home.set("GEMINI_API_KEY", KEY);
    home.set("GOOGLE_GEMINI_BASE_URL", url);
    home.set("GEMINI_MODEL", "scripted");
    home.set("METADATA_SERVER_DETECTION", "none");
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
    });
    home.write(".gemini/settings.json", format!("{settings:#}\n"));
    let trust = trusted.iter().map(|folder| (folder.display().to_string(), "TRUST_FOLDER"));
    home.write(".gemini/trustedFolders.json", serde_json::Value::from_iter(trust).to_string());
    &[]
}
