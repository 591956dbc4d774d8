//! Making the agent and its tools once, and taking them down.

use serde_json::{Value, json};
use tokio::sync::{Mutex, oneshot};
use vox_proto::conversation::TearDownCallEngineResponse as Deleted;
use vox_runtime::{Context, Fault, Home, Reason};
use vox_vendor::VendorError;

use super::definition::{self, Definition};
use super::record::{Made, Record};
use super::rest::{Resource, Rest};

/// A set-up outlives a call that is hung up, so it could meet the next.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// The agent's id. Dropping this leaves the work to finish or undo itself.
pub(super) async fn agent(
    context: &Context,
    rest: &Rest,
    definition: &Definition,
) -> Result<String, Fault> {
    let (home, rest, definition) = (context.home().clone(), rest.clone(), definition.clone());
    let (done, outcome) = oneshot::channel();
    context.spawn_until_stopped(async move {
        let _alone = ONE_AT_A_TIME.lock().await;
        drop(done.send(reuse_or_make(&home, &rest, &definition).await));
    });
    outcome.await.map_err(|_| Reason::ShuttingDown.because("Vox is stopping. Call again."))?
}

/// Deletes all that this home has had made. With nothing made it needs no key.
pub(crate) async fn tear_down(home: &Home) -> Result<Deleted, Fault> {
    let _alone = ONE_AT_A_TIME.lock().await;
    let Some(mut record) = Record::load(home).await? else { return Ok(Deleted::default()) };
    let own = home.clone();
    let rest = Rest::new(&*tokio::task::spawn_blocking(move || own.settings()).await?)?;
    let deleted = delete_made(&rest, &record).await.map_err(|trouble| rest.explain(trouble))?;
    // The mark stays, for what was made under another account's key.
    record.made = None;
    record.save(home).await?;
    Ok(deleted)
}

async fn reuse_or_make(home: &Home, rest: &Rest, definition: &Definition) -> Result<String, Fault> {
    let explain = |trouble| rest.explain(trouble);
    let kept = Record::load(home).await?;
    if let Some(made) = kept.as_ref().and_then(|record| record.made.as_ref())
        && made.fingerprint == definition.fingerprint()
        && rest.agent(&made.agent_id).await.map_err(explain)?.is_some_and(|it| is_intact(&it, made))
    {
        return Ok(made.agent_id.clone());
    }
    // Before anything is deleted, so that a mistyped name loses nothing.
    let voice_id = rest.voice_id(definition.voice.as_deref()).await.map_err(explain)?;
    if let Some(record) = &kept {
        delete_made(rest, record).await.map_err(explain)?;
    }
    let mut record = kept.unwrap_or_else(Record::new);
    record.made = None;
    record.save(home).await?;
    let making = async {
        let (mark, mut tool_ids) = (record.mark(), Vec::new());
        for tool in definition::tools(&mark) {
            tool_ids.push(rest.make(Resource::Tools, &tool).await.map_err(explain)?);
        }
        let agent = definition.agent(&mark, &voice_id, &tool_ids);
        let agent_id = rest.make(Resource::Agents, &agent).await.map_err(explain)?;
        let fingerprint = definition.fingerprint();
        record.made = Some(Made { fingerprint, agent_id: agent_id.clone(), tool_ids });
        record.save(home).await.map(|()| agent_id)
    };
    let made = making.await;
    if made.is_err()
        && let Err(trouble) = delete_made(rest, &record).await
    {
        tracing::warn!(fault = %explain(trouble), "a half-made agent is left for the next set-up");
    }
    made
}

/// Deleting a tool takes it off the agent, and an agent without auth is open to anyone.
fn is_intact(agent: &Value, made: &Made) -> bool {
    let ids = agent["conversation_config"]["agent"]["prompt"]["tool_ids"].as_array();
    agent["platform_settings"]["auth"]["enable_auth"] == true
        && ids.is_some_and(|ids| made.tool_ids.iter().all(|id| ids.contains(&json!(id))))
}

/// Deletes what is recorded, though it may have been renamed, and whatever else bears the mark.
async fn delete_made(rest: &Rest, record: &Record) -> Result<Deleted, VendorError> {
    let made = record.made.clone();
    let (agent_ids, tool_ids) = made.map(|it| (vec![it.agent_id], it.tool_ids)).unwrap_or_default();
    let agents = rest.delete_all(Resource::Agents, agent_ids, &record.mark()).await?;
    let tools = rest.delete_all(Resource::Tools, tool_ids, &record.mark()).await?;
    Ok(Deleted { agents, tools })
}
