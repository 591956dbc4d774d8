//! Reads the small files that come with a model's weights.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::Stop;

pub fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, Stop> {
    let damaged = |reason: String| Stop::damaged(format!("{name}: {reason}"));
    let text = std::fs::read_to_string(folder.join(name)).map_err(|it| damaged(it.to_string()))?;
    serde_json::from_str(&text).map_err(|it| damaged(it.to_string()))
}
