//! The `mic` server in Codex's `config.toml`. The rest of its text stays as it is.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};
use vox_runtime::Service;
use vox_settings::{file, keys};

use crate::install::{Edits, HARMLESS_TOOLS, is_our_program};

pub(super) const EDITS: Edits = Edits { has_ours, with, without };
const SERVERS: &str = "mcp_servers";
const NAME: &str = "mic";

fn has_ours(text: &str) -> Result<bool, String> {
    Ok(server(&read(text)?).is_some_and(is_ours))
}

fn with(text: &str, program: &str) -> Result<String, String> {
    let mut document = read(text)?;
    if server(&document).is_some_and(|server| !is_ours(server)) {
        return Err(format!("has a {SERVERS}.{NAME} that Vox did not write"));
    }
    let before = document.to_string();
    let servers = table_in(document.as_item_mut(), SERVERS)?;
    let server = table_in(servers, NAME)?;
    if server.get("command").and_then(Item::as_str) != Some(program) {
        server["command"] = value(program);
    }
    server["args"].or_insert(value(Array::from_iter(["mcp"])));
    // `talk` lasts for a whole call, and progress does not extend this.
    server["tool_timeout_sec"].or_insert(value(4 * 3600));
    let passed = server["env_vars"].or_insert(value(Array::new()));
    if let Some(passed) = passed.as_array_mut() {
        for name in variables() {
            if !passed.iter().any(|found| found.as_str() == Some(&name)) {
                passed.push(name);
            }
        }
    }
    let tools = table_in(server, "tools")?;
    for tool in HARMLESS_TOOLS {
        // A choice that the user has made for a tool stands.
        tools[tool].or_insert(value(InlineTable::from_iter([("approval_mode", "approve")])));
    }
    Ok(if document.to_string() == before { text.into() } else { written_like(text, &document) })
}

fn without(text: &str) -> Result<String, String> {
    let mut document = read(text)?;
    if !server(&document).is_some_and(is_ours) {
        return Ok(text.into());
    }
    // A table with no heading of its own goes with its last entry.
    let ours = document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove(NAME));
    // Comments above our heading belong to the table, but it was the user who wrote them.
    let above = ours.as_ref().and_then(|ours| ours.as_table()?.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{comments}{trailing}"));
    }
    Ok(written_like(text, &document))
}

fn read(text: &str) -> Result<DocumentMut, String> {
    // The error's own text quotes the line, which may hold a key.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        format!("is not valid TOML (line {})", before.split('\n').count())
    })
}

fn written_like(text: &str, document: &DocumentMut) -> String {
    document.to_string().replace("\r\n", "\n").replace('\n', file::line_ending(text))
}

fn server(document: &DocumentMut) -> Option<&Item> {
    document.get(SERVERS)?.get(NAME)
}

fn is_ours(server: &Item) -> bool {
    server.get("command").and_then(Item::as_str).is_some_and(is_our_program)
}

fn table_in<'a>(outer: &'a mut Item, key: &str) -> Result<&'a mut Item, String> {
    let mut table = Table::new();
    table.set_implicit(true);
    let new = if outer.is_table() { Item::Table(table) } else { value(InlineTable::new()) };
    let found = outer[key].or_insert(new);
    if found.is_table_like() { Ok(found) } else { Err(format!("has a {key} of an unknown form")) }
}

/// Codex gives a server only the variables that it is told to. These lead to the daemon, or set how Vox sounds.
fn variables() -> impl Iterator<Item = String> {
    let places =
        ["VOX_HOME", "VOX_MODELS_DIR", "VOX_OUTPUT_DIR", "VOXD_HOST", "VOXD_PORT", "VOXD_TOKEN"];
    let sound = ["XDG_RUNTIME_DIR", "PULSE_SERVER"];
    let settings = keys::ALL.iter().flat_map(|setting| setting.variables());
    let services = Service::ALL.into_iter().flat_map(|service| {
        ["URL", "TOKEN"].map(|part| format!("VOX_{}_{part}", service.name().to_uppercase()))
    });
    places.into_iter().chain(sound).chain(settings).map(String::from).chain(services)
}
