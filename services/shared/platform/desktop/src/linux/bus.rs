//! The few kinds of D-Bus call that are needed.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use zbus::connection::Builder;
use zbus::{Connection, Message, MessageStream, OwnedVariant};

const TIMEOUT: Duration = Duration::from_secs(2);
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const DAEMON: Object = Object::named("org.freedesktop.DBus", "/org/freedesktop/DBus");

#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub(super) name: &'a str,
    pub(super) path: &'a str,
    pub(super) interface: &'a str,
}

impl<'a> Object<'a> {
    /// One whose interface has its service's name.
    pub(super) const fn named(name: &'a str, path: &'a str) -> Self {
        Self { name, path, interface: name }
    }
}

pub(super) struct Bus(Connection);

impl Bus {
    pub(super) async fn session() -> Option<Self> {
        Self::open(Builder::session()).await
    }

    pub(super) async fn system() -> Option<Self> {
        Self::open(Builder::system()).await
    }

    async fn open(builder: Builder<'_>) -> Option<Self> {
        let opening = builder.method_timeout(TIMEOUT).build();
        tokio::time::timeout(TIMEOUT, opening).await.ok()?.ok().map(Self)
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// It starts a service that is installed and is not running.
    pub(super) async fn call<B>(
        &self,
        to: Object<'_>,
        method: &str,
        body: &B,
    ) -> zbus::Result<Message>
    where
        B: zbus::export::serde::Serialize + zbus::DynamicType,
    {
        self.0.call_method(Some(to.name), to.path, Some(to.interface), method, body).await
    }

    /// The result of a method that takes nothing.
    pub(super) async fn ask<T>(&self, to: Object<'_>, method: &str) -> Option<T>
    where
        T: zbus::export::serde::de::DeserializeOwned + zbus::Type,
    {
        self.call(to, method, &()).await.ok()?.body().deserialize().ok()
    }

    pub(super) async fn get<T: TryFrom<OwnedVariant>>(
        &self,
        of: Object<'_>,
        name: &str,
    ) -> Option<T> {
        let to = Object { interface: PROPERTIES, ..of };
        let reply = self.call(to, "Get", &(of.interface, name)).await.ok()?;
        reply.body().deserialize::<OwnedVariant>().ok()?.try_into().ok()
    }

    /// The services that are running.
    pub(super) async fn names(&self) -> Vec<String> {
        self.ask(DAEMON, "ListNames").await.unwrap_or_default()
    }

    /// The name of the connection that has `name`. This bus gives it to no other.
    pub(super) async fn owner_of(&self, name: &str) -> Option<String> {
        self.call(DAEMON, "GetNameOwner", &name).await.ok()?.body().deserialize().ok()
    }

    /// No other run of a bus has it.
    pub(super) async fn id(&self) -> Option<String> {
        self.ask(DAEMON, "GetId").await
    }

    /// `rule` is a match rule without its type.
    pub(super) async fn signals(&self, rule: &str) -> Option<BoxStream<'static, Message>> {
        let rule = format!("type='signal',{rule}");
        let stream = MessageStream::for_match_rule(rule.as_str(), &self.0, None).await.ok()?;
        Some(stream.filter_map(async |message| message.ok()).boxed())
    }
}
