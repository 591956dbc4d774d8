//! The port, on which nothing listens unless it is asked for.

use std::path::{PathBuf, absolute};

use vox_runtime::tls::{Identity, Supplied};
use vox_runtime::{DEFAULT_PORT, Fault, Home, Host, Listening, Port, Reason};

#[derive(clap::Args)]
pub(crate) struct Listen {
    /// Also serve on HOST or HOST:PORT, such as 0.0.0.0; off loopback it is always TLS
    #[arg(long, alias = "host", env = "VOXD_BIND", value_name = "ADDR")]
    listen: Option<String>,
    /// The port for an address that names none [default: 8421]
    #[arg(short, long)]
    port: Option<u16>,
    /// A PEM certificate to serve in place of the generated one
    #[arg(long, env = "VOXD_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(long, env = "VOXD_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Listen {
    pub(crate) async fn open(self, home: &Home) -> Result<Option<(Port, Listening)>, Fault> {
        let typed = self.listen.filter(|typed| !typed.trim().is_empty());
        let Some(typed) = typed.or(self.port.map(|_| "127.0.0.1".into())) else { return Ok(None) };
        let host = Host::read(&typed, self.port.unwrap_or(DEFAULT_PORT)).ok_or_else(|| {
            Reason::BadAddress.because(format!(
                "{typed:?} is not an address to listen on. Write HOST or HOST:PORT, such as 0.0.0.0:8421."
            ))
        })?;
        let supplied = match self.tls_cert.zip(self.tls_key) {
            Some((certificate, key)) => {
                Some(Supplied { certificate: absolute(certificate)?, key: absolute(key)? })
            }
            None => None,
        };
        let port = Port::open(&host, Identity::load(home, supplied.as_ref())?).await?;
        let listening = Listening { address: port.address(), supplied };
        Ok(Some((port, listening)))
    }
}
