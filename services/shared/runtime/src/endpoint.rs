//! Finding a service.

use secrecy::{ExposeSecret, SecretString};
use vox_proto::runtime as wire;
use vox_settings::address::{Address, DEFAULT_PORT, Host};
use vox_settings::{NOT_UNDERSTOOD, Origin, Settings};

use crate::access::{self, Kind};
use crate::{Fault, Home, Link, Reason, Service};

/// Where a service is, and the token that it accepts.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub(crate) service: Service,
    pub(crate) address: Address,
    pub(crate) token: SecretString,
    local: bool,
}

impl Endpoint {
    /// The first of: its own variables, `VOXD_HOST`, the link, `config.toml`, this home's socket.
    pub fn find(service: Service, home: &Home, settings: &Settings) -> Result<Self, Fault> {
        let [url_key, token_key] = service.address_keys();
        let (url, origin) = settings.lookup(&url_key.setting);
        if url.is_empty() || origin < Origin::Environment {
            if let Some(host) = variable("VOXD_HOST")
                .filter(|_| !matches!(service, Service::Conversation | Service::Launcher))
            {
                return Self::at_voxd_host(service, &host);
            }
            if service == Service::Playback
                && let Some(linked) = Self::linked(home)?
            {
                return Ok(linked);
            }
        }
        if url.is_empty() {
            return Self::local(service, home);
        }
        if url == NOT_UNDERSTOOD {
            return Err(Reason::BadAddress.because(format!(
                "`{}` is not an address. Write it as https://HOST:PORT or unix:///PATH, or unset it.",
                url_key.setting.name
            )));
        }
        // A token goes only to the address that it was given with.
        let (token, token_origin) = settings.lookup(&token_key.setting);
        if token_origin < origin {
            return Err(no_token(service, url, token_key.setting.variable.unwrap_or_default()));
        }
        Self::at(service, url, token)
    }

    /// This home's own socket, with the owner's token.
    pub fn local(service: Service, home: &Home) -> Result<Self, Fault> {
        let address = Address::Unix(home.socket(service));
        Ok(Self { service, address, token: access::owner(home)?, local: true })
    }

    /// The playback of the machine that has linked to this one, if any has.
    pub fn linked(home: &Home) -> Result<Option<Self>, Fault> {
        Ok(Link::read(home)?.map(|link| Self {
            service: Service::Playback,
            address: Address::Unix(Link::socket(home)),
            token: link.token,
            local: false,
        }))
    }

    /// One that came in a request.
    pub fn given(service: Service, home: &Home, given: &wire::Endpoint) -> Result<Self, Fault> {
        let endpoint = Self::at(service, &given.url, &given.token)?;
        Ok(Self { local: endpoint.address == Address::Unix(home.socket(service)), ..endpoint })
    }

    /// punt-vox's variables.
    fn at_voxd_host(service: Service, typed: &str) -> Result<Self, Fault> {
        let port = variable("VOXD_PORT").map_or(Ok(DEFAULT_PORT), |port| port.parse());
        let host = port.ok().and_then(|port| Host::read(typed, port)).ok_or_else(|| {
            Reason::BadAddress.because(
                "VOXD_HOST and VOXD_PORT make no address. Set the first to a name or an IP address alone, and the second to a number.",
            )
        })?;
        let token = variable("VOXD_TOKEN").ok_or_else(|| no_token(service, typed, "VOXD_TOKEN"))?;
        let is_plain = host.is_loopback() && Kind::of(&token) == Kind::Owner;
        let address = if is_plain { Address::Plain(host) } else { Address::Tls(host) };
        Self::at(service, &address.to_string(), &token)
    }

    fn at(service: Service, url: &str, token: &str) -> Result<Self, Fault> {
        let address = Address::read(url).ok_or_else(|| {
            Reason::BadAddress.because(format!(
                "{url:?} is not an address for {service}. Write it as https://HOST:PORT or unix:///PATH."
            ))
        })?;
        let token = token.trim();
        if matches!(address, Address::Tls(_)) && !matches!(Kind::of(token), Kind::Paired(_)) {
            return Err(Reason::BadToken.because(format!(
                "What was given to reach {address} is not a whole token from `vox pair`, so it cannot \
                 vouch for the certificate there. Run `vox pair` on that machine, and copy all of it."
            )));
        }
        Ok(Self { service, address, token: token.into(), local: false })
    }

    /// Whether it is this home's own socket, so that `vox` may start the service.
    pub fn is_local(&self) -> bool {
        self.local
    }

    /// Whether a network may lie on the way. A tunnel can end at any socket or loopback port.
    pub fn is_far(&self) -> bool {
        !matches!(self.address, Address::Unix(_)) || !self.is_owners()
    }

    pub fn is_link(&self) -> bool {
        self.kind() == Kind::Link
    }

    /// Whether its token is an owner's, with which a request may name a playback address.
    pub fn is_owners(&self) -> bool {
        self.kind() == Kind::Owner
    }

    pub(crate) fn kind(&self) -> Kind {
        Kind::of(self.token.expose_secret())
    }

    pub fn url(&self) -> String {
        self.address.to_string()
    }

    /// For a request that tells one service where to find another. The token holds the pin.
    pub fn to_wire(&self) -> wire::Endpoint {
        wire::Endpoint { url: self.url(), token: self.token.expose_secret().into() }
    }
}

impl Link {
    /// Whether a playback address that came in a request is a link's.
    pub fn is_at(way: Option<&wire::Endpoint>, home: &Home) -> bool {
        way.and_then(|way| Endpoint::given(Service::Playback, home, way).ok())
            .is_some_and(|endpoint| endpoint.is_link())
    }

    /// A playback address that was kept, as it is now: a link that was made again has a new
    /// token, and one that was ended leads nowhere.
    pub fn afresh(way: Option<wire::Endpoint>, home: &Home) -> Option<wire::Endpoint> {
        if !Self::is_at(way.as_ref(), home) {
            return way;
        }
        Endpoint::linked(home).ok().flatten().map(|endpoint| endpoint.to_wire())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn no_token(service: Service, place: &str, variable: &str) -> Fault {
    Reason::BadToken.because(format!(
        "{service} is at {place}, but no token was given for it. Set {variable} to what `vox pair` prints there."
    ))
}

#[cfg(test)]
mod tests {
    use vox_settings::keys::{PLAYBACK_TOKEN, PLAYBACK_URL};

    use super::*;

    #[test]
    fn a_stored_token_is_not_sent_to_an_address_from_the_environment() {
        let home = Home::at("/nowhere".into());
        let mut settings = Settings::default();
        settings.put(Origin::User, &PLAYBACK_URL.setting, "unix:///a").unwrap();
        settings.put(Origin::User, &PLAYBACK_TOKEN.setting, "for-a").unwrap();
        assert_eq!(Endpoint::find(Service::Playback, &home, &settings).unwrap().url(), "unix:///a");

        settings.put(Origin::Environment, &PLAYBACK_URL.setting, "unix:///b").unwrap();
        assert_eq!(
            Endpoint::find(Service::Playback, &home, &settings).unwrap_err().reason(),
            Reason::BadToken
        );
    }

    #[test]
    fn a_link_comes_after_the_environment_and_before_the_config() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        let [name, laptop, session] = ["dev", "laptop", "1"].map(String::from);
        Link { name, laptop, token: "t".into(), session, shared: false }.write(&home).unwrap();
        let mut settings = Settings::default();
        let found = [Origin::User, Origin::Environment].map(|origin| {
            settings.put(origin, &PLAYBACK_URL.setting, "unix:///a").unwrap();
            settings.put(origin, &PLAYBACK_TOKEN.setting, "for-a").unwrap();
            Endpoint::find(Service::Playback, &home, &settings).unwrap().address
        });
        assert_eq!(found, [Link::socket(&home), "/a".into()].map(Address::Unix));
    }
}
