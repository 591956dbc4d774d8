//! The `sessions` tool, which mirrors `vox launch` and `vox sessions`.

use serde::Deserialize;
use serde_json::{Value, json};
use vox_proto::launcher::{LaunchRequest, SteerRequest};
use vox_runtime::{Fault, Reason};

use crate::clients::Clients;
use crate::ops::launcher::{self, Stalled};

pub(super) const DESCRIPTION: &str = "Start, steer and stop coding agents, when the user asks. \
    `text` is the task or steer, in the user's exact words.";

#[derive(Deserialize, schemars::JsonSchema)]
pub(super) struct Arguments {
    #[schemars(extend("enum" = ["launch", "list", "steer", "interrupt", "stop", "profiles"]))]
    subcommand: String,
    #[schemars(extend("enum" = Vec::from_iter(vox_hosts::agent_names())))]
    agent: Option<String>,
    text: Option<String>,
    id: Option<String>,
    dir: Option<String>,
    profile: Option<String>,
    host: Option<String>,
    in_place: Option<bool>,
    after: Option<bool>,
}

pub(super) async fn call(clients: &Clients, asked: Arguments) -> Result<Value, Fault> {
    let host = asked.host.as_deref().filter(|host| !host.is_empty());
    let launcher = launcher::connect(clients, host).await?;
    let (id, text) = (asked.id.unwrap_or_default(), asked.text.unwrap_or_default());
    Ok(match asked.subcommand.as_str() {
        "launch" => {
            let request = LaunchRequest {
                agent: asked.agent.unwrap_or_default(),
                task: text,
                dir: asked.dir.unwrap_or_default(),
                in_place: asked.in_place.unwrap_or_default(),
                profile: asked.profile.unwrap_or_default(),
                ..Default::default()
            };
            json!(launcher.launch(request).await?.map_err(|Stalled { fault, screen }| {
                fault.reason().because(format!("{fault} Its screen: {screen}"))
            })?)
        }
        "list" => json!({ "sessions": launcher.list().await? }),
        "steer" => {
            let request = SteerRequest { id, text, after: asked.after.unwrap_or_default() };
            json!({ "receipt": launcher.steer(request).await? })
        }
        "interrupt" => json!(launcher.interrupt(id).await?),
        "stop" => json!(launcher.stop(id).await?),
        "profiles" => json!({ "profiles": launcher.profiles().await? }),
        _ => {
            return Err(Reason::BadRequest.because(
                "Give a `subcommand`: launch, list, steer, interrupt, stop or profiles.",
            ));
        }
    })
}

/// What the user sees of a result.
pub(super) fn headline(result: &Value) -> Option<String> {
    let count = |what: &str| Some(format!("{what}: {}", result[what].as_array()?.len()));
    let steer = || Some(format!("steer {}", result["receipt"].as_str()?));
    let one = || Some(format!("{} {}", result["id"].as_str()?, result["state"].as_str()?));
    count("sessions").or_else(|| count("profiles")).or_else(steer).or_else(one)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tool_stays_under_700_bytes() {
        let tool = crate::mcp::tools::all().into_iter().find(|tool| tool.name == "sessions");
        assert!(serde_json::to_vec(&tool.unwrap()).unwrap().len() < 700);
    }
}
