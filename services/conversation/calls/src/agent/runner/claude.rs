//! Claude Code in stream-json mode, with no tools of its own: nothing would redact what they read.

use std::path::Path;

use serde_json::{Map, Value, json};
use vox_hosts::launch::Launch;
use vox_hosts::{Agent, Environment};
use vox_runtime::Fault;

use super::program::{Program, ProgramEvent};

/// `--safe-mode` leaves out hooks, plugins and CLAUDE.md. `--restricted` leaves out the settings
/// files, whose rules could allow more.
const FLAGS: &str = "--print --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --no-session-persistence --safe-mode --restricted \
    --strict-mcp-config --disable-slash-commands --permission-mode dontAsk";
/// Those of the user's settings without which their login or choice of model would not work.
const LOGIN: [&str; 5] =
    ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "model"];

#[derive(Default)]
pub(super) struct Claude {
    /// The text of the next whole message has already come as deltas.
    has_streamed: bool,
    error_kind: String,
}

impl Program for Claude {
    fn host(&self) -> &'static dyn Agent {
        &vox_hosts::Claude
    }

    fn prepare(&self, instructions: &Path, env: &mut Environment) -> Result<Vec<String>, Fault> {
        let mut settings = login(env);
        settings.insert("disableAllHooks".into(), true.into());
        let file = instructions.with_file_name("settings.json");
        fs_err::write(&file, Value::Object(settings).to_string())?;
        // Or `@path` in a tool's result would have that file attached.
        env.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", 1);
        // Its usual ten take minutes.
        env.set("CLAUDE_CODE_MAX_RETRIES", 2);

        let (file, instructions) = (file.to_string_lossy(), instructions.to_string_lossy());
        let own = ["--tools", "", "--settings", &file, "--system-prompt-file", &instructions];
        Ok(FLAGS.split(' ').chain(own).map(Into::into).collect())
    }

    fn greeting(&self) -> Value {
        control("initialize")
    }

    fn prompt(&self, text: &str) -> Value {
        json!({ "type": "user", "message": { "role": "user", "content": text } })
    }

    fn interruption(&self) -> Value {
        control("interrupt")
    }

    fn read(&mut self, line: &Value) -> Option<ProgramEvent> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let delta = &line["event"]["delta"];
        match line["type"].as_str()? {
            "control_response" if line["response"]["request_id"] == "initialize" => {
                Some(ProgramEvent::Ready)
            }
            "stream_event" if delta["type"] == "text_delta" => {
                self.has_streamed = true;
                Some(ProgramEvent::Text(text(&delta["text"])))
            }
            "assistant" => {
                self.error_kind = text(&line["error"]);
                // When a stream breaks, it asks again for the whole message at once.
                let is_new = !std::mem::take(&mut self.has_streamed) && self.error_kind.is_empty();
                let blocks = line["message"]["content"].as_array().filter(|_| is_new)?;
                Some(ProgramEvent::Text(blocks.iter().map(|block| text(&block["text"])).collect()))
            }
            "result" => {
                let (status, kind) = (&line["api_error_status"], std::mem::take(self).error_kind);
                let error =
                    || format!("{status} {kind} {} {}", text(&line["result"]), line["errors"]);
                Some(ProgramEvent::Ended((line["is_error"] == true).then(error)))
            }
            _ => None,
        }
    }
}

fn control(subtype: &str) -> Value {
    json!({ "type": "control_request", "request_id": subtype, "request": { "subtype": subtype } })
}

/// What the user's own settings say of their login. The variables in them go to `environment`.
fn login(environment: &mut Environment) -> Map<String, Value> {
    let usual = environment.user_home().join(".claude");
    let file = environment.get("CLAUDE_CONFIG_DIR").map_or(usual, Into::into).join("settings.json");
    let text = vox_settings::file::read(&file).ok().flatten().unwrap_or_default();
    let mut settings: Map<String, Value> = serde_json::from_str(&text).unwrap_or_default();
    for (name, value) in settings.get("env").and_then(Value::as_object).into_iter().flatten() {
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        environment.offer(name, &value, vox_hosts::Claude.variables());
    }
    settings.retain(|name, _| LOGIN.contains(&name.as_str()));
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_the_users_settings_only_the_login_is_taken() {
        let (home, mut environment) = (tempfile::tempdir().unwrap(), Environment::default());
        environment.set("CLAUDE_CONFIG_DIR", home.path().display());
        let settings = json!({
            "apiKeyHelper": "get-key", "hooks": {}, "permissions": { "allow": ["Read(//**)"] },
            "env": { "ANTHROPIC_MODEL": "mine", "NODE_OPTIONS": "--require x", "VOXD_TOKEN": "ours" },
        });
        fs_err::write(home.path().join("settings.json"), settings.to_string()).unwrap();
        assert_eq!(Value::Object(login(&mut environment)), json!({ "apiKeyHelper": "get-key" }));
        assert_eq!(
            environment.0.keys().collect::<Vec<_>>(),
            ["ANTHROPIC_MODEL", "CLAUDE_CONFIG_DIR"]
        );
    }

    #[test]
    fn text_comes_once_whether_or_not_it_was_streamed_and_an_error_is_no_text() {
        let whole =
            |text| json!({ "type": "assistant", "message": { "content": [{ "text": text }] } });
        let mut refusal = whole("Credit balance is too low");
        refusal["error"] = "billing_error".into();
        let delta = json!({ "type": "text_delta", "text": "One." });
        let lines = [
            json!({ "type": "stream_event", "event": { "delta": delta } }),
            whole("One."),
            whole("Two."),
            refusal,
        ];
        let mut claude = Claude::default();
        let events: Vec<ProgramEvent> = lines.iter().flat_map(|line| claude.read(line)).collect();
        assert_eq!(events, [ProgramEvent::Text("One.".into()), ProgramEvent::Text("Two.".into())]);
    }
}
