//! Presence, banners, the phone and the user's own music.

mod banners;
mod phone;
mod players;
mod presence;

use std::path::PathBuf;

use serde_json::json;
use vox_rig::{Desktop, Home, Layout, Process, Rig, claude, wait};

use crate::answering::request;

/// A user at a desktop, with agents in the repo `shop`.
struct Desk {
    rig: Rig,
    desktop: Desktop,
    repo: PathBuf,
}

impl Desk {
    fn new() -> Self {
        Self::with(Layout::Together, &[])
    }

    fn with(layout: Layout, variables: &[(&str, &str)]) -> Self {
        let mut rig = Rig::steady(layout);
        let desktop = Desktop::start(&mut rig);
        variables.iter().for_each(|(name, value)| rig.set(name, value));
        rig.configure("rate", "200");
        rig.restart_daemons();
        Self { repo: rig.enabled_repo("shop"), rig, desktop }
    }

    /// Returns once the inbox has it.
    #[track_caller]
    fn request(&self, session: &str, command: &str) -> Process {
        let hook = request(&self.rig, &self.repo, session, command);
        crate::inbox::waiting(&self.rig, "permission", command);
        hook
    }

    fn finishes(&self, session: &str, reply: &str) {
        self.rig.hook(&claude::event(
            "Stop",
            &self.repo,
            session,
            json!({ "last_assistant_message": reply }),
        ));
    }
}

#[track_caller]
pub(crate) fn is_seen(home: &Home, state: &str) {
    wait::until(state, || home.json(&["status"])["presence"]["state"] == state);
}
