//! pi: two extensions for this run, the second of which guards its tools and is its inbox.

use serde_json::json;
use vox_agents::Environment;
use vox_runtime::Fault;

use super::{Agent, Site, text};

const SHIMS: [&str; 2] =
    [include_str!("../../../../plugin/shims/pi.js"), include_str!("../../shims/pi.js")];

pub(super) struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn variables(&self) -> &'static str {
        vox_agents::PI_VARIABLES
    }

    fn prepare(&self, site: &Site, _: &mut Environment) -> Result<Vec<String>, Fault> {
        let rules = json!({
            "folder": text(site.folder),
            "hidden": site.hidden.iter().map(|path| text(path)).collect::<Vec<_>>(),
            "edit": site.profile.edit,
            "run": site.profile.run,
        });
        let [hooks, own] = site.write_shims(SHIMS, rules)?;
        // `--approve` trusts the folder for this run. It approves no tool.
        Ok(["--approve", "-e", &hooks, "-e", &own].map(String::from).into())
    }
}
