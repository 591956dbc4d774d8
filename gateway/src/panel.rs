//! The face in the browser: one page, what is pushed to it, and what it may ask for.

mod actions;
mod address;
mod assets;
mod browser;
mod feeds;
mod guard;
mod pace;
mod push;
mod recording;
mod refusals;
mod views;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use serde::Serialize;
use serde_json::{Value, json};
use vox_runtime::Fault;

pub(crate) use self::address::{Address, Claim, PanelLock};
pub(crate) use self::browser::open_browser;

/// Begins each of the panel's lines in the log.
const LOG: &str = "[panel]";

/// What every request shares.
#[derive(Clone)]
struct Panel {
    /// Where `vox panel` was run, which decides the repo whose settings are shown.
    folder: Arc<PathBuf>,
    finishes: recording::Finishes,
}

/// Serves until the process ends.
pub(crate) async fn serve(panel_lock: PanelLock, folder: &Path) -> Result<(), Fault> {
    let PanelLock { address, listener, lock: _lock, secrets: _secrets } = panel_lock;
    let under_secret = |path: &str| format!("/{{secret}}/{path}");
    let routes = Router::new()
        .route("/", get(assets::page))
        .route("/page/{*path}", get(assets::file))
        .route("/{secret}", get(assets::page))
        .route(&under_secret(""), get(assets::page))
        .route(&under_secret("key"), get(address.key.clone()))
        .route(&under_secret("updates"), get(push::updates))
        .route(&under_secret("do"), post(actions::act))
        .route(&under_secret("record"), post(recording::record))
        .route(&under_secret("draft"), post(recording::draft))
        .with_state(Panel { folder: Arc::new(folder.into()), finishes: Default::default() })
        .layer(middleware::from_fn_with_state(guard::Guard::new(&address), guard::admit));
    tracing::info!(port = address.port, "{LOG} serving");
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, routes).await?)
}

/// How every result reaches the page.
fn outcome(result: Result<impl Serialize, Fault>) -> Value {
    match result {
        Ok(value) => json!({ "ok": value }),
        Err(fault) => json!({ "error": fault.to_string(), "reason": fault.reason().name() }),
    }
}
