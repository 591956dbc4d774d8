//! Pairing a phone.

use qrcode::QrCode;
use serde::Serialize;
use vox_platform::process::ancestors_of;
use vox_proto::conversation::{self as wire, PhoneServiceClient};
use vox_runtime::{Connection, Fault, Reason, Service};

use super::filled;
use crate::clients::Clients;

#[derive(Default, Serialize)]
pub(crate) struct Phone {
    /// Null if none is paired.
    pub(crate) server: Option<String>,
    pub(crate) answers: bool,
    #[serde(skip)]
    pub(crate) problems: Vec<String>,
}

impl From<wire::GetPhoneStatusResponse> for Phone {
    fn from(status: wire::GetPhoneStatusResponse) -> Self {
        let problems = status.failures.into_iter().map(|it| it.message).collect();
        Self { server: filled(status.server), answers: status.answers, problems }
    }
}

#[derive(Serialize)]
pub(crate) struct Paired {
    pub(crate) url: String,
    #[serde(flatten)]
    phone: Phone,
    /// What will be sent, and who can read it.
    pub(crate) privacy: String,
}

impl Paired {
    pub(crate) fn code(&self) -> Result<QrCode, Fault> {
        QrCode::new(&self.url)
            .map_err(|_| Reason::BadAddress.because("The address is too long for a QR code."))
    }
}

async fn client(clients: &Clients) -> Result<PhoneServiceClient<Connection>, Fault> {
    clients.reach(Service::Conversation).await.map(PhoneServiceClient::new)
}

pub(crate) async fn pair(
    clients: &Clients,
    server: String,
    token: String,
    answers: bool,
) -> Result<Paired, Fault> {
    let request = wire::PairPhoneRequest {
        server,
        token,
        answers,
        ancestors: ancestors_of(std::process::id()),
    };
    let paired = client(clients).await?.pair_phone(request).await?.into_inner();
    let phone = Phone::from(paired.status.unwrap_or_default());
    let (sent, power) = match answers {
        true => (
            "the session's name and the text of its request, with secrets taken out",
            "read that, and can answer as you",
        ),
        false => ("the session's name and the kind of need, and nothing more", "read that"),
    };
    let server = phone.server.as_deref().unwrap_or_default();
    let network =
        if paired.url.starts_with("http://") { ", anyone on the network between," } else { "" };
    let privacy = format!(
        "A push holds {sent}. Whoever runs {server}{network} and anyone who learns the address and may read there can {power}."
    );
    Ok(Paired { url: paired.url, phone, privacy })
}

pub(crate) async fn test(clients: &Clients) -> Result<(), Fault> {
    Ok(client(clients).await?.test_phone(wire::TestPhoneRequest {}).await.map(drop)?)
}

/// Returns whether one was paired.
pub(crate) async fn unpair(clients: &Clients) -> Result<bool, Fault> {
    Ok(client(clients).await?.unpair_phone(wire::UnpairPhoneRequest {}).await?.get_ref().was_paired)
}

/// `None` while conversation is not running.
pub(crate) async fn status(clients: &Clients) -> Option<Phone> {
    let mut client = PhoneServiceClient::new(clients.running(Service::Conversation).await.ok()?);
    Some(client.get_phone_status(wire::GetPhoneStatusRequest {}).await.ok()?.into_inner().into())
}
