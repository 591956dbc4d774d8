//! Qwen Code: its hooks and rules are a file of defaults for this run, and prompts go in its input file.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_runtime::Fault;

use super::{EVENTS, Qwen, hook};
use crate::hooks::follower::SideFiles;
use crate::install::json;
use crate::launch::{Keyboard, Launch, ORDERS_FILE, Rule, Setup};
use crate::typing::PromptBox;
use crate::{Environment, claude_rule};

/// Tells its hooks which folder its side files are in.
pub(super) const FILES_VARIABLE: &str = "QWEN_VOX_FILES";
const NO_WIDTH: char = '\u{200b}';

impl Launch for Qwen {
    /// Not all of `QWEN_*`, as a session that runs `vox` has its own there.
    fn variables(&self) -> &'static str {
        "QWEN_HOME QWEN_MODEL DASHSCOPE_API_KEY BAILIAN_* OPENAI_BASE_URL OPENAI_MODEL ANTHROPIC_* \
         GEMINI_API_KEY GEMINI_MODEL OPENROUTER_API_KEY"
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let mut defaults = json::peek(&system_defaults());
        let group = json!({ "hooks": [hook(&setup.vox.to_string_lossy(), " --launched")] });
        for event in EVENTS {
            json::append(&mut defaults, ["hooks", event], group.clone());
        }
        for (given, tool) in rules(setup) {
            let list = match given {
                Rule::Allow => "allow",
                Rule::Ask => "ask",
                Rule::Deny => "deny",
            };
            json::append(&mut defaults, ["permissions", list], tool.into());
        }
        environment.set("QWEN_CODE_SYSTEM_DEFAULTS_PATH", setup.write("defaults.json", defaults)?);
        let trust = json!({ setup.folder.to_string_lossy(): "TRUST_FOLDER" });
        environment.set("QWEN_CODE_TRUSTED_FOLDERS_PATH", setup.write("trust.json", trust)?);
        environment.set(FILES_VARIABLE, setup.files.display());
        let SideFiles { events, orders } = side_files(&setup.files);
        Ok(vec![
            // In its usual mode a model decides what needs asking.
            "--approval-mode=default".into(),
            format!("--json-file={}", events.display()),
            format!("--input-file={}", orders.display()),
        ])
    }

    fn order_for(&self, text: &str) -> Option<Value> {
        Some(submit(text))
    }

    fn has_inbox(&self) -> bool {
        false
    }

    fn has_drawn(&self, screen: &str) -> bool {
        screen.contains("@path/to/file")
    }

    /// Only the key that stops a turn is ever pressed.
    fn keyboard(&self) -> Option<Keyboard> {
        let (guard, slash_guard) = (NO_WIDTH, NO_WIDTH);
        Some(Keyboard { guard, slash_guard, longest_paste: usize::MAX, restores_prompt: true })
    }

    fn prompt_box(&self) -> Option<PromptBox> {
        let placeholders = &["Type your message or @path/to/file"];
        // With a draft in the box, Escape only offers to clear that.
        Some(PromptBox { placeholders, working: "esc to cancel)", stop_key: "C-c" })
    }
}

pub(super) fn side_files(folder: &Path) -> SideFiles {
    SideFiles { events: folder.join("events.jsonl"), orders: folder.join(ORDERS_FILE) }
}

/// For a box that has been seen not to be in shell mode.
pub(super) fn submit(text: &str) -> Value {
    let guard = text.trim_start().starts_with(['/', '?']).then_some(NO_WIDTH);
    json!({ "type": "submit", "text": String::from_iter(guard) + text })
}

/// Ours takes the place of an administrator's, so it begins as a copy.
fn system_defaults() -> PathBuf {
    let folder = match cfg!(target_os = "macos") {
        true => "/Library/Application Support/QwenCode",
        false => "/etc/qwen-code",
    };
    Path::new(folder).join("system-defaults.json")
}

/// In Claude Code's form. `deny` beats `ask`, which beats `allow`, whichever file each is in.
fn rules(setup: &Setup) -> Vec<(Rule, String)> {
    let profile = setup.profile;
    let edits = match profile.edit {
        Rule::Allow => claude_rule("Edit", setup.folder, "/**"),
        _ => "Edit".into(),
    };
    let named = [
        (profile.run, "Bash monitor"),
        (profile.web, "WebFetch web_search"),
        (Rule::Ask, "mcp__mic__sessions"),
        (if profile.edit == Rule::Deny { Rule::Deny } else { Rule::Ask }, "enter_worktree"),
    ];
    let named = named
        .into_iter()
        .flat_map(|(rule, tools)| tools.split(' ').map(move |tool| (rule, tool.to_owned())));
    let hidden = setup.hidden.iter().flat_map(|path| {
        ["Read", "Edit"].map(|tool| ["", "/**"].map(|ending| claude_rule(tool, path, ending)))
    });
    let hidden = hidden.flatten().map(|rule| (Rule::Deny, rule));
    [(profile.edit, edits)].into_iter().chain(named).chain(hidden).collect()
}
