//! `hosts.toml`: the dev boxes that agents can be launched on.

use std::path::PathBuf;
use std::process::Stdio;

use serde::Serialize;
use toml_edit::{Array, DocumentMut, Item, Table, value};
use vox_proto::runtime as wire;
use vox_runtime::{DEFAULT_PORT, Fault, Home, Party, Reason};
use vox_settings::{did_you_mean, file};

use crate::clients::Clients;
use crate::ops::remote::Target;
use crate::workspace::Workspace;

const VERSION: i64 = 1;

#[derive(Serialize)]
pub(crate) struct DevBox {
    pub(crate) name: String,
    /// Where its launcher listens with TLS. With none, it is reached through ssh.
    pub(crate) url: Option<String>,
    /// The host that ssh is given, and then ssh's options.
    pub(crate) ssh: Vec<String>,
    #[serde(skip)]
    token: String,
}

impl DevBox {
    pub(crate) fn all(home: &Home) -> Result<Vec<Self>, Fault> {
        let document = parse(home, &file::read_whole(&path(home))?.unwrap_or_default())?;
        let read = |(name, entry): (&str, &Item)| {
            let text = |field| entry.get(field).and_then(Item::as_str).map(String::from);
            let words = entry.get("ssh").and_then(Item::as_array).into_iter().flatten();
            let ssh = words.filter_map(|word| word.as_str().map(String::from)).collect();
            let token = text("token").unwrap_or_default();
            Self { name: name.into(), url: text("url"), ssh, token }
        };
        Ok(document.iter().filter(|(_, entry)| entry.is_table_like()).map(read).collect())
    }

    pub(super) fn named(home: &Home, name: &str) -> Result<Self, Fault> {
        let mut all = Self::all(home)?;
        if let Some(at) = all.iter().position(|host| host.name == name.trim()) {
            return Ok(all.swap_remove(at));
        }
        let hint = match all[..] {
            [] => "Register it with `vox sessions hosts add`.".into(),
            _ => did_you_mean(name, all.iter().map(|host| &*host.name)),
        };
        Err(Reason::UnknownBox.because(format!("There is no host {name:?}. {hint}")))
    }

    pub(super) fn target(&self) -> Result<Target, Fault> {
        let (host, options) = self.ssh.split_first().unwrap_or((&self.name, &[]));
        Target::new(host, options.into())
    }

    pub(super) fn at(&self, url: String) -> wire::Endpoint {
        wire::Endpoint { url, token: self.token.clone() }
    }
}

/// `tls` is an address and its token. With none, a token is made there through ssh.
pub(crate) async fn add(
    clients: &Clients,
    name: String,
    ssh: Option<String>,
    options: Vec<String>,
    tls: Option<(String, String)>,
) -> Result<DevBox, Fault> {
    Party::check_name(&name)?;
    if name == "version" || DevBox::all(&clients.home)?.iter().any(|host| host.name == name) {
        return Err(Reason::BadRequest.because(format!(
            "The name {name} is taken. Choose another, or run `vox sessions hosts remove {name}`."
        )));
    }
    let (url, token) = tls.unzip();
    let in_url = url.as_ref().and_then(|url| {
        let place = url.trim().strip_prefix("https://")?.trim_end_matches('/');
        Some(vox_runtime::Host::read(place, DEFAULT_PORT)?.name)
    });
    let ssh = [ssh.or(in_url).unwrap_or(name.clone())].into_iter().chain(options).collect();
    let mut host = DevBox { name, url, ssh, token: String::new() };
    host.token = match token {
        Some(token) => token.trim().into(),
        None => create_token(&host.target()?).await?,
    };

    let mut entry = Table::new();
    entry.extend(host.url.iter().map(|url| ("url", value(url))));
    entry["ssh"] = value(Array::from_iter(&host.ssh));
    entry["token"] = value(&host.token);
    change(&clients.home, |document| document[&host.name] = entry.into())?;
    let answers = async { super::connect(clients, Some(&host.name)).await?.list().await };
    if let Err(fault) = answers.await {
        remove(clients, &host.name)?;
        return Err(fault);
    }
    Ok(host)
}

pub(crate) fn remove(workspace: &Workspace, name: &str) -> Result<(), Fault> {
    let name = DevBox::named(&workspace.home, name)?.name;
    change(&workspace.home, |document| drop(document.remove(&name)))
}

async fn create_token(target: &Target) -> Result<String, Fault> {
    let mut ssh = target.running_vox(&["-T"], "--json pair --scope launch", false)?;
    let output = ssh.stdin(Stdio::null()).output().await?;
    // The shell there may print things of its own first.
    let printed = String::from_utf8_lossy(&output.stdout);
    let reply: serde_json::Value =
        serde_json::from_str(&printed[printed.rfind("{\"").unwrap_or(0)..]).unwrap_or_default();
    let token = reply["token"].as_str().map(String::from);
    token.ok_or_else(|| match reply["error"].as_str() {
        Some(why) => Reason::LinkFailed.because(format!("No token could be made there. {why}")),
        None => target.failure(&output),
    })
}

fn path(home: &Home) -> PathBuf {
    home.root().join("hosts.toml")
}

/// The parser's own words are left out, as they would quote a token.
fn parse(home: &Home, text: &str) -> Result<DocumentMut, Fault> {
    let is_known = |document: &DocumentMut| {
        document.get("version").is_none_or(|version| version.as_integer() == Some(VERSION))
    };
    text.parse().ok().filter(is_known).ok_or_else(|| {
        let path = path(home);
        let path = path.display();
        Reason::Storage.because(format!("{path} is not TOML, or is from a newer Vox. Mend it."))
    })
}

fn change(home: &Home, change: impl FnOnce(&mut DocumentMut)) -> Result<(), Fault> {
    home.folder("")?;
    let updated = file::update(&path(home), file::PRIVATE, |text| {
        let mut document = parse(home, text)?;
        document["version"] = value(VERSION);
        change(&mut document);
        Ok(document.to_string())
    });
    updated.map(drop)
}
